/* The binaries of a recording with their build ids, one a line and sorted by path. */
#pragma once

#include "util/replay/replay.h"

/* Those that the header lists. */
void build_id_list__of_header(const struct env *env, struct text *out);
/* Those that a sample or a stack is in. */
bool build_id_list__of_hits(struct replay *replay, struct text *out, struct error *error);
