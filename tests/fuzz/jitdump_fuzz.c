#include <libelf.h>

#include "util/object/jitdump.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size);

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct jitdump *dump = jitdump__read((struct bytes){ data, size }, true);

	elf_version(EV_CURRENT);
	if (!dump)
		return 0;
	array_for_each(load, dump->loads) {
		u64 last = load->offset + load->size - 1;
		struct source_frame frame = { 0 };
		struct symbol symbol;

		if (!symbol_table__find(&dump->symbols, last, &symbol) ||
		    symbol.start != load->offset)
			abort();
		jitdump__find_line(dump, last, &frame);
		jitdump__frame_rule(dump, last);
	}
	jitdump__free(dump);
	return 0;
}
