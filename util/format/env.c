#include "util/format/env.h"

#include "util/base/array.h"

#define BUILD_ID_FIELD_SIZE 24

const char *feature__name(unsigned int feature)
{
#define NAME(name) [FEATURE_##name] = #name
	/* clang-format off */
	static const char *const names[FEATURE_KNOWN_END] = {
		NAME(TRACING_DATA), NAME(BUILD_ID), NAME(HOSTNAME), NAME(OSRELEASE), NAME(VERSION),
		NAME(ARCH), NAME(NRCPUS), NAME(CPUDESC), NAME(CPUID), NAME(TOTAL_MEM),
		NAME(CMDLINE), NAME(EVENT_DESC), NAME(CPU_TOPOLOGY), NAME(NUMA_TOPOLOGY),
		NAME(BRANCH_STACK), NAME(PMU_MAPPINGS), NAME(GROUP_DESC), NAME(AUXTRACE),
		NAME(STAT), NAME(CACHE), NAME(SAMPLE_TIME), NAME(MEM_TOPOLOGY), NAME(CLOCKID),
		NAME(DIR_FORMAT), NAME(BPF_PROG_INFO), NAME(BPF_BTF), NAME(COMPRESSED),
		NAME(CPU_PMU_CAPS), NAME(CLOCK_DATA), NAME(HYBRID_TOPOLOGY), NAME(PMU_CAPS),
		NAME(CPU_DOMAIN_INFO), NAME(E_MACHINE), NAME(CLN_SIZE),
	};
	/* clang-format on */

	return feature < FEATURE_KNOWN_END ? names[feature] : NULL;
}

const char *feature__take_string(struct cursor *cursor)
{
	struct cursor padded = cursor__over(cursor__bytes(cursor, cursor__u32(cursor)), false);

	if (!cursor__left(&padded))
		return "";

	const char *string = cursor__string(&padded);

	if (padded.failed)
		cursor__fail(cursor);
	return string;
}

static void take_strings(struct cursor *cursor, const char ***strings)
{
	feature_for_each(cursor)
		arrput(*strings, feature__take_string(cursor));
}

/* Each later part came with a later perf, so the feature may end before it. */
static void take_cpu_topology(struct cursor *cursor, struct env *env)
{
	struct cpu_topology *topology = &env->topology;

	take_strings(cursor, &topology->sockets);
	take_strings(cursor, &topology->cores);
	if (cursor__left(cursor) < MAX(env->cpus_available, 1) * 2 * sizeof(u32))
		return;
	for (u32 cpu = 0; cpu < env->cpus_available; cpu++) {
		s32 core = cursor__u32(cursor), socket = cursor__u32(cursor);

		arrput(topology->places, ((struct cpu_place){ .core = core, .socket = socket }));
	}
	if (cursor__left(cursor) < sizeof(u64)) /* a pipe's record may end with padding */
		return;
	take_strings(cursor, &topology->dies);
	array_for_each(place, topology->places)
		place->die = cursor__u32(cursor);
}

static void take_numa_nodes(struct cursor *cursor, struct env *env)
{
	feature_for_each(cursor) {
		struct numa_node node;

		node.number = cursor__u32(cursor);
		node.total_kb = cursor__u64(cursor);
		node.free_kb = cursor__u64(cursor);
		node.cpus = feature__take_string(cursor);
		arrput(env->numa_nodes, node);
	}
}

static void take_caches(struct cursor *cursor, struct env *env)
{
	cursor__skip(cursor, sizeof(u32)); /* version */
	feature_for_each(cursor) {
		struct cpu_cache cache;

		cache.level = cursor__u32(cursor);
		cursor__skip(cursor, 3 * sizeof(u32)); /* line size, sets, ways */
		cache.type = feature__take_string(cursor);
		cache.size = feature__take_string(cursor);
		cache.cpus = feature__take_string(cursor);
		arrput(env->caches, cache);
	}
}

static void take_pmus(struct cursor *cursor, struct env *env)
{
	feature_for_each(cursor) {
		u32 type = cursor__u32(cursor);
		struct pmu pmu = { type, feature__take_string(cursor) };

		arrput(env->pmus, pmu);
		u64_map__put(&env->pmu_names, type, (void *)pmu.name);
	}
}

static void take_hybrid_pmus(struct cursor *cursor, struct env *env)
{
	feature_for_each(cursor) {
		const char *name = feature__take_string(cursor);
		struct hybrid_pmu pmu = { name, feature__take_string(cursor) };

		arrput(env->hybrid_pmus, pmu);
	}
}

static void take_capabilities(struct cursor *cursor, struct pmu_capabilities *capabilities)
{
	feature_for_each(cursor) {
		const char *name = feature__take_string(cursor);
		struct pmu_capability capability = { name, feature__take_string(cursor) };

		arrput(capabilities->list, capability);
	}
}

static void take_other_capabilities(struct cursor *cursor, struct env *env)
{
	feature_for_each(cursor) {
		struct pmu_capabilities capabilities = { 0 };

		take_capabilities(cursor, &capabilities);
		capabilities.pmu = feature__take_string(cursor);
		arrput(env->other_capabilities, capabilities);
	}
}

static void take_clock(struct cursor *cursor, struct clock_reference *clock)
{
	u32 version = cursor__u32(cursor);

	clock->clockid = cursor__u32(cursor);
	clock->wall_ns = cursor__u64(cursor);
	clock->clock_ns = cursor__u64(cursor);
	clock->known = version == 1 && !cursor->failed;
}

