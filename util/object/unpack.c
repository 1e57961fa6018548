#include "util/object/unpack.h"

#include <libdeflate.h>
#include <lzma.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zstd.h>

/* Kernel modules and MiniDebugInfo shrink about tenfold. */
#define MAX_FILE_RATIO 256
#define MAX_FILE_SIZE (1024 * MIB)
#define MAX_XZ_MEMORY (128 * MIB)

static size_t inflate(enum packing packing, struct bytes packed, u8 *out, size_t room)
{
	struct libdeflate_decompressor *state = libdeflate_alloc_decompressor();
	size_t size = 0;

	if (!state)
		return 0;
	if ((packing == PACKING_ZLIB ? libdeflate_zlib_decompress : libdeflate_gzip_decompress)(
		    state, packed.data, packed.size, out, room, &size))
		size = 0;
	libdeflate_free_decompressor(state);
	return size;
}

size_t unpack(enum packing packing, struct bytes packed, u8 *out, size_t room)
{
	u64 memory_limit = MAX_XZ_MEMORY;
	size_t used = 0, size = 0;

	switch (packing) {
	case PACKING_NONE:
		if (packed.size > room)
			return 0;
		memcpy(out, packed.data, packed.size);
		return packed.size;
	case PACKING_XZ:
		if (lzma_stream_buffer_decode(&memory_limit, 0, NULL, packed.data, &used,
					      packed.size, out, &size, room) != LZMA_OK)
			return 0;
		return size;
	case PACKING_ZSTD:
		size = ZSTD_decompress(out, room, packed.data, packed.size);
		return ZSTD_isError(size) ? 0 : size;
	default:
		return inflate(packing, packed, out, room);
	}
}

static enum packing packing_of(struct bytes file)
{
	static const char *const magics[] = {
		[PACKING_GZIP] = "\x1f\x8b",
		[PACKING_XZ] = "\3757zXZ",
		[PACKING_ZSTD] = "\x28\xb5\x2f\xfd",
	};

	for (size_t i = PACKING_GZIP; i < ARRAY_SIZE(magics); i++)
		if (file.size > strlen(magics[i]) &&
		    !memcmp(file.data, magics[i], strlen(magics[i])))
			return i;
	return PACKING_NONE;
}

struct mapped unpack_file(struct bytes packed)
{
	enum packing packing = packing_of(packed);

	if (packing == PACKING_NONE)
		return (struct mapped){ 0 };

	struct mapped file = mapped__blank(MIN((u64)packed.size * MAX_FILE_RATIO, MAX_FILE_SIZE));
	size_t size = file.data ? unpack(packing, packed, file.data, file.size) : 0;

	if (size && mremap(file.data, file.size, size, 0) != MAP_FAILED)
		file.size = size;
	else
		mapped__release(&file);
	return file;
}
