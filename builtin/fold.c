#include "builtin/common/profile_request.h"
#include "util/profile/folded.h"

static bool write_lines(const struct profile_request *request, const struct profile *profile,
			const struct destination *destination, struct error *error)
{
	const bool *annotates = request->context;
	s64 event;

	return profile_request__choose_event(request, profile, &event, error) &&
	       (event < 0 || folded__write(profile, event, *annotates, destination, error));
}

static enum exit_status run(int argc, char **argv)
{
	bool annotates = false;
	struct profile_request request = { PROFILE_REQUEST_INIT(DETAIL_NAMES), .write = write_lines,
					   .is_for_terminal = true, .context = &annotates };
	const struct option_spec options[] = {
		PROFILE_INPUT_OPTIONS(&request),
		OPT_FLAG(0, "annotate", &annotates,
			 "mark kernel, inlined and JIT frames with _[k], _[i] and _[j]"),
		PROFILE_OPTIONS(&request),
		OPT_END,
	};

	return profile_request__run(&request, &fold_command, options, argc, argv);
}

const struct command fold_command = {
	.name = "fold",
	.summary = "print each distinct stack on one line, with its weight",
	.arguments = "[FILE...]",
	.run = run,
};
