#include "tests/unit/test.h"

#include <stdio.h>

#include "util/base/array.h"
#include "util/base/bytes_map.h"
#include "util/base/cursor.h"
#include "util/base/escape.h"
#include "util/base/pool.h"

TEST(numbers_read_as_printf_writes_them)
{
	AUTO_TEXT struct text ours = { 0 }, theirs = { 0 };
	u64 seed = 1;

	for (unsigned int i = 0; i < 100000; i++) {
		u64 value = i < 40 ? powers_of_ten[i / 2] - i % 2 : random_u64(&seed) >> i % 64;
		int width = random_below(&seed, MAX_NUMBER_WIDTH + 1);

		ours.length = theirs.length = 0;
		text__decimal(&ours, value, width);
		text__signed(&ours, -value, width);
		text__hex(&ours, value, width);
		text__printf(&theirs, "%*" PRIu64 "%*" PRId64 "%*" PRIx64, width, value, width,
			     (s64)-value, width, value);
		put_hex_word(text__reserve(&ours, 16), value);
		ours.length += 16;
		text__printf(&theirs, "%16" PRIx64, value);
		assert_string_equal(text__c_string(&ours), text__c_string(&theirs));
	}
}

TEST(a_cursor_stays_failed)
{
	struct cursor cursor =
		cursor__over((struct bytes){ (const u8 *)"\1\2\3", 3 }, swap_for(true));

	assert_int_equal(cursor__u16(&cursor), 0x0102);
	assert_false(cursor.failed);
	assert_int_equal(cursor__u16(&cursor), 0);
	assert_int_equal(cursor__u8(&cursor), 0);
	assert_true(cursor.failed);
	assert_false(cursor__holds(&cursor, BIT(61), 8));
}

TEST(names_stay_text)
{
	static const char name[] = "=a\n\x1b\"<\xc3\xa9\xff\xc2\x9b";
	AUTO_TEXT struct text out = { 0 };

	escape__terminal_string(&out, name);
	assert_string_equal(text__c_string(&out), "=a\\n\\x1b\"<\xc3\xa9\\xff\\xc2\\x9b");
	out.length = 0;
	escape__json_string(&out, name);
	assert_string_equal(text__c_string(&out),
			    "\"=a\\u000a\\u001b\\\"<\xc3\xa9\\\\xff\\u009b\"");
	out.length = 0;
	escape__xml(&out, name, strlen(name));
	assert_string_equal(text__c_string(&out), "=a\\n\\x1b&#34;&#60;\xc3\xa9\\xff\\xc2\\x9b");
	out.length = 0;
	escape__csv(&out, name, strlen(name), ",");
	assert_string_equal(text__c_string(&out), "\"'=a\\n\\x1b\"\"<\xc3\xa9\\xff\\xc2\\x9b\"");
}

TEST(a_map_agrees_with_a_plain_array)
{
	void *model[512] = { 0 };
	struct u64_map map = { 0 };
	u64 seed = 2;

	for (uintptr_t step = 1; step < 100000; step++) {
		u64 slot = random_below(&seed, ARRAY_SIZE(model)), key = slot * slot << 20;
		void *value = random_below(&seed, 2) ? (void *)step : NULL;

		assert_ptr_equal(u64_map__get(&map, key), model[slot]);
		assert_ptr_equal(value ? u64_map__put(&map, key, value)
				       : u64_map__remove(&map, key),
				 model[slot]);
		model[slot] = value;
	}
	u64_map__release(&map);
}

TEST(keys_in_even_steps_do_not_crowd_together)
{
	for (unsigned int step_bits = 0; step_bits <= 48; step_bits += 4) {
		struct u64_map map = { 0 };
		size_t probes = 0;

		for (u64 i = 0; i < 10000; i++)
			u64_map__put(&map, i << step_bits, &map);
		u64_map_for_each(entry, &map)
			probes += (entry - map.entries - u64_map__home(&map, entry->key)) &
				  (map.capacity - 1);
		assert_in_range(probes, 0, map.count);
		u64_map__release(&map);
	}
}

TEST(equal_keys_share_an_entry)
{
	struct bytes_map map = { 0 };
	struct bytes_map_entry *entry = bytes_map__intern(&map, "ab", 2);

	assert_null(bytes_map__find(&map, "a", 1));
	assert_int_equal(bytes_map__intern(&map, "", 0)->index, 1);
	assert_ptr_equal(bytes_map__intern(&map, "abc", 2), entry);
	assert_string_equal(entry->key, "ab");
	bytes_map__release(&map);
}

static void square(void *context __attribute__((unused)), void *job,
		   unsigned int worker __attribute__((unused)))
{
	*(u64 *)job *= *(u64 *)job;
}

static bool collect_below_a_million(void *context, void *job)
{
	u64 **results = context;

	arrput(*results, *(u64 *)job);
	return *(u64 *)job < 1000000;
}

TEST(a_pool_commits_in_order_until_one_fails)
{
	const struct pool_ops ops = {
		.job_size = sizeof(u64),
		.work = square,
		.commit = collect_below_a_million,
	};

	for (unsigned int threads = 1; threads <= 8; threads *= 2) {
		u64 *results = NULL, *job;
		struct pool *pool = pool__new(&ops, &results, threads);

		for (u64 number = 0; (job = pool__next_job(pool)); number++) {
			*job = number;
			pool__submit(pool);
		}
		assert_false(pool__drain(pool));
		pool__free(pool);
		assert_int_equal(arrlenu(results), 1001);
		array_for_each(result, results)
			assert_int_equal(*result, (result - results) * (result - results));
		arrfree(results);
	}
}

RUN_TESTS(cmocka_unit_test(numbers_read_as_printf_writes_them),
	  cmocka_unit_test(a_cursor_stays_failed), cmocka_unit_test(names_stay_text),
	  cmocka_unit_test(a_map_agrees_with_a_plain_array),
	  cmocka_unit_test(keys_in_even_steps_do_not_crowd_together),
	  cmocka_unit_test(equal_keys_share_an_entry),
	  cmocka_unit_test(a_pool_commits_in_order_until_one_fails))
