#include "util/profile/report.h"

#include "util/base/escape.h"
#include "util/profile/events.h"
#include "util/profile/layout.h"
#include "util/profile/row_order.h"

#define ROWS_PER_PIECE 512
#define UNRESOLVED_DSO_WIDTH 16
#define PREFETCH_DISTANCE 8

struct report {
	const struct report_options *options;
	const struct replay *replay;
	struct layout layout;
	struct graph_options graph;
	struct profile_options kept;
	struct profile profile;
	struct rows rows;
	struct call_graphs graphs;
	u32 *order;	/* array of the rows that are shown, event by event */
	size_t *widths; /* by event, and then by column */
};

/* One event's rows. */
struct table {
	const struct report *report;
	struct table_context context;
	const u32 *rows;
	size_t count;
	const size_t *widths;
	size_t *piece_starts; /* array, with the end */
};

static void put_title(const struct report *report, const struct column *column, struct text *out)
{
	if (column->kind == COLUMN_OVERHEAD && report->layout.has_children)
		text__string(out, "Self");
	else
		column__title(column, report->replay->session->arch, out);
}

static struct table_context context_of(const struct report *report, size_t event)
{
	return (struct table_context){ &report->profile.catalog, report->replay->machine,
				       report->profile.events[event].weight };
}

static size_t *widths_of(const struct report *report, size_t event)
{
	return report->widths + event * arrlenu(report->layout.shown);
}

static void widen(struct report *report, const struct row *row, struct text *cell)
{
	const struct table_context context = context_of(report, row->task->owner.event);
	size_t *widths = widths_of(report, row->task->owner.event);

	for (size_t i = 0; i < arrlenu(report->layout.shown); i++) {
		const struct column *column = report->layout.shown[i];

		if (column->kind < COLUMN_SAMPLES)
			continue;
		cell->length = 0;
		column__print(column, &context, row, cell);
		widths[i] = MAX(widths[i], cell->length);
		if (column->kind == COLUMN_DSO && report->rows.keys.symbol && !row->place->name)
			widths[i] = MAX(widths[i], UNRESOLVED_DSO_WIDTH);
	}
}

/* Before sorting, while the rows and their names are still in the order of memory. */
static void measure(struct report *report)
{
	size_t columns = arrlenu(report->layout.shown), events = arrlenu(report->profile.events);
	AUTO_TEXT struct text cell = { 0 };

	report->widths = xcalloc(events * columns, sizeof(*report->widths));
	for (size_t i = 0; i < columns; i++) {
		cell.length = 0;
		put_title(report, report->layout.shown[i], &cell);
		for (size_t event = 0; event < events; event++)
			widths_of(report, event)[i] =
				MAX(cell.length, report->layout.shown[i]->width);
	}
	array_for_each(row, report->order)
		widen(report, &report->rows.all[*row], &cell);
}

static void arrange_rows(struct report *report)
{
	const struct layout *layout = &report->layout;
	const struct row_keys keys = {
		.dso = columns__have(layout->order, COLUMN_DSO),
		.symbol = columns__have(layout->order, COLUMN_SYMBOL),
		.source_line = columns__have(layout->order, COLUMN_SRCLINE),
		.source_file = columns__have(layout->order, COLUMN_SRCFILE),
		.full_source_paths = report->options->full_source_paths,
		.children = layout->has_children,
		.callers_first = report->graph.order == ORDER_CALLER,
	};

	rows__gather(&report->rows, &report->profile, &keys);

	size_t count = arrlenu(report->rows.all);
	AUTO_FREE bool *is_shown = xcalloc(count + 1, sizeof(bool));

	for (size_t i = 0; i < count; i++) {
		const struct row *row = &report->rows.all[i];

		is_shown[i] = percent_of(row->children_weight,
					 report->profile.events[row->task->owner.event].weight) >=
			      report->options->least_percent;
		if (is_shown[i])
			arrput(report->order, i);
	}
	measure(report);
	row_order__sort(report->order, &report->rows, layout->order,
			report->graph.style != GRAPH_NONE);
	call_graphs__init(&report->graphs, &report->graph, &report->rows, is_shown);
}

