/* The call graph that report prints under a row. */
#pragma once

#include "util/profile/call_tree.h"
#include "util/profile/labels.h"
#include "util/profile/rows.h"

struct graph_options {
	enum {
		GRAPH_TREE,
		GRAPH_FLAT,
		GRAPH_FOLDED,
		GRAPH_NONE
	} style;
	enum {
		ORDER_DEFAULT,
		ORDER_CALLER,
		ORDER_CALLEE
	} order;
	enum {
		VALUE_PERCENT,
		VALUE_PERIOD,
		VALUE_COUNT
	} value;
	bool by_address;
	double least_percent;
	u64 most_branches; /* 0 for no limit */
};

#define GRAPH_OPTIONS_INIT           \
	{                            \
		.least_percent = 0.5 \
	}

/* perf's -g: words and numbers with commas, in any order. */
bool graph_options__parse(struct graph_options *options, const char *list, struct error *error);
bool percent__parse(const char *text, double *percent, struct error *error);

struct call_graphs {
	const struct graph_options *options;
	const struct rows *rows;
	struct labels names;
	u32 *name_of_frame;	     /* a ticket plus one */
	struct path *stacks;	     /* array */
	struct graph_start **starts; /* an array for each row */
	struct arena arena;
};

/* `is_shown` says, for each row, whether it will be printed. */
void call_graphs__init(struct call_graphs *graphs, const struct graph_options *options,
		       struct rows *rows, const bool *is_shown);
void call_graphs__release(struct call_graphs *graphs);

/*
 * From any thread, with a tree of its own, zeroed at first. `omits_own_name` leaves out a first
 * line that would only repeat the row's symbol.
 */
void call_graphs__print(const struct call_graphs *graphs, u32 row, bool omits_own_name,
			struct call_tree *tree, struct text *out);
