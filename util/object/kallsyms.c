#include "util/object/kallsyms.h"

#include <elf.h>

#include "util/object/lines.h"

/* A distribution's kernel has about this many. Room that stays untouched costs nothing. */
#define EXPECTED_SYMBOLS (256 * KIB)

static bool is_function(u8 letter)
{
	return letter == 't' || letter == 'T' || letter == 'w' || letter == 'W';
}

static bool is_variable(u8 letter)
{
	return letter == 'd' || letter == 'D' || letter == 'b' || letter == 'B';
}

/* Assemblers' local labels and mapping symbols. */
static bool is_noise(struct bytes name)
{
	return !name.size || name.data[0] == '$' ||
	       (name.size >= 2 && (!memcmp(name.data, ".L", 2) || !memcmp(name.data, "L0", 2)));
}

static struct symbol_table *module_table(struct kallsyms *kallsyms, struct bytes tag, u64 address,
					 u8 letter)
{
	struct bytes_map_entry *slot = bytes_map__intern(&kallsyms->modules, tag.data, tag.size);
	struct kallsyms_module *module = slot->value;

	if (!module) {
		module = slot->value = xcalloc(1, sizeof(*module));
		module->code_start = UINT64_MAX;
	}
	if (is_function(letter))
		module->code_start = MIN(module->code_start, address);
	return &module->symbols;
}

/* "ADDRESS LETTER NAME", and for a module a tab and "[MODULE]". */
static void take_line(void *context, struct cursor line)
{
	struct kallsyms *kallsyms = context;
	u64 address = lines__hex_field(&line);
	u8 letter = cursor__u8(&line);

	if (cursor__u8(&line) != ' ' || !(is_function(letter) || is_variable(letter)))
		return;

	const u8 *tab = memchr(line.at, '\t', cursor__left(&line));
	struct bytes name = cursor__bytes(&line, (tab ?: line.end) - line.at);
	struct symbol_table *table = &kallsyms->kernel;

	kallsyms->is_masked |= !address;
	if (!address || is_noise(name))
		return;
	if (tab) {
		cursor__skip(&line, 1);
		table = module_table(kallsyms, cursor__rest(&line), address, letter);
	}

	const char *kept =
		arena__string(&kallsyms->modules.arena, (const char *)name.data, name.size);
	u8 binding = letter == 'W' ? STB_WEAK : letter >= 'a' ? STB_LOCAL : STB_GLOBAL;

	symbol_table__add(
		table, (struct symbol_entry){ address, kept,
					      .type = is_function(letter) ? STT_FUNC : STT_OBJECT,
					      .binding = binding });
}

struct kallsyms *kallsyms__read(int fd, bool demangles)
{
	struct kallsyms *kallsyms = xcalloc(1, sizeof(*kallsyms));

	arrsetcap(kallsyms->kernel.entries, EXPECTED_SYMBOLS);
	lines__read(fd, take_line, kallsyms);
	kallsyms->is_masked &= !arrlenu(kallsyms->kernel.entries);
	symbol_table__finish(&kallsyms->kernel, demangles);
	array_for_each(slot, kallsyms->modules.entries) {
		struct kallsyms_module *module = (*slot)->value;

		symbol_table__finish(&module->symbols, demangles);
	}
	return kallsyms;
}

struct kallsyms_module *kallsyms__module(const struct kallsyms *kallsyms, const char *tag)
{
	struct bytes_map_entry *slot = bytes_map__find(&kallsyms->modules, tag, strlen(tag));

	return slot ? slot->value : NULL;
}

void kallsyms__free(struct kallsyms *kallsyms)
{
	if (!kallsyms)
		return;
	array_for_each(slot, kallsyms->modules.entries) {
		struct kallsyms_module *module = (*slot)->value;

		symbol_table__release(&module->symbols);
		free(module);
	}
	bytes_map__release(&kallsyms->modules);
	symbol_table__release(&kallsyms->kernel);
	free(kallsyms);
}
