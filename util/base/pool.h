/*
 * An ordered worker pool. One thread, the sequencer, fills jobs from a fixed window and submits
 * them. Any thread works on them; they are then committed one at a time, in the order of
 * submission. When the window is full the sequencer works too, so one thread runs the same code.
 */
#pragma once

#include "util/base/types.h"

#define POOL_MAX_THREADS 256

struct pool_ops {
	size_t job_size;
	/* In parallel. `worker` is below the number of threads, and 0 is the sequencer. */
	void (*work)(void *context, void *job, unsigned int worker);
	/* In order, on any thread. Returning false stops the pool: later jobs are not committed. */
	bool (*commit)(void *context, void *job);
	/* In order, on the sequencer, before the job is used again. Optional. */
	void (*recycle)(void *context, void *job);
	/* Frees what a job has kept between uses. Optional. */
	void (*release)(void *context, void *job);
};

struct pool;

/* The CPUs that this process may use. */
unsigned int pool__default_threads(void);

/* `threads` counts the sequencer. The others start one by one, as jobs find all of them busy. */
struct pool *pool__new(const struct pool_ops *ops, void *context, unsigned int threads);
/* The next job to fill, zeroed at its first use; NULL once a commit has failed. */
void *pool__next_job(struct pool *pool);
void pool__submit(struct pool *pool);
/* Commits and recycles all submitted jobs. False if a commit has failed. */
bool pool__drain(struct pool *pool);
void pool__free(struct pool *pool);
