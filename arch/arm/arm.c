#include "arch/arches.h"
#include "util/base/cursor.h"

#define LONGEST_STUB_WORDS 5

enum {
	FP = 11,
	SP = 13,
	LR,
	PC
};

static const struct arch_abi abi = {
	.word_size = 4,
	.pc = PC,
	.stack_pointer = SP,
	.frame_pointer = FP,
	.link = LR,
	.code_mask = UINT32_MAX - 1,
	.registers = { { 0, 0, 16 } },
};

/*
 * A stub that Thumb code jumps to begins with a change of mode, and a far one has another addition.
 * Each ends by loading the pc. GNU ld's header has a constant after that, and lld pads everything.
 */
static size_t size_of_stub(struct bytes code)
{
	const u32 load_mask = 0xfffff000, load_by_ip = 0xe5bcf000, load_by_lr = 0xe5bef000;
	const u32 padding = 0xd4d4d4d4;
	struct cursor cursor = cursor__over(code, swap_for(false));
	u32 load = 0;

	for (int i = 0; i < LONGEST_STUB_WORDS && load != load_by_ip && load != load_by_lr; i++)
		load = cursor__u32(&cursor) & load_mask;
	if (load == load_by_lr)
		cursor__skip(&cursor, sizeof(u32));
	else if (load != load_by_ip)
		return 0;

	size_t size = code.size - cursor__left(&cursor);

	while (cursor__u32(&cursor) == padding)
		size += sizeof(u32);
	return size;
}

const struct arch arch_arm = {
	.name = "arm",
	.elf_machine = EM_ARM,
	.weight = { .sample_bit = SAMPLE_WEIGHT },
	.register_names = { "r0", "r1", "r2", "r3", "r4", "r5", "r6", "r7", "r8", "r9", "r10", "fp",
			    "ip", "sp", "lr", "pc" },
	.symbols = { .mapping_letters = "adtx", .mode_bits = 1 },
	.plt = { .header_size = 20, .entry_size = 12, .size_of_stub = size_of_stub },
	.abi_32 = &abi,
};
