/*
 * -s: a sched_stat_* sample says how long a task waited, but has the stack of whoever woke it. In
 * its place goes the task's last sched_switch sample, with the time and the period of the former.
 */
#include "util/replay/off_cpu.h"
#include "util/rewrite/stage.h"
#include "util/trace/trace.h"

enum role {
	ROLE_NONE,
	ROLE_SWITCH,
	ROLE_EXIT,
	ROLE_STAT
};

struct sched_event {
	enum role role;
	const struct trace_field *task; /* NULL to take the sampled thread */
	struct evsel with_period;	/* of a switch */
};

struct last_switch {
	const struct sched_event *event;
	const struct evsel *evsel;
	struct text bytes;
};

struct sched_stat_stage {
	struct stage stage;
	struct sched_event *events; /* by index */
	size_t event_count;
	struct sample_reader reader;
	struct u64_map last_switches; /* by tid */
};

static void forget_switch(struct last_switch *last)
{
	if (last)
		text__release(&last->bytes);
	free(last);
}

static void keep_switch(struct sched_stat_stage *self, u32 tid, const struct record *record)
{
	struct last_switch *last = u64_map__get(&self->last_switches, tid);

	if (!last)
		u64_map__put(&self->last_switches, tid, last = xcalloc(1, sizeof(*last)));
	last->event = &self->events[record->evsel->index];
	last->evsel = record->evsel;
	last->bytes.length = 0;
	text__append(&last->bytes, record->data, record->size);
}

static bool merge(struct sched_stat_stage *self, u32 tid, const struct sample *stat)
{
	const struct last_switch *last = u64_map__get(&self->last_switches, tid);
	struct sample sample;
	struct record merged;

	if (!last || !sample__parse(&sample, &last->evsel->layout, text__bytes(&last->bytes)))
		return false;
	sample.time = stat->time;
	sample.period = stat->period;
	if (!stage__make_sample(&self->stage, &last->event->with_period, &sample, &merged))
		return false;
	stage__pass(&self->stage, &merged);
	return true;
}

static void take(struct stage *stage, const struct record *record)
{
	struct sched_stat_stage *self = (struct sched_stat_stage *)stage;
	bool is_known = record->type == RECORD_SAMPLE && record->evsel->index < self->event_count;
	const struct sched_event *event = is_known ? &self->events[record->evsel->index] : NULL;
	u64 *dropped = stage->rewrite->counts->dropped;
	u64 tid;

	if (!event || event->role == ROLE_NONE) {
		stage__pass(stage, record);
		return;
	}

	const struct sample *sample = stage__read_sample(stage, &self->reader, record);

	if (!sample)
		return;
	/* In a pid namespace the fields agree with each other, but not with the sample's tid. */
	if (!event->task || !trace_field__integer(event->task, sample->raw, &tid))
		tid = (u32)sample->tid;
	if (event->role == ROLE_SWITCH) {
		keep_switch(self, tid, record);
		dropped[DROPPED_SWITCH]++;
	} else if (event->role == ROLE_EXIT) {
		forget_switch(u64_map__remove(&self->last_switches, (u32)tid));
		dropped[DROPPED_EXIT]++;
	} else if (!merge(self, tid, sample)) {
		dropped[DROPPED_LONE_STAT]++;
	}
}

static void release(struct stage *stage)
{
	struct sched_stat_stage *self = (struct sched_stat_stage *)stage;

	u64_map_for_each(entry, &self->last_switches)
		forget_switch(entry->value);
	u64_map__release(&self->last_switches);
	free(self->events);
}

static enum role role_of(const struct evsel *evsel)
{
	static const char stat_prefix[] = "sched:sched_stat_";
	const char *name = evsel->trace_event ? trace_event__name(evsel->trace_event) : "";

	if (!strcmp(name, "sched:sched_switch"))
		return ROLE_SWITCH;
	if (!strcmp(name, "sched:sched_process_exit"))
		return ROLE_EXIT;
	return !strncmp(name, stat_prefix, strlen(stat_prefix)) && evsel__has(evsel, SAMPLE_RAW)
		       ? ROLE_STAT
		       : ROLE_NONE;
}

struct stage *sched_stat_stage__new(struct rewrite *rewrite)
{
	static const struct stage_ops ops = { .take = take, .release = release };
	struct sched_stat_stage *self = stage__new(rewrite, &ops, sizeof(*self));
	const struct session *session = rewrite->session;
	bool has[ROLE_STAT + 1] = { 0 };

	self->event_count = evlist__count(&session->evlist);
	self->events = xcalloc(self->event_count, sizeof(*self->events));
	array_for_each(each, session->evlist.evsels) {
		const struct evsel *evsel = *each;
		struct sched_event *event = &self->events[evsel->index];

		event->role = role_of(evsel);
		has[event->role] = true;
		if (event->role != ROLE_NONE)
			event->task =
				trace_event__field(evsel->trace_event,
						   event->role == ROLE_SWITCH ? "prev_pid" : "pid");
		if (event->role == ROLE_SWITCH) {
			evsel__copy_with_period(&event->with_period, evsel);
			editor__substitute_event(&rewrite->editor, &event->with_period);
		}
	}
	if (!has[ROLE_SWITCH])
		error__format(
			rewrite->error,
			"%s: -s needs sched:sched_switch%s, which it lacks; --off-cpu can do with context-switches and --switch-events",
			session->name, has[ROLE_STAT] ? "" : " and sched:sched_stat_* events");
	else if (!has[ROLE_STAT])
		error__format(
			rewrite->error,
			"%s: -s needs sched:sched_stat_* events, such as sched_stat_sleep, which it lacks; --off-cpu needs none",
			session->name);
	return &self->stage;
}
