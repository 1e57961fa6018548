#include "util/stat/rows.h"

#include "util/base/escape.h"
#include "util/stat/fixed.h"

enum {
	TIME_WIDTH = 16,
	COMM_WIDTH = 16,
	TID_WIDTH = 7,
	COUNTERS_WIDTH = 4,
	COUNT_WIDTH = 18,
	NAME_WIDTH = 32,
	METRIC_VALUE_WIDTH = 8,
	METRIC_WIDTH = 38,
	JSON_DECIMALS = 6,
};

static const int label_widths[STAT_MODE_COUNT] = {
	[STAT_PER_CPU] = 6,    [STAT_PER_SOCKET] = 6, [STAT_PER_DIE] = 12, [STAT_PER_CLUSTER] = 20,
	[STAT_PER_CACHE] = 22, [STAT_PER_CORE] = 18,  [STAT_PER_NODE] = 6,
};

/* Pads what was appended since `start`. */
static inline void pad_from(struct text *out, size_t start, size_t width)
{
	text__repeat(out, ' ', width - MIN(out->length - start, width));
}

static inline void put_bytes(struct text *out, struct bytes bytes)
{
	text__append(out, bytes.data, bytes.size);
}

static inline void put_separator(const struct stat_rows *rows, struct text *out)
{
	if (rows->separator_length == 1)
		text__char(out, *rows->separator);
	else
		text__append(out, rows->separator, rows->separator_length);
}

static void put_cell(const struct stat_rows *rows, const char *cell, struct text *out)
{
	escape__csv(out, cell, strlen(cell), rows->separator);
	put_separator(rows, out);
}

static struct bytes keep(struct stat_rows *rows, struct text *text)
{
	text__c_string(text);
	return (struct bytes){ arena__copy(&rows->arena, text->data, text->length + 1),
			       text->length };
}

static char *name_of_group(enum stat_mode mode, const struct stat_group *group)
{
	if (mode == STAT_PER_THREAD)
		return xasprintf("%s-%d", group->thread->comm, group->thread->tid);
	return mode == STAT_PER_CPU ? xasprintf("CPU%d", group->cpu) : xstrdup(group->label);
}

static void put_group_column(const struct stat_rows *rows, const struct stat_group *group,
			     struct text *out)
{
	enum stat_mode mode = rows->aggregation->mode;
	AUTO_FREE char *name = name_of_group(mode, group);

	if (rows->style == STAT_CSV) {
		put_cell(rows, name, out);
	} else if (rows->style == STAT_JSON) {
		text__printf(out, "\"%s\" : ", stat_mode__name(mode));
		if (mode == STAT_PER_CPU)
			text__signed(out, group->cpu, 0);
		else
			escape__json_string(out, name);
		text__string(out, rows->shows_counters ? ", \"aggregate-number\" : " : ", ");
	} else if (mode == STAT_PER_THREAD) {
		AUTO_TEXT struct text comm = { 0 };

		escape__terminal_string(&comm, group->thread->comm);
		text__printf(out, "%*s-%-*d ", COMM_WIDTH, text__c_string(&comm), TID_WIDTH,
			     group->thread->tid);
	} else {
		text__printf(out, "%-*s ", label_widths[mode], name);
	}
}

static void put_event_columns(const struct stat_rows *rows, const struct stat_event *event,
			      struct text *out)
{
	if (rows->style == STAT_CSV) {
		put_separator(rows, out);
		put_cell(rows, event->unit, out);
		put_cell(rows, event->name, out);
	} else if (rows->style == STAT_JSON) {
		text__string(out, ", \"unit\" : ");
		escape__json_string(out, event->unit);
		text__string(out, ", \"event\" : ");
		escape__json_string(out, event->name);
	} else {
		text__char(out, ' ');
		escape__terminal_string(out, event->unit);
		pad_from(out, 1, rows->unit_width);
		text__char(out, ' ');
		escape__terminal_string(out, event->name);
		pad_from(out, rows->unit_width + 2, NAME_WIDTH);
	}
}

void stat_rows__start(struct stat_rows *rows)
{
	enum stat_mode mode = rows->aggregation->mode;
	AUTO_TEXT struct text text = { 0 };

	rows->shows_counters =
		mode != STAT_GLOBAL && mode != STAT_PER_CPU && mode != STAT_PER_THREAD;
	rows->separator_length = rows->separator ? strlen(rows->separator) : 0;
	rows->unit_width = strlen("unit");
	array_for_each(event, rows->setup->events)
		rows->unit_width = MAX(rows->unit_width, strlen(event->unit));
	array_for_each(group, rows->aggregation->groups) {
		text.length = 0;
		if (mode != STAT_GLOBAL)
			put_group_column(rows, group, &text);
		arrput(rows->groups, keep(rows, &text));
	}
	array_for_each(event, rows->setup->events) {
		text.length = 0;
		put_event_columns(rows, event, &text);
		arrput(rows->events, keep(rows, &text));
	}
}

