#include "util/base/u64_map.h"

#include "util/base/alloc.h"
#include "util/base/hash.h"

static void grow(struct u64_map *map)
{
	struct u64_map old = *map;

	map->capacity = old.capacity ? old.capacity * 2 : 16;
	map->shift = 64 - __builtin_ctzll(map->capacity);
	map->entries = xcalloc_apart(map->capacity, sizeof(*map->entries));
	/* With the same seed, entries keep their order, and so move in one sweep. */
	map->seed = old.seed ?: hash_bytes(&map->entries, sizeof(map->entries));
	u64_map_for_each(entry, &old)
		*u64_map__probe(map, entry->key) = *entry;
	free(old.entries);
}

void *u64_map__put(struct u64_map *map, u64 key, void *value)
{
	if (map->count >= map->capacity / 2)
		grow(map);

	struct u64_map_entry *entry = u64_map__probe(map, key);
	void *old = entry->value;

	*entry = (struct u64_map_entry){ key, value };
	map->count += !old;
	return old;
}

void *u64_map__remove(struct u64_map *map, u64 key)
{
	void *old = u64_map__get(map, key);

	if (!old)
		return NULL;

	size_t mask = map->capacity - 1, hole = u64_map__probe(map, key) - map->entries;

	/* Pull back each later entry whose probe would now stop at the hole. */
	for (size_t at = (hole + 1) & mask; map->entries[at].value; at = (at + 1) & mask) {
		size_t home = u64_map__home(map, map->entries[at].key);

		if (((at - home) & mask) >= ((at - hole) & mask)) {
			map->entries[hole] = map->entries[at];
			hole = at;
		}
	}
	map->entries[hole] = (struct u64_map_entry){ 0 };
	map->count--;
	return old;
}

void u64_map__release(struct u64_map *map)
{
	free(map->entries);
	*map = (struct u64_map){ 0 };
}
