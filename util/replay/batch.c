#include "util/replay/batch.h"

#include "util/format/sample_reader.h"

/* Another core has read the records last. */
#define PREFETCH_DISTANCE 6
#define LOOK_AHEAD_DISTANCE 3

/*
 * A sample with a stack dump is read at its start, for the registers and frames, and at its end.
 * gcc drops a call to a function that only prefetches, unless it is inlined early.
 */
static ALWAYS_INLINE void prefetch_dump(const u8 *data, bool swap)
{
	struct record record;

	record__read_header(&record, data, swap);
	for (size_t at = 128; at < MIN(record.size, KIB); at += CACHE_LINE_SIZE)
		__builtin_prefetch(data + at);
	__builtin_prefetch(data + record.size - 1);
}

static void look_ahead(struct resolver *resolver, const struct replay_item *item, bool swap)
{
	struct record record;

	record__read_header(&record, item->data, swap);
	if (record.type != RECORD_SAMPLE)
		return;

	u16 ip_at = item->record_evsel->layout.ip_at;

	if (ip_at && ip_at + sizeof(u64) <= record.size)
		resolver__look_ahead(resolver, item->thread, record.misc & MISC_CPUMODE_MASK,
				     load_u64(item->data + ip_at, swap));
}

void batch__work(struct batch *batch, const struct replay_ops *ops, struct replay_worker *worker,
		 bool swap)
{
	const struct replay_item *items = batch->items;
	const struct replay_ops own_ops =
		*ops; /* the command's may lie beside what the sequencer writes */
	size_t count = arrlenu(items);
	struct text out = batch->out;
	struct sample_reader reader = { 0 };
	struct record record;

	resolver__trim(worker->resolver);
	for (size_t i = 0; i < count; i++) {
		const struct replay_item *item = &items[i];

		if (count - i > PREFETCH_DISTANCE) {
			__builtin_prefetch(item[PREFETCH_DISTANCE].data);
			__builtin_prefetch(item[PREFETCH_DISTANCE].data + CACHE_LINE_SIZE);
			if (worker->resolver->sites.count > MANY_SITES)
				look_ahead(worker->resolver, &item[LOOK_AHEAD_DISTANCE], swap);
		}
		record__read_header(&record, item->data, swap);
		if (unlikely(record.size > KIB) && i + 1 < count)
			prefetch_dump(item[1].data, swap);
		if (unlikely(record.type != RECORD_SAMPLE)) {
			struct record side = record;

			side.evsel = item->record_evsel;
			if (own_ops.record)
				own_ops.record(worker, item, &side, &out);
		} else if (likely(sample_reader__read(&reader, item->record_evsel,
						      record__bytes(&record)))) {
			if (unlikely(item->period))
				reader.sample.period = item->period;
			own_ops.sample(worker, item, &reader.sample, &out);
			resolver__finish_sample(worker->resolver);
		} else {
			arrput(batch->malformed, record__bytes(&record));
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
}

void batch__release(struct batch *batch)
{
	batch__clear(batch);
	arrfree(batch->items);
	arrfree(batch->threads);
	arrfree(batch->malformed);
	text__release(&batch->out);
}
