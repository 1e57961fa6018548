/* One line of script's output: how an event's lines look, and what a worker keeps between them. */
#pragma once

#include "util/print/site_text.h"
#include "util/replay/batch.h"

struct line_format {
	u64 fields;
	u32 task_style; /* equal in formats whose lines start alike */
	u32 site_style; /* of the sampled address, or of each frame */
	bool shows_stack;
	bool is_branch_trace; /* each sample is a branch, shown as FROM => TO */
	bool nanoseconds;
	struct bytes event_label; /* padded, with its colon */
	const struct session *session;
};

/* What a line needs from the lines before it, or from the machine. */
struct line_note {
	u64 time;
	bool time_is_negative;
	const char *cgroup;
	size_t data_src_width;
};

#define TASK_TEXT_SLOTS 256
#define TASK_TEXT_SIZE 40

/* The name and ids that start a line. */
struct task_text {
	u64 view_serial;
	s32 pid, tid;
	u32 style; /* never 0 */
	u32 length;
	char text[TASK_TEXT_SIZE];
};

struct line_cache {
	struct task_text tasks[TASK_TEXT_SLOTS];
	s64 date_second;
	char date[32]; /* of that second; empty at first */
};

/* All that goes into one line. The worker's state is a line_cache. */
struct line {
	const struct line_format *format;
	struct replay_worker *worker;
	const struct replay_item *item;
	const struct sample *sample; /* for a side record, its trailer */
	struct text *out;
};

/* The fields up to the time, which side records have too. */
void line__start(const struct line *line, u32 record_type);
void line__sample(const struct line *line);

/* Parts of line__sample(). */
void line__branches(const struct line *line);
void line__payload(const struct line *line);
void line__bpf_output(const struct line *line);

/* Says which letter stands for which event in the brcntr field. */
void branch_counters__legend(const struct evlist *evlist, struct text *out);
