#include "util/object/cfi_guard.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

#include "util/base/array.h"
#include "util/base/u64_map.h"
#include "util/object/dwarf_numbers.h"

#define MAX_REGISTER_NUMBER 8191 /* RISC-V's status registers end here */
#define MAX_REMEMBERED_STATES 64

/* r: a register; n: a number; b: a counted block; a: an address; a digit: so many bytes. */
static const char operands[DW_CFA_advance_loc][3] = {
	[DW_CFA_set_loc] = "a",
	[DW_CFA_advance_loc1] = "1",
	[DW_CFA_advance_loc2] = "2",
	[DW_CFA_advance_loc4] = "4",
	[DW_CFA_offset_extended] = "rn",
	[DW_CFA_restore_extended] = "r",
	[DW_CFA_undefined] = "r",
	[DW_CFA_same_value] = "r",
	[DW_CFA_register] = "rn",
	[DW_CFA_def_cfa] = "nn",
	[DW_CFA_def_cfa_register] = "n",
	[DW_CFA_def_cfa_offset] = "n",
	[DW_CFA_def_cfa_expression] = "b",
	[DW_CFA_expression] = "rb",
	[DW_CFA_offset_extended_sf] = "rn",
	[DW_CFA_def_cfa_sf] = "nn",
	[DW_CFA_def_cfa_offset_sf] = "n",
	[DW_CFA_val_offset] = "rn",
	[DW_CFA_val_offset_sf] = "rn",
	[DW_CFA_val_expression] = "rb",
	[DW_CFA_MIPS_advance_loc8] = "8",
	[DW_CFA_GNU_args_size] = "n",
	[DW_CFA_GNU_negative_offset_extended] = "rn",
};

/* What a CIE says about the layout of its FDEs. */
struct layout {
	u8 word_size, encoding;
	bool has_augmentation;
};

static void skip_address(struct cursor *cursor, u8 encoding, u8 word_size)
{
	u8 format = encoding & (DW_EH_PE_signed - 1);

	if (format == DW_EH_PE_uleb128)
		cursor__uleb128(cursor);
	else
		cursor__skip(cursor, format == DW_EH_PE_absptr ? word_size : BIT(format - 1));
}

static bool accepts_instructions(struct cursor cursor, struct layout layout)
{
	size_t remembered = 0;

	while (cursor__left(&cursor) && remembered <= MAX_REMEMBERED_STATES) {
		u8 opcode = *cursor.at++;

		if (opcode >= DW_CFA_advance_loc) {
			if (opcode >= DW_CFA_offset && opcode < DW_CFA_restore)
				cursor__uleb128(&cursor);
			continue;
		}
		remembered += opcode == DW_CFA_remember_state;
		remembered -= opcode == DW_CFA_restore_state && remembered;
		for (const char *kind = operands[opcode]; *kind; kind++) {
			if (*kind == 'n')
				cursor__uleb128(&cursor);
			else if (*kind == 'b')
				cursor__skip(&cursor, cursor__uleb128(&cursor));
			else if (*kind == 'a')
				skip_address(&cursor, layout.encoding, layout.word_size);
			else if (*kind != 'r')
				cursor__skip(&cursor, *kind - '0');
			else if (cursor__uleb128(&cursor) > MAX_REGISTER_NUMBER)
				return false;
		}
	}
	return remembered <= MAX_REMEMBERED_STATES && !cursor.failed;
}

static struct layout layout_of(const Dwarf_CIE *cie, u8 word_size)
{
	struct layout layout = { word_size, DW_EH_PE_absptr, cie->augmentation[0] == 'z' };
	struct cursor data = cursor__over(
		(struct bytes){ cie->augmentation_data, cie->augmentation_data_size }, false);

	for (const char *letter = cie->augmentation; *letter; letter++) {
		u8 encoding = strchr("LPR", *letter) ? cursor__u8(&data) : 0;

		if (*letter == 'P')
			skip_address(&data, encoding, word_size);
		else if (*letter == 'R')
			layout.encoding = encoding;
	}
	return layout;
}

/* `layouts` has one for each CIE so far, by its offset. */
static bool accepts_entry(const Dwarf_CFI_Entry *entry, Dwarf_Off offset, u8 word_size,
			  struct u64_map *layouts)
{
	if (dwarf_cfi_cie_p(entry)) {
		struct layout layout = layout_of(&entry->cie, word_size);
		struct cursor cursor = { .at = entry->cie.initial_instructions,
					 .end = entry->cie.initial_instructions_end };

		u64_map__put(layouts, offset, xmemdup(&layout, sizeof(layout)));
		return cursor.at <= cursor.end && accepts_instructions(cursor, layout);
	}

	const struct layout *layout = u64_map__get(layouts, entry->fde.CIE_pointer);
	struct cursor cursor = { .at = entry->fde.start, .end = entry->fde.end };

	if (!layout || cursor.at > cursor.end)
		return false;
	skip_address(&cursor, layout->encoding, word_size);
	skip_address(&cursor, layout->encoding, word_size);
	if (layout->has_augmentation)
		cursor__skip(&cursor, cursor__uleb128(&cursor));
	return accepts_instructions(cursor, *layout);
}

static void empty_if_discarded(const Dwarf_FDE *fde, u8 word_size, bool swap)
{
	struct cursor cursor = { .at = MIN(fde->start, fde->end), .end = fde->end, .swap = swap };
	u64 start = cursor__uint(&cursor, word_size);
	struct bytes size = cursor__bytes(&cursor, word_size);

	if (is_discarded(start))
		memset((u8 *)size.data, 0, size.size);
}

static bool accepts_section(const struct elf_file *file, const struct elf_section *section,
			    bool is_eh_frame)
{
	Elf_Data data = { .d_buf = (void *)section->bytes.data, .d_size = section->bytes.size };
	u8 word_size = file->is_32_bit ? sizeof(u32) : sizeof(u64);
	struct u64_map layouts = { 0 };
	Dwarf_CFI_Entry entry;
	int result;

	for (Dwarf_Off at = 0, next; !(result = dwarf_next_cfi(file->header.e_ident, &data,
							       is_eh_frame, at, &next, &entry));
	     at = next) {
		if (!is_eh_frame && !dwarf_cfi_cie_p(&entry))
			empty_if_discarded(&entry.fde, word_size, file->swap);
		if (!accepts_entry(&entry, at, word_size, &layouts))
			break;
	}
	u64_map_for_each(known, &layouts)
		free(known->value);
	u64_map__release(&layouts);
	return result > 0;
}

bool cfi_guard__accepts_eh_frame(const struct elf_file *file)
{
	const struct elf_section *section = elf_file__section(file, ".eh_frame");

	/* libdw can still find the rules through a segment. */
	return section ? accepts_section(file, section, true) : !arrlenu(file->sections);
}

bool cfi_guard__prepare_debug_frame(struct elf_file *copy)
{
	const struct elf_section *section = elf_file__section(copy, ".debug_frame");

	return section && accepts_section(copy, section, false);
}
