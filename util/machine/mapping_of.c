/* Works out which dso an MMAP record names. */
#include <fnmatch.h>
#include <stdio.h>

#include "util/machine/machine.h"

#define KERNEL_NAME "[kernel.kallsyms]"

static bool starts_with(const char *string, const char *prefix)
{
	return !strncmp(string, prefix, strlen(prefix));
}

static bool is_module_path(const char *path)
{
	if (path[0] == '[')
		return !starts_with(path, "[kernel.") && !starts_with(path, "[vdso");
	return !fnmatch("*.ko", path, 0) || !fnmatch("*.ko.*", path, 0);
}

/* A pipe can bring more build ids at any time. */
static void index_build_ids(struct machine *machine)
{
	const struct recorded_build_id *list = machine->session->env.build_ids;

	while (machine->build_ids_seen < arrlenu(list)) {
		const struct recorded_build_id *entry = &list[machine->build_ids_seen++];

		if (entry->cpumode == CPUMODE_GUEST_KERNEL || entry->cpumode == CPUMODE_GUEST_USER)
			continue;

		struct bytes_map_entry *known =
			bytes_map__intern(&machine->build_ids, entry->path, strlen(entry->path));

		known->value = (void *)machine->build_ids_seen;
		if (entry->cpumode == CPUMODE_KERNEL && !machine->kernel_build_id &&
		    !is_module_path(entry->path))
			machine->kernel_build_id = machine->build_ids_seen;
	}
}

const struct recorded_build_id *machine__listed_build_id(struct machine *machine, const char *path)
{
	index_build_ids(machine);

	const struct bytes_map_entry *known =
		bytes_map__find(&machine->build_ids, path, strlen(path));

	return known ? &machine->session->env.build_ids[(size_t)known->value - 1] : NULL;
}

static struct mapping place(struct machine *machine, const struct mmap_record *map,
			    struct dso_identity *identity, const struct recorded_build_id *listed,
			    u64 offset)
{
	u64 end;

	identity->build_id = map->build_id.size || !listed ? map->build_id : listed->id;
	if (__builtin_add_overflow(map->start, map->size, &end))
		end = UINT64_MAX;

	struct dso *dso = dso_store__get(machine->dsos, identity);

	return (struct mapping){ map->start, end, offset - map->start, dso, dso->identity.name };
}

static struct mapping kernel_mapping(struct machine *machine, struct mmap_record *map)
{
	const struct recorded_build_id *listed =
		machine->kernel_build_id
			? &machine->session->env.build_ids[machine->kernel_build_id - 1]
			: NULL;
	const char *anchor = strchr(map->path, ']');
	struct dso_identity identity = {
		.kind = DSO_KERNEL,
		.name = listed ? listed->path : KERNEL_NAME,
		.address = map->pgoff,
		.anchor_symbol = anchor && anchor[1] && map->pgoff ? anchor + 1 : NULL,
	};

	if (!map->start && !map->size) /* kptr_restrict hid the addresses from the recorder */
		map->size = UINT64_MAX;
	return place(machine, map, &identity, listed, map->start);
}

static struct mapping module_mapping(struct machine *machine, const struct mmap_record *map)
{
	const struct recorded_build_id *listed = machine__listed_build_id(machine, map->path);
	struct dso_identity identity = { .kind = DSO_MODULE,
					 .name = map->path,
					 .address = map->start };
	struct mapping mapping = place(machine, map, &identity, listed, 0);

	if (!listed) /* perf shows a module's path only if the header lists it */
		mapping.name = mapping.dso->short_name;
	return mapping;
}

static bool is_anonymous(const struct mmap_record *map)
{
	static const char *const prefixes[] = { "//anon", "/dev/zero", "/anon_hugepage", "[anon:",
						"[stack", "[heap]",    "/SYSV" };

	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++)
		if (starts_with(map->path, prefixes[i]))
			return true;
	return map->flags & MMAP_HUGETLB;
}

static struct mapping user_mapping(struct machine *machine, const struct mmap_record *map)
{
	struct dso_identity identity = { .kind = DSO_NAMELESS, .name = map->path, .pid = map->pid };
	char perf_map[sizeof("/tmp/perf--2147483648.map")];

	if (is_anonymous(map)) {
		if (map->protection & MMAP_EXEC) {
			snprintf(perf_map, sizeof(perf_map), "/tmp/perf-%d.map", map->pid);
			identity.kind = DSO_PERF_MAP;
			identity.name = perf_map;
		}
		return place(machine, map, &identity, NULL, map->start);
	}
	/* inject names a child's inherited JIT code like this when it leaves the parent out. */
	if (!fnmatch("/tmp/perf-[0-9]*.map", map->path, FNM_PATHNAME)) {
		identity.kind = DSO_PERF_MAP;
		identity.pid = strtol(map->path + strlen("/tmp/perf-"), NULL, 10);
		return place(machine, map, &identity, NULL, map->start);
	}
	if (!strcmp(map->path, "[vdso]")) {
		identity.kind = DSO_VDSO;
		identity.is_32_bit = map->start <= UINT32_MAX;
		return place(machine, map, &identity,
			     machine__listed_build_id(machine,
						      identity.is_32_bit ? "[vdso32]" : map->path),
			     0);
	}
	if (map->path[0] != '[') {
		identity.kind =
			fnmatch("jit-[0-9]*.dump", basename(map->path), 0) ? DSO_FILE : DSO_JITDUMP;
		identity.device_major = map->device_major;
		identity.device_minor = map->device_minor;
		identity.inode = map->inode;
		identity.inode_generation = map->inode_generation;
	}
	return place(machine, map, &identity, machine__listed_build_id(machine, map->path),
		     map->pgoff);
}

struct mapping machine__mapping_of(struct machine *machine, const struct record *record)
{
	enum cpumode cpumode = record->misc & MISC_CPUMODE_MASK;
	struct mmap_record map = record__mmap(record);

	index_build_ids(machine);
	if (cpumode == CPUMODE_GUEST_KERNEL || cpumode == CPUMODE_GUEST_USER)
		return (struct mapping){ 0 };
	if (cpumode != CPUMODE_KERNEL)
		return user_mapping(machine, &map);
	if (starts_with(map.path, "[kernel.kallsyms"))
		return kernel_mapping(machine, &map);
	if (map.path[0] == '/' || map.path[0] == '[')
		return module_mapping(machine, &map);
	return (struct mapping){ 0 };
}
