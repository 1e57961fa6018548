#include "util/profile/columns.h"

#include "util/base/escape.h"
#include "util/base/spelling.h"

#define SUM(name, title, kind, width)              \
	{                                          \
		name, title, kind, width, 0, false \
	}
#define KEY(name, title, kind)                 \
	{                                      \
		name, title, kind, 0, 0, false \
	}
#define MEAN(name, title, cost)                               \
	{                                                     \
		name, title, COLUMN_MEAN_COST, 8, cost, false \
	}
/* As in perf, a latency's name is its mean among the fields, and its total among the sort keys. */
#define COSTS(name, cost)                                           \
	{ "local_" name, NULL, COLUMN_COST, 12, cost, false },      \
	{                                                           \
		name, NULL, COLUMN_TOTAL_COST, 12, cost, (cost) > 0 \
	}

static const struct column known_columns[] = {
	SUM("overhead", "Overhead", COLUMN_OVERHEAD, 8),
	SUM("overhead_children", "Children", COLUMN_CHILDREN, 8),
	SUM("overhead_sys", "sys", COLUMN_KERNEL_OVERHEAD, 8),
	SUM("overhead_us", "usr", COLUMN_USER_OVERHEAD, 8),
	SUM("sample", "Samples", COLUMN_SAMPLES, 12),
	SUM("period", "Period", COLUMN_PERIOD, 12),
	KEY("pid", "    Pid:Command", COLUMN_THREAD),
	KEY("tid", "    Tid:Command", COLUMN_THREAD),
	KEY("tgid", "   Tgid:Command", COLUMN_PROCESS),
	KEY("comm", "Command", COLUMN_COMM),
	KEY("dso", "Shared Object", COLUMN_DSO),
	KEY("symbol", "Symbol", COLUMN_SYMBOL),
	KEY("cpu", "CPU", COLUMN_CPU),
	KEY("srcline", "Source:Line", COLUMN_SRCLINE),
	KEY("srcfile", "Source File", COLUMN_SRCFILE),
	KEY("trace", "Trace output", COLUMN_TRACE),
	COSTS("weight", 0),
	COSTS("ins_lat", 1),
	COSTS("retire_lat", 2),
	COSTS("p_stage_cyc", 2),
	MEAN("weight1", "Weight1", 0),
	MEAN("weight2", "Weight2", 1),
	MEAN("weight3", "Weight3", 2),
	MEAN("ins_lat", "Weight2", 1),
	MEAN("retire_lat", "Weight3", 2),
	MEAN("p_stage_cyc", "Weight3", 2),
};

/*
 * As in perf, any beginning of a name will do, and the first column that has it is meant. Among
 * sort keys the sums come last, so that `s` is the symbol.
 */
static const struct column *find_column(const char *name, bool as_sort_key, struct error *error)
{
	struct spelling spelling = { .typed = name };
	size_t first = 0;

	while (as_sort_key && known_columns[first].kind < COLUMN_COMM)
		first++;
	for (size_t i = 0; i < ARRAY_SIZE(known_columns); i++) {
		const struct column *column =
			&known_columns[(first + i) % ARRAY_SIZE(known_columns)];

		if (!strncasecmp(column->name, name, strlen(name)) &&
		    (as_sort_key || !column->is_sort_key_only))
			return column;
		spelling__consider(&spelling, column->name);
	}
	if (spelling.closest)
		error__format(error, "perfdig has no key '%s'; did you mean '%s'?", name,
			      spelling.closest);
	else
		error__format(error, "perfdig has no key '%s'; man perfdig-report lists them",
			      name);
	return NULL;
}

void columns__add(const struct column ***columns, const struct column *column)
{
	array_for_each(present, *columns)
		if ((*present)->kind == column->kind && (*present)->cost == column->cost)
			return;
	arrput(*columns, column);
}

bool columns__parse(const struct column ***columns, const char *list, bool as_sort_keys,
		    struct error *error)
{
	AUTO_FREE char *names = xstrdup(list);
	char *rest;

