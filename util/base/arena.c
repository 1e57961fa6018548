#include "util/base/arena.h"

#include <string.h>

#define SMALLEST_CHUNK 512
#define LARGEST_CHUNK (4 * MIB)

struct arena_chunk {
	struct arena_chunk *previous;
	u64 memory[];
};

static void add_chunk(struct arena *arena, size_t needed)
{
	size_t usual = MIN(MAX(arena->allocated, SMALLEST_CHUNK), LARGEST_CHUNK);
	size_t size = MAX(needed, usual);
	struct arena_chunk *chunk = xmalloc(sizeof(*chunk) + size);

	chunk->previous = arena->chunks;
	arena->chunks = chunk;
	arena->next = (u8 *)chunk->memory;
	arena->left = size;
	arena->allocated += size;
}

void *arena__alloc(struct arena *arena, size_t size)
{
	size = ALIGN_UP(size ?: 1, sizeof(u64));
	if (size > arena->left)
		add_chunk(arena, size);
	arena->next += size;
	arena->left -= size;
	return arena->next - size;
}

void *arena__zalloc(struct arena *arena, size_t size)
{
	return memset(arena__alloc(arena, size), 0, size);
}

void *arena__copy(struct arena *arena, const void *memory, size_t size)
{
	void *copy = arena__alloc(arena, size);

	return size ? memcpy(copy, memory, size) : copy;
}

char *arena__string(struct arena *arena, const char *string, size_t length)
{
	char *copy = arena__alloc(arena, length + 1);

	if (length)
		memcpy(copy, string, length);
	copy[length] = '\0';
	return copy;
}

char *arena__strdup(struct arena *arena, const char *string)
{
	return arena__string(arena, string, strlen(string));
}

void arena__release(struct arena *arena)
{
	while (arena->chunks) {
		struct arena_chunk *previous = arena->chunks->previous;

		free(arena->chunks);
		arena->chunks = previous;
	}
	*arena = (struct arena){ 0 };
}
