/* The recorded machine, as its side records change it. All of this is the sequencer's. */
#pragma once

#include "util/machine/threads.h"
#include "util/session/session.h"

struct machine {
	struct threads threads;
	struct dso_store *dsos;
	bool keeps_exited_threads; /* so that the samples after an exit keep their name */
	bool has_jitdumps;

	struct session *session;
	struct bytes_map build_ids; /* path to 1 + index in the env's list */
	size_t build_ids_seen;	    /* of that list */
	size_t kernel_build_id;	    /* 1 + index, or 0 */
	struct u64_map cgroups;	    /* id to path */
	struct time_conversion time_conversion;
	bool lacked_jit_clock;
};

struct machine *machine__new(struct session *session, const struct symbol_options *options,
			     struct error *error);
/* Adds what there is to say about symbols to the session's notices, and frees the machine. */
void machine__free(struct machine *machine);

/* Takes any record, and ignores those that change nothing. */
void machine__apply(struct machine *machine, const struct record *record);

/* The mapping that an MMAP or MMAP2 record makes. Its dso is NULL if it makes none. */
struct mapping machine__mapping_of(struct machine *machine, const struct record *record);

/* What the header or a pipe's records say about a path, so far; NULL if nothing. */
const struct recorded_build_id *machine__listed_build_id(struct machine *machine, const char *path);

/* NULL if unknown. */
static inline const char *machine__cgroup(const struct machine *machine, u64 id)
{
	return u64_map__get(&machine->cgroups, id);
}

void machine__load_jit_code(struct machine *machine, struct process *process, u64 time);

/* The thread as a sample at `time` finds it. Valid until the next call here, unless shared. */
static ALWAYS_INLINE struct thread_view *machine__view(struct machine *machine, s32 pid, s32 tid,
						       u64 time)
{
	struct thread *thread = u64_map__get(&machine->threads.by_tid, (u32)tid);

	if (unlikely(!thread || thread->pid == -1))
		thread = threads__get(&machine->threads, pid, tid);
	if (unlikely(thread->process->next_jit_time <= time))
		machine__load_jit_code(machine, thread->process, time);
	return threads__view(&machine->threads, thread);
}
