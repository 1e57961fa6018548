/* Opens a dso on first use, and puts each question to the source that it turned out to have. */
#include <unistd.h>

#include "util/base/cursor.h"
#include "util/object/host.h"
#include "util/object/store.h"

#define MAX_KERNEL_SIZE (512 * MIB)

/* The running kernel's vdso stands in only if it is the same one. */
static struct elf_file *running_vdso(const struct dso *dso)
{
	const struct dso_identity *identity = &dso->identity;
	const struct dso_store *store = dso->content->store;
	const struct dso *kernel = store->kernel;
	struct build_id kernel_id = kernel ? kernel->identity.build_id : (struct build_id){ 0 };
	struct elf_file *file = search__has_symfs(&store->search) ? NULL : host__vdso();

	if (file && (identity->build_id.size
			     ? build_id__equal(&identity->build_id, &file->build_id)
			     : identity->is_32_bit == file->is_32_bit &&
				       host__runs_kernel(&store->search.origin, &kernel_id)))
		return file;
	elf_file__free(file);
	return NULL;
}

/* One file has several identities if some were mapped before the recording began. Read it once. */
static void share_binary(struct dso *dso)
{
	struct dso_content *content = dso->content;
	struct dso_store *store = content->store;
	const struct elf_file *file = binary__file(content->binary);
	AUTO_TEXT struct text key = { 0 };

	text__append(&key, &file->build_id, sizeof(file->build_id));
	text__printf(&key, "%s%c%s", dso->identity.name, '\0', file->path);
	pthread_mutex_lock(&store->lock);

	struct bytes_map_entry *entry = bytes_map__intern(&store->binaries, key.data, key.length);

	if (entry->value)
		binary__free(content->binary);
	content->binary = entry->value = entry->value ?: content->binary;
	content->shares_binary = true;
	pthread_mutex_unlock(&store->lock);
}

static void open_binary(struct dso *dso)
{
	const struct dso_identity *identity = &dso->identity;
	struct dso_content *content = dso->content;
	const struct search *search = &content->store->search;

	if (search__has_successors_id(search, identity)) {
		content->problem = DSO_CHANGED;
		return;
	}

	struct elf_file *file = identity->kind == DSO_VDSO ? running_vdso(dso) : NULL;

	file = file ?: search__binary(search, identity, &content->problem);
	content->binary = binary__new(search, identity->name, &identity->build_id, file,
				      search->options.demangle);
	if (!content->binary)
		return;
	content->problem = DSO_USABLE;
	share_binary(dso);
}

static void open_jit_file(struct dso *dso)
{
	struct dso_content *content = dso->content;
	const struct search *search = &content->store->search;
	struct stat status;
	int fd = search__jit_file(search, &dso->identity, &status);

	if (fd < 0) {
		content->problem = DSO_MISSING;
		return;
	}
	if (dso->identity.kind == DSO_PERF_MAP) {
		content->perf_map = perf_map__read(fd);
	} else {
		content->jitdump_file = mapped__file(fd, &status);
		content->jitdump = jitdump__read(mapped__bytes(content->jitdump_file),
						 search->options.demangle);
		/* CPython leaves the machine out. */
		if (content->jitdump && !content->jitdump->elf_machine && search->origin.arch)
			content->jitdump->elf_machine = search->origin.arch->elf_machine;
		content->problem = content->jitdump ? DSO_USABLE : DSO_UNREADABLE;
	}
	close(fd);
}

static struct dso_content *content_of(struct dso *dso)
{
	static void (*const openers[])(struct dso *) = {
		[DSO_FILE] = open_binary,      [DSO_VDSO] = open_binary,
		[DSO_JITDUMP] = open_jit_file, [DSO_PERF_MAP] = open_jit_file,
		[DSO_KERNEL] = kernel__open,   [DSO_MODULE] = module__open,
	};

	if (once__begin(&dso->content->opened)) {
		if (openers[dso->identity.kind])
			openers[dso->identity.kind](dso);
		once__end(&dso->content->opened);
	}
	return dso->content;
}

/* Turns an offset into the address that the dso's source knows it by. */
static bool source_address(struct dso *dso, u64 offset, u64 *address)
{
	struct dso_content *content = content_of(dso);
	enum dso_kind kind = dso->identity.kind;

	if (content->binary && (kind == DSO_FILE || kind == DSO_VDSO))
		return elf_file__address_at(binary__file(content->binary), offset, address);
	*address = offset - content->slide;
	return true;
}

static bool find_by_address(struct dso *dso, u64 address, struct symbol *symbol)
{
	const struct dso_identity *identity = &dso->identity;
	struct dso_content *content = dso->content;

	if (content->binary)
		return binary__find_symbol(content->binary, address, symbol);
	if (content->kallsyms)
		return symbol_table__find(content->kallsyms, address, symbol);
	if (content->perf_map)
		return perf_map__find(content->perf_map, address, symbol);
	if (content->jitdump)
		return symbol_table__find(&content->jitdump->symbols, address, symbol);
	if (identity->kind != DSO_KSYMBOL || address - identity->address >= identity->size)
		return false;
	*symbol = (struct symbol){ identity->name, identity->address,
				   identity->address + identity->size };
	return true;
}

