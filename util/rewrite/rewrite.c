#include "util/rewrite/rewrite.h"

#include "util/replay/off_cpu.h"
#include "util/rewrite/features.h"
#include "util/stat/config.h"

/* The head of the chain: reads the session, and turns its header records into the output's. */
struct reading {
	struct stage stage;
	struct stage *last;
	struct off_cpu *off_cpu;
	size_t build_ids_sent; /* of the env's */
};

/* Whether what goes out with a sample depends on the samples before it. */
static bool follows_hits(const struct rewrite_options *options)
{
	return !filter_options__are_empty(&options->filter) || options->resolves_jit ||
	       options->build_ids == BUILD_IDS_IN_HIT_MAPPINGS;
}

static bool needs_hits(const struct rewrite_options *options)
{
	return follows_hits(options) || options->build_ids == BUILD_IDS_LIST_HIT;
}

static bool needs_threads(const struct rewrite_options *options)
{
	return needs_hits(options) || options->edits.converts_chains;
}

static bool needs_sorted_samples(const struct rewrite_options *options)
{
	/* Without times, a reader could not sort for itself. */
	return follows_hits(options) || options->edits.converts_chains ||
	       options->merges_sched_stat || options->weighs_off_cpu ||
	       options->edits.dropped_fields & SAMPLE_TIME;
}

static bool needs_time_order(const struct rewrite_options *options)
{
	return needs_sorted_samples(options) || needs_hits(options);
}

static void append(struct reading *reading, struct stage *stage)
{
	reading->last->next = stage;
	reading->last = stage;
}

static bool build_chain(struct reading *reading)
{
	struct rewrite *rewrite = reading->stage.rewrite;
	const struct rewrite_options *options = rewrite->options;
	bool filters = !filter_options__are_empty(&options->filter);

	if (options->weighs_off_cpu) {
		if (!(reading->off_cpu = off_cpu__new(rewrite->session, rewrite->error)))
			return false;
		editor__substitute_event(&rewrite->editor, off_cpu__event(reading->off_cpu));
	}
	if (options->merges_sched_stat)
		append(reading, sched_stat_stage__new(rewrite));
	if (needs_threads(options))
		append(reading, machine_stage__new(rewrite));
	if (filters)
		append(reading, filter_stage__new(rewrite));
	if (needs_hits(options))
		append(reading, hits_stage__new(rewrite));
	if (options->resolves_jit)
		append(reading, jit_stage__new(rewrite));
	if (filters || options->build_ids == BUILD_IDS_IN_HIT_MAPPINGS)
		append(reading, lazy_state_stage__new(rewrite, filters));
	if (options->build_ids)
		append(reading, build_ids_stage__new(rewrite));
	append(reading, output_stage__new(rewrite));
	rewrite->editor.clears_padding |= filters;
	return !error__is_set(rewrite->error);
}

static void send_build_ids(struct reading *reading)
{
	const struct recorded_build_id *list = reading->stage.rewrite->session->env.build_ids;

	while (reading->build_ids_sent < arrlenu(list)) {
		struct record record =
			stage__make_build_id(&reading->stage, &list[reading->build_ids_sent++]);

		stage__pass(&reading->stage, &record);
	}
}

/* A pipe can describe an event at any time. */
static void send_late_events(struct reading *reading)
{
	struct rewrite *rewrite = reading->stage.rewrite;
	struct editor *editor = &rewrite->editor;
	struct text *made = &reading->stage.made;
	size_t known = arrlenu(editor->events);
	struct record record;

	if (!editor__add_events(editor, &rewrite->writer.description, rewrite->error))
		return;
	for (; known < arrlenu(editor->events); known++) {
		made->length = 0;
		if (!evsel__put_attr_record(&editor->events[known]->out, editor->swap, made,
					    rewrite->error))
			return;
		record__read_header(&record, (const u8 *)made->data, editor->swap);
		reading->last->ops->take(reading->last, &record);
	}
}

