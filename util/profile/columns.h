/* report's columns: what --sort and --fields name, and how each is printed and ordered. */
#pragma once

#include "util/profile/rows.h"

enum column_kind {
	/* Sums, right-aligned, the largest first. */
	COLUMN_CHILDREN,
	COLUMN_OVERHEAD,
	COLUMN_KERNEL_OVERHEAD,
	COLUMN_USER_OVERHEAD,
	COLUMN_SAMPLES,
	COLUMN_PERIOD,
	COLUMN_MEAN_COST,
	/* Keys, which tell rows apart. */
	COLUMN_COMM,
	COLUMN_THREAD,
	COLUMN_PROCESS,
	COLUMN_CPU,
	COLUMN_DSO,
	COLUMN_COST,
	COLUMN_TOTAL_COST,
	/* Keys that are not padded at the end of a line. */
	COLUMN_SYMBOL,
	COLUMN_SRCLINE,
	COLUMN_SRCFILE,
	COLUMN_TRACE,
};

struct column {
	const char *name, *title;
	enum column_kind kind;
	u8 width; /* the least */
	u8 cost;  /* which of a sample's costs */
	bool is_sort_key_only;
};

/* Appends the columns of a list such as "comm,dso" to the array, unless it has them. */
bool columns__parse(const struct column ***columns, const char *list, bool as_sort_keys,
		    struct error *error);
void columns__add(const struct column ***columns, const struct column *column);
bool columns__have(const struct column **columns, enum column_kind kind);
/* The KEEP_ bits that a profile needs for them. */
u64 columns__kept(const struct column **columns);

/* What a cell needs besides its row. */
struct table_context {
	const struct catalog *catalog;
	const struct machine *machine;
	u64 total;
};

void column__title(const struct column *column, const struct arch *arch, struct text *out);
void column__print(const struct column *column, const struct table_context *context,
		   const struct row *row, struct text *out);
/* Rows go in rising order of these numbers. `string_ranks` gives each string's place in order. */
size_t column__key_count(const struct column *column);
u64 column__key(const struct column *column, const u32 *string_ranks, const struct row *row,
		size_t index);

static inline double percent_of(u64 part, u64 total)
{
	return total ? 100.0 * part / total : 0;
}
