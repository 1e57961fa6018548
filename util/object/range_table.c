#include "util/object/range_table.h"

#include "util/base/array.h"
#include "util/object/sort.h"

void range_table__add(struct range_table *table, u64 start, u64 end, u64 item)
{
	if (start < end)
		arrput(table->ranges, ((struct range){ start, end, item }));
}

/* A binary heap with the highest item on top. */
static void heap__push(struct range **heap, struct range range)
{
	size_t at = arraddnindex(*heap, 1);

	for (; at && (*heap)[(at - 1) / 2].item < range.item; at = (at - 1) / 2)
		(*heap)[at] = (*heap)[(at - 1) / 2];
	(*heap)[at] = range;
}

static void heap__pop(struct range *heap)
{
	struct range last = arrpop(heap);
	size_t count = arrlenu(heap), at = 0;

	for (size_t child = 1; child < count; at = child, child = 2 * at + 1) {
		child += child + 1 < count && heap[child + 1].item > heap[child].item;
		if (heap[child].item <= last.item)
			break;
		heap[at] = heap[child];
	}
	heap[at] = last;
}

/* Sweeps upwards with the ranges that have begun in a heap, keeping what shows of the top one. */
void range_table__finish(struct range_table *table)
{
	struct range *ranges = table->ranges, *open = NULL;
	size_t count = arrlenu(ranges), next = 0;
	u64 at = 0;

	array_sort_by_key(ranges);
	table->ranges = NULL;
	while (next < count || arrlenu(open)) {
		if (!arrlenu(open))
			at = ranges[next].start;
		while (next < count && ranges[next].start == at)
			heap__push(&open, ranges[next++]);

		u64 end = next < count ? MIN(open->end, ranges[next].start) : open->end;

		range_table__add(table, at, end, open->item);
		at = end;
		while (arrlenu(open) && open->end <= at)
			heap__pop(open);
	}
	arrfree(open);
	arrfree(ranges);
}

const struct range *range_table__find(const struct range_table *table, u64 address)
{
	size_t count = array_count_up_to_key(table->ranges, address);

	return count && address < table->ranges[count - 1].end ? &table->ranges[count - 1] : NULL;
}

void range_table__release(struct range_table *table)
{
	arrfree(table->ranges);
}