/* Old perfs wrote CPU maps of any size, which perf 7.2 refuses. */
static void pass_padded(struct stage *stage, const struct record *record)
{
	struct record padded = *record;

	if (record->size <= RECORD_MAX_SIZE - sizeof(u64)) {
		stage->made.length = 0;
		text__append(&stage->made, record->data, record->size);
		record__finish(&stage->made, 0, record->swap);
		record__read_header(&padded, (const u8 *)stage->made.data, record->swap);
	}
	stage__pass(stage, &padded);
}

/* What does not parse, or would not fit a record again, is passed as it is. */
static void pass_stat_config(struct stage *stage, const struct record *record)
{
	struct record made = *record;
	struct stat_config config;

	if (stat_config__read(&config, record, &stage->rewrite->session->env) &&
	    record->size < RECORD_MAX_SIZE / 2) {
		stage->made.length = 0;
		stat_config__synthesize(&config, record->swap, &stage->made);
		record__read_header(&made, (const u8 *)stage->made.data, record->swap);
	}
	stat_config__release(&config);
	stage__pass(stage, &made);
}

static void take(struct stage *stage, const struct record *record)
{
	struct reading *reading = (struct reading *)stage;

	switch (record->type) {
	case RECORD_HEADER_ATTR:
		send_late_events(reading);
		break;
	case RECORD_HEADER_BUILD_ID:
		send_build_ids(reading);
		break;
	case RECORD_HEADER_FEATURE:
	case RECORD_HEADER_TRACING_DATA: /* the session has taken these in */
		break;
	case RECORD_STAT_CONFIG:
		pass_stat_config(stage, record);
		break;
	case RECORD_CPU_MAP:
	case RECORD_EVENT_UPDATE:
		pass_padded(stage, record);
		break;
	case RECORD_FINISHED_ROUND: /* those of a directory hold for their own file alone */
		if (!stage->rewrite->session->source.parts)
			stage__pass(stage, record);
		break;
	default:
		stage__pass(stage, record);
	}
}

static inline bool read_on(struct reading *reading)
{
	struct rewrite *rewrite = reading->stage.rewrite;
	struct session *session = rewrite->session;
	struct off_cpu *off_cpu = reading->off_cpu;
	struct sample_row row;
	struct record record;

	if (!rewrite->editor.edits_samples && session__next_row(session, &row)) {
		rewrite->counts->samples_in += row.samples;
		stage__pass_row(&reading->stage, &row);
		output_stage__count_input(reading->last, row.bytes.size);
		return true;
	}
	if (!(off_cpu ? off_cpu__next(off_cpu, &record) : session__next(session, &record)))
		return false;
	rewrite->lasting_record = off_cpu ? NULL : record.data;
	rewrite->counts->samples_in += record.type == RECORD_SAMPLE;
	take(&reading->stage, &record);
	output_stage__count_input(reading->last, record.size + record.payload_size);
	return true;
}

static bool read_all(struct reading *reading)
{
	struct rewrite *rewrite = reading->stage.rewrite;
	struct session *session = rewrite->session;

	send_build_ids(reading);
	while (!error__is_set(rewrite->error) && read_on(reading))
		continue;
	if (error__is_set(rewrite->error) || error__is_set(&session->failure))
		return false;
	for (struct stage *stage = &reading->stage; stage; stage = stage->next)
		if (stage->ops->finish)
			stage->ops->finish(stage);
	return !error__is_set(rewrite->error);
}

static void release(struct stage *stage)
{
	off_cpu__free(((struct reading *)stage)->off_cpu);
}

static bool replaces_part_of_input(const struct rewrite *rewrite)
{
	const struct source *source = &rewrite->session->source;
	const struct output_file *target = &rewrite->writer.target;
	struct stat old;

	return source->is_directory && target->is_file && !stat(target->path, &old) &&
	       source__includes(source->directory, &old);
}

static bool prepare(struct rewrite *rewrite)
{
	const struct rewrite_options *options = rewrite->options;
	struct session *session = rewrite->session;

	if (session->is_stat && (needs_time_order(options) || options->edits.dropped_fields))
		return error__set(
			rewrite->error,
			"%s: has counts from 'perf stat record', so there are no samples to select or change",
			session->name);
	if (replaces_part_of_input(rewrite))
		return error__set(rewrite->error,
				  "%s: is a part of the input; name a file outside its directory",
				  options->output);
	session->in_file_order = !needs_time_order(options);
	if (!needs_sorted_samples(options))
		session__set_sample_order(session, SAMPLES_IN_ROWS);
	session->copies_unknown = true;
	if (needs_threads(options) || options->build_ids) {
		rewrite->machine = machine__new(session, &options->symbols, rewrite->error);
		if (!rewrite->machine)
			return false;
	}
	return rewrite__carry_features(rewrite);
}

