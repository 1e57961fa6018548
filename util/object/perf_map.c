#include "util/object/perf_map.h"

#include "util/base/array.h"
#include "util/object/lines.h"

/* "START SIZE NAME" */
static void take_line(void *context, struct cursor line)
{
	struct perf_map *map = context;
	struct symbol symbol = { .start = lines__hex_field(&line) };

	symbol.end = symbol.start + (lines__hex_field(&line) ?: 1);
	if (!cursor__left(&line))
		return;
	symbol.name = arena__string(&map->names, (const char *)line.at, cursor__left(&line));
	range_table__add(&map->ranges, symbol.start, symbol.end, arrlenu(map->symbols));
	arrput(map->symbols, symbol);
}

struct perf_map *perf_map__read(int fd)
{
	struct perf_map *map = xcalloc(1, sizeof(*map));

	lines__read(fd, take_line, map);
	range_table__finish(&map->ranges);
	return map;
}

bool perf_map__find(const struct perf_map *map, u64 address, struct symbol *symbol)
{
	const struct range *range = range_table__find(&map->ranges, address);

	if (range)
		*symbol = map->symbols[range->item];
	return range;
}

void perf_map__free(struct perf_map *map)
{
	if (!map)
		return;
	arrfree(map->symbols);
	range_table__release(&map->ranges);
	arena__release(&map->names);
	free(map);
}
