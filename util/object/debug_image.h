/*
 * libdw unpacks every debug section, slowly, for each handle, and knows no zstd. So it is given a
 * new file in memory that holds only the wanted sections, already unpacked.
 */
#pragma once

#include <elfutils/libdw.h>

#include "util/object/elf_file.h"

struct debug_image {
	const struct elf_file *file; /* the original if that can serve; NULL on failure */
	struct elf_file *unpacked;
};

/* `names` lack the ".debug_" and end with NULL. The first section is required. */
struct debug_image debug_image__of(const struct elf_file *file, const char *const *names);
/* The same, but always a copy, which the caller may change. */
struct debug_image debug_image__copy_of(const struct elf_file *file, const char *const *names);
void debug_image__release(struct debug_image *image);

/* The same trick for a JIT compiler's bare .eh_frame. May be NULL. */
struct elf_file *eh_frame_image(struct bytes eh_frame, u64 address, u16 machine, bool swap);

/* A handle is for one thread at a time, and an image may have any number. May be NULL. */
Dwarf *debug_image__open(const struct debug_image *image);
void debug_image__close(Dwarf *dwarf);
