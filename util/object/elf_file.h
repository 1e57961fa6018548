/*
 * An ELF file in memory, with its headers read and checked. Any thread may use these calls and
 * fields; `elf` itself is for one thread at a time.
 */
#pragma once

#include <gelf.h>

#include "util/arch.h"
#include "util/base/build_id.h"
#include "util/object/mapped.h"

struct elf_section {
	const char *name;
	GElf_Shdr header;
	struct bytes bytes; /* as stored; none if the file does not hold them */
};

struct elf_segment {
	u64 offset, address, file_size, memory_size;
};

struct elf_file {
	struct mapped image;
	char *path;
	Elf *elf;
	GElf_Ehdr header;
	const struct arch *arch;
	bool swap, is_32_bit;
	struct build_id build_id;
	struct elf_section *sections; /* array, by index */
	struct elf_segment *segments; /* array */
	bool has_code;		      /* false for a separate debug file */
};

/* Takes the image, which may be compressed. NULL if it is no ELF file. */
struct elf_file *elf_file__new(struct mapped image, const char *path);
struct elf_file *elf_file__open(const char *path);
void elf_file__free(struct elf_file *file);

/* These find only sections whose bytes are in the file. */
const struct elf_section *elf_file__section(const struct elf_file *file, const char *name);
const struct elf_section *elf_file__section_of_type(const struct elf_file *file, u32 type);
/* A string from the string table that `section` links to; "" if there is none. */
const char *elf_file__string(const struct elf_file *file, const struct elf_section *section,
			     u64 offset);
/* The section's entries in the host's byte order, for libelf's accessors. May be NULL. */
Elf_Data *elf_file__data(const struct elf_file *file, const struct elf_section *section);
/* The link-time address of what a mapping shows at a file offset. */
bool elf_file__address_at(const struct elf_file *file, u64 offset, u64 *address);

static inline bool elf_file__has_dwarf(const struct elf_file *file)
{
	return elf_file__section(file, ".debug_info") || elf_file__section(file, ".zdebug_info");
}

static inline bool elf_section__holds(const struct elf_section *section, u64 address)
{
	return address - section->header.sh_addr < section->header.sh_size;
}

/* The id among some ELF notes; empty if there is none. */
struct build_id build_id__from_notes(struct bytes notes, bool swap);
