/* The other names that an event goes by. */
#pragma once

#include "util/base/text.h"
#include "util/session/session.h"

/*
 * Fills the empty `out` with what the event counts: its name without a hybrid PMU, and without
 * modifiers such as precision. Returns that PMU's number, from 1, or 0 if there is none.
 */
u32 evsel__counted_name(const struct evsel *evsel, const struct env *env, struct text *out);

/*
 * An event answers to its name. Unless another has exactly `name`, it also answers to its counted
 * name, to either without modifiers, and a tracepoint to its last part.
 */
bool evsel__answers_to(const struct evsel *evsel, const struct session *session, const char *name);
