#include "util/object/sort.h"

#include <string.h>

#include "util/base/alloc.h"

#define MAX_DIGIT_BITS 11

struct records {
	u8 *data;
	size_t count, size;
};

static u64 key_at(struct records records, size_t index)
{
	u64 key;

	memcpy(&key, records.data + index * records.size, sizeof(key));
	return key;
}

static void sort_by_digit(struct records from, u8 *to, unsigned int shift, unsigned int bits)
{
	size_t places[1 << MAX_DIGIT_BITS];
	size_t mask = BIT(bits) - 1;

	memset(places, 0, sizeof(*places) << bits);
	for (size_t i = 0; i < from.count; i++)
		places[key_at(from, i) >> shift & mask]++;
	for (size_t digit = 0, total = 0; digit <= mask; digit++) {
		total += places[digit];
		places[digit] = total - places[digit];
	}
	for (size_t i = 0; i < from.count; i++) {
		u8 *place = to + places[key_at(from, i) >> shift & mask]++ * from.size;

		for (size_t at = 0; at < from.size; at += sizeof(u64))
			memcpy(place + at, from.data + i * from.size + at, sizeof(u64));
	}
}

void sort_by_key(void *records, size_t count, size_t size)
{
	struct records from = { records, count, size };
	bool is_sorted = true;
	u64 varying = 0;

	for (size_t i = 1; i < count; i++) {
		is_sorted &= key_at(from, i - 1) <= key_at(from, i);
		varying |= key_at(from, i - 1) ^ key_at(from, i);
	}
	if (is_sorted)
		return;

	AUTO_FREE u8 *spare = xmalloc(count * size);
	unsigned int bits = count < BIT(MAX_DIGIT_BITS) ? 6 : MAX_DIGIT_BITS;

	while (varying) {
		unsigned int shift = __builtin_ctzll(varying);
		u8 *to = from.data == spare ? records : spare;

		sort_by_digit(from, to, shift, bits);
		from.data = to;
		varying &= ~((BIT(bits) - 1) << shift);
	}
	if (from.data == spare)
		memcpy(records, spare, count * size);
}
