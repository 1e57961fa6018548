/*
 * A unit's lines by address. libdw sorts the rows of all sequences together, so those of code that
 * the linker discarded would mingle with the rows of whatever lies at low addresses.
 */
#pragma once

#include "util/object/elf_file.h"
#include "util/object/range_table.h"

struct line_row {
	u64 address;
	u32 file, line; /* `file` is an index into the unit's files */
};

struct line_table {
	struct line_row *rows;		 /* array */
	struct line_sequence *sequences; /* array */
	struct range_table sequence_ranges;
};

/* Runs the program at `offset` in the file's .debug_line, which must not be compressed. */
void line_table__read(struct line_table *table, const struct elf_file *file, u64 offset);
/* NULL if no sequence holds the address. */
const struct line_row *line_table__find(const struct line_table *table, u64 address);
void line_table__release(struct line_table *table);
