#include "builtin/common/handoff.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "builtin/common/messages.h"
#include "util/base/array.h"
#include "util/base/file.h"

/*
 * Where on PATH to go on looking, as PID:WORDS:ENTRY. A perf that turns out to be perfdig again (a
 * copy, or a script that runs it) passes the command further down. It has the same pid or parent,
 * and unlike a workload that perf has started, as many words on its command line.
 */
#define RESUME_VARIABLE "PERFDIG_HANDOFF"

/* clang-format off */
const char *const perf_commands[] = {
	"annotate", "archive", "bench", "buildid-cache", "c2c", "check", "config", "daemon", "data",
	"diff", "ftrace", "iostat", "kallsyms", "kmem", "kvm", "kwork", "list", "lock", "mem",
	"probe", "record", "sched", "stat", "test", "timechart", "top", "trace", NULL,
};
/* clang-format on */

static unsigned long first_entry(size_t words)
{
	char *end;
	long pid = strtol(getenv(RESUME_VARIABLE) ?: "", &end, 10);

	if (*end != ':' || (pid != getpid() && pid != getppid()) ||
	    strtoul(end + 1, &end, 10) != words)
		return 0;
	return *end == ':' ? strtoul(end + 1, NULL, 10) : 0;
}

static bool is_this_program(const char *path)
{
	struct stat self;

	return !stat("/proc/self/exe", &self) && file__is_at(path, &self);
}

enum exit_status handoff__run(char **argv)
{
	AUTO_FREE char *search_path = xstrdup(getenv("PATH") ?: "/usr/local/bin:/usr/bin:/bin");
	char **arguments = NULL, *rest = search_path, *folder;
	struct error error;

	arrput(arguments, "perf");
	for (char **word = argv; *word; word++)
		arrput(arguments, *word);
	arrput(arguments, NULL);

	unsigned long first = first_entry(arrlenu(arguments));

	for (unsigned long entry = 0; (folder = strsep(&rest, ":")); entry++) {
		AUTO_FREE char *path = xasprintf("%s/perf", *folder ? folder : ".");
		AUTO_FREE char *resume =
			xasprintf("%d:%zu:%lu", getpid(), arrlenu(arguments), entry + 1);

		if (entry < first || is_this_program(path))
			continue;
		setenv(RESUME_VARIABLE, resume, true);
		execv(path, arguments);
	}
	arrfree(arguments);
	error__format(
		&error,
		"'%s' is a command of Linux perf, and there is no perf on PATH; on Debian, install linux-perf",
		argv[0]);
	return messages__fail(&error);
}
