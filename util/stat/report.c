#include "util/stat/report.h"

#include "util/stat/sink.h"

#define INTERVALS_PER_HEADING 26

enum statistic {
	THIS_ROUND,
	TOTAL,
	MEAN,
	MINIMUM,
	MAXIMUM
};

/* Of a cell, over the intervals in which it was counted. */
struct extremes {
	u64 intervals, least, most;
};

struct report {
	struct stat_counts counts;
	struct stat_rows rows;
	struct stat_sink sink;
	struct metric_rule *rules;
	u32 *merged_into;
	u32 *shown_events; /* array */
	bool hides_zeros;

	/* For the summary, beside the cells. */
	struct stat_cell *totals;
	struct extremes *extremes;
};

/* A name that several of a machine's PMUs know gives an event on each, which perf shows as one. */
static u32 *merge_events(const struct stat_setup *setup, enum stat_mode mode)
{
	u32 *merged_into = xcalloc(arrlenu(setup->events), sizeof(*merged_into));

	for (size_t i = 1; i < arrlenu(setup->events); i++) {
		const struct stat_event *event = &setup->events[i];
		const struct stat_event *first = &setup->events[merged_into[i - 1]];
		u32 type = event->evsel->attr.type;
		bool merges = mode != STAT_PER_CPU && type >= EVENT_FIXED_END &&
			      type != first->evsel->attr.type &&
			      first->evsel->attr.type >= EVENT_FIXED_END &&
			      !env__is_core_pmu(&setup->session->env, type) &&
			      !strcmp(event->name, first->name);

		merged_into[i] = merges ? merged_into[i - 1] : i;
	}
	return merged_into;
}

/*
 * Newer perfs add events for each metric that needs them, and hide those that can say nothing: the
 * copies of duration_time, and repeats of an event that is not supported.
 */
static void choose_events(struct report *report)
{
	const struct stat_event *events = report->counts.setup->events;
	AUTO_FREE bool *hidden = xcalloc(arrlenu(events), sizeof(*hidden));
	struct bytes_map names = { 0 };

	for (size_t i = 0; i < arrlenu(events); i++) {
		struct bytes_map_entry *first =
			bytes_map__intern(&names, events[i].name, strlen(events[i].name));

		if (!first->value)
			first->value = &hidden[i];
		else if (events[i].is_tool)
			hidden[i] = *(bool *)first->value = true;
		else
			hidden[i] = !report->counts.supported[i];
	}
	for (size_t i = 0; i < arrlenu(events); i++)
		if (!hidden[i] && report->merged_into[i] == i)
			arrput(report->shown_events, i);
	bytes_map__release(&names);
}

/*
 * Of a whole machine's threads most are asleep. Nothing records that it was one, but the list then
 * starts with init, and has kthreadd or, in a container, at least perf itself.
 */
static bool has_every_thread(const struct stat_setup *setup)
{
	array_for_each(thread, setup->threads)
		if (thread->tid == 2 || !strcmp(thread->comm, "perf"))
			return setup->threads[0].tid == 1;
	return false;
}

static bool is_counted(struct stat_count count)
{
	return count.enabled && count.running;
}

static inline void print_row(struct report *report, enum statistic statistic, size_t event,
			     size_t group)
{
	const struct stat_counts *counts = &report->counts;
	const struct stat_cell *cells = statistic == THIS_ROUND ? counts->cells : report->totals;
	size_t index = stat_counts__index(counts, event, group);
	struct stat_row row = {
		.event = event,
		.group = group,
		.counters = counts->cells[index].counters,
		.count = cells[index].count,
		.is_timed = statistic <= TOTAL,
	};

	if (!stat_counts__has_row(counts, event, &counts->cells[index]) ||
	    (report->hides_zeros && !row.count.value))
		return;
	if (!is_counted(row.count))
		row.no_count = counts->supported[event] ? "<not counted>" : "<not supported>";
	else if (statistic <= TOTAL)
		row.metric_count =
			metric_rules__apply(report->rules, counts, cells,
					    statistic == TOTAL ? counts->time : counts->duration,
					    event, group, row.metrics);
	else if (statistic == MEAN)
		row.divisor = report->extremes[index].intervals;
	else
		row.count.value = statistic == MINIMUM ? report->extremes[index].least
						       : report->extremes[index].most;
	stat_rows__print(&report->rows, &row, &report->sink.text);
	stat_sink__flush_if_full(&report->sink);
}

