/*
 * Deferred call chains: the kernel walks the user stack only on its way back to user space. Such a
 * sample's chain ends with a marker and a cookie, and a later record brings the rest.
 */
#pragma once

#include "util/format/record.h"
#include "util/machine/thread_view.h"

struct held_sample {
	struct held_sample *next; /* the one before it in its thread */
	u64 arrival;
	u64 *count_changes; /* array that the caller may fill, and that goes with the sample */
	struct thread_view *thread; /* as it was last, if it has exited */
	struct record record;
	u8 bytes[];
};

struct deferred {
	struct u64_map by_tid;	       /* the latest held sample of each thread */
	struct held_sample **released; /* array, the next one last */
	struct held_sample *delivered;
	u64 arrivals;
};

/* Keeps and returns a copy of the sample if it waits for its chain. */
struct held_sample *deferred__hold(struct deferred *deferred, const struct record *record);
/* Lets the samples of a thread that is about to exit keep its name and mappings. */
void deferred__keep_thread(struct deferred *deferred, struct thread_view *thread);
/* Releases the samples of the thread that a CALLCHAIN_DEFERRED record is about. */
void deferred__complete(struct deferred *deferred, const struct record *chain);
/* Releases the samples whose chain never came. */
void deferred__release_all(struct deferred *deferred);
/* Takes the next released sample, valid until the next call, or returns NULL. */
const struct held_sample *deferred__next(struct deferred *deferred);
void deferred__free(struct deferred *deferred);
