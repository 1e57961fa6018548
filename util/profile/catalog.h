/*
 * Numbers for the strings, binaries, frames and locations of a profile. It copies what it keeps,
 * so it outlives a recording and can join several. The numbers depend on which worker came first:
 * order any output by content.
 */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "util/base/bytes_map.h"
#include "util/unwind/resolver.h"

/* What tells two frames apart. Each level includes those before it. */
enum frame_detail {
	DETAIL_BINARIES,
	DETAIL_NAMES,
	DETAIL_FUNCTIONS, /* namesakes differ, and so do addresses without a name */
	DETAIL_LINES,	  /* all addresses differ, and have their files and lines */
};

enum frame_kind {
	FRAME_USER,
	FRAME_KERNEL,
	FRAME_JIT,
	FRAME_GUEST_USER,
	FRAME_GUEST_KERNEL,
	FRAME_HYPERVISOR,
};

/* These two are keys, so they have no padding. String 0 and binary 0 stand for the unknown. */
struct profile_binary {
	u32 path, name;
	u32 build_id; /* in hex; only with DETAIL_LINES */
	u32 is_absolute;
};

struct profile_frame {
	u64 start; /* of the function, or of its host if it is inlined; the offset without a name */
	u64 offset; /* into the binary, or the address outside any */
	u32 name, binary, file, line;
	u32 kind, is_inlined;
};

/* The frames at one address, innermost first: all but the last are inlined. */
struct location {
	u32 first, count; /* the frames are numbered in a row */
};

/* Without symbols, workers add a location for most samples, and one lock would stop them all. */
#define LOCATION_SHARD_BITS 6

struct location_shard {
	_Alignas(CACHE_LINE_SIZE) pthread_mutex_t lock;
	struct bytes_map known; /* frames to their location's number, plus one */
};

/* The locks are for adding. Read it only once the workers are done, and it is settled. */
struct catalog {
	pthread_mutex_t lock;
	struct bytes_map strings, binaries;
	struct location *locations;	     /* array */
	const struct profile_frame **frames; /* array; two locations may have equal ones */
	enum frame_detail detail;
	bool inlines;
	struct location_shard shards[1 << LOCATION_SHARD_BITS];
	atomic_uint location_count;
};

void catalog__init(struct catalog *catalog, enum frame_detail detail, bool inlines);
/* Lists the locations that were added since the last call, and their frames. */
void catalog__settle(struct catalog *catalog);
void catalog__release(struct catalog *catalog);

u32 catalog__add_string(struct catalog *catalog, const char *string, size_t length);

#define UNMAPPED_BITS 12

struct unmapped_address {
	u64 start;
	u32 kind, location; /* the latter plus one */
};

/* One worker's way into a catalog, which takes the lock only for what it has not met before. */
struct catalog_cache {
	struct catalog *catalog;
	struct resolver *resolver;
	struct profile_frame *draft;	  /* array */
	struct u64_map strings, binaries; /* by pointer */
	/* Most are stray words that never come again, so only the latest are kept. */
	struct unmapped_address unmapped[1 << UNMAPPED_BITS];
};

void catalog_cache__release(struct catalog_cache *cache);
/* `string` must stay where it is while the cache is in use. */
u32 catalog_cache__string(struct catalog_cache *cache, const char *string);
u32 catalog_cache__add_location(struct catalog_cache *cache, const struct frame *frame,
				enum cpumode cpumode);

/* `cpumode` matters for an address outside any mapping, and may be unknown. */
static inline u32 catalog_cache__location(struct catalog_cache *cache, const struct frame *frame,
					  enum cpumode cpumode)
{
	uintptr_t known = (uintptr_t)frame->site->memo;

	return likely(known) ? known - 1 : catalog_cache__add_location(cache, frame, cpumode);
}

static inline const char *catalog__string(const struct catalog *catalog, u32 string)
{
	return catalog->strings.entries[string]->key;
}

static inline const struct profile_binary *catalog__binary(const struct catalog *catalog,
							   u32 binary)
{
	return (const void *)catalog->binaries.entries[binary]->key;
}

static inline const struct profile_frame *catalog__frame(const struct catalog *catalog, u32 frame)
{
	return catalog->frames[frame];
}

static inline struct location catalog__location(const struct catalog *catalog, u32 location)
{
	return catalog->locations[location];
}