static bool has_kcore(const struct source *source)
{
	AUTO_FREE char *path = xasprintf("%s/kcore_dir", source->directory);
	struct stat status;

	return source->is_directory && !stat(path, &status);
}

static bool conclude(struct rewrite *rewrite)
{
	struct session *session = rewrite->session;
	const struct rewrite_counts *counts = rewrite->counts;

	if (session->damage.places && rewrite->writer.target.replaces_input)
		return error__set(
			rewrite->error,
			"%s: is damaged, and is left as it is, since replacing it would lose the damaged part for good; write the repaired copy under another name",
			session->name);
	if (has_kcore(&session->source))
		notices__add(
			&session->notices,
			"%s: one file cannot hold kcore_dir; keep it, and read the output with --kallsyms %s/kcore_dir/kallsyms",
			session->name, session->name);
	if (counts->saturated_weights)
		notices__add(&session->notices,
			     "%" PRIu64 " value%s of %s did not fit the weight, and saturated",
			     counts->saturated_weights, plural(counts->saturated_weights),
			     rewrite->options->edits.weight_field);
	if (counts->cut_stacks)
		notices__add(&session->notices,
			     "%" PRIu64 " stack%s could not be unwound to the thread's entry point",
			     counts->cut_stacks, plural(counts->cut_stacks));
	return writer__finish(&rewrite->writer, rewrite->error);
}

static bool run_chain(struct rewrite *rewrite)
{
	static const struct stage_ops ops = { .take = take, .release = release };
	struct reading *reading = stage__new(rewrite, &ops, sizeof(*reading));
	struct error *error = rewrite->error;

	reading->last = &reading->stage;

	bool ok = build_chain(reading) &&
		  editor__add_events(&rewrite->editor, &rewrite->writer.description, error) &&
		  editor__check_use(&rewrite->editor, error) &&
		  writer__start(&rewrite->writer, &rewrite->session->notices, error) &&
		  read_all(reading);

	stage__free_chain(&reading->stage);
	return ok;
}

bool rewrite__run(struct session *session, const struct rewrite_options *options,
		  struct rewrite_counts *counts, struct error *error)
{
	struct rewrite rewrite = {
		.session = session, .options = options, .counts = counts, .error = error
	};

	editor__init(&rewrite.editor, session, &options->edits);

	bool ok = writer__open(&rewrite.writer, options->output, &session->source.status, error) &&
		  prepare(&rewrite) && run_chain(&rewrite) && conclude(&rewrite);

	writer__release(&rewrite.writer);
	editor__release(&rewrite.editor);
	machine__free(rewrite.machine);
	return ok;
}

void rewrite_counts__describe(const struct rewrite_counts *counts, struct text *out)
{
	static const char *const reasons[DROP_REASON_COUNT] = {
		[DROPPED_BY_FILTER] = "outside the filter",
		[DROPPED_SWITCH] = "sched_switch merged by -s",
		[DROPPED_EXIT] = "sched_process_exit used up by -s",
		[DROPPED_LONE_STAT] = "sched_stat_* with no earlier switch",
		[DROPPED_MALFORMED] = "malformed",
	};
	const char *separator = ": ";
	u64 dropped = 0;

	for (size_t i = 0; i < DROP_REASON_COUNT; i++)
		dropped += counts->dropped[i];
	text__printf(out, "%" PRIu64 " sample%s in, %" PRIu64 " out, %" PRIu64 " dropped",
		     counts->samples_in, plural(counts->samples_in), counts->samples_out, dropped);
	for (size_t i = 0; i < DROP_REASON_COUNT; i++) {
		if (!counts->dropped[i])
			continue;
		text__printf(out, "%s%" PRIu64 " %s", separator, counts->dropped[i], reasons[i]);
		separator = ", ";
	}
}
