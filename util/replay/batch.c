#include "util/replay/batch.h"

/* Another core has read the records last. */
#define PREFETCH_DISTANCE 6

/*
 * A sample with a stack dump is read at its start, for the registers and frames, and at its end.
 * gcc drops a call to a function that only prefetches, unless it is inlined early.
 */
static inline __attribute__((always_inline)) void prefetch_dump(const u8 *data, bool swap)
{
	struct record record;

	record__read_header(&record, data, swap);
	for (size_t at = 128; at < MIN(record.size, KIB); at += 64)
		__builtin_prefetch(data + at);
	__builtin_prefetch(data + record.size - 1);
}

void batch__work(struct batch *batch, const struct replay_ops *ops, struct replay_worker *worker,
		 bool swap)
{
	size_t count = arrlenu(batch->items);
	struct text out = batch->out; /* the sequencer is writing next to the batch's copy */
	struct record record;
	struct sample sample;

	resolver__trim(worker->resolver);
	for (size_t i = 0; i < count; i++) {
		const struct replay_item *item = &batch->items[i];

		if (count - i > PREFETCH_DISTANCE) {
			__builtin_prefetch(item[PREFETCH_DISTANCE].data);
			__builtin_prefetch(item[PREFETCH_DISTANCE].data + 64);
		}
		record__read_header(&record, item->data, swap);
		if (unlikely(record.size > KIB) && i + 1 < count)
			prefetch_dump(item[1].data, swap);
		if (unlikely(record.type != RECORD_SAMPLE)) {
			record.evsel = item->record_evsel;
			if (ops->record)
				ops->record(worker, item, &record, &out);
		} else if (unlikely(!sample__parse(&sample, &item->record_evsel->layout,
						   record__bytes(&record)))) {
			arrput(batch->malformed, record__bytes(&record));
		} else {
			if (unlikely(item->evsel->is_off_cpu))
				sample__unpack_off_cpu(&sample, swap);
			if (unlikely(item->period))
				sample.period = item->period;
			ops->sample(worker, item, &sample, &out);
			resolver__finish_sample(worker->resolver);
		}
	}
	batch->out = out;
}

void batch__clear(struct batch *batch)
{
	array_for_each(thread, batch->threads)
		thread_view__drop(*thread);
	array_clear(batch->threads);
	array_clear(batch->malformed);
	arena__release(&batch->arena);
	array_clear(batch->items);
	batch->out.length = 0;
}

void batch__release(struct batch *batch)
{
	batch__clear(batch);
	arrfree(batch->items);
	arrfree(batch->threads);
	arrfree(batch->malformed);
	text__release(&batch->out);
}