	for (char *name = strtok_r(names, ", ", &rest); name; name = strtok_r(NULL, ", ", &rest)) {
		const struct column *column = find_column(name, as_sort_keys, error);

		if (!column)
			return false;
		columns__add(columns, column);
	}
	return true;
}

bool columns__have(const struct column **columns, enum column_kind kind)
{
	array_for_each(column, columns)
		if ((*column)->kind == kind)
			return true;
	return false;
}

static u64 kept_for(const struct column *column)
{
	switch (column->kind) {
	case COLUMN_COMM:
		return KEEP_COMM;
	case COLUMN_THREAD:
		return KEEP_TID;
	case COLUMN_PROCESS:
		return KEEP_PID;
	case COLUMN_CPU:
		return KEEP_CPU;
	case COLUMN_COST:
	case COLUMN_TOTAL_COST:
		return KEEP_COST(column->cost);
	case COLUMN_TRACE:
		return KEEP_TEXT;
	case COLUMN_KERNEL_OVERHEAD:
	case COLUMN_USER_OVERHEAD:
	case COLUMN_DSO:
	case COLUMN_SYMBOL:
	case COLUMN_SRCLINE:
	case COLUMN_SRCFILE:
		return KEEP_PLACE;
	default:
		return 0;
	}
}

u64 columns__kept(const struct column **columns)
{
	u64 kept = 0;

	array_for_each(column, columns)
		kept |= kept_for(*column);
	return kept;
}

void column__title(const struct column *column, const struct arch *arch, struct text *out)
{
	static const char *const plain[COST_COUNT] = { "Weight", "INSTR Latency",
						       "Pipeline Stage Cycle" };

	if (column->title) {
		text__string(out, column->title);
		return;
	}

	const char *own = column->cost ? arch->weight.latency_titles[column->cost - 1] : NULL;
	/* PowerPC's titles, which count cycles, mark the total and not the single value. */
	bool marks_total = own && strstr(own, " Cyc");

	if (marks_total == (column->kind == COLUMN_TOTAL_COST))
		text__string(out, marks_total ? "Global " : "Local ");
	text__string(out, own ?: plain[column->cost]);
}

static u64 number_of(const struct column *column, const struct row *row)
{
	switch (column->kind) {
	case COLUMN_CHILDREN:
		return row->children_weight;
	case COLUMN_KERNEL_OVERHEAD:
		return row->kernel_weight;
	case COLUMN_USER_OVERHEAD:
		return row->user_weight;
	case COLUMN_SAMPLES:
		return row->own.samples;
	case COLUMN_COST:
		return row->task->owner.costs[column->cost];
	case COLUMN_TOTAL_COST:
		return row->own.costs[column->cost];
	default:
		return row->own.weight;
	}
}

static double mean_cost(const struct column *column, const struct row *row)
{
	return (double)row->own.costs[column->cost] / MAX(row->own.samples, 1);
}

static u32 string_of(const struct column *column, const struct row *row)
{
	switch (column->kind) {
	case COLUMN_COMM:
		return row->task->owner.comm;
	case COLUMN_DSO:
		return row->place->binary_name;
	case COLUMN_SRCLINE:
		return row->place->source_line;
	case COLUMN_SRCFILE:
		return row->place->source_file;
	default:
		return row->task->text;
	}
}

/* A thread goes by the name that it had last. */
static void put_task(const struct machine *machine, s32 id, struct text *out)
{
	const struct thread *thread = u64_map__get(&machine->threads.by_tid, (u32)id);

	text__signed(out, id, 7);
	text__char(out, ':');
	if (thread && thread->comm)
		escape__terminal_string(out, thread->comm);
	else
		text__printf(out, ":%d", id);
}

