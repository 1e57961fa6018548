#include <unistd.h>

#include "builtin/common/input.h"
#include "builtin/common/output.h"
#include "builtin/common/replay_options.h"
#include "util/print/data.h"
#include "util/print/header_text.h"
#include "util/print/record_dump.h"
#include "util/print/script.h"
#include "util/stat/script.h"

struct request {
	struct input_options input;
	struct replay_options replay;
	struct script_options script;
	bool header, header_only, full_header, dump, json, csv;
};

static bool choose_fields(void *choice, const char *argument, struct error *error)
{
	return field_choice__parse(choice, argument, error);
}

static void parse_options(struct request *request, int argc, char **argv)
{
	struct script_options *script = &request->script;
	const struct option_spec options[] = {
		INPUT_OPTIONS(&request->input),
		OPT_HEADING("Output"),
		OPT_CALLBACK('F', "fields", &script->fields, "[KIND:]LIST", choose_fields,
			     "the fields to print; +a,-b changes the defaults"),
		OPT_FLAG(0, "json", &request->json, "print each sample as a JSON object on a line"),
		OPT_FLAG(0, "csv", &request->csv, "print each sample as a row of CSV"),
		OPT_FLAG(0, "ns", &script->nanoseconds, "print times in nanoseconds"),
		OPT_FLAG(0, "reltime", &script->relative_time, "count times from the first line"),
		OPT_FLAG(0, "deltatime", &script->delta_time, "count times from the line before"),
		OPT_FLAG(0, "header", &request->header, "start with the recording's header"),
		OPT_FLAG(0, "header-only", &request->header_only, "print only the header"),
		OPT_FLAG('I', "show-info", &request->full_header,
			 "add the machine's topology to the header"),
		OPT_FLAG('D', "dump-raw-trace", &request->dump,
			 "list every record with its fields, in file order"),
		OPT_HEADING("Side records"),
		OPT_FLAG(0, "show-task-events", &script->show.tasks, "forks, exits and new names"),
		OPT_FLAG(0, "show-mmap-events", &script->show.mmaps, "mappings"),
		OPT_FLAG(0, "show-switch-events", &script->show.switches, "context switches"),
		OPT_FLAG(0, "show-namespace-events", &script->show.namespaces, "namespaces"),
		OPT_FLAG(0, "show-cgroup-events", &script->show.cgroups, "new cgroups"),
		OPT_FLAG(0, "show-lost-events", &script->show.lost, "lost records"),
		OPT_FLAG(0, "show-round-events", &script->show.rounds,
			 "round markers; everything is then in file order"),
		OPT_FLAG(0, "show-bpf-events", &script->show.bpf, "BPF programs and their symbols"),
		OPT_FLAG(0, "show-text-poke-events", &script->show.text_pokes,
			 "changes to the kernel's code"),
		OPT_HEADING("Stacks"),
		OPT_FLAG('G', "hide-call-graph", &script->hides_stacks,
			 "print the sampled address, not its stack"),
		OPT_FLAG(0, "no-inline", &script->inlines, "leave out inlined functions"),
		OPT_FLAG(0, "full-source-path", &script->full_source_paths,
			 "print whole paths in the srcline field"),
		REPLAY_OPTIONS(&request->replay),
		OPT_END,
	};

	options__parse(&script_command, options, argc, argv);
}

/* The first option given that only makes sense for the lines of perf's text, or NULL. */
static const char *line_option_given(const struct script_options *script)
{
	static const struct script_options defaults;

	if (script->relative_time || script->delta_time)
		return "--reltime or --deltatime";
	return memcmp(&script->show, &defaults.show, sizeof(script->show)) ? "--show-*-events"
									   : NULL;
}

/* The same for the options that only make sense for samples. */
static const char *sample_option_given(const struct request *request)
{
	if (!filter_options__are_empty(&request->replay.filter))
		return "a filter";
	for (size_t kind = 0; kind < KIND_COUNT; kind++)
		if (request->script.fields.kinds[kind].is_edited)
			return "-F";
	return line_option_given(&request->script);
}

/* The first option given that --json and --csv have no place for, or NULL. */
static const char *text_option_given(const struct request *request)
{
	if (request->json && request->csv)
		return "each other";
	if (request->header || request->header_only || request->dump)
		return request->dump ? "-D" : "--header";
	return line_option_given(&request->script);
}

static bool print_samples(const struct request *request, struct session *session,
			  struct bytes header, struct error *error)
{
	struct replay *replay = replay__new(session, &request->replay, error);
	bool ok = replay &&
		  (request->json || request->csv
			   ? data__run(replay, &request->script, request->csv, STDOUT_FILENO, error)
			   : script__run(replay, &request->script, header, STDOUT_FILENO, error));

	replay__free(replay);
	return ok;
}

static bool print(const struct request *request, struct session *session, struct error *error)
{
	AUTO_TEXT struct text header = { 0 };

	output__start_text();
	if (request->header || request->header_only)
		header_text__print(session, request->full_header, &header);
	if (request->header_only)
		return output__print(&header, error);
	if (request->header && session->source.header.is_pipe)
		header_text__features(session, request->full_header, &header);
	if (request->dump)
		return output__print(&header, error) &&
		       record_dump__run(session, STDOUT_FILENO, error);
	if (!session->is_stat || request->json || request->csv)
		return print_samples(request, session, text__bytes(&header), error);
	if (sample_option_given(request))
		return error__set(
			error, "%s: has counts from 'perf stat record', to which %s does not apply",
			session->name, sample_option_given(request));
	return output__print(&header, error) && stat_script__run(session, STDOUT_FILENO, error);
}

static enum exit_status carry_out(const struct request *request)
{
	struct error error = { 0 };

	if (request->script.relative_time && request->script.delta_time)
		return options__refuse(&script_command,
				       "--reltime cannot be combined with --deltatime");
	if ((request->json || request->csv) && text_option_given(request))
		return options__refuse(&script_command,
				       "--json and --csv cannot be combined with %s",
				       text_option_given(request));
	if (request->dump && sample_option_given(request))
		return options__refuse(&script_command,
				       "-D lists every record, and cannot be combined with %s",
				       sample_option_given(request));

	struct session *session = input__open(&request->input, &error);

	if (session)
		print(request, session, &error);
	return input__finish(session, &error);
}

static enum exit_status run(int argc, char **argv)
{
	struct request request = { .replay = REPLAY_OPTIONS_INIT, .script.inlines = true };

	parse_options(&request, argc, argv);

	enum exit_status status = carry_out(&request);

	replay_options__release(&request.replay);
	return status;
}

const struct command script_command = {
	.name = "script",
	.summary = "print each sample, as perf script does",
	.run = run,
};
