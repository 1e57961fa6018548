#include "arch/arches.h"

const struct arch arch_powerpc = {
	.name = "powerpc",
	.elf_machine = EM_PPC64,
	.weight = { PERF_SAMPLE_WEIGHT_STRUCT, { "Finish Cyc", "Dispatch Cyc" } },
	.register_names = { "r0",    "r1",    "r2",	 "r3",	 "r4",	  "r5",	   "r6",    "r7",
			    "r8",    "r9",    "r10",	 "r11",	 "r12",	  "r13",   "r14",   "r15",
			    "r16",   "r17",   "r18",	 "r19",	 "r20",	  "r21",   "r22",   "r23",
			    "r24",   "r25",   "r26",	 "r27",	 "r28",	  "r29",   "r30",   "r31",
			    "nip",   "msr",   "orig_r3", "ctr",	 "link",  "xer",   "ccr",   "softe",
			    "trap",  "dar",   "dsisr",	 "sier", "mmcra", "mmcr0", "mmcr1", "mmcr2",
			    "mmcr3", "sier2", "sier3",	 "pmc1", "pmc2",  "pmc3",  "pmc4",  "pmc5",
			    "pmc6",  "sdar",  "siar" },
};
