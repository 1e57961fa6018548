/* Chooses an architecture's table. A 32-bit variant that has the same registers shares it. */
#include <fnmatch.h>

#include "arch/arches.h"

static const struct arch generic = {
	.name = "generic",
	.elf_machine = EM_NONE,
	.weight = { .sample_bit = SAMPLE_WEIGHT },
};

/* The first row that matches wins. */
static const struct {
	u16 elf_machine;
	const char *machine_pattern;
	const struct arch *arch;
} registry[] = {
	{ EM_X86_64, "x86*", &arch_x86 },
	{ EM_386, "i?86", &arch_x86 },
	{ EM_PPC64, "ppc*", &arch_powerpc },
	{ EM_PPC, "powerpc*", &arch_powerpc },
	{ EM_AARCH64, "aarch64*", &arch_arm64 },
	{ EM_AARCH64, "arm64*", &arch_arm64 },
	{ EM_ARM, "arm*", &arch_arm },
	{ EM_S390, "s390*", &arch_s390 },
	{ EM_RISCV, "riscv*", &arch_riscv },
	{ EM_MIPS, "mips*", &arch_mips },
	{ EM_LOONGARCH, "loongarch*", &arch_loongarch },
};

const struct arch *arch__by_elf_machine(u32 elf_machine)
{
	for (size_t i = 0; i < ARRAY_SIZE(registry); i++)
		if (registry[i].elf_machine == elf_machine)
			return registry[i].arch;
	return &generic;
}

const struct arch *arch__by_machine_name(const char *name)
{
	for (size_t i = 0; name && i < ARRAY_SIZE(registry); i++)
		if (!fnmatch(registry[i].machine_pattern, name, 0))
			return registry[i].arch;
	return &generic;
}
