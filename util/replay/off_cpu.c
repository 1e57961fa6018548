#include "util/replay/off_cpu.h"

#include "util/replay/replay.h"
#include "util/trace/trace.h"

/* In sched_switch's prev_state, since before Linux 3. */
#define STATE_DEAD_OR_ZOMBIE 0x30
/* With fewer returns than this for each one missed, a task that seems to wait may be running. */
#define RETURNS_PER_MISS 10
#define HOW_TO_RECORD "record with --switch-events or -a"

struct held_record {
	u64 round, arrival;
	struct record record;
	u8 bytes[];
};

struct off_cpu {
	struct session *session;
	const struct evsel *recorded;
	struct evsel event;
	/* Without switch records, sched_switch's fields say who leaves and who comes. */
	bool has_switch_records;
	const struct trace_field *prev_pid, *prev_state, *next_pid;

	struct u64_map waiting, exited; /* by tid */
	struct held_record **ready;	/* array */
	size_t delivered;		/* of `ready` */
	struct text scratch;
	u64 round, waiting_since_earlier_round;
	u64 arrivals, last_time, measured, missed;
	bool keeps_counters, skips_switches, has_ended;
};

void evsel__copy_with_period(struct evsel *copy, const struct evsel *evsel)
{
	*copy = *evsel;
	copy->attr.sample_type = (evsel->attr.sample_type | SAMPLE_PERIOD) & ~SAMPLE_READ;
	sample_layout__init(&copy->layout, &copy->attr, evsel->layout.swap);
}

static const struct evsel *find_switch_event(const struct evlist *evlist)
{
	const struct evsel *counter = NULL;

	array_for_each(each, evlist->evsels) {
		const struct evsel *evsel = *each;

		if (evsel->trace_event &&
		    !strcmp(trace_event__name(evsel->trace_event), "sched:sched_switch"))
			return evsel;
		if (!counter && evsel__is(evsel, EVENT_SOFTWARE, SOFTWARE_CONTEXT_SWITCHES))
			counter = evsel;
	}
	return counter;
}

static bool prepare(struct off_cpu *off_cpu, struct error *error)
{
	const struct evlist *evlist = &off_cpu->session->evlist;
	const struct evsel *evsel = off_cpu->recorded = find_switch_event(evlist);

	if (!evsel)
		return error__set(
			error,
			"--off-cpu needs samples of sched:sched_switch or context-switches; record with -e sched:sched_switch --switch-events -g");
	if (!evsel__has(evsel, SAMPLE_TID) || !evsel__has(evsel, SAMPLE_TIME))
		return error__set(error, "--off-cpu needs samples that say their thread and time");
	array_for_each(each, evlist->evsels)
		off_cpu->has_switch_records |= !!((*each)->attr.flags & ATTR_CONTEXT_SWITCH);
	if (evsel->trace_event && evsel__has(evsel, SAMPLE_RAW)) {
		off_cpu->prev_pid = trace_event__field(evsel->trace_event, "prev_pid");
		off_cpu->prev_state = trace_event__field(evsel->trace_event, "prev_state");
		off_cpu->next_pid = trace_event__field(evsel->trace_event, "next_pid");
	}
	evsel__copy_with_period(&off_cpu->event, evsel);
	return off_cpu->has_switch_records || (off_cpu->prev_pid && off_cpu->next_pid) ||
	       error__set(
		       error,
		       "nothing says when a task ran again, as --off-cpu needs; record with --switch-events");
}

struct off_cpu *off_cpu__new(struct session *session, struct error *error)
{
	struct off_cpu *off_cpu = xcalloc(1, sizeof(*off_cpu));

	off_cpu->session = session;
	if (prepare(off_cpu, error))
		return off_cpu;
	error__format_prefix(error, "%s", session->name);
	free(off_cpu);
	return NULL;
}

const struct evsel *off_cpu__event(const struct off_cpu *off_cpu)
{
	return &off_cpu->event;
}

void off_cpu__keep_counters(struct off_cpu *off_cpu)
{
	off_cpu->keeps_counters = evsel__reads_counters(off_cpu->recorded);
}

