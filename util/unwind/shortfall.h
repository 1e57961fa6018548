/*
 * Counts the samples that had unnamed frames or cut stacks, by cause, and words the totals. Each
 * worker counts for itself. A zeroed tally is ready for use.
 */
#pragma once

#include "util/base/u64_map.h"
#include "util/unwind/unwind.h"

struct shortfall {
	u64 samples;
	u64 ends[UNWIND_ENDS];
	u64 at_kernel_limit;
	u64 dump_size, kernel_limit; /* the largest that cut a stack */
	struct u64_map by_dso;
};

/* These are about the current sample, and count it once for each dso. */
void shortfall__note_unnamed(struct shortfall *shortfall, struct dso *dso);
/* `dso` holds the last frame, and may be NULL. */
void shortfall__note_end(struct shortfall *shortfall, enum unwind_end end, struct dso *dso,
			 u64 dump_size);

void shortfall__merge(struct shortfall *total, const struct shortfall *part);
void shortfall__explain(const struct shortfall *shortfall, const char *recording,
			struct notices *notices);
void shortfall__release(struct shortfall *shortfall);
