#include "arch/arches.h"
#include "util/base/cursor.h"

enum {
	COMPAT_FP = 11,
	COMPAT_SP = 13,
	COMPAT_LR,
	X29 = 29,
	LR,
	SP,
	PC
};

static const struct arch_abi abi_64 = {
	.word_size = 8,
	.pc = PC,
	.stack_pointer = SP,
	.frame_pointer = X29,
	.link = LR,
	.code_mask = BIT(48) - 1 /* pointer authentication signs in the bits above */,
	.chain = { CHAIN_FLOATING_RECORD, 16, -16, -8 },
	.registers = { { 0, 0, 33 } },
};

static const struct arch_abi abi_32 = {
	.word_size = 4,
	.pc = PC,
	.stack_pointer = COMPAT_SP,
	.frame_pointer = COMPAT_FP,
	.link = COMPAT_LR,
	.code_mask = UINT32_MAX - 1,
	.registers = { { 0, 0, 16 } },
};

/* Branch protection adds two instructions, so that the fourth is no jump or padding follows it. */
static size_t size_of_stub(struct bytes code)
{
	const u32 jump = 0xd61f0220 /* br x17 */, nop = 0xd503201f;
	const u32 push = 0xa9bf7bf0; /* stp x16, x30, [sp, #-16]! */
	struct cursor cursor = cursor__over(code, swap_for(false));
	u32 words[5];

	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		words[i] = cursor__u32(&cursor);

	bool is_header = words[0] == push || words[1] == push;

	return !is_header && (words[3] != jump || words[4] == nop) ? 6 * sizeof(u32) : 0;
}

const struct arch arch_arm64 = {
	.name = "arm64",
	.elf_machine = EM_AARCH64,
	.weight = { .sample_bit = SAMPLE_WEIGHT },
	.register_names = { "x0",  "x1",  "x2",	 "x3",	"x4",  "x5",  "x6",	  "x7",	 "x8",
			    "x9",  "x10", "x11", "x12", "x13", "x14", "x15",	  "x16", "x17",
			    "x18", "x19", "x20", "x21", "x22", "x23", "x24",	  "x25", "x26",
			    "x27", "x28", "x29", "lr",	"sp",  "pc",  [46] = "vg" },
	.symbols = { .mapping_letters = "adtx" },
	.plt = { .header_size = 32, .entry_size = 16, .size_of_stub = size_of_stub },
	.relocations = { R_AARCH64_ABS32, R_AARCH64_ABS64 },
	.abi = &abi_64,
	.abi_32 = &abi_32,
	.chain_flaw = CHAIN_OMITS_LINK,
};
