#include "util/object/elf_file.h"

#include "util/base/array.h"
#include "util/base/cursor.h"
#include "util/object/module_file.h"
#include "util/object/unpack.h"

#define MAX_SEGMENTS 256

struct build_id build_id__from_notes(struct bytes notes, bool swap)
{
	struct cursor cursor = cursor__over(notes, swap);

	while (cursor__left(&cursor)) {
		u64 name_size = cursor__u32(&cursor), size = cursor__u32(&cursor);
		u32 type = cursor__u32(&cursor);
		struct bytes name = cursor__bytes(&cursor, ALIGN_UP(name_size, 4));
		struct bytes content = cursor__bytes(&cursor, size);

		if (!cursor.failed && type == NT_GNU_BUILD_ID && name_size == sizeof("GNU") &&
		    !memcmp(name.data, "GNU", sizeof("GNU")))
			return build_id__from(content);
		cursor__skip(&cursor, ALIGN_UP(size, 4) - size);
	}
	return (struct build_id){ 0 };
}

static struct bytes bytes_at(const struct elf_file *file, u64 offset, u64 size)
{
	struct cursor cursor = cursor__over(mapped__bytes(file->image), false);

	cursor__skip(&cursor, offset);
	return cursor__bytes(&cursor, size);
}

static const char *string_in(const struct elf_file *file, size_t table_index, u64 offset)
{
	if (table_index >= arrlenu(file->sections))
		return "";

	struct bytes table = file->sections[table_index].bytes;

	return offset < table.size && !table.data[table.size - 1]
		       ? (const char *)table.data + offset
		       : "";
}

const char *elf_file__string(const struct elf_file *file, const struct elf_section *section,
			     u64 offset)
{
	return string_in(file, section->header.sh_link, offset);
}

static void note_build_id(struct elf_file *file, struct bytes notes)
{
	if (!file->build_id.size)
		file->build_id = build_id__from_notes(notes, file->swap);
}

static void read_sections(struct elf_file *file)
{
	size_t count, names;

	if (elf_getshdrnum(file->elf, &count) || elf_getshdrstrndx(file->elf, &names))
		return;
	for (size_t i = 0; i < count; i++) {
		struct elf_section section = { 0 };
		GElf_Shdr *header = &section.header;

		if (!gelf_getshdr(elf_getscn(file->elf, i), header))
			break;
		if (header->sh_type != SHT_NOBITS && header->sh_type != SHT_NULL)
			section.bytes = bytes_at(file, header->sh_offset, header->sh_size);
		else if ((header->sh_flags & SHF_EXECINSTR) && !(header->sh_flags & SHF_WRITE))
			file->has_code = false;
		if (header->sh_type == SHT_NOTE)
			note_build_id(file, section.bytes);
		arrput(file->sections, section);
	}
	array_for_each(section, file->sections)
		section->name = string_in(file, names, section->header.sh_name);
}

/*
 * objcopy drops the segments' places from a separate debug file. Linkers put each at the first
 * offset that agrees with its address, which gives them back.
 */
static void restore_place(const struct elf_file *file, GElf_Phdr *header)
{
	const struct elf_segment *previous = file->segments ? &arrlast(file->segments) : NULL;
	u64 free_from = previous ? previous->offset + previous->file_size : 0;

	header->p_offset = free_from + (header->p_vaddr - free_from) % MAX(header->p_align, 1);
	header->p_filesz = header->p_memsz;
}

static void read_segments(struct elf_file *file)
{
	bool lost_places = false;
	GElf_Phdr header;

	for (int i = 0; i < MAX_SEGMENTS && gelf_getphdr(file->elf, i, &header); i++)
		lost_places |= !file->has_code && header.p_type == PT_LOAD &&
			       (header.p_flags & PF_X) && header.p_filesz < header.p_memsz;
	for (int i = 0; i < MAX_SEGMENTS && gelf_getphdr(file->elf, i, &header); i++) {
		if (header.p_type == PT_NOTE)
			note_build_id(file, bytes_at(file, header.p_offset, header.p_filesz));
		if (header.p_type != PT_LOAD)
			continue;
		if (lost_places)
			restore_place(file, &header);
		arrput(file->segments, ((struct elf_segment){ header.p_offset, header.p_vaddr,
							      header.p_filesz, header.p_memsz }));
	}

	/* The files that perf inject writes for JIT code have only sections. */
	const struct elf_section *text = file->segments ? NULL : elf_file__section(file, ".text");

	if (text)
		arrput(file->segments,
		       ((struct elf_segment){ text->header.sh_offset, text->header.sh_addr,
					      text->bytes.size, text->bytes.size }));
}

struct elf_file *elf_file__new(struct mapped image, const char *path)
{
	struct mapped unpacked = unpack_file(mapped__bytes(image));
	struct elf_file *file = xcalloc(1, sizeof(*file));

	if (unpacked.data) {
		mapped__release(&image);
		image = unpacked;
	}
	file->image = image;
	file->path = xstrdup(path);
	if (image.size >= sizeof(Elf64_Ehdr) && !memcmp(image.data, ELFMAG, SELFMAG))
		file->elf = elf_memory((char *)image.data, image.size);
	if (!file->elf || !gelf_getehdr(file->elf, &file->header)) {
		elf_file__free(file);
		return NULL;
	}
	file->arch = arch__by_elf_machine(file->header.e_machine);
	file->swap = swap_for(file->header.e_ident[EI_DATA] == ELFDATA2MSB);
	file->is_32_bit = file->header.e_ident[EI_CLASS] == ELFCLASS32;
	file->has_code = true;
	read_sections(file);
	read_segments(file);
	if (elf_file__is_module(file))
		module_file__place_code(file);
	return file;
}

struct elf_file *elf_file__open(const char *path)
{
	struct mapped image = mapped__path(path);

	return image.data ? elf_file__new(image, path) : NULL;
}

void elf_file__free(struct elf_file *file)
{
	if (!file)
		return;
	elf_end(file->elf);
	mapped__release(&file->image);
	arrfree(file->sections);
	arrfree(file->segments);
	free(file->path);
	free(file);
}

const struct elf_section *elf_file__section(const struct elf_file *file, const char *name)
{
	array_for_each(section, file->sections)
		if (section->bytes.size && !strcmp(section->name, name))
			return section;
	return NULL;
}

const struct elf_section *elf_file__section_of_type(const struct elf_file *file, u32 type)
{
	array_for_each(section, file->sections)
		if (section->bytes.size && section->header.sh_type == type)
			return section;
	return NULL;
}

Elf_Data *elf_file__data(const struct elf_file *file, const struct elf_section *section)
{
	return elf_getdata(elf_getscn(file->elf, section - file->sections), NULL);
}

bool elf_file__address_at(const struct elf_file *file, u64 offset, u64 *address)
{
	bool found = false;

	/* Zero-filled memory has no offsets of its own, so it yields to any segment's content. */
	array_for_each(segment, file->segments) {
		u64 distance = offset - segment->offset;

		if (distance >= segment->memory_size)
			continue;
		*address = segment->address + distance;
		found = true;
		if (distance < segment->file_size)
			break;
	}
	return found;
}
