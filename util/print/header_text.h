/* A recording's header, as script --header and report --header print it. */
#pragma once

#include "util/session/session.h"

/* The whole block between the rules. `in_full` adds the topology, as -I does. */
void header_text__print(const struct session *session, bool in_full, struct text *out);
/* The features alone. perf shows a pipe's after the block, and not with --header-only. */
void header_text__features(const struct session *session, bool in_full, struct text *out);
