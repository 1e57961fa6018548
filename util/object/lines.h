/* What the readers of textual symbol lists share. */
#pragma once

#include "util/base/cursor.h"

/* Gets each line without its line end. */
typedef void line_fn(void *context, struct cursor line);

/* Reads a piece at a time, which keeps the text in the CPU's cache. Skips overlong lines. */
void lines__read(int fd, line_fn *take_line, void *context);
/* A hexadecimal number, with or without "0x", and the blanks after it. */
u64 lines__hex_field(struct cursor *line);
