/* A kernel module is an object file: it has no addresses until its sections have been placed. */
#pragma once

#include "util/object/elf_file.h"

/* Where its code is taken to begin. Sections that are not placed stay at 0, far below. */
#define MODULE_BASE ((u64)1 << 30)

/* The file that dwz shares is ET_REL too, but has no symbols and needs no relocation. */
static inline bool elf_file__is_module(const struct elf_file *file)
{
	return file->header.e_type == ET_REL && elf_file__section_of_type(file, SHT_SYMTAB);
}

/* Gives the code sections of a module addresses from MODULE_BASE on. */
void module_file__place_code(struct elf_file *file);
/* Applies a section's relocations to a copy of its content. False if they are not understood. */
bool module_file__relocate(const struct elf_file *file, const struct elf_section *section,
			   u8 *content, size_t size);
