#include "util/base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void error__format(struct error *error, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(error->message, sizeof(error->message), format, arguments);
	va_end(arguments);
}

void error__format_prefix(struct error *error, const char *format, ...)
{
	struct error cause = *error, context;
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(context.message, sizeof(context.message), format, arguments);
	va_end(arguments);
	error__format(error, "%s: %s", context.message, cause.message);
}
