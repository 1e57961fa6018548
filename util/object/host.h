/* The machine that is reading, for the sole purpose of telling whether it is the recorded one. */
#pragma once

#include "util/object/dso.h"
#include "util/object/elf_file.h"

#define RUNNING_KALLSYMS "/proc/kallsyms"

/* Unknown counts as not different, and as not the same. */
bool host__differs_from(const struct recording_origin *origin);
/* By the kernel's build id, else by the machine's name and the kernel's release. */
bool host__runs_kernel(const struct recording_origin *origin, const struct build_id *kernel_id);
/* For a kernel recorded without an id: the running one's, if name, release and anchor agree. */
struct build_id host__id_of_kernel(const struct recording_origin *origin,
				   const struct dso_identity *kernel);
/* The recording was made here since the last boot. */
bool host__booted_before(const struct recording_origin *origin);
/* A recorded process that is still running, perhaps in a container. */
struct live_process {
	char root[sizeof("/proc/-2147483648/root")];
	s32 own_pid; /* what it takes its pid to be */
};

bool host__find_process(const struct recording_origin *origin, s32 pid,
			struct live_process *process);
/* A copy of the vdso that the running kernel gave this process. May be NULL. */
struct elf_file *host__vdso(void);
