#include "util/profile/labels.h"

u32 labels__add(struct labels *labels)
{
	u32 ticket =
		bytes_map__intern(&labels->map, labels->draft.data, labels->draft.length)->index;

	labels->draft.length = 0;
	return ticket;
}

static int by_bytes(const void *a, const void *b)
{
	const struct bytes_map_entry *left = *(struct bytes_map_entry *const *)a;
	const struct bytes_map_entry *right = *(struct bytes_map_entry *const *)b;

	return memcmp(left->key, right->key, MIN(left->size, right->size))
		       ?: COMPARE(left->size, right->size);
}

void labels__sort(struct labels *labels, u32 *tickets, size_t count)
{
	array_for_each(entry, labels->map.entries)
		arrput(labels->sorted, *entry);
	array_sort(labels->sorted, by_bytes);
	arrsetlen(labels->ranks, labels__count(labels));
	array_for_each(entry, labels->sorted)
		labels->ranks[(*entry)->index] = entry - labels->sorted;
	for (size_t i = 0; i < count; i++)
		tickets[i] = labels->ranks[tickets[i]];
}

void labels__release(struct labels *labels)
{
	text__release(&labels->draft);
	bytes_map__release(&labels->map);
	arrfree(labels->sorted);
	arrfree(labels->ranks);
}
