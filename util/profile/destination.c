#include "util/profile/destination.h"

#include "util/base/alloc.h"
#include "util/base/file.h"
#include "util/base/pool.h"

struct writing {
	const struct destination *destination;
	const struct pieces *pieces;
	u8 *scratches;
	size_t stride;
	struct error *error;
};

struct job {
	size_t index;
	struct text out;
};

bool destination__write(const struct destination *destination, const struct text *text,
			struct error *error)
{
	return file__write_all(destination->fd, text->data, text->length) ||
	       error__set(error, "cannot write the output: %m");
}

static void work(void *context, void *item, unsigned int worker)
{
	const struct writing *writing = context;
	struct job *job = item;
	struct text out = job->out; /* another job may share its cache line */

	out.length = 0;
	writing->pieces->make(writing->pieces->context, job->index,
			      writing->scratches + worker * writing->stride, &out);
	job->out = out;
}

static bool commit(void *context, void *job)
{
	const struct writing *writing = context;

	return destination__write(writing->destination, &((struct job *)job)->out, writing->error);
}

static void release(void *context __attribute__((unused)), void *job)
{
	text__release(&((struct job *)job)->out);
}

bool destination__write_pieces(const struct destination *destination, const struct pieces *pieces,
			       struct error *error)
{
	static const struct pool_ops ops = { sizeof(struct job), work, commit, NULL, release };
	size_t stride = ALIGN_UP(pieces->scratch_size, CACHE_LINE_PAIR) + CACHE_LINE_PAIR;
	AUTO_FREE u8 *scratches = xcalloc(destination->threads, stride);
	struct writing writing = { destination, pieces, scratches, stride, error };
	struct pool *pool = pool__new(&ops, &writing, destination->threads);
	struct job *job;

	for (size_t i = 0; i < pieces->count && (job = pool__next_job(pool)); i++) {
		job->index = i;
		pool__submit(pool);
	}

	bool ok = pool__drain(pool);

	pool__free(pool);
	for (size_t i = 0; i < destination->threads; i++)
		pieces->release_scratch(scratches + i * stride);
	return ok;
}
