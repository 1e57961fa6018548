/* Standard output. A failed write is an error; a closed pipe ends the run through SIGPIPE. */
#pragma once

#include "util/base/error.h"
#include "util/base/text.h"

/* Call before long text: starts the pager at a terminal, and widens a pipe. */
void output__start_text(void);
/* Writes and releases `text`. */
bool output__print(struct text *text, struct error *error);
