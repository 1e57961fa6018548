#include "tests/fuzz/memory_file.h"
#include "util/base/array.h"
#include "util/object/perf_map.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size);

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	int fd = memory_file(data, size);
	struct perf_map *map = perf_map__read(fd);
	struct symbol found;

	array_for_each(symbol, map->symbols)
		if (symbol->start < symbol->end &&
		    (!perf_map__find(map, symbol->start, &found) || found.start > symbol->start ||
		     found.end <= symbol->start))
			abort();
	perf_map__free(map);
	close(fd);
	return 0;
}
