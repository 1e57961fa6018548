/* Compiles libdw's call frame information into frame rules. One thread at a time. */
#pragma once

#include "util/object/elf_file.h"
#include "util/object/frame_rule.h"

struct cfi;

/* Never NULL: even a file without the section has implied rules. */
struct cfi *cfi__from_eh_frame(const struct elf_file *file);
/* NULL if the file has no such section. */
struct cfi *cfi__from_debug_frame(const struct elf_file *file);
void cfi__free(struct cfi *cfi);

/* `cfi` may be NULL, and so may the results. Equal rules are one pointer. */
const struct frame_rule *cfi__rule_at(struct cfi *cfi, u64 address);
/* For code that linkers and loaders leave undescribed: PLT stubs and the entry point. */
const struct frame_rule *cfi__implied_rule(struct cfi *cfi, const char *path, u64 address);
