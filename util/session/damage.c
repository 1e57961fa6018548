#include "util/session/damage.h"

#include <stdarg.h>
#include <stdio.h>

#include "util/base/text.h"

void damage__add(struct damage *damage, const char *part, u64 offset, u64 bytes_lost,
		 const char *cause_format, ...)
{
	va_list arguments;
	char cause[512];

	damage->bytes_lost += bytes_lost;
	if (damage->places++)
		return;
	va_start(arguments, cause_format);
	vsnprintf(cause, sizeof(cause), cause_format, arguments);
	va_end(arguments);
	error__format(&damage->first, "at offset %" PRIu64 "%s%s: %s", offset, *part ? " of " : "",
		      part, cause);
}

void damage__describe(const struct damage *damage, const char *name, struct notices *notices)
{
	AUTO_TEXT struct text line = { 0 };

	if (!damage->places)
		return;
	text__printf(&line, "%s: damaged %s", name, damage->first.message);
	if (damage->places > 1)
		text__printf(&line, ", and in %" PRIu64 " more place%s", damage->places - 1,
			     plural(damage->places - 1));
	if (damage->bytes_lost)
		text__printf(&line, "; %" PRIu64 " byte%s of records lost", damage->bytes_lost,
			     plural(damage->bytes_lost));
	else
		text__string(&line, "; no record lost");
	if (damage->lost_features)
		text__string(
			&line,
			"; header features lost (event names, build ids or tracepoint formats may be missing)");
	notices__add(notices, "%s", text__c_string(&line));
}
