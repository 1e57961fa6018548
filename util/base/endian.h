/* Unaligned loads and stores. `swap` says that the bytes are not in the host's order. */
#pragma once

#include <string.h>

#include "util/base/types.h"

#define DEFINE_LOAD_AND_STORE(bits)                                           \
	static inline u##bits load_u##bits(const void *from, bool swap)       \
	{                                                                     \
		u##bits value;                                                \
		memcpy(&value, from, sizeof(value));                          \
		return unlikely(swap) ? __builtin_bswap##bits(value) : value; \
	}                                                                     \
	static inline void store_u##bits(void *to, u##bits value, bool swap)  \
	{                                                                     \
		if (unlikely(swap))                                           \
			value = __builtin_bswap##bits(value);                 \
		memcpy(to, &value, sizeof(value));                            \
	}

DEFINE_LOAD_AND_STORE(16)
DEFINE_LOAD_AND_STORE(32)
DEFINE_LOAD_AND_STORE(64)

/* `size` is 1, 2, 4 or 8. */
static inline u64 load_uint(const void *from, size_t size, bool swap)
{
	switch (size) {
	case 1:
		return *(const u8 *)from;
	case 2:
		return load_u16(from, swap);
	case 4:
		return load_u32(from, swap);
	default:
		return load_u64(from, swap);
	}
}

static inline void store_uint(void *to, size_t size, u64 value, bool swap)
{
	switch (size) {
	case 1:
		*(u8 *)to = value;
		break;
	case 2:
		store_u16(to, value, swap);
		break;
	case 4:
		store_u32(to, value, swap);
		break;
	default:
		store_u64(to, value, swap);
	}
}

static inline bool swap_for(bool big_endian)
{
	return big_endian != HOST_IS_BIG_ENDIAN;
}