/* Sorted rows lie all over memory. */
static const struct row *row_at(const struct table *table, size_t index)
{
	const struct row *all = table->report->rows.all;

	if (table->count - index > 2 * PREFETCH_DISTANCE) {
		const struct row *far = &all[table->rows[index + 2 * PREFETCH_DISTANCE]];
		const struct row *near = &all[table->rows[index + PREFETCH_DISTANCE]];

		__builtin_prefetch(far);
		__builtin_prefetch(&far->children_weight);
		__builtin_prefetch(near->place);
		__builtin_prefetch(&near->task->text);
	}
	return &all[table->rows[index]];
}

/* A name that holds the separator would add a column. */
static void put_separated(const struct text *cell, const char *separator, struct text *out)
{
	const char *at = cell->data, *end = at + cell->length, *found;

	while (at < end && *at == ' ')
		at++;
	while (at < end && (found = memmem(at, end - at, separator, strlen(separator)))) {
		text__append(out, at, found - at);
		text__char(out, '.');
		at = found + strlen(separator);
	}
	text__append(out, at, end - at);
}

/* Without a row, the titles. */
static void put_line(const struct table *table, const struct row *row, struct text *cell,
		     struct text *out)
{
	const struct column **columns = table->report->layout.shown;
	const char *separator = table->report->options->separator;

	for (size_t i = 0; i < arrlenu(columns); i++) {
		enum column_kind kind = columns[i]->kind;

		cell->length = 0;
		text__reserve(cell, 1);
		if (row)
			column__print(columns[i], &table->context, row, cell);
		else
			put_title(table->report, columns[i], cell);
		if (!row && !i)
			text__string(out, "# ");
		else if (i || !separator)
			text__string(out, separator ?: "  ");
		if (separator) {
			put_separated(cell, separator, out);
			continue;
		}

		size_t padding = table->widths[i] - MIN(cell->length, table->widths[i]);

		text__repeat(out, ' ', kind < COLUMN_COMM ? padding : 0);
		text__append(out, cell->data, cell->length);
		if (kind >= COLUMN_COMM &&
		    (!row || kind < COLUMN_SYMBOL || i + 1 < arrlenu(columns)))
			text__repeat(out, ' ', padding);
	}
	text__char(out, '\n');
}

static void put_heading(const struct table *table, const struct profile_event *event,
			struct text *out)
{
	AUTO_TEXT struct text cell = { 0 };
	const char *unit = " KMG";
	u64 samples = event->samples;

	for (; samples > 1000 && unit[1]; unit++)
		samples /= 1000;
	text__printf(out, "# Samples: %" PRIu64 "%c of event '", samples, *unit);
	escape__terminal_string(out, event->name);
	text__printf(out, "'\n# Event count (approx.): %" PRIu64 "\n#\n", event->weight);
	put_line(table, NULL, &cell, out);
	if (table->report->options->separator)
		return;
	for (size_t i = 0; i < arrlenu(table->report->layout.shown); i++) {
		text__string(out, i ? "  " : "# ");
		text__repeat(out, '.', table->widths[i]);
	}
	text__string(out, "\n#\n");
}

struct scratch {
	struct text cell;
	struct call_tree tree;
};

static void put_rows(const void *context, size_t piece, void *memory, struct text *out)
{
	const struct table *table = context;
	const struct report *report = table->report;
	const char *keys = report->options->sort_keys;
	bool starts_with_symbol = keys && !report->options->fields && !strncmp(keys, "sym", 3);
	struct scratch *scratch = memory;

	for (size_t i = table->piece_starts[piece]; i < table->piece_starts[piece + 1]; i++) {
		put_line(table, row_at(table, i), &scratch->cell, out);
		call_graphs__print(&report->graphs, table->rows[i], starts_with_symbol,
				   &scratch->tree, out);
	}
}

static void release_scratch(void *memory)
{
	struct scratch *scratch = memory;

	text__release(&scratch->cell);
	call_tree__release(&scratch->tree);
}

/* A row with a graph is work enough for a piece. */
static void cut_into_pieces(struct table *table)
{
	for (size_t i = 0; i < table->count; i++)
		if (i % ROWS_PER_PIECE == 0 || table->report->graphs.starts[table->rows[i]])
			arrput(table->piece_starts, i);
	arrput(table->piece_starts, table->count);
}

