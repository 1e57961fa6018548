#include "util/rewrite/jit_elf.h"

#include <dwarf.h>
#include <elf.h>

#include "util/base/array.h"
#include "util/base/hash.h"

#define PROGRAM_HEADER_COUNT 3
#define DWARF_VERSION 2

enum section_index {
	TEXT = 1,
	EH_FRAME,
	EH_FRAME_HEADER,
	BUILD_ID_NOTE,
	SYMBOLS,
	SYMBOL_NAMES,
	DEBUG_ABBREV,
	DEBUG_INFO,
	DEBUG_RANGES,
	DEBUG_LINE,
	SECTION_NAMES,
	SECTION_COUNT
};

struct section_kind {
	const char *name;
	u32 type, flags;
	u8 alignment;
};

/* The unwinding data is relative to the code, and was made for these places right after it. */
static const struct section_kind kinds[SECTION_COUNT] = {
	[0] = { "", SHT_NULL, 0, 0 },
	[TEXT] = { ".text", SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR, 16 },
	[EH_FRAME] = { ".eh_frame", SHT_PROGBITS, SHF_ALLOC, 8 },
	[EH_FRAME_HEADER] = { ".eh_frame_hdr", SHT_PROGBITS, SHF_ALLOC, 1 },
	[BUILD_ID_NOTE] = { ".note.gnu.build-id", SHT_NOTE, SHF_ALLOC, 4 },
	[SYMBOLS] = { ".symtab", SHT_SYMTAB, 0, 8 },
	[SYMBOL_NAMES] = { ".strtab", SHT_STRTAB, 0, 1 },
	[DEBUG_ABBREV] = { ".debug_abbrev", SHT_PROGBITS, 0, 1 },
	[DEBUG_INFO] = { ".debug_info", SHT_PROGBITS, 0, 1 },
	[DEBUG_RANGES] = { ".debug_aranges", SHT_PROGBITS, 0, 1 },
	[DEBUG_LINE] = { ".debug_line", SHT_PROGBITS, 0, 1 },
	[SECTION_NAMES] = { ".shstrtab", SHT_STRTAB, 0, 1 },
};

struct image {
	const struct jit_elf *elf;
	struct text *out;
	size_t word_size;
	struct {
		u64 offset, size;
	} sections[SECTION_COUNT];
};

static void put(struct image *image, u64 value, size_t size)
{
	text__binary(image->out, value, size, image->elf->swap);
}

static void put_word(struct image *image, u64 value)
{
	put(image, value, image->word_size);
}

static void put_string(struct image *image, const char *string)
{
	text__append(image->out, string, strlen(string) + 1);
}

static void put_leb128(struct image *image, s64 value)
{
	/* Without the sign in its last byte, an unsigned number reads the same. */
	for (; value < -64 || value > 63; value >>= 7)
		put(image, (value & 0x7f) | 0x80, sizeof(u8));
	put(image, value & 0x7f, sizeof(u8));
}

static void align(struct image *image, size_t alignment)
{
	text__repeat(image->out, '\0', -image->out->length % alignment);
}

/* Leaves room for a size, which end_length() fills in. */
static size_t start_length(struct image *image)
{
	put(image, 0, sizeof(u32));
	return image->out->length;
}

static void end_length(struct image *image, size_t start)
{
	store_u32(image->out->data + start - sizeof(u32), image->out->length - start,
		  image->elf->swap);
}

static void put_note(struct image *image)
{
	put(image, sizeof(ELF_NOTE_GNU), sizeof(u32));
	put(image, image->elf->build_id.size, sizeof(u32));
	put(image, NT_GNU_BUILD_ID, sizeof(u32));
	put_string(image, ELF_NOTE_GNU);
	text__append(image->out, image->elf->build_id.bytes, image->elf->build_id.size);
}

static size_t symbol_size(const struct image *image)
{
	return image->elf->is_32_bit ? sizeof(Elf32_Sym) : sizeof(Elf64_Sym);
}

static void put_code_range(struct image *image)
{
	put_word(image, JIT_ELF_CODE_OFFSET);
	put_word(image, image->elf->code->code.size);
}

static void put_symbols(struct image *image)
{
	text__repeat(image->out, '\0', symbol_size(image));
	put(image, 1, sizeof(u32)); /* its name */
	if (image->elf->is_32_bit)
		put_code_range(image);
	put(image, ELF64_ST_INFO(STB_GLOBAL, STT_FUNC), sizeof(u8));
	put(image, STV_DEFAULT, sizeof(u8));
	put(image, TEXT, sizeof(u16));
	if (!image->elf->is_32_bit)
		put_code_range(image);
}

static void put_abbreviations(struct image *image)
{
	/* clang-format off */
	static const u8 unit[] = {
		1, DW_TAG_compile_unit, DW_CHILDREN_no,
		DW_AT_stmt_list, DW_FORM_data4, DW_AT_low_pc, DW_FORM_addr, DW_AT_high_pc, DW_FORM_addr,
		0, 0, 0,
	};
	/* clang-format on */

	text__append(image->out, unit, sizeof(unit));
}

