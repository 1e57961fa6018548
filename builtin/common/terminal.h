/* The pager, the progress bar and colour. Each appears only on a terminal. */
#pragma once

#include "util/base/text.h"

enum colour {
	COLOUR_RED = 31,
	COLOUR_GREEN = 32,
	COLOUR_YELLOW = 33
};

void terminal__forbid_pager(void);
/* Sends stdout, and stderr if it is a terminal too, to a pager that perfdig waits for at exit. */
void terminal__start_pager(void);

/* Draws a bar on stderr once the run has lasted a second. `total` is 0 if unknown. */
void terminal__show_progress(u64 done, u64 total);
void terminal__clear_progress(void);

/* Appends `words`, in colour if they are bound for a terminal and NO_COLOR is not set. */
void terminal__paint(int fd, enum colour colour, const char *words, struct text *out);
