/* Prints a recording as perf script does. */
#pragma once

#include "util/print/fields.h"
#include "util/replay/replay.h"

struct script_options {
	struct field_choice fields;
	bool nanoseconds, relative_time, delta_time;
	bool hides_stacks, inlines, full_source_paths;
	struct {
		bool tasks, mmaps, switches, namespaces, cgroups, lost, rounds, bpf, text_pokes;
	} show;
};

/* `preface` is written first, unless the fields asked for turn out not to be in the recording. */
bool script__run(struct replay *replay, const struct script_options *options, struct bytes preface,
		 int fd, struct error *error);
