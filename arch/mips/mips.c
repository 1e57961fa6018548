#include "arch/arches.h"

const struct arch arch_mips = {
	.name = "mips",
	.elf_machine = EM_MIPS,
	.weight = { .sample_bit = SAMPLE_WEIGHT },
	.register_names = { "PC",  "$1",  "$2",	 "$3",	"$4",  "$5",  "$6",  "$7",  "$8",  "$9",
			    "$10", "$11", "$12", "$13", "$14", "$15", "$16", "$17", "$18", "$19",
			    "$20", "$21", "$22", "$23", "$24", "$25", "$28", "$29", "$30", "$31" },
};
