#include "util/machine/machine.h"

#include <fcntl.h>

/* 0 if the file system does not say. */
static struct timespec creation_time(const struct session *session)
{
	const struct source *source = &session->source;
	struct statx status;

	if (statx(AT_FDCWD, session->name, 0, STATX_BTIME | STATX_INO, &status) ||
	    !(status.stx_mask & STATX_BTIME) ||
	    (!source->is_directory && status.stx_ino != source->status.st_ino))
		return (struct timespec){ 0 };
	return (struct timespec){ status.stx_btime.tv_sec, status.stx_btime.tv_nsec };
}

struct machine *machine__new(struct session *session, const struct symbol_options *options,
			     struct error *error)
{
	struct dso_store *dsos = dso_store__new(options, error);

	if (!dsos)
		return NULL;

	struct machine *machine = xcalloc(1, sizeof(*machine));
	bool is_file = S_ISREG(session->source.status.st_mode);
	struct recording_origin origin = {
		.arch = session->arch,
		.hostname = session->env.hostname,
		.os_release = session->env.os_release,
		.directory = session->source.directory,
		.begun = is_file ? creation_time(session) : (struct timespec){ 0 },
		.written = is_file ? session->source.status.st_mtim : (struct timespec){ 0 },
	};

	dso_store__set_origin(dsos, &origin);
	machine->dsos = dsos;
	machine->session = session;
	machine->keeps_exited_threads = env__has(&session->env, FEATURE_AUXTRACE);
	threads__rename(&machine->threads, threads__get(&machine->threads, 0, 0), "swapper");
	return machine;
}

void machine__free(struct machine *machine)
{
	if (!machine)
		return;
	dso_store__explain(machine->dsos, &machine->session->notices);
	threads__release(&machine->threads);
	bytes_map__release(&machine->build_ids);
	u64_map__release(&machine->cgroups);
	dso_store__free(machine->dsos);
	free(machine);
}

static void apply_mmap(struct machine *machine, const struct record *record)
{
	struct threads *threads = &machine->threads;
	struct mapping mapping = machine__mapping_of(machine, record);
	struct mmap_record map = record__mmap(record);

	if (!mapping.dso)
		return;
	if ((record->misc & MISC_CPUMODE_MASK) == CPUMODE_KERNEL) {
		maps__insert(&threads->kernel, &mapping);
		threads__space_changed(threads, NULL);
		return;
	}

	struct process *process = threads__get(threads, map.pid, map.tid)->process;

	maps__insert(&process->user, &mapping);
	threads__space_changed(threads, process);
	if (mapping.dso->identity.kind == DSO_JITDUMP && process->jitdump != mapping.dso) {
		machine->has_jitdumps = true;
		process->jitdump = mapping.dso;
		process->jit_loads_done = 0;
		process->next_jit_time = 0;
	}
}

/* An exec leaves the old mappings in place, as perf does: the new ones cover those that matter. */
static void apply_comm(struct machine *machine, const struct record *record)
{
	struct comm_record comm = record__comm(record);
	struct thread *thread = threads__get(&machine->threads, comm.pid, comm.tid);
	struct process *process = thread->process;

	threads__rename(&machine->threads, thread, comm.comm);
	if (record->misc & MISC_COMM_EXEC && (process->jit || process->jitdump)) {
		maps__drop(process->jit);
		process->jit = NULL;
		process->jitdump = NULL;
		process->next_jit_time = NO_JIT_LOAD;
		threads__space_changed(&machine->threads, process);
	}
}

static void apply_fork(struct machine *machine, const struct record *record)
{
	struct threads *threads = &machine->threads;
	struct task_record task = record__task(record);

	/* The parent's tid may be left over from a task whose exit was lost. */
	if (threads__get(threads, task.parent_pid, task.parent_tid)->pid != task.parent_pid)
		threads__remove(threads, task.parent_tid);
	if (task.tid != task.parent_tid)
		threads__remove(threads, task.tid);

	struct thread *parent = threads__get(threads, task.parent_pid, task.parent_tid);
	struct thread *child = task.pid == parent->pid
				       ? threads__get_sibling(threads, parent, task.tid)
				       : threads__get(threads, task.pid, task.tid);
	struct process *process = child->process;

	if (parent->comm)
		threads__rename(threads, child, parent->comm);
	if (process == parent->process || record->misc & MISC_FORK_SYNTHESIZED)
		return;
	if (parent->process->next_jit_time <= task.time)
		machine__load_jit_code(machine, parent->process, task.time);
	maps__drop(process->user);
	maps__drop(process->jit);
	process->user = maps__share(parent->process->user);
	process->jit = maps__share(parent->process->jit);
	threads__space_changed(threads, process);
}

static void apply_ksymbol(struct machine *machine, const struct record *record)
{
	struct ksymbol_record ksymbol = record__ksymbol(record);
	struct threads *threads = &machine->threads;
	const struct mapping *known = maps__find(threads->kernel, ksymbol.address);

	if (ksymbol.flags & KSYMBOL_UNREGISTER) {
		if (!known || known->dso->identity.kind != DSO_KSYMBOL)
			return;
		maps__remove(&threads->kernel, known->start, known->end);
	} else {
		struct dso_identity identity = {
			.kind = DSO_KSYMBOL,
			.name = ksymbol.name,
			.address = ksymbol.address,
			.size = ksymbol.size,
		};
		struct dso *dso = dso_store__get(machine->dsos, &identity);

		maps__insert(&threads->kernel,
			     &(struct mapping){ ksymbol.address, ksymbol.address + ksymbol.size, 0,
						dso, dso->identity.name });
	}
	threads__space_changed(threads, NULL);
}

static void apply_cgroup(struct machine *machine, const struct record *record)
{
	struct cgroup_record cgroup = record__cgroup(record);

	if (!machine__cgroup(machine, cgroup.id))
		u64_map__put(&machine->cgroups, cgroup.id,
			     (void *)threads__intern(&machine->threads, cgroup.path));
}

void machine__apply(struct machine *machine, const struct record *record)
{
	switch (record->type) {
	case RECORD_MMAP:
	case RECORD_MMAP2:
		apply_mmap(machine, record);
		break;
	case RECORD_COMM:
		apply_comm(machine, record);
		break;
	case RECORD_FORK:
		apply_fork(machine, record);
		break;
	case RECORD_EXIT:
		if (!machine->keeps_exited_threads)
			threads__remove(&machine->threads, record__task(record).tid);
		break;
	case RECORD_KSYMBOL:
		apply_ksymbol(machine, record);
		break;
	case RECORD_CGROUP:
		apply_cgroup(machine, record);
		break;
	case RECORD_TIME_CONV:
		machine->time_conversion = record__time_conversion(record);
		break;
	}
}
