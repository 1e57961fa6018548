#include "util/replay/replay.h"

#include "util/base/pool.h"
#include "util/replay/batcher.h"
#include "util/replay/deferred.h"

struct sequencer {
	_Alignas(CACHE_LINE_PAIR) struct replay *replay;
	struct machine *machine;
	const struct replay_ops *ops;
	void *context;
	struct error *error;
	struct batcher batcher;
	struct deferred deferred;
	struct bytes_map last_counts; /* of the counters that samples read */
	size_t events_added;
};

void replay_options__release(struct replay_options *options)
{
	arrfree(options->symbols.debug_dirs);
	filter_options__release(&options->filter);
}

struct replay *replay__new(struct session *session, const struct replay_options *options,
			   struct error *error)
{
	if (session->is_stat) {
		error__format(
			error,
			"%s: has counts from 'perf stat record', not samples; read it with 'perfdig stat report'",
			session->name);
		return NULL;
	}

	struct replay *replay = xcalloc_apart(1, sizeof(*replay));

	*replay = (struct replay){ .session = session, .options = options };
	if (filter__init(&replay->filter, &options->filter, session, error) &&
	    (replay->machine = machine__new(session, &options->symbols, error)))
		return replay;
	replay__free(replay);
	return NULL;
}

void replay__free(struct replay *replay)
{
	if (!replay)
		return;

	struct session *session = replay->session;

	/* perf sums up in LOST_SAMPLES records what LOST records have already told. */
	u64 lost = MAX(replay->lost_records, replay->lost_samples);

	if (lost)
		notices__add(
			&session->notices,
			"%s: the recorder lost %" PRIu64
			" record%s; a larger buffer (perf record -m) or a lower rate avoids that",
			session->name, lost, plural(lost));
	shortfall__explain(&replay->shortfall, session->name, &session->notices);
	shortfall__release(&replay->shortfall);
	filter__release(&replay->filter);
	machine__free(replay->machine);
	free(replay);
}

/* `is_held` says that the record is the session's, and stays. */
static ALWAYS_INLINE void add_item(struct sequencer *sequencer, const struct record *record,
				   bool is_held, struct thread_view *thread,
				   const struct evsel *evsel, u64 period)
{
	struct batcher *batcher = &sequencer->batcher;

	struct replay_item *item = batcher__add(batcher, record, thread);

	item->evsel = evsel;
	item->period = period;
	if (unlikely(!is_held))
		item->data = arena__copy(&batcher->batch->arena, record->data, record->size);
	if (unlikely(sequencer->ops->annotate))
		item->note = sequencer->ops->annotate(sequencer->context, record, item,
						      &batcher->batch->arena);
}

static ALWAYS_INLINE void offer_sample(struct sequencer *sequencer, const struct record *record,
				       bool is_held, struct thread_view *thread,
				       const struct evsel *evsel, u64 period)
{
	struct replay *replay = sequencer->replay;

	if (likely(replay->filter.is_empty) ||
	    filter__takes_sample(&replay->filter, record, evsel, thread)) {
		replay->samples++;
		add_item(sequencer, record, is_held, thread, evsel, period);
	}
}

static u64 take_count_change(struct sequencer *sequencer, const struct evsel *evsel, s32 tid,
			     const struct counter_value *counter)
{
	if (!evlist__by_id(&sequencer->replay->session->evlist, counter->id))
		return 0;

	/* An inherited counter is read for each thread on its own. */
	u64 key[] = { counter->id, evsel->attr.flags & ATTR_INHERIT ? (u32)tid : 0 };
	struct bytes_map_entry *entry =
		bytes_map__intern(&sequencer->last_counts, key, sizeof(key));
	u64 *last = entry->value =
		entry->value ?: arena__zalloc(&sequencer->last_counts.arena, sizeof(u64));
	u64 change = counter__change(*last, counter->value);

	*last = counter->value;
	return change;
}

/*
 * A sample that reads counters stands for one sample of each that has moved, by that much.
 * `deferred` is the sample's own, if it has waited for its chain.
 */
