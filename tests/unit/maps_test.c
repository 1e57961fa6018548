#include "tests/unit/test.h"

#include <string.h>

#include "util/machine/maps.h"

#define ADDRESSES 200
#define SPACES 8

/* A space beside what each of its addresses should map to; 0 for nothing. */
struct modelled_space {
	struct maps *maps;
	u64 owners[ADDRESSES];
};

static void check(const struct modelled_space *space)
{
	for (u64 address = 0; address < ADDRESSES; address++) {
		const struct mapping *mapping = maps__find(space->maps, address);

		assert_int_equal(mapping ? mapping->to_offset : 0, space->owners[address]);
		assert_int_equal(maps__overlap(space->maps, address, address + 1), !!mapping);
	}
}

TEST(a_change_reaches_no_space_that_was_shared_before_it)
{
	struct modelled_space spaces[SPACES] = { 0 };
	u64 seed = 1;

	for (u64 step = 1; step < 5000; step++) {
		struct modelled_space *space = &spaces[random_below(&seed, SPACES)];
		struct modelled_space *other = &spaces[random_below(&seed, SPACES)];
		u64 start = random_below(&seed, ADDRESSES), size = 1 + random_below(&seed, 20);
		u64 end = MIN(start + size, ADDRESSES), action = random_below(&seed, 10);

		if (action == 0) {
			struct maps *old = space->maps;

			*space = *other;
			maps__share(space->maps);
			maps__drop(old);
		} else if (action == 1) {
			maps__remove(&space->maps, start, end);
		} else {
			maps__insert(
				&space->maps,
				&(struct mapping){ .start = start, .end = end, .to_offset = step });
		}
		for (u64 address = start; action && address < end; address++)
			space->owners[address] = action == 1 ? 0 : step;
		check(space);
		check(other);
	}
	for (size_t i = 0; i < SPACES; i++)
		maps__drop(spaces[i].maps);
}

static size_t depth(const struct maps *maps)
{
	size_t below = maps ? depth(maps->below) : 0, above = maps ? depth(maps->above) : 0;

	return !!maps + MAX(below, above);
}

TEST(mappings_in_rising_order_keep_the_tree_shallow)
{
	struct maps *maps = NULL;

	for (u64 start = 0; start < 50000; start++)
		maps__insert(&maps, &(struct mapping){ .start = start, .end = start + 1 });
	assert_in_range(depth(maps), 16, 100);
	maps__drop(maps);
}

RUN_TESTS(cmocka_unit_test(a_change_reaches_no_space_that_was_shared_before_it),
	  cmocka_unit_test(mappings_in_rising_order_keep_the_tree_shallow))
