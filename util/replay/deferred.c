#include "util/replay/deferred.h"

/* Moves the sample, as realloc() does. */
static struct held_sample *with_bytes(struct held_sample *held, struct bytes bytes)
{
	held = xrealloc(held, sizeof(*held) + bytes.size);
	held->record.data = memcpy(held->bytes, bytes.data, bytes.size);
	held->record.size = bytes.size;
	return held;
}

static void free_sample(struct held_sample *held)
{
	if (!held)
		return;
	if (held->thread)
		thread_view__drop(held->thread);
	arrfree(held->count_changes);
	free(held);
}

struct held_sample *deferred__hold(struct deferred *deferred, const struct record *record)
{
	struct sample sample;

	if (!sample__parse(&sample, &record->evsel->layout, record__bytes(record)) ||
	    sample.callchain.count < 2 ||
	    words__at(&sample.callchain, sample.callchain.count - 2) != CONTEXT_USER_DEFERRED)
		return NULL;

	struct held_sample *held = xmalloc(sizeof(*held) + record->size);

	*held = (struct held_sample){ .arrival = deferred->arrivals++, .record = *record };
	held->record.data = memcpy(held->bytes, record->data, record->size);
	held->next = u64_map__put(&deferred->by_tid, (u32)sample.tid, held);
	return held;
}

void deferred__keep_thread(struct deferred *deferred, struct thread_view *thread)
{
	struct held_sample *held = u64_map__get(&deferred->by_tid, (u32)thread->tid);

	for (; held && !held->thread; held = held->next)
		held->thread = thread_view__share(thread);
}

/* Replaces the cookie with the user frames, or with nothing if they are not this sample's. */
static void release(struct deferred *deferred, struct held_sample *held,
		    const struct deferred_chain_record *rest)
{
	const struct sample_layout *layout = &held->record.evsel->layout;
	AUTO_TEXT struct text chain = { 0 }, merged = { 0 };
	struct sample sample;

	sample__parse(&sample, layout, record__bytes(&held->record));

	struct words *entries = &sample.callchain;

	text__append(&chain, entries->data, (entries->count - 1) * sizeof(u64));
	if (rest && rest->cookie == words__at(entries, entries->count - 1))
		text__append(&chain, rest->chain.data,
			     MIN(rest->chain.count,
				 (RECORD_MAX_SIZE - held->record.size) / sizeof(u64)) *
				     sizeof(u64));
	*entries =
		(struct words){ (const u8 *)chain.data, chain.length / sizeof(u64), entries->swap };
	if (sample__synthesize(&sample, layout, &merged))
		arrput(deferred->released, with_bytes(held, text__bytes(&merged)));
	else
		free_sample(held);
}

static void release_thread(struct deferred *deferred, struct held_sample *latest,
			   const struct deferred_chain_record *rest)
{
	while (latest) {
		struct held_sample *earlier = latest->next;

		release(deferred, latest, rest);
		latest = earlier;
	}
}

void deferred__complete(struct deferred *deferred, const struct record *chain)
{
	struct deferred_chain_record rest = record__deferred_chain(chain);
	struct sample trailer;

	sample__parse_trailer(&trailer, &chain->evsel->layout, record__bytes(chain));
	release_thread(deferred, u64_map__remove(&deferred->by_tid, (u32)trailer.tid), &rest);
}

static int compare_latest_first(const void *a, const void *b)
{
	return COMPARE((*(struct held_sample *const *)b)->arrival,
		       (*(struct held_sample *const *)a)->arrival);
}

void deferred__release_all(struct deferred *deferred)
{
	u64_map_for_each(entry, &deferred->by_tid)
		release_thread(deferred, entry->value, NULL);
	u64_map__release(&deferred->by_tid);
	array_sort(deferred->released, compare_latest_first);
}

const struct held_sample *deferred__next(struct deferred *deferred)
{
	free_sample(deferred->delivered);
	deferred->delivered = arrlenu(deferred->released) ? arrpop(deferred->released) : NULL;
	return deferred->delivered;
}

void deferred__free(struct deferred *deferred)
{
	deferred__release_all(deferred);
	while (deferred__next(deferred))
		continue;
	arrfree(deferred->released);
}