static struct held_record *hold(struct off_cpu *off_cpu, const struct record *record,
				struct bytes bytes)
{
	struct held_record *held = xmalloc(sizeof(*held) + bytes.size);

	*held = (struct held_record){ off_cpu->round, off_cpu->arrivals++, *record };
	held->record.data = memcpy(held->bytes, bytes.data, bytes.size);
	held->record.size = bytes.size;
	return held;
}

static void release(struct off_cpu *off_cpu, struct held_record *held, u64 until)
{
	store_u64(held->bytes + off_cpu->event.layout.period_at,
		  until - MIN(until, held->record.time), held->record.swap);
	off_cpu->waiting_since_earlier_round -= held->round != off_cpu->round;
	arrput(off_cpu->ready, held);
}

/* `time` is 0 if the task turns out to be running, since an unknown moment. */
static void end_wait(struct off_cpu *off_cpu, u32 tid, u64 time)
{
	struct held_record *held = u64_map__remove(&off_cpu->waiting, tid);

	if (!held)
		return;
	++*(time ? &off_cpu->measured : &off_cpu->missed);
	release(off_cpu, held, time);
}

static u64 field_or(const struct trace_field *field, const struct sample *sample, u64 otherwise)
{
	u64 value;

	return field && trace_field__integer(field, sample->raw, &value) ? value : otherwise;
}

/* Whether inject has been here before: the kernel gives a switch the attr's period, or 1. */
static bool is_weighed(const struct attr *attr, const struct sample *sample)
{
	return attr->sample_type & SAMPLE_PERIOD && !(attr->flags & ATTR_FREQ) &&
	       (!sample->period || sample->period > MAX(attr->sample_period, 1));
}

static void take_switch_out(struct off_cpu *off_cpu, const struct record *record)
{
	struct sample sample;

	off_cpu->scratch.length = 0;
	if (!sample__parse(&sample, &record->evsel->layout, record__bytes(record)) ||
	    !sample__synthesize(&sample, &off_cpu->event.layout, &off_cpu->scratch)) {
		session__reject_sample(off_cpu->session, record__bytes(record));
		return;
	}

	/* In a pid namespace, a tracepoint's fields number tasks differently from all else. */
	u32 tid = off_cpu->has_switch_records ? (u32)sample.tid
					      : field_or(off_cpu->prev_pid, &sample, sample.tid);
	bool is_last = sample.tid == -1 || u64_map__get(&off_cpu->exited, (u32)sample.tid) ||
		       field_or(off_cpu->prev_state, &sample, 0) & STATE_DEAD_OR_ZOMBIE;
	struct held_record *held = hold(off_cpu, record, text__bytes(&off_cpu->scratch));

	held->record.evsel = &off_cpu->event;
	if (is_weighed(&record->evsel->attr, &sample)) {
		off_cpu->measured++;
		arrput(off_cpu->ready, held);
		return;
	}
	off_cpu->skips_switches |= sample.period > 1;
	end_wait(off_cpu, tid, 0);
	if (!off_cpu->has_switch_records)
		end_wait(off_cpu, field_or(off_cpu->next_pid, &sample, 0), sample.time);
	if (!tid || is_last)
		release(off_cpu, held, 0);
	else
		u64_map__put(&off_cpu->waiting, tid, held);
}

/* A marker would let a reader go past the times of samples that have yet to come. */
static bool passes_round(struct off_cpu *off_cpu)
{
	if (off_cpu->waiting_since_earlier_round)
		return false;
	off_cpu->round++;
	off_cpu->waiting_since_earlier_round = off_cpu->waiting.count;
	return true;
}

