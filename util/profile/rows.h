/* report's rows: a profile's stacks summed up by what the sort keys tell apart. */
#pragma once

#include "util/profile/profile.h"

/* As much of a frame as the keys ask for. It is a key itself, so it has no padding. */
struct row_place {
	u64 start;
	u32 name, binary_name, source_line, source_file; /* strings */
	u32 kind, is_inlined;
};

struct row_task {
	struct stack_owner owner;
	u32 text; /* a string */
	u32 unused;
};

struct row {
	const struct row_task *task;
	const struct row_place *place;
	struct stack_totals own;
	u64 children_weight; /* of the samples that have the row anywhere in their stack */
	u64 kernel_weight, user_weight;
	u32 longest_chain;
	u32 last_visit;
};

struct row_keys {
	bool dso, symbol, source_line, source_file;
	bool full_source_paths;
	bool children;
	bool callers_first; /* the order of a stack's frames in rows__visit() */
};

/* A frame of a stack, and the row that is first met there. */
struct row_hit {
	u32 row, position;
};

struct rows {
	struct row *all; /* array */

	struct profile *profile;
	struct row_keys keys;
	struct bytes_map tasks, places;
	struct u64_map by_key; /* see find_row() */
	struct frame_memo *of_frame, *of_location;
	struct stack_owner last_owner;
	u32 last_task; /* its number, or 0 */
	u32 visits;
	/* Of the stack that was visited last. Both are arrays. */
	u32 *frames;
	struct row_hit *hits;
};

void rows__gather(struct rows *rows, struct profile *profile, const struct row_keys *keys);
void rows__release(struct rows *rows);

/*
 * Fills rows->frames and rows->hits for a stack of the profile, and returns it, or NULL if it is
 * hidden. The first hit is the stack's own row, at position 0. Go through them in order.
 */
const struct profile_stack *rows__visit(struct rows *rows, size_t index);

/* "file.c:12", or what perf puts in its place. */
void frame__source_line(const struct catalog *catalog, const struct profile_frame *frame,
			bool full_path, struct text *out);
