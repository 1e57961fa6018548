/*
 * inject's engine. The sequencer sends each record down a chain of stages (stage.h), which may
 * drop it or add others. What is left goes in batches to workers, which edit (editor.h) and
 * compress it, and then to the writer:
 *
 *   session > off-CPU or sched_stat > machine > filter > hits > JIT > lazy state > build ids
 *           > output
 */
#pragma once

#include "util/rewrite/options.h"

enum drop_reason {
	DROPPED_BY_FILTER,
	DROPPED_SWITCH,	   /* -s: it lives on in the sched_stat samples that followed it */
	DROPPED_EXIT,	   /* -s */
	DROPPED_LONE_STAT, /* -s: no switch came before it */
	DROPPED_MALFORMED,
	DROP_REASON_COUNT,
};

struct rewrite_counts {
	u64 samples_in, samples_out;
	u64 dropped[DROP_REASON_COUNT];
	u64 saturated_weights, cut_stacks;
};

/* Reads all of the session. After a failure, here or of the session, no file has changed. */
bool rewrite__run(struct session *session, const struct rewrite_options *options,
		  struct rewrite_counts *counts, struct error *error);

/* Appends a sentence on how many samples came in, went out and were dropped, and why. */
void rewrite_counts__describe(const struct rewrite_counts *counts, struct text *out);
