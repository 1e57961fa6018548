/* The architectures' tables, for the registry. */
#pragma once

#include <elf.h>

#include "util/arch.h"
#include "util/format/constants.h"

extern const struct arch arch_arm, arch_arm64, arch_loongarch, arch_mips, arch_powerpc, arch_riscv,
	arch_s390, arch_x86;
