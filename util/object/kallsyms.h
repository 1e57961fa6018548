/* A kernel's symbols in the format of /proc/kallsyms. */
#pragma once

#include "util/base/bytes_map.h"
#include "util/object/symbol_table.h"

struct kallsyms_module {
	struct symbol_table symbols;
	u64 code_start; /* its lowest function */
};

struct kallsyms {
	struct symbol_table kernel;
	struct bytes_map modules; /* by "[name]" */
	bool is_masked;		  /* it has symbols, but kptr_restrict zeroed their addresses */
};

struct kallsyms *kallsyms__read(int fd, bool demangles);
/* NULL if the table has no such module. */
struct kallsyms_module *kallsyms__module(const struct kallsyms *kallsyms, const char *tag);
void kallsyms__free(struct kallsyms *kallsyms);
