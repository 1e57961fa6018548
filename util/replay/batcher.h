/* Packs items into batches, has the pool work on them, and writes their output in order. */
#pragma once

#include "util/replay/batch.h"
#include "util/session/session.h"

struct batcher {
	struct batch *batch; /* being filled */
	struct batch wasted; /* takes the items that come after a failed write */
	size_t item_limit;
	u64 input_bytes; /* read since the batch began */

	struct session *session;
	const struct replay_ops *ops;
	struct lane *lanes; /* one for each thread */
	unsigned int threads;
	size_t max_stack;
	struct pool *pool;
	u64 batches;
	int fd, write_errno;
};

void batcher__init(struct batcher *batcher, struct session *session, const struct replay_ops *ops,
		   void *context, unsigned int threads, size_t max_stack, int fd);
/* Hands the batch over, between two records, and starts the next. False after a failed write. */
bool batcher__submit(struct batcher *batcher);
/* Completes all that has been added. False after a failed write. */
bool batcher__flush(struct batcher *batcher, struct error *error);
/* Finishes the workers, and adds what they have counted to `shortfall`. */
void batcher__release(struct batcher *batcher, struct shortfall *shortfall);

/* What bounds the input that batches keep in memory. */
#define MAX_BATCH_INPUT (768 * KIB)

/* Call after each record: input is let go of only as batches complete, even empty ones. */
static inline bool batcher__is_full(struct batcher *batcher, const struct record *last)
{
	batcher->input_bytes += last->size + last->payload_size;
	return arrlenu(batcher->batch->items) >= batcher->item_limit ||
	       batcher->input_bytes >= MAX_BATCH_INPUT;
}

/* Adds an item for the caller to complete. */
static inline struct replay_item *batcher__add(struct batcher *batcher, const struct record *record,
					       struct thread_view *thread)
{
	struct batch *batch = batcher->batch;
	struct replay_item *item = arraddnptr(batch->items, 1);

	if (thread && unlikely(thread->held_for != batch->serial)) {
		thread->held_for = batch->serial;
		arrput(batch->threads, thread_view__share(thread));
	}
	*item = (struct replay_item){ record->data, record->evsel, record->evsel, thread, 0, NULL };
	return item;
}
