/* The figures that perf 6.12 derives from the common events: rates, ratios and utilization. */
#pragma once

#include "util/stat/counts.h"

#define MAX_METRICS 2 /* of one event */

enum metric_style {
	METRIC_RATE,	/* three decimals */
	METRIC_RATIO,	/* two */
	METRIC_PERCENT, /* two, and a percent sign */
};

struct stat_metric {
	double value;
	const char *unit;
	enum metric_style style;
};

/* By event: what kind it is, and which events it is compared with. Free it with free(). */
struct metric_rule *metric_rules__new(const struct stat_setup *setup);

/* `cells` are laid out as those of `counts`, and cover `duration` ns. Returns how many there are.
 */
size_t metric_rules__apply(const struct metric_rule *rules, const struct stat_counts *counts,
			   const struct stat_cell *cells, u64 duration, size_t event, size_t group,
			   struct stat_metric metrics[MAX_METRICS]);
