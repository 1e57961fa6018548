#include "util/stat/counts.h"

#include "util/session/rows.h"

/* A STAT record: the header, a key of id, CPU and thread index, and three totals. */
enum {
	KEY_AT = RECORD_HEADER_SIZE,
	CPU_AT = KEY_AT + 8,
	THREAD_AT = CPU_AT + 4,
	KEY_SIZE = 16,
	TOTALS_AT = KEY_AT + KEY_SIZE,
	STAT_SIZE = TOTALS_AT + 3 * 8,
};

#define ROUND_FINAL 1
/* The processor's own prefetching stops at the end of each page. */
#define PREFETCH_DISTANCE 2048

/*
 * Each round visits every cell, so a file with many cells and tiny rounds could take for ever. In
 * real ones, only events that are not supported have cells without counts.
 */
#define CELLS_PER_ROUND 4096
#define CELLS_PER_COUNT 256

/* One event on one CPU for one thread. */
struct stat_counter {
	u8 key[KEY_SIZE];
	struct stat_count total;
	struct stat_count *sum;
};

static size_t merged(const struct stat_counts *counts, size_t event)
{
	return counts->merged_into ? counts->merged_into[event] : event;
}

static struct stat_cell *cell_at(const struct stat_counts *counts, size_t event, s32 cpu,
				 size_t thread)
{
	const struct stat_aggregation *aggregation = counts->aggregation;
	size_t group = aggregation->group_of_cpu[cpu_map__find(counts->setup->all_cpus, cpu)] +
		       thread * aggregation->thread_stride;

	return &counts->cells[stat_counts__index(counts, merged(counts, event), group)];
}

static void mark_expected(struct stat_counts *counts, size_t event)
{
	const struct stat_setup *setup = counts->setup;
	const s32 *own_cpus = setup->events[event].cpus;
	size_t stride = counts->aggregation->thread_stride;
	size_t threads = stride ? arrlenu(setup->threads) : 1;

	array_for_each(cpu, setup->cpus) {
		if (own_cpus && cpu_map__find(own_cpus, *cpu) < 0)
			continue;

		struct stat_cell *first = cell_at(counts, event, *cpu, 0);

		for (size_t thread = first->expected ? threads : 0; thread < threads; thread++)
			first[thread * stride].expected = true;
	}
}

bool stat_counts__start(struct stat_counts *counts, struct error *error)
{
	const struct stat_setup *setup = counts->setup;

	if (stat_counts__size(counts) > MAX_STAT_CELLS)
		return error__set(error, "%s: has more than %zu rows in each round",
				  setup->session->name, MAX_STAT_CELLS);
	counts->cells = xcalloc(stat_counts__size(counts), sizeof(*counts->cells));
	counts->supported = xcalloc(arrlenu(setup->events), sizeof(*counts->supported));
	for (size_t event = 0; event < arrlenu(setup->events); event++) {
		mark_expected(counts, event);
		if (setup->events[event].is_tool && !arrlenu(setup->events[event].evsel->ids))
			arrput(counts->tool_events, event);
	}
	/* Until 6.2, perf scaled a global count after adding it up. */
	counts->scales_sums = setup->config.scale && counts->aggregation->mode == STAT_GLOBAL &&
			      !setup->config.has_level &&
			      env__perf_is_older_than(&setup->session->env, 6, 2);
	counts->scales_counters = setup->config.scale && !counts->scales_sums;
	return true;
}

static inline u64 scaled_value(struct stat_count count)
{
	if (count.running >= count.enabled)
		return count.running ? count.value : 0;
	if (!count.running)
		return 0;

	double value = (double)count.value * count.enabled / count.running;

	return value < 0x1p63 ? (u64)(s64)value : INT64_MAX;
}

static inline struct stat_count totals_of(const u8 *record, bool swap)
{
	return (struct stat_count){ load_u64(record + TOTALS_AT, swap),
				    load_u64(record + TOTALS_AT + 8, swap),
				    load_u64(record + TOTALS_AT + 16, swap) };
}

static inline bool goes_back(const struct stat_counter *counter, struct stat_count total)
{
	return total.value < counter->total.value || total.enabled < counter->total.enabled ||
	       total.running < counter->total.running;
}

