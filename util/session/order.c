#include "util/session/order.h"

static size_t runs_waiting(const struct order *order)
{
	return order->runs.count + order->barriers.count;
}

static void close_run(struct order *order)
{
	if (!order->open.end)
		return;

	struct run *run = order->spare_runs;

	if (run)
		order->spare_runs = run->next_spare;
	else
		run = arena__alloc(&order->arena, sizeof(*run));
	*run = order->open;
	order->open.end = NULL;
	/* perf forgets the highest time whenever its queue is empty. */
	order->highest_time = MAX(runs_waiting(order) ? order->highest_time : 0, run->last_time);
	run_heap__push(order->open_is_barrier ? &order->barriers : &order->runs, run->time, run);
}

void order__start_run(struct order *order, const struct record *record, struct block *block,
		      bool is_barrier)
{
	close_run(order);
	order->released_until = 0;
	block->users++;
	order->open_is_barrier = is_barrier;
	order->open = (struct run){
		.time = record->time,
		.sequence = order->runs_seen++,
		.at = record->data,
		.evsel = record->evsel,
		.block = block,
	};
}

void order__finish_round(struct order *order)
{
	close_run(order);
	if (!runs_waiting(order))
		return;
	order->released_until = order->highest_at_last_round;
	order->highest_at_last_round = order->highest_time;
}

void order__release_all(struct order *order)
{
	close_run(order);
	order->released_until = UINT64_MAX;
}

static void end_run(struct order *order, struct run *run)
{
	blocks__leave(order->blocks, run->block);
	run->next_spare = order->spare_runs;
	order->spare_runs = run;
}

/* Takes a run's first record. False if it was the last. */
static ALWAYS_INLINE bool advance(const struct order *order, struct run *run, struct record *record)
{
	struct record next;

	record__read_header(record, run->at, order->swap);
	record->time = run->time;
	record->evsel = run->evsel;
	run->at += record->size;
	run->samples -= record->type == RECORD_SAMPLE;
	if (!order__reread(order, run->at, run->end, &next))
		return false;
	run->time = next.time;
	run->evsel = next.evsel;
	return true;
}

static ALWAYS_INLINE bool is_before_barriers(const struct order *order, struct keyed_run entry)
{
	return likely(!order->barriers.count) ||
	       keyed_run__is_before(entry, order->barriers.entries[0]);
}

static bool is_due(const struct order *order, struct run *run, u64 time)
{
	return time <= order->released_until &&
	       is_before_barriers(order, (struct keyed_run){ time, run });
}

__attribute__((flatten)) bool order__next(struct order *order, struct record *record)
{
	struct run_heap *heap =
		order->runs.count && is_before_barriers(order, order->runs.entries[0])
			? &order->runs
			: &order->barriers;

	if (!heap->count || heap->entries[0].key > order->released_until)
		return false;

	struct run *run = heap->entries[0].run;

	if (unlikely(!advance(order, run, record)))
		end_run(order, run_heap__pop(heap));
	else if (order->sample_order != SAMPLES_IN_ANY_ORDER || heap != &order->runs ||
		 !is_due(order, run, run->time))
		run_heap__replace_top(heap, (struct keyed_run){ run->time, run });
	return true;
}

bool order__next_row(struct order *order, struct sample_row *row)
{
	struct run_heap *runs = &order->runs;

	while (runs->count && is_due(order, runs->entries[0].run, runs->entries[0].key))
		run_heap__push(&order->due, 0, run_heap__pop(runs));
	if (!order->due.count)
		return false;

	struct run *run = run_heap__pop(&order->due);
	bool has_rest = !is_due(order, run, run->last_time);
	struct record unused;

	*row = (struct sample_row){ { run->at, run->end - run->at }, run->samples };
	while (has_rest && is_due(order, run, run->time))
		has_rest = advance(order, run, &unused);
	if (!has_rest) {
		end_run(order, run);
		return true;
	}
	row->bytes.size = run->at - row->bytes.data;
	row->samples -= run->samples;
	run_heap__push(runs, run->time, run);
	return true;
}

void order__release(struct order *order)
{
	run_heap__release(&order->runs);
	run_heap__release(&order->barriers);
	run_heap__release(&order->due);
	arena__release(&order->arena);
}
