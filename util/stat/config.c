#include "util/stat/config.h"

enum {
	TAG_MODE,
	TAG_INTERVAL,
	TAG_SCALE,
	TAG_LEVEL
};

#define LACKS(mode) BIT(STAT_##mode)

/* A numbering is enum stat_mode without the modes that came later. */
static const struct {
	unsigned int major, minor;
	bool has_level;
	u64 lacks;
} numberings[NUMBERING_COUNT] = {
	[NUMBERING_SINCE_6_9] = { 6, 9, true, 0 },
	[NUMBERING_SINCE_6_5] = { 6, 5, true, LACKS(PER_CLUSTER) },
	[NUMBERING_SINCE_5_3] = { 5, 3, false, LACKS(PER_CLUSTER) | LACKS(PER_CACHE) },
	[NUMBERING_ORIGINAL] = { 0, 0, false,
				 LACKS(PER_CLUSTER) | LACKS(PER_CACHE) | LACKS(PER_DIE) |
					 LACKS(PER_NODE) },
};

const char *stat_mode__name(enum stat_mode mode)
{
	static const char *const names[STAT_MODE_COUNT] = {
		"cpu",	 "global", "socket", "die",	"cluster",
		"cache", "core",   "thread", "unknown", "node",
	};

	return names[mode];
}

bool env__perf_is_older_than(const struct env *env, unsigned int major, unsigned int minor)
{
	char *end;

	if (!env->perf_version)
		return false;

	unsigned long its_major = strtoul(env->perf_version, &end, 10);

	if (*end != '.')
		return false;
	return its_major < major || (its_major == major && strtoul(end + 1, NULL, 10) < minor);
}

/* Whether a word of the command line, before any "--", starts with `start`. */
static bool has_option(const struct env *env, const char *start)
{
	for (size_t i = 0; i < arrlenu(env->command_line) && strcmp(env->command_line[i], "--");
	     i++)
		if (!strncmp(env->command_line[i], start, strlen(start)))
			return true;
	return false;
}

static u64 number_of(enum stat_mode mode, enum stat_numbering numbering)
{
	return mode - __builtin_popcountll(numberings[numbering].lacks & (BIT(mode) - 1));
}

static enum stat_mode mode_of(u64 number, enum stat_numbering numbering)
{
	for (enum stat_mode mode = 0; mode < STAT_MODE_COUNT; mode++)
		if (!(numberings[numbering].lacks & BIT(mode)) &&
		    number_of(mode, numbering) == number)
			return mode;
	return STAT_UNKNOWN_MODE;
}

/*
 * The level term leaves two numberings. The command line is the best witness, since distributions
 * put new perfs under old versions; a pipe has neither, and gets the newer one that fits.
 */
static enum stat_numbering find_numbering(u64 number, bool has_level, const struct env *env)
{
	enum stat_numbering best = NUMBERING_SINCE_6_9;
	int best_score = -1;

	for (enum stat_numbering numbering = 0; numbering < NUMBERING_COUNT; numbering++) {
		enum stat_mode mode = mode_of(number, numbering);
		AUTO_FREE char *option = xasprintf("--per-%s", stat_mode__name(mode));
		int score = 4 * has_option(env, option) + 2 * (mode != STAT_UNKNOWN_MODE) +
			    !env__perf_is_older_than(env, numberings[numbering].major,
						     numberings[numbering].minor);

		if (numberings[numbering].has_level == has_level && score > best_score) {
			best = numbering;
			best_score = score;
		}
	}
	return best;
}

bool stat_config__read(struct stat_config *config, const struct record *record,
		       const struct env *env)
{
	struct cursor body = record__body(record);
	u64 count = cursor__u64(&body), mode = STAT_GLOBAL;

	*config = STAT_CONFIG_DEFAULTS;
	if (body.failed || !cursor__holds(&body, count, sizeof(struct stat_term)))
		return false;
	while (count--) {
		u64 tag = cursor__u64(&body), value = cursor__u64(&body);

		if (tag == TAG_MODE)
			mode = value;
		else if (tag == TAG_INTERVAL)
			config->interval_ms = value;
		else if (tag == TAG_SCALE)
			config->scale = value;
		else if (tag == TAG_LEVEL)
			config->level = value;
		else
			arrput(config->unknown_terms, ((struct stat_term){ tag, value }));
		config->has_level |= tag == TAG_LEVEL;
	}
	config->numbering = find_numbering(mode, config->has_level, env);
	config->mode = mode_of(mode, config->numbering);
	config->unknown_mode = config->mode == STAT_UNKNOWN_MODE ? mode : 0;
	return true;
}

static void put_terms(struct text *out, const struct stat_term *terms, size_t count, bool swap)
{
	for (size_t i = 0; i < count; i++) {
		text__binary(out, terms[i].tag, sizeof(u64), swap);
		text__binary(out, terms[i].value, sizeof(u64), swap);
	}
}

void stat_config__synthesize(const struct stat_config *config, bool swap, struct text *out)
{
	const struct stat_term terms[] = {
		{ TAG_MODE, config->mode == STAT_UNKNOWN_MODE
				    ? config->unknown_mode
				    : number_of(config->mode, config->numbering) },
		{ TAG_INTERVAL, config->interval_ms },
		{ TAG_SCALE, config->scale },
		{ TAG_LEVEL, config->level },
	};
	size_t known = ARRAY_SIZE(terms) - !config->has_level;
	size_t room = (RECORD_MAX_SIZE - RECORD_HEADER_SIZE - sizeof(u64)) / sizeof(*terms) - known;
	size_t unknown = MIN(arrlenu(config->unknown_terms), room);
	size_t start = record__start(out, RECORD_STAT_CONFIG, 0, swap);

	text__binary(out, known + unknown, sizeof(u64), swap);
	put_terms(out, terms, known, swap);
	put_terms(out, config->unknown_terms, unknown, swap);
	record__finish(out, start, swap);
}

void stat_config__describe(const struct stat_config *config, struct text *out)
{
	text__string(out, "aggregation: ");
	if (config->mode == STAT_UNKNOWN_MODE)
		text__printf(out, "unknown (mode %" PRIu64 ")\n", config->unknown_mode);
	else
		text__printf(out, "%s%s\n", config->mode == STAT_GLOBAL ? "" : "per ",
			     stat_mode__name(config->mode));

	if (config->interval_ms)
		text__printf(out, "interval: %" PRIu64 " ms\n", config->interval_ms);
	else
		text__string(out, "interval: none\n");
	text__printf(out, "scale: %s\n", config->scale ? "on" : "off");

	if (!config->has_level)
		text__string(out, "cache level: not recorded\n");
	else if (config->level && config->level <= MAX_CACHE_LEVEL)
		text__printf(out, "cache level: L%" PRIu64 "\n", config->level);
	else
		text__string(out, "cache level: last\n");
}

void stat_config__release(struct stat_config *config)
{
	arrfree(config->unknown_terms);
}
