/* The changes to events and to single records. Workers make the latter, with an editing each. */
#pragma once

#include "util/rewrite/options.h"
#include "util/session/writer.h"
#include "util/unwind/resolver.h"

/* How one event's records go out. It never moves or changes, so workers may use it. */
struct edited_event {
	struct evsel out;
	bool resynthesizes;

	bool has_new_trailer;
	bool converts_chains;
	const struct trace_field *weight_field;
};

struct editor {
	const struct session *session;
	const struct edit_options *options;
	bool swap;		      /* of the output */
	bool reverses;		      /* the byte order changes */
	bool clears_padding;	      /* of stack dumps, which is left over from other samples */
	bool edits_samples;	      /* of any event so far */
	struct u64_map substitutes;   /* by index */
	struct edited_event **events; /* array, by index; the sequencer's */
};

/* A worker's own. A zeroed one is ready for use. */
struct editing {
	struct sample sample;
	struct resolver *resolver;
	struct text chain, raw, stack;
	u64 saturated_weights, cut_stacks;
};

void editor__init(struct editor *editor, const struct session *session,
		  const struct edit_options *options);
/* Before the events are added: a stage gives this one's samples in place of those with its index.
 */
void editor__substitute_event(struct editor *editor, const struct evsel *evsel);
/* Adds the session's events that are new to the editor and to the description. */
bool editor__add_events(struct editor *editor, struct description *description,
			struct error *error);
/* Fails if an option finds nothing to do in the events so far. */
bool editor__check_use(const struct editor *editor, struct error *error);
void editor__release(struct editor *editor);

/*
 * Both append the edited record to `out`. `event` is that of record->evsel, if there is one.
 * `thread` is needed only for converting a chain.
 */
bool editor__edit_sample(const struct editor *editor, struct editing *editing,
			 const struct edited_event *event, const struct record *record,
			 struct sample *sample, const struct thread_view *thread, struct text *out,
			 struct error *error);
bool editor__edit_side_record(const struct editor *editor, const struct edited_event *event,
			      const struct record *record, struct text *out, struct error *error);
void editing__release(struct editing *editing);

/* Whether a side record holds nothing but what --drop removes. */
static inline bool editor__drops(const struct editor *editor, const struct record *record)
{
	u64 dropped = editor->options->dropped_fields;

	return (record->type == RECORD_CALLCHAIN_DEFERRED && dropped & SAMPLE_CALLCHAIN) ||
	       (record->type == RECORD_CGROUP && dropped & SAMPLE_CGROUP);
}

/* In convert_chain.c: replaces the sample's chain with one that has the frames of its dump. */
bool editing__convert_chain(struct editing *editing, const struct editor *editor,
			    const struct evsel *evsel, struct sample *sample,
			    const struct thread_view *thread, struct error *error);
