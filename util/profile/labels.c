#include "util/profile/labels.h"

#include "util/object/sort.h"

#define BYTES_PER_KEY 7
#define LEAST_RADIX_SORTED 64
#define MAX_RADIX_SORTED_BYTES 256

u32 labels__add(struct labels *labels)
{
	u32 ticket =
		bytes_map__intern(&labels->map, labels->draft.data, labels->draft.length)->index;

	labels->draft.length = 0;
	return ticket;
}

struct sorted_label {
	u64 key;
	struct bytes_map_entry *entry;
};

/* Seven bytes from `at` on, and then how many there are, or eight if more follow. */
static u64 key_at(const struct bytes_map_entry *entry, size_t at)
{
	size_t left = entry->size - at;
	u8 bytes[sizeof(u64)] = { [BYTES_PER_KEY] = MIN(left, BYTES_PER_KEY + 1) };

	memcpy(bytes, entry->key + at, MIN(left, BYTES_PER_KEY));
	return load_u64(bytes, !HOST_IS_BIG_ENDIAN);
}

static int by_bytes(const void *a, const void *b)
{
	const struct bytes_map_entry *left = ((const struct sorted_label *)a)->entry;
	const struct bytes_map_entry *right = ((const struct sorted_label *)b)->entry;

	return memcmp(left->key, right->key, MIN(left->size, right->size))
		       ?: COMPARE(left->size, right->size);
}

/* The labels agree up to `at`. A radix sort touches each one once for every seven bytes. */
static void sort_from(struct sorted_label *labels, size_t count, size_t at)
{
	if (count < LEAST_RADIX_SORTED || at > MAX_RADIX_SORTED_BYTES) {
		qsort(labels, count, sizeof(*labels), by_bytes);
		return;
	}
	for (size_t i = 0; i < count; i++)
		labels[i].key = key_at(labels[i].entry, at);
	sort_by_key(labels, count, sizeof(*labels));
	for (size_t start = 0, end = 1; end <= count; end++) {
		if (end < count && labels[end].key == labels[start].key)
			continue;
		if (end - start > 1)
			sort_from(labels + start, end - start, at + BYTES_PER_KEY);
		start = end;
	}
}

void labels__sort(struct labels *labels)
{
	size_t count = labels__count(labels);
	AUTO_FREE struct sorted_label *order = xcalloc(count + 1, sizeof(*order));

	for (size_t i = 0; i < count; i++)
		order[i].entry = labels->map.entries[i];
	sort_from(order, count, 0);
	arrsetlen(labels->sorted, count);
	arrsetlen(labels->ranks, count);
	for (size_t i = 0; i < count; i++) {
		labels->sorted[i] = order[i].entry;
		labels->ranks[order[i].entry->index] = i;
	}
}

void labels__rank(const struct labels *labels, u32 *tickets, size_t count)
{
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
