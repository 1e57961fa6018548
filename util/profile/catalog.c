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
	add(&catalog->strings, "", 0);
	add(&catalog->binaries, &(struct profile_binary){ 0 }, sizeof(struct profile_binary));
}

void catalog__release(struct catalog *catalog)
{
	bytes_map__release(&catalog->strings);
	bytes_map__release(&catalog->binaries);
	bytes_map__release(&catalog->known_locations);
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
	for (size_t kind = 0; kind < ARRAY_SIZE(cache->unmapped); kind++)
		u64_map__release(&cache->unmapped[kind]);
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
	pthread_mutex_lock(&catalog->lock);

	const struct bytes_map_entry *entry =
		bytes_map__intern(&catalog->known_locations, frames, count * sizeof(*frames));

	if (entry->index == arrlenu(catalog->locations)) {
		arrput(catalog->locations, ((struct location){ arrlenu(catalog->frames), count }));
		for (size_t i = 0; i < count; i++)
			arrput(catalog->frames, (const struct profile_frame *)entry->key + i);
	}
	pthread_mutex_unlock(&catalog->lock);
	return entry->index;
}

static u32 add_unmapped(struct catalog_cache *cache, u64 address, enum cpumode cpumode)
{
	enum frame_detail detail = cache->catalog->detail;
	struct profile_frame frame = {
		.start = detail >= DETAIL_FUNCTIONS ? address : 0,
		.offset = detail == DETAIL_LINES ? address : 0,
		.kind = kind_of_unmapped(address, cpumode),
	};
	struct u64_map *known = &cache->unmapped[frame.kind];
	u32 location;

	if (recall(known, frame.start, &location))
		return location;
	return remember(known, frame.start, add_frames(cache->catalog, &frame, 1));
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
