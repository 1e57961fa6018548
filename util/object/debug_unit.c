#include "util/object/debug_unit.h"

#include <dwarf.h>
#include <sys/stat.h>

#include "util/base/array.h"
#include "util/object/demangle.h"
#include "util/object/dwarf_numbers.h"

#define MAX_NESTING 1024

/* A function, or a call that was inlined into it. */
struct scope {
	Dwarf_Off entry;
	u32 parent; /* the function is first, and its own parent */
	bool is_described;
	const char *name;
	const char *call_file;
	u32 call_line;
};

struct debug_function {
	Dwarf_Off entry;
	struct scope *scopes; /* array; parents first */
	struct range_table scope_ranges;
};

bool add_ranges_of(Dwarf_Die *entry, struct range_table *table, u64 item)
{
	size_t before = arrlenu(table->ranges);
	Dwarf_Addr base, start, end;

	if (!dwarf_hasattr(entry, DW_AT_low_pc) && !dwarf_hasattr(entry, DW_AT_ranges))
		return false;
	for (ptrdiff_t next = 0; (next = dwarf_ranges(entry, next, &base, &start, &end)) > 0;)
		if (!is_discarded(start))
			range_table__add(table, start, end, item);
	return arrlenu(table->ranges) > before;
}

/* Says whether to visit the entry's children, and may change the `scope` that they get. */
typedef bool visit_fn(void *context, Dwarf_Die *entry, u32 *scope);

/*
 * Returns the address of the null entry that ends the children, if it is known. Going on from
 * there spares libdw a second pass over them to find the parent's sibling.
 */
static u8 *visit_children(Dwarf_Die *parent, visit_fn *visit, void *context, u32 scope,
			  unsigned int depth)
{
	Dwarf_Die entry;

	if (depth > MAX_NESTING || dwarf_child(parent, &entry))
		return NULL;
	for (;;) {
		u32 inner = scope;
		u8 *end = visit(context, &entry, &inner)
				  ? visit_children(&entry, visit, context, inner, depth + 1)
				  : NULL;
		Dwarf_Die next = { 0 };

		if (end && !*end) {
			if (!dwarf_die_addr_die(dwarf_cu_getdwarf(entry.cu), end + 1, &next) ||
			    next.cu != entry.cu)
				return NULL;
			if (!end[1])
				return end + 1;
		} else {
			int result = dwarf_siblingof(&entry, &next);

			if (result)
				return result > 0 ? next.addr : NULL;
		}
		entry = next;
	}
}

static bool visit_for_functions(void *context, Dwarf_Die *entry, u32 *scope)
{
	struct debug_unit *unit = context;
	int tag = dwarf_tag(entry);

	(void)scope;
	if (tag == DW_TAG_subprogram &&
	    add_ranges_of(entry, &unit->function_ranges, arrlenu(unit->functions)))
		arrput(unit->functions,
		       ((struct debug_function){ .entry = dwarf_dieoffset(entry) }));
	return tag == DW_TAG_namespace || tag == DW_TAG_module || unit->indexed == INDEXED_WHOLE;
}

static bool visit_for_calls(void *context, Dwarf_Die *entry, u32 *scope)
{
	struct debug_function *function = context;

	switch (dwarf_tag(entry)) {
	case DW_TAG_inlined_subroutine:
		add_ranges_of(entry, &function->scope_ranges, arrlenu(function->scopes));
		arrput(function->scopes,
		       ((struct scope){ .entry = dwarf_dieoffset(entry), .parent = *scope }));
		*scope = arrlenu(function->scopes) - 1;
		return true;
	case DW_TAG_lexical_block:
	case DW_TAG_try_block:
	case DW_TAG_catch_block:
		return true;
	default:
		return false;
	}
}

static void forget_functions(struct debug_unit *unit)
{
	array_for_each(function, unit->functions) {
		arrfree(function->scopes);
		range_table__release(&function->scope_ranges);
	}
	arrfree(unit->functions);
	range_table__release(&unit->function_ranges);
}

void debug_unit__release(struct debug_unit *unit)
{
	forget_functions(unit);
	line_table__release(&unit->lines);
}

/* Few functions are defined inside a type or another function, so those are searched last. */
static struct debug_function *find_function(struct debug_unit *unit, Dwarf_Die *root, u64 address)
{
	const struct range *range;

	while (!(range = range_table__find(&unit->function_ranges, address))) {
		if (unit->indexed == INDEXED_WHOLE)
			return NULL;
		forget_functions(unit);
		unit->indexed++;
		visit_children(root, visit_for_functions, unit, 0, 0);
		range_table__finish(&unit->function_ranges);
	}
	return &unit->functions[range->item];
}

static u32 innermost_scope(struct debug_function *function, Dwarf *dwarf, u64 address)
{
	Dwarf_Die entry;

	if (!function->scopes) {
		arrput(function->scopes, ((struct scope){ .entry = function->entry }));
		if (dwarf_offdie(dwarf, function->entry, &entry))
			visit_children(&entry, visit_for_calls, function, 0, 0);
		range_table__finish(&function->scope_ranges);
	}

	const struct range *range = range_table__find(&function->scope_ranges, address);

	return range ? range->item : 0;
}

static const char *string_of(Dwarf_Die *entry, unsigned int name)
{
	Dwarf_Attribute attribute;

	return dwarf_formstring(dwarf_attr_integrate(entry, name, &attribute));
}

