/* What a stat recording says before its first count: events, CPUs, threads and the config. */
#pragma once

#include "util/session/session.h"
#include "util/stat/config.h"
#include "util/stat/cpu_map.h"

/* Of events times CPUs, of events times rows, and of counters. */
#define MAX_STAT_CELLS ((size_t)1 << 23)

struct stat_event {
	const struct evsel *evsel;
	const char *name, *unit;
	double scale;
	s32 *cpus;    /* those of its PMU, if recorded */
	bool is_tool; /* measured by perf itself, as duration_time is */
};

struct stat_thread {
	s32 tid; /* -1 for all tasks */
	char comm[17];
};

struct stat_setup {
	struct session *session;
	struct stat_config config;
	struct stat_event *events;   /* array, beside the session's evsels */
	struct stat_thread *threads; /* array, never empty */
	s32 *cpus;		     /* never empty */
	s32 *all_cpus;		     /* with the events' own, and ANY_CPU */
	struct record first_count;   /* the record that ended the setup; no data at the end */
	size_t mapped_cpus;	     /* in all the maps that were read */
	struct arena arena;
};

/* Release it even after a failure. */
bool stat_setup__read(struct stat_setup *setup, struct session *session, struct error *error);
void stat_setup__release(struct stat_setup *setup);

/* Whether the counters followed tasks, and so say nothing of single CPUs. */
static inline bool stat_setup__follows_tasks(const struct stat_setup *setup)
{
	return setup->cpus[arrlenu(setup->cpus) - 1] == ANY_CPU;
}
