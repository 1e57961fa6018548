/* The text of a row of counts: in perf stat's table, its CSV or its JSON. */
#pragma once

#include "util/stat/metrics.h"

enum stat_style {
	STAT_TABLE,
	STAT_CSV,
	STAT_JSON
};

struct stat_row {
	size_t event, group;
	u32 counters;
	const char *no_count; /* "<not counted>" or "<not supported>"; NULL if there is one */
	struct stat_count count;
	u64 divisor;   /* of the value, for a mean; 0 otherwise */
	bool is_timed; /* the count's enabled and running times belong to its value */
	size_t metric_count;
	struct stat_metric metrics[MAX_METRICS];
};

/* What is the same in many rows is made once. */
struct stat_rows {
	/* Set these first; the rest is zeroed. */
	enum stat_style style;
	const char *separator; /* of CSV */
	const struct stat_setup *setup;
	const struct stat_aggregation *aggregation;

	struct text start;    /* the time, or the name of a statistic */
	struct bytes *groups; /* array: each one's column */
	struct bytes *events; /* array: each one's unit and name */
	size_t unit_width, separator_length;
	bool shows_counters;
	struct arena arena;
};

void stat_rows__start(struct stat_rows *rows);
void stat_rows__release(struct stat_rows *rows);

/* What the following rows start with: nothing, a time, or a word in its place. */
void stat_rows__set_untimed(struct stat_rows *rows);
void stat_rows__set_time(struct stat_rows *rows, u64 time);
void stat_rows__set_statistic(struct stat_rows *rows, const char *name);

void stat_rows__print(const struct stat_rows *rows, const struct stat_row *row, struct text *out);

/* Only a table has these. `first_column` is "time" or what stands for it. */
void stat_rows__print_heading(const struct stat_rows *rows, const char *first_column,
			      struct text *out);
void stat_rows__print_title(const struct stat_rows *rows, struct text *out);
void stat_rows__print_elapsed(const struct stat_rows *rows, u64 time, struct text *out);
