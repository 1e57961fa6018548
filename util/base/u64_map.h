/*
 * A hash table from integers to non-null pointers. Unlike stb_ds's, a lookup is inline and writes
 * nothing, so threads can share a finished table. A zeroed map is ready for use.
 */
#pragma once

#include "util/base/types.h"

struct u64_map_entry {
	u64 key;
	void *value; /* NULL in a free slot */
};

struct u64_map {
	struct u64_map_entry *entries;
	size_t capacity, count;
	u64 seed; /* differs between runs, so that no file can be built to collide */
	unsigned int shift;
};

/* One multiplication is not enough: keys often differ only in their high bits, by even steps. */
static inline size_t u64_map__home(const struct u64_map *map, u64 key)
{
	u64 mixed = (key ^ map->seed) * 0x9e3779b97f4a7c15;

	return (mixed ^ mixed >> 32) * 0x9e3779b97f4a7c15 >> map->shift;
}

static ALWAYS_INLINE void u64_map__prefetch(const struct u64_map *map, u64 key)
{
	if (map->count)
		__builtin_prefetch(&map->entries[u64_map__home(map, key)]);
}

static inline struct u64_map_entry *u64_map__probe(const struct u64_map *map, u64 key)
{
	size_t slot = u64_map__home(map, key);

	while (map->entries[slot].key != key && map->entries[slot].value)
		slot = (slot + 1) & (map->capacity - 1);
	return &map->entries[slot];
}

static inline void *u64_map__get(const struct u64_map *map, u64 key)
{
	return map->count ? u64_map__probe(map, key)->value : NULL;
}

/* Both return the value that the key had, if any. */
void *u64_map__put(struct u64_map *map, u64 key, void *value);
void *u64_map__remove(struct u64_map *map, u64 key);
void u64_map__release(struct u64_map *map);

/* The order differs between runs: sort before printing. */
#define u64_map_for_each(entry, map)                                           \
	for (struct u64_map_entry * (entry) = (map)->entries;                  \
	     (entry) && (entry) < (map)->entries + (map)->capacity; (entry)++) \
		if ((entry)->value)
