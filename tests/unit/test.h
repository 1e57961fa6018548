/* What every unit test includes: cmocka, and random numbers that are the same in every run. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "util/base/hash.h"

#define TEST(name) static void name(void **state __attribute__((unused)))

#define RUN_TESTS(...)                                                           \
	int main(void)                                                           \
	{                                                                        \
		const struct CMUnitTest tests[] = { __VA_ARGS__ };               \
		return cmocka_run_group_tests_name(__FILE__, tests, NULL, NULL); \
	}

static inline u64 random_u64(u64 *seed)
{
	++*seed;
	return hash_bytes(seed, sizeof(*seed));
}

static inline u64 random_below(u64 *seed, u64 limit)
{
	return random_u64(seed) % limit;
}
