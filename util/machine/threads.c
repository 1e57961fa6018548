#include "util/machine/threads.h"

#include <stdio.h>
#include <string.h>

void thread_view__drop(struct thread_view *view)
{
	if (!view || --view->references)
		return;
	maps__drop(view->user);
	maps__drop(view->jit);
	maps__drop(view->kernel);
	free(view);
}

static void forget_view(struct thread *thread)
{
	thread_view__drop(thread->view);
	thread->view = NULL;
}

static void leave_process(struct thread *thread)
{
	struct process *process = thread->process;

	forget_view(thread);
	if (!process || --process->references)
		return;
	maps__drop(process->user);
	maps__drop(process->jit);
	free(process);
}

static struct thread *find_or_add(struct threads *threads, s32 tid)
{
	struct thread *thread = u64_map__get(&threads->by_tid, (u32)tid);

	if (thread)
		return thread;
	thread = xmalloc(sizeof(*thread));
	*thread = (struct thread){ .pid = -1,
				   .tid = tid,
				   .process = xmalloc(sizeof(struct process)) };
	*thread->process = (struct process){ .references = 1, .next_jit_time = NO_JIT_LOAD };
	threads__space_changed(threads, thread->process);
	u64_map__put(&threads->by_tid, (u32)tid, thread);
	return thread;
}

static void join_process(struct thread *thread, s32 pid, struct process *process)
{
	process->references++;
	leave_process(thread);
	thread->pid = pid;
	thread->process = process;
}

struct thread *threads__get(struct threads *threads, s32 pid, s32 tid)
{
	struct thread *thread = find_or_add(threads, tid);

	if (thread->pid != -1 || pid == -1)
		return thread;

	struct thread *leader = find_or_add(threads, pid);

	if (leader->pid == -1) {
		leader->pid = pid;
		forget_view(leader);
	}
	join_process(thread, pid, leader->process);
	return thread;
}

struct thread *threads__get_sibling(struct threads *threads, const struct thread *of, s32 tid)
{
	struct thread *thread = find_or_add(threads, tid);

	join_process(thread, of->pid, of->process);
	return thread;
}

static void free_thread(struct thread *thread)
{
	if (thread)
		leave_process(thread);
	free(thread);
}

void threads__remove(struct threads *threads, s32 tid)
{
	free_thread(u64_map__remove(&threads->by_tid, (u32)tid));
}

const char *threads__intern(struct threads *threads, const char *name)
{
	return bytes_map__intern(&threads->names, name, strlen(name))->key;
}

void threads__rename(struct threads *threads, struct thread *thread, const char *comm)
{
	thread->comm = threads__intern(threads, comm);
	forget_view(thread);
}

static const char *placeholder_name(struct threads *threads, s32 tid)
{
	char name[sizeof(":-2147483648")];

	snprintf(name, sizeof(name), ":%d", tid);
	return threads__intern(threads, name);
}

void threads__renew_view(struct threads *threads, struct thread *thread)
{
	struct process *process = thread->process;
	struct thread_view *view = xmalloc(sizeof(*view));

	if (process->space_serial < threads->kernel_serial)
		threads__space_changed(threads, process);
	*view = (struct thread_view){
		.pid = thread->pid,
		.tid = thread->tid,
		.comm = thread->comm ?: placeholder_name(threads, thread->tid),
		.serial = ++threads->last_serial,
		.space_serial = process->space_serial,
		.kernel_serial = threads->kernel_serial,
		.user = maps__share(process->user),
		.jit = maps__share(process->jit),
		.kernel = maps__share(threads->kernel),
		.references = 1,
	};
	forget_view(thread);
	thread->view = view;
}

void threads__release(struct threads *threads)
{
	u64_map_for_each(entry, &threads->by_tid)
		free_thread(entry->value);
	u64_map__release(&threads->by_tid);
	bytes_map__release(&threads->names);
	maps__drop(threads->kernel);
}
