#include "util/stat/setup.h"

#include "util/session/rows.h"

#define EVENT_TOOL 0xfffffffe
#define THREAD_NAME_SIZE 16
/* Names and units are copied into every row. */
#define MAX_LABEL_LENGTH 1024

static void add_event(struct stat_setup *setup, const struct evsel *evsel)
{
	static const char *const tool_events[] = { "duration_time", "user_time", "system_time" };
	struct stat_event event = {
		.evsel = evsel,
		.name = arena__string(&setup->arena, evsel->name,
				      strnlen(evsel->name, MAX_LABEL_LENGTH)),
		.unit = "",
		.scale = 1,
		.is_tool = evsel->attr.type == EVENT_TOOL,
	};

	for (size_t i = 0; i < ARRAY_SIZE(tool_events); i++) {
		/* Having no id, they get no name in a pipe. */
		if (evsel->attr.type == EVENT_TOOL && evsel->attr.config == i + 1 &&
		    !env__has(&setup->session->env, FEATURE_EVENT_DESC))
			event.name = tool_events[i];
		event.is_tool |= !strncmp(event.name, tool_events[i], strlen(tool_events[i]));
	}
	arrput(setup->events, event);
}

static bool read_threads(struct stat_setup *setup, struct cursor body)
{
	u64 count = cursor__u64(&body);

	if (body.failed || !cursor__holds(&body, count, sizeof(u64) + THREAD_NAME_SIZE))
		return false;
	array_clear(setup->threads);
	while (count--) {
		struct stat_thread thread = { .tid = cursor__u64(&body) };

		memcpy(thread.comm, cursor__bytes(&body, THREAD_NAME_SIZE).data, THREAD_NAME_SIZE);
		arrput(setup->threads, thread);
	}
	return true;
}

static bool read_cpus(struct stat_setup *setup, s32 **cpus, struct cursor body)
{
	bool sound = cpu_map__read(cpus, body);

	setup->mapped_cpus += arrlenu(*cpus);
	return sound;
}

/* The session has applied the names. */
static bool read_update(struct stat_setup *setup, struct cursor body)
{
	u64 kind = cursor__u64(&body);
	const struct evsel *evsel = u64_map__get(&setup->session->evlist.by_id, cursor__u64(&body));

	if (!evsel || evsel->index >= arrlenu(setup->events))
		return true; /* of an event that was never opened */

	struct stat_event *event = &setup->events[evsel->index];

	if (kind == UPDATE_CPUS)
		return read_cpus(setup, &event->cpus, body);
	if (kind == UPDATE_UNIT) {
		const char *unit = (const char *)body.at;

		event->unit =
			arena__string(&setup->arena, unit,
				      strnlen(unit, MIN(cursor__left(&body), MAX_LABEL_LENGTH)));
	} else if (kind == UPDATE_SCALE) {
		u64 bits = cursor__u64(&body);
		double scale;

		memcpy(&scale, &bits, sizeof(scale));
		if (!(scale > 1e-30 && scale < 1e30))
			return false;
		event->scale = scale;
	}
	return true;
}

static bool read_config(struct stat_setup *setup, const struct record *record)
{
	stat_config__release(&setup->config);
	return stat_config__read(&setup->config, record, &setup->session->env);
}

static void apply(struct stat_setup *setup, const struct record *record)
{
	struct session *session = setup->session;
	struct cursor body = record__body(record);

	if (record->type == RECORD_THREAD_MAP && !read_threads(setup, body))
		session__reject(session, record, "a thread map that is shorter than its threads");
	else if (record->type == RECORD_CPU_MAP && !read_cpus(setup, &setup->cpus, body))
		session__reject(session, record, "a malformed CPU map");
	else if (record->type == RECORD_EVENT_UPDATE && !read_update(setup, body))
		session__reject(session, record, "a malformed scale or CPU map of an event");
	else if (record->type == RECORD_STAT_CONFIG && !read_config(setup, record))
		session__reject(session, record, "a stat config that is shorter than its terms");
}

static void mention_unknown_terms(struct stat_setup *setup)
{
	struct session *session = setup->session;

	array_for_each(term, setup->config.unknown_terms)
		notices__add(&session->notices, "%s: skipped the unknown stat config term %" PRIu64,
			     session->name, term->tag);
}

static void add_cpus(s32 **all, const s32 *cpus)
{
	array_for_each(cpu, cpus)
		arrput(*all, *cpu);
}

static void complete_maps(struct stat_setup *setup)
{
	if (!arrlenu(setup->threads))
		arrput(setup->threads, (struct stat_thread){ .tid = -1 });
	if (!arrlenu(setup->cpus))
		arrput(setup->cpus, ANY_CPU);
	arrput(setup->all_cpus, ANY_CPU);
	add_cpus(&setup->all_cpus, setup->cpus);
	array_for_each(event, setup->events) {
		if (stat_setup__follows_tasks(setup))
			arrfree(event->cpus);
		add_cpus(&setup->all_cpus, event->cpus);
	}
	cpu_map__normalize(setup->all_cpus);
}

bool stat_setup__read(struct stat_setup *setup, struct session *session, struct error *error)
{
	struct record record;

	*setup = (struct stat_setup){ .session = session, .config = STAT_CONFIG_DEFAULTS };
	if (!session->is_stat)
		return error__set(
			error,
			"%s: has samples from 'perf record', not counts from 'perf stat record'; read it with 'perfdig report' or 'perfdig script'",
			session->name);
	session->in_file_order = true;
	array_for_each(evsel, session->evlist.evsels)
		add_event(setup, *evsel);
	while (setup->mapped_cpus <= MAX_STAT_CELLS && session__next(session, &record)) {
		if (record.type == RECORD_STAT || record.type == RECORD_STAT_ROUND) {
			setup->first_count = record;
			break;
		}
		apply(setup, &record);
	}
	if (setup->mapped_cpus > MAX_STAT_CELLS ||
	    arrlenu(setup->events) * arrlenu(setup->cpus) > MAX_STAT_CELLS)
		return error__set(error, "%s: its events have more than %zu CPUs between them",
				  session->name, MAX_STAT_CELLS);
	mention_unknown_terms(setup);
	complete_maps(setup);
	return true;
}

void stat_setup__release(struct stat_setup *setup)
{
	array_for_each(event, setup->events)
		arrfree(event->cpus);
	arrfree(setup->events);
	arrfree(setup->threads);
	arrfree(setup->cpus);
	arrfree(setup->all_cpus);
	stat_config__release(&setup->config);
	arena__release(&setup->arena);
}
