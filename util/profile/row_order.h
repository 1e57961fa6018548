/* The order of report's rows. */
#pragma once

#include "util/profile/columns.h"

/*
 * Sorts an array of row numbers by event, and then by the columns. With `follows_chains`, rows that
 * have the same weight with their children go in the order of the call graphs.
 */
void row_order__sort(u32 *order, const struct rows *rows, const struct column **columns,
		     bool follows_chains);