static void take_cpu_counts(struct cursor *cursor, struct env *env)
{
	u32 available = cursor__u32(cursor), online = cursor__u32(cursor);

	if (available > MAX_CPUS || online > MAX_CPUS) {
		cursor__fail(cursor);
		return;
	}
	env->cpus_available = available;
	env->cpus_online = online;
}

static void take_feature(struct cursor *cursor, struct env *env, unsigned int feature)
{
	switch (feature) {
	case FEATURE_BUILD_ID:
		if (!env__add_build_ids(env, cursor__rest(cursor)))
			cursor__fail(cursor);
		break;
	case FEATURE_HOSTNAME:
		env->hostname = feature__take_string(cursor);
		break;
	case FEATURE_OSRELEASE:
		env->os_release = feature__take_string(cursor);
		break;
	case FEATURE_VERSION:
		env->perf_version = feature__take_string(cursor);
		break;
	case FEATURE_ARCH:
		env->machine_name = feature__take_string(cursor);
		break;
	case FEATURE_NRCPUS:
		take_cpu_counts(cursor, env);
		break;
	case FEATURE_CMDLINE:
		take_strings(cursor, &env->command_line);
		break;
	case FEATURE_CPU_TOPOLOGY:
		take_cpu_topology(cursor, env);
		break;
	case FEATURE_NUMA_TOPOLOGY:
		take_numa_nodes(cursor, env);
		break;
	case FEATURE_PMU_MAPPINGS:
		take_pmus(cursor, env);
		break;
	case FEATURE_CACHE:
		take_caches(cursor, env);
		break;
	case FEATURE_SAMPLE_TIME:
		env->first_sample_time = cursor__u64(cursor);
		env->last_sample_time = cursor__u64(cursor);
		break;
	case FEATURE_CLOCK_DATA:
		take_clock(cursor, &env->clock);
		break;
	case FEATURE_HYBRID_TOPOLOGY:
		take_hybrid_pmus(cursor, env);
		break;
	case FEATURE_CPU_PMU_CAPS:
		take_capabilities(cursor, &env->cpu_capabilities);
		break;
	case FEATURE_PMU_CAPS:
		take_other_capabilities(cursor, env);
		break;
	case FEATURE_E_MACHINE:
		env->elf_machine = cursor__u32(cursor);
		env->elf_flags = cursor__u32(cursor);
		break;
	}
}

bool env__add_feature(struct env *env, unsigned int feature, struct bytes bytes)
{
	if (env__has(env, feature))
		return true;
	bytes.data = arena__copy(&env->arena, bytes.data, bytes.size);

	struct cursor cursor = cursor__over(bytes, env->swap);

	if (bytes.size) /* perf sets the bit of a feature that it had nothing to say about */
		take_feature(&cursor, env, feature);
	if (!cursor.failed)
		env->features[feature] = bytes;
	return !cursor.failed;
}

bool env__add_build_ids(struct env *env, struct bytes entries)
{
	struct cursor cursor = cursor__over(entries, env->swap);

	while (cursor__left(&cursor)) {
		cursor__skip(&cursor, sizeof(u32));

		u16 misc = cursor__u16(&cursor);
		u64 size = cursor__u16(&cursor);
		struct cursor entry =
			cursor__over(cursor__bytes(&cursor, size - RECORD_HEADER_SIZE), env->swap);
		s32 machine_pid = cursor__u32(&entry);
		struct bytes id = cursor__bytes(&entry, BUILD_ID_FIELD_SIZE);
		const char *path = cursor__string(&entry);

		if (entry.failed)
			return false;
		id.size =
			misc & MISC_BUILD_ID_SIZE ? id.data[BUILD_ID_MAX_SIZE] : BUILD_ID_MAX_SIZE;

		struct recorded_build_id recorded = {
			.path = arena__strdup(&env->arena, path),
			.id = build_id__from(id),
			.machine_pid = machine_pid,
			.cpumode = misc & MISC_CPUMODE_MASK,
		};

		arrput(env->build_ids, recorded);
	}
	return true;
}

const char *env__pmu_name(const struct env *env, u32 type)
{
	return u64_map__get(&env->pmu_names, type);
}

static const char *find_capability(const struct pmu_capabilities *capabilities, const char *name)
{
	array_for_each(capability, capabilities->list)
		if (!strcmp(capability->name, name))
			return capability->value;
	return NULL;
}

const char *env__capability(const struct env *env, const char *name)
{
	const char *value = find_capability(&env->cpu_capabilities, name);

	array_for_each(capabilities, env->other_capabilities)
		value = value ?: find_capability(capabilities, name);
	return value;
}

bool env__is_core_pmu(const struct env *env, u32 type)
{
	static const char *const prefixes[] = { "cpu", "armv", "apple_" };
	const char *name = env__pmu_name(env, type);

	for (size_t i = 0; name && i < ARRAY_SIZE(prefixes); i++)
		if (!strncmp(name, prefixes[i], strlen(prefixes[i])))
			return true;
	return type == EVENT_RAW;
}

void env__release(struct env *env)
{
	arrfree(env->command_line);
	arrfree(env->pmus);
	arrfree(env->hybrid_pmus);
	arrfree(env->cpu_capabilities.list);
	array_for_each(capabilities, env->other_capabilities)
		arrfree(capabilities->list);
	arrfree(env->other_capabilities);
	arrfree(env->topology.sockets);
	arrfree(env->topology.dies);
	arrfree(env->topology.cores);
	arrfree(env->topology.places);
	arrfree(env->numa_nodes);
	arrfree(env->caches);
	arrfree(env->build_ids);
	u64_map__release(&env->pmu_names);
	arena__release(&env->arena);
}
