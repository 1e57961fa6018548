/* A recording's events, as perf evlist prints them or as JSON. */
#pragma once

#include "util/format/env.h"
#include "util/format/evlist.h"

struct evlist_details {
	bool verbose, frequency, groups, trace_fields;
};

void evlist_text__list(const struct evlist *evlist, const struct env *env,
		       const struct evlist_details *details, struct text *out);
/* A leader and its members, as NAME{a,b}. */
void evlist_text__group(const struct evlist *evlist, const struct evsel *leader, struct text *out);
/* An array with an object for each event. */
void evlist_text__json(const struct evlist *evlist, const struct env *env, struct text *out);
