/* Work that the first thread to need it does, while the others wait. A zeroed one is not done. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "util/base/types.h"

struct once {
	pthread_mutex_t lock;
	atomic_bool done;
};

/* True for the one caller that must do the work and then call once__end(). */
static inline bool once__begin(struct once *once)
{
	if (likely(atomic_load_explicit(&once->done, memory_order_acquire)))
		return false;
	pthread_mutex_lock(&once->lock);
	if (!atomic_load_explicit(&once->done, memory_order_relaxed))
		return true;
	pthread_mutex_unlock(&once->lock);
	return false;
}

/* Whether another thread is at the work right now. */
static inline bool once__is_busy(struct once *once)
{
	if (atomic_load_explicit(&once->done, memory_order_acquire))
		return false;
	return pthread_mutex_trylock(&once->lock) || pthread_mutex_unlock(&once->lock);
}

static inline void once__end(struct once *once)
{
	atomic_store_explicit(&once->done, true, memory_order_release);
	pthread_mutex_unlock(&once->lock);
}
