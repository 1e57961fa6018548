/*
 * The memory that records lie in. Input comes in blocks, each of which is given back once nothing
 * waits in it and the consumer is done with what was delivered from it. That keeps memory flat.
 */
#pragma once

#include "util/base/types.h"

#define BLOCK_SIZE (1 * MIB)

/* Where bytes come from, for messages. */
struct place {
	const char *part; /* a file of a directory recording, or "" */
	u64 offset;
	bool is_decompressed; /* the offset is then that of a chunk at or before them */
};

struct block {
	u8 *data;
	size_t size;
	bool is_mapped;	    /* a stretch of a mapped file, and not memory of its own */
	u32 users;	    /* its reader, and the sorted runs that wait in it */
	struct place place; /* of its first byte */
	u64 retired_at;	    /* the mark when its last user left */
	struct block *next, *previous;
};

struct block_list {
	struct block *first, *last;
};

struct blocks {
	struct block_list used, retired;
	size_t mapped_bytes, owned_bytes; /* in used blocks */
	struct bytes spent;		  /* mapped bytes whose pages are yet to go */
	u64 mark;			  /* see session__mark() */
};

/* A block with one user. */
struct block *blocks__map(struct blocks *blocks, struct bytes stretch);
struct block *blocks__allocate(struct blocks *blocks, size_t size);

/* Drops a user. */
void blocks__leave(struct blocks *blocks, struct block *block);
/* Lets a mapped block's pages go while much is waiting. They come back when they are read. */
void blocks__page_out_if_crowded(struct blocks *blocks, struct block *block);
/* Frees the blocks that had no user left when `mark` was taken. */
void blocks__release_until(struct blocks *blocks, u64 mark);
struct place blocks__place(const struct blocks *blocks, const u8 *address);
void blocks__release(struct blocks *blocks);
