/*
 * Puts records in perf's order. perf writes each CPU's buffer in turn, then a round marker:
 *
 *     cpu0: 1 4 6 | cpu1: 2 3 7 | ROUND | cpu0: 8 9 | cpu1: 5 10 | ROUND | ...
 *
 * A marker releases the records up to the highest time seen at the marker before it (7, at the
 * second one), sorted by time and then by place in the file. The input consists of sorted runs,
 * so the records stay where they are and only the runs are kept, in a heap.
 */
#pragma once

#include "util/format/record.h"
#include "util/session/blocks.h"

struct run {
	u64 time;     /* of its first record */
	u64 sequence; /* in order of arrival */
	const u8 *at, *end;
	const struct evsel *evsel; /* of its first record */
	struct block *block;
};

struct order {
	struct run *heap;
	size_t count, capacity;
	struct run open; /* still growing; `end` is NULL if there is none */
	u64 open_last_time;
	u64 runs_seen;
	u64 highest_time, highest_at_last_round;
	u64 released_until;
	struct blocks *blocks;
	const struct evlist *evlist;
	bool swap;
};

/* Records without a usable time are delivered at once. */
static inline bool order__can_sort(const struct record *record)
{
	return record->time && record->time != UINT64_MAX;
}

void order__start_run(struct order *order, const struct record *record, struct block *block);

static inline void order__add(struct order *order, const struct record *record, struct block *block)
{
	if (unlikely(record->data != order->open.end || record->time < order->open_last_time ||
		     block != order->open.block))
		order__start_run(order, record, block);
	order->open.end = record->data + record->size;
	order->open_last_time = record->time;
}

void order__finish_round(struct order *order);
void order__release_all(struct order *order);
/* Takes the next released record, if there is one. */
bool order__next(struct order *order, struct record *record);
void order__release(struct order *order);
