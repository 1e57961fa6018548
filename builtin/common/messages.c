#include "builtin/common/messages.h"

#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "builtin/common/terminal.h"
#include "util/base/array.h"
#include "util/base/escape.h"
#include "util/base/file.h"

static void say(const char *label, enum colour colour, const char *message)
{
	AUTO_TEXT struct text line = { 0 };

	terminal__clear_progress();
	text__string(&line, "perfdig: ");
	if (label) {
		terminal__paint(STDERR_FILENO, colour, label, &line);
		text__char(&line, ' ');
	}
	escape__terminal_string(&line, message);
	text__char(&line, '\n');
	file__write_all(STDERR_FILENO, line.data, line.length);
}

enum exit_status messages__fail(const struct error *error)
{
	say("error:", COLOUR_RED, error->message);
	return EXIT_FAILED;
}

void messages__warn(struct notices *notices)
{
	array_for_each(line, notices->lines)
		say("warning:", COLOUR_YELLOW, *line);
	if (notices->left_out)
		messages__inform("%" PRIu64 " more warnings are not shown", notices->left_out);
	notices__release(notices);
}

void messages__inform(const char *format, ...)
{
	va_list arguments;
	char message[2048];

	va_start(arguments, format);
	vsnprintf(message, sizeof(message), format, arguments);
	va_end(arguments);
	say(NULL, COLOUR_RED, message);
}
