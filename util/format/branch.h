/* An entry of a sample's branch stack. */
#pragma once

#include "util/base/types.h"

#define BRANCH_TYPE_EXTENDED 15 /* see new_type */

struct branch {
	u64 from, to;
	u64 flags; /* numbered as on a little-endian machine */
};

enum branch_flag {
	BRANCH_MISPREDICTED,
	BRANCH_PREDICTED,
	BRANCH_IN_TRANSACTION,
	BRANCH_ABORT,
	BRANCH_CYCLES,
	BRANCH_TYPE,
	BRANCH_SPECULATION,
	BRANCH_NEW_TYPE,
	BRANCH_PRIVILEGE,
	BRANCH_NOT_TAKEN,
	BRANCH_RESERVED,
	BRANCH_FLAG_COUNT,
};

static const struct {
	u8 shift, bits;
} branch_flag_places[BRANCH_FLAG_COUNT] = {
	{ 0, 1 },  { 1, 1 },  { 2, 1 },	 { 3, 1 },  { 4, 16 },	{ 20, 4 },
	{ 24, 2 }, { 26, 4 }, { 30, 3 }, { 33, 1 }, { 34, 30 },
};

static inline u32 branch__flag(const struct branch *branch, enum branch_flag flag)
{
	return branch->flags >> branch_flag_places[flag].shift &
	       (BIT(branch_flag_places[flag].bits) - 1);
}

/* Converts to or from the word that a big-endian compiler makes, with fields from the top. */
static inline u64 branch_flags__mirror(u64 flags, bool to_big_endian)
{
	u64 mirrored = 0;

	for (int flag = 0; flag < BRANCH_FLAG_COUNT; flag++) {
		unsigned int bits = branch_flag_places[flag].bits;
		unsigned int low = branch_flag_places[flag].shift, high = 64 - low - bits;

		mirrored |= (flags >> (to_big_endian ? low : high) & (BIT(bits) - 1))
			    << (to_big_endian ? high : low);
	}
	return mirrored;
}
