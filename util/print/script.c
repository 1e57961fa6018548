#include "util/print/script.h"

#include "util/base/escape.h"
#include "util/base/file.h"
#include "util/print/data_src.h"
#include "util/print/line.h"
#include "util/print/record_text.h"

struct script {
	const struct script_options *options;
	struct replay *replay;
	struct line_format *
		*formats; /* MAX_EVENTS of them, so that workers can look while it fills */
	struct shown_fields shown;
	u64 all_fields;
	size_t name_width;
	struct arena arena;
};

/* The sequencer's, apart from what the workers read. */
struct history {
	u64 first_time, previous_time;
	size_t data_src_width;
	struct u64_map data_src_widths;
};

struct run_state {
	struct script script;
	_Alignas(CACHE_LINE_PAIR) struct history history;
};

static struct bytes make_event_label(struct script *script, const struct evsel *evsel)
{
	AUTO_TEXT struct text label = { 0 };

	text__repeat(&label, ' ',
		     script->name_width - MIN(strlen(evsel->name), script->name_width));
	escape__terminal_string(&label, evsel->name);
	text__string(&label, ": ");
	return (struct bytes){ arena__copy(&script->arena, label.data, label.length),
			       label.length };
}

static bool add_event(void *context, const struct evsel *evsel, struct error *error)
{
	struct script *script = context;
	const struct script_options *options = script->options;
	const struct session *session = script->replay->session;
	struct line_format format = { .nanoseconds = options->nanoseconds, .session = session };

	if (script->formats[evsel->index])
		return true;
	if (!shown_fields__of(&script->shown, &options->fields, session, evsel,
			      !options->hides_stacks, &format.fields, error))
		return false;

	/* The members of a leader-sampled group show their leader's stack. */
	bool has_stack = evsel__has_stacks(evsel) || (evsel__has(evsel->leader, SAMPLE_READ) &&
						      evsel__has_stacks(evsel->leader));

	format.shows_stack = has_stack && !options->hides_stacks && format.fields & SHOW_IP;
	format.is_branch_trace = evsel__is(evsel, EVENT_HARDWARE, HARDWARE_BRANCHES) &&
				 evsel->attr.sample_period == 1;
	if (format.is_branch_trace && evsel__has(evsel, SAMPLE_ADDR) &&
	    !field_choice__for(&options->fields, session, evsel)->is_edited)
		format.fields |= SHOW_ADDR;
	if (!evsel__is(evsel, EVENT_SOFTWARE, SOFTWARE_BPF_OUTPUT) || evsel->is_off_cpu)
		format.fields &= ~SHOW_BPF_OUTPUT;
	format.task_style = (format.fields & (SHOW_COMM | SHOW_PID | SHOW_TID)) << 2 |
			    format.shows_stack << 1 | 1;
	format.site_style = (format.fields & STYLE_FIELDS) |
			    (options->full_source_paths ? STYLE_FULL_PATHS : 0);
	if (format.shows_stack)
		format.site_style |= STYLE_FRAME | (options->inlines ? STYLE_INLINES : 0);
	if (format.fields & SHOW_EVENT)
		format.event_label = make_event_label(script, evsel);
	script->formats[evsel->index] = arena__copy(&script->arena, &format, sizeof(format));
	script->all_fields |= format.fields;
	return true;
}

/* A side record's task, CPU and time. */
static void parse_side_record(const struct record *record, struct sample *sample)
{
	struct cursor body = record__body(record);

	sample__parse_trailer(sample, &record->evsel->layout, record__bytes(record));
	if (record->evsel->attr.flags & ATTR_SAMPLE_ID_ALL)
		return;
	sample->cpu = 0;
	if (record->type == RECORD_FORK || record->type == RECORD_EXIT) {
		struct task_record task = record__task(record);

		sample->pid = task.pid;
		sample->tid = task.tid;
		sample->time = task.time;
	} else if (record->type == RECORD_MMAP || record->type == RECORD_MMAP2 ||
		   record->type == RECORD_COMM) {
		sample->pid = cursor__u32(&body);
		sample->tid = cursor__u32(&body);
	}
}

static bool is_shown(const struct script_options *options, u32 type)
{
	switch (type) {
	case RECORD_COMM:
	case RECORD_FORK:
	case RECORD_EXIT:
		return options->show.tasks;
	case RECORD_MMAP:
	case RECORD_MMAP2:
		return options->show.mmaps;
	case RECORD_SWITCH:
	case RECORD_SWITCH_CPU_WIDE:
		return options->show.switches;
	case RECORD_NAMESPACES:
		return options->show.namespaces;
	case RECORD_CGROUP:
		return options->show.cgroups;
	case RECORD_LOST:
		return options->show.lost;
	case RECORD_FINISHED_ROUND:
		return options->show.rounds;
	case RECORD_KSYMBOL:
		return options->show.bpf || options->show.text_pokes;
	case RECORD_BPF_EVENT:
	case RECORD_BPF_METADATA:
		return options->show.bpf;
	case RECORD_TEXT_POKE:
		return options->show.text_pokes;
	default:
		return false;
	}
}

/* As in perf, only the CPU filter applies to side records. */
static bool wants_record(void *context, const struct record *record)
{
	struct script *script = context;
	struct sample trailer = { .cpu = -1 };

	if (!is_shown(script->options, record->type))
		return false;
	if (record->evsel)
		parse_side_record(record, &trailer);
	return filter__takes_cpu(&script->replay->filter, trailer.cpu);
}

