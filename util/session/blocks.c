#include "util/session/blocks.h"

#include <sys/mman.h>
#include <unistd.h>

#include "util/base/alloc.h"

/* Well above two rounds of a usual recording, which should be faulted in only once. */
#define CROWDED_BYTES (16 * MIB)
/* Dropping pages interrupts every other thread, so it is done in large steps. */
#define PAGE_OUT_STEP (4 * MIB)

static void list_append(struct block_list *list, struct block *block)
{
	block->previous = list->last;
	block->next = NULL;
	*(list->last ? &list->last->next : &list->first) = block;
	list->last = block;
}

static void list_remove(struct block_list *list, struct block *block)
{
	*(block->previous ? &block->previous->next : &list->first) = block->next;
	*(block->next ? &block->next->previous : &list->last) = block->previous;
}

static size_t *bytes_of_kind(struct blocks *blocks, const struct block *block)
{
	return block->is_mapped ? &blocks->mapped_bytes : &blocks->owned_bytes;
}

static struct block *add(struct blocks *blocks, u8 *data, size_t size, bool is_mapped)
{
	struct block *block = xmalloc(sizeof(*block));

	*block = (struct block){ .data = data, .size = size, .is_mapped = is_mapped, .users = 1 };
	*bytes_of_kind(blocks, block) += size;
	list_append(&blocks->used, block);
	return block;
}

struct block *blocks__map(struct blocks *blocks, struct bytes stretch)
{
	return add(blocks, (u8 *)stretch.data, stretch.size, true);
}

struct block *blocks__allocate(struct blocks *blocks, size_t size)
{
	return add(blocks, xmalloc(size), size, false);
}

void blocks__leave(struct blocks *blocks, struct block *block)
{
	if (--block->users)
		return;
	*bytes_of_kind(blocks, block) -= block->size;
	block->retired_at = blocks->mark;
	list_remove(&blocks->used, block);
	list_append(&blocks->retired, block);
}

static void page_out(struct blocks *blocks, const struct block *block)
{
	struct bytes *spent = &blocks->spent;
	bool adjoins = (uintptr_t)block->data - (uintptr_t)spent->data <= spent->size;

	if (adjoins && spent->size < PAGE_OUT_STEP) {
		spent->size = MAX(spent->size, (size_t)(block->data - spent->data) + block->size);
		return;
	}

	size_t into_page = (uintptr_t)spent->data % getpagesize();

	if (spent->size)
		madvise((u8 *)spent->data - into_page, spent->size + into_page, MADV_DONTNEED);
	*spent = (struct bytes){ block->data, block->size };
}

void blocks__page_out_if_crowded(struct blocks *blocks, struct block *block)
{
	if (block->is_mapped && blocks->mapped_bytes > CROWDED_BYTES)
		page_out(blocks, block);
}

static void free_first(struct block_list *list)
{
	struct block *block = list->first;

	list->first = block->next;
	*(list->first ? &list->first->previous : &list->last) = NULL;
	if (!block->is_mapped)
		free(block->data);
	free(block);
}

void blocks__release_until(struct blocks *blocks, u64 mark)
{
	while (blocks->retired.first && blocks->retired.first->retired_at < mark) {
		if (blocks->retired.first->is_mapped)
			page_out(blocks, blocks->retired.first);
		free_first(&blocks->retired);
	}
}

static const struct block *find_in(const struct block_list *list, const u8 *address)
{
	const struct block *block = list->first;

	while (block && (uintptr_t)address - (uintptr_t)block->data >= block->size)
		block = block->next;
	return block;
}

struct place blocks__place(const struct blocks *blocks, const u8 *address)
{
	const struct block *block =
		find_in(&blocks->retired, address) ?: find_in(&blocks->used, address);
	struct place place = block ? block->place : (struct place){ .part = "" };

	if (block && !place.is_decompressed)
		place.offset += address - block->data;
	return place;
}

void blocks__release(struct blocks *blocks)
{
	while (blocks->used.first)
		free_first(&blocks->used);
	while (blocks->retired.first)
		free_first(&blocks->retired);
}
