/* The threads of the recorded machine, and the processes whose address spaces they share. */
#pragma once

#include "util/base/bytes_map.h"
#include "util/machine/thread_view.h"

#define NO_JIT_LOAD UINT64_MAX

struct process {
	u32 references;
	u64 space_serial;
	struct maps *user;
	struct maps
		*jit; /* above `user`; a mapping without a dso hides code that cannot be named */
	struct dso *jitdump;
	size_t jit_loads_done;
	u64 next_jit_time; /* of the first load that is not in `jit` yet */
};

struct thread {
	s32 pid, tid;
	const char *comm; /* NULL until it has one */
	struct process *process;
	struct thread_view *view; /* the last one made, which may be stale */
};

struct threads {
	struct u64_map by_tid;
	struct bytes_map names;
	struct maps *kernel;
	u64 last_serial, kernel_serial;
};

/* Finds or adds. */
struct thread *threads__get(struct threads *threads, s32 pid, s32 tid);
/* The same within another thread's process, whose leader may have exited. */
struct thread *threads__get_sibling(struct threads *threads, const struct thread *of, s32 tid);
void threads__remove(struct threads *threads, s32 tid);
void threads__rename(struct threads *threads, struct thread *thread, const char *comm);
/* A copy that lives as long as the threads do. */
const char *threads__intern(struct threads *threads, const char *name);
void threads__release(struct threads *threads);

/* Call after changing a process's mappings, or the kernel's. */
static inline void threads__space_changed(struct threads *threads, struct process *process)
{
	*(process ? &process->space_serial : &threads->kernel_serial) = ++threads->last_serial;
}

void threads__renew_view(struct threads *threads, struct thread *thread);

/* Valid until the next change, unless shared. */
static inline struct thread_view *threads__view(struct threads *threads, struct thread *thread)
{
	if (unlikely(!thread->view || thread->view->space_serial != thread->process->space_serial ||
		     thread->view->space_serial < threads->kernel_serial))
		threads__renew_view(threads, thread);
	return thread->view;
}
