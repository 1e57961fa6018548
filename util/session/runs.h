/* Stretches of records that are sorted already, and heaps of them. */
#pragma once

#include "util/format/record.h"
#include "util/session/blocks.h"

struct run {
	const u8 *at, *end;
	const struct evsel *evsel; /* of its first record */
	u64 time, last_time;	   /* of its first record, and of its last */
	u64 sequence;		   /* in order of arrival */
	size_t samples;
	union {
		struct block *block;
		struct run *next_spare;
	};
};

struct keyed_run {
	u64 key;
	struct run *run;
};

/* The least key is on top, and of equal ones that which arrived first. A zeroed heap is empty. */
struct run_heap {
	struct keyed_run *entries;
	size_t count, capacity;
};

static ALWAYS_INLINE bool keyed_run__is_before(struct keyed_run a, struct keyed_run b)
{
	return unlikely(a.key == b.key) ? a.run->sequence < b.run->sequence : a.key < b.key;
}

/* Puts `entry` in place of the top. */
static ALWAYS_INLINE void run_heap__replace_top(struct run_heap *heap, struct keyed_run entry)
{
	struct keyed_run *entries = heap->entries;
	size_t count = heap->count, at = 0;

	for (size_t child = 1; child < count; at = child, child = 2 * at + 1) {
		child += child + 1 < count &&
			 keyed_run__is_before(entries[child + 1], entries[child]);
		if (!keyed_run__is_before(entries[child], entry))
			break;
		entries[at].key = entries[child].key;
		entries[at].run = entries[child].run;
	}
	entries[at].key = entry.key;
	entries[at].run = entry.run;
}

void run_heap__push(struct run_heap *heap, u64 key, struct run *run);
struct run *run_heap__pop(struct run_heap *heap);
void run_heap__release(struct run_heap *heap);
