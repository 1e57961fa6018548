#pragma once

#include "util/object/elf_file.h"
#include "util/object/symbol_table.h"

/*
 * Adds the symbols of `file`'s SHT_SYMTAB or SHT_DYNSYM section, at link-time addresses. `binary`
 * has the code, and may be the same file.
 */
void elf_symbols__add(struct symbol_table *table, const struct elf_file *file, u32 section_type,
		      const struct elf_file *binary);

/* The section of PLT stubs that holds an address, if any. */
const struct elf_section *plt__section_at(const struct elf_file *binary, u64 address);
/* Fills `stubs` with NAME@plt entries. `symbols` names the targets of indirect functions. */
void plt__read(struct symbol_table *stubs, const struct elf_file *binary,
	       struct symbol_table *symbols);
