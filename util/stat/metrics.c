#include "util/stat/metrics.h"

#define NO_EVENT UINT32_MAX
#define ATTR_EXCLUDE_IDLE BIT(7)
#define CACHE_MISS BIT(16)

enum cache {
	CACHE_L1D,
	CACHE_L1I,
	CACHE_LAST,
	CACHE_DTLB,
	CACHE_ITLB
};

enum kind {
	OTHER,
	CLOCK,
	CYCLES,
	INSTRUCTIONS,
	FRONTEND_STALLS,
	BACKEND_STALLS,
	BRANCHES,
	CACHE_REFERENCES,
	L1D_LOADS,
	L1I_LOADS,
	LAST_LOADS,
	DTLB_LOADS,
	ITLB_LOADS,
	MISSES,
};

/* Each is shown as a multiple of the event of kind `per`; without a unit, as a rate. */
static const struct known_event {
	const char *name;
	enum event_type type;
	u32 config;
	enum kind kind, per;
	enum metric_style style;
	const char *unit;
} known_events[] = {
#define RATE CLOCK, METRIC_RATE, NULL
#define SHARE_OF(kind, unit) kind, METRIC_PERCENT, unit
#define CACHE_PAIR(name, cache, kind, unit)                                        \
	{ name "-loads", EVENT_HW_CACHE, cache, kind, RATE },                      \
	{                                                                          \
		name "-load-misses", EVENT_HW_CACHE, (cache) | CACHE_MISS, MISSES, \
			SHARE_OF(kind, unit)                                       \
	}
	/* clang-format off */
	{ "cpu-clock", EVENT_SOFTWARE, SOFTWARE_CPU_CLOCK, CLOCK, OTHER, METRIC_RATE, "CPUs utilized" },
	{ "task-clock", EVENT_SOFTWARE, SOFTWARE_TASK_CLOCK, CLOCK, OTHER, METRIC_RATE, "CPUs utilized" },
	{ "cycles", EVENT_HARDWARE, HARDWARE_CYCLES, CYCLES, CLOCK, METRIC_RATE, "GHz" },
	{ "cpu-cycles", EVENT_HARDWARE, HARDWARE_CYCLES, CYCLES, CLOCK, METRIC_RATE, "GHz" },
	{ "instructions", EVENT_HARDWARE, HARDWARE_INSTRUCTIONS, INSTRUCTIONS,
	  CYCLES, METRIC_RATIO, "insn per cycle" },
	{ "stalled-cycles-frontend", EVENT_HARDWARE, HARDWARE_STALLED_FRONTEND, FRONTEND_STALLS,
	  SHARE_OF(CYCLES, "frontend cycles idle") },
	{ "stalled-cycles-backend", EVENT_HARDWARE, HARDWARE_STALLED_BACKEND, BACKEND_STALLS,
	  SHARE_OF(CYCLES, "backend cycles idle") },
	{ "branches", EVENT_HARDWARE, HARDWARE_BRANCHES, BRANCHES, RATE },
	{ "branch-misses", EVENT_HARDWARE, HARDWARE_BRANCH_MISSES, MISSES,
	  SHARE_OF(BRANCHES, "of all branches") },
	{ "cache-references", EVENT_HARDWARE, HARDWARE_CACHE_REFERENCES, CACHE_REFERENCES, RATE },
	{ "cache-misses", EVENT_HARDWARE, HARDWARE_CACHE_MISSES, MISSES,
	  SHARE_OF(CACHE_REFERENCES, "of all cache refs") },
	CACHE_PAIR("L1-dcache", CACHE_L1D, L1D_LOADS, "of all L1-dcache accesses"),
	CACHE_PAIR("L1-icache", CACHE_L1I, L1I_LOADS, "of all L1-icache accesses"),
	CACHE_PAIR("LLC", CACHE_LAST, LAST_LOADS, "of all LL-cache accesses"),
	CACHE_PAIR("dTLB", CACHE_DTLB, DTLB_LOADS, "of all dTLB cache accesses"),
	CACHE_PAIR("iTLB", CACHE_ITLB, ITLB_LOADS, "of all iTLB cache accesses"),
	/* clang-format on */
}, other_event = { "", EVENT_RAW, 0, OTHER, RATE };

struct metric_rule {
	const struct known_event *known;
	u32 divisor, frontend_stalls, backend_stalls; /* events */
};

/* Whether `name` is "NAME", "NAME:u" or "PMU/NAME/". */
static bool is_named(const char *name, const char *expected)
{
	const char *slash = strchr(name, '/');
	const char *start = slash ? slash + 1 : name;
	size_t length = strcspn(start, ":/");

	return length == strlen(expected) && !memcmp(start, expected, length);
}

