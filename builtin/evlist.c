#include <unistd.h>

#include "builtin/common/input.h"
#include "builtin/common/output.h"
#include "builtin/common/terminal.h"
#include "util/print/evlist_diff.h"
#include "util/print/evlist_text.h"

static void put_coloured_diff(const struct session *ours, const struct session *theirs,
			      struct text *out)
{
	AUTO_TEXT struct text plain = { 0 };
	char *rest;

	evlist_diff__print(ours, theirs, &plain);
	text__c_string(&plain);
	for (char *line = strtok_r(plain.data, "\n", &rest); line;
	     line = strtok_r(NULL, "\n", &rest)) {
		if (*line == '-' || *line == '+')
			terminal__paint(STDOUT_FILENO, *line == '-' ? COLOUR_RED : COLOUR_GREEN,
					line, out);
		else
			text__string(out, line);
		text__char(out, '\n');
	}
}

static enum exit_status compare_with(const struct session *ours, const char *path)
{
	struct error error = { 0 };
	struct session *theirs = input__open(&(struct input_options){ .path = path }, &error);
	struct text out = { 0 };

	if (theirs) {
		put_coloured_diff(ours, theirs, &out);
		output__print(&out, &error);
	}
	return input__finish(theirs, &error);
}

static enum exit_status run(int argc, char **argv)
{
	struct input_options input = { 0 };
	struct evlist_details details = { 0 };
	const char *other = NULL;
	bool json = false;
	const struct option_spec options[] = {
		INPUT_OPTIONS(&input),
		OPT_FLAG('v', "verbose", &details.verbose,
			 "show every attr field that is not zero"),
		OPT_FLAG('F', "freq", &details.frequency, "show the sampling frequency or period"),
		OPT_FLAG('g', "group", &details.groups, "show the groups"),
		OPT_FLAG(0, "trace-fields", &details.trace_fields,
			 "show the fields of tracepoints"),
		OPT_FLAG(0, "json", &json, "print all of that as JSON"),
		OPT_STRING(0, "diff", &other, "OTHER",
			   "show only what differs in another recording"),
		OPT_END,
	};

	options__parse(&evlist_command, options, argc, argv);

	bool has_details = details.verbose || details.frequency || details.trace_fields;

	if (details.groups && has_details)
		return options__refuse(&evlist_command,
				       "-g cannot be combined with -v, -F or --trace-fields");
	if (other && (json || has_details || details.groups))
		return options__refuse(&evlist_command,
				       "--diff cannot be combined with another form of output");

	struct error error = { 0 };
	struct session *session = input__open(&input, &error);
	enum exit_status status = EXIT_COMPLETE;
	struct text out = { 0 };

	if (!session)
		return input__finish(NULL, &error);
	output__start_text();
	if (other)
		status = compare_with(session, other);
	else if (json)
		evlist_text__json(&session->evlist, &session->env, &out);
	else
		evlist_text__list(&session->evlist, &session->env, &details, &out);
	output__print(&out, &error);
	return exit_status__worse(status, input__finish(session, &error));
}

const struct command evlist_command = {
	.name = "evlist",
	.summary = "list the events of a recording",
	.run = run,
};
