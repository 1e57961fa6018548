/*
 * Things that the user should know but that stop nothing. util/ collects them and the command
 * prints them. Not thread-safe: workers count, and the sequencer words the totals. A zeroed list
 * is ready for use.
 */
#pragma once

#include "util/base/types.h"

struct notices {
	char **lines; /* array */
	u64 left_out; /* those past the limit that keeps a damaged file from flooding the screen */
};

/* A line that is already there is not added again. */
void notices__add(struct notices *notices, const char *format, ...) PRINTF_LIKE(2);
void notices__release(struct notices *notices);
