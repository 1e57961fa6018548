#include "util/base/array.h"
#include "util/print/header_lines.h"
#include "util/print/units.h"

#define FIRST_SCHEDSTAT_WITH_NAMES 17

static void put_cpus(const struct env *env, struct text *out)
{
	const struct cpu_topology *topology = &env->topology;

	array_for_each(cpus, topology->sockets)
		header_line(out, "sibling sockets : %s", *cpus);
	array_for_each(cpus, topology->dies)
		header_line(out, "sibling dies    : %s", *cpus);
	array_for_each(cpus, topology->cores)
		header_line(out, "sibling threads : %s", *cpus);
	array_for_each(place, topology->places) {
		text__printf(out, "# CPU %td: Core ID %d, ", place - topology->places, place->core);
		if (topology->dies)
			text__printf(out, "Die ID %d, ", place->die);
		text__printf(out, "Socket ID %d\n", place->socket);
	}
	if (!topology->places)
		header_line(out, "Core ID and Socket ID information is not available");
}

static void put_numa_nodes(const struct env *env, struct text *out)
{
	array_for_each(node, env->numa_nodes) {
		header_line(out, "node%u meminfo  : total = %" PRIu64 " kB, free = %" PRIu64 " kB",
			    node->number, node->total_kb, node->free_kb);
		header_line(out, "node%u cpu list : %s", node->number, node->cpus);
	}
}

static void put_caches(const struct env *env, struct text *out)
{
	header_line(out, "CPU cache info:");
	array_for_each(cache, env->caches)
		header_line(out, " L%d %-15s %8s [%s]", cache->level, cache->type, cache->size,
			    cache->cpus);
}

/* Takes a bitmap, appends its bits as ranges, and returns how many are set. */
static u64 take_ranges(struct cursor *cursor, struct text *ranges)
{
	u64 size = cursor__u64(cursor), word = 0, count = 0, run = 0;

	if (!cursor__holds(cursor, size / 64, sizeof(u64)))
		return 0;
	for (u64 bit = 0; bit <= size; bit++) {
		if (bit % 64 == 0 && bit < size)
			word = cursor__u64(cursor);
		if (bit < size && word & BIT(bit % 64)) {
			run++;
			continue;
		}
		if (run)
			text__printf(ranges, "%s%" PRIu64, count ? "," : "", bit - run);
		if (run > 1)
			text__printf(ranges, "-%" PRIu64, bit - 1);
		count += run;
		run = 0;
	}
	return count;
}

static void put_memory(const struct env *env, struct text *out)
{
	struct cursor cursor = env__feature(env, FEATURE_MEM_TOPOLOGY);

	cursor__skip(&cursor, sizeof(u64)); /* version */

	u64 block_size = cursor__u64(&cursor), count = cursor__u64(&cursor);

	header_line(out, "memory nodes (nr %" PRIu64 ", block size 0x%" PRIx64 "):", count,
		    block_size);
	for (; count && cursor__left(&cursor); count--) {
		AUTO_TEXT struct text blocks = { 0 };

		text__printf(out, "#  %3" PRIu64 " [", cursor__u64(&cursor));
		cursor__skip(&cursor, sizeof(u64)); /* the bitmap's size, which it repeats */
		units__bytes(block_size * take_ranges(&cursor, &blocks), out);
		text__printf(out, "]: %s\n", text__c_string(&blocks));
	}
}

static void put_hybrid_pmus(const struct env *env, struct text *out)
{
	header_line(out, "hybrid cpu system:");
	array_for_each(pmu, env->hybrid_pmus)
		header_line(out, "%s cpu list : %s", pmu->name, pmu->cpus);
}

static void put_domain(struct cursor *cursor, u32 version, struct text *out)
{
	text__printf(out, "# Domain\t\t: %u\n", cursor__u32(cursor));
	if (version >= FIRST_SCHEDSTAT_WITH_NAMES)
		header_line(out, "Domain name      : %s", feature__take_string(cursor));
	header_line(out, "Domain cpu map   : %s", feature__take_string(cursor));
	header_line(out, "Domain cpu list  : %s", feature__take_string(cursor));
}

static void put_scheduler_domains(const struct env *env, struct text *out)
{
	struct cursor cursor = env__feature(env, FEATURE_CPU_DOMAIN_INFO);
	u32 version = cursor__u32(&cursor);

	text__printf(out, "# schedstat version\t: %u\n", version);
	text__printf(out, "# Maximum sched domains\t: %u\n", cursor__u32(&cursor));
	for (u32 i = 0; i < env->cpus_online && cursor__left(&cursor); i++) {
		u32 cpu = cursor__u32(&cursor), domains = cursor__u32(&cursor);

		text__printf(out, "# cpu\t\t: %u\n# nr_domains\t: %u\n", cpu, domains);
		for (; domains && cursor__left(&cursor); domains--)
			put_domain(&cursor, version, out);
	}
}

header_lines_fn *header_lines__topology(enum feature feature)
{
	static header_lines_fn *const printers[FEATURE_KNOWN_END] = {
		[FEATURE_CPU_TOPOLOGY] = put_cpus,
		[FEATURE_NUMA_TOPOLOGY] = put_numa_nodes,
		[FEATURE_CACHE] = put_caches,
		[FEATURE_MEM_TOPOLOGY] = put_memory,
		[FEATURE_HYBRID_TOPOLOGY] = put_hybrid_pmus,
		[FEATURE_CPU_DOMAIN_INFO] = put_scheduler_domains,
	};

	return printers[feature];
}
