#include "util/stat/aggregation.h"

#define NOWHERE (-1)
/* A machine's lists name each CPU once for each of its caches. */
#define MAX_LISTED_CPUS (16 * MAX_CPUS)

/* Where a CPU is, as far as the mode cares. */
struct location {
	s32 socket, die, level, number;
	u32 cpu_index;
};

/* What the recording's CPU lists say of each CPU. */
struct membership {
	struct member {
		s32 level, number;
	} * of_cpu; /* MAX_CPUS of them; level 0 for a CPU in no list */
	size_t listed;
};

/* Enters the CPUs of a list such as "0-3,8". NOWHERE numbers the set by its first CPU. */
static void enter(struct membership *membership, const char *list, s32 level, s32 number)
{
	for (char *end; *list; list = end + (*end == ',')) {
		u64 first = strtoull(list, &end, 10), last = first;

		if (end == list || first >= MAX_CPUS)
			return;
		if (*end == '-')
			last = strtoull(end + 1, &end, 10);
		if (number == NOWHERE)
			number = first;
		for (u64 cpu = first; cpu <= MIN(last, MAX_CPUS - 1); cpu++) {
			if (++membership->listed > MAX_LISTED_CPUS)
				return;
			if (membership->of_cpu[cpu].level < level)
				membership->of_cpu[cpu] = (struct member){ level, number };
		}
	}
}

static void enter_sets(struct membership *membership, const struct env *env, enum stat_mode mode,
		       u64 level)
{
	if (mode == STAT_PER_NODE) {
		array_for_each(node, env->numa_nodes)
			enter(membership, node->cpus, 1, node->number & INT32_MAX);
		return;
	}
	array_for_each(cache, env->caches)
		if (!level || cache->level == level)
			enter(membership, cache->cpus, MIN(cache->level, INT32_MAX), NOWHERE);
}

/* perf records no clusters, but where cores share an L2 cache, those cores are one. */
static bool cores_share_caches(const struct membership *membership, const struct env *env)
{
	const struct cpu_place *places = env->topology.places;

	for (size_t cpu = 0; cpu < MIN(arrlenu(places), MAX_CPUS); cpu++) {
		struct member member = membership->of_cpu[cpu];

		if (member.level && (size_t)member.number < arrlenu(places) &&
		    places[member.number].core != places[cpu].core)
			return true;
	}
	return false;
}

static bool locate(struct location *location, s32 cpu, enum stat_mode mode, const struct env *env,
		   const struct membership *membership, struct error *error)
{
	if (mode != STAT_PER_NODE) {
		if ((size_t)cpu >= arrlenu(env->topology.places))
			return error__set(error, "its topology lacks CPU %d", cpu);

		struct cpu_place known = env->topology.places[cpu];

		location->socket = known.socket;
		location->die = mode == STAT_PER_SOCKET ? 0 : MAX(known.die, 0);
		location->number = mode == STAT_PER_CORE ? known.core : 0;
	}
	if (!membership->of_cpu)
		return true;
	location->level = membership->of_cpu[cpu].level;
	location->number = membership->of_cpu[cpu].number;
	return location->level ||
	       error__set(error, "it names no %s for CPU %d",
			  mode == STAT_PER_NODE ? "NUMA node" : "such cache", cpu);
}

static int compare_locations(const void *first, const void *second)
{
	const struct location *a = first, *b = second;

	return COMPARE(a->socket, b->socket) ?: COMPARE(a->die, b->die) ?:
		       COMPARE(a->level, b->level) ?: COMPARE(a->number, b->number);
}

static char *label_of(const struct location *location, enum stat_mode mode)
{
	switch (mode) {
	case STAT_PER_NODE:
		return xasprintf("N%d", location->number);
	case STAT_PER_SOCKET:
		return xasprintf("S%d", location->socket);
	case STAT_PER_DIE:
		return xasprintf("S%d-D%d", location->socket, location->die);
	case STAT_PER_CLUSTER:
		return xasprintf("S%d-D%d-CLS%d", location->socket, location->die,
				 location->number);
	case STAT_PER_CACHE:
		return xasprintf("S%d-D%d-L%d-ID%d", location->socket, location->die,
				 location->level, location->number);
	default:
		return xasprintf("S%d-D%d-C%d", location->socket, location->die, location->number);
	}
}

static void group_locations(struct stat_aggregation *aggregation, struct location *locations)
{
	array_sort(locations, compare_locations);
	array_for_each(location, locations) {
		if (location == locations || compare_locations(location - 1, location)) {
			AUTO_FREE char *label = label_of(location, aggregation->mode);

			arrput(aggregation->groups,
			       (struct stat_group){
				       .label = arena__strdup(&aggregation->arena, label) });
		}
		aggregation->group_of_cpu[location->cpu_index] = arrlenu(aggregation->groups) - 1;
	}
}