void stat_rows__release(struct stat_rows *rows)
{
	text__release(&rows->start);
	arrfree(rows->groups);
	arrfree(rows->events);
	arena__release(&rows->arena);
}

void stat_rows__set_untimed(struct stat_rows *rows)
{
	rows->start.length = 0;
	if (rows->style == STAT_JSON)
		text__char(&rows->start, '{');
}

static void set_start(struct stat_rows *rows, const char *key, const char *quote, const char *value)
{
	stat_rows__set_untimed(rows);
	if (rows->style == STAT_JSON)
		text__printf(&rows->start, "\"%s\" : %s%s%s, ", key, quote, value, quote);
	else if (rows->style == STAT_CSV)
		text__printf(&rows->start, "%s%s", value, rows->separator);
	else
		text__printf(&rows->start, "%*s ", TIME_WIDTH, value);
}

static char *seconds_of(u64 time)
{
	return xasprintf("%" PRIu64 ".%09" PRIu64, time / NSEC_PER_SEC, time % NSEC_PER_SEC);
}

void stat_rows__set_time(struct stat_rows *rows, u64 time)
{
	AUTO_FREE char *seconds = seconds_of(time);

	set_start(rows, "interval", "", seconds);
}

void stat_rows__set_statistic(struct stat_rows *rows, const char *name)
{
	set_start(rows, "summary", "\"", name);
}

static inline void put_start(const struct stat_rows *rows, const struct stat_row *row,
			     struct text *out)
{
	put_bytes(out, text__bytes(&rows->start));
	put_bytes(out, rows->groups[row->group]);
	if (!rows->shows_counters)
		return;
	text__decimal(out, row->counters, rows->style == STAT_TABLE ? COUNTERS_WIDTH : 0);
	if (rows->style == STAT_CSV)
		put_separator(rows, out);
	else
		text__string(out, rows->style == STAT_JSON ? ", " : " ");
}

static inline void put_count(const struct stat_rows *rows, const struct stat_row *row,
			     struct text *out)
{
	double scale = rows->setup->events[row->event].scale;
	unsigned int width = rows->style == STAT_TABLE ? COUNT_WIDTH : 0;
	bool is_json = rows->style == STAT_JSON;
	u64 whole;

	if (unlikely(row->no_count) && rows->style == STAT_CSV) {
		escape__csv(out, row->no_count, strlen(row->no_count), rows->separator);
	} else if (unlikely(row->no_count)) {
		text__repeat(out, ' ', width - MIN(strlen(row->no_count), width));
		text__repeat(out, '"', is_json);
		text__string(out, row->no_count);
		text__repeat(out, '"', is_json);
	} else if (!row->divisor && scale < 0x1p63 && scale == (s64)scale &&
		   !__builtin_mul_overflow(row->count.value, (u64)(s64)scale, &whole)) {
		text__decimal(out, whole, width);
	} else {
		text__fixed(out, row->count.value * scale / (row->divisor ?: 1),
			    is_json ? JSON_DECIMALS : 2, width);
	}
	put_bytes(out, rows->events[row->event]);
}

static inline void put_percent_running(struct stat_count count, struct text *out)
{
	if (count.running == count.enabled || !count.enabled)
		text__string(out, "100.00");
	else
		text__fixed(out, 100.0 * count.running / count.enabled, 2, 0);
}

static inline unsigned int decimals_of(const struct stat_metric *metric)
{
	return metric->style == METRIC_RATE ? 3 : 2;
}

static inline void put_table_metric(const struct stat_metric *metric, struct text *out)
{
	bool has_mark = metric->style != METRIC_RATE;

	text__string(out, " # ");
	text__fixed(out, metric->value, decimals_of(metric), METRIC_VALUE_WIDTH - has_mark);
	if (has_mark)
		text__char(out, metric->style == METRIC_PERCENT ? '%' : ' ');
	text__char(out, ' ');
	text__string(out, metric->unit);
}

