/*
 * libtraceevent's parser trusts its input: it follows null pointers, divides by zero, recurses
 * without limit, and frees twice or leaks on its error paths. So it never sees a recording's own
 * text. These check a format against the grammar that the library gets right, and spell it out
 * again in a way that all of the library's versions read alike.
 */
#pragma once

#include "util/trace/event.h"

/* The library forgets parentheses and misjudges priorities, so each operation is put in this cast.
 */
#define GROUPING_CAST "_"

/* Appends the field declarations, and sets `print` to what follows "print fmt:". */
bool guard__fields(const char *format, struct text *safe, const char **print);

/* Splits `print` into its format string, still with its escapes, and ", ARGUMENT..." */
bool guard__print(const struct trace_event *event, const char *print, struct text *format_string,
		  struct text *safe);
