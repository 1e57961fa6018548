#pragma once

#include "util/base/types.h"

/* A stable radix sort of structures whose first member is a u64 key. */
void sort_by_key(void *records, size_t count, size_t size);

/* How many of the sorted records have a key of `key` or less. */
static inline size_t count_up_to_key(const void *records, size_t count, size_t size, u64 key)
{
	size_t low = 0;

	while (count) {
		size_t half = count / 2;
		bool is_below = *(const u64 *)((const u8 *)records + (low + half) * size) <= key;

		low += is_below ? count - half : 0;
		count = half;
	}
	return low;
}

#define array_sort_by_key(array) sort_by_key(array, arrlenu(array), sizeof(*(array)))
#define array_count_up_to_key(array, key) \
	count_up_to_key(array, arrlenu(array), sizeof(*(array)), key)
