/* The jit-PID.dump that a JIT compiler writes, read in place. Offsets are those of its code. */
#pragma once

#include "util/base/bytes_map.h"
#include "util/object/frame_rule.h"
#include "util/object/symbol_table.h"

struct jit_function {
	u64 offset, size;
	u64 address; /* where it was first loaded, which its line table refers to */
	u64 index;
	struct bytes lines, unwinding; /* the bodies of the records before its load */
};

struct jitdump {
	struct bytes file;
	bool swap, in_cycles;
	u32 elf_machine;
	struct jit_function *functions; /* array, by offset */
	struct jit_load *loads;		/* array, by time */
	struct symbol_table symbols;
	pthread_mutex_t rules_lock;
	struct bytes_map rules; /* those that have been given out */
};

/* The bytes must outlive the result. NULL if they are no jitdump; a cut one gives what it has. */
struct jitdump *jitdump__read(struct bytes file, bool demangles);
/* As dso__jit_code(). */
bool jitdump__code(const struct jitdump *dump, u64 offset, struct jit_code *code);
/* Fills in the frame's file and line, if the dump has them. */
bool jitdump__find_line(const struct jitdump *dump, u64 offset, struct source_frame *frame);
/* NULL if the function came without unwind data. */
const struct frame_rule *jitdump__frame_rule(struct jitdump *dump, u64 offset);
void jitdump__free(struct jitdump *dump);
