#include "util/replay/batcher.h"

#include <errno.h>
#include <pthread.h>

#include "util/base/file.h"
#include "util/base/pool.h"

/* Large enough to make a hand-over cheap, and small enough to stay in the core's cache. */
#define TARGET_OUTPUT (256 * KIB)
#define FIRST_ITEM_LIMIT 256
#define LEAST_ITEM_LIMIT 4
#define MOST_ITEM_LIMIT 8192

struct lane {
	_Alignas(CACHE_LINE_PAIR) struct replay_worker worker;
	/* Output buffers go back to the thread that filled them, whose cache they are in. */
	_Alignas(CACHE_LINE_PAIR) pthread_mutex_t lock;
	struct text *spare_buffers; /* array */
};

static void work(void *context, void *job, unsigned int index)
{
	struct batcher *batcher = context;
	struct lane *lane = &batcher->lanes[index];
	struct replay_worker *worker = &lane->worker;
	struct batch *batch = job;

	if (!worker->resolver) {
		worker->resolver = resolver__new(batcher->session->arch, batcher->max_stack);
		worker->state = xcalloc_apart(1, batcher->ops->worker_state_size);
	}
	pthread_mutex_lock(&lane->lock);
	if (arrlenu(lane->spare_buffers))
		batch->out = arrpop(lane->spare_buffers);
	pthread_mutex_unlock(&lane->lock);
	batch->worker = index;
	batch->out.length = 0;
	batch__work(batch, batcher->ops, worker, batcher->session->swap);
	batch->output_size = batch->out.length;
}

static bool commit(void *context, void *job)
{
	struct batcher *batcher = context;
	struct batch *batch = job;
	struct lane *lane = &batcher->lanes[batch->worker];

	if (!file__write_all(batcher->fd, batch->out.data, batch->out.length)) {
		batcher->write_errno = errno;
		return false;
	}
	pthread_mutex_lock(&lane->lock);
	arrput(lane->spare_buffers, batch->out);
	pthread_mutex_unlock(&lane->lock);
	batch->out = (struct text){ 0 };
	return true;
}

static void recycle(void *context, void *job)
{
	struct batcher *batcher = context;
	struct batch *batch = job;

	if (arrlenu(batch->items)) {
		size_t fitting = arrlenu(batch->items) * TARGET_OUTPUT / MAX(batch->output_size, 1);

		batcher->item_limit =
			MAX(LEAST_ITEM_LIMIT,
			    MIN(fitting, MIN(2 * batcher->item_limit, MOST_ITEM_LIMIT)));
	}
	array_for_each(record, batch->malformed)
		session__reject_sample(batcher->session, *record);
	session__release_mark(batcher->session, batch->session_mark);
	batch__clear(batch);
}

static void release(void *context __attribute__((unused)), void *batch)
{
	batch__release(batch);
}

static bool start_batch(struct batcher *batcher)
{
	batcher->batch = pool__next_job(batcher->pool) ?: &batcher->wasted;
	batcher->batch->serial = ++batcher->batches;
	batcher->input_bytes = 0;
	return batcher->batch != &batcher->wasted;
}

void batcher__init(struct batcher *batcher, struct session *session, const struct replay_ops *ops,
		   void *context, unsigned int threads, size_t max_stack, int fd)
{
	static const struct pool_ops pool_ops = { sizeof(struct batch), work, commit, recycle,
						  release };

	*batcher = (struct batcher){
		.item_limit = FIRST_ITEM_LIMIT,
		.session = session,
		.ops = ops,
		.lanes = xcalloc_apart(threads, sizeof(*batcher->lanes)),
		.threads = threads,
		.max_stack = max_stack,
		.pool = pool__new(&pool_ops, batcher, threads),
		.fd = fd,
	};
	for (unsigned int i = 0; i < threads; i++)
		batcher->lanes[i] = (struct lane){ .worker.context = context,
						   .lock = PTHREAD_MUTEX_INITIALIZER };
	session->holds_records = true;
	start_batch(batcher);
}

bool batcher__submit(struct batcher *batcher)
{
	if (batcher->batch == &batcher->wasted)
		return false;
	batcher->batch->session_mark = session__mark(batcher->session);
	pool__submit(batcher->pool);
	return start_batch(batcher);
}

bool batcher__flush(struct batcher *batcher, struct error *error)
{
	batcher__submit(batcher);
	if (pool__drain(batcher->pool))
		return true;
	errno = batcher->write_errno;
	return error__set(error, "cannot write the output: %m");
}

void batcher__release(struct batcher *batcher, struct shortfall *shortfall)
{
	pool__free(batcher->pool);
	batch__release(&batcher->wasted);
	for (struct lane *lane = batcher->lanes; lane < batcher->lanes + batcher->threads; lane++) {
		struct replay_worker *worker = &lane->worker;

		if (worker->resolver && batcher->ops->finish_worker)
			batcher->ops->finish_worker(worker);
		if (worker->resolver)
			shortfall__merge(shortfall, &worker->resolver->shortfall);
		resolver__free(worker->resolver);
		free(worker->state);
		array_for_each(buffer, lane->spare_buffers)
			text__release(buffer);
		arrfree(lane->spare_buffers);
	}
	free(batcher->lanes);
}
