/* The option groups of every command that goes through the samples. */
#pragma once

#include "builtin/common/options.h"
#include "util/base/pool.h"
#include "util/replay/replay.h"

bool option__add_names(void *selection, const char *list, struct error *error);
bool option__add_events(void *selection, const char *list, struct error *error);
bool option__add_numbers(void *selection, const char *list, struct error *error);
bool option__set_time(void *time, const char *ranges, struct error *error);

/* `filter` is a struct filter_options. */
#define TASK_FILTER_OPTIONS(filter)                                                        \
	OPT_HEADING("Filters (a LIST has commas, or is file://PATH)"),                     \
		OPT_CALLBACK('c', "comms", &(filter)->comms, "LIST", option__add_names,    \
			     "only threads with these names"),                             \
		OPT_CALLBACK(0, "pid", &(filter)->pids, "LIST", option__add_numbers,       \
			     "only these processes"),                                      \
		OPT_CALLBACK(0, "tid", &(filter)->tids, "LIST", option__add_numbers,       \
			     "only these threads"),                                        \
		OPT_CALLBACK('C', "cpu", &(filter)->cpus, "LIST", option__add_numbers,     \
			     "only these CPUs, such as 0-3,8"),                            \
		OPT_CALLBACK('e', "events", &(filter)->events, "LIST", option__add_events, \
			     "only these events"),                                         \
		OPT_CALLBACK(0, "time", &(filter)->time, "RANGES", option__set_time,       \
			     "only these times: 12.5,13 or 10%/2 or 0%-10%")

#define FILTER_OPTIONS(filter)                                                              \
	TASK_FILTER_OPTIONS(filter),                                                        \
		OPT_CALLBACK('d', "dsos", &(filter)->dsos, "LIST", option__add_names,       \
			     "only samples in these binaries"),                             \
		OPT_CALLBACK('S', "symbols", &(filter)->symbols, "LIST", option__add_names, \
			     "only samples in these functions, or at these addresses"),     \
		OPT_NUMBER(0, "addr-range", &(filter)->address_range, 1, UINT64_MAX,        \
			   "how many bytes an address in -S stands for")

/* `symbols` is a struct symbol_options. */
#define SYMBOL_SOURCE_OPTIONS(symbols)                                       \
	OPT_HEADING("Symbols"),                                              \
		OPT_STRING(0, "symfs", &(symbols)->symfs, "DIR[,flat]",      \
			   "look for binaries under this folder"),           \
		OPT_LIST(0, "debug-dir", &(symbols)->debug_dirs, "DIR",      \
			 "look here too, by build id; may be repeated"),     \
		OPT_STRING(0, "buildid-dir", &(symbols)->buildid_dir, "DIR", \
			   "perf's build-id cache (default: ~/.debug)"),     \
		OPT_STRING(0, "kallsyms", &(symbols)->kallsyms, "FILE",      \
			   "the recorded kernel's symbol list"),             \
		OPT_STRING('k', "vmlinux", &(symbols)->vmlinux, "FILE",      \
			   "the recorded kernel's image")

#define SYMBOL_OPTIONS(symbols)                                                          \
	SYMBOL_SOURCE_OPTIONS(symbols),                                                  \
		OPT_FLAG(0, "no-demangle", &(symbols)->demangle, "leave names mangled"), \
		OPT_FLAG(0, "demangle-kernel", &(symbols)->demangle_kernel,              \
			 "demangle the kernel's names too")

#define THREADS_OPTION(threads)                                \
	OPT_NUMBER(0, "threads", threads, 1, POOL_MAX_THREADS, \
		   "how many threads to use (default: the CPUs available)")

/* For front ends that pass it: perfdig decodes no hardware trace either way. */
#define NO_ITRACE_OPTION                                         \
	OPT_CALLBACK(0, "no-itrace", NULL, NULL, option__accept, \
		     "do not decode hardware traces, which perfdig never does")
bool option__accept(void *unused, const char *none, struct error *error);

/* `replay` is a struct replay_options. These end a table, since they bring their own headings. */
#define REPLAY_OPTIONS(replay)                                          \
	OPT_NUMBER(0, "max-stack", &(replay)->max_stack, 0, UINT32_MAX, \
		   "show at most this many frames (default: all)"),     \
		NO_ITRACE_OPTION, THREADS_OPTION(&(replay)->threads),   \
		FILTER_OPTIONS(&(replay)->filter), SYMBOL_OPTIONS(&(replay)->symbols)
