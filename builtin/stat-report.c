#include <unistd.h>

#include "builtin/common/input.h"
#include "builtin/common/output.h"
#include "util/base/file.h"
#include "util/base/output_file.h"
#include "util/stat/report.h"

struct request {
	struct input_options input;
	struct stat_report_options report;
	const char *output;
	bool modes[STAT_MODE_COUNT];
	u64 cache_level;
	bool json, config;
};

static bool parse_cache_level(void *target, const char *level, struct error *error)
{
	struct request *request = target;

	request->modes[STAT_PER_CACHE] = true;
	request->cache_level = 0;
	if (!level)
		return true;
	level += *level == 'L' || *level == 'l';
	if (level[0] < '1' || level[0] > '0' + MAX_CACHE_LEVEL || level[1])
		return error__set(error, "the level is one of L1 to L%d", MAX_CACHE_LEVEL);
	request->cache_level = level[0] - '0';
	return true;
}

static bool aggregate(struct stat_aggregation *aggregation, const struct stat_setup *setup,
		      const struct request *request, struct error *error)
{
	for (enum stat_mode mode = 0; mode < STAT_MODE_COUNT; mode++)
		if (request->modes[mode])
			return stat_aggregation__init(aggregation, setup, mode,
						      request->cache_level, error);
	stat_aggregation__init_as_recorded(aggregation, setup);
	return true;
}

static bool open_output_file(struct output_file *file, const char *path,
			     const struct session *session, struct error *error)
{
	struct stat existing;

	if (!stat(path, &existing) && source__includes(session->options.path, &existing))
		return error__set(error, "%s: is the recording itself; name another file for -o",
				  path);
	/* A live recording ends with Ctrl-C, and its rows are wanted as they come. */
	return session->source.stream >= 0 ? output_file__open_in_place(file, path, error)
					   : output_file__open(file, path, NULL, error);
}

static int open_output(struct output_file *file, const struct request *request,
		       const struct session *session, struct error *error)
{
	if (request->output && strcmp(request->output, "-"))
		return open_output_file(file, request->output, session, error) ? file->fd : -1;
	if (!request->output && request->report.style == STAT_TABLE && !request->config)
		return STDERR_FILENO;
	output__start_text();
	return STDOUT_FILENO;
}

static void print_config(const struct stat_config *config, int fd, struct error *error)
{
	AUTO_TEXT struct text words = { 0 };

	stat_config__describe(config, &words);
	if (!file__write_all(fd, words.data, words.length))
		error__format(error, "cannot write the output: %m");
}

static void replay(struct stat_setup *setup, const struct request *request, struct error *error)
{
	struct stat_aggregation aggregation = { 0 };
	struct output_file file = { .fd = -1 };

	if (!request->config && !aggregate(&aggregation, setup, request, error))
		return;

	int fd = open_output(&file, request, setup->session, error);

	if (fd >= 0 && request->config)
		print_config(&setup->config, fd, error);
	else if (fd >= 0)
		stat_report__run(setup, &aggregation, &request->report, fd, error);
	if (!error__is_set(error) && !error__is_set(&setup->session->failure))
		output_file__publish(&file, error);
	output_file__release(&file);
	stat_aggregation__release(&aggregation);
}

/* What is wrong with the combination of options, or NULL. */
static const char *settle(struct request *request)
{
	struct stat_report_options *report = &request->report;
	size_t modes = 0;

	for (enum stat_mode mode = 0; mode < STAT_MODE_COUNT; mode++)
		modes += request->modes[mode];
	if (modes > 1)
		return "give only one of -A and the --per options";
	if (report->separator && request->json)
		return "-x cannot be combined with -j";
	if (report->separator && !*report->separator)
		return "-x needs a separator that is not empty";
	if (request->config && (modes || report->separator || request->json || report->summary))
		return "--config cannot be combined with options for the counts";
	if (report->separator && !strcmp(report->separator, "\\t"))
		report->separator = "\t";
	report->style = request->json ? STAT_JSON : report->separator ? STAT_CSV : STAT_TABLE;
	return NULL;
}

static bool choose_no_aggregation(void *target, const char *argument __attribute__((unused)),
				  struct error *error __attribute__((unused)))
{
	return *(bool *)target = true;
}

static enum exit_status run(int argc, char **argv)
{
	struct request request = { 0 };
	bool *modes = request.modes;
	const struct option_spec options[] = {
		INPUT_OPTIONS(&request.input),
		OPT_HEADING("Aggregation (default: as recorded)"),
		OPT_CALLBACK('A', "no-aggr", &modes[STAT_PER_CPU], NULL, choose_no_aggregation,
			     "show each CPU"),
		OPT_FLAG(0, "per-socket", &modes[STAT_PER_SOCKET], "add up each socket"),
		OPT_FLAG(0, "per-die", &modes[STAT_PER_DIE], "add up each die"),
		OPT_FLAG(0, "per-cluster", &modes[STAT_PER_CLUSTER],
			 "add up each cluster of cores"),
		OPT_CALLBACK(0, "per-cache", &request, "[LEVEL]", parse_cache_level,
			     "add up the CPUs that share a cache (default: the last level)"),
		OPT_FLAG(0, "per-core", &modes[STAT_PER_CORE], "add up each core"),
		OPT_FLAG(0, "per-node", &modes[STAT_PER_NODE], "add up each NUMA node"),
		OPT_FLAG(0, "per-thread", &modes[STAT_PER_THREAD], "show each thread"),
		OPT_FLAG(0, "global", &modes[STAT_GLOBAL], "add up everything"),
		OPT_HEADING("Output"),
		OPT_STRING('o', "output", &request.output, "FILE",
			   "write to FILE, or - for stdout (default for the table: stderr)"),
		OPT_STRING('x', "field-separator", &request.report.separator, "SEP",
			   "print CSV with this separator"),
		OPT_FLAG('j', "json-output", &request.json, "print JSON Lines"),
		OPT_FLAG(0, "summary", &request.report.summary,
			 "add the total, mean, minimum and maximum of the intervals"),
		OPT_FLAG(0, "config", &request.config, "print the recorded configuration instead"),
		OPT_END,
	};

	options__parse(&stat_report_command, options, argc, argv);

	const char *conflict = settle(&request);

	if (conflict)
		return options__refuse(&stat_report_command, "%s", conflict);

	struct error error = { 0 };
	struct session *session = input__open(&request.input, &error);
	struct stat_setup setup = { 0 };

	if (session && stat_setup__read(&setup, session, &error))
		replay(&setup, &request, &error);
	stat_setup__release(&setup);
	return input__finish(session, &error);
}

const struct command stat_report_command = {
	.name = "stat-report",
	.summary = "replay the counts of perf stat record (also: stat report)",
	.run = run,
};
