/* An ELF file, through libelf and libdw: symbols, stubs, source frames and unwind rules. */
#include "util/base/array.h"
#include "util/object/binary.h"

#define PROBES 32

int LLVMFuzzerTestOneInput(const u8 *data, size_t size);

static void probe(struct binary *binary, u64 address)
{
	struct source_frame *frames = NULL;
	struct symbol symbol;

	binary__find_symbol(binary, address, &symbol);
	binary__frame_rule(binary, address);
	binary__source_frames(binary, address, true, &frames);
	arrfree(frames);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct search search = { .root = "/nonexistent" };
	struct mapped image = mapped__blank(size);

	if (!image.data)
		return 0;
	elf_version(EV_CURRENT);
	memcpy(image.data, data, size);

	struct elf_file *file = elf_file__new(image, "/nonexistent/input");

	if (!file)
		return 0;

	struct binary *binary = binary__new(&search, "/input", &file->build_id, file, true);

	array_for_each(section, file->sections)
		for (u64 i = 0; i < PROBES && (section->header.sh_flags & SHF_EXECINSTR); i++)
			probe(binary,
			      section->header.sh_addr + section->header.sh_size * i / PROBES);
	binary__free(binary);
	return 0;
}
