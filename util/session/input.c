#include "util/session/input.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define IDLE_MILLISECONDS 100
/* perf compresses one ring buffer at a time, and splits the result into chunks of 64 KiB. */
#define MAX_CHUNK_OUTPUT (1024 * MIB)

static void init(struct input *input, enum input_kind kind, struct blocks *blocks, const char *part,
		 u64 offset)
{
	static const u8 nothing[1];

	*input = (struct input){
		.at = nothing,
		.end = nothing,
		.blocks = blocks,
		.kind = kind,
		.part = part,
		.end_offset = offset,
	};
}

void input__init_mapped(struct input *input, struct blocks *blocks, const char *part,
			struct bytes bytes, u64 offset)
{
	init(input, INPUT_MAPPED, blocks, part, offset);
	if (bytes.size)
		input->at = input->end = bytes.data;
	input->mapped_end = input->at + bytes.size;
}

void input__init_stream(struct input *input, struct blocks *blocks, int fd, u64 offset,
			const struct input_hooks *hooks)
{
	init(input, INPUT_STREAM, blocks, "", offset);
	input->fd = fd;
	input->hooks = hooks;
}

void input__init_zstd(struct input *input, struct blocks *blocks, const char *part)
{
	init(input, INPUT_ZSTD, blocks, part, 0);
}

static void move_to(struct input *input, struct block *block, size_t at_hand)
{
	block->place =
		(struct place){ input->part, input__offset(input), input->kind == INPUT_ZSTD };
	if (input->block) {
		blocks__page_out_if_crowded(input->blocks, input->block);
		blocks__leave(input->blocks, input->block);
	}
	input->block = block;
	input->at = block->data;
	input->end = block->data + at_hand;
}

static void widen_mapping(struct input *input, size_t size)
{
	size_t left = input->mapped_end - input->at, at_hand = input__at_hand(input);
	struct bytes stretch = { input->at, MIN(left, MIN(size, left) + BLOCK_SIZE) };

	if (stretch.size == at_hand)
		return;
	move_to(input, blocks__map(input->blocks, stretch), at_hand);
	input->end = stretch.data + stretch.size;
	input->end_offset += stretch.size - at_hand;
}

/*
 * The free space after the bytes at hand, in a new block if the old one is full. Blocks grow by
 * doubling, so that a size from the file allocates only as much as really arrives.
 */
static size_t make_room(struct input *input)
{
	struct block *block = input->block;
	size_t at_hand = input__at_hand(input);

	if (!block || input->end == block->data + block->size) {
		block = blocks__allocate(input->blocks, MAX(BLOCK_SIZE, 2 * at_hand));
		memcpy(block->data, input->at, at_hand);
		move_to(input, block, at_hand);
	}
	return block->data + block->size - input->end;
}

static void wait_for_stream(struct input *input)
{
	struct pollfd readable = { .fd = input->fd, .events = POLLIN };

	if (poll(&readable, 1, IDLE_MILLISECONDS))
		return;
	if (input->hooks->on_idle)
		input->hooks->on_idle(input->hooks->context);
	poll(&readable, 1, -1);
}

static bool read_stream(struct input *input)
{
	size_t room = make_room(input);
	ssize_t count;

	do {
		wait_for_stream(input);
		count = read(input->fd, (u8 *)input->end, room);
	} while (count < 0 && (errno == EINTR || errno == EAGAIN));
	if (count < 0)
		snprintf(input->failure, sizeof(input->failure), "cannot read: %m");
	if (count <= 0)
		return false;
	input->end += count;
	input->end_offset += count;
	return true;
}

static bool decompress(struct input *input)
{
	if (input->chunk.pos == input->chunk.size && !input->zstd_may_have_more)
		return false;

	size_t room = make_room(input);
	ZSTD_outBuffer output = { (u8 *)input->end, room, 0 };
	size_t result = ZSTD_decompressStream(input->zstd, &output, &input->chunk);

	input->chunk_output += output.pos;
	if (ZSTD_isError(result) || input->chunk_output > MAX_CHUNK_OUTPUT) {
		snprintf(input->failure, sizeof(input->failure), "cannot decompress: %s",
			 ZSTD_isError(result) ? ZSTD_getErrorName(result)
					      : "one record expands past the limit of 1 GiB");
		return false;
	}
	input->end += output.pos;
	input->zstd_may_have_more = output.pos == room;
	return true;
}

void input__feed(struct input *input, struct bytes chunk, u64 offset)
{
	input->zstd = input->zstd ?: ZSTD_createDCtx();
	if (!input->zstd)
		snprintf(input->failure, sizeof(input->failure),
			 "cannot decompress: out of memory");
	input->chunk = (ZSTD_inBuffer){ chunk.data, chunk.size, 0 };
	input->chunk_output = 0;
	input->end_offset = offset;
}

bool input__refill(struct input *input, size_t size)
{
	if (input->kind == INPUT_MAPPED)
		widen_mapping(input, size);
	else
		while (input__at_hand(input) < size && !input->failure[0] &&
		       (input->kind == INPUT_STREAM ? read_stream(input) : decompress(input)))
			continue;
	return input__at_hand(input) >= size;
}

void input__release(struct input *input)
{
	if (input->block)
		blocks__leave(input->blocks, input->block);
	ZSTD_freeDCtx(input->zstd);
	init(input, INPUT_MAPPED, input->blocks, input->part, input->end_offset);
	input->mapped_end = input->end;
}