/* A unit's header and its table of addresses start alike. */
static size_t start_unit(struct image *image)
{
	size_t start = start_length(image);

	put(image, DWARF_VERSION, sizeof(u16));
	put(image, 0, sizeof(u32)); /* the offset of what it refers to */
	put(image, image->word_size, sizeof(u8));
	return start;
}

static void put_unit(struct image *image)
{
	size_t start = start_unit(image);

	put_leb128(image, 1);
	put(image, 0, sizeof(u32));
	put_word(image, JIT_ELF_CODE_OFFSET);
	put_word(image, JIT_ELF_CODE_OFFSET + image->elf->code->code.size);
	end_length(image, start);
}

static void put_address_ranges(struct image *image)
{
	size_t start = start_unit(image);

	text__repeat(image->out, '\0', 5); /* no segments, and padding to 16 bytes */
	put_code_range(image);
	text__repeat(image->out, '\0', 2 * image->word_size);
	end_length(image, start);
}

static bool starts_file(const struct jit_line *lines, const struct jit_line *line)
{
	return line == lines || strcmp(line->file ?: "", line[-1].file ?: "") != 0;
}

static void put_line_header(struct image *image)
{
	/* The least instruction, is_stmt, the unused special opcodes, and the operands of others.
	 */
	static const u8 settings[] = { 1, 1, 0, 1, 10, 0, 1, 1, 1, 1, 0, 0, 0, 1 };
	const struct jit_line *lines = image->elf->code->lines;
	size_t start = start_length(image);

	text__append(image->out, settings, sizeof(settings));
	put_string(image, ""); /* no directories */
	array_for_each(line, lines) {
		if (!starts_file(lines, line))
			continue;
		put_string(image, line->file && *line->file ? line->file : "??");
		text__repeat(image->out, '\0', 3); /* its directory, date and size */
	}
	put_string(image, "");
	end_length(image, start);
}

static void put_step(struct image *image, u8 opcode, s64 operand)
{
	put(image, opcode, sizeof(u8));
	put_leb128(image, operand);
}

static void put_lines(struct image *image)
{
	const struct jit_code *code = image->elf->code;
	size_t start = start_length(image);
	s64 number = 1, file = 0;
	u64 offset = 0;

	put(image, DWARF_VERSION, sizeof(u16));
	put_line_header(image);
	put_step(image, 0, 1 + image->word_size);
	put(image, DW_LNE_set_address, sizeof(u8));
	put_word(image, JIT_ELF_CODE_OFFSET);
	array_for_each(line, code->lines) {
		/* Code before the first entry belongs to its line too. */
		u64 next =
			line == code->lines ? 0 : MAX(offset, MIN(line->offset, code->code.size));

		if (starts_file(code->lines, line))
			put_step(image, DW_LNS_set_file, ++file);
		put_step(image, DW_LNS_advance_pc, next - offset);
		put_step(image, DW_LNS_advance_line, line->line - number);
		put(image, DW_LNS_copy, sizeof(u8));
		offset = next;
		number = line->line;
	}
	put_step(image, DW_LNS_advance_pc, code->code.size - offset);
	put_step(image, 0, 1);
	put(image, DW_LNE_end_sequence, sizeof(u8));
	end_length(image, start);
}

static void put_content(struct image *image, enum section_index index)
{
	static void (*const writers[SECTION_COUNT])(struct image *) = {
		[BUILD_ID_NOTE] = put_note,	     [SYMBOLS] = put_symbols,
		[DEBUG_ABBREV] = put_abbreviations,  [DEBUG_INFO] = put_unit,
		[DEBUG_RANGES] = put_address_ranges, [DEBUG_LINE] = put_lines,
	};
	const struct jit_code *code = image->elf->code;
	const struct bytes copied[SECTION_COUNT] = {
		[TEXT] = code->code,
		[EH_FRAME] = code->eh_frame,
		[EH_FRAME_HEADER] = code->eh_frame_header,
	};

	text__append(image->out, copied[index].data, copied[index].size);
	if (writers[index] && (index < DEBUG_ABBREV || code->lines))
		writers[index](image);
	if (index == SYMBOL_NAMES) {
		put_string(image, "");
		put_string(image, image->elf->name);
	}
	for (size_t i = 0; index == SECTION_NAMES && i < SECTION_COUNT; i++)
		put_string(image, kinds[i].name);
}

/* A section without content is inactive, so that no reader tries to use it. */
static void put_section_headers(struct image *image)
{
	size_t name_at = 0;

	for (size_t i = 0; i < SECTION_COUNT; name_at += strlen(kinds[i++].name) + 1) {
		bool is_active = image->sections[i].size;
		const struct section_kind *kind = &kinds[is_active ? i : 0];

		put(image, is_active ? name_at : 0, sizeof(u32));
		put(image, kind->type, sizeof(u32));
		put_word(image, kind->flags);
		put_word(image, kind->flags & SHF_ALLOC ? image->sections[i].offset : 0);
		put_word(image, is_active ? image->sections[i].offset : 0);
		put_word(image, image->sections[i].size);
		put(image, i == SYMBOLS ? SYMBOL_NAMES : 0, sizeof(u32));
		put(image, i == SYMBOLS, sizeof(u32)); /* the first global symbol */
		put_word(image, kind->alignment);
		put_word(image, i == SYMBOLS ? symbol_size(image) : 0);
	}
}

