/*
 * Finds the item at an address among ranges that may overlap: the highest item wins. A zeroed
 * table is ready for ranges, and threads can share a finished one.
 */
#pragma once

#include "util/base/types.h"

struct range {
	u64 start, end;
	u64 item;
};

struct range_table {
	struct range *ranges; /* array; sorted and disjoint once finished */
};

void range_table__add(struct range_table *table, u64 start, u64 end, u64 item);
void range_table__finish(struct range_table *table);
/* NULL if no range holds the address. */
const struct range *range_table__find(const struct range_table *table, u64 address);
void range_table__release(struct range_table *table);
