/* A thread as it was at one moment. It never changes, so workers can use it while time goes on. */
#pragma once

#include "util/format/constants.h"
#include "util/machine/maps.h"

struct thread_view {
	s32 pid, tid;
	const char *comm;  /* one pointer a name, for the machine's life; ":TID" if it has none */
	u64 serial;	   /* of this view */
	u64 space_serial;  /* equal in views that have the same mappings, never 0 */
	u64 kernel_serial; /* the same for the kernel's mappings alone */
	struct maps *user, *jit, *kernel;
	/* The sequencer's. */
	u32 references;
	u64 held_for; /* the last batch that took a reference */
};

static inline struct thread_view *thread_view__share(struct thread_view *view)
{
	view->references++;
	return view;
}

void thread_view__drop(struct thread_view *view);

/* Guest and hypervisor addresses are in no mapping. */
static inline const struct mapping *thread_view__find(const struct thread_view *view,
						      enum cpumode cpumode, u64 address)
{
	if (cpumode != CPUMODE_USER)
		return cpumode == CPUMODE_KERNEL ? maps__find(view->kernel, address) : NULL;

	const struct mapping *jit = maps__find(view->jit, address);

	return jit && jit->dso ? jit : maps__find(view->user, address);
}
