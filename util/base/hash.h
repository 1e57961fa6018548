#pragma once

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "util/base/types.h"

static inline u64 hash_bytes(const void *bytes, size_t size)
{
	return XXH3_64bits(bytes, size);
}

/* One multiplication, for tables on the per-sample path. Index with the top bits. */
static inline u64 hash_u64(u64 key)
{
	return key * 0x9e3779b97f4a7c15;
}
