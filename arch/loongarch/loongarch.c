#include "arch/arches.h"

const struct arch arch_loongarch = {
	.name = "loongarch",
	.elf_machine = EM_LOONGARCH,
	.weight = { .sample_bit = PERF_SAMPLE_WEIGHT },
	.register_names = { "PC",   "%r1",  "%r2",  "%r3",  "%r4",  "%r5",  "%r6",  "%r7",
			    "%r8",  "%r9",  "%r10", "%r11", "%r12", "%r13", "%r14", "%r15",
			    "%r16", "%r17", "%r18", "%r19", "%r20", "%r21", "%r22", "%r23",
			    "%r24", "%r25", "%r26", "%r27", "%r28", "%r29", "%r30", "%r31" },
};