static COLD void offer_unusual_sample(struct sequencer *sequencer, const struct record *record,
				      bool is_held, const struct held_sample *deferred)
{
	const u64 *changes = deferred ? deferred->count_changes : NULL;
	const struct evsel *evsel = record->evsel;
	u64 read_format = evsel->attr.read_format;
	struct sample sample;

	if (!sample__parse(&sample, &evsel->layout, record__bytes(record))) {
		session__reject_sample(sequencer->replay->session, record__bytes(record));
		return;
	}
	if (evsel->is_off_cpu)
		sample__unpack_off_cpu(&sample, record->swap);

	struct thread_view *thread =
		deferred && deferred->thread
			? deferred->thread
			: machine__view(sequencer->machine, sample.pid, sample.tid, record->time);

	if (!evsel__reads_counters(evsel)) {
		offer_sample(sequencer, record, is_held, thread, evsel, 0);
		return;
	}
	for (size_t i = 0; i < sample__counter_count(&sample, read_format); i++) {
		struct counter_value counter = sample__counter(&sample, read_format, i);
		const struct evsel *member =
			evlist__by_id(&sequencer->replay->session->evlist, counter.id);
		u64 change = changes ? changes[i]
				     : take_count_change(sequencer, evsel, sample.tid, &counter);

		if (change && member)
			offer_sample(sequencer, record, is_held, thread, member, change);
	}
}

static ALWAYS_INLINE void take_sample(struct sequencer *sequencer, const struct record *record,
				      bool is_held)
{
	const struct evsel *evsel = record->evsel;
	u16 tid_at = evsel->layout.tid_at;

	if (unlikely(evsel__has(evsel, SAMPLE_READ) || evsel->is_off_cpu || !tid_at)) {
		offer_unusual_sample(sequencer, record, is_held, NULL);
		return;
	}

	s32 pid = load_u32(record->data + tid_at, record->swap);
	s32 tid = load_u32(record->data + tid_at + sizeof(u32), record->swap);

	offer_sample(sequencer, record, is_held,
		     machine__view(sequencer->machine, pid, tid, record->time), evsel, 0);
}

/* Other threads' samples of the same counters may overtake it, so its changes are taken now. */
static bool hold_for_chain(struct sequencer *sequencer, const struct record *record)
{
	struct held_sample *held = deferred__hold(&sequencer->deferred, record);
	const struct evsel *evsel = record->evsel;
	struct sample sample;

	if (!held || !evsel__reads_counters(evsel) ||
	    !sample__parse(&sample, &evsel->layout, record__bytes(record)))
		return held;
	for (size_t i = 0; i < sample__counter_count(&sample, evsel->attr.read_format); i++) {
		struct counter_value counter = sample__counter(&sample, evsel->attr.read_format, i);

		arrput(held->count_changes,
		       take_count_change(sequencer, evsel, sample.tid, &counter));
	}
	return true;
}

static void take_released_samples(struct sequencer *sequencer)
{
	const struct held_sample *held;

	while ((held = deferred__next(&sequencer->deferred))) {
		if (held->count_changes || held->thread)
			offer_unusual_sample(sequencer, &held->record, false, held);
		else
			take_sample(sequencer, &held->record, false);
	}
}

static void keep_thread_for_chains(struct sequencer *sequencer, struct task_record task)
{
	if (sequencer->deferred.by_tid.count)
		deferred__keep_thread(&sequencer->deferred,
				      machine__view(sequencer->machine, task.pid, task.tid, 0));
}

/* The thread that a side record is about, which need not be the one that was running. */
static struct thread_view *subject_of(struct sequencer *sequencer, const struct record *record)
{
	struct cursor body = record__body(record);
	struct sample subject = { .pid = -1, .tid = -1 };

	if (record->type == RECORD_FORK || record->type == RECORD_EXIT) {
		subject.pid = record__task(record).pid;
		subject.tid = record__task(record).tid;
	} else if (record->type == RECORD_MMAP || record->type == RECORD_MMAP2 ||
		   record->type == RECORD_COMM || record->type == RECORD_NAMESPACES) {
		subject.pid = cursor__u32(&body);
		subject.tid = cursor__u32(&body);
	} else if (record->evsel) {
		sample__parse_trailer(&subject, &record->evsel->layout, record__bytes(record));
	}
	return subject.tid == -1 ? NULL
				 : machine__view(sequencer->machine, subject.pid, subject.tid, 0);
}

