/* A place in the code, with all that one worker has found out about it. */
#pragma once

#include "util/object/frame_rule.h"

/* It lasts until resolver__trim(). What every frame needs comes first. */
struct site {
	/* The consumer's, NULL at first. Allocate what it points to from resolver->arena. */
	void *memo;
	const struct frame_rule *rule;
	bool is_return;	 /* what was running is the call before this place */
	bool is_unnamed; /* it is in a dso, which was found to have no name for it */
	bool has_rule, has_symbol, has_sources, has_lines; /* whether they have been looked up */
	struct dso *dso; /* NULL for an address that no mapping holds */
	u64 offset;
	struct site *same_key;
	const char *dso_name;
	struct symbol symbol;
	const struct source_frame *sources;
	size_t source_count;
};

/* Of a site in a dso. NULL if nothing describes its frame. */
static inline const struct frame_rule *site__rule(struct site *site)
{
	if (unlikely(!site->has_rule)) {
		site->rule = dso__frame_rule(site->dso, site->offset);
		site->has_rule = true;
	}
	return site->rule;
}

/* Whether a return address could lead here. */
static inline bool site__is_code(const struct site *site)
{
	return site->dso && site->dso->identity.kind != DSO_NAMELESS;
}
