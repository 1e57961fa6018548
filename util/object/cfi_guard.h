#pragma once

#include "util/object/elf_file.h"

/*
 * libdw allocates a row as wide as the highest register that an instruction names, and a copy for
 * each state remembered, so a few bytes can cost gigabytes. These check a section for both.
 */
bool cfi_guard__accepts_eh_frame(const struct elf_file *file);
/* Also empties the ranges of discarded code, which would hide the code at low addresses. */
bool cfi_guard__prepare_debug_frame(struct elf_file *copy);
