#pragma once

#include "util/object/elf_file.h"

/*
 * libdw allocates a row as wide as the highest register that an instruction names, and a copy for
 * each state remembered, so a few bytes can cost gigabytes. This checks a section for both.
 */
bool cfi_guard__accepts(const struct elf_file *file, const char *section_name);
