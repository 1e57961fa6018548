/* What was wrong with a recording, summed up for one message. */
#pragma once

#include "util/base/error.h"
#include "util/base/notices.h"

struct damage {
	struct error first; /* the place and the cause */
	u64 places;
	u64 bytes_lost;
	bool lost_features;
};

/* `part` names a file inside a directory recording, and is "" otherwise. */
void damage__add(struct damage *damage, const char *part, u64 offset, u64 bytes_lost,
		 const char *cause_format, ...) PRINTF_LIKE(5);
void damage__describe(const struct damage *damage, const char *name, struct notices *notices);
