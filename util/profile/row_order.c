#include "util/profile/row_order.h"

#include "util/object/sort.h"
#include "util/profile/labels.h"

struct criterion {
	enum {
		BY_EVENT,
		BY_COLUMN,
		BY_CHAIN
	} kind;
	const struct column *column;
	size_t index;
};

struct keyed_row {
	u64 key, row;
};

struct sorting {
	const struct rows *rows;
	struct criterion *criteria; /* array */
	u32 *string_ranks;
};

static u32 *rank_strings(const struct catalog *catalog)
{
	/* The labels borrow the catalog's strings, whose numbers are then their tickets. */
	struct labels strings = { .map = catalog->strings };

	labels__sort(&strings);
	arrfree(strings.sorted);
	return strings.ranks;
}

static u64 key_of(const struct sorting *sorting, const struct criterion *by, const struct row *row)
{
	if (by->kind == BY_EVENT)
		return row->task->owner.event;
	if (by->kind == BY_CHAIN)
		return sorting->rows->keys.callers_first ? ~row->longest_chain : row->longest_chain;
	return column__key(by->column, sorting->string_ranks, row, by->index);
}

/* Sorts by one criterion, and then each run of equals by the rest. */
static void sort_rows(const struct sorting *sorting, struct keyed_row *rows, size_t count,
		      size_t level)
{
	if (count < 2 || level == arrlenu(sorting->criteria))
		return;
	for (size_t i = 0; i < count; i++)
		rows[i].key = key_of(sorting, &sorting->criteria[level],
				     &sorting->rows->all[rows[i].row]);
	sort_by_key(rows, count, sizeof(*rows));
	for (size_t start = 0, end = 1; end <= count; end++) {
		if (end < count && rows[end].key == rows[start].key)
			continue;
		sort_rows(sorting, rows + start, end - start, level + 1);
		start = end;
	}
}

void row_order__sort(u32 *order, const struct rows *rows, const struct column **columns,
		     bool follows_chains)
{
	struct sorting sorting = { rows, NULL, rank_strings(&rows->profile->catalog) };
	size_t count = arrlenu(order);
	AUTO_FREE struct keyed_row *keyed = xcalloc(count + 1, sizeof(*keyed));

	arrput(sorting.criteria, ((struct criterion){ .kind = BY_EVENT }));
	array_for_each(column, columns) {
		for (size_t i = 0; i < column__key_count(*column); i++)
			arrput(sorting.criteria, ((struct criterion){ BY_COLUMN, *column, i }));
		if (follows_chains && (*column)->kind == COLUMN_CHILDREN)
			arrput(sorting.criteria, ((struct criterion){ .kind = BY_CHAIN }));
	}
	for (size_t i = 0; i < count; i++)
		keyed[i].row = order[i];
	sort_rows(&sorting, keyed, count, 0);
	for (size_t i = 0; i < count; i++)
		order[i] = keyed[i].row;
	arrfree(sorting.criteria);
	arrfree(sorting.string_ranks);
}
