#include "util/profile/pprof.h"

#include "builtin/common/messages.h"
#include "builtin/common/profile_request.h"

static bool write_profile(const struct profile_request *request __attribute__((unused)),
			  const struct profile *profile, const struct destination *destination,
			  struct error *error)
{
	struct notices notices = { 0 };

	array_for_each(event, profile->events)
		if (event->samples)
			profile_event__explain(event, &notices);
	messages__warn(&notices);
	return pprof__write(profile, destination, error);
}

static enum exit_status run(int argc, char **argv)
{
	struct profile_request request = { PROFILE_REQUEST_INIT(DETAIL_LINES),
					   .write = write_profile };
	const struct option_spec options[] = {
		PROFILE_INPUT_OPTIONS(&request),
		PROFILE_OPTIONS(&request),
		OPT_END,
	};

	return profile_request__run(&request, &pprof_command, options, argc, argv);
}

const struct command pprof_command = {
	.name = "pprof",
	.summary = "write the stacks as a profile for pprof, Parca or Pyroscope",
	.arguments = "[FILE...]",
	.run = run,
};
