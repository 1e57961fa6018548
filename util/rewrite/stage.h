/* The stages of the chain. All of this runs on the sequencer. */
#pragma once

#include "util/format/sample_reader.h"
#include "util/rewrite/editor.h"
#include "util/rewrite/rewrite.h"
#include "util/session/rows.h"

/* What the stages share. A stage fails by setting `error`, which ends the run. */
struct rewrite {
	struct session *session;
	const struct rewrite_options *options;
	struct rewrite_counts *counts;
	struct error *error;
	struct machine *machine; /* NULL unless a stage needs it */
	struct editor editor;
	struct writer writer;
	bool checks_samples;	  /* a stage has parsed every sample that reaches the output */
	const u8 *lasting_record; /* the one that the session keeps for us; others are copied */
};

/* An address that a reader will have to resolve, just before the record that has it goes out. */
struct hit {
	const struct record *record; /* a sample, or the rest of a deferred chain */
	const struct sample *sample; /* its fields */
	enum cpumode cpumode;
	u64 address;
};

struct stage;

struct stage_ops {
	/* The record lasts only for the call. */
	void (*take)(struct stage *stage, const struct record *record);
	/* The others are optional. */
	/* Samples that last. Rows flow only if every stage without this would just pass them on. */
	void (*take_row)(struct stage *stage, const struct sample_row *row);
	void (*touch)(struct stage *stage, const struct hit *hit);
	void (*finish)(struct stage *stage);
	void (*release)(struct stage *stage);
};

/* The first member of each stage's own struct. */
struct stage {
	const struct stage_ops *ops;
	struct rewrite *rewrite;
	struct stage *next;
	struct text made; /* the record that it is making */
};

/* Returns a zeroed struct of `size` bytes that starts with a stage. */
void *stage__new(struct rewrite *rewrite, const struct stage_ops *ops, size_t size);
/* Frees it and all that follow. */
void stage__free_chain(struct stage *stage);

static inline void stage__pass(struct stage *stage, const struct record *record)
{
	stage->next->ops->take(stage->next, record);
}

static inline void stage__pass_row(struct stage *stage, const struct sample_row *row)
{
	do
		stage = stage->next;
	while (!stage->ops->take_row);
	stage->ops->take_row(stage, row);
}

/*
 * To make a kernel record: start it, append its fields to `made`, and end it with the trailer of
 * `moment`, as one of `evsel`. It lasts until the stage makes the next.
 */
void stage__start_record(struct stage *stage, u32 type, u16 misc);
void stage__put_integer(struct stage *stage, u64 value, size_t size);
void stage__put_string(struct stage *stage, const char *string);
struct record stage__end_record(struct stage *stage, const struct evsel *evsel,
				const struct sample *moment);
/* All three for a mapping. `type` is RECORD_MMAP or RECORD_MMAP2. */
struct record stage__make_mmap(struct stage *stage, u32 type, u16 misc,
			       const struct mmap_record *map, const struct evsel *evsel,
			       const struct sample *moment);
struct record stage__make_build_id(struct stage *stage, const struct recorded_build_id *recorded);
/* False if the sample would be too large for a record. */
bool stage__make_sample(struct stage *stage, const struct evsel *evsel, const struct sample *sample,
			struct record *record);

/* A sample's fields as a reader sees them, or another record's trailer. False if malformed. */
bool record__fields(const struct record *record, struct sample *fields);

/* Counts a malformed sample as dropped, reports it, and returns NULL. */
const struct sample *stage__reject_sample(struct stage *stage, const struct record *record);

/* For a stage that reads every sample. NULL for one that it has rejected. */
static ALWAYS_INLINE const struct sample *
stage__read_sample(struct stage *stage, struct sample_reader *reader, const struct record *record)
{
	return likely(sample_reader__read(reader, record->evsel, record__bytes(record)))
		       ? &reader->sample
		       : stage__reject_sample(stage, record);
}

static inline bool record__is_mmap(const struct record *record)
{
	return record->type == RECORD_MMAP || record->type == RECORD_MMAP2;
}

/* Whether it maps memory of one of the host's processes. */
static inline bool record__is_user_mmap(const struct record *record)
{
	enum cpumode cpumode = record->misc & MISC_CPUMODE_MASK;

	return record__is_mmap(record) && cpumode != CPUMODE_KERNEL &&
	       cpumode < CPUMODE_GUEST_KERNEL;
}

/* Valid until the machine changes. */
static inline struct thread_view *rewrite__thread(struct rewrite *rewrite,
						  const struct sample *sample)
{
	return machine__view(rewrite->machine, sample->pid, sample->tid, sample->time);
}

static inline struct process *rewrite__process(struct rewrite *rewrite, s32 pid, s32 tid)
{
	return threads__get(&rewrite->machine->threads, pid, tid)->process;
}

/* One file each. They set the rewrite's error if the recording will not do, and return a stage. */
struct stage *sched_stat_stage__new(struct rewrite *rewrite);
struct stage *machine_stage__new(struct rewrite *rewrite);
struct stage *filter_stage__new(struct rewrite *rewrite);
struct stage *hits_stage__new(struct rewrite *rewrite);
struct stage *jit_stage__new(struct rewrite *rewrite);
/* With `hides_tasks`, names, cgroups and build ids too go out only as samples need them. */
struct stage *lazy_state_stage__new(struct rewrite *rewrite, bool hides_tasks);
struct stage *build_ids_stage__new(struct rewrite *rewrite);
struct stage *output_stage__new(struct rewrite *rewrite);
/* Call after each record that was read: input is let go of only as batches complete. */
void output_stage__count_input(struct stage *stage, size_t size);