/* Newer perfs encode the common events for the CPU's own PMU, and only the name tells. */
static const struct known_event *identify(const struct stat_event *event, const struct env *env)
{
	const struct attr *attr = &event->evsel->attr;
	bool is_encoded = attr->type == EVENT_RAW || env__is_core_pmu(env, attr->type);

	for (size_t i = 0; i < ARRAY_SIZE(known_events) && !event->is_tool; i++) {
		const struct known_event *known = &known_events[i];

		if (attr->type == known->type ? (u32)attr->config == known->config
					      : is_encoded && is_named(event->name, known->name))
			return known;
	}
	return &other_event;
}

/* Events compare only if they count the same privilege levels on the same kind of core. */
struct peer_key {
	u64 exclusions;
	u32 pmu, kind;
	u32 group, padding;
};

static struct peer_key peer_key(const struct evsel *evsel, enum kind kind, bool in_group)
{
	const struct attr *attr = &evsel->attr;
	bool is_generic = attr->type == EVENT_HARDWARE || attr->type == EVENT_HW_CACHE;
	struct peer_key key = { .kind = kind, .group = in_group ? evsel->leader->index : NO_EVENT };

	if (kind != CLOCK) {
		key.exclusions =
			attr->flags & (ATTR_EXCLUDE_USER | ATTR_EXCLUDE_KERNEL | ATTR_EXCLUDE_HV |
				       ATTR_EXCLUDE_IDLE | ATTR_EXCLUDE_HOST);
		key.pmu = is_generic ? attr->config >> 32 ?: EVENT_RAW : attr->type;
	}
	return key;
}

/* One of the event's own group is best, since it was counting at the same times. */
static u32 find_peer(const struct bytes_map *peers, const struct evsel *evsel, enum kind kind)
{
	for (int in_group = 1; in_group >= 0; in_group--) {
		struct peer_key key = peer_key(evsel, kind, in_group);
		const struct bytes_map_entry *entry = bytes_map__find(peers, &key, sizeof(key));

		if (entry)
			return ((const struct evsel *)entry->value)->index;
	}
	return NO_EVENT;
}

struct metric_rule *metric_rules__new(const struct stat_setup *setup)
{
	struct metric_rule *rules = xcalloc(arrlenu(setup->events), sizeof(*rules));
	struct bytes_map peers = { 0 };

	for (size_t i = 0; i < arrlenu(setup->events); i++) {
		const struct evsel *evsel = setup->events[i].evsel;

		rules[i].known = identify(&setup->events[i], &setup->session->env);
		for (int in_group = 0; in_group < 2; in_group++) {
			struct peer_key key = peer_key(evsel, rules[i].known->kind, in_group);
			struct bytes_map_entry *entry =
				bytes_map__intern(&peers, &key, sizeof(key));

			entry->value = entry->value ?: (void *)evsel;
		}
	}
	for (size_t i = 0; i < arrlenu(setup->events); i++) {
		const struct evsel *evsel = setup->events[i].evsel;

		rules[i].divisor = find_peer(&peers, evsel, rules[i].known->per);
		rules[i].frontend_stalls = find_peer(&peers, evsel, FRONTEND_STALLS);
		rules[i].backend_stalls = find_peer(&peers, evsel, BACKEND_STALLS);
	}
	bytes_map__release(&peers);
	return rules;
}

static struct stat_metric rate(double per_second)
{
	static const char *const units[] = { "/sec", "K/sec", "M/sec", "G/sec" };
	size_t unit = 0;

	for (; per_second > 1000 && unit + 1 < ARRAY_SIZE(units); unit++)
		per_second /= 1000;
	return (struct stat_metric){ per_second, units[unit], METRIC_RATE };
}

static double value_of(const struct stat_counts *counts, const struct stat_cell *cells, u32 event,
		       size_t group)
{
	return event == NO_EVENT ? 0 : cells[stat_counts__index(counts, event, group)].count.value;
}

size_t metric_rules__apply(const struct metric_rule *rules, const struct stat_counts *counts,
			   const struct stat_cell *cells, u64 duration, size_t event, size_t group,
			   struct stat_metric metrics[MAX_METRICS])
{
	const struct metric_rule *rule = &rules[event];
	const struct known_event *known = rule->known;
	double value = value_of(counts, cells, event, group);
	double divisor =
		known->kind == CLOCK ? duration : value_of(counts, cells, rule->divisor, group);
	size_t count = 0;

	if (divisor && !known->unit)
		metrics[count++] = rate(NSEC_PER_SEC * value / divisor);
	else if (divisor && value)
		metrics[count++] = (struct stat_metric){
			value / divisor * (known->style == METRIC_PERCENT ? 100 : 1),
			known->unit,
			known->style,
		};
	if (known->kind != INSTRUCTIONS || !value)
		return count;

	double stalls = MAX(value_of(counts, cells, rule->frontend_stalls, group),
			    value_of(counts, cells, rule->backend_stalls, group));

	if (stalls)
		metrics[count++] = (struct stat_metric){ stalls / value, "stalled cycles per insn",
							 METRIC_RATIO };
	return count;
}