static const char *function_name(struct debug_reader *reader, Dwarf_Die *entry)
{
	const char *name = string_of(entry, DW_AT_linkage_name);

	name = name ?: string_of(entry, DW_AT_MIPS_linkage_name);
	name = name ?: string_of(entry, DW_AT_name);
	if (!name || !reader->demangles)
		return name;

	const char *readable = u64_map__get(&reader->names, (uintptr_t)name);

	if (!readable) {
		readable = demangle(name, &reader->strings);
		u64_map__put(&reader->names, (uintptr_t)name, (void *)readable);
	}
	return readable;
}

/* libdw joins a file to its folder, but not that folder to the compiler's. */
static const char *full_path(struct debug_reader *reader, Dwarf_Die *root, const char *file)
{
	if (!file || *file == '/')
		return file;

	const char *known = u64_map__get(&reader->paths, (uintptr_t)file);

	if (known)
		return known;

	const char *folder = string_of(root, DW_AT_comp_dir);

	if (!folder || (!strncmp(file, folder, strlen(folder)) && file[strlen(folder)] == '/'))
		return file;

	AUTO_FREE char *joined = xasprintf("%s/%s", folder, file);
	char *kept = arena__strdup(&reader->strings, joined);

	u64_map__put(&reader->paths, (uintptr_t)file, kept);
	return kept;
}

static const char *path_of_file(struct debug_reader *reader, Dwarf_Die *root, u64 index)
{
	Dwarf_Files *files;

	if (dwarf_getsrcfiles(root, &files, NULL))
		return NULL;
	return full_path(reader, root, dwarf_filesrc(files, index, NULL, NULL));
}

static void describe(struct scope *scope, struct debug_reader *reader, Dwarf_Die *root,
		     Dwarf *dwarf)
{
	Dwarf_Attribute attribute;
	Dwarf_Word number;
	Dwarf_Die entry;

	scope->is_described = true;
	if (!dwarf_offdie(dwarf, scope->entry, &entry))
		return;
	scope->name = function_name(reader, &entry);
	if (!reader->wants_lines)
		return;
	if (!dwarf_formudata(dwarf_attr(&entry, DW_AT_call_line, &attribute), &number))
		scope->call_line = number;
	if (!dwarf_formudata(dwarf_attr(&entry, DW_AT_call_file, &attribute), &number))
		scope->call_file = path_of_file(reader, root, number);
}

static struct source_frame line_at(struct debug_unit *unit, struct debug_reader *reader,
				   Dwarf_Die *root, u64 address)
{
	Dwarf_Attribute attribute;
	Dwarf_Word offset;

	if (reader->wants_lines && !unit->lines_are_read &&
	    !dwarf_formudata(dwarf_attr(root, DW_AT_stmt_list, &attribute), &offset))
		line_table__read(&unit->lines, reader->file, offset);
	unit->lines_are_read = true;

	const struct line_row *row = line_table__find(&unit->lines, address);

	if (!row)
		return (struct source_frame){ 0 };
	return (struct source_frame){ .file = path_of_file(reader, root, row->file),
				      .line = row->line };
}

/* libdw would open whatever the unit names, a FIFO or a device too. */
static bool names_regular_file(Dwarf_Die *skeleton)
{
	const char *name =
		string_of(skeleton, DW_AT_dwo_name) ?: string_of(skeleton, DW_AT_GNU_dwo_name);
	const char *folder = string_of(skeleton, DW_AT_comp_dir);
	struct stat status;

	if (!name)
		return false;

	AUTO_FREE char *path = xasprintf("%s/%s", *name == '/' ? "" : folder ?: "", name);

	return !stat(path, &status) && S_ISREG(status.st_mode);
}

/* The root of the tree that has the functions, which split DWARF keeps in a .dwo file. */
static Dwarf_Die tree_of(struct debug_reader *reader, Dwarf_Die *root)
{
	Dwarf_Die split = { 0 };
	u8 type;

	if (dwarf_cu_info(root->cu, NULL, &type, NULL, NULL, NULL, NULL, NULL) ||
	    type != DW_UT_skeleton)
		return *root;

	Dwarf_Die *known = u64_map__get(&reader->trees, (uintptr_t)root->addr);

	if (known)
		return *known;
	if (names_regular_file(root))
		dwarf_cu_info(root->cu, NULL, NULL, NULL, &split, NULL, NULL, NULL);
	known = arena__copy(&reader->strings, split.addr ? &split : root, sizeof(split));
	u64_map__put(&reader->trees, (uintptr_t)root->addr, known);
	return *known;
}

static void add_frames(struct debug_unit *unit, struct debug_reader *reader, Dwarf_Die *root,
		       u64 address, struct source_frame **frames)
{
	struct source_frame frame = line_at(unit, reader, root, address);
	Dwarf_Die tree = tree_of(reader, root);
	Dwarf *dwarf = dwarf_cu_getdwarf(tree.cu);
	struct debug_function *function = find_function(unit, &tree, address);

	if (!function) {
		if (frame.file)
			arrput(*frames, frame);
		return;
	}
	for (u32 index = innermost_scope(function, dwarf, address);;) {
		struct scope *scope = &function->scopes[index];

		if (!scope->is_described)
			describe(scope, reader, root, dwarf);
		frame.function = scope->name;
		arrput(*frames, frame);
		if (!index)
			return;
		frame = (struct source_frame){ .file = scope->call_file, .line = scope->call_line };
		index = scope->parent;
	}
}

void debug_unit__frames(struct debug_unit *unit, struct debug_reader *reader, u64 address,
			struct source_frame **frames)
{
	Dwarf_Die root;

	if (!dwarf_offdie(reader->dwarf, unit->root, &root))
		return;
	pthread_mutex_lock(&unit->lock);
	add_frames(unit, reader, &root, address, frames);
	pthread_mutex_unlock(&unit->lock);
}
