/* Replays a stat recording: the rows of each round, and a summary of them. */
#pragma once

#include "util/stat/rows.h"

struct stat_report_options {
	enum stat_style style;
	const char *separator; /* of CSV; not empty */
	bool summary;
};

bool stat_report__run(struct stat_setup *setup, const struct stat_aggregation *aggregation,
		      const struct stat_report_options *options, int fd, struct error *error);