static inline void advance(struct stat_counter *counter, struct stat_count total, bool scales)
{
	struct stat_count change = { total.value - counter->total.value,
				     total.enabled - counter->total.enabled,
				     total.running - counter->total.running };
	struct stat_count *sum = counter->sum;

	counter->total = total;
	sum->value += scales ? scaled_value(change) : change.value;
	sum->enabled += change.enabled;
	sum->running += change.running;
}

/* Events that perf measures itself all have id 0. They come in order, each over its CPUs. */
static const struct stat_event *next_tool_event(struct stat_counts *counts, s32 cpu, u32 thread)
{
	s64 place = (s64)cpu * UINT32_MAX + thread;

	if (!counts->tool_position || place <= counts->tool_place)
		counts->tool_position++;
	counts->tool_place = place;
	if (counts->tool_position > arrlenu(counts->tool_events))
		return NULL;
	return &counts->setup->events[counts->tool_events[counts->tool_position - 1]];
}

static const struct stat_event *event_by_id(const struct stat_setup *setup, u64 id)
{
	const struct evsel *evsel = evlist__by_id(&setup->session->evlist, id);

	return evsel && evsel->index < arrlenu(setup->events) ? &setup->events[evsel->index] : NULL;
}

/* Before 5.17, perf wrote a CPU's index in the event's map instead of its number. */
static bool resolve_cpu(const struct stat_setup *setup, const struct stat_event *event, s32 *cpu)
{
	const s32 *map = event->cpus ?: setup->cpus;
	bool is_known = cpu_map__find(setup->all_cpus, *cpu) >= 0;
	bool is_old =
		!setup->config.has_level && env__perf_is_older_than(&setup->session->env, 5, 17);

	if ((is_known && !is_old) || (size_t)*cpu >= arrlenu(map))
		return is_known;
	*cpu = map[*cpu];
	return true;
}

/* NULL for a record that fits none of the recording's events, CPUs and threads. */
static struct stat_counter *find_counter(struct stat_counts *counts, const struct record *record)
{
	const struct stat_setup *setup = counts->setup;
	u64 id = load_u64(record->data + KEY_AT, record->swap);
	s32 cpu = load_u32(record->data + CPU_AT, record->swap);
	u32 thread = load_u32(record->data + THREAD_AT, record->swap);
	bool is_tool = !id && counts->tool_events;
	const struct stat_event *event =
		is_tool ? next_tool_event(counts, cpu, thread) : event_by_id(setup, id);
	struct stat_counter counter = { 0 };

	if (!event || thread >= arrlenu(setup->threads) || !resolve_cpu(setup, event, &cpu) ||
	    arrlenu(counts->counters) == MAX_STAT_CELLS)
		return NULL;
	memcpy(counter.key, record->data + KEY_AT, KEY_SIZE);
	if (is_tool)
		store_u64(counter.key, UINT64_MAX - event->evsel->index, false);

	size_t index = bytes_map__intern(&counts->counter_keys, counter.key, KEY_SIZE)->index;

	if (index == arrlenu(counts->counters)) {
		struct stat_cell *cell = cell_at(counts, event->evsel->index, cpu, thread);

		cell->counters++;
		counts->supported[merged(counts, event->evsel->index)] = true;
		counter.sum = &cell->count;
		arrput(counts->counters, counter);
	}
	return &counts->counters[index];
}

/*
 * Every round lists the counters in the same order, so the records that follow one are nearly
 * always those of the next counters. A record is taken only if another's header follows it; the
 * session judges the rest.
 */
static void take_following(struct stat_counts *counts, const struct record *record,
			   struct stat_counter *next)
{
	struct session *session = counts->setup->session;
	struct bytes following = session__following(session);
	u64 header = load_u64(record->data, false);
	bool swap = record->swap, scales = counts->scales_counters;

	if (record->size != STAT_SIZE || following.size < RECORD_HEADER_SIZE ||
	    load_u64(following.data, false) != header)
		return;

