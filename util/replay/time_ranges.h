/* The argument of --time. */
#pragma once

#include "util/session/session.h"

struct time_range {
	u64 first, last;
};

/*
 * Takes "START,STOP" in seconds, with either left out, and several of those apart by spaces; or
 * shares of the recording, as "10%/2" (the second tenth), "0%-10%" or "10%", apart by commas.
 * With a NULL session it only checks the syntax. Appends to the array `*ranges`.
 */
bool time_ranges__parse(const char *argument, const struct session *session,
			struct time_range **ranges, struct error *error);

static inline bool time_ranges__contain(const struct time_range *ranges, u64 time)
{
	array_for_each(range, ranges)
		if (time >= range->first && time <= range->last)
			return true;
	return false;
}
