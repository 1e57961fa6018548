/*
 * Weighs each switch-out sample by the nanoseconds until its task ran again. The sample keeps its
 * time, but is delivered only then. The period is 0 for the idle task, for a task's last switch,
 * and where the recording does not show the return; a wait that outlasts the recording counts
 * until its end. A sample that has been weighed already stays as it is.
 */
#pragma once

#include "util/session/session.h"

struct off_cpu;

/* Fails on a recording without sched_switch or context-switches samples. */
struct off_cpu *off_cpu__new(struct session *session, struct error *error);
void off_cpu__free(struct off_cpu *off_cpu);

/*
 * The evsel of the weighed samples: a copy of the session's, with the same index, that has a period
 * field and reads no counters, whose changes would take the period's place. It lasts until
 * off_cpu__free().
 */
const struct evsel *off_cpu__event(const struct off_cpu *off_cpu);

/* Lets a switch that reads counters also pass as it is, for the other events of its group. */
void off_cpu__keep_counters(struct off_cpu *off_cpu);

/*
 * Like session__next(), but a record lasts only until the next call. At the end it adds its doubts
 * to the session's notices, or sets the session's failure if no wait could be measured.
 */
bool off_cpu__next(void *off_cpu, struct record *record);

/* Makes `copy` an event like `evsel` whose samples have a period field. It must not move. */
void evsel__copy_with_period(struct evsel *copy, const struct evsel *evsel);
