#include "util/print/data.h"

#include "util/base/file.h"
#include "util/print/data_row.h"

#define MAX_KEY_SIZE 24
#define FIELDS_ON_REQUEST (SHOW_DSOFF | SHOW_SRCLINE | SHOW_BRSTACKSYM | SHOW_BRSTACKOFF)

struct cell {
	char key[MAX_KEY_SIZE]; /* all that comes before the value */
	size_t key_size;
	void (*put)(const struct data_row *row, struct text *out); /* NULL for no value */
	bool needs_quoting;
};

/* How one event's rows look. */
struct row_format {
	u64 fields;
	struct cell *cells; /* array */
	struct text event;
	struct payload_field *payload;
};

/* A worker's. */
struct last_comm {
	const char *name;
	struct text text;
};

struct printing {
	const struct script_options *options;
	struct replay *replay;
	bool is_csv;
	u64 csv_columns; /* a bit for each of data_columns */
	struct row_format
		*formats; /* MAX_EVENTS of them, so that workers can look while it fills */
	struct shown_fields checked;
};

/* In a leader-sampled group, the leader's samples stand for all. */
static const struct evsel *writer_of(const struct evsel *evsel)
{
	return evsel__has(evsel->leader, SAMPLE_READ) && !evsel->attr.sample_period ? evsel->leader
										    : evsel;
}

static u64 fields_of(const struct printing *printing, const struct evsel *evsel)
{
	const struct session *session = printing->replay->session;
	const struct kind_fields *chosen =
		field_choice__for(&printing->options->fields, session, evsel);
	u64 fields = ((chosen->replaces_defaults ? 0 : ~FIELDS_ON_REQUEST) | chosen->added) &
		     ~chosen->removed;

	if (!session->env.clock.known)
		fields &= ~SHOW_TOD;
	/* Without its format, a tracepoint has only its bytes to show. */
	if (evsel->attr.type == EVENT_TRACEPOINT)
		fields = (fields & ~SHOW_BPF_OUTPUT) |
			 (fields & SHOW_TRACE && !evsel->trace_event ? SHOW_BPF_OUTPUT : 0);
	if (!evsel->trace_event)
		fields &= ~SHOW_TRACE;
	if (writer_of(evsel) != evsel || evsel->is_off_cpu)
		fields &= ~(SHOW_TRACE | SHOW_BPF_OUTPUT);
	return fields;
}

static bool is_recorded(const struct data_column *column, const struct evsel *evsel)
{
	return !column->needs || evsel__has(writer_of(evsel), column->needs);
}

/* Returns a bit for each column that the event's rows have. */
static u64 columns_of(const struct printing *printing, const struct evsel *evsel)
{
	bool has_defaults =
		!field_choice__for(&printing->options->fields, printing->replay->session, evsel)
			 ->replaces_defaults;
	u64 fields = fields_of(printing, evsel), columns = 0;

	for (const struct data_column *column = data_columns; column->name; column++)
		if ((column->shown_by ? fields & column->shown_by : has_defaults) &&
		    (column->kind == COLUMN_ALWAYS || is_recorded(column, evsel)))
			columns |= BIT(column - data_columns);
	return columns;
}

static void add_cell(const struct printing *printing, struct row_format *format,
		     const struct data_column *column, bool has_value)
{
	struct cell cell = {
		.put = has_value ? column->put : NULL,
		.needs_quoting = printing->is_csv && column->kind == COLUMN_NESTED,
	};
	char *end = stpcpy(cell.key, format->cells ? "," : "");

	if (!printing->is_csv)
		end = stpcpy(stpcpy(stpcpy(stpcpy(end, "\""), column->name), "\":"),
			     has_value ? "" : "null");
	cell.key_size = end - cell.key;
	arrput(format->cells, cell);
}

/* As for the text, asking for a field that was not recorded is an error. */
static bool check_fields(struct printing *printing, const struct evsel *evsel, struct error *error)
{
	u64 unused;

	return shown_fields__of(&printing->checked, &printing->options->fields,
				printing->replay->session, evsel, true, &unused, error);
}

static bool add_event(void *context, const struct evsel *evsel, struct error *error)
{
	struct printing *printing = context;
	struct row_format *format = &printing->formats[evsel->index];
	u64 own = columns_of(printing, evsel), all = printing->is_csv ? printing->csv_columns : own;

	if (!check_fields(printing, evsel, error))
		return false;
	if (own & ~all && filter__takes_event(&printing->replay->filter, evsel) &&
	    !evsel__is(evsel, EVENT_SOFTWARE, SOFTWARE_DUMMY))
		notices__add(
			&printing->replay->session->notices,
			"%s: '%s' came after the first line was written, and its '%s' has no column; --json has it",
			printing->replay->session->name, evsel->name,
			data_columns[__builtin_ctzll(own & ~all)].name);
	format->fields = fields_of(printing, evsel);
	format->payload =
		format->fields & SHOW_TRACE ? payload_fields__new(evsel->trace_event) : NULL;
	data_row__put_string(&(struct data_row){ .is_csv = printing->is_csv }, evsel->name,
			     &format->event);
	for (size_t i = 0; own && data_columns[i].name; i++)
		if (all & BIT(i))
			add_cell(printing, format, &data_columns[i],
				 own & BIT(i) && is_recorded(&data_columns[i], evsel));
	return true;
}

