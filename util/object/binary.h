/*
 * An ELF binary with its separate debug files: symbols, source frames and unwind rules, by
 * link-time address. Each part is read when it is first needed, by any thread.
 */
#pragma once

#include "util/object/cfi.h"
#include "util/object/search.h"

struct binary;

/* Takes `file`, which may be NULL if debug files found by `id` are to stand in for it. */
struct binary *binary__new(const struct search *search, const char *recorded_path,
			   const struct build_id *id, struct elf_file *file, bool demangles);
void binary__free(struct binary *binary);

/* The file that gives the layout: the binary itself, else its debug file. */
const struct elf_file *binary__file(const struct binary *binary);
bool binary__is_stripped(struct binary *binary);
bool binary__find_symbol(struct binary *binary, u64 address, struct symbol *symbol);
/* 0 if there is no such symbol. */
u64 binary__address_of(struct binary *binary, const char *name);
/* Makes ready for binary__source_frames(). False, at once, if another thread is doing so. */
bool binary__try_debug_info(struct binary *binary, bool wants_lines);
void binary__source_frames(struct binary *binary, u64 address, bool wants_lines,
			   struct source_frame **frames);
/* NULL if nothing describes the frame. */
const struct frame_rule *binary__frame_rule(struct binary *binary, u64 address);
