#include "arch/arches.h"

enum {
	PC,
	RA,
	SP,
	S0 = 8
};

static const struct arch_abi abi = {
	.word_size = 8,
	.pc = PC,
	.stack_pointer = SP,
	.frame_pointer = S0,
	.link = RA,
	.code_mask = UINT64_MAX,
	.chain = { CHAIN_RECORD, 0, -16, -8 },
	.registers = { { 1, RA, 31 } },
};

const struct arch arch_riscv = {
	.name = "riscv",
	.elf_machine = EM_RISCV,
	.weight = { .sample_bit = SAMPLE_WEIGHT },
	.register_names = { "pc", "ra", "sp", "gp", "tp",  "t0",  "t1", "t2", "s0", "s1", "a0",
			    "a1", "a2", "a3", "a4", "a5",  "a6",  "a7", "s2", "s3", "s4", "s5",
			    "s6", "s7", "s8", "s9", "s10", "s11", "t3", "t4", "t5", "t6" },
	.symbols = { .mapping_letters = "dx" },
	.plt = { .header_size = 32, .entry_size = 16 },
	.abi = &abi,
};
