/* Names from a recording may hold any bytes. These keep them text wherever they go. */
#pragma once

#include "util/base/text.h"

/*
 * For terminals and line-based output: control characters and bytes that are not UTF-8 become
 * \n, \t, \r or \xNN. Everything else, a backslash too, passes unchanged.
 */
void escape__terminal(struct text *out, const char *name, size_t length);

/* A quoted JSON string. A byte that is not UTF-8 becomes the four characters \xNN. */
void escape__json(struct text *out, const char *name, size_t length);

/* XML character data or an attribute's value, showing what escape__terminal() shows. */
void escape__xml(struct text *out, const char *name, size_t length);

/*
 * A CSV cell that shows what escape__terminal() shows: quoted if it holds a quote or `separator`,
 * and led by an apostrophe if a spreadsheet would run it as a formula.
 */
void escape__csv(struct text *out, const char *name, size_t length, const char *separator);

static inline void escape__terminal_string(struct text *out, const char *name)
{
	escape__terminal(out, name, strlen(name));
}

static inline void escape__json_string(struct text *out, const char *name)
{
	escape__json(out, name, strlen(name));
}
