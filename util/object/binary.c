#include "util/object/binary.h"

#include "util/object/debug_info.h"
#include "util/object/elf_symbols.h"
#include "util/object/once.h"
#include "util/object/unpack.h"

struct binary {
	const struct search *search;
	const char *recorded_path;
	bool demangles;
	struct elf_file *file;
	pthread_mutex_t libelf_lock; /* for the `elf` handles of all the files here */

	struct once debug_file_found;
	struct elf_file *debug_file; /* may be `file`, or NULL */

	struct once symbols_read, stubs_read;
	struct elf_file *mini_debug_file;
	struct symbol_table symbols, stubs;
	bool is_stripped;

	struct once debug_info_read[2]; /* without lines, and with them */
	struct debug_info *debug_info[2];

	struct cfi *eh_frame, *debug_frame;
	bool eh_frame_is_read, debug_frame_is_read;
};

struct binary *binary__new(const struct search *search, const char *recorded_path,
			   const struct build_id *id, struct elf_file *file, bool demangles)
{
	file = file ?: search__debug_file(search, recorded_path, id, NULL);
	if (!file)
		return NULL;

	struct binary *binary = xcalloc(1, sizeof(*binary));

	binary->search = search;
	binary->recorded_path = recorded_path;
	binary->demangles = demangles;
	binary->file = file;
	return binary;
}

void binary__free(struct binary *binary)
{
	if (!binary)
		return;
	cfi__free(binary->eh_frame);
	cfi__free(binary->debug_frame);
	for (size_t i = 0; i < ARRAY_SIZE(binary->debug_info); i++)
		debug_info__free(binary->debug_info[i]);
	symbol_table__release(&binary->symbols);
	symbol_table__release(&binary->stubs);
	elf_file__free(binary->mini_debug_file);
	if (binary->debug_file != binary->file)
		elf_file__free(binary->debug_file);
	elf_file__free(binary->file);
	free(binary);
}

const struct elf_file *binary__file(const struct binary *binary)
{
	return binary->file;
}

static bool has_symtab(const struct elf_file *file)
{
	return file && elf_file__section_of_type(file, SHT_SYMTAB);
}

/* Never NULL: without a separate one, the binary is its own debug file. */
static struct elf_file *debug_file(struct binary *binary)
{
	if (once__begin(&binary->debug_file_found)) {
		struct elf_file *file = binary->file;

		if (!elf_file__has_dwarf(file) || !has_symtab(file))
			binary->debug_file = search__debug_file(
				binary->search, binary->recorded_path, &file->build_id, file);
		binary->debug_file = binary->debug_file ?: file;
		once__end(&binary->debug_file_found);
	}
	return binary->debug_file;
}

/* The file with the fullest symbol table, or NULL. */
static const struct elf_file *symtab_file(struct binary *binary)
{
	const struct elf_section *packed = elf_file__section(binary->file, ".gnu_debugdata");

	if (has_symtab(debug_file(binary)))
		return binary->debug_file;
	if (has_symtab(binary->file))
		return binary->file;
	if (packed)
		binary->mini_debug_file =
			elf_file__new(unpack_file(packed->bytes), binary->file->path);
	return binary->mini_debug_file;
}

static struct symbol_table *symbols(struct binary *binary)
{
	if (once__begin(&binary->symbols_read)) {
		const struct elf_file *source = symtab_file(binary), *file = binary->file;

		pthread_mutex_lock(&binary->libelf_lock);
		if (source)
			elf_symbols__add(&binary->symbols, source, SHT_SYMTAB, file);
		/* A debug file's table is whole, and its versioned names stand unrivalled. */
		elf_symbols__add(&binary->symbols,
				 source && !binary->mini_debug_file ? source : file, SHT_DYNSYM,
				 file);
		pthread_mutex_unlock(&binary->libelf_lock);
		symbol_table__finish(&binary->symbols, binary->demangles);
		binary->is_stripped = !source;
		once__end(&binary->symbols_read);
	}
	return &binary->symbols;
}

static struct symbol_table *stubs(struct binary *binary)
{
	if (once__begin(&binary->stubs_read)) {
		struct symbol_table *targets = symbols(binary);

		pthread_mutex_lock(&binary->libelf_lock);
		plt__read(&binary->stubs, binary->file, targets);
		pthread_mutex_unlock(&binary->libelf_lock);
		once__end(&binary->stubs_read);
	}
	return &binary->stubs;
}

bool binary__is_stripped(struct binary *binary)
{
	symbols(binary);
	return binary->is_stripped;
}

bool binary__find_symbol(struct binary *binary, u64 address, struct symbol *symbol)
{
	const struct elf_section *plt = plt__section_at(binary->file, address);

	if (plt && symbol_table__find(stubs(binary), address, symbol))
		return true;
	/* A symbol that has no size must not reach into the stubs from an earlier section. */
	return symbol_table__find(symbols(binary), address, symbol) &&
	       (!plt || elf_section__holds(plt, symbol->start));
}

u64 binary__address_of(struct binary *binary, const char *name)
{
	return symbol_table__address_of(symbols(binary), name);
}

static struct debug_info *debug_info(struct binary *binary, bool wants_lines)
{
	if (once__begin(&binary->debug_info_read[wants_lines])) {
		binary->debug_info[wants_lines] = debug_info__new(
			binary->search, debug_file(binary), wants_lines, binary->demangles);
		once__end(&binary->debug_info_read[wants_lines]);
	}
	return binary->debug_info[wants_lines];
}

bool binary__try_debug_info(struct binary *binary, bool wants_lines)
{
	if (once__is_busy(&binary->debug_info_read[wants_lines]))
		return false;
	debug_info(binary, wants_lines);
	return true;
}

void binary__source_frames(struct binary *binary, u64 address, bool wants_lines,
			   struct source_frame **frames)
{
	struct debug_info *info = debug_info(binary, wants_lines);

	if (info)
		debug_info__frames(info, address, frames);
}

static const struct frame_rule *find_rule(struct binary *binary, u64 address)
{
	if (!binary->eh_frame_is_read)
		binary->eh_frame = cfi__from_eh_frame(binary->file);
	binary->eh_frame_is_read = true;

	const struct frame_rule *rule = cfi__rule_at(binary->eh_frame, address);

	if (rule)
		return rule;
	if (!binary->debug_frame_is_read)
		binary->debug_frame = cfi__from_debug_frame(binary->file)
					      ?: cfi__from_debug_frame(debug_file(binary));
	binary->debug_frame_is_read = true;
	return cfi__rule_at(binary->debug_frame, address)
		       ?: cfi__implied_rule(binary->eh_frame, binary->recorded_path, address);
}

const struct frame_rule *binary__frame_rule(struct binary *binary, u64 address)
{
	pthread_mutex_lock(&binary->libelf_lock);

	const struct frame_rule *rule = find_rule(binary, address);

	pthread_mutex_unlock(&binary->libelf_lock);
	return rule;
}
