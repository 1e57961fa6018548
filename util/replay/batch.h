/* The work that the sequencer hands to a worker, and what a command does with it. */
#pragma once

#include "util/format/record.h"
#include "util/unwind/resolver.h"

/* A sample, or a side record that the command asked for, with all the state that it needs. */
struct replay_item {
	const u8 *data;			  /* the record */
	const struct evsel *record_evsel; /* the event that wrote it; NULL for perf's own records */
	const struct evsel *evsel; /* the event that it counts for: a member of the same group */
	const struct thread_view *thread; /* NULL for a side record about no thread */
	u64 period;			  /* in place of the record's, unless 0 */
	const void *note;		  /* the command's: see replay_ops.annotate */
};

struct replay_worker {
	struct resolver *resolver;
	void *state; /* the command's: replay_ops.worker_state_size bytes, zeroed at first */
	void *context;
};

struct replay_ops {
	/* On the sequencer, all optional. */

	/* Once for each event, before any item. Failing ends the replay. */
	bool (*add_event)(void *context, const struct evsel *evsel, struct error *error);
	/* Sees every record that is not a sample, and says whether it is to become an item. */
	bool (*wants_record)(void *context, const struct record *record);
	/* Returns an item's note, for what depends on earlier items or on the machine. */
	const void *(*annotate)(void *context, const struct record *record,
				const struct replay_item *item, struct arena *arena);

	/* On any thread. What these append to `out` is written in the order of the items. */

	void (*sample)(struct replay_worker *worker, const struct replay_item *item,
		       const struct sample *sample, struct text *out);
	void (*record)(struct replay_worker *worker, const struct replay_item *item,
		       const struct record *record, struct text *out);

	bool takes_any_order; /* of the samples, each of which still has the state of its time */
	size_t worker_state_size;
	/* At the end, on the sequencer, for each worker that did any work. Optional. */
	void (*finish_worker)(struct replay_worker *worker);
};

struct batch {
	struct replay_item *items;    /* array */
	struct thread_view **threads; /* array of the views that it holds */
	struct arena arena;	      /* notes, and records that are not the session's */
	u64 serial, session_mark;
	struct text out; /* borrowed from `worker` until it is written */
	unsigned int worker;
	size_t output_size;
	struct bytes *malformed; /* array of the samples that could not be parsed */
};

void batch__work(struct batch *batch, const struct replay_ops *ops, struct replay_worker *worker,
		 bool swap);
/* Lets go of what the items refer to. */
void batch__clear(struct batch *batch);
void batch__release(struct batch *batch);
