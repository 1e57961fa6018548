#include "util/object/debug_image.h"

#include <stdio.h>

#include "util/base/array.h"
#include "util/base/cursor.h"
#include "util/object/module_file.h"
#include "util/object/unpack.h"

#define COMPRESSION_ZSTD 2 /* newer than some systems' elf.h */
#define MAX_SECTION_SIZE ((u64)16 << 30)
#define MAX_NAME_SIZE 32
#define HEADER_ROOM (4 * KIB)

struct part {
	char name[MAX_NAME_SIZE];
	enum packing packing;
	struct bytes stored;
	u64 size, offset, address;
	const struct elf_section *section;
};

static void read_compression_header(const struct elf_file *file, struct part *part)
{
	struct cursor cursor = cursor__over(part->stored, file->swap);
	size_t word = file->is_32_bit ? sizeof(u32) : sizeof(u64);

	part->packing = cursor__u32(&cursor) == COMPRESSION_ZSTD ? PACKING_ZSTD : PACKING_ZLIB;
	cursor__skip(&cursor, word - sizeof(u32));
	part->size = cursor__uint(&cursor, word);
	cursor__skip(&cursor, word);
	part->stored = cursor__rest(&cursor);
}

/* The older .zdebug sections: "ZLIB" and a big-endian size. */
static void read_gnu_header(struct part *part)
{
	struct cursor cursor = cursor__over(part->stored, swap_for(true));

	cursor__skip(&cursor, strlen("ZLIB"));
	part->packing = PACKING_ZLIB;
	part->size = cursor__u64(&cursor);
	part->stored = cursor__rest(&cursor);
}

static bool find_part(const struct elf_file *file, const char *name, struct part *part)
{
	AUTO_FREE char *usual = xasprintf(".debug_%s", name),
		       *older = xasprintf(".zdebug_%s", name);
	const struct elf_section *section =
		elf_file__section(file, usual) ?: elf_file__section(file, older);

	if (!section)
		return false;
	*part = (struct part){ .stored = section->bytes,
			       .size = section->bytes.size,
			       .section = section };
	snprintf(part->name, sizeof(part->name), "%s", usual);
	if (section->header.sh_flags & SHF_COMPRESSED)
		read_compression_header(file, part);
	else if (!strcmp(section->name, older))
		read_gnu_header(part);
	return part->size && part->size <= MAX_SECTION_SIZE;
}

/* The two ELF classes have the same fields in the same order, some of them a word wide. */
static void put_fields(struct text *out, const struct elf_file *like, const char *widths,
		       const u64 *values)
{
	size_t word = like->is_32_bit ? sizeof(u32) : sizeof(u64);

	for (; *widths; widths++, values++)
		text__binary(out, *values, *widths == 'w' ? word : (size_t)(*widths - '0'),
			     like->swap);
}

static void put_section(struct text *out, const struct elf_file *like, u32 name, u32 type,
			const struct part *part)
{
	put_fields(out, like, "44wwww44ww",
		   (u64[]){ name, type, 0, part->address, part->offset, part->size, 0, 0, 1, 0 });
}

/* The file header; the section headers, with the names' last; the names. */
static void put_headers(struct text *out, const struct elf_file *like, const struct part *parts)
{
	size_t header_size = like->is_32_bit ? sizeof(Elf32_Ehdr) : sizeof(Elf64_Ehdr);
	size_t section_size = like->is_32_bit ? sizeof(Elf32_Shdr) : sizeof(Elf64_Shdr);
	size_t count = arrlenu(parts) + 2;
	AUTO_TEXT struct text names = { 0 };

	text__append(out, like->header.e_ident, EI_NIDENT);
	put_fields(out, like, "224www4222222",
		   (u64[]){ ET_DYN, like->header.e_machine, EV_CURRENT, 0, 0, header_size,
			    like->header.e_flags, header_size, 0, 0, section_size, count,
			    count - 1 });
	text__repeat(out, 0, section_size);
	text__char(&names, '\0');
	array_for_each(part, parts) {
		put_section(out, like, names.length, SHT_PROGBITS, part);
		text__append(&names, part->name, strlen(part->name) + 1);
	}
	put_section(out, like, 0, SHT_STRTAB,
		    &(struct part){ .offset = header_size + count * section_size,
				    .size = names.length });
	text__append(out, names.data, names.length);
}