/* A line can be earlier than those before it, as when its sample waited for a deferred chain. */
static void make_time_relative(const struct script_options *options, struct history *history,
			       struct line_note *note)
{
	u64 time = note->time, previous = history->previous_time ?: time;

	history->first_time = history->first_time ?: time;
	history->previous_time = time;

	u64 origin = options->relative_time ? history->first_time
		     : options->delta_time  ? previous
					    : 0;

	note->time_is_negative = time < origin;
	note->time = time < origin ? origin - time : time - origin;
}

/* perf pads the field to the widest that it has printed so far. */
static size_t widen_data_src(struct history *history, u64 data_src)
{
	AUTO_TEXT struct text text = { 0 };

	if (!u64_map__get(&history->data_src_widths, data_src)) {
		data_src__print(data_src, &text);
		history->data_src_width = MAX(history->data_src_width, text.length);
		u64_map__put(&history->data_src_widths, data_src, history);
	}
	return history->data_src_width;
}

static const void *annotate(void *context, const struct record *record,
			    const struct replay_item *item, struct arena *arena)
{
	struct run_state *state = context;
	const struct script *script = &state->script;
	u64 fields = item->evsel ? script->formats[item->evsel->index]->fields : 0;
	struct line_note note = { .time = record->time };
	struct sample sample;

	if (!record->evsel)
		return NULL;
	if (record->type != RECORD_SAMPLE) {
		parse_side_record(record, &sample);
		note.time = sample.time;
	} else if (fields & (SHOW_DATA_SRC | SHOW_CGROUP) &&
		   sample__parse(&sample, &record->evsel->layout, record__bytes(record))) {
		if (record->evsel->is_off_cpu)
			sample__unpack_off_cpu(&sample, record->swap);
		note.cgroup = machine__cgroup(script->replay->machine, sample.cgroup);
		note.data_src_width = fields & SHOW_DATA_SRC
					      ? widen_data_src(&state->history, sample.data_src)
					      : 0;
	}
	if (fields & SHOW_TIME)
		make_time_relative(script->options, &state->history, &note);
	return arena__copy(arena, &note, sizeof(note));
}

static void print_sample(struct replay_worker *worker, const struct replay_item *item,
			 const struct sample *sample, struct text *out)
{
	const struct script *script = worker->context;
	const struct line_format *format = script->formats[item->evsel->index];

	if (format->fields)
		line__sample(&(struct line){ format, worker, item, sample, out });
}

static void print_record(struct replay_worker *worker, const struct replay_item *item,
			 const struct record *record, struct text *out)
{
	const struct script *script = worker->context;
	AUTO_TEXT struct text place = { 0 };
	struct sample trailer;

	if (record->evsel) {
		parse_side_record(record, &trailer);
		line__start(&(struct line){ script->formats[record->evsel->index], worker, item,
					    &trailer, out },
			    record->type);
	}
	if (record->type == RECORD_TEXT_POKE && item->thread) {
		struct cursor body = record__body(record);
		struct site *site = resolver__site(worker->resolver, item->thread, CPUMODE_KERNEL,
						   cursor__u64(&body), false);

		if (site__symbol(site))
			site_text__print(worker->resolver, site, 0,
					 STYLE_BARE | SHOW_SYM | SHOW_SYMOFF, &place);
	}
	record_text__print(record, text__bytes(&place), out);
	text__char(out, '\n');
}

static bool print_all(struct run_state *state, struct bytes preface, int fd, struct error *error)
{
	struct script *script = &state->script;
	const struct script_options *options = script->options;
	struct session *session = script->replay->session;
	AUTO_TEXT struct text start = { 0 };
	struct replay_ops ops = {
		.add_event = add_event,
		.wants_record = wants_record,
		.sample = print_sample,
		.record = print_record,
		.worker_state_size = sizeof(struct line_cache),
	};

	array_for_each(evsel, session->evlist.evsels)
		script->name_width = MAX(script->name_width, strlen((*evsel)->name));
	array_for_each(evsel, session->evlist.evsels)
		if (!add_event(script, *evsel, error))
			return false;
	if (options->relative_time || options->delta_time ||
	    script->all_fields & (SHOW_DATA_SRC | SHOW_CGROUP))
		ops.annotate = annotate;
	text__append(&start, preface.data, preface.size);
	if (script->all_fields & SHOW_BRCNTR)
		branch_counters__legend(&session->evlist, &start);
	if (!file__write_all(fd, start.data, start.length))
		return error__set(error, "cannot write the output: %m");
	/* Round markers mean something only where they stand. */
	session->in_file_order = options->show.rounds;
	return replay__run(script->replay, &ops, state, fd, error);
}

bool script__run(struct replay *replay, const struct script_options *options, struct bytes preface,
		 int fd, struct error *error)
{
	struct run_state state = { .script = { options, replay,
					       xcalloc(MAX_EVENTS, sizeof(struct line_format *)),
					       .name_width = 0 } };
	bool ok = print_all(&state, preface, fd, error);

	u64_map__release(&state.history.data_src_widths);
	arena__release(&state.script.arena);
	free(state.script.formats);
	return ok;
}
