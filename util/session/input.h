/* A window on a sequence of bytes: a mapped file, a stream, or what a zstd stream decodes to. */
#pragma once

#include <zstd.h>

#include "util/session/blocks.h"

enum input_kind {
	INPUT_MAPPED,
	INPUT_STREAM,
	INPUT_ZSTD
};

struct input_hooks {
	/* A stream has had nothing to read for a moment: the time to flush output. */
	void (*on_idle)(void *context);
	void *context;
};

struct input {
	const u8 *at, *end; /* the bytes at hand, all in `block` */
	struct block *block;
	struct blocks *blocks;
	enum input_kind kind;
	const char *part;
	u64 end_offset;	   /* of `end` in the file; of the last chunk, for zstd */
	char failure[128]; /* why the bytes ended early, if they did */

	const u8 *mapped_end;

	int fd;
	const struct input_hooks *hooks;

	ZSTD_DCtx *zstd;
	ZSTD_inBuffer chunk;
	size_t chunk_output;
	bool zstd_may_have_more;
};

void input__init_mapped(struct input *input, struct blocks *blocks, const char *part,
			struct bytes bytes, u64 offset);
void input__init_stream(struct input *input, struct blocks *blocks, int fd, u64 offset,
			const struct input_hooks *hooks);
void input__init_zstd(struct input *input, struct blocks *blocks, const char *part);
void input__release(struct input *input);

/* Gives a zstd input its next chunk, which must stay until input__need() has run dry. */
void input__feed(struct input *input, struct bytes chunk, u64 offset);

bool input__refill(struct input *input, size_t size);

static inline size_t input__at_hand(const struct input *input)
{
	return input->end - input->at;
}

/* Brings `size` bytes to hand, or all that are left. This may move them to another block. */
static inline bool input__need(struct input *input, size_t size)
{
	return likely(input__at_hand(input) >= size) || input__refill(input, size);
}

static inline u64 input__offset(const struct input *input)
{
	return input->end_offset - (input->kind == INPUT_ZSTD ? 0 : input__at_hand(input));
}
