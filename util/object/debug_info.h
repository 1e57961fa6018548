/* Inline frames and source lines from DWARF. Threads work in different units side by side. */
#pragma once

#include "util/object/search.h"

struct debug_info;

/* NULL if the file has none that can be used. */
struct debug_info *debug_info__new(const struct search *search, const struct elf_file *file,
				   bool wants_lines, bool demangles);
/* As dso__source_frames(), by link-time address. */
void debug_info__frames(struct debug_info *info, u64 address, struct source_frame **frames);
void debug_info__free(struct debug_info *info);
