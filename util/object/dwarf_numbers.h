/* DWARF's numbers of varying length, and its mark for discarded code. */
#pragma once

#include "util/base/cursor.h"

static inline u64 cursor__uleb128(struct cursor *cursor)
{
	u64 value = 0;

	for (size_t shift = 0;; shift = MIN(shift + 7, 56)) {
		u8 byte = cursor__u8(cursor);

		value |= (u64)(byte & 0x7f) << shift;
		if (byte < 0x80)
			return value;
	}
}

static inline s64 cursor__sleb128(struct cursor *cursor)
{
	const u8 *start = cursor->at;
	u64 value = cursor__uleb128(cursor);
	size_t bits = 7 * (cursor->at - start);
	u64 sign = bits && bits < 64 ? BIT(bits - 1) : 0;

	return (value ^ sign) - sign;
}

/* Linkers move the addresses of discarded code to 0 or 1. */
static inline bool is_discarded(u64 start)
{
	return start <= 1;
}
