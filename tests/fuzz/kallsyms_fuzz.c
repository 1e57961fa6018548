/* The parser, the choice among aliases, and the demanglers. */
#include "tests/fuzz/memory_file.h"
#include "util/object/kallsyms.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size);

static void look_up_all(struct symbol_table *table)
{
	struct symbol symbol;

	array_for_each(entry, table->entries) {
		u64 address = entry->start + 1;

		if (symbol_table__find(table, address, &symbol) &&
		    address - symbol.start >= symbol.end - symbol.start)
			abort();
	}
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	int fd = memory_file(data, size);
	struct kallsyms *kallsyms = kallsyms__read(fd, true);

	look_up_all(&kallsyms->kernel);
	array_for_each(slot, kallsyms->modules.entries)
		look_up_all(&((struct kallsyms_module *)(*slot)->value)->symbols);
	kallsyms__free(kallsyms);
	close(fd);
	return 0;
}
