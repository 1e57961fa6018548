#include "util/format/event_names.h"

struct event_name {
	const char *name, *constant;
};

static const struct event_name hardware_events[] = {
	{ "cycles", "CPU_CYCLES" },
	{ "instructions", "INSTRUCTIONS" },
	{ "cache-references", "CACHE_REFERENCES" },
	{ "cache-misses", "CACHE_MISSES" },
	{ "branches", "BRANCH_INSTRUCTIONS" },
	{ "branch-misses", "BRANCH_MISSES" },
	{ "bus-cycles", "BUS_CYCLES" },
	{ "stalled-cycles-frontend", "STALLED_CYCLES_FRONTEND" },
	{ "stalled-cycles-backend", "STALLED_CYCLES_BACKEND" },
	{ "ref-cycles", "REF_CPU_CYCLES" },
};

static const struct event_name software_events[] = {
	{ "cpu-clock", "CPU_CLOCK" },
	{ "task-clock", "TASK_CLOCK" },
	{ "page-faults", "PAGE_FAULTS" },
	{ "context-switches", "CONTEXT_SWITCHES" },
	{ "cpu-migrations", "CPU_MIGRATIONS" },
	{ "minor-faults", "PAGE_FAULTS_MIN" },
	{ "major-faults", "PAGE_FAULTS_MAJ" },
	{ "alignment-faults", "ALIGNMENT_FAULTS" },
	{ "emulation-faults", "EMULATION_FAULTS" },
	{ "dummy", "DUMMY" },
	{ "bpf-output", "BPF_OUTPUT" },
	{ "cgroup-switches", "CGROUP_SWITCHES" },
};

static const struct event_name caches[] = {
	{ "L1-dcache", "L1D" }, { "L1-icache", "L1I" }, { "LLC", "LL" },    { "dTLB", "DTLB" },
	{ "iTLB", "ITLB" },	{ "branch", "BPU" },	{ "node", "NODE" },
};

static const struct {
	const char *accesses, *misses, *constant;
} cache_operations[] = {
	{ "loads", "load-misses", "READ" },
	{ "stores", "store-misses", "WRITE" },
	{ "prefetches", "prefetch-misses", "PREFETCH" },
};

struct cache_event {
	u8 cache, operation, is_miss;
};

static bool split_cache_event(u64 config, struct cache_event *event)
{
	*event = (struct cache_event){ config, config >> 8, config >> 16 };
	return event->cache < ARRAY_SIZE(caches) &&
	       event->operation < ARRAY_SIZE(cache_operations) && event->is_miss <= 1;
}

/* On a hybrid machine the upper half of a generic event's config names the PMU. */
static const char *hybrid_pmu(const struct attr *attr, const struct env *env)
{
	bool is_generic = attr->type == EVENT_HARDWARE || attr->type == EVENT_HW_CACHE;

	return is_generic && attr->config >> 32 ? env__pmu_name(env, attr->config >> 32) : NULL;
}

static void put_modifiers(const struct attr *attr, struct text *out)
{
	size_t start = out->length;
	u64 counted = ~attr->flags;

	text__char(out, ':');
	if (attr->flags & (ATTR_EXCLUDE_KERNEL | ATTR_EXCLUDE_USER | ATTR_EXCLUDE_HV)) {
		text__repeat(out, 'k', !!(counted & ATTR_EXCLUDE_KERNEL));
		text__repeat(out, 'u', !!(counted & ATTR_EXCLUDE_USER));
		text__repeat(out, 'h', !!(counted & ATTR_EXCLUDE_HV));
	}
	text__repeat(out, 'p', attr->flags >> ATTR_PRECISE_SHIFT & 3);
	if (attr->flags & (ATTR_EXCLUDE_HOST | ATTR_EXCLUDE_GUEST)) {
		text__repeat(out, 'H', !!(counted & ATTR_EXCLUDE_HOST));
		text__repeat(out, 'G', !!(counted & ATTR_EXCLUDE_GUEST));
	}
	if (out->length == start + 1)
		out->length = start;
}

