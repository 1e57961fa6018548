/* Records on their way to the writer. Any thread may fill and compress a parcel. */
#pragma once

#include <zstd.h>

#include "util/base/array.h"
#include "util/base/error.h"
#include "util/base/text.h"
#include "util/format/constants.h"

/* The most that one compressed record decodes to. */
#define CHUNK_INPUT (60 * KIB)

struct piece {
	const u8 *data; /* NULL for the next bytes of `owned` */
	size_t size;
	u32 user_type; /* of one of perf's own records; 0 for a row of the kernel's */
};

struct parcel {
	struct piece *pieces; /* array */
	struct text owned;
	size_t claimed; /* bytes of `owned` that are in pieces */
};

/* Adds what has been appended to `owned`: one record, or a row of the kernel's, led by `type`. */
void parcel__claim(struct parcel *parcel, u32 type);
/* The same for bytes elsewhere, which must stay until the parcel is written. */
void parcel__add(struct parcel *parcel, u32 type, struct bytes bytes);
void parcel__clear(struct parcel *parcel);
void parcel__release(struct parcel *parcel);

/* Steps through the pieces: `*owned_at` starts at 0. */
static inline struct bytes parcel__bytes(const struct parcel *parcel, const struct piece *piece,
					 size_t *owned_at)
{
	if (piece->data)
		return (struct bytes){ piece->data, piece->size };
	*owned_at += piece->size;
	return (struct bytes){ (const u8 *)parcel->owned.data + *owned_at - piece->size,
			       piece->size };
}

/* One for each thread. A zeroed one is ready for use. */
struct compressor {
	ZSTD_CCtx *zstd;
	struct parcel spare;
};

/* Packs the kernel's records into one zstd frame. perf's own stay plain, as perf leaves them. */
bool compressor__pack(struct compressor *compressor, struct parcel *parcel, int level, bool swap,
		      struct error *error);
void compressor__release(struct compressor *compressor);
