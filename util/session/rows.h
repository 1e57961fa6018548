/* Samples by the row, for a consumer that reads in file order and has no need to see each. */
#pragma once

#include "util/session/session.h"

/* Samples that lie one after the other. */
struct sample_row {
	struct bytes bytes;
	size_t count;
};

/*
 * Delivers the next records at once if they are samples whose fields fit them. The row lasts as
 * they would. Otherwise it returns false, and session__next() has what comes next.
 */
bool session__next_row(struct session *session, struct sample_row *row);
