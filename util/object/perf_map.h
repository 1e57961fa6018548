/* The /tmp/perf-PID.map that a JIT compiler writes. Where entries overlap, the last one wins. */
#pragma once

#include "util/base/arena.h"
#include "util/object/dso.h"
#include "util/object/range_table.h"

struct perf_map {
	struct symbol *symbols; /* array, in the file's order */
	struct range_table ranges;
	struct arena names;
};

struct perf_map *perf_map__read(int fd);
bool perf_map__find(const struct perf_map *map, u64 address, struct symbol *symbol);
void perf_map__free(struct perf_map *map);
