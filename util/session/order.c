#include "util/session/order.h"

static inline bool comes_before(const struct run *a, const struct run *b)
{
	return a->time < b->time || (a->time == b->time && a->sequence < b->sequence);
}

static void grow_heap(struct order *order)
{
	struct run *larger = xcalloc_apart(2 * order->capacity + 8, sizeof(*larger));

	if (order->heap)
		memcpy(larger, order->heap, order->capacity * sizeof(*larger));
	free(order->heap);
	order->heap = larger;
	order->capacity = 2 * order->capacity + 8;
}

static void close_run(struct order *order)
{
	if (!order->open.end)
		return;

	size_t at = order->count++;

	/* perf forgets the highest time whenever its queue is empty. */
	order->highest_time = MAX(at ? order->highest_time : 0, order->open_last_time);
	if (at == order->capacity)
		grow_heap(order);
	for (; at && comes_before(&order->open, &order->heap[(at - 1) / 2]); at = (at - 1) / 2)
		order->heap[at] = order->heap[(at - 1) / 2];
	order->heap[at] = order->open;
	order->open.end = NULL;
}

void order__start_run(struct order *order, const struct record *record, struct block *block)
{
	close_run(order);
	order->released_until = 0;
	block->users++;
	order->open = (struct run){
		.time = record->time,
		.sequence = order->runs_seen++,
		.at = record->data,
		.evsel = record->evsel,
		.block = block,
	};
}

void order__finish_round(struct order *order)
{
	close_run(order);
	if (!order->count)
		return;
	order->released_until = order->highest_at_last_round;
	order->highest_at_last_round = order->highest_time;
}

void order__release_all(struct order *order)
{
	close_run(order);
	order->released_until = UINT64_MAX;
}

/* Moves the heap's top down to its place. */
static ALWAYS_INLINE void sift_down(struct run *heap, size_t count)
{
	for (size_t at = 0, child = 1; child < count; at = child, child = 2 * at + 1) {
		child += child + 1 < count && comes_before(&heap[child + 1], &heap[child]);
		if (!comes_before(&heap[child], &heap[at]))
			break;

		struct run earlier = heap[child];

		heap[child] = heap[at];
		heap[at] = earlier;
	}
}

/* Moves a run on to its next record. That fails early only if the file changes under us. */
static inline bool advance(const struct order *order, struct run *run, size_t size)
{
	struct record next;

	run->at += size;
	if (run->end - run->at < RECORD_HEADER_SIZE)
		return false;
	record__read_header(&next, run->at, order->swap);
	if (next.size < RECORD_HEADER_SIZE || next.size > run->end - run->at ||
	    !record__identify(&next, order->evlist))
		return false;
	run->time = next.time;
	run->evsel = next.evsel;
	return true;
}

bool order__next(struct order *order, struct record *record)
{
	if (!order->count || order->heap[0].time > order->released_until)
		return false;

	struct run *first = order->heap;

	record__read_header(record, first->at, order->swap);
	record->time = first->time;
	record->evsel = first->evsel;
	if (unlikely(!advance(order, first, record->size))) {
		blocks__leave(order->blocks, first->block);
		*first = order->heap[--order->count];
	}
	sift_down(order->heap, order->count);
	return true;
}

void order__release(struct order *order)
{
	free(order->heap);
}
