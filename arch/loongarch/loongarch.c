#include "arch/arches.h"

enum {
	PC,
	RA,
	SP = 3,
	FP = 22
};

static const struct arch_abi abi = {
	.word_size = 8,
	.pc = PC,
	.stack_pointer = SP,
	.frame_pointer = FP,
	.link = RA,
	.code_mask = UINT64_MAX,
	.chain = { CHAIN_RECORD, 0, -16, -8 },
	.registers = { { 1, RA, 31 } },
};

const struct arch arch_loongarch = {
	.name = "loongarch",
	.elf_machine = EM_LOONGARCH,
	.weight = { .sample_bit = SAMPLE_WEIGHT },
	.register_names = { "PC",   "%r1",  "%r2",  "%r3",  "%r4",  "%r5",  "%r6",  "%r7",
			    "%r8",  "%r9",  "%r10", "%r11", "%r12", "%r13", "%r14", "%r15",
			    "%r16", "%r17", "%r18", "%r19", "%r20", "%r21", "%r22", "%r23",
			    "%r24", "%r25", "%r26", "%r27", "%r28", "%r29", "%r30", "%r31" },
	.plt = { .header_size = 32, .entry_size = 16 },
	.abi = &abi,
};
