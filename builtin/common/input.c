#include "builtin/common/input.h"

#include <unistd.h>

#include "builtin/common/messages.h"
#include "builtin/common/terminal.h"

static const char *default_path(void)
{
	struct stat status;

	return !fstat(STDIN_FILENO, &status) && S_ISFIFO(status.st_mode) ? "-" : "perf.data";
}

struct session *input__open(const struct input_options *options, struct error *error)
{
	struct session_options session = {
		.path = options->path ?: default_path(),
		.tracing_data_from = options->tracing_data_from,
		.on_progress = terminal__show_progress,
	};

	return session__open(&session, error);
}

enum exit_status input__finish(struct session *session, const struct error *error)
{
	enum exit_status status = EXIT_COMPLETE;

	terminal__clear_progress();
	if (session) {
		session__finish(session);
		messages__warn(&session->notices);
		if (session->damage.places)
			status = EXIT_PARTIAL;
		if (error__is_set(&session->failure) && !error__is_set(error)) {
			error__format_prefix(&session->failure, "%s", session->name);
			status = messages__fail(&session->failure);
		}
		session__close(session);
	}
	return error__is_set(error) ? messages__fail(error) : status;
}
