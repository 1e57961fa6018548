#include "arch/arches.h"

const struct arch arch_arm = {
	.name = "arm",
	.elf_machine = EM_ARM,
	.weight = { .sample_bit = PERF_SAMPLE_WEIGHT },
	.register_names = { "r0", "r1", "r2", "r3", "r4", "r5", "r6", "r7", "r8", "r9", "r10", "fp",
			    "ip", "sp", "lr", "pc" },
};
