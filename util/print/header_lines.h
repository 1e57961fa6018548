/* The parts of header_text.c that have files of their own. */
#pragma once

#include "util/base/escape.h"
#include "util/format/env.h"

/* Appends "# ", the formatted text made safe for a terminal, and a newline. */
#define header_line(out, ...)                                          \
	do {                                                           \
		AUTO_TEXT struct text raw_line = { 0 };                \
		text__printf(&raw_line, "# " __VA_ARGS__);             \
		escape__terminal(out, raw_line.data, raw_line.length); \
		text__char(out, '\n');                                 \
	} while (0)

typedef void header_lines_fn(const struct env *env, struct text *out);

/* NULL unless the feature describes the machine's layout, and so is shown only with -I. */
header_lines_fn *header_lines__topology(enum feature feature);
header_lines_fn header_lines__bpf_programs, header_lines__bpf_types;
