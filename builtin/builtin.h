/* A command is one file in this folder, and one row of the table in perf.c. */
#pragma once

enum exit_status {
	EXIT_COMPLETE, /* everything that the recorder wrote was read */
	EXIT_FAILED,
	EXIT_USAGE,
	EXIT_PARTIAL, /* the input was damaged, and the output has what could be read */
};

struct command {
	const char *name;
	const char *summary;
	const char *arguments; /* for the usage line, after "[OPTIONS]"; NULL if it takes none */
	/* argv[0] is the command's name. */
	enum exit_status (*run)(int argc, char **argv);
};

extern const struct command buildid_list_command, evlist_command, flamegraph_command, fold_command,
	inject_command, pprof_command, report_command, script_command, stat_report_command;