bool dso__find_symbol(struct dso *dso, u64 offset, struct symbol *symbol)
{
	struct symbol found;
	u64 address;

	if (!source_address(dso, offset, &address) || !find_by_address(dso, address, &found))
		return false;
	*symbol = (struct symbol){ found.name, found.start + (offset - address),
				   found.end + (offset - address) };
	return true;
}

void dso__expect(struct dso *dso)
{
	struct dso_content *content = dso->content;

	if (dso->identity.kind != DSO_FILE || content->is_expected ||
	    atomic_exchange(&content->is_expected, true))
		return;
	pthread_mutex_lock(&content->store->lock);
	arrput(content->store->expected, dso);
	pthread_mutex_unlock(&content->store->lock);
}

/*
 * Workers meet the same files in the same order, and unpacking one's debug information is slow.
 * Whoever comes second takes another file meanwhile. False if there is none.
 */
static bool read_ahead(struct dso_store *store, bool wants_lines)
{
	pthread_mutex_lock(&store->lock);

	struct dso *dso = arrlenu(store->expected) ? arrpop(store->expected) : NULL;

	pthread_mutex_unlock(&store->lock);
	if (dso && content_of(dso)->binary)
		binary__try_debug_info(dso->content->binary, wants_lines);
	return dso;
}

static void add_frames(struct dso *dso, u64 offset, bool wants_lines, struct source_frame **frames)
{
	struct dso_content *content = content_of(dso);
	struct source_frame frame = { 0 };
	struct symbol symbol;
	u64 address;

	if (content->binary && source_address(dso, offset, &address)) {
		while (!binary__try_debug_info(content->binary, wants_lines) &&
		       read_ahead(content->store, wants_lines))
			continue;
		binary__source_frames(content->binary, address, wants_lines, frames);
	}
	if (content->jitdump && wants_lines && dso__find_symbol(dso, offset, &symbol) &&
	    jitdump__find_line(content->jitdump, offset, &frame)) {
		frame.function = symbol.name;
		arrput(*frames, frame);
	}
}

void dso__source_frames(struct dso *dso, u64 offset, struct source_frame **frames)
{
	add_frames(dso, offset, true, frames);
}

void dso__inline_frames(struct dso *dso, u64 offset, struct source_frame **frames)
{
	add_frames(dso, offset, false, frames);
}

const struct frame_rule *dso__frame_rule(struct dso *dso, u64 offset)
{
	enum dso_kind kind = dso->identity.kind;
	u64 address;

	if (kind == DSO_JITDUMP && content_of(dso)->jitdump)
		return jitdump__frame_rule(dso->content->jitdump, offset);
	if ((kind != DSO_FILE && kind != DSO_VDSO) || !content_of(dso)->binary ||
	    !source_address(dso, offset, &address))
		return NULL;
	return binary__frame_rule(dso->content->binary, address);
}

struct bytes dso__code(struct dso *dso, u64 offset)
{
	struct dso_content *content = content_of(dso);
	struct mapped file =
		dso__has_code(dso) ? binary__file(content->binary)->image : content->jitdump_file;
	struct cursor cursor = cursor__over(mapped__bytes(file), false);

	cursor__skip(&cursor, offset);
	return cursor__rest(&cursor);
}

bool dso__has_code(struct dso *dso)
{
	struct binary *binary = content_of(dso)->binary;

	return binary && binary__file(binary)->has_code;
}

enum dso_problem dso__problem(struct dso *dso)
{
	struct dso_content *content = content_of(dso);

	if (content->binary && binary__is_stripped(content->binary))
		return DSO_STRIPPED;
	return content->problem;
}

bool dso__is_kallsyms(struct dso *dso)
{
	return dso->identity.kind == DSO_KERNEL && content_of(dso)->kallsyms;
}

struct dso *dso__kernel_beyond_text(const struct dso *any, u64 address)
{
	struct dso *kernel = any->content->store->kernel;
	struct symbol symbol;

	if (!kernel || address - kernel->identity.address >= MAX_KERNEL_SIZE)
		return NULL;
	return dso__find_symbol(kernel, address, &symbol) ? kernel : NULL;
}

struct build_id dso__build_id(struct dso *dso)
{
	enum dso_kind kind = dso->identity.kind;

	if (dso->identity.build_id.size || (kind != DSO_FILE && kind != DSO_VDSO) ||
	    !content_of(dso)->binary)
		return dso->identity.build_id;
	return binary__file(dso->content->binary)->build_id;
}

struct jit_loads dso__jit_loads(struct dso *dso)
{
	const struct jitdump *dump =
		dso->identity.kind == DSO_JITDUMP ? content_of(dso)->jitdump : NULL;

	if (!dump)
		return (struct jit_loads){ 0 };
	return (struct jit_loads){ dump->loads, arrlenu(dump->loads), dump->in_cycles };
}

bool dso__jit_code(struct dso *dso, u64 offset, struct jit_code *code)
{
	return dso->identity.kind == DSO_JITDUMP && content_of(dso)->jitdump &&
	       jitdump__code(dso->content->jitdump, offset, code);
}
