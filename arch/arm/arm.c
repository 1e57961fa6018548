#include "arch/arches.h"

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

const struct arch arch_arm = {
	.name = "arm",
	.elf_machine = EM_ARM,
	.weight = { .sample_bit = SAMPLE_WEIGHT },
	.register_names = { "r0", "r1", "r2", "r3", "r4", "r5", "r6", "r7", "r8", "r9", "r10", "fp",
			    "ip", "sp", "lr", "pc" },
	.symbols = { .mapping_letters = "adtx", .mode_bits = 1 },
	.plt = { .header_size = 20, .entry_size = 12 },
	.abi_32 = &abi,
};
