/* Many small allocations that are freed together. A zeroed arena is ready for use. */
#pragma once

#include "util/base/alloc.h"

struct arena {
	struct arena_chunk *chunks;
	u8 *next;
	size_t left;
	size_t allocated; /* bytes taken from the system, for callers that cap a cache */
};

/* The memory is aligned to 8 bytes and not cleared. */
ALLOCATES void *arena__alloc(struct arena *arena, size_t size);
ALLOCATES void *arena__zalloc(struct arena *arena, size_t size);
ALLOCATES void *arena__copy(struct arena *arena, const void *memory, size_t size);
/* Copies `length` bytes and adds a NUL. */
ALLOCATES char *arena__string(struct arena *arena, const char *string, size_t length);
ALLOCATES char *arena__strdup(struct arena *arena, const char *string);
/* Leaves the arena empty and usable. */
void arena__release(struct arena *arena);
