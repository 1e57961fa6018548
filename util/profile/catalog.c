#include "util/profile/catalog.h"

static u32 add(struct bytes_map *map, const void *key, size_t size)
{
	return bytes_map__intern(map, key, size)->index;
}

static u32 add_locked(struct catalog *catalog, struct bytes_map *map, const void *key, size_t size)
{
	pthread_mutex_lock(&catalog->lock);

	u32 number = add(map, key, size);

	pthread_mutex_unlock(&catalog->lock);
	return number;
}

void catalog__init(struct catalog *catalog, enum frame_detail detail, bool inlines)
{
	*catalog = (struct catalog){ .detail = detail, .inlines = inlines };
	catalog->lock = (pthread_mutex_t)PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
	for (size_t i = 0; i < ARRAY_SIZE(catalog->shards); i++)
		catalog->shards[i].lock = (pthread_mutex_t)PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
	add(&catalog->strings, "", 0);
	add(&catalog->binaries, &(struct profile_binary){ 0 }, sizeof(struct profile_binary));
}

void catalog__settle(struct catalog *catalog)
{
	size_t settled = arrlenu(catalog->locations), count = catalog->location_count - settled;
	AUTO_FREE struct bytes *added = xcalloc(count, sizeof(*added));

	for (size_t i = 0; i < ARRAY_SIZE(catalog->shards); i++)
		array_for_each(entry, catalog->shards[i].known.entries)
			if ((uintptr_t)(*entry)->value > settled)
				added[(uintptr_t)(*entry)->value - 1 - settled] =
					(struct bytes){ (const u8 *)(*entry)->key, (*entry)->size };
	for (const struct bytes *frames = added; frames < added + count; frames++) {
		struct location location = { arrlenu(catalog->frames),
					     frames->size / sizeof(struct profile_frame) };

		arrput(catalog->locations, location);
		for (size_t i = 0; i < location.count; i++)
			arrput(catalog->frames, (const struct profile_frame *)frames->data + i);
	}
}

void catalog__release(struct catalog *catalog)
{
	bytes_map__release(&catalog->strings);
	bytes_map__release(&catalog->binaries);
	for (size_t i = 0; i < ARRAY_SIZE(catalog->shards); i++)
		bytes_map__release(&catalog->shards[i].known);
	arrfree(catalog->locations);
	arrfree(catalog->frames);
	pthread_mutex_destroy(&catalog->lock);
}

u32 catalog__add_string(struct catalog *catalog, const char *string, size_t length)
{
	return add_locked(catalog, &catalog->strings, string, length);
}

void catalog_cache__release(struct catalog_cache *cache)
{
	arrfree(cache->draft);
	u64_map__release(&cache->strings);
	u64_map__release(&cache->binaries);
}

/* The caches hold a number plus one in place of a pointer. */
static bool recall(const struct u64_map *map, u64 key, u32 *number)
{
	uintptr_t known = (uintptr_t)u64_map__get(map, key);

	*number = known - 1;
	return known;
}

static u32 remember(struct u64_map *map, u64 key, u32 number)
{
	u64_map__put(map, key, (void *)((uintptr_t)number + 1));
	return number;
}

u32 catalog_cache__string(struct catalog_cache *cache, const char *string)
{
	u32 number = 0;

	if (!string || recall(&cache->strings, (uintptr_t)string, &number))
		return number;
	return remember(&cache->strings, (uintptr_t)string,
			catalog__add_string(cache->catalog, string, strlen(string)));
}

static u32 binary_of(struct catalog_cache *cache, struct dso *dso)
{
	struct catalog *catalog = cache->catalog;
	enum dso_kind kind = dso->identity.kind;
	char digits[BUILD_ID_TEXT_SIZE] = "";
	u32 number;

	if (recall(&cache->binaries, dso->index, &number))
		return number;
	if (catalog->detail == DETAIL_LINES) {
		struct build_id id = dso__build_id(dso);

		build_id__format(&id, digits);
	}

	struct profile_binary binary = {
		.path = catalog_cache__string(cache, dso->identity.name),
		.name = catalog_cache__string(cache, dso->short_name),
		.build_id = catalog__add_string(catalog, digits, strlen(digits)),
		.is_absolute = kind == DSO_KERNEL || kind == DSO_KSYMBOL || kind == DSO_PERF_MAP,
	};

	return remember(&cache->binaries, dso->index,
			add_locked(catalog, &catalog->binaries, &binary, sizeof(binary)));
}