static bool write_table(struct table *table, const struct profile_event *event, struct text *text,
			const struct destination *destination, struct error *error)
{
	cut_into_pieces(table);
	if (!table->report->options->is_quiet)
		put_heading(table, event, text);

	const struct pieces pieces = { arrlenu(table->piece_starts) - 1, put_rows,
				       sizeof(struct scratch), release_scratch, table };
	bool ok = destination__write(destination, text, error) &&
		  destination__write_pieces(destination, &pieces, error);

	text->length = 0;
	text__string(text, "\n\n");
	arrfree(table->piece_starts);
	return ok;
}

static bool write_tables(const struct report *report, const struct destination *destination,
			 struct error *error)
{
	const struct profile *profile = &report->profile;
	AUTO_TEXT struct text text = { 0 };
	size_t next = 0;

	if (!report->options->is_quiet) {
		if (!report->options->follows_header)
			text__string(
				&text,
				"# To display the perf.data header info, please use --header/--header-only options.\n#\n");
		text__append(&text, report->layout.omitted.data, report->layout.omitted.length);
		text__printf(&text, "#\n# Total Lost Samples: %" PRIu64 "\n#\n",
			     report->replay->lost_samples);
	}
	for (size_t event = 0; event < arrlenu(profile->events); event++) {
		struct table table = {
			.report = report,
			.context = context_of(report, event),
			.widths = widths_of(report, event),
			.rows = report->order ? report->order + next : NULL,
		};

		for (; next < arrlenu(report->order) &&
		       report->rows.all[report->order[next]].task->owner.event == event;
		     next++)
			table.count++;
		if (profile->events[event].samples &&
		    !write_table(&table, &profile->events[event], &text, destination, error))
			return false;
	}
	return destination__write(destination, &text, error);
}

static void plan(struct report *report)
{
	const struct layout *layout = &report->layout;
	bool needs_lines = columns__have(layout->order, COLUMN_SRCLINE) ||
			   columns__have(layout->order, COLUMN_SRCFILE);

	if (!layout->has_stacks)
		report->graph.style = GRAPH_NONE;
	if (report->graph.order == ORDER_DEFAULT)
		report->graph.order = layout->has_children ? ORDER_CALLER : ORDER_CALLEE;
	report->kept.kept = columns__kept(layout->order);
	report->kept.notes_first_names = report->kept.kept & KEEP_COMM;
	report->kept.detail =
		needs_lines || report->graph.by_address ? DETAIL_LINES : DETAIL_FUNCTIONS;
	if (layout->has_children || report->graph.style != GRAPH_NONE)
		report->kept.kept |= KEEP_FRAMES;
	if (!layout->has_stacks || !(report->kept.kept & KEEP_FRAMES))
		report->kept.inlines = false;
	if (!(report->kept.kept & KEEP_FRAMES) && !needs_lines &&
	    !columns__have(layout->order, COLUMN_SYMBOL))
		report->kept.detail = DETAIL_BINARIES;
}

static bool collect_and_write(struct report *report, struct replay *replay,
			      const struct destination *destination, struct error *error)
{
	struct notices *notices = &replay->session->notices;

	if (!profile__add(&report->profile, replay, 0, error) ||
	    !profile__check_totals(&report->profile, "-e or --time can leave such samples out",
				   error))
		return false;
	profile__note_emptiness(&report->profile, notices);
	array_for_each(event, report->profile.events)
		if (event->samples && event->has_stacks)
			profile_event__explain(event, notices);
	arrange_rows(report);

	bool ok = write_tables(report, destination, error);

	call_graphs__release(&report->graphs);
	rows__release(&report->rows);
	arrfree(report->order);
	free(report->widths);
	return ok;
}

bool report__run(struct replay *replay, const struct report_options *options,
		 const struct destination *destination, struct error *error)
{
	struct report report = { options, replay, .graph = options->graph,
				 .kept = options->profile };
	bool ok = layout__init(&report.layout, options, replay->session, error);

	if (ok) {
		plan(&report);
		profile__init(&report.profile, &report.kept);
		ok = collect_and_write(&report, replay, destination, error);
		profile__release(&report.profile);
	}
	layout__release(&report.layout);
	return ok;
}
