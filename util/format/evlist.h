/* The events of a recording (evsels), and which of them a record belongs to. */
#pragma once

#include "util/base/arena.h"
#include "util/base/array.h"
#include "util/base/u64_map.h"
#include "util/format/sample.h"

#define MAX_EVENTS 65536

struct evsel {
	struct sample_layout layout;
	struct attr attr;
	u32 index;
	const char *name; /* never NULL once the session is open; may hold any bytes */
	u64 *ids;	  /* array */
	const struct trace_event *trace_event; /* NULL without a usable format */
	struct evsel *leader;		       /* itself, outside a group */
	u32 group_size;			       /* of a leader: it and the events that follow it */
	const char *group_name;		       /* may be NULL */
	bool is_off_cpu; /* perf record --off-cpu: the true sample is inside the raw field */
};

/* The kernel numbers a recording's counters in a row, so few of them share their low bits. */
#define ID_SLOTS 1024

struct id_slot {
	u64 id;
	struct evsel *evsel;
};

/* Evsels never move. Only the sequencer may look at the list, since a pipe can add to it. */
struct evlist {
	struct evsel **evsels; /* array */
	struct u64_map by_id;
	u16 id_at, id_from_end; /* where all records have their id; 0 to take the first event */
	bool ambiguous;		/* there are several events, and no such place in samples */
	struct arena arena;
	struct id_slot slots[ID_SLOTS]; /* before `by_id`, whose probes are hard to predict */
};

/* NULL past MAX_EVENTS. */
struct evsel *evlist__add(struct evlist *evlist, const struct attr *attr, bool swap);
void evlist__add_id(struct evlist *evlist, struct evsel *evsel, u64 id);
void evlist__release(struct evlist *evlist);
/* The union of all events' sample types. */
u64 evlist__sample_type(const struct evlist *evlist);

static inline size_t evlist__count(const struct evlist *evlist)
{
	return arrlenu(evlist->evsels);
}

/* Id 0, which records that perf makes up have, is the first event's. NULL for an unknown id. */
static inline struct evsel *evlist__by_id(const struct evlist *evlist, u64 id)
{
	const struct id_slot *slot = &evlist->slots[id % ID_SLOTS];

	if (likely(slot->id == id && id))
		return slot->evsel;

	struct evsel *evsel = u64_map__get(&evlist->by_id, id);

	if (likely(evsel) || !evlist->evsels)
		return evsel;
	return !id || evlist__count(evlist) == 1 ? evlist->evsels[0] : NULL;
}

static inline bool evsel__is(const struct evsel *evsel, enum event_type type, u64 config)
{
	return evsel->attr.type == type && evsel->attr.config == config;
}

static inline bool evsel__has(const struct evsel *evsel, u64 sample_bits)
{
	return evsel->attr.sample_type & sample_bits;
}

/* Whether it was recorded with -g or --call-graph. A stack dump always comes with a chain. */
static inline bool evsel__has_stacks(const struct evsel *evsel)
{
	return evsel__has(evsel, SAMPLE_CALLCHAIN) || evsel->is_off_cpu;
}
