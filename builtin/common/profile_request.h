/* What fold, flamegraph and pprof share: their options, and the way from recordings to a profile.
 */
#pragma once

#include "builtin/common/input.h"
#include "builtin/common/replay_options.h"
#include "util/profile/destination.h"
#include "util/profile/events.h"

struct profile_request {
	const char **paths; /* array */
	const char *base_path, *output_path;
	struct input_options input;
	struct replay_options replay;
	struct profile_options profile;
	/* The command's. Failing the check, which is optional, is a usage error. */
	bool (*check)(const struct profile_request *request, struct error *error);
	bool (*write)(const struct profile_request *request, const struct profile *profile,
		      const struct destination *destination, struct error *error);
	bool is_for_terminal; /* the output is text that a person might read */
	void *context;
};

#define PROFILE_REQUEST_INIT(detail_)                                                \
	.replay = REPLAY_OPTIONS_INIT, .profile = { .kept = KEEP_FRAMES | KEEP_COMM, \
						    .detail = (detail_),             \
						    .inlines = true,                 \
						    .joins_events = true }

bool option__choose_tasks(void *kept, const char *word, struct error *error);

#define PROFILE_INPUT_OPTIONS(request)                                            \
	OPT_LIST('i', "input", &(request)->paths, "FILE",                         \
		 "a recording, or -; several are added up (default: perf.data)"), \
		READING_OPTIONS(&(request)->input),                               \
		OPT_STRING('o', "output", &(request)->output_path, "FILE",        \
			   "write to this file, whole or not at all (default: stdout)")

/* These end a table. */
#define PROFILE_OPTIONS(request)                                                              \
	OPT_HEADING("Stacks"),                                                                \
		OPT_STRING(0, "weight", &(request)->profile.weight, "WHAT",                   \
			   "period (the default), samples, or a tracepoint's field"),         \
		OPT_FLAG(0, "off-cpu", &(request)->profile.off_cpu,                           \
			 "weigh context switches by the time off the CPU"),                   \
		OPT_CALLBACK(0, "by", &(request)->profile.kept, "TASK", option__choose_tasks, \
			     "keep apart by comm (the default), process, thread or none"),    \
		OPT_FLAG(0, "no-inline", &(request)->profile.inlines,                         \
			 "leave out inlined functions"),                                      \
		REPLAY_OPTIONS(&(request)->replay)

/* Parses the command line, reads the recordings, writes the view and releases the request. */
enum exit_status profile_request__run(struct profile_request *request,
				      const struct command *command,
				      const struct option_spec *options, int argc, char **argv);

/* For a view of one event; see profile__choose_event(). Prints the notices. */
bool profile_request__choose_event(const struct profile_request *request,
				   const struct profile *profile, s64 *event, struct error *error);