	size_t most = MIN((following.size - RECORD_HEADER_SIZE) / STAT_SIZE,
			  (size_t)(counts->counters + arrlenu(counts->counters) - next));
	const u8 *at = following.data, *end = at + most * STAT_SIZE;

	for (; at < end; at += STAT_SIZE, next++) {
		struct stat_count total = totals_of(at, swap);

		__builtin_prefetch((const void *)((uintptr_t)at + PREFETCH_DISTANCE));
		if (unlikely(load_u64(at + STAT_SIZE, false) != header ||
			     memcmp(at + KEY_AT, next->key, KEY_SIZE) || goes_back(next, total)))
			break;
		advance(next, total, scales);
	}
	counts->counts_in_round += (at - following.data) / STAT_SIZE;
	session__pass(session, at - following.data);
}

static void take_count(struct stat_counts *counts, const struct record *record)
{
	struct session *session = counts->setup->session;
	struct stat_counter *counter = find_counter(counts, record);
	struct stat_count total = totals_of(record->data, record->swap);

	if (!counter) {
		session__reject(session, record, "a count of no known event, CPU or thread");
		return;
	}
	if (goes_back(counter, total)) {
		notices__add(
			&session->notices,
			"%s: a total fell from one interval to the next, and is shown as it stands",
			session->name);
		counter->total = (struct stat_count){ 0 };
	}
	advance(counter, total, counts->scales_counters);
	counts->counts_in_round++;
	take_following(counts, record, counter + 1);
}

static bool finish_round(struct stat_counts *counts, u64 time, struct error *error)
{
	size_t cells = stat_counts__size(counts);

	counts->duration = time - (counts->is_interval ? MIN(counts->time, time) : 0);
	counts->time = time;
	counts->counts_read += counts->counts_in_round;
	counts->rounds++;
	for (size_t i = 0; counts->scales_sums && i < cells; i++)
		counts->cells[i].count.value = scaled_value(counts->cells[i].count);
	if (counts->rounds * cells <= MAX_STAT_CELLS + counts->rounds * CELLS_PER_ROUND +
					      counts->counts_read * CELLS_PER_COUNT)
		return true;
	return error__set(error, "%s: has %zu rows in each round, but hardly any counts for them",
			  counts->setup->session->name, cells);
}

static bool next_record(struct stat_setup *setup, struct record *record)
{
	if (!setup->first_count.data)
		return session__next(setup->session, record);
	*record = setup->first_count;
	setup->first_count.data = NULL;
	return true;
}

/* perf reads its counters once more after the last interval, and prints nothing of that. */
static bool finish_without_round(struct stat_counts *counts, struct error *error)
{
	struct session *session = counts->setup->session;

	if (counts->rounds || error__is_set(&session->failure))
		return false;
	if (!counts->counts_in_round || counts->setup->config.interval_ms) {
		notices__add(&session->notices, "%s: ends before its first counts are complete",
			     session->name);
		return false;
	}
	notices__add(&session->notices, "%s: ends before the elapsed time; counts may be missing",
		     session->name);
	return finish_round(counts, 0, error);
}

bool stat_counts__next_round(struct stat_counts *counts, struct error *error)
{
	struct record record;

	for (size_t i = 0, cells = stat_counts__size(counts); i < cells; i++)
		counts->cells[i].count = (struct stat_count){ 0 };
	counts->counts_in_round = counts->tool_position = 0;
	while (next_record(counts->setup, &record)) {
		if (record.type == RECORD_STAT)
			take_count(counts, &record);
		if (record.type != RECORD_STAT_ROUND)
			continue;

		struct cursor body = record__body(&record);
		bool is_final = cursor__u64(&body) == ROUND_FINAL;

		if (is_final && counts->rounds && !counts->counts_in_round)
			continue;
		counts->is_interval = !is_final || counts->setup->config.interval_ms;
		return finish_round(counts, cursor__u64(&body), error);
	}
	return finish_without_round(counts, error);
}

void stat_counts__release(struct stat_counts *counts)
{
	free(counts->cells);
	free(counts->supported);
	arrfree(counts->counters);
	arrfree(counts->tool_events);
	bytes_map__release(&counts->counter_keys);
}
