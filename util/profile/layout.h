/* Which columns a report has, and which of them order its rows, by perf's rules. */
#pragma once

#include "util/profile/report.h"

struct layout {
	const struct column **shown, **order; /* arrays */
	bool has_stacks, has_children;
	struct text omitted; /* comment lines for the columns that a filter has made constant */
};

/* Release the layout either way. */
bool layout__init(struct layout *layout, const struct report_options *options,
		  const struct session *session, struct error *error);
void layout__release(struct layout *layout);
