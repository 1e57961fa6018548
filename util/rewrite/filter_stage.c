/* Keeps the samples that script would show with the same filter, and no news of other tasks. */
#include "util/replay/replay.h"
#include "util/rewrite/stage.h"
#include "util/trace/convert.h"

/* A reader takes a counter's change since its last sample, so what is cut must not count. */
struct counter_history {
	u64 last_read, kept_total;
};

struct filter_stage {
	struct stage stage;
	struct filter filter;
	struct sample_reader reader;
	struct bytes_map counters;
	struct text counter_words;
	struct u64_map awaiting_chain; /* the tids with a kept sample whose chain is deferred */
	u64 first_time, last_time;
};

static struct counter_history *history_of(struct filter_stage *self, const struct evsel *evsel,
					  u64 id, s32 tid)
{
	u64 key[] = { id, evsel->attr.flags & ATTR_INHERIT ? (u32)tid : 0 };
	struct bytes_map_entry *entry = bytes_map__intern(&self->counters, key, sizeof(key));

	entry->value =
		entry->value
			?: arena__zalloc(&self->counters.arena, sizeof(struct counter_history));
	return entry->value;
}

/* Which word of a READ field holds a counter's value. */
static size_t value_index(u64 read_format, size_t counter)
{
	size_t times = __builtin_popcountll(read_format & (READ_TIME_ENABLED | READ_TIME_RUNNING));
	size_t words = 1 + __builtin_popcountll(read_format & (READ_ID | READ_LOST));

	return read_format & READ_GROUP ? 1 + times + counter * words : 0;
}

/* Makes the sample's counters stand still unless the filter takes them. False if it takes none. */
static bool select_counters(struct filter_stage *self, const struct record *record,
			    struct sample sample, struct record *recounted)
{
	struct rewrite *rewrite = self->stage.rewrite;
	const struct thread_view *thread = rewrite__thread(rewrite, &sample);
	u64 read_format = record->evsel->attr.read_format;
	struct text *words = &self->counter_words;
	bool takes_any = false;

	words->length = 0;
	text__append(words, sample.read.data, sample.read.count * sizeof(u64));
	for (size_t i = 0; i < sample__counter_count(&sample, read_format); i++) {
		struct counter_value counter = sample__counter(&sample, read_format, i);
		const struct evsel *member = evlist__by_id(&rewrite->session->evlist, counter.id);
		struct counter_history *history =
			history_of(self, record->evsel, counter.id, sample.tid);

		if (member && filter__takes_sample(&self->filter, record, member, thread)) {
			history->kept_total += counter__change(history->last_read, counter.value);
			takes_any = true;
		}
		history->last_read = counter.value;
		store_u64(words->data + value_index(read_format, i) * sizeof(u64),
			  history->kept_total, record->swap);
	}
	sample.read.data = (const u8 *)words->data;
	return takes_any && stage__make_sample(&self->stage, record->evsel, &sample, recounted);
}

static void keep_sample(struct filter_stage *self, const struct record *record, s32 tid)
{
	if (record->evsel->attr.flags & ATTR_DEFER_CALLCHAIN)
		u64_map__put(&self->awaiting_chain, (u32)tid, self);
	if (order__can_sort(record)) {
		self->first_time = MIN(self->first_time, record->time);
		self->last_time = MAX(self->last_time, record->time);
	}
	stage__pass(&self->stage, record);
}

static void take_sample(struct filter_stage *self, const struct record *record)
{
	struct rewrite *rewrite = self->stage.rewrite;
	const struct evsel *evsel = record->evsel;
	const struct sample *sample = stage__read_sample(&self->stage, &self->reader, record);
	bool reads_counters = evsel__reads_counters(evsel);
	struct record recounted;

	if (!sample)
		return;
	if (!reads_counters &&
	    filter__takes_sample(&self->filter, record, evsel, rewrite__thread(rewrite, sample)))
		keep_sample(self, record, sample->tid);
	else if (reads_counters && select_counters(self, record, *sample, &recounted))
		keep_sample(self, &recounted, sample->tid);
	else
		rewrite->counts->dropped[DROPPED_BY_FILTER]++;
}

static bool takes_task(struct filter_stage *self, s32 pid, s32 tid)
{
	return filter__takes_thread(&self->filter,
				    machine__view(self->stage.rewrite->machine, pid, tid, 0));
}

/* Every sample may need such a record, but not the task that happened to be running. */
static void pass_without_task(struct filter_stage *self, const struct record *record,
			      struct sample *trailer)
{
	struct stage *stage = &self->stage;
	size_t trailer_size = sample_layout__trailer_size(&record->evsel->layout);

