#include "util/print/branch_names.h"

const char *branch__type_name(const struct branch *branch)
{
	static const char *const types[BRANCH_TYPE_EXTENDED] = {
		"",	  "COND",      "UNCOND",   "IND",  "CALL", "IND_CALL", "RET",	"SYSCALL",
		"SYSRET", "COND_CALL", "COND_RET", "ERET", "IRQ",  "SERROR",   "NO_TX",
	};
	static const char *const new_types[] = {
		"FAULT_ALGN", "FAULT_DATA", "FAULT_INST", "ARCH_1",
		"ARCH_2",     "ARCH_3",	    "ARCH_4",	  "ARCH_5",
	};
	u32 type = branch__flag(branch, BRANCH_TYPE),
	    new_type = branch__flag(branch, BRANCH_NEW_TYPE);

	if (type != BRANCH_TYPE_EXTENDED)
		return types[type];
	return new_type < ARRAY_SIZE(new_types) ? new_types[new_type] : "";
}

const char *branch__speculation_name(const struct branch *branch)
{
	static const char *const outcomes[] = { NULL, "SPEC_WRONG_PATH", "NON_SPEC_CORRECT_PATH",
						"SPEC_CORRECT_PATH" };

	return outcomes[branch__flag(branch, BRANCH_SPECULATION)];
}
