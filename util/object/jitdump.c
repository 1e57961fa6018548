#include "util/object/jitdump.h"

#include "util/base/cursor.h"
#include "util/base/u64_map.h"
#include "util/object/cfi.h"
#include "util/object/debug_image.h"
#include "util/object/sort.h"

#define JITDUMP_MAGIC 0x4a695444
#define FLAG_CYCLES BIT(0)
#define RECORD_HEADER_SIZE 16
#define EH_FRAME_ALIGNMENT 8

enum {
	RECORD_LOAD,
	RECORD_MOVE,
	RECORD_LINES,
	RECORD_CLOSE,
	RECORD_UNWINDING
};

struct jitdump_reader {
	struct jitdump *dump;
	struct bytes unwinding;	 /* for the next load */
	struct u64_map by_index; /* a function's position in the array, plus one */
	struct bytes lines;	 /* for the next load, if that is at `lines_address` */
	u64 lines_address;
};

static void skip_task_and_vma(struct cursor *body)
{
	cursor__skip(body, 2 * sizeof(u32) + sizeof(u64));
}

static void take_load(struct jitdump_reader *reader, u64 time, struct cursor body)
{
	struct jitdump *dump = reader->dump;

	skip_task_and_vma(&body);

	u64 address = cursor__u64(&body), size = cursor__u64(&body), index = cursor__u64(&body);
	const char *name = cursor__string(&body);
	struct jit_function function = { body.at - dump->file.data, size, address, index,
					 .unwinding = reader->unwinding };

	if (!cursor__holds(&body, size, 1) || body.failed || !size)
		return;
	if (reader->lines_address == address)
		function.lines = reader->lines;
	reader->lines = reader->unwinding = (struct bytes){ 0 };
	arrput(dump->functions, function);
	arrput(dump->loads, ((struct jit_load){ time, address, size, function.offset }));
	symbol_table__add(
		&dump->symbols,
		(struct symbol_entry){ .start = function.offset, .name = name, .size = size });
	u64_map__put(&reader->by_index, index, (void *)(uintptr_t)arrlenu(dump->functions));
}

static void take_move(struct jitdump_reader *reader, u64 time, struct cursor body)
{
	skip_task_and_vma(&body);
	cursor__skip(&body, sizeof(u64)); /* the old address */

	u64 address = cursor__u64(&body), size = cursor__u64(&body);
	uintptr_t position = (uintptr_t)u64_map__get(&reader->by_index, cursor__u64(&body));

	if (body.failed || !position || !size)
		return;

	const struct jit_function *function = &reader->dump->functions[position - 1];
	struct jit_load load = { time, address, MIN(size, function->size), function->offset };

	arrput(reader->dump->loads, load);
}

static void take_lines(struct jitdump_reader *reader, struct cursor body)
{
	reader->lines_address = cursor__u64(&body);
	cursor__skip(&body, sizeof(u64)); /* the count, which the record's size implies */
	reader->lines = cursor__rest(&body);
}

static void read_records(struct jitdump_reader *reader, struct cursor cursor)
{
	for (;;) {
		u32 kind = cursor__u32(&cursor);
		u64 size = cursor__u32(&cursor), time = cursor__u64(&cursor);
		struct cursor body = cursor__over(cursor__bytes(&cursor, size - RECORD_HEADER_SIZE),
						  cursor.swap);

		if (cursor.failed)
			return;
		if (kind == RECORD_LOAD)
			take_load(reader, time, body);
		else if (kind == RECORD_MOVE)
			take_move(reader, time, body);
		else if (kind == RECORD_LINES)
			take_lines(reader, body);
		else if (kind == RECORD_UNWINDING)
			reader->unwinding = cursor__rest(&body);
	}
}

struct jitdump *jitdump__read(struct bytes file, bool demangles)
{
	struct cursor cursor = cursor__over(file, false);
	u32 magic = cursor__u32(&cursor);

	cursor.swap = magic != JITDUMP_MAGIC;
	cursor__skip(&cursor, sizeof(u32)); /* the version */

	u64 header_size = cursor__u32(&cursor);
	u32 elf_machine = cursor__u32(&cursor);

	cursor__skip(&cursor, 2 * sizeof(u32) + sizeof(u64)); /* padding, pid and time */

	u64 flags = cursor__u64(&cursor);

