/* One compilation unit: its functions are indexed at its first sample, and each one's inlined
 * calls at that function's first. */
#pragma once

#include <elfutils/libdw.h>
#include <pthread.h>

#include "util/base/bytes_map.h"
#include "util/object/dso.h"
#include "util/object/line_table.h"

/* A libdw handle, and the strings made through it. One thread has it at a time. */
struct debug_reader {
	Dwarf *dwarf, *shared;
	const struct elf_file *file; /* that `dwarf` reads */
	bool wants_lines, demangles;
	struct u64_map names, paths, trees; /* by the address of what libdw gave */
	struct arena strings;
};

/* The index holds offsets and no handles, so that it serves every reader. */
struct debug_unit {
	Dwarf_Off root;
	pthread_mutex_t lock;
	enum {
		INDEXED_NOT,
		INDEXED_OUTER,
		INDEXED_WHOLE
	} indexed;
	struct debug_function *functions; /* array */
	struct range_table function_ranges;
	bool lines_are_read;
	struct line_table lines;
};

void debug_unit__frames(struct debug_unit *unit, struct debug_reader *reader, u64 address,
			struct source_frame **frames);
void debug_unit__release(struct debug_unit *unit);

/* Adds the entry's address ranges. False if it has none. */
bool add_ranges_of(Dwarf_Die *entry, struct range_table *table, u64 item);
