/* A hash table keyed by byte strings, which it copies and keeps. A zeroed map is ready for use. */
#pragma once

#include "util/base/arena.h"
#include "util/base/u64_map.h"

struct bytes_map_entry {
	struct bytes_map_entry *same_hash;
	void *value; /* the caller's; NULL in a new entry */
	u32 index;   /* in order of insertion */
	u32 size;
	char key[]; /* aligned to 8 bytes, with a NUL after it */
};

struct bytes_map {
	struct u64_map by_hash;
	struct bytes_map_entry **entries; /* array, by index */
	struct arena arena;
};

struct bytes_map_entry *bytes_map__find(const struct bytes_map *map, const void *key, size_t size);
/* Finds or adds. An entry never moves. */
struct bytes_map_entry *bytes_map__intern(struct bytes_map *map, const void *key, size_t size);
/* For a key that will soon be looked up in a large map. */
void bytes_map__prefetch(const struct bytes_map *map, const void *key, size_t size);
void bytes_map__release(struct bytes_map *map);
