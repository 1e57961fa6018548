#include "tests/unit/test.h"

#include "util/stat/config.h"
#include "util/stat/fixed.h"

static struct stat_config read_back(const struct text *bytes, bool swap, const char *version)
{
	struct env env = { .perf_version = version };
	struct stat_config config;
	struct record record;

	record__read_header(&record, (const u8 *)bytes->data, swap);
	assert_int_equal(record.type, RECORD_STAT_CONFIG);
	assert_int_equal(record.size, bytes->length);
	assert_true(stat_config__read(&config, &record, &env));
	return config;
}

static void assert_round_trip(const struct stat_config *config, const char *version, u64 number,
			      bool swap)
{
	AUTO_TEXT struct text first = { 0 }, second = { 0 };
	const size_t mode_at = RECORD_HEADER_SIZE + 2 * sizeof(u64);

	stat_config__synthesize(config, swap, &first);
	assert_int_equal(load_u64(first.data + mode_at, swap), number);

	struct stat_config again = read_back(&first, swap, version);

	assert_int_equal(again.mode, config->mode);
	assert_int_equal(again.interval_ms, config->interval_ms);
	assert_int_equal(again.scale, config->scale);
	assert_int_equal(again.level, config->level);
	stat_config__synthesize(&again, swap, &second);
	assert_int_equal(second.length, first.length);
	assert_memory_equal(second.data, first.data, first.length);
	stat_config__release(&again);
}

TEST(a_config_survives_synthesis_in_every_numbering)
{
	enum {
		NONE = -1
	};
	static const struct {
		const char *version;
		int numbers[STAT_MODE_COUNT];
	} writers[NUMBERING_COUNT] = {
		[NUMBERING_SINCE_6_9] = { "6.12.1", { 0, 1, 2, 3, 4, 5, 6, 7, NONE, 9 } },
		[NUMBERING_SINCE_6_5] = { "6.8.0", { 0, 1, 2, 3, NONE, 4, 5, 6, NONE, 8 } },
		[NUMBERING_SINCE_5_3] = { "6.1.187", { 0, 1, 2, 3, NONE, NONE, 4, 5, NONE, 7 } },
		[NUMBERING_ORIGINAL] = { "4.19", { 0, 1, 2, NONE, NONE, NONE, 3, 4, NONE, NONE } },
	};
	u64 seed = 1;

	for (enum stat_numbering numbering = 0; numbering < NUMBERING_COUNT; numbering++) {
		for (enum stat_mode mode = 0; mode < STAT_MODE_COUNT; mode++) {
			bool has_level = numbering <= NUMBERING_SINCE_6_5;
			int number = writers[numbering].numbers[mode];
			struct stat_config config = {
				.mode = mode,
				.numbering = numbering,
				.interval_ms = random_u64(&seed),
				.scale = random_below(&seed, 2),
				.has_level = has_level,
				.level = has_level ? random_below(&seed, 6) : 0,
			};

			for (int swap = 0; swap < 2 && number != NONE; swap++)
				assert_round_trip(&config, writers[numbering].version, number,
						  swap);
		}
	}
}

TEST(what_a_newer_perf_wrote_is_kept)
{
	struct stat_config config = { .mode = STAT_UNKNOWN_MODE,
				      .unknown_mode = 42,
				      .has_level = true };

	arrput(config.unknown_terms, ((struct stat_term){ 77, 5 }));
	assert_round_trip(&config, "9.0", 42, true);
	stat_config__release(&config);
}

TEST(fractions_read_as_printf_writes_them)
{
	AUTO_TEXT struct text ours = { 0 }, theirs = { 0 };
	u64 seed = 2;

	for (int i = 0; i < 300000; i++) {
		/* Thousandths and eighths make ties, and near ties. */
		static const double divisors[] = { 1, 8, 1000, 1e4, 1e6, 1e7, 12345.678, 1e-9 };
		u64 digits = random_u64(&seed) >> random_below(&seed, 64);
		double value = digits / divisors[random_below(&seed, ARRAY_SIZE(divisors))];
		int decimals = 1 + random_below(&seed, 6), width = random_below(&seed, 20);

		ours.length = theirs.length = 0;
		text__fixed(&ours, value, decimals, width);
		text__printf(&theirs, "%*.*f", width, decimals, value);
		assert_string_equal(text__c_string(&ours), text__c_string(&theirs));
	}
}

RUN_TESTS(cmocka_unit_test(a_config_survives_synthesis_in_every_numbering),
	  cmocka_unit_test(what_a_newer_perf_wrote_is_kept),
	  cmocka_unit_test(fractions_read_as_printf_writes_them))
