/* One JIT function as an ELF file, which is how perf's own tools can name, annotate and unwind it.
 */
#pragma once

#include "util/base/text.h"
#include "util/object/dso.h"

/* The code's offset in the file, and its address too. */
#define JIT_ELF_CODE_OFFSET 256

struct jit_elf {
	const struct jit_code *code;
	const char *name;
	u16 machine;
	bool is_32_bit, swap;
	struct build_id build_id;
};

/* Made of all that the file will say, so that equal functions have equal ids. */
struct build_id jit_elf__compute_id(const struct jit_elf *elf);
/* `out` is empty at first. */
void jit_elf__write(const struct jit_elf *elf, struct text *out);
