/*
 * Plays a recording for a command. The calling thread is the sequencer: it orders the records,
 * keeps the machine up to date, merges deferred chains, splits leader-sampled groups and filters.
 * What is left goes to the workers in batches; see batch.h.
 */
#pragma once

#include "util/replay/batch.h"
#include "util/replay/filter.h"

struct replay_options {
	struct symbol_options symbols;
	struct filter_options filter;
	u64 threads;   /* 0 for the CPUs available */
	u64 max_stack; /* UINT64_MAX for no limit */
};

#define REPLAY_OPTIONS_INIT                                       \
	{                                                         \
		.symbols.demangle = true, .max_stack = UINT64_MAX \
	}

void replay_options__release(struct replay_options *options);

/* Whether the event's samples stand for the changes of the counters that they read. */
static inline bool evsel__reads_counters(const struct evsel *evsel)
{
	return evsel__has(evsel, SAMPLE_READ) && evsel->attr.read_format & READ_ID;
}

/* A counter that fell has started again, as when a new thread gets the id of an old one. */
static inline u64 counter__change(u64 last, u64 value)
{
	return value < last ? value : value - last;
}

/* A stage between the session and the replay. Its records need last only until its next call. */
struct record_source {
	bool (*next)(void *context, struct record *record);
	void *context;
};

struct replay {
	struct session *session;
	const struct replay_options *options;
	struct machine *machine; /* its names and dsos last until replay__free() */
	struct filter filter;
	struct record_source source; /* the caller may set this */
	/* Known after the run. */
	u64 samples, lost_records, lost_samples, throttles;
	struct shortfall shortfall;
};

/* Refuses a stat recording, and names the command for it. */
struct replay *replay__new(struct session *session, const struct replay_options *options,
			   struct error *error);
/* Once. `fd` takes the workers' output, if they have any. */
bool replay__run(struct replay *replay, const struct replay_ops *ops, void *context, int fd,
		 struct error *error);
/* Adds its warnings to the session's notices, so call it before closing the session. */
void replay__free(struct replay *replay);
