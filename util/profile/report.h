/* perf report's table. */
#pragma once

#include "util/profile/call_graph.h"
#include "util/profile/columns.h"
#include "util/profile/destination.h"

struct report_options {
	const char *sort_keys, *fields; /* as typed; NULL for the defaults */
	struct graph_options graph;
	bool children, shows_samples, shows_period, full_source_paths;
	bool is_quiet, follows_header;
	double least_percent;
	const char *separator;
	const struct filter_options *filter; /* all that the user gave */
	/* The report sets `kept` and `detail`. */
	struct profile_options profile;
};

/* Whether the keys and fields exist, before there is a recording. */
bool report_options__check(const struct report_options *options, struct error *error);

bool report__run(struct replay *replay, const struct report_options *options,
		 const struct destination *destination, struct error *error);