/* Returns whether the record itself goes on. */
static bool take(struct off_cpu *off_cpu, const struct record *record)
{
	struct sample trailer;

	if (order__can_sort(record))
		off_cpu->last_time = MAX(off_cpu->last_time, record->time);
	switch (record->type) {
	case RECORD_SAMPLE:
		if (record->evsel == off_cpu->recorded)
			take_switch_out(off_cpu, record);
		return record->evsel != off_cpu->recorded || off_cpu->keeps_counters;
	case RECORD_SWITCH:
	case RECORD_SWITCH_CPU_WIDE:
		sample__parse_trailer(&trailer, &record->evsel->layout, record__bytes(record));
		if (off_cpu->has_switch_records && !(record->misc & MISC_SWITCH_OUT))
			end_wait(off_cpu, trailer.tid, record->time);
		return true;
	case RECORD_EXIT:
		end_wait(off_cpu, record__task(record).tid, 0);
		u64_map__put(&off_cpu->exited, (u32)record__task(record).tid, off_cpu);
		return true;
	case RECORD_FORK:
		u64_map__remove(&off_cpu->exited, (u32)record__task(record).tid);
		return true;
	case RECORD_FINISHED_ROUND:
		return passes_round(off_cpu);
	default:
		return true;
	}
}

static int compare_arrivals(const void *a, const void *b)
{
	return COMPARE((*(struct held_record *const *)a)->arrival,
		       (*(struct held_record *const *)b)->arrival);
}

static void end_recording(struct off_cpu *off_cpu)
{
	struct session *session = off_cpu->session;
	bool sees_returns = off_cpu->has_switch_records ||
			    off_cpu->measured > RETURNS_PER_MISS * off_cpu->missed;

	off_cpu->has_ended = true;
	if (!sees_returns)
		off_cpu->missed += off_cpu->waiting.count;
	u64_map_for_each(entry, &off_cpu->waiting)
		release(off_cpu, entry->value, sees_returns ? off_cpu->last_time : 0);
	u64_map__release(&off_cpu->waiting);
	array_sort(off_cpu->ready, compare_arrivals);
	if (off_cpu->skips_switches)
		notices__add(
			&session->notices,
			"%s: '%s' has samples of only some switches, so the time off the CPU is too low; record with -c 1",
			session->name, off_cpu->recorded->name);
	if (evsel__reads_counters(off_cpu->recorded) && !off_cpu->keeps_counters)
		notices__add(&session->notices, "%s: --off-cpu drops the counters that '%s' reads",
			     session->name, off_cpu->recorded->name);
	if (!off_cpu->missed || error__is_set(&session->failure))
		return;
	if (!off_cpu->measured)
		error__format(
			&session->failure,
			"nothing says when a task ran again, as --off-cpu needs; " HOW_TO_RECORD);
	else
		notices__add(&session->notices,
			     "%s: %" PRIu64 " of %" PRIu64
			     " waits count as 0, since their end was not recorded%s",
			     session->name, off_cpu->missed, off_cpu->missed + off_cpu->measured,
			     sees_returns ? "" : "; " HOW_TO_RECORD);
}

static void empty_ready(struct off_cpu *off_cpu)
{
	array_for_each(held, off_cpu->ready)
		free(*held);
	array_clear(off_cpu->ready);
	off_cpu->delivered = 0;
}

bool off_cpu__next(void *context, struct record *record)
{
	struct off_cpu *off_cpu = context;

	while (off_cpu->delivered == arrlenu(off_cpu->ready)) {
		empty_ready(off_cpu);
		if (off_cpu->has_ended)
			return false;
		if (!session__next(off_cpu->session, record)) {
			end_recording(off_cpu);
		} else if (take(off_cpu, record)) {
			if (!arrlenu(off_cpu->ready))
				return true;
			arrput(off_cpu->ready, hold(off_cpu, record, record__bytes(record)));
		}
	}
	*record = off_cpu->ready[off_cpu->delivered++]->record;
	return true;
}

void off_cpu__free(struct off_cpu *off_cpu)
{
	if (!off_cpu)
		return;
	u64_map_for_each(entry, &off_cpu->waiting)
		free(entry->value);
	u64_map__release(&off_cpu->waiting);
	u64_map__release(&off_cpu->exited);
	empty_ready(off_cpu);
	arrfree(off_cpu->ready);
	text__release(&off_cpu->scratch);
	free(off_cpu);
}
