/*
 * A flame graph as one SVG file. It holds a plain drawing for viewers without scripts, and the
 * tree as data, from which flamegraph.js draws whatever is zoomed in on. Both have a size limit,
 * and lose their lightest frames to it.
 */
#pragma once

#include "util/profile/profile.h"

struct flamegraph_options {
	const char *title;
	bool reverse;
	bool compares;	 /* with the profile's base */
	bool normalizes; /* the base to the same total */
};

/* The event's weight must not be zero. */
void flamegraph__draw(const struct profile *profile, u32 event,
		      const struct flamegraph_options *options, struct text *out);
