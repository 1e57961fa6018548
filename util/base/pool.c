#include "util/base/pool.h"

#include <pthread.h>
#include <sched.h>

#include "util/base/alloc.h"

#define JOBS_PER_THREAD 2
/* Lets the others work ahead while one job waits for a symbol table. */
#define SPARE_JOBS 8

struct worker {
	struct pool *pool;
	pthread_t thread;
	pthread_cond_t wakeup;
	bool is_idle;
	struct worker *next_idle;
};

struct pool {
	struct pool_ops ops;
	void *context;
	struct worker *workers;
	unsigned int threads, started;
	u8 *jobs;
	size_t window, job_stride;

	pthread_mutex_t lock;
	pthread_cond_t job_committed;
	/* A stack, so that work goes to the few threads with warm caches while they can keep up. */
	struct worker *idle;
	/* Job numbers: recycled <= committed <= taken <= submitted. */
	u64 recycled, committed, taken, submitted;
	bool *worked; /* by slot */
	bool committing, failed, closing;
};

unsigned int pool__default_threads(void)
{
	cpu_set_t cpus;

	if (sched_getaffinity(0, sizeof(cpus), &cpus))
		return POOL_MAX_THREADS; /* more CPUs than a cpu_set_t holds */
	return MIN(CPU_COUNT(&cpus), POOL_MAX_THREADS);
}

static void *job_at(struct pool *pool, u64 number)
{
	return pool->jobs + number % pool->window * pool->job_stride;
}

/* Whoever finishes the oldest job commits it, and those that were waiting behind it. */
static void commit_ready_jobs(struct pool *pool)
{
	if (pool->committing)
		return;
	pool->committing = true;
	while (pool->worked[pool->committed % pool->window]) {
		void *job = job_at(pool, pool->committed);
		bool failed = pool->failed;

		pthread_mutex_unlock(&pool->lock);
		failed = failed || !pool->ops.commit(pool->context, job);
		pthread_mutex_lock(&pool->lock);
		pool->failed = failed;
		pool->worked[pool->committed++ % pool->window] = false;
		pthread_cond_signal(&pool->job_committed);
	}
	pool->committing = false;
}

static bool has_job(const struct pool *pool)
{
	return pool->taken < pool->submitted;
}

/* With the lock held. */
static void work_on_next_job(struct pool *pool, unsigned int worker)
{
	u64 number = pool->taken++;

	if (!pool->failed) {
		pthread_mutex_unlock(&pool->lock);
		pool->ops.work(pool->context, job_at(pool, number), worker);
		pthread_mutex_lock(&pool->lock);
	}
	pool->worked[number % pool->window] = true;
	commit_ready_jobs(pool);
}

static void sleep_until_woken(struct pool *pool, struct worker *worker)
{
	worker->is_idle = true;
	worker->next_idle = pool->idle;
	pool->idle = worker;
	while (worker->is_idle)
		pthread_cond_wait(&worker->wakeup, &pool->lock);
}

/* With the lock held. False if every worker is busy. */
static bool wake_worker(struct pool *pool)
{
	struct worker *worker = pool->idle;

	if (!worker)
		return false;
	pool->idle = worker->next_idle;
	worker->is_idle = false;
	pthread_cond_signal(&worker->wakeup);
	return true;
}

static void *run_worker(void *argument)
{
	struct worker *worker = argument;
	struct pool *pool = worker->pool;

	pthread_mutex_lock(&pool->lock);
	while (!pool->closing) {
		if (has_job(pool))
			work_on_next_job(pool, worker - pool->workers);
		else
			sleep_until_woken(pool, worker);
	}
	pthread_mutex_unlock(&pool->lock);
	return NULL;
}

struct pool *pool__new(const struct pool_ops *ops, void *context, unsigned int threads)
{
	struct pool *pool = xmalloc(sizeof(*pool));

	*pool = (struct pool){
		.ops = *ops,
		.context = context,
		.workers = xcalloc(threads, sizeof(*pool->workers)),
		.threads = threads,
		.started = 1,
		.window = threads == 1 ? 1 : threads * JOBS_PER_THREAD + SPARE_JOBS,
		/* Neighbours are written by different threads. */
		.job_stride = ALIGN_UP(ops->job_size, CACHE_LINE_PAIR),
		.lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP,

		.job_committed = PTHREAD_COND_INITIALIZER,
	};
	pool->jobs = xcalloc_apart(pool->window, pool->job_stride);
	pool->worked = xcalloc(pool->window, sizeof(*pool->worked));
	return pool;
}

/* Helps out until at most `pending` jobs are uncommitted, then recycles the committed ones. */
static bool settle(struct pool *pool, u64 pending)
{
	pthread_mutex_lock(&pool->lock);
	while (pool->submitted - pool->committed > pending) {
		if (has_job(pool))
			work_on_next_job(pool, 0);
		else
			pthread_cond_wait(&pool->job_committed, &pool->lock);
	}

	u64 committed = pool->committed;
	bool failed = pool->failed;

	pthread_mutex_unlock(&pool->lock);
	for (; pool->recycled < committed; pool->recycled++)
		if (pool->ops.recycle)
			pool->ops.recycle(pool->context, job_at(pool, pool->recycled));
	return !failed;
}

void *pool__next_job(struct pool *pool)
{
	return settle(pool, pool->window - 1) ? job_at(pool, pool->submitted) : NULL;
}

static void start_worker(struct pool *pool)
{
	struct worker *worker = &pool->workers[pool->started];

	*worker = (struct worker){ .pool = pool, .wakeup = PTHREAD_COND_INITIALIZER };
	if (pthread_create(&worker->thread, NULL, run_worker, worker))
		pool->threads = pool->started; /* fewer threads give the same output */
	else
		pool->started++;
}

void pool__submit(struct pool *pool)
{
	pthread_mutex_lock(&pool->lock);
	pool->submitted++;

	bool has_taker = wake_worker(pool);

	pthread_mutex_unlock(&pool->lock);
	if (!has_taker && pool->started < MIN(pool->threads, pool->submitted))
		start_worker(pool);
}

bool pool__drain(struct pool *pool)
{
	return settle(pool, 0);
}

void pool__free(struct pool *pool)
{
	pool__drain(pool);
	pthread_mutex_lock(&pool->lock);
	pool->closing = true;
	while (wake_worker(pool))
		continue;
	pthread_mutex_unlock(&pool->lock);
	for (unsigned int i = 1; i < pool->started; i++)
		pthread_join(pool->workers[i].thread, NULL);
	for (size_t i = 0; pool->ops.release && i < pool->window; i++)
		pool->ops.release(pool->context, job_at(pool, i));
	free(pool->workers);
	free(pool->worked);
	free(pool->jobs);
	free(pool);
}