static bool group_by_topology(struct stat_aggregation *aggregation, const struct stat_setup *setup,
			      u64 level, struct error *error)
{
	const struct env *env = &setup->session->env;
	enum stat_mode mode = aggregation->mode;
	struct membership membership = { 0 };
	struct location *locations = NULL;
	bool ok = true;

	if (mode == STAT_PER_NODE ? !env->numa_nodes : !env->topology.places)
		return error__set(error, "it has no topology%s",
				  setup->session->source.header.is_pipe
					  ? ", which perf does not write to a pipe"
					  : "");
	if (mode == STAT_PER_NODE || mode == STAT_PER_CACHE || mode == STAT_PER_CLUSTER) {
		membership.of_cpu = xcalloc(MAX_CPUS, sizeof(*membership.of_cpu));
		enter_sets(&membership, env, mode, mode == STAT_PER_CLUSTER ? 2 : level);
	}
	if (mode == STAT_PER_CLUSTER && !cores_share_caches(&membership, env))
		ok = error__set(error, "perf records no clusters, and no cores share an L2 cache");
	/* The first is ANY_CPU, whose counts join the first group. */
	for (size_t i = 1; ok && i < arrlenu(setup->all_cpus); i++) {
		struct location location = { .cpu_index = i };

		ok = locate(&location, setup->all_cpus[i], mode, env, &membership, error);
		arrput(locations, location);
	}
	if (ok)
		group_locations(aggregation, locations);
	arrfree(locations);
	free(membership.of_cpu);
	return ok;
}

static void start(struct stat_aggregation *aggregation, const struct stat_setup *setup,
		  enum stat_mode mode)
{
	*aggregation = (struct stat_aggregation){ .mode = mode };
	for (size_t i = 0; i < arrlenu(setup->all_cpus); i++)
		arrput(aggregation->group_of_cpu, 0);
}

static bool make_groups(struct stat_aggregation *aggregation, const struct stat_setup *setup,
			u64 level, struct error *error)
{
	if (aggregation->mode == STAT_GLOBAL) {
		arrput(aggregation->groups, (struct stat_group){ 0 });
	} else if (aggregation->mode == STAT_UNKNOWN_MODE) {
		return error__set(error, "its mode %" PRIu64 " is newer than perfdig",
				  setup->config.unknown_mode);
	} else if (aggregation->mode == STAT_PER_THREAD) {
		if (setup->threads[0].tid == -1)
			return error__set(error, "it counted whole CPUs, not threads");
		aggregation->thread_stride = 1;
		array_for_each(thread, setup->threads)
			arrput(aggregation->groups, (struct stat_group){ .thread = thread });
	} else if (stat_setup__follows_tasks(setup)) {
		return error__set(error, "it counted tasks on any CPU; record with -a or -C");
	} else if (aggregation->mode == STAT_PER_CPU) {
		for (size_t i = 1; i < arrlenu(setup->all_cpus); i++) {
			aggregation->group_of_cpu[i] = i - 1;
			arrput(aggregation->groups,
			       (struct stat_group){ .cpu = setup->all_cpus[i] });
		}
	} else {
		return group_by_topology(aggregation, setup, level, error);
	}
	return true;
}

bool stat_aggregation__init(struct stat_aggregation *aggregation, const struct stat_setup *setup,
			    enum stat_mode mode, u64 level, struct error *error)
{
	start(aggregation, setup, mode);
	if (make_groups(aggregation, setup, level > MAX_CACHE_LEVEL ? 0 : level, error))
		return true;
	stat_aggregation__release(aggregation);
	return error__prefix(error, "%s: cannot show counts per %s", setup->session->name,
			     stat_mode__name(mode));
}

void stat_aggregation__init_as_recorded(struct stat_aggregation *aggregation,
					const struct stat_setup *setup)
{
	enum stat_mode mode = setup->config.mode;
	struct error reason = { 0 }, unused;

	if (stat_aggregation__init(aggregation, setup, mode, setup->config.level, &reason))
		return;
	if (!(mode == STAT_PER_CLUSTER &&
	      stat_aggregation__init(aggregation, setup, STAT_PER_DIE, 0, &unused)) &&
	    !stat_aggregation__init(aggregation, setup, STAT_PER_CPU, 0, &unused))
		stat_aggregation__init(aggregation, setup, STAT_GLOBAL, 0, &unused);
	notices__add(&setup->session->notices, "%s; showing %s%s counts instead", reason.message,
		     aggregation->mode == STAT_GLOBAL ? "" : "per-",
		     stat_mode__name(aggregation->mode));
}

void stat_aggregation__init_none(struct stat_aggregation *aggregation,
				 const struct stat_setup *setup)
{
	start(aggregation, setup, STAT_PER_CPU);
	aggregation->thread_stride = arrlenu(setup->all_cpus);
	for (size_t i = 0; i < arrlenu(setup->all_cpus); i++)
		aggregation->group_of_cpu[i] = i;
	array_for_each(thread, setup->threads)
		array_for_each(cpu, setup->all_cpus)
			arrput(aggregation->groups,
			       ((struct stat_group){ .cpu = *cpu, .thread = thread }));
}

void stat_aggregation__release(struct stat_aggregation *aggregation)
{
	arrfree(aggregation->groups);
	arrfree(aggregation->group_of_cpu);
	arena__release(&aggregation->arena);
}
