/* Folded stacks: a line for each, "root;caller;leaf weight", in the order of their names. */
#pragma once

#include "util/profile/destination.h"
#include "util/profile/profile.h"

/* `annotates` adds flamegraph.pl's suffixes _[k], _[i] and _[j]. */
bool folded__write(const struct profile *profile, u32 event, bool annotates,
		   const struct destination *destination, struct error *error);
