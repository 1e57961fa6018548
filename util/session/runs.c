#include "util/session/runs.h"

static void grow(struct run_heap *heap)
{
	struct keyed_run *larger = xcalloc_apart(2 * heap->capacity + 8, sizeof(*larger));

	if (heap->entries)
		memcpy(larger, heap->entries, heap->capacity * sizeof(*larger));
	free(heap->entries);
	heap->entries = larger;
	heap->capacity = 2 * heap->capacity + 8;
}

void run_heap__push(struct run_heap *heap, u64 key, struct run *run)
{
	struct keyed_run entry = { key, run };
	size_t at = heap->count++;

	if (at == heap->capacity)
		grow(heap);
	for (; at && keyed_run__is_before(entry, heap->entries[(at - 1) / 2]); at = (at - 1) / 2)
		heap->entries[at] = heap->entries[(at - 1) / 2];
	heap->entries[at] = entry;
}

struct run *run_heap__pop(struct run_heap *heap)
{
	struct run *top = heap->entries[0].run;

	heap->count--;
	run_heap__replace_top(heap, heap->entries[heap->count]);
	return top;
}

void run_heap__release(struct run_heap *heap)
{
	free(heap->entries);
}
