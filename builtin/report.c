#include <unistd.h>

#include "builtin/common/input.h"
#include "builtin/common/output.h"
#include "builtin/common/replay_options.h"
#include "util/print/header_text.h"
#include "util/print/line.h"
#include "util/print/record_counts.h"
#include "util/profile/report.h"

struct request {
	struct input_options input;
	struct replay_options replay;
	struct report_options report;
	bool header, header_only, full_header, stats, is_relative;
	bool by_branch, by_group;
};

static bool choose_graph(void *context, const char *list, struct error *error)
{
	struct graph_options *graph = context;

	graph->style = GRAPH_TREE;
	return graph_options__parse(graph, list ?: "", error);
}

static bool hide_graph(void *graph, const char *none __attribute__((unused)), struct error *error)
{
	return graph_options__parse(graph, "none", error);
}

static bool invert_graph(void *graph, const char *none __attribute__((unused)), struct error *error)
{
	return graph_options__parse(graph, "caller", error);
}

static bool set_percent_limit(void *context, const char *text, struct error *error)
{
	struct report_options *report = context;

	if (!percent__parse(text, &report->least_percent, error))
		return false;
	report->graph.least_percent = report->least_percent;
	return true;
}

static bool choose_percentage(void *is_relative, const char *word, struct error *error)
{
	*(bool *)is_relative = !strcmp(word, "relative");
	return *(bool *)is_relative || !strcmp(word, "absolute") ||
	       error__set(error, "'%s' is neither relative nor absolute", word);
}

static void parse_options(struct request *request, int argc, char **argv)
{
	struct report_options *report = &request->report;
	const struct option_spec options[] = {
		INPUT_OPTIONS(&request->input),
		OPT_HEADING("The table"),
		OPT_STRING('s', "sort", &report->sort_keys, "KEYS",
			   "what tells rows apart (default: comm,dso,symbol)"),
		OPT_STRING('F', "fields", &report->fields, "KEYS",
			   "the columns; +a adds to the defaults"),
		OPT_FLAG(0, "no-children", &report->children,
			 "count a sample for its own function alone"),
		OPT_FLAG('n', "show-nr-samples", &report->shows_samples,
			 "add the number of samples"),
		OPT_FLAG(0, "show-total-period", &report->shows_period,
			 "add the sum of their periods"),
		OPT_CALLBACK(0, "percent-limit", report, "PERCENT", set_percent_limit,
			     "leave out rows and branches below this"),
		OPT_CALLBACK(0, "percentage", &request->is_relative, "BASE", choose_percentage,
			     "absolute, or relative to what the filters keep"),
		OPT_FLAG(0, "off-cpu", &report->profile.off_cpu,
			 "weigh context switches by the time off the CPU"),
		OPT_STRING('t', "field-separator", &report->separator, "TEXT",
			   "put this between the columns, and no padding"),
		OPT_FLAG('q', "quiet", &report->is_quiet, "leave out the comment lines"),
		OPT_FLAG(0, "full-source-path", &report->full_source_paths,
			 "print the whole paths of source files"),
		OPT_CALLBACK(0, "stdio", NULL, NULL, option__accept,
			     "print text, as perfdig always does"),
		OPT_FLAG(0, "no-group", &request->by_group,
			 "a table for each event, as perfdig always prints"),
		OPT_FLAG(0, "no-branch-stack", &request->by_branch,
			 "count samples and not branches, as perfdig always does"),
		OPT_HEADING("The recording"),
		OPT_FLAG(0, "header", &request->header, "start with the recording's header"),
		OPT_FLAG(0, "header-only", &request->header_only, "print only the header"),
		OPT_FLAG('I', "show-info", &request->full_header,
			 "add the machine's topology to the header"),
		OPT_FLAG(0, "stats", &request->stats,
			 "print only how many records there are of each type"),
		OPT_HEADING("Call graphs"),
		OPT_CALLBACK('g', "call-graph", &report->graph, "[WORDS]", choose_graph,
			     "graph|flat|folded|none,PERCENT,caller|callee and more"),
		OPT_CALLBACK(0, "no-call-graph", &report->graph, NULL, hide_graph,
			     "the same as -g none"),
		OPT_CALLBACK('G', "inverted", &report->graph, NULL, invert_graph,
			     "the same as -g caller"),
		OPT_FLAG(0, "no-inline", &report->profile.inlines, "leave out inlined functions"),
		REPLAY_OPTIONS(&request->replay),
		OPT_END,
	};

	options__parse(&report_command, options, argc, argv);
}

static void describe_payload(struct replay_worker *worker, const struct replay_item *item,
			     const struct sample *sample, struct text *out)
{
	if (item->evsel->attr.type == EVENT_TRACEPOINT)
		line__payload(&(struct line){ NULL, worker, item, sample, out });
	else
		text__string(out, "N/A");
}

static bool print_table(const struct request *request, struct session *session, struct error *error)
{
	const struct filter_options *all = &request->replay.filter;
	struct replay_options counted = request->replay;
	struct report_options report = request->report;
	struct destination destination = { STDOUT_FILENO,
					   counted.threads ?: pool__default_threads() };

	/* As in perf, filters by task and place hide rows, and leave the percentages as they were.
	 */
	if (!request->is_relative && !filter_options__are_empty(all)) {
		counted.filter = (struct filter_options){ .cpus = all->cpus,
							  .events = all->events,
							  .time = all->time };
		report.profile.shown = all;
	}
	report.filter = all;
	report.follows_header = request->header;

	struct replay *replay = replay__new(session, &counted, error);
	bool ok = replay && report__run(replay, &report, &destination, error);

	replay__free(replay);
	return ok;
}

static bool print(const struct request *request, struct session *session, struct error *error)
{
	struct text text = { 0 };

	output__start_text();
	if (request->header || request->header_only) {
		header_text__print(session, request->full_header, &text);
		if (session->source.header.is_pipe)
			header_text__features(session, request->full_header, &text);
	}
	if (request->stats && !request->header_only)
		record_counts__print(session, &text);
	return output__print(&text, error) &&
	       (request->header_only || request->stats || print_table(request, session, error));
}

static enum exit_status carry_out(const struct request *request)
{
	const char *separator = request->report.separator;
	struct error error = { 0 };

	if (request->by_branch || request->by_group)
		return options__refuse(&report_command, "perfdig does not have perf's %s",
				       request->by_branch ? "--branch-stack" : "--group");
	if (separator && (!*separator || !strcmp(separator, ".")))
		return options__refuse(&report_command,
				       "--field-separator cannot be empty or a dot");
	if (request->stats && !filter_options__are_empty(&request->replay.filter))
		return options__refuse(
			&report_command,
			"--stats counts every record, and cannot be combined with a filter");
	if (!report_options__check(&request->report, &error))
		return options__refuse(&report_command, "%s", error.message);

	struct session *session = input__open(&request->input, &error);

	if (session)
		print(request, session, &error);
	return input__finish(session, &error);
}

static enum exit_status run(int argc, char **argv)
{
	struct request request = {
		.replay = REPLAY_OPTIONS_INIT,
		.report = { .graph = GRAPH_OPTIONS_INIT,
			    .children = true,
			    .profile = { .inlines = true,
					 .weight = "period",
					 .describe = describe_payload } },
	};

	parse_options(&request, argc, argv);

	enum exit_status status = carry_out(&request);

	replay_options__release(&request.replay);
	return status;
}

const struct command report_command = {
	.name = "report",
	.summary = "sum up the samples in a table, as perf report --stdio does",
	.run = run,
};