static void print_table_row(const struct stat_rows *rows, const struct stat_row *row,
			    struct text *out)
{
	put_start(rows, row, out);
	put_count(rows, row, out);
	for (size_t i = 0; i < MAX(row->metric_count, 1); i++) {
		if (i) {
			text__char(out, '\n');
			put_start(rows, row, out);
			text__repeat(out, ' ', COUNT_WIDTH + rows->unit_width + 2 + NAME_WIDTH);
		}

		size_t start = out->length;

		if (row->metric_count)
			put_table_metric(&row->metrics[i], out);
		pad_from(out, start, METRIC_WIDTH);
	}
	if (row->is_timed && row->count.running != row->count.enabled) {
		text__string(out, "  (");
		put_percent_running(row->count, out);
		text__string(out, "%)");
	}
	text__char(out, '\n');
}

static void print_csv_row(const struct stat_rows *rows, const struct stat_row *row,
			  struct text *out)
{
	const size_t columns_before_percent = 4;

	put_start(rows, row, out);
	put_count(rows, row, out);
	if (row->is_timed)
		text__decimal(out, row->count.running, 0);
	put_separator(rows, out);
	if (row->is_timed)
		put_percent_running(row->count, out);
	for (size_t i = 0; i < MAX(row->metric_count, 1); i++) {
		if (i) {
			put_start(rows, row, out);
			for (size_t column = 0; column < columns_before_percent; column++)
				put_separator(rows, out);
		}
		put_separator(rows, out);
		if (row->metric_count)
			text__fixed(out, row->metrics[i].value, decimals_of(&row->metrics[i]), 0);
		put_separator(rows, out);
		if (row->metric_count && unlikely(strchr(row->metrics[i].unit, *rows->separator)))
			escape__csv(out, row->metrics[i].unit, strlen(row->metrics[i].unit),
				    rows->separator);
		else if (row->metric_count)
			text__string(out, row->metrics[i].unit);
		text__char(out, '\n');
	}
}

static void print_json_row(const struct stat_rows *rows, const struct stat_row *row,
			   struct text *out)
{
	put_start(rows, row, out);
	text__string(out, "\"counter-value\" : ");
	put_count(rows, row, out);
	if (row->is_timed) {
		text__string(out, ", \"event-runtime\" : ");
		text__decimal(out, row->count.running, 0);
		text__string(out, ", \"pcnt-running\" : ");
		put_percent_running(row->count, out);
	}
	for (size_t i = 0; i < row->metric_count; i++) {
		if (i) {
			text__string(out, "}\n");
			put_start(rows, row, out);
		} else {
			text__string(out, ", ");
		}
		text__string(out, "\"metric-value\" : ");
		text__fixed(out, row->metrics[i].value, JSON_DECIMALS, 0);
		text__string(out, ", \"metric-unit\" : \"");
		text__string(out, row->metrics[i].unit);
		text__char(out, '"');
	}
	text__string(out, "}\n");
}

void stat_rows__print(const struct stat_rows *rows, const struct stat_row *row, struct text *out)
{
	if (rows->style == STAT_TABLE)
		print_table_row(rows, row, out);
	else if (rows->style == STAT_CSV)
		print_csv_row(rows, row, out);
	else
		print_json_row(rows, row, out);
}

void stat_rows__print_heading(const struct stat_rows *rows, const char *first_column,
			      struct text *out)
{
	enum stat_mode mode = rows->aggregation->mode;

	if (rows->style != STAT_TABLE)
		return;
	text__printf(out, "#%*s", TIME_WIDTH - 1, first_column);
	if (mode == STAT_PER_THREAD)
		text__printf(out, " %*s-%-*s", COMM_WIDTH, "comm", TID_WIDTH, "pid");
	else if (mode != STAT_GLOBAL)
		text__printf(out, " %-*s%s", label_widths[mode], stat_mode__name(mode),
			     rows->shows_counters ? " cpus" : "");
	text__printf(out, " %*s %*s events\n", COUNT_WIDTH, "counts", (int)rows->unit_width,
		     "unit");
}

void stat_rows__print_title(const struct stat_rows *rows, struct text *out)
{
	const char **words = rows->setup->session->env.command_line;

	if (rows->style != STAT_TABLE)
		return;
	text__string(out, "\n Performance counter stats for '");
	array_for_each(word, words) {
		text__repeat(out, ' ', word != words);
		escape__terminal_string(out, *word);
	}
	text__string(out, words ? "':\n\n" : "pipe':\n\n");
}

void stat_rows__print_elapsed(const struct stat_rows *rows, u64 time, struct text *out)
{
	AUTO_FREE char *seconds = seconds_of(time);

	if (rows->style == STAT_TABLE && time)
		text__printf(out, "\n %17s seconds time elapsed\n\n", seconds);
}
