/* A whole recording, through the session, the machine and each of script's printers. */
#include <fcntl.h>
#include <stdio.h>

#include "tests/fuzz/memory_file.h"
#include "util/print/evlist_text.h"
#include "util/print/header_text.h"
#include "util/print/record_dump.h"
#include "util/print/script.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size);

static void print_everything(struct session *session, int nowhere, bool in_file_order)
{
	/* An empty symfs keeps the input's paths from leading anywhere. */
	struct replay_options replay_options = { .symbols.symfs = "/proc/self/attr,flat",
						 .threads = 1,
						 .max_stack = UINT64_MAX };
	struct script_options options = { .delta_time = true, .inlines = true };
	struct error error = { 0 };
	struct replay *replay = replay__new(session, &replay_options, &error);

	memset(&options.show, true, sizeof(options.show));
	options.show.rounds = in_file_order;
	for (size_t kind = 0; kind < KIND_COUNT; kind++)
		options.fields.kinds[kind].added =
			~(SHOW_TOD | SHOW_BRCNTR | (in_file_order ? SHOW_BRSTACK : 0));
	if (replay)
		script__run(replay, &options, (struct bytes){ 0 }, nowhere, &error);
	replay__free(replay);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	int fd = memory_file(data, size), nowhere = open("/dev/null", O_WRONLY);
	AUTO_TEXT struct text out = { 0 };
	struct error error = { 0 };
	char path[32];

	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	for (int pass = 0; pass < 3; pass++) {
		struct session *session =
			session__open(&(struct session_options){ .path = path }, &error);

		if (!session)
			break;
		if (pass) {
			print_everything(session, nowhere, pass == 2);
		} else {
			header_text__features(session, true, &out);
			evlist_text__json(&session->evlist, &session->env, &out);
			record_dump__run(session, nowhere, &error);
		}
		session__finish(session);
		session__close(session);
	}
	close(nowhere);
	close(fd);
	return 0;
}
