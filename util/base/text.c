#include "util/base/text.h"

#include <stdarg.h>
#include <stdio.h>

#include "util/base/alloc.h"

void text__grow(struct text *text, size_t extra)
{
	text->capacity = MAX(text->capacity * 2, text->length + extra + 64);
	text->data = xrealloc(text->data, text->capacity);
}

void text__release(struct text *text)
{
	free(text->data);
	*text = (struct text){ 0 };
}

void text__printf(struct text *text, const char *format, ...)
{
	size_t needed = 64, room;

	do {
		char *out = text__reserve(text, needed);
		va_list arguments;

		room = text->capacity - text->length;
		va_start(arguments, format);
		int length = vsnprintf(out, room, format, arguments);
		va_end(arguments);
		needed = MAX(length, 0);
	} while (needed >= room);
	text->length += needed;
}
