#include "util/base/bytes_map.h"

#include <string.h>

#include "util/base/array.h"
#include "util/base/hash.h"

static struct bytes_map_entry *find(const struct bytes_map *map, u64 hash, const void *key,
				    size_t size)
{
	struct bytes_map_entry *entry = u64_map__get(&map->by_hash, hash);

	while (entry && (entry->size != size || (size && memcmp(entry->key, key, size))))
		entry = entry->same_hash;
	return entry;
}

struct bytes_map_entry *bytes_map__find(const struct bytes_map *map, const void *key, size_t size)
{
	return find(map, hash_bytes(key, size), key, size);
}

struct bytes_map_entry *bytes_map__intern(struct bytes_map *map, const void *key, size_t size)
{
	u64 hash = hash_bytes(key, size);
	struct bytes_map_entry *entry = find(map, hash, key, size);

	if (entry)
		return entry;
	entry = arena__alloc(&map->arena, sizeof(*entry) + size + 1);
	entry->same_hash = u64_map__put(&map->by_hash, hash, entry);
	entry->value = NULL;
	entry->index = arrlenu(map->entries);
	entry->size = size;
	if (size)
		memcpy(entry->key, key, size);
	entry->key[size] = '\0';
	arrput(map->entries, entry);
	return entry;
}

void bytes_map__prefetch(const struct bytes_map *map, const void *key, size_t size)
{
	u64_map__prefetch(&map->by_hash, hash_bytes(key, size));
	__asm__ volatile(""); /* or gcc drops the call, as one without effect */
}

void bytes_map__release(struct bytes_map *map)
{
	u64_map__release(&map->by_hash);
	arrfree(map->entries);
	arena__release(&map->arena);
}
