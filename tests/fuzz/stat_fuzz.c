/* Stat recordings. The input is a whole recording, and its length chooses how it is printed. */
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "util/base/file.h"
#include "util/stat/report.h"
#include "util/stat/script.h"

int LLVMFuzzerTestOneInput(const u8 *input, size_t size);

static void report(struct session *session, u64 choice, int fd, struct error *error)
{
	const struct stat_report_options options = { choice % (STAT_JSON + 1), ",", true };
	enum stat_mode mode = choice / (STAT_JSON + 1) % STAT_MODE_COUNT;
	struct stat_aggregation aggregation;
	struct stat_setup setup;
	struct error refusal;

	if (stat_setup__read(&setup, session, error)) {
		if (!stat_aggregation__init(&aggregation, &setup, mode, 0, &refusal))
			stat_aggregation__init_as_recorded(&aggregation, &setup);
		stat_report__run(&setup, &aggregation, &options, fd, error);
		stat_aggregation__release(&aggregation);
	}
	stat_setup__release(&setup);
}

int LLVMFuzzerTestOneInput(const u8 *input, size_t size)
{
	int file = memfd_create("recording", 0), nowhere = open("/dev/null", O_WRONLY);
	AUTO_FREE char *path = xasprintf("/proc/self/fd/%d", file);
	struct error error = { 0 };

	if (nowhere < 0 || !file__write_all(file, input, size))
		abort();

	struct session *session = session__open(&(struct session_options){ .path = path }, &error);

	if (session && size % 7 == 0)
		stat_script__run(session, nowhere, &error);
	else if (session)
		report(session, size, nowhere, &error);
	session__close(session);
	close(file);
	close(nowhere);
	return 0;
}