static enum frame_kind kind_of_dso(const struct dso *dso)
{
	switch (dso->identity.kind) {
	case DSO_KERNEL:
	case DSO_MODULE:
	case DSO_KSYMBOL:
		return FRAME_KERNEL;
	case DSO_JITDUMP:
	case DSO_PERF_MAP:
		return FRAME_JIT;
	default:
		return FRAME_USER;
	}
}

static enum frame_kind kind_of_unmapped(u64 address, enum cpumode cpumode)
{
	switch (cpumode) {
	case CPUMODE_USER:
		return FRAME_USER;
	case CPUMODE_KERNEL:
		return FRAME_KERNEL;
	case CPUMODE_GUEST_USER:
		return FRAME_GUEST_USER;
	case CPUMODE_GUEST_KERNEL:
		return FRAME_GUEST_KERNEL;
	case CPUMODE_HYPERVISOR:
		return FRAME_HYPERVISOR;
	default:
		return address >> 63 ? FRAME_KERNEL : FRAME_USER;
	}
}

static u32 add_frames(struct catalog *catalog, const struct profile_frame *frames, size_t count)
{
	u64 hash = hash_u64(frames->start ^ frames->offset << 20 ^ frames->name);
	struct location_shard *shard = &catalog->shards[hash >> (64 - LOCATION_SHARD_BITS)];

	pthread_mutex_lock(&shard->lock);

	struct bytes_map_entry *entry =
		bytes_map__intern(&shard->known, frames, count * sizeof(*frames));

	if (!entry->value)
		entry->value = (void *)(uintptr_t)++catalog->location_count;
	pthread_mutex_unlock(&shard->lock);
	return (uintptr_t)entry->value - 1;
}

static u32 add_unmapped(struct catalog_cache *cache, u64 address, enum cpumode cpumode)
{
	enum frame_detail detail = cache->catalog->detail;
	struct profile_frame frame = {
		.start = detail >= DETAIL_FUNCTIONS ? address : 0,
		.offset = detail == DETAIL_LINES ? address : 0,
		.kind = kind_of_unmapped(address, cpumode),
	};
	struct unmapped_address *known =
		&cache->unmapped[hash_u64(frame.start + frame.kind) >> (64 - UNMAPPED_BITS)];

	if (!known->location || known->start != frame.start || known->kind != frame.kind)
		*known = (struct unmapped_address){ frame.start, frame.kind,
						    add_frames(cache->catalog, &frame, 1) + 1 };
	return known->location - 1;
}

static u32 add_site(struct catalog_cache *cache, struct site *site)
{
	const struct catalog *catalog = cache->catalog;
	const struct symbol *symbol = catalog->detail >= DETAIL_NAMES ? site__symbol(site) : NULL;
	bool with_lines = catalog->detail == DETAIL_LINES, inlines = catalog->inlines && symbol;
	const struct source_frame *sources = NULL;
	size_t source_count = 0;

	if (inlines || with_lines)
		sources = resolver__sources(cache->resolver, site, with_lines, &source_count);

	size_t count = inlines && source_count ? source_count : 1;
	arrsetlen(cache->draft, count);

	struct profile_frame *frames = memset(cache->draft, 0, count * sizeof(*frames));

	for (size_t i = 0; i < count; i++) {
		struct profile_frame *frame = &frames[i];

		frame->binary = binary_of(cache, site->dso);
		frame->kind = kind_of_dso(site->dso);
		frame->is_inlined = i + 1 < count;
		if (symbol)
			frame->name = catalog_cache__string(
				cache,
				frame->is_inlined ? sources[i].function ?: "??" : symbol->name);
		if (catalog->detail >= DETAIL_FUNCTIONS)
			frame->start = symbol ? symbol->start : site->offset;
		if (with_lines)
			frame->offset = site->offset;
		if (with_lines && source_count) {
			frame->file = catalog_cache__string(cache, sources[i].file);
			frame->line = sources[i].line;
		}
	}
	return add_frames(cache->catalog, frames, count);
}

u32 catalog_cache__add_location(struct catalog_cache *cache, const struct frame *frame,
				enum cpumode cpumode)
{
	if (!frame->site->dso)
		return add_unmapped(cache, frame->address, cpumode);

	u32 location = add_site(cache, frame->site);

	frame->site->memo = (void *)((uintptr_t)location + 1);
	return location;
}
