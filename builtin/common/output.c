#include "builtin/common/output.h"

#include <fcntl.h>
#include <unistd.h>

#include "builtin/common/terminal.h"
#include "util/base/file.h"

void output__start_text(void)
{
	terminal__start_pager();
	/* The default of 64 KiB costs two context switches every few hundred lines. */
	fcntl(STDOUT_FILENO, F_SETPIPE_SZ, 1 * MIB);
}

bool output__print(struct text *text, struct error *error)
{
	bool ok = file__write_all(STDOUT_FILENO, text->data, text->length) ||
		  error__set(error, "cannot write the output: %m");

	text__release(text);
	return ok;
}
