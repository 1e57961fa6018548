/* Which of a profile's events a recording's samples count for, and by how much. */
#pragma once

#include "util/profile/profile.h"
#include "util/replay/off_cpu.h"
#include "util/trace/trace.h"

enum weight_source {
	WEIGH_NOTHING, /* the event is left out */
	WEIGH_PERIOD,
	WEIGH_WAIT, /* the period, where one was measured */
	WEIGH_ONE,
	WEIGH_COST,
	WEIGH_FIELD,
};

struct weighing {
	u32 event;
	enum weight_source source;
	const struct trace_field *field;
};

/* How one recording is weighed. */
struct scales {
	struct profile *profile;
	struct replay *replay;
	struct weighing *by_evsel; /* MAX_EVENTS of them, so that workers can look while it fills */
	struct off_cpu *off_cpu;
	bool has_weighed_event;
};

/* Puts the off-CPU stage before the replay, if it is needed. Release the scales either way. */
bool scales__init(struct scales *scales, struct profile *profile, struct replay *replay,
		  struct error *error);
void scales__add_event(struct scales *scales, const struct evsel *evsel);
/* After the replay. Fails if no event could be weighed as asked. */
bool scales__finish(const struct scales *scales, struct error *error);
void scales__release(struct scales *scales);

/* Fails on totals too large for the formats, with a message that ends in `advice`. */
bool profile__check_totals(const struct profile *profile, const char *advice, struct error *error);
void profile__note_emptiness(const struct profile *profile, struct notices *notices);
/*
 * For a view of one event: the first that has samples, or -1. `named` is the user's choice of
 * events, and having chosen several is an error.
 */
bool profile__choose_event(const struct profile *profile, const struct selection *named, s64 *event,
			   struct notices *notices, struct error *error);
/* Adds what a reader of the event's stacks should know. */
void profile_event__explain(const struct profile_event *event, struct notices *notices);
