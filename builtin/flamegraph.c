#include "util/profile/flamegraph.h"

#include "builtin/common/profile_request.h"

static bool write_graph(const struct profile_request *request, const struct profile *profile,
			const struct destination *destination, struct error *error)
{
	struct flamegraph_options *graph = request->context;
	AUTO_TEXT struct text svg = { 0 };
	s64 event;

	if (!profile_request__choose_event(request, profile, &event, error))
		return false;
	if (event < 0 || !profile->events[event].weight)
		return error__set(error, "there is nothing to draw");
	graph->compares = request->base_path;
	if (graph->compares && !profile->events[event].base_weight)
		return error__set(error, "%s: has no samples of '%s' to compare with",
				  request->base_path, profile->events[event].name);
	flamegraph__draw(profile, event, graph, &svg);
	return destination__write(destination, &svg, error);
}

static bool check_options(const struct profile_request *request, struct error *error)
{
	const struct flamegraph_options *graph = request->context;

	return !graph->normalizes || request->base_path ||
	       error__set(error, "--normalize needs --diff");
}

static enum exit_status run(int argc, char **argv)
{
	struct flamegraph_options graph = { 0 };
	struct profile_request request = { PROFILE_REQUEST_INIT(DETAIL_NAMES),
					   .check = check_options, .write = write_graph,
					   .context = &graph };
	const struct option_spec options[] = {
		PROFILE_INPUT_OPTIONS(&request),
		OPT_HEADING("The graph"),
		OPT_STRING(0, "title", &graph.title, "TEXT",
			   "its heading (default: the event's name)"),
		OPT_FLAG(0, "reverse", &graph.reverse,
			 "merge from the innermost frame, and draw downwards"),
		OPT_STRING(0, "diff", &request.base_path, "BASE",
			   "colour what grew and shrank since this recording"),
		OPT_FLAG(0, "normalize", &graph.normalizes,
			 "scale the base to the same total first"),
		PROFILE_OPTIONS(&request),
		OPT_END,
	};

	return profile_request__run(&request, &flamegraph_command, options, argc, argv);
}

const struct command flamegraph_command = {
	.name = "flamegraph",
	.summary = "draw the stacks as an interactive SVG file",
	.arguments = "[FILE...]",
	.run = run,
};