	cursor__skip(&cursor, header_size - (file.size - cursor__left(&cursor)));
	if (cursor.failed || (cursor.swap && __builtin_bswap32(magic) != JITDUMP_MAGIC))
		return NULL;

	struct jitdump *dump = xcalloc(1, sizeof(*dump));
	struct jitdump_reader reader = { .dump = dump };

	dump->file = file;
	dump->elf_machine = elf_machine;
	dump->swap = cursor.swap;
	dump->in_cycles = flags & FLAG_CYCLES;
	read_records(&reader, cursor);
	u64_map__release(&reader.by_index);
	array_sort_by_key(dump->loads);
	symbol_table__finish(&dump->symbols, demangles);
	return dump;
}

static void read_lines(const struct jitdump *dump, const struct jit_function *function,
		       struct jit_line **lines)
{
	struct cursor cursor = cursor__over(function->lines, dump->swap);
	struct jit_line line = { .file = "" };

	for (;;) {
		line.offset = cursor__u64(&cursor) - function->address;
		line.line = cursor__u32(&cursor);
		cursor__skip(&cursor, sizeof(u32)); /* the column */

		const char *file = cursor__string(&cursor);

		if (cursor.failed)
			return;
		if (strcmp(file, "\xff") != 0) /* which repeats the previous name */
			line.file = file;
		arrput(*lines, line);
	}
}

static void read_unwinding(const struct jitdump *dump, const struct jit_function *function,
			   struct jit_code *code)
{
	struct cursor cursor = cursor__over(function->unwinding, dump->swap);
	u64 size = cursor__u64(&cursor), header_size = cursor__u64(&cursor);
	bool is_mapped = cursor__u64(&cursor);
	struct bytes eh_frame = cursor__bytes(&cursor, size - header_size);
	struct bytes header = cursor__bytes(&cursor, header_size);

	if (cursor.failed || !is_mapped)
		return;
	code->eh_frame = eh_frame;
	code->eh_frame_header = header;
}

bool jitdump__code(const struct jitdump *dump, u64 offset, struct jit_code *code)
{
	size_t count = array_count_up_to_key(dump->functions, offset);
	const struct jit_function *function = count ? &dump->functions[count - 1] : NULL;

	if (!function || offset - function->offset >= function->size)
		return false;
	*code = (struct jit_code){
		.offset = function->offset,
		.index = function->index,
		.code = { dump->file.data + function->offset, function->size },
	};
	read_unwinding(dump, function, code);
	read_lines(dump, function, &code->lines);
	return true;
}

bool jitdump__find_line(const struct jitdump *dump, u64 offset, struct source_frame *frame)
{
	struct jit_code code;
	size_t at = 0;

	if (!jitdump__code(dump, offset, &code) || !code.lines)
		return false;
	/* Code before the first entry belongs to its line too. */
	while (at + 1 < arrlenu(code.lines) && code.lines[at + 1].offset <= offset - code.offset)
		at++;
	frame->file = code.lines[at].file;
	frame->line = code.lines[at].line;
	arrfree(code.lines);
	return true;
}

const struct frame_rule *jitdump__frame_rule(struct jitdump *dump, u64 offset)
{
	struct jit_code code = { 0 };

	jitdump__code(dump, offset, &code);
	arrfree(code.lines);
	if (!code.eh_frame.size)
		return NULL;

	struct elf_file *file = eh_frame_image(
		code.eh_frame, code.offset + ALIGN_UP(code.code.size, EH_FRAME_ALIGNMENT),
		dump->elf_machine, dump->swap);

	if (!file)
		return NULL;

	struct cfi *cfi = cfi__from_eh_frame(file);
	const struct frame_rule *rule = cfi__rule_at(cfi, offset);

	if (rule) {
		pthread_mutex_lock(&dump->rules_lock);
		rule = (const void *)bytes_map__intern(&dump->rules, rule, frame_rule__size(rule))
			       ->key;
		pthread_mutex_unlock(&dump->rules_lock);
	}
	cfi__free(cfi);
	elf_file__free(file);
	return rule;
}

void jitdump__free(struct jitdump *dump)
{
	if (!dump)
		return;
	arrfree(dump->functions);
	arrfree(dump->loads);
	bytes_map__release(&dump->rules);
	symbol_table__release(&dump->symbols);
	free(dump);
}
