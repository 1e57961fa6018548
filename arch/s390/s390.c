#include "arch/arches.h"

enum {
	R14 = 14,
	R15,
	FP0,
	PC = 33
};

/* Leaf functions park general registers in the floating-point ones. */
static const struct arch_abi abi = {
	.word_size = 8,
	.pc = PC,
	.stack_pointer = R15,
	.frame_pointer = NO_REGISTER,
	.link = R14,
	.cfa_bias = 160,
	.code_mask = UINT64_MAX,
	.registers = { { 0, 0, 16 },
		       { 16, FP0 + 0, 1 },
		       { 17, FP0 + 2, 1 },
		       { 18, FP0 + 4, 1 },
		       { 19, FP0 + 6, 1 },
		       { 20, FP0 + 1, 1 },
		       { 21, FP0 + 3, 1 },
		       { 22, FP0 + 5, 1 },
		       { 23, FP0 + 7, 1 },
		       { 24, FP0 + 8, 1 },
		       { 25, FP0 + 10, 1 },
		       { 26, FP0 + 12, 1 },
		       { 27, FP0 + 14, 1 },
		       { 28, FP0 + 9, 1 },
		       { 29, FP0 + 11, 1 },
		       { 30, FP0 + 13, 1 },
		       { 31, FP0 + 15, 1 },
		       { 65, PC, 1 } },
};

const struct arch arch_s390 = {
	.name = "s390",
	.elf_machine = EM_S390,
	.weight = { .sample_bit = SAMPLE_WEIGHT },
	.register_names = { "R0",   "R1",   "R2",   "R3",   "R4",   "R5",   "R6",  "R7",  "R8",
			    "R9",   "R10",  "R11",  "R12",  "R13",  "R14",  "R15", "FP0", "FP1",
			    "FP2",  "FP3",  "FP4",  "FP5",  "FP6",  "FP7",  "FP8", "FP9", "FP10",
			    "FP11", "FP12", "FP13", "FP14", "FP15", "MASK", "PC" },
	.relocations = { R_390_32, R_390_64 },
	.abi = &abi,
};