/* As in perf: by event for CPUs and threads, and by group for the parts of the machine. */
static void print_rows(struct report *report, enum statistic statistic)
{
	size_t groups = arrlenu(report->counts.aggregation->groups);

	if (report->rows.shows_counters) {
		for (size_t group = 0; group < groups; group++)
			array_for_each(event, report->shown_events)
				print_row(report, statistic, *event, group);
	} else {
		array_for_each(event, report->shown_events)
			for (size_t group = 0; group < groups; group++)
				print_row(report, statistic, *event, group);
	}
}

static void print_round(struct report *report)
{
	const struct stat_counts *counts = &report->counts;
	struct text *out = &report->sink.text;

	if (counts->rounds == 1)
		choose_events(report);
	if (counts->is_interval) {
		if (counts->rounds % INTERVALS_PER_HEADING == 1)
			stat_rows__print_heading(&report->rows, "time", out);
		stat_rows__set_time(&report->rows, counts->time);
		print_rows(report, THIS_ROUND);
		return;
	}
	if (counts->rounds == 1)
		stat_rows__print_title(&report->rows, out);
	stat_rows__set_untimed(&report->rows);
	print_rows(report, THIS_ROUND);
	stat_rows__print_elapsed(&report->rows, counts->time, out);
}

static void add_to_summary(struct report *report)
{
	size_t cells = stat_counts__size(&report->counts);

	if (!report->totals) {
		report->totals = xcalloc(cells, sizeof(*report->totals));
		report->extremes = xcalloc(cells, sizeof(*report->extremes));
	}
	for (size_t i = 0; i < cells; i++) {
		struct stat_count count = report->counts.cells[i].count;
		struct stat_count *total = &report->totals[i].count;
		struct extremes *extremes = &report->extremes[i];

		total->enabled += count.enabled;
		if (!is_counted(count))
			continue;
		total->value += count.value;
		total->running += count.running;
		extremes->least =
			extremes->intervals++ ? MIN(extremes->least, count.value) : count.value;
		extremes->most = MAX(extremes->most, count.value);
	}
}

static void print_summary(struct report *report)
{
	static const char *const names[] = {
		[TOTAL] = "total", [MEAN] = "mean", [MINIMUM] = "min", [MAXIMUM] = "max"
	};
	struct session *session = report->counts.setup->session;

	if (!report->totals) {
		notices__add(&session->notices, "%s: has no intervals to summarize; record with -I",
			     session->name);
		return;
	}
	stat_rows__print_heading(&report->rows, "summary", &report->sink.text);
	for (enum statistic statistic = TOTAL; statistic <= MAXIMUM; statistic++) {
		stat_rows__set_statistic(&report->rows, names[statistic]);
		print_rows(report, statistic);
	}
}

bool stat_report__run(struct stat_setup *setup, const struct stat_aggregation *aggregation,
		      const struct stat_report_options *options, int fd, struct error *error)
{
	struct report report = {
		.counts = { .setup = setup, .aggregation = aggregation },
		.rows = { .style = options->style,
			  .separator = options->separator,
			  .setup = setup,
			  .aggregation = aggregation },
		.rules = metric_rules__new(setup),
		.merged_into = merge_events(setup, aggregation->mode),
		.hides_zeros = aggregation->mode == STAT_PER_THREAD && has_every_thread(setup),
	};

	report.counts.merged_into = report.merged_into;
	stat_sink__open(&report.sink, setup->session, fd, error);
	if (stat_counts__start(&report.counts, error))
		stat_rows__start(&report.rows);
	while (!error__is_set(error) && stat_counts__next_round(&report.counts, error)) {
		print_round(&report);
		if (options->summary && report.counts.is_interval)
			add_to_summary(&report);
	}
	if (options->summary && !error__is_set(error))
		print_summary(&report);

	stat_counts__release(&report.counts);
	stat_rows__release(&report.rows);
	arrfree(report.shown_events);
	free(report.rules);
	free(report.merged_into);
	free(report.totals);
	free(report.extremes);
	return stat_sink__close(&report.sink, setup->session);
}
