/* Sorts CPUs or threads into the groups whose counts are added up, by the recording's topology. */
#pragma once

#include "util/stat/setup.h"

struct stat_group {
	const char *label; /* such as "S0-D0-C3"; NULL for a CPU, a thread or the whole */
	s32 cpu;
	const struct stat_thread *thread;
};

/* A counter's group is that of its CPU plus `thread_stride` times its thread's index. */
struct stat_aggregation {
	enum stat_mode mode;
	struct stat_group *groups; /* array, in the order of printing */
	u32 *group_of_cpu;	   /* array, beside the setup's all_cpus */
	size_t thread_stride;
	struct arena arena;
};

/* Fails with the reason if the recording cannot support the mode. `level` 0 is the last cache. */
bool stat_aggregation__init(struct stat_aggregation *aggregation, const struct stat_setup *setup,
			    enum stat_mode mode, u64 level, struct error *error);
/* The recorded mode or, with a notice, the nearest one that the recording supports. */
void stat_aggregation__init_as_recorded(struct stat_aggregation *aggregation,
					const struct stat_setup *setup);
/* A group for each thread on each CPU. The caller has checked how many that makes. */
void stat_aggregation__init_none(struct stat_aggregation *aggregation,
				 const struct stat_setup *setup);
void stat_aggregation__release(struct stat_aggregation *aggregation);