static bool add_new_events(struct sequencer *sequencer)
{
	struct session *session = sequencer->replay->session;
	const struct replay_ops *ops = sequencer->ops;

	while (sequencer->events_added < evlist__count(&session->evlist)) {
		const struct evsel *evsel = session->evlist.evsels[sequencer->events_added++];

		if (evsel__has(evsel,
			       SAMPLE_READ)) /* a period is the change since the last sample */
			session__set_sample_order(session, SAMPLES_SORTED);
		if (ops->add_event && !ops->add_event(sequencer->context, evsel, sequencer->error))
			return false;
	}
	return true;
}

static bool take_side_record(struct sequencer *sequencer, const struct record *record, bool is_held)
{
	const struct replay_ops *ops = sequencer->ops;
	struct replay *replay = sequencer->replay;

	if (record->type != RECORD_EXIT)
		machine__apply(sequencer->machine, record);
	if (sequencer->machine->has_jitdumps) /* their code changes with no record to mark it */
		session__set_sample_order(replay->session, SAMPLES_SORTED);
	if (ops->wants_record && ops->wants_record(sequencer->context, record))
		add_item(sequencer, record, is_held, subject_of(sequencer, record), record->evsel,
			 0);

	switch (record->type) {
	case RECORD_EXIT: /* shown while the thread still has its name */
		keep_thread_for_chains(sequencer, record__task(record));
		machine__apply(sequencer->machine, record);
		break;
	case RECORD_CALLCHAIN_DEFERRED:
		deferred__complete(&sequencer->deferred, record);
		take_released_samples(sequencer);
		break;
	case RECORD_LOST:
		replay->lost_records += record__lost_count(record);
		break;
	case RECORD_LOST_SAMPLES:
		replay->lost_samples += record__lost_count(record);
		break;
	case RECORD_THROTTLE:
		replay->throttles++;
		break;
	}
	return add_new_events(sequencer);
}

static void flush_when_idle(void *context)
{
	struct sequencer *sequencer = context;
	struct error found_again_later;

	batcher__flush(&sequencer->batcher, &found_again_later);
}

static bool sequence(struct sequencer *sequencer)
{
	struct session *session = sequencer->replay->session;
	const struct record_source source = sequencer->replay->source;
	struct batcher *batcher = &sequencer->batcher;
	bool is_held = !source.next;
	struct record record;

	while (likely(is_held) ? session__next(session, &record)
			       : source.next(source.context, &record)) {
		if (unlikely(record.type != RECORD_SAMPLE)) {
			if (!take_side_record(sequencer, &record, is_held))
				return false;
		} else if (likely(!(record.evsel->attr.flags & ATTR_DEFER_CALLCHAIN)) ||
			   !hold_for_chain(sequencer, &record)) {
			take_sample(sequencer, &record, is_held);
		}
		if (unlikely(batcher__is_full(batcher, &record)) && !batcher__submit(batcher))
			return true; /* the flush has the error */
	}
	deferred__release_all(&sequencer->deferred);
	take_released_samples(sequencer);
	return true;
}

bool replay__run(struct replay *replay, const struct replay_ops *ops, void *context, int fd,
		 struct error *error)
{
	struct sequencer sequencer = { replay,	replay->machine, ops,
				       context, error,		 .events_added = 0 };
	const struct replay_options *options = replay->options;

	if (ops->takes_any_order && !replay->source.next)
		session__set_sample_order(replay->session, SAMPLES_IN_ANY_ORDER);
	if (!add_new_events(&sequencer))
		return false;
	batcher__init(&sequencer.batcher, replay->session, ops, context,
		      options->threads ?: pool__default_threads(),
		      MIN(options->max_stack, SIZE_MAX), fd);
	replay->session->hooks = (struct input_hooks){ flush_when_idle, &sequencer };

	bool ok = sequence(&sequencer);

	ok = batcher__flush(&sequencer.batcher, error) && ok;
	replay->session->hooks = (struct input_hooks){ 0 };
	batcher__release(&sequencer.batcher, &replay->shortfall);
	deferred__free(&sequencer.deferred);
	bytes_map__release(&sequencer.last_counts);
	return ok;
}
