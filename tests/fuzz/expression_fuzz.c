/* The input is a list of operations, and also the stack dump that they read. */
#include "util/base/cursor.h"
#include "util/unwind/frame_state.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size);

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct cursor cursor = cursor__over((struct bytes){ data, size }, false);
	bool is_32_bit = cursor__u8(&cursor) & 1;
	struct frame_state state = {
		.known = UINT32_MAX,
		.dump.bytes = { data, size },
		.word_size = is_32_bit ? sizeof(u32) : sizeof(u64),
		.word_mask = is_32_bit ? UINT32_MAX : UINT64_MAX,
	};
	struct frame_op ops[MAX_EXPRESSION_LENGTH];
	size_t count = 0;
	u64 result;

	for (; count < ARRAY_SIZE(ops) && cursor__left(&cursor); count++) {
		ops[count].atom = cursor__u8(&cursor);
		ops[count].base = cursor__u8(&cursor);
		ops[count].operand = cursor__u64(&cursor);
	}
	frame_state__evaluate(&state, ops, count, &result);
	return 0;
}
