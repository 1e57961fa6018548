#include "builtin/common/input.h"
#include "builtin/common/output.h"
#include "builtin/common/replay_options.h"
#include "util/print/build_id_list.h"

static void list(struct session *session, const struct replay_options *options, bool with_hits,
		 struct error *error)
{
	AUTO_TEXT struct text out = { 0 };
	/* Samples do not show what a hardware trace went through. */
	bool header_will_do = !with_hits || env__has(&session->env, FEATURE_AUXTRACE);

	if (session->is_stat || (header_will_do && env__has(&session->env, FEATURE_BUILD_ID))) {
		build_id_list__of_header(&session->env, &out);
	} else {
		struct replay *replay = replay__new(session, options, error);
		bool ok = replay && build_id_list__of_hits(replay, &out, error);

		replay__free(replay);
		if (!ok)
			return;
	}
	output__start_text();
	output__print(&out, error);
}

static enum exit_status run(int argc, char **argv)
{
	struct input_options input = { 0 };
	struct replay_options replay = REPLAY_OPTIONS_INIT;
	bool with_hits = false;
	const struct option_spec options[] = {
		INPUT_OPTIONS(&input),
		OPT_FLAG('H', "with-hits", &with_hits,
			 "list only the binaries that samples are in"),
		THREADS_OPTION(&replay.threads),
		OPT_END,
	};
	struct error error = { 0 };

	options__parse(&buildid_list_command, options, argc, argv);

	struct session *session = input__open(&input, &error);

	if (session)
		list(session, &replay, with_hits, &error);
	return input__finish(session, &error);
}

const struct command buildid_list_command = {
	.name = "buildid-list",
	.summary = "list the binaries of a recording, with their build ids",
	.run = run,
};
