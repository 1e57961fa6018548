/*
 * The distinct stacks of one or more recordings, each with its totals. Every worker counts into a
 * table of its own, keyed by the whole stack, and the tables are merged at the end. report, fold,
 * flamegraph and pprof are views of this.
 */
#pragma once

#include "util/profile/catalog.h"
#include "util/profile/stack_table.h"
#include "util/replay/replay.h"

/* What tells samples apart, besides their event. The rest of a stack is left zero. */
#define KEEP_FRAMES BIT(0)
#define KEEP_PLACE BIT(1)
#define KEEP_COMM BIT(2)
#define KEEP_PROCESS_NAME BIT(3) /* in place of the thread's */
#define KEEP_PID BIT(4)
#define KEEP_TID BIT(5)
#define KEEP_CPU BIT(6)
#define KEEP_TEXT BIT(7)
#define KEEP_COST(index) BIT(8 + (index))

struct profile_options {
	u64 kept;
	enum frame_detail detail;
	bool inlines;
	/* "period", "samples" or a field. NULL is the period, but time for sched_switch stacks. */
	const char *weight;
	bool off_cpu;
	bool notes_first_names;
	bool joins_events; /* those that count the same thing, in one recording or several */
	/* A sample that this filter refuses counts for its event's totals alone. Optional. */
	const struct filter_options *shown;
	/* Writes what KEEP_TEXT keeps. */
	void (*describe)(struct replay_worker *worker, const struct replay_item *item,
			 const struct sample *sample, struct text *out);
};

enum weight_unit {
	UNIT_EVENTS,
	UNIT_NANOSECONDS,
	UNIT_SAMPLES,
	UNIT_FIELD,
};

struct profile_event {
	const char *name;
	enum weight_unit unit;
	bool has_stacks, counts_switches;
	u64 weight, samples; /* with the hidden ones, and without the base's */
	u64 base_weight, base_samples;
	bool overflows;
	u32 last_recording; /* that joined it */
	u64 last_pmus;	    /* a bit for each of that recording's PMUs that did */
};

struct profile {
	const struct profile_options *options;
	struct catalog catalog;
	struct profile_event *events; /* array, in the order of the recordings */
	struct bytes_map event_keys;
	struct stack_table table;
	struct u64_map first_names; /* see profile__settled_comm() */
	u32 recordings;
	/* On the wall clock, and the longest recording's; 0 if the headers do not say. */
	u64 start_ns, duration_ns;
};

void profile__init(struct profile *profile, const struct profile_options *options);
void profile__release(struct profile *profile);

/* Runs the replay, and adds its samples. `flags` is 0 or STACK_BASE. */
bool profile__add(struct profile *profile, struct replay *replay, u32 flags, struct error *error);

/* With `notes_first_names`: for the ":TID" of a thread without a name, the first that it got. */
static inline u32 profile__settled_comm(const struct profile *profile, u32 comm)
{
	return (uintptr_t)u64_map__get(&profile->first_names, comm) ?: comm;
}

static inline size_t profile__stack_count(const struct profile *profile)
{
	return arrlenu(profile->table.stacks);
}

/* With KEEP_FRAMES, a stack that is not hidden has at least one location. */
static inline const struct profile_stack *profile__stack(const struct profile *profile,
							 size_t index)
{
	return profile->table.stacks[index];
}
