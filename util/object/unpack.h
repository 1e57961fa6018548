/* The kinds of compression that binaries come in. */
#pragma once

#include "util/object/mapped.h"

enum packing {
	PACKING_NONE,
	PACKING_ZLIB,
	PACKING_GZIP,
	PACKING_XZ,
	PACKING_ZSTD
};

/* The size unpacked, or 0 if the input is damaged or needs more than `room`. */
size_t unpack(enum packing packing, struct bytes packed, u8 *out, size_t room);
/* A whole gzip, xz or zstd file. Fails on anything else. */
struct mapped unpack_file(struct bytes packed);
