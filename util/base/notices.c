#include "util/base/notices.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "util/base/array.h"

#define MAX_NOTICES 40

void notices__add(struct notices *notices, const char *format, ...)
{
	va_list arguments;
	char line[2048];

	va_start(arguments, format);
	vsnprintf(line, sizeof(line), format, arguments);
	va_end(arguments);

	array_for_each(known, notices->lines)
		if (!strcmp(*known, line))
			return;
	if (arrlenu(notices->lines) < MAX_NOTICES)
		arrput(notices->lines, xstrdup(line));
	else
		notices->left_out++;
}

void notices__release(struct notices *notices)
{
	array_for_each(line, notices->lines)
		free(*line);
	arrfree(notices->lines);
	notices->left_out = 0;
}
