/*
 * What differs between architectures. Every one is compiled on every host, and the recording
 * chooses. Each has one constant table in its folder under arch/.
 */
#pragma once

#include "util/base/types.h"

/* How an architecture's PMU reports the cost of a sample. */
struct arch_weight {
	u64 sample_bit; /* SAMPLE_WEIGHT, or SAMPLE_WEIGHT_STRUCT with its two latencies */
	const char *latency_titles[2];
};

struct arch {
	const char *name;
	u16 elf_machine;
	struct arch_weight weight;
	const char *register_names[64]; /* by bit of a register mask; NULL if unknown */
};

/* Both give a generic table for what they do not know, never NULL. */
const struct arch *arch__by_elf_machine(u32 elf_machine);
/* From uname's machine string, such as "x86_64" or "ppc64le"; may be NULL. */
const struct arch *arch__by_machine_name(const char *name);