static struct elf_file *assemble(const struct elf_file *file, struct part *parts)
{
	AUTO_TEXT struct text headers = { 0 };
	u64 size = HEADER_ROOM;

	/* The zero after each part ends any string that a damaged one leaves open. */
	array_for_each(part, parts) {
		part->offset = size;
		size += part->size + 1;
	}

	struct mapped image = mapped__blank(size);

	if (!image.data)
		return NULL;
	array_for_each(part, parts) {
		u8 *content = image.data + part->offset;

		part->size = unpack(part->packing, part->stored, content, part->size);
		if (elf_file__is_module(file) &&
		    !module_file__relocate(file, part->section, content, part->size))
			part->size = 0;
	}
	put_headers(&headers, file, parts);
	memcpy(image.data, headers.data, headers.length);
	return elf_file__new(image, file->path);
}

static bool is_usable_in_place(const struct elf_file *file)
{
	array_for_each(section, file->sections) {
		struct bytes bytes = section->bytes;

		if ((section->header.sh_flags & SHF_COMPRESSED) ||
		    !strncmp(section->name, ".zdebug", strlen(".zdebug")))
			return false;
		if (!strncmp(section->name, ".debug", strlen(".debug")) &&
		    (section->header.sh_flags & SHF_STRINGS) && bytes.size &&
		    bytes.data[bytes.size - 1])
			return false;
	}
	return true;
}

struct debug_image debug_image__copy_of(const struct elf_file *file, const char *const *names)
{
	struct part *parts = NULL, part;

	if (!find_part(file, names[0], &part))
		return (struct debug_image){ 0 };
	for (; *names; names++)
		if (find_part(file, *names, &part))
			arrput(parts, part);

	struct elf_file *unpacked = assemble(file, parts);

	arrfree(parts);
	return (struct debug_image){ unpacked, unpacked };
}

struct debug_image debug_image__of(const struct elf_file *file, const char *const *names)
{
	struct part part;

	if (find_part(file, names[0], &part) && !elf_file__is_module(file) &&
	    is_usable_in_place(file))
		return (struct debug_image){ .file = file };
	return debug_image__copy_of(file, names);
}

struct elf_file *eh_frame_image(struct bytes eh_frame, u64 address, u16 machine, bool swap)
{
	const struct arch *arch = arch__by_elf_machine(machine);
	bool is_32_bit = !arch->abi || arch->elf_machine != machine;
	struct elf_file like = {
		.path = "",
		.header.e_ident = { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3,
				    is_32_bit ? ELFCLASS32 : ELFCLASS64,
				    swap == swap_for(true) ? ELFDATA2MSB : ELFDATA2LSB,
				    EV_CURRENT },
		.header.e_machine = machine,
		.swap = swap,
		.is_32_bit = is_32_bit,
	};
	struct part *parts = NULL;

	arrput(parts, ((struct part){ ".eh_frame", PACKING_NONE, eh_frame, eh_frame.size,
				      .address = address }));

	struct elf_file *file = assemble(&like, parts);

	arrfree(parts);
	return file;
}

void debug_image__release(struct debug_image *image)
{
	elf_file__free(image->unpacked);
}

Dwarf *debug_image__open(const struct debug_image *image)
{
	if (!image->file)
		return NULL;

	Elf *elf = elf_memory((char *)image->file->image.data, image->file->image.size);
	Dwarf *dwarf = elf ? dwarf_begin_elf(elf, DWARF_C_READ, NULL) : NULL;

	if (!dwarf)
		elf_end(elf);
	return dwarf;
}

void debug_image__close(Dwarf *dwarf)
{
	Elf *elf = dwarf_getelf(dwarf);

	dwarf_end(dwarf);
	elf_end(elf);
}