static void put_segment(struct image *image, u32 type, u64 offset, u64 size)
{
	u32 flags = type == PT_LOAD ? PF_R | PF_X : PF_R;

	put(image, size ? type : PT_NULL, sizeof(u32));
	if (!image->elf->is_32_bit)
		put(image, flags, sizeof(u32));
	for (int i = 0; i < 3; i++) /* in the file, in virtual and in physical memory */
		put_word(image, offset);
	put_word(image, size);
	put_word(image, size);
	if (image->elf->is_32_bit)
		put(image, flags, sizeof(u32));
	put_word(image, sizeof(u32));
}

static void put_file_start(struct image *image, u64 section_headers_at)
{
	const struct jit_elf *elf = image->elf;
	size_t header_size = elf->is_32_bit ? sizeof(Elf32_Ehdr) : sizeof(Elf64_Ehdr);
	const u8 identity[EI_NIDENT] = {
		ELFMAG0,
		ELFMAG1,
		ELFMAG2,
		ELFMAG3,
		elf->is_32_bit ? ELFCLASS32 : ELFCLASS64,
		elf->swap != HOST_IS_BIG_ENDIAN ? ELFDATA2MSB : ELFDATA2LSB,
		EV_CURRENT,
	};

	text__append(image->out, identity, sizeof(identity));
	put(image, ET_DYN, sizeof(u16));
	put(image, elf->machine, sizeof(u16));
	put(image, EV_CURRENT, sizeof(u32));
	put_word(image, JIT_ELF_CODE_OFFSET);
	put_word(image, header_size);
	put_word(image, section_headers_at);
	put(image, 0, sizeof(u32));
	put(image, header_size, sizeof(u16));
	put(image, elf->is_32_bit ? sizeof(Elf32_Phdr) : sizeof(Elf64_Phdr), sizeof(u16));
	put(image, PROGRAM_HEADER_COUNT, sizeof(u16));
	put(image, elf->is_32_bit ? sizeof(Elf32_Shdr) : sizeof(Elf64_Shdr), sizeof(u16));
	put(image, SECTION_COUNT, sizeof(u16));
	put(image, SECTION_NAMES, sizeof(u16));
	put_segment(image, PT_LOAD, 0,
		    image->sections[BUILD_ID_NOTE].offset + image->sections[BUILD_ID_NOTE].size);
	put_segment(image, PT_NOTE, image->sections[BUILD_ID_NOTE].offset,
		    image->sections[BUILD_ID_NOTE].size);
	put_segment(image, PT_GNU_EH_FRAME, image->sections[EH_FRAME_HEADER].offset,
		    image->sections[EH_FRAME_HEADER].size);
}

_Static_assert(sizeof(Elf64_Ehdr) + PROGRAM_HEADER_COUNT * sizeof(Elf64_Phdr) <=
		       JIT_ELF_CODE_OFFSET,
	       "the headers come before the code");

void jit_elf__write(const struct jit_elf *elf, struct text *out)
{
	struct image image = { .elf = elf,
			       .out = out,
			       .word_size = elf->is_32_bit ? sizeof(u32) : sizeof(u64) };
	AUTO_TEXT struct text start = { 0 };

	text__repeat(out, '\0', JIT_ELF_CODE_OFFSET);
	for (enum section_index i = TEXT; i < SECTION_COUNT; i++) {
		align(&image, kinds[i].alignment);
		image.sections[i].offset = out->length;
		put_content(&image, i);
		image.sections[i].size = out->length - image.sections[i].offset;
	}
	align(&image, sizeof(u64));

	u64 section_headers_at = out->length;

	put_section_headers(&image);
	image.out = &start;
	put_file_start(&image, section_headers_at);
	memcpy(out->data, start.data, start.length);
}

struct build_id jit_elf__compute_id(const struct jit_elf *elf)
{
	AUTO_TEXT struct text without_id = { 0 };
	u8 id[BUILD_ID_MAX_SIZE];

	jit_elf__write(elf, &without_id);

	XXH128_hash_t hash = XXH3_128bits(without_id.data, without_id.length);

	/* Older perfs take every id to have 20 bytes. */
	store_u64(id, hash.high64, HOST_IS_BIG_ENDIAN);
	store_u64(id + sizeof(u64), hash.low64, HOST_IS_BIG_ENDIAN);
	store_u32(id + 2 * sizeof(u64), without_id.length, HOST_IS_BIG_ENDIAN);
	return build_id__from((struct bytes){ id, sizeof(id) });
}
