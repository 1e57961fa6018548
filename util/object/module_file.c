#include "util/object/module_file.h"

#include "util/base/array.h"
#include "util/base/cursor.h"

/*
 * The kernel packs the code sections in order, but for the .init ones. Those after a PLT, whose
 * size is settled only at load time, cannot be placed.
 */
void module_file__place_code(struct elf_file *file)
{
	bool is_known = true;
	u64 end = MODULE_BASE;

	array_for_each(section, file->sections) {
		GElf_Shdr *header = &section->header;

		is_known &= strcmp(section->name, ".plt") != 0;
		header->sh_addr = 0;
		if (!is_known || !(header->sh_flags & SHF_EXECINSTR) ||
		    !strncmp(section->name, ".init", strlen(".init")))
			continue;
		header->sh_addr = ALIGN_UP(end, MAX(header->sh_addralign, 1));
		end = header->sh_addr + header->sh_size;
	}
}

/* Read without libelf, whose handle another thread may be using. */
static u64 symbol_address(const struct elf_file *file, struct bytes symbols, u64 index)
{
	struct cursor cursor = cursor__over(symbols, file->swap);

	cursor__skip(&cursor, index * sizeof(Elf64_Sym) + offsetof(Elf64_Sym, st_shndx));

	u16 section = cursor__u16(&cursor);

	return cursor__u64(&cursor) +
	       (section < arrlenu(file->sections) ? file->sections[section].header.sh_addr : 0);
}

static void apply(const struct elf_file *file, struct bytes relocations, struct bytes symbols,
		  u8 *content, size_t size)
{
	const struct arch_relocations *types = &file->arch->relocations;
	struct cursor cursor = cursor__over(relocations, file->swap);

	while (cursor__left(&cursor) >= sizeof(Elf64_Rela)) {
		u64 at = cursor__u64(&cursor), info = cursor__u64(&cursor),
		    addend = cursor__u64(&cursor);
		size_t width = ELF64_R_TYPE(info) == types->absolute_64	  ? sizeof(u64)
			       : ELF64_R_TYPE(info) == types->absolute_32 ? sizeof(u32)
									  : 0;

		if (width && at <= size && width <= size - at)
			store_uint(content + at, width,
				   symbol_address(file, symbols, ELF64_R_SYM(info)) + addend,
				   file->swap);
	}
}

bool module_file__relocate(const struct elf_file *file, const struct elf_section *section,
			   u8 *content, size_t size)
{
	const struct elf_section *symbols = elf_file__section_of_type(file, SHT_SYMTAB);

	if (file->is_32_bit || !file->arch->relocations.absolute_64 || !symbols)
		return false;
	array_for_each(other, file->sections)
		if (other->header.sh_type == SHT_RELA &&
		    other->header.sh_info == (size_t)(section - file->sections))
			apply(file, other->bytes, symbols->bytes, content, size);
	return true;
}
