#include <dwarf.h>

#include "tests/unit/test.h"
#include "util/unwind/frame_state.h"

#define FAILS 0xbad
#define OP(name, operand) ((struct frame_op){ operand, DW_OP_##name, 0 })
#define PUSH(value) OP(consts, value)
#define RESULT(word_size, ...)                                \
	result(word_size, (struct frame_op[]){ __VA_ARGS__ }, \
	       ARRAY_SIZE(((struct frame_op[]){ __VA_ARGS__ })))

/* Register 0 points at a dump of eight big-endian bytes. */
static u64 result(u8 word_size, const struct frame_op *ops, size_t count)
{
	struct frame_state frame = {
		.values = { 0x1000 },
		.known = 1,
		.dump.bytes = { (const u8 *)"\1\2\3\4\5\6\7\10", 8 },
		.dump.start = 0x1000,
		.word_mask = UINT64_MAX >> (64 - 8 * word_size),
		.word_size = word_size,
		.dump.swap = swap_for(true),
	};
	u64 value;

	return frame_state__evaluate(&frame, ops, count, &value) ? value : FAILS;
}

TEST(arithmetic_has_the_width_of_the_task)
{
	assert_int_equal(RESULT(8, PUSH(7), PUSH(2), OP(minus, 0), OP(lit3, 0), OP(shl, 0)), 40);
	assert_int_equal(RESULT(4, PUSH(-8), PUSH(2), OP(div, 0)), 0xfffffffc);
	assert_int_equal(RESULT(4, PUSH(-1), PUSH(0), OP(lt, 0)), 1);
	assert_int_equal(RESULT(8, PUSH(INT64_MIN), PUSH(-1), OP(div, 0)), INT64_MIN);
	assert_int_equal(RESULT(8, PUSH(1), PUSH(64), OP(shl, 0)), 0);
	assert_int_equal(RESULT(8, PUSH(1), PUSH(0), OP(mod, 0)), FAILS);
}

TEST(the_stack_is_reordered_and_bounded)
{
	assert_int_equal(RESULT(8, PUSH(1), PUSH(2), PUSH(3), OP(rot, 0), OP(pick, 2)), 3);
	assert_int_equal(RESULT(8, PUSH(1), PUSH(3), OP(swap, 0), OP(minus, 0)), 2);
	assert_int_equal(RESULT(8, PUSH(1), OP(swap, 0)), FAILS);
	assert_int_equal(RESULT(8, PUSH(1), OP(skip, 0)), FAILS);
}

TEST(memory_comes_only_from_the_dump)
{
	assert_int_equal(RESULT(4, OP(bregx, 4), OP(deref, 0)), 0x05060708);
	assert_int_equal(RESULT(8, OP(bregx, 6), OP(deref_size, 2)), 0x0708);
	assert_int_equal(RESULT(8, OP(bregx, 1), OP(deref, 0)), FAILS);
	assert_int_equal(RESULT(8, OP(bregx, -1), OP(deref, 0)), FAILS);
	assert_int_equal(RESULT(8, (struct frame_op){ 0, DW_OP_bregx, 1 }), FAILS);
}

TEST(loops_end)
{
	assert_int_equal(RESULT(8, PUSH(5), PUSH(1), OP(minus, 0), OP(dup, 0), OP(bra, 1)), 0);
	assert_int_equal(RESULT(8, PUSH(5), OP(skip, 1)), FAILS);
}

RUN_TESTS(cmocka_unit_test(arithmetic_has_the_width_of_the_task),
	  cmocka_unit_test(the_stack_is_reordered_and_bounded),
	  cmocka_unit_test(memory_comes_only_from_the_dump), cmocka_unit_test(loops_end))
