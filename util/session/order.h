/*
 * Puts records in perf's order. perf writes each CPU's buffer in turn, then a round marker:
 *
 *     cpu0: 1 4 6 | cpu1: 2 3 7 | ROUND | cpu0: 8 9 | cpu1: 5 10 | ROUND | ...
 *
 * A marker releases the records up to the highest time seen at the marker before it (7, at the
 * second one), sorted by time and then by place in the file. The input consists of sorted runs,
 * so the records stay where they are and only the runs are kept, in a heap.
 *
 * Some consumers need only that each sample meets the machine as it then was, which saves merging
 * the runs. Records that may change the machine are then barriers: each is delivered after all that
 * comes before it in perf's order, and before all the rest.
 */
#pragma once

#include "util/session/runs.h"

/* How the samples between two barriers come. After a barrier, it may change to SAMPLES_SORTED. */
enum sample_order {
	SAMPLES_SORTED,
	SAMPLES_IN_ROWS, /* see order__next_row(); those of equal time keep their order */
	SAMPLES_IN_ANY_ORDER,
};

/* Samples, and maybe context switches, that lie one after the other. */
struct sample_row {
	struct bytes bytes;
	size_t samples;
};

struct order {
	struct run_heap runs, barriers; /* by time */
	struct run_heap due;		/* by arrival alone, so that ties keep their order */
	struct run open;		/* still growing; `end` is NULL if there is none */
	bool open_is_barrier;
	enum sample_order sample_order;
	u64 runs_seen;
	u64 highest_time, highest_at_last_round;
	u64 released_until;
	struct run *spare_runs;
	struct arena arena;
	struct blocks *blocks;
	const struct evlist *evlist;
	bool swap;
};

/* Records without a usable time are delivered at once. */
static inline bool order__can_sort(const struct record *record)
{
	return record->time && record->time != UINT64_MAX;
}

void order__start_run(struct order *order, const struct record *record, struct block *block,
		      bool is_barrier);

static ALWAYS_INLINE void order__add(struct order *order, const struct record *record,
				     struct block *block)
{
	struct run *open = &order->open;
	bool is_sample = record->type == RECORD_SAMPLE;
	bool is_barrier = !is_sample && order->sample_order != SAMPLES_SORTED &&
			  record->type != RECORD_SWITCH && record->type != RECORD_SWITCH_CPU_WIDE;

	if (unlikely(record->data != open->end || record->time < open->last_time ||
		     block != open->block || is_barrier != order->open_is_barrier))
		order__start_run(order, record, block, is_barrier);
	open->end = record->data + record->size;
	open->last_time = record->time;
	open->samples += is_sample;
}

void order__finish_round(struct order *order);
void order__release_all(struct order *order);
/* Takes the next released record, if there is one. */
bool order__next(struct order *order, struct record *record);
/* Takes a row from before the next barrier. After one, call nothing else until there is none. */
bool order__next_row(struct order *order, struct sample_row *row);
void order__release(struct order *order);

/* Reads the record at `at` in a run or row. Inside one, that fails only if the file has changed. */
static ALWAYS_INLINE bool order__reread(const struct order *order, const u8 *at, const u8 *end,
					struct record *record)
{
	if (unlikely(end - at < RECORD_HEADER_SIZE))
		return false;
	record__read_header(record, at, order->swap);
	return likely(record->size >= RECORD_HEADER_SIZE && record->size <= end - at &&
		      record__identify(record, order->evlist));
}