static bool put_generic_name(const struct attr *attr, struct text *out)
{
	static const char *const breakpoint_accesses[] = { "",	"r",  "w",  "rw",
							   "x", "rx", "wx", "rwx" };
	struct cache_event event;

	if (attr->type == EVENT_HARDWARE && (u32)attr->config < ARRAY_SIZE(hardware_events))
		text__string(out, hardware_events[(u32)attr->config].name);
	else if (attr->type == EVENT_SOFTWARE && attr->config < ARRAY_SIZE(software_events))
		text__string(out, software_events[attr->config].name);
	else if (attr->type == EVENT_HW_CACHE && split_cache_event(attr->config, &event))
		text__printf(out, "%s-%s", caches[event.cache].name,
			     event.is_miss ? cache_operations[event.operation].misses
					   : cache_operations[event.operation].accesses);
	else if (attr->type == EVENT_RAW)
		text__printf(out, "raw 0x%" PRIx64, attr->config);
	else if (attr->type == EVENT_BREAKPOINT)
		text__printf(out, "mem:0x%" PRIx64 ":%s", attr->config1,
			     breakpoint_accesses[attr->bp_type & 7]);
	else
		return false;
	return true;
}

void attr__default_name(const struct attr *attr, const struct env *env, struct text *out)
{
	const char *pmu = hybrid_pmu(attr, env);
	size_t start = out->length;

	if (pmu)
		text__printf(out, "%s/", pmu);
	if (put_generic_name(attr, out)) {
		text__repeat(out, '/', !!pmu);
		put_modifiers(attr, out);
		return;
	}
	out->length = start;
	if (attr->type == EVENT_TRACEPOINT)
		text__printf(out, "unknown tracepoint id=%#" PRIx64, attr->config);
	else
		text__printf(out, "unknown event PMU=%d config=%#" PRIx64, attr->type,
			     attr->config);
}

const char *attr__type_label(const struct attr *attr, const struct env *env)
{
	static const char *const constants[EVENT_FIXED_END] = {
		"PERF_TYPE_HARDWARE", "PERF_TYPE_SOFTWARE", "PERF_TYPE_TRACEPOINT",
		"PERF_TYPE_HW_CACHE", "PERF_TYPE_RAW",	    "PERF_TYPE_BREAKPOINT",
	};

	/* Type 4 is the CPU's own PMU on every machine. */
	if (attr->type == EVENT_RAW)
		return env__pmu_name(env, attr->type) ?: "cpu";
	return attr->type < EVENT_FIXED_END ? constants[attr->type]
					    : env__pmu_name(env, attr->type);
}

void attr__config_label(const struct attr *attr, const struct env *env, struct text *out)
{
	const char *pmu = hybrid_pmu(attr, env);
	struct cache_event event;

	if (pmu)
		text__printf(out, "%s/", pmu);
	if (attr->type == EVENT_HARDWARE && (u32)attr->config < ARRAY_SIZE(hardware_events))
		text__printf(out, "PERF_COUNT_HW_%s", hardware_events[(u32)attr->config].constant);
	else if (attr->type == EVENT_SOFTWARE && attr->config < ARRAY_SIZE(software_events))
		text__printf(out, "PERF_COUNT_SW_%s", software_events[attr->config].constant);
	else if (attr->type == EVENT_HW_CACHE && split_cache_event(attr->config, &event))
		text__printf(
			out,
			"PERF_COUNT_HW_CACHE_RESULT_%s | PERF_COUNT_HW_CACHE_OP_%s | PERF_COUNT_HW_CACHE_%s",
			event.is_miss ? "MISS" : "ACCESS",
			cache_operations[event.operation].constant, caches[event.cache].constant);
	else if (pmu)
		text__printf(out, "config=%#" PRIx64, attr->config);
	text__repeat(out, '/', !!pmu);
}
