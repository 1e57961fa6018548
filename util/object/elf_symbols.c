#include "util/object/elf_symbols.h"

#include "util/base/cursor.h"
#include "util/object/module_file.h"

/* What a section means for the symbols in it. */
struct placement {
	u64 base;
	bool takes_symbols, takes_labels, holds_descriptors;
};

static struct placement *place_sections(const struct elf_file *file)
{
	struct placement *placements = xcalloc(arrlenu(file->sections), sizeof(*placements));
	bool is_module = elf_file__is_module(file);

	for (size_t i = 0; i < arrlenu(file->sections); i++) {
		const struct elf_section *section = &file->sections[i];

		placements[i] = (struct placement){
			.base = is_module ? section->header.sh_addr : 0,
			.takes_symbols = is_module ? section->header.sh_addr
						   : section->header.sh_flags & SHF_ALLOC,
			.takes_labels =
				strstr(section->name, "text") || strstr(section->name, "data"),
			.holds_descriptors = file->arch->symbols.has_descriptors &&
					     !strcmp(section->name, ".opd"),
		};
	}
	return placements;
}

static bool is_wanted(const GElf_Sym *symbol, const struct placement *placement)
{
	switch (GELF_ST_TYPE(symbol->st_info)) {
	case STT_FUNC:
	case STT_GNU_IFUNC:
	case STT_OBJECT:
		return placement->takes_symbols;
	case STT_NOTYPE:
		return placement->takes_symbols && placement->takes_labels &&
		       GELF_ST_VISIBILITY(symbol->st_other) != STV_HIDDEN &&
		       GELF_ST_VISIBILITY(symbol->st_other) != STV_INTERNAL;
	default:
		return false;
	}
}

static bool is_mapping_symbol(const struct arch *arch, const char *name)
{
	const char *letters = arch->symbols.mapping_letters;

	return letters && name[0] == '$' && name[1] && strchr(letters, name[1]);
}

/* A descriptor begins with the address of the function's code. 0 if it cannot be read. */
static u64 follow_descriptor(const struct elf_file *binary, const struct elf_section *descriptors,
			     u64 address)
{
	if (!descriptors)
		return 0;

	struct cursor cursor = cursor__over(descriptors->bytes, binary->swap);

	cursor__skip(&cursor, address - descriptors->header.sh_addr);
	return cursor__u64(&cursor);
}

void elf_symbols__add(struct symbol_table *table, const struct elf_file *file, u32 section_type,
		      const struct elf_file *binary)
{
	const struct elf_section *section = elf_file__section_of_type(file, section_type);
	Elf_Data *data = section ? elf_file__data(file, section) : NULL;

	if (!data)
		return;

	const struct elf_section *descriptors = elf_file__section(binary, ".opd");
	AUTO_FREE struct placement *placements = place_sections(file);
	size_t section_count = MIN(arrlenu(file->sections), SHN_LORESERVE);
	GElf_Sym symbol;

	arrsetcap(table->entries, arrlenu(table->entries) + data->d_size / sizeof(Elf32_Sym));
	for (int i = 1; gelf_getsym(data, i, &symbol); i++) {
		if (!symbol.st_name || symbol.st_shndx >= section_count)
			continue;

		const struct placement *placement = &placements[symbol.st_shndx];
		struct symbol_entry entry = {
			.start = placement->base + symbol.st_value,
			.name = elf_file__string(file, section, symbol.st_name),
			.size = MIN(symbol.st_size, UINT32_MAX),
			.type = GELF_ST_TYPE(symbol.st_info),
			.binding = GELF_ST_BIND(symbol.st_info),
			.source = section_type,
		};

		if (!is_wanted(&symbol, placement) ||
		    (entry.type == STT_NOTYPE && is_mapping_symbol(file->arch, entry.name)))
			continue;
		if (placement->holds_descriptors) {
			entry.start = follow_descriptor(binary, descriptors, entry.start);
			if (!entry.start)
				continue;
		}
		if (entry.type == STT_FUNC)
			entry.start &= ~(u64)file->arch->symbols.mode_bits;
		symbol_table__add(table, entry);
	}
}
