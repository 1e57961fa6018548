/* The dispatcher: finds the command, and runs it. */
#include <malloc.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "builtin/builtin.h"
#include "builtin/common/handoff.h"
#include "builtin/common/messages.h"
#include "builtin/common/output.h"
#include "builtin/common/terminal.h"
#include "util/base/alloc.h"
#include "util/base/file.h"
#include "util/base/spelling.h"

static const struct command *const commands[] = {
	&script_command,     &report_command, &fold_command,
	&flamegraph_command, &pprof_command,  &stat_report_command,
	&inject_command,     &evlist_command, &buildid_list_command,
};

static bool is(const char *word, const char *expected)
{
	return word && !strcmp(word, expected);
}

static const struct command *find_command(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		if (is(name, commands[i]->name))
			return commands[i];
	return NULL;
}

static enum exit_status print(struct text *text)
{
	struct error error;

	return output__print(text, &error) ? EXIT_COMPLETE : messages__fail(&error);
}

static void put_usage(struct text *out)
{
	text__string(out, "usage: perfdig [--version] [--no-pager] COMMAND [OPTIONS]\n\n"
			  "Reads and rewrites Linux perf.data recordings.\n\nCommands:\n");
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		text__printf(out, "  %-14s%s\n", commands[i]->name, commands[i]->summary);
	text__string(
		out,
		"\nLinux perf's other commands, such as record, are handed to the perf on PATH.\n"
		"'perfdig help COMMAND' lists a command's options.\n");
}

static enum exit_status list_commands(void)
{
	struct text out = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		text__printf(&out, "%s\n", commands[i]->name);
	for (const char *const *name = perf_commands; *name; name++)
		text__printf(&out, "%s\n", *name);
	return print(&out);
}

static enum exit_status refuse(const char *word)
{
	struct spelling spelling = { .typed = word };
	struct error error;

	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		spelling__consider(&spelling, commands[i]->name);
	for (const char *const *name = perf_commands; *name; name++)
		spelling__consider(&spelling, *name);
	if (spelling.closest)
		error__format(&error, "'%s' is not a command; did you mean '%s'?", word,
			      spelling.closest);
	else
		error__format(&error, "'%s' is not %s; see 'perfdig help'", word,
			      *word == '-' ? "an option of perfdig itself" : "a command");
	messages__fail(&error);
	return EXIT_USAGE;
}

/* Where `report` stands in `stat [FLAGS] report`, or 0: a workload may have such an argument too.
 */
static int find_report_word(int argc, char **argv)
{
	static const char *const take_a_value[] = { "-x",	"-o",	  "-i", "--field-separator",
						    "--output", "--input" };

	for (int at = 1; at < argc && !is(argv[at], "--"); at++) {
		if (argv[at][0] != '-')
			return is(argv[at], "report") || is(argv[at], "rep") ? at : 0;
		for (size_t i = 0; i < ARRAY_SIZE(take_a_value); i++)
			if (is(argv[at], take_a_value[i])) {
				at++;
				break;
			}
	}
	return 0;
}

/* argv[0] is the command's name. */
static enum exit_status run(int argc, char **argv)
{
	const struct command *command = find_command(argv[0]);
	int report_at = is(argv[0], "stat") ? find_report_word(argc, argv) : 0;

	if (report_at) {
		memmove(&argv[report_at], &argv[report_at + 1], (argc - report_at) * sizeof(*argv));
		return stat_report_command.run(argc - 1, argv);
	}
	if (command)
		return command->run(argc, argv);
	for (const char *const *name = perf_commands; *name; name++)
		if (is(argv[0], *name))
			return handoff__run(argv);
	return refuse(argv[0]);
}

static enum exit_status help(char **words)
{
	struct text out = { 0 };

	if (is(words[0], "stat") && is(words[1], "report"))
		return run(2, (char *[]){ "stat-report", "-h", NULL });
	if (words[0])
		return run(2, (char *[]){ words[0], "-h", NULL });
	put_usage(&out);
	return print(&out);
}

/* Inputs are mapped, and touching a page that a file no longer has raises this. */
static void report_shrunken_file(int signal_number __attribute__((unused)))
{
	static const char message[] =
		"perfdig: error: the recording or one of its binaries shrank or became unreadable while it was being read\n";

	(void)!write(STDERR_FILENO, message, sizeof(message) - 1);
	_exit(EXIT_FAILED);
}

static void set_up_process(void)
{
	signal(SIGBUS, report_shrunken_file);
	signal(SIGPIPE, SIG_DFL);
	signal(SIGXFSZ, SIG_IGN); /* a file size limit is then a failed write like any other */
	/* Input blocks and output buffers come and go; fresh pages for each would cost a fault
	 * apiece. */
	mallopt(M_MMAP_THRESHOLD, 16 * MIB);
	mallopt(M_TRIM_THRESHOLD, 64 * MIB);
}

int main(int argc, char **argv)
{
	struct text out = { 0 };
	int first = 1;

	set_up_process();
	for (; is(argv[first], "--no-pager"); first++)
		terminal__forbid_pager();
	if (first >= argc) {
		put_usage(&out);
		file__write_all(STDERR_FILENO, out.data, out.length);
		text__release(&out);
		return EXIT_USAGE;
	}
	if (is(argv[first], "help") || is(argv[first], "-h") || is(argv[first], "--help"))
		return help(argv + first + 1);
	if (is(argv[first], "version") || is(argv[first], "-v") || is(argv[first], "--version")) {
		text__string(&out, "perfdig version " PERFDIG_VERSION "\n");
		return print(&out);
	}
	if (is(argv[first], "--list-cmds"))
		return list_commands();
	return run(argc - first, argv + first);
}
