#include "util/session/writer_parcel.h"

#include "util/format/record.h"

/* Shorter rows cost less to copy than the kernel takes for another part of a write. */
#define LEAST_UNCOPIED (2 * KIB)

_Static_assert(ZSTD_COMPRESSBOUND(CHUNK_INPUT) + KIB < RECORD_MAX_SIZE,
	       "a chunk must fit a record");

static inline void add_piece(struct parcel *parcel, const u8 *data, size_t size, u32 type)
{
	struct piece piece = { data, size, type < RECORD_USER_START ? 0 : type };
	struct piece *last = arrlenu(parcel->pieces) ? &arrlast(parcel->pieces) : NULL;

	if (last && !last->data && !last->user_type && !data && !piece.user_type)
		last->size += size;
	else if (size)
		arrput(parcel->pieces, piece);
}

void parcel__claim(struct parcel *parcel, u32 type)
{
	add_piece(parcel, NULL, parcel->owned.length - parcel->claimed, type);
	parcel->claimed = parcel->owned.length;
}

void parcel__add(struct parcel *parcel, u32 type, struct bytes bytes)
{
	if (bytes.size >= LEAST_UNCOPIED) {
		add_piece(parcel, bytes.data, bytes.size, type);
		return;
	}
	text__append(&parcel->owned, bytes.data, bytes.size);
	parcel__claim(parcel, type);
}

void parcel__clear(struct parcel *parcel)
{
	array_clear(parcel->pieces);
	parcel->owned.length = parcel->claimed = 0;
}

void parcel__release(struct parcel *parcel)
{
	arrfree(parcel->pieces);
	text__release(&parcel->owned);
}

struct packing {
	ZSTD_CCtx *zstd;
	struct parcel *out;
	bool swap;
	size_t bytes_left; /* of the kernel's records */
	size_t chunk_input;
	ZSTD_outBuffer chunk;
};

/*
 * perf fails on a chunk that decodes to nothing, so each ends with a flush. Chunks are of the first
 * type, which every perf that knows compression reads.
 */
static size_t feed(struct packing *packing, struct bytes bytes, bool ends_chunk)
{
	struct text *owned = &packing->out->owned;
	ZSTD_inBuffer input = { bytes.data, bytes.size, 0 };

	if (!packing->chunk_input) {
		size_t room = RECORD_MAX_SIZE - RECORD_HEADER_SIZE;

		record__start(owned, RECORD_COMPRESSED, 0, packing->swap);
		packing->chunk = (ZSTD_outBuffer){ text__reserve(owned, room), room, 0 };
	}
	packing->chunk_input += bytes.size;
	packing->bytes_left -= bytes.size;
	ends_chunk |= packing->chunk_input == CHUNK_INPUT;

	ZSTD_EndDirective then = !packing->bytes_left ? ZSTD_e_end
				 : ends_chunk	      ? ZSTD_e_flush
						      : ZSTD_e_continue;
	size_t result = ZSTD_compressStream2(packing->zstd, &packing->chunk, &input, then);

	if (then != ZSTD_e_continue) {
		store_u16(owned->data + owned->length - sizeof(u16),
			  RECORD_HEADER_SIZE + packing->chunk.pos, packing->swap);
		owned->length += packing->chunk.pos;
		parcel__claim(packing->out, RECORD_COMPRESSED);
		packing->chunk_input = 0;
	}
	return result;
}

static bool pack_row(struct packing *packing, struct bytes row, bool ends_chunk,
		     struct error *error)
{
	while (row.size) {
		struct bytes part = { row.data, MIN(row.size, CHUNK_INPUT - packing->chunk_input) };
		size_t result = feed(packing, part, ends_chunk && part.size == row.size);

		if (ZSTD_isError(result))
			return error__set(error, "cannot compress: %s", ZSTD_getErrorName(result));
		row = (struct bytes){ row.data + part.size, row.size - part.size };
	}
	return true;
}

bool compressor__pack(struct compressor *compressor, struct parcel *parcel, int level, bool swap,
		      struct error *error)
{
	compressor->zstd = compressor->zstd ?: ZSTD_createCCtx();
	if (!compressor->zstd)
		return error__set(error, "cannot compress: out of memory");

	struct packing packing = { .zstd = compressor->zstd,
				   .out = &compressor->spare,
				   .swap = swap };
	size_t count = arrlenu(parcel->pieces), owned_at = 0;

	parcel__clear(packing.out);
	array_for_each(piece, parcel->pieces)
		packing.bytes_left += piece->user_type ? 0 : piece->size;
	ZSTD_CCtx_reset(packing.zstd, ZSTD_reset_session_only);
	ZSTD_CCtx_setParameter(packing.zstd, ZSTD_c_compressionLevel, level);
	ZSTD_CCtx_setPledgedSrcSize(packing.zstd, packing.bytes_left);
	for (size_t i = 0; i < count; i++) {
		const struct piece *piece = &parcel->pieces[i];
		struct bytes bytes = parcel__bytes(parcel, piece, &owned_at);

		if (piece->user_type) {
			text__append(&packing.out->owned, bytes.data, bytes.size);
			parcel__claim(packing.out, piece->user_type);
		} else if (!pack_row(&packing, bytes, i + 1 < count && piece[1].user_type, error)) {
			return false;
		}
	}

	struct parcel plain = *parcel;

	*parcel = compressor->spare;
	compressor->spare = plain;
	return true;
}

void compressor__release(struct compressor *compressor)
{
	ZSTD_freeCCtx(compressor->zstd);
	parcel__release(&compressor->spare);
}
