/* How every command names, opens and closes its recording. */
#pragma once

#include "builtin/common/options.h"
#include "util/session/session.h"

struct input_options {
	const char *path; /* NULL for the default: a piped stdin, else perf.data */
	const char *tracing_data_from;
	bool force;
};

/* All but -i, for a command that takes several recordings. */
#define READING_OPTIONS(options)                                                          \
	OPT_FLAG('f', "force", &(options)->force,                                         \
		 "read a file whoever owns it, as perfdig always does"),                  \
		OPT_STRING(0, "tracing-data-from", &(options)->tracing_data_from, "FILE", \
			   "take tracepoint formats from another recording")

#define INPUT_OPTIONS(options)                                             \
	OPT_STRING('i', "input", &(options)->path, "FILE",                 \
		   "the recording, or - (default: perf.data, or a pipe)"), \
		READING_OPTIONS(options)

struct session *input__open(const struct input_options *options, struct error *error);

/*
 * Prints the session's notices and any failure, its own or the one in `error`, closes it, and
 * returns the exit status. The session may be NULL.
 */
enum exit_status input__finish(struct session *session, const struct error *error);

/* The worse of two statuses, for a command that reads several recordings. */
static inline enum exit_status exit_status__worse(enum exit_status a, enum exit_status b)
{
	return a == EXIT_COMPLETE || (a == EXIT_PARTIAL && b != EXIT_COMPLETE) ? b : a;
}
