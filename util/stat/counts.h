/* Turns the running totals of STAT records into what each event counted in each round. */
#pragma once

#include "util/base/bytes_map.h"
#include "util/stat/aggregation.h"

struct stat_count {
	u64 value, enabled, running;
};

/* An event in a group. */
struct stat_cell {
	struct stat_count count; /* in this round; scaled if the recording asks for that */
	u32 counters;		 /* how many add up to it */
	bool expected; /* the event was asked for here, whether or not it could be opened */
};

struct stat_counts {
	/* Set these first; the rest is zeroed. */
	struct stat_setup *setup;
	const struct stat_aggregation *aggregation;
	const u32 *merged_into; /* optional: by event, the event in whose cells it is added */

	struct stat_cell *cells; /* see stat_counts__index() */
	bool *supported;	 /* by event: it has had a count */
	bool is_interval;	 /* this round is one of several */
	u64 time, duration;	 /* of this round, in ns; 0 if its end was not recorded */

	struct stat_counter *counters; /* array, in the order of their first records */
	struct bytes_map counter_keys;
	u32 *tool_events; /* array: those without an id */
	size_t tool_position;
	s64 tool_place;
	bool scales_counters, scales_sums;
	u64 rounds, counts_read, counts_in_round;
};

/* Release it even after a failure. */
bool stat_counts__start(struct stat_counts *counts, struct error *error);
/* False at the end, and after a failure, which it sets. */
bool stat_counts__next_round(struct stat_counts *counts, struct error *error);
void stat_counts__release(struct stat_counts *counts);

static inline size_t stat_counts__index(const struct stat_counts *counts, size_t event,
					size_t group)
{
	return event * arrlenu(counts->aggregation->groups) + group;
}

static inline size_t stat_counts__size(const struct stat_counts *counts)
{
	return stat_counts__index(counts, arrlenu(counts->setup->events), 0);
}

/* An event that was counted has no row where it has no counter, as with a socket's own PMU. */
static inline bool stat_counts__has_row(const struct stat_counts *counts, size_t event,
					const struct stat_cell *cell)
{
	return cell->counters || (cell->expected && !counts->supported[event]);
}