static const void *find_cgroup(void *context, const struct record *record,
			       const struct replay_item *item __attribute__((unused)),
			       struct arena *arena __attribute__((unused)))
{
	const struct printing *printing = context;
	struct sample sample;

	if (!evsel__has(record->evsel, SAMPLE_CGROUP) ||
	    !sample__parse(&sample, &record->evsel->layout, record__bytes(record)))
		return NULL;
	if (record->evsel->is_off_cpu)
		sample__unpack_off_cpu(&sample, record->swap);
	return machine__cgroup(printing->replay->machine, sample.cgroup);
}

static void put_cells(const struct data_row *row, const struct cell *cells, struct text *out)
{
	for (const struct cell *cell = cells, *end = cells + arrlenu(cells); cell < end; cell++) {
		memcpy(text__reserve(out, MAX_KEY_SIZE), cell->key, MAX_KEY_SIZE);
		out->length += cell->key_size;
		if (!cell->put)
			continue;
		if (cell->needs_quoting) {
			size_t start = out->length + 1;

			text__char(out, '"');
			cell->put(row, out);
			double_quotes(out, start);
			text__char(out, '"');
		} else {
			cell->put(row, out);
		}
	}
}

static void print_sample(struct replay_worker *worker, const struct replay_item *item,
			 const struct sample *sample, struct text *out)
{
	const struct printing *printing = worker->context;
	const struct row_format *format = &printing->formats[item->evsel->index];
	struct last_comm *comm = worker->state;
	struct data_row row = { printing->replay->session,
				worker->resolver,
				item,
				sample,
				&format->event,
				&comm->text,
				format->payload,
				format->fields,
				printing->is_csv,
				false,
				NULL,
				{ NULL, 0, false } };
	struct frame sampled = { .address = sample->ip };

	if (!format->cells)
		return;
	if (comm->name != item->thread->comm) {
		comm->name = item->thread->comm;
		comm->text.length = 0;
		data_row__put_string(&row, comm->name, &comm->text);
	}
	if (row.fields & FRAME_FIELDS) {
		row.site = sampled.site =
			resolver__sample_site(worker->resolver, item->thread, sample);
		if (evsel__has_stacks(item->record_evsel) && !printing->options->hides_stacks) {
			row.stack = resolver__stack(worker->resolver, item->thread,
						    item->record_evsel, sample);
			row.inlines = printing->options->inlines;
		}
		if (!row.stack.count && evsel__has(item->record_evsel, SAMPLE_IP))
			row.stack = (struct stack){ &sampled, 1, row.stack.is_cut };
	}
	if (!row.is_csv)
		text__char(out, '{');
	put_cells(&row, format->cells, out);
	if (!row.is_csv)
		text__char(out, '}');
	text__char(out, '\n');
}

static void finish_worker(struct replay_worker *worker)
{
	text__release(&((struct last_comm *)worker->state)->text);
}

static bool start(struct printing *printing, int fd, struct error *error)
{
	AUTO_TEXT struct text titles = { 0 };

	array_for_each(evsel, printing->replay->session->evlist.evsels) {
		if (!check_fields(printing, *evsel, error))
			return false;
		if (filter__takes_event(&printing->replay->filter, *evsel) &&
		    !evsel__is(*evsel, EVENT_SOFTWARE, SOFTWARE_DUMMY))
			printing->csv_columns |= columns_of(printing, *evsel);
	}
	for (size_t i = 0; printing->is_csv && data_columns[i].name; i++)
		if (printing->csv_columns & BIT(i))
			text__printf(&titles, "%s%c", data_columns[i].name,
				     printing->csv_columns >> i == 1 ? '\n' : ',');
	return file__write_all(fd, titles.data, titles.length) ||
	       error__set(error, "cannot write the output: %m");
}

bool data__run(struct replay *replay, const struct script_options *options, bool is_csv, int fd,
	       struct error *error)
{
	const struct evlist *evlist = &replay->session->evlist;
	struct printing printing = { options, replay, is_csv,
				     .formats = xcalloc(MAX_EVENTS, sizeof(struct row_format)) };
	const struct replay_ops ops = {
		.add_event = add_event,
		.annotate = evlist__sample_type(evlist) & SAMPLE_CGROUP ? find_cgroup : NULL,
		.sample = print_sample,
		.worker_state_size = sizeof(struct last_comm),
		.finish_worker = finish_worker,
	};
	bool ok = start(&printing, fd, error) && replay__run(replay, &ops, &printing, fd, error);

	for (size_t i = 0; i < evlist__count(evlist); i++) {
		arrfree(printing.formats[i].cells);
		text__release(&printing.formats[i].event);
		payload_fields__free(printing.formats[i].payload);
	}
	free(printing.formats);
	return ok;
}