static void put_symbol(const struct catalog *catalog, const struct row_place *place,
		       struct text *out)
{
	static const char *const levels[] = {
		[FRAME_USER] = "[.] ",	       [FRAME_KERNEL] = "[k] ",
		[FRAME_JIT] = "[.] ",	       [FRAME_GUEST_USER] = "[u] ",
		[FRAME_GUEST_KERNEL] = "[g] ", [FRAME_HYPERVISOR] = "[H] ",
	};

	text__string(out, levels[place->kind]);
	if (place->name) {
		escape__terminal_string(out, catalog__string(catalog, place->name));
	} else {
		text__string(out, place->start ? "0x" : "");
		text__advance_to(out,
				 put_hex_digits(text__reserve(out, NUMBER_ROOM), place->start, 16));
	}
	text__string(out, place->is_inlined ? " (inlined)" : "");
}

/* Most rows of a long table round to nothing, and printf is slow. */
static void put_percent(double percent, struct text *out)
{
	if (percent < 0.004)
		text__string(out, "0.00%");
	else
		text__printf(out, "%.2f%%", percent);
}

void column__print(const struct column *column, const struct table_context *context,
		   const struct row *row, struct text *out)
{
	switch (column->kind) {
	case COLUMN_CHILDREN:
	case COLUMN_OVERHEAD:
	case COLUMN_KERNEL_OVERHEAD:
	case COLUMN_USER_OVERHEAD:
		put_percent(percent_of(number_of(column, row), context->total), out);
		break;
	case COLUMN_SAMPLES:
	case COLUMN_PERIOD:
	case COLUMN_COST:
	case COLUMN_TOTAL_COST:
		text__decimal(out, number_of(column, row), 0);
		break;
	case COLUMN_MEAN_COST:
		text__printf(out, "%.1f", mean_cost(column, row));
		break;
	case COLUMN_THREAD:
	case COLUMN_PROCESS:
		put_task(context->machine,
			 column->kind == COLUMN_THREAD ? row->task->owner.tid
						       : row->task->owner.pid,
			 out);
		break;
	case COLUMN_CPU:
		text__printf(out, "%03d", row->task->owner.cpu);
		break;
	case COLUMN_SYMBOL:
		put_symbol(context->catalog, row->place, out);
		break;
	default:
		if (column->kind == COLUMN_DSO && !row->place->binary_name)
			text__string(out, "[unknown]");
		escape__terminal_string(out,
					catalog__string(context->catalog, string_of(column, row)));
	}
}

/* The unknown comes last. */
static u64 rank_of(const u32 *string_ranks, u32 string)
{
	return string ? string_ranks[string] : UINT32_MAX;
}

static u64 symbol_key(const u32 *string_ranks, const struct row_place *place, size_t index)
{
	if (!index)
		return rank_of(string_ranks, place->name) << 32 |
		       rank_of(string_ranks, place->binary_name);
	return index == 1 ? place->start : (u64)place->is_inlined << 8 | place->kind;
}

size_t column__key_count(const struct column *column)
{
	return column->kind == COLUMN_SYMBOL ? 3 : 1;
}

u64 column__key(const struct column *column, const u32 *string_ranks, const struct row *row,
		size_t index)
{
	switch (column->kind) {
	case COLUMN_MEAN_COST:
		return ~(u64)MIN(mean_cost(column, row) * 1000, 0x1p63);
	case COLUMN_THREAD:
		return (u32)row->task->owner.tid;
	case COLUMN_PROCESS:
		return (u32)row->task->owner.pid;
	case COLUMN_CPU:
		return (u32)row->task->owner.cpu;
	case COLUMN_SYMBOL:
		return symbol_key(string_ranks, row->place, index);
	case COLUMN_COMM:
	case COLUMN_DSO:
	case COLUMN_SRCLINE:
	case COLUMN_SRCFILE:
	case COLUMN_TRACE:
		return rank_of(string_ranks, string_of(column, row));
	case COLUMN_TOTAL_COST:
		return ~row->task->owner.costs[column->cost];
	default:
		return ~number_of(column, row);
	}
}
