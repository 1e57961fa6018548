/* Which samples a command takes. It runs on the sequencer. */
#pragma once

#include "util/machine/machine.h"
#include "util/replay/selection.h"
#include "util/replay/time_ranges.h"

struct filter_options {
	struct selection comms, cpus, pids, tids, events, dsos;
	struct selection symbols; /* names, or addresses in hex */
	u64 address_range;	  /* how many bytes such an address stands for */
	const char *time;
};

bool filter_options__are_empty(const struct filter_options *options);
void filter_options__release(struct filter_options *options);

struct filter {
	const struct filter_options *options;
	const struct session *session;
	bool is_empty;		  /* everything passes */
	struct time_range *times; /* array */
	u64 *addresses;		  /* array */
	u8 *event_verdicts;	  /* array, by evsel index */
	struct resolver *resolver;
};

/* Fails on a filter that the recording cannot answer. Release the filter either way. */
bool filter__init(struct filter *filter, const struct filter_options *options,
		  const struct session *session, struct error *error);
void filter__release(struct filter *filter);

/* `record` is a sample, to be shown as one of `evsel`, which differs in a leader-sampled group. */
bool filter__takes_sample(struct filter *filter, const struct record *record,
			  const struct evsel *evsel, const struct thread_view *thread);
bool filter__takes_event(struct filter *filter, const struct evsel *evsel);
bool filter__takes_thread(const struct filter *filter, const struct thread_view *thread);

static inline bool filter__takes_cpu(const struct filter *filter, s32 cpu)
{
	return cpu == -1 || selection__has_number(&filter->options->cpus, cpu);
}
