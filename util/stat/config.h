/* The STAT_CONFIG record: how perf stat was told to count. */
#pragma once

#include "util/format/env.h"
#include "util/format/record.h"

enum stat_mode {
	STAT_PER_CPU,
	STAT_GLOBAL,
	STAT_PER_SOCKET,
	STAT_PER_DIE,
	STAT_PER_CLUSTER,
	STAT_PER_CACHE,
	STAT_PER_CORE,
	STAT_PER_THREAD,
	STAT_UNKNOWN_MODE,
	STAT_PER_NODE,
	STAT_MODE_COUNT,
};

/* perf writes its own enum of modes, which it has renumbered three times. */
enum stat_numbering {
	NUMBERING_SINCE_6_9,
	NUMBERING_SINCE_6_5,
	NUMBERING_SINCE_5_3,
	NUMBERING_ORIGINAL,
	NUMBERING_COUNT,
};

/* Any level of cache above this one stands for the last level. */
#define MAX_CACHE_LEVEL 4

struct stat_term {
	u64 tag, value;
};

struct stat_config {
	enum stat_mode mode;
	enum stat_numbering numbering;
	u64 unknown_mode; /* its number, for STAT_UNKNOWN_MODE */
	u64 interval_ms;  /* 0 for one count at the end */
	bool scale;	  /* multiplexed counts are scaled up to the whole time */
	bool has_level;
	u64 level;			 /* of the cache, for STAT_PER_CACHE */
	struct stat_term *unknown_terms; /* array */
};

#define STAT_CONFIG_DEFAULTS ((struct stat_config){ .mode = STAT_GLOBAL, .scale = true })

/*
 * `env` tells which perf wrote the record. False, with the defaults, if the record is shorter than
 * its terms. Release the config in either case.
 */
bool stat_config__read(struct stat_config *config, const struct record *record,
		       const struct env *env);
/* Appends a whole record. The mode must be one that the config's numbering has. */
void stat_config__synthesize(const struct stat_config *config, bool swap, struct text *out);
void stat_config__describe(const struct stat_config *config, struct text *out);
void stat_config__release(struct stat_config *config);

/* "core", "socket" and so on, as in perf's options, headings and JSON keys. */
const char *stat_mode__name(enum stat_mode mode);

/* False if the recording does not say. */
bool env__perf_is_older_than(const struct env *env, unsigned int major, unsigned int minor);
