/* What a recording's header features say about the machine and the run. */
#pragma once

#include "util/base/arena.h"
#include "util/base/build_id.h"
#include "util/base/cursor.h"
#include "util/base/u64_map.h"
#include "util/format/constants.h"

#define MAX_CPUS 65536

struct pmu {
	u32 type;
	const char *name;
};

struct cpu_place {
	s32 core, die, socket;
};

/* CPU lists are text, such as "0-3,8". Plural members are arrays. */
struct cpu_topology {
	const char **sockets, **dies, **cores;
	struct cpu_place *places; /* by CPU; missing before Linux 4.4 */
};

struct numa_node {
	u32 number;
	u64 total_kb, free_kb;
	const char *cpus;
};

struct cpu_cache {
	u32 level;
	const char *type, *size, *cpus;
};

struct hybrid_pmu {
	const char *name, *cpus;
};

struct pmu_capability {
	const char *name, *value;
};

struct pmu_capabilities {
	const char *pmu;
	struct pmu_capability *list; /* array */
};

/* One instant on the wall clock and on the recording's clock. */
struct clock_reference {
	bool known;
	u32 clockid;
	u64 wall_ns, clock_ns;
};

struct recorded_build_id {
	const char *path;
	struct build_id id;
	s32 machine_pid; /* -1 for the host */
	enum cpumode cpumode;
};

/* Whatever the recording lacks is zero or NULL. Strings may hold any bytes. */
struct env {
	bool swap;
	struct bytes features[FEATURE_BITS]; /* as in the file; data is NULL for an absent one */

	const char *hostname, *os_release, *perf_version, *machine_name;
	u32 elf_machine, elf_flags;
	u32 cpus_available, cpus_online;
	const char **command_line;	/* array */
	struct pmu *pmus;		/* array */
	struct hybrid_pmu *hybrid_pmus; /* array */
	struct pmu_capabilities cpu_capabilities;
	struct pmu_capabilities *other_capabilities; /* array */
	struct cpu_topology topology;
	struct numa_node *numa_nodes; /* array */
	struct cpu_cache *caches;     /* array */
	u64 first_sample_time, last_sample_time;
	struct clock_reference clock;
	struct recorded_build_id *build_ids; /* array */

	struct u64_map pmu_names;
	struct arena arena;
};

/* Copies and parses a feature. False, with the feature left out, if it is malformed. */
bool env__add_feature(struct env *env, unsigned int feature, struct bytes bytes);
/* Adds the entries of the BUILD_ID feature, or the one that a pipe's record is. */
bool env__add_build_ids(struct env *env, struct bytes entries);
void env__release(struct env *env);

static inline bool env__has(const struct env *env, enum feature feature)
{
	return env->features[feature].data;
}

static inline struct cursor env__feature(const struct env *env, enum feature feature)
{
	return cursor__over(env->features[feature], env->swap);
}

const char *env__pmu_name(const struct env *env, u32 type);
/* The first value that any PMU has for a capability, or NULL. */
const char *env__capability(const struct env *env, const char *name);
/* Whether events of this type are counted by the CPU's own PMU. */
bool env__is_core_pmu(const struct env *env, u32 type);

/* NULL for an unknown feature. */
const char *feature__name(unsigned int feature);
/* Takes a feature's string: a u32 size, then text padded with NULs. */
const char *feature__take_string(struct cursor *cursor);

/* Declares a loop that runs as often as the u32 at the cursor says, or until the cursor fails. */
#define feature_for_each(cursor) \
	for (u32 items_left = cursor__u32(cursor); items_left && !(cursor)->failed; items_left--)
