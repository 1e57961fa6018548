#include "arch/arches.h"

enum {
	R1 = 1,
	NIP = 32,
	LINK = 36
};

static const struct arch_abi abi_64 = {
	.word_size = 8,
	.pc = NIP,
	.stack_pointer = R1,
	.frame_pointer = NO_REGISTER,
	.link = LINK,
	.code_mask = UINT64_MAX,
	.chain = { CHAIN_BACK_POINTER, .return_address_at = 16 },
	.registers = { { 0, 0, 32 }, { 65, LINK, 1 }, { 67, NIP, 1 } },
};

static const struct arch_abi abi_32 = {
	.word_size = 4,
	.pc = NIP,
	.stack_pointer = R1,
	.frame_pointer = NO_REGISTER,
	.link = LINK,
	.code_mask = UINT32_MAX,
	.chain = { CHAIN_BACK_POINTER, .return_address_at = 4 },
	.registers = { { 0, 0, 32 }, { 65, LINK, 1 }, { 67, NIP, 1 } },
};

const struct arch arch_powerpc = {
	.name = "powerpc",
	.elf_machine = EM_PPC64,
	.weight = { SAMPLE_WEIGHT_STRUCT, { "Finish Cyc", "Dispatch Cyc" } },
	.register_names = { "r0",    "r1",    "r2",	 "r3",	 "r4",	  "r5",	   "r6",    "r7",
			    "r8",    "r9",    "r10",	 "r11",	 "r12",	  "r13",   "r14",   "r15",
			    "r16",   "r17",   "r18",	 "r19",	 "r20",	  "r21",   "r22",   "r23",
			    "r24",   "r25",   "r26",	 "r27",	 "r28",	  "r29",   "r30",   "r31",
			    "nip",   "msr",   "orig_r3", "ctr",	 "link",  "xer",   "ccr",   "softe",
			    "trap",  "dar",   "dsisr",	 "sier", "mmcra", "mmcr0", "mmcr1", "mmcr2",
			    "mmcr3", "sier2", "sier3",	 "pmc1", "pmc2",  "pmc3",  "pmc4",  "pmc5",
			    "pmc6",  "sdar",  "siar" },
	.symbols = { .has_descriptors = true },
	.relocations = { R_PPC64_ADDR32, R_PPC64_ADDR64 },
	.abi = &abi_64,
	.abi_32 = &abi_32,
	.chain_flaw = CHAIN_ADDS_LINK,
};