	if (trailer->tid <= 0 || record->size % sizeof(u64) ||
	    takes_task(self, trailer->pid, trailer->tid)) {
		stage__pass(stage, record);
		return;
	}
	stage__start_record(stage, record->type, record->misc);
	text__append(&stage->made, record->data + RECORD_HEADER_SIZE,
		     record->size - RECORD_HEADER_SIZE - trailer_size);
	trailer->pid = trailer->tid = 0;

	struct record blanked = stage__end_record(stage, record->evsel, trailer);

	stage__pass(stage, &blanked);
}

static bool takes_side_record(struct filter_stage *self, const struct record *record,
			      const struct sample *trailer)
{
	const struct filter *filter = &self->filter;
	struct cursor body = record__body(record);

	switch (record->type) {
	case RECORD_CALLCHAIN_DEFERRED:
		return u64_map__remove(&self->awaiting_chain, (u32)trailer->tid);
	case RECORD_NAMESPACES:
	case RECORD_READ: {
		s32 pid = cursor__u32(&body);

		return takes_task(self, pid, cursor__u32(&body));
	}
	case RECORD_SWITCH:
	case RECORD_SWITCH_CPU_WIDE:
	case RECORD_THROTTLE:
	case RECORD_UNTHROTTLE:
		return (!filter->times || time_ranges__contain(filter->times, record->time)) &&
		       filter__takes_cpu(filter, trailer->cpu) &&
		       takes_task(self, trailer->pid, trailer->tid);
	case RECORD_THREAD_MAP:
		return false;
	default: /* the lazy state's stage decides on those that describe tasks */
		return true;
	}
}

static bool is_about_the_machine(const struct record *record)
{
	return record->type == RECORD_LOST || record->type == RECORD_LOST_SAMPLES ||
	       record->type == RECORD_KSYMBOL || record->type == RECORD_BPF_EVENT ||
	       record->type == RECORD_TEXT_POKE;
}

static void take(struct stage *stage, const struct record *record)
{
	struct filter_stage *self = (struct filter_stage *)stage;
	struct sample trailer;

	if (record->type == RECORD_SAMPLE) {
		take_sample(self, record);
		return;
	}
	if (record->evsel)
		record__fields(record, &trailer);
	else
		trailer = (struct sample){ 0 };
	if (record->evsel && is_about_the_machine(record))
		pass_without_task(self, record, &trailer);
	else if (takes_side_record(self, record, &trailer))
		stage__pass(stage, record);
}

static void finish(struct stage *stage)
{
	struct filter_stage *self = (struct filter_stage *)stage;
	struct description *description = &stage->rewrite->writer.description;
	u8 span[2 * sizeof(u64)];

	store_u64(span, self->first_time, description->swap);
	store_u64(span + sizeof(u64), self->last_time, description->swap);
	if (self->last_time)
		description__set_feature(description, FEATURE_SAMPLE_TIME,
					 (struct bytes){ span, sizeof(span) });
}

static void release(struct stage *stage)
{
	struct filter_stage *self = (struct filter_stage *)stage;

	filter__release(&self->filter);
	bytes_map__release(&self->counters);
	text__release(&self->counter_words);
	u64_map__release(&self->awaiting_chain);
}

/* The header names other tasks too: in the recorder's command line, and in the tracing data. */
static void clean_header(struct rewrite *rewrite)
{
	const struct filter_options *options = &rewrite->options->filter;
	struct description *description = &rewrite->writer.description;
	struct bytes tracing_data = description->features[FEATURE_TRACING_DATA];
	AUTO_TEXT struct text nameless = { 0 };

	description->features[FEATURE_SAMPLE_TIME] = (struct bytes){ 0 };
	if (options->comms.is_given || options->pids.is_given || options->tids.is_given)
		description->features[FEATURE_CMDLINE] = (struct bytes){ 0 };
	if (tracing_data.size &&
	    tracing_data__without_task_names(tracing_data, &nameless, rewrite->error))
		description__set_feature(description, FEATURE_TRACING_DATA, text__bytes(&nameless));
}

struct stage *filter_stage__new(struct rewrite *rewrite)
{
	static const struct stage_ops ops = { .take = take, .finish = finish, .release = release };
	struct filter_stage *self = stage__new(rewrite, &ops, sizeof(*self));

	self->first_time = UINT64_MAX;
	if (filter__init(&self->filter, &rewrite->options->filter, rewrite->session,
			 rewrite->error))
		clean_header(rewrite);
	return &self->stage;
}
