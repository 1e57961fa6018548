#include "util/object/debug_info.h"

#include "util/base/array.h"
#include "util/object/debug_image.h"
#include "util/object/debug_unit.h"
#include "util/object/dwarf_numbers.h"

struct debug_info {
	bool wants_lines, demangles;
	struct debug_image image, shared_image;
	struct elf_file *shared_file;
	struct debug_unit *units; /* array */
	struct range_table unit_ranges;

	pthread_mutex_t lock;
	struct debug_reader **idle_readers; /* array */
};

static struct debug_reader *take_reader(struct debug_info *info)
{
	pthread_mutex_lock(&info->lock);

	struct debug_reader *reader =
		arrlenu(info->idle_readers) ? arrpop(info->idle_readers) : NULL;

	pthread_mutex_unlock(&info->lock);
	if (reader)
		return reader;
	reader = xcalloc(1, sizeof(*reader));
	reader->wants_lines = info->wants_lines;
	reader->demangles = info->demangles;
	reader->file = info->image.file;
	reader->dwarf = debug_image__open(&info->image);
	reader->shared = debug_image__open(&info->shared_image);
	if (reader->dwarf && reader->shared)
		dwarf_setalt(reader->dwarf, reader->shared);
	return reader;
}

static void return_reader(struct debug_info *info, struct debug_reader *reader)
{
	pthread_mutex_lock(&info->lock);
	arrput(info->idle_readers, reader);
	pthread_mutex_unlock(&info->lock);
}

static void free_reader(struct debug_reader *reader)
{
	debug_image__close(reader->dwarf);
	debug_image__close(reader->shared);
	u64_map__release(&reader->names);
	u64_map__release(&reader->paths);
	u64_map__release(&reader->trees);
	arena__release(&reader->strings);
	free(reader);
}

/* Several units claim a function that the linker merged. It kept the first one's code. */
static u64 item_of_unit(size_t index)
{
	return ~(u64)index;
}

/* Maps a unit's offset to its set in .debug_aranges, from the address size on. */
static void find_range_sets(const struct elf_file *file, struct bytes_map *sets)
{
	const struct elf_section *section = elf_file__section(file, ".debug_aranges");
	struct cursor cursor =
		cursor__over(section ? section->bytes : (struct bytes){ 0 }, file->swap);

	while (cursor__left(&cursor)) {
		struct cursor set =
			cursor__over(cursor__bytes(&cursor, cursor__u32(&cursor)), file->swap);
		u16 version = cursor__u16(&set);
		u64 unit = cursor__u32(&set);

		if (version == 2 && !set.failed)
			bytes_map__intern(sets, &unit, sizeof(unit))->value =
				arena__copy(&sets->arena, &set, sizeof(set));
	}
}

static bool add_range_set(struct cursor set, struct range_table *table, u64 item)
{
	enum {
		PADDING = 4
	};
	u8 address_size = cursor__u8(&set), segment_size = cursor__u8(&set);

	if (segment_size || (address_size != sizeof(u32) && address_size != sizeof(u64)))
		return false;
	cursor__skip(&set, PADDING);
	while (cursor__left(&set)) {
		u64 start = cursor__uint(&set, address_size),
		    size = cursor__uint(&set, address_size);

		if (!is_discarded(start))
			range_table__add(table, start, start + size, item);
	}
	return true;
}

/* .debug_aranges spares reading the units that it lists. clang leaves its own out. */
static void index_units(struct debug_info *info, Dwarf *dwarf)
{
	struct bytes_map sets = { 0 };
	size_t header_size;

	find_range_sets(info->image.file, &sets);
	for (Dwarf_Off at = 0, next;
	     !dwarf_nextcu(dwarf, at, &next, &header_size, NULL, NULL, NULL) && next > at;
	     at = next) {
		struct bytes_map_entry *set = bytes_map__find(&sets, &at, sizeof(at));
		u64 item = item_of_unit(arrlenu(info->units));
		Dwarf_Die root;

		if ((set &&
		     add_range_set(*(struct cursor *)set->value, &info->unit_ranges, item)) ||
		    (dwarf_offdie(dwarf, at + header_size, &root) &&
		     add_ranges_of(&root, &info->unit_ranges, item)))
			arrput(info->units, ((struct debug_unit){ .root = at + header_size }));
	}
	range_table__finish(&info->unit_ranges);
	bytes_map__release(&sets);
}

static struct debug_image image_of(const struct elf_file *file, bool wants_lines)
{
	const char *const sections[] = {
		"info",	    "abbrev", "aranges", "str",	     "str_offsets",
		"line_str", "addr",   "ranges",	 "rnglists", wants_lines ? "line" : NULL,
		NULL,
	};

	return debug_image__of(file, sections);
}

struct debug_info *debug_info__new(const struct search *search, const struct elf_file *file,
				   bool wants_lines, bool demangles)
{
	struct debug_info *info = xcalloc(1, sizeof(*info));

	info->wants_lines = wants_lines;
	info->demangles = demangles;
	info->image = image_of(file, wants_lines);
	info->shared_file = search__shared_debug_file(search, file);
	if (info->shared_file)
		info->shared_image = image_of(info->shared_file, false);

	struct debug_reader *reader = take_reader(info);
	/* Without dwz's file the names are gone, and libdw would go looking for it unchecked. */
	bool is_usable =
		reader->dwarf && (reader->shared || !elf_file__section(file, ".gnu_debugaltlink"));

	if (is_usable)
		index_units(info, reader->dwarf);
	return_reader(info, reader);
	if (is_usable)
		return info;
	debug_info__free(info);
	return NULL;
}

void debug_info__frames(struct debug_info *info, u64 address, struct source_frame **frames)
{
	const struct range *range = range_table__find(&info->unit_ranges, address);

	if (!range)
		return;

	struct debug_reader *reader = take_reader(info);

	debug_unit__frames(&info->units[~range->item], reader, address, frames);
	return_reader(info, reader);
}

void debug_info__free(struct debug_info *info)
{
	if (!info)
		return;
	array_for_each(reader, info->idle_readers)
		free_reader(*reader);
	arrfree(info->idle_readers);
	array_for_each(unit, info->units)
		debug_unit__release(unit);
	arrfree(info->units);
	range_table__release(&info->unit_ranges);
	debug_image__release(&info->image);
	debug_image__release(&info->shared_image);
	elf_file__free(info->shared_file);
	free(info);
}
