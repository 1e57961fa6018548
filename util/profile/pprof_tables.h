/* All of a pprof profile but its samples, numbered by content. */
#pragma once

#include <pprof.pb-c.h>

#include "util/profile/labels.h"
#include "util/profile/profile.h"

#define MAX_TASK_LABELS 3

struct pprof_task {
	Pprof__Label *labels[MAX_TASK_LABELS];
	size_t count;
};

struct pprof_tables {
	Pprof__Profile message;
	u32 *id_of_location; /* by the catalog's number */
	u32 truncated_id;    /* of the location that cut stacks hang under; the highest */
	u32 *value_of_event; /* its place among the sample types */
	u32 *task_of_stack;
	struct pprof_task *tasks;
	size_t task_count;
	struct labels strings;
	struct arena arena;
};

void pprof_tables__init(struct pprof_tables *tables, const struct profile *profile);
void pprof_tables__release(struct pprof_tables *tables);
