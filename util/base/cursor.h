/*
 * Reads untrusted bytes in either byte order. A read past the end gives zeros and sets `failed`,
 * which stays set: read a whole structure, then check once.
 */
#pragma once

#include "util/base/endian.h"

struct cursor {
	const u8 *at, *end;
	bool swap;
	bool failed;
};

static inline struct cursor cursor__over(struct bytes bytes, bool swap)
{
	const u8 *start = bytes.data ?: (const u8 *)"";

	return (struct cursor){ .at = start, .end = start + bytes.size, .swap = swap };
}

static inline size_t cursor__left(const struct cursor *cursor)
{
	return cursor->end - cursor->at;
}

static inline void cursor__fail(struct cursor *cursor)
{
	cursor->at = cursor->end;
	cursor->failed = true;
}

/* Whether `count` items of `size` bytes remain; fails the cursor if not. Use before allocating. */
static inline bool cursor__holds(struct cursor *cursor, u64 count, size_t size)
{
	u64 total;

	if (likely(!__builtin_mul_overflow(count, size, &total) && total <= cursor__left(cursor)))
		return true;
	cursor__fail(cursor);
	return false;
}

/* The next `size` bytes, or none after a failure. */
static inline struct bytes cursor__bytes(struct cursor *cursor, u64 size)
{
	if (!cursor__holds(cursor, size, 1))
		return (struct bytes){ cursor->at, 0 };
	cursor->at += size;
	return (struct bytes){ cursor->at - size, size };
}

static inline struct bytes cursor__rest(struct cursor *cursor)
{
	return cursor__bytes(cursor, cursor__left(cursor));
}

static inline void cursor__skip(struct cursor *cursor, u64 size)
{
	cursor__bytes(cursor, size);
}

/* `size` is 1, 2, 4 or 8. */
static inline u64 cursor__uint(struct cursor *cursor, size_t size)
{
	if (!cursor__holds(cursor, 1, size))
		return 0;
	cursor->at += size;
	return load_uint(cursor->at - size, size, cursor->swap);
}

static inline u8 cursor__u8(struct cursor *cursor)
{
	return cursor__uint(cursor, sizeof(u8));
}

static inline u16 cursor__u16(struct cursor *cursor)
{
	return cursor__uint(cursor, sizeof(u16));
}

static inline u32 cursor__u32(struct cursor *cursor)
{
	return cursor__uint(cursor, sizeof(u32));
}

static inline u64 cursor__u64(struct cursor *cursor)
{
	return cursor__uint(cursor, sizeof(u64));
}

/* A NUL-terminated string, in place; "" after a failure. */
static inline const char *cursor__string(struct cursor *cursor)
{
	const u8 *end = memchr(cursor->at, '\0', cursor__left(cursor));

	if (!end) {
		cursor__fail(cursor);
		return "";
	}
	return (const char *)cursor__bytes(cursor, end + 1 - cursor->at).data;
}
