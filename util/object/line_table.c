#include "util/object/line_table.h"

#include <dwarf.h>

#include "util/base/array.h"
#include "util/object/dwarf_numbers.h"
#include "util/object/sort.h"

#define EXTENDED_OPCODE 0

struct line_sequence {
	size_t first_row, row_count;
};

struct line_program {
	struct cursor code;
	u8 instruction_size, line_range, first_special;
	s8 line_base;
	struct bytes operand_counts; /* of the standard opcodes, from 1 on */
	struct line_row row;
	size_t first_row; /* of the current sequence */
};

static const struct line_row initial_row = { .file = 1, .line = 1 };

static bool read_header(struct line_program *program, struct cursor section)
{
	u64 length = cursor__u32(&section);
	size_t offset_size = sizeof(u32);

	if (length == DWARF3_LENGTH_64_BIT) {
		length = cursor__u64(&section);
		offset_size = sizeof(u64);
	}

	struct cursor unit = cursor__over(cursor__bytes(&section, length), section.swap);
	u16 version = cursor__u16(&unit);

	cursor__skip(&unit, version >= 5 ? 2 : 0); /* the sizes of an address and a segment */

	struct cursor header =
		cursor__over(cursor__bytes(&unit, cursor__uint(&unit, offset_size)), unit.swap);

	program->code = unit;
	program->instruction_size = cursor__u8(&header);
	cursor__skip(&header, version >= 4 ? 2 : 1); /* operations a bundle, and is_stmt */
	program->line_base = cursor__u8(&header);
	program->line_range = cursor__u8(&header);
	program->first_special = cursor__u8(&header);
	program->operand_counts = cursor__bytes(&header, (u64)program->first_special - 1);
	return !header.failed && program->line_range;
}

static void end_sequence(struct line_table *table, struct line_program *program)
{
	size_t first = program->first_row, count = arrlenu(table->rows) - first;

	if (count && !is_discarded(table->rows[first].address)) {
		range_table__add(&table->sequence_ranges, table->rows[first].address,
				 program->row.address, arrlenu(table->sequences));
		arrput(table->sequences, ((struct line_sequence){ first, count }));
	}
	program->first_row = arrlenu(table->rows);
	program->row = initial_row;
}

static void run_extended(struct line_table *table, struct line_program *program)
{
	struct cursor *code = &program->code;
	struct cursor body = cursor__over(cursor__bytes(code, cursor__uleb128(code)), code->swap);
	u8 opcode = cursor__u8(&body);
	size_t size = cursor__left(&body);

	if (opcode == DW_LNE_end_sequence)
		end_sequence(table, program);
	else if (opcode == DW_LNE_set_address && (size == sizeof(u32) || size == sizeof(u64)))
		program->row.address = cursor__uint(&body, size);
}

static void advance(struct line_program *program, u64 instructions)
{
	program->row.address += instructions * program->instruction_size;
}

static void run_standard(struct line_table *table, struct line_program *program, u8 opcode)
{
	struct cursor *code = &program->code;

	switch (opcode) {
	case EXTENDED_OPCODE:
		run_extended(table, program);
		break;
	case DW_LNS_copy:
		arrput(table->rows, program->row);
		break;
	case DW_LNS_advance_pc:
		advance(program, cursor__uleb128(code));
		break;
	case DW_LNS_const_add_pc:
		advance(program, (UINT8_MAX - program->first_special) / program->line_range);
		break;
	case DW_LNS_fixed_advance_pc:
		program->row.address += cursor__u16(code);
		break;
	case DW_LNS_advance_line:
		program->row.line += (u32)cursor__sleb128(code);
		break;
	case DW_LNS_set_file:
		program->row.file = cursor__uleb128(code);
		break;
	default:
		for (u8 left = program->operand_counts.data[opcode - 1]; left; left--)
			cursor__uleb128(code);
	}
}

void line_table__read(struct line_table *table, const struct elf_file *file, u64 offset)
{
	const struct elf_section *section = elf_file__section(file, ".debug_line");
	struct cursor cursor =
		cursor__over(section ? section->bytes : (struct bytes){ 0 }, file->swap);
	struct line_program program = { .row = initial_row };

	cursor__skip(&cursor, offset);
	if (!read_header(&program, cursor))
		return;
	while (cursor__left(&program.code)) {
		u8 opcode = cursor__u8(&program.code);

		if (opcode < program.first_special) {
			run_standard(table, &program, opcode);
			continue;
		}
		opcode -= program.first_special;
		advance(&program, opcode / program.line_range);
		program.row.line += program.line_base + opcode % program.line_range;
		arrput(table->rows, program.row);
	}
	range_table__finish(&table->sequence_ranges);
}

const struct line_row *line_table__find(const struct line_table *table, u64 address)
{
	const struct range *range = range_table__find(&table->sequence_ranges, address);

	if (!range)
		return NULL;

	const struct line_sequence *sequence = &table->sequences[range->item];
	const struct line_row *rows = &table->rows[sequence->first_row];
	size_t count = count_up_to_key(rows, sequence->row_count, sizeof(*rows), address);

	return count ? &rows[count - 1] : NULL;
}

void line_table__release(struct line_table *table)
{
	arrfree(table->rows);
	arrfree(table->sequences);
	range_table__release(&table->sequence_ranges);
}
