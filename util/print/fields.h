/* script's fields, and what -F makes of their defaults. */
#pragma once

#include "util/session/session.h"

#define SHOW_COMM BIT(0)
#define SHOW_PID BIT(1)
#define SHOW_TID BIT(2)
#define SHOW_CPU BIT(3)
#define SHOW_MISC BIT(4)
#define SHOW_TOD BIT(5)
#define SHOW_TIME BIT(6)
#define SHOW_PERIOD BIT(7)
#define SHOW_EVENT BIT(8)
#define SHOW_TRACE BIT(9)
#define SHOW_ADDR BIT(10)
#define SHOW_DATA_SRC BIT(11)
#define SHOW_WEIGHT BIT(12)
#define SHOW_INS_LAT BIT(13)
#define SHOW_RETIRE_LAT BIT(14)
#define SHOW_CGROUP BIT(15)
#define SHOW_IP BIT(16)
#define SHOW_SYM BIT(17)
#define SHOW_SYMOFF BIT(18)
#define SHOW_DSO BIT(19)
#define SHOW_DSOFF BIT(20)
#define SHOW_SRCLINE BIT(21)
#define SHOW_IREGS BIT(22)
#define SHOW_UREGS BIT(23)
#define SHOW_BRSTACK BIT(24)
#define SHOW_BRSTACKSYM BIT(25)
#define SHOW_BRSTACKOFF BIT(26)
#define SHOW_BRCNTR BIT(27)
#define SHOW_BPF_OUTPUT BIT(28)
#define SHOW_PHYS_ADDR BIT(29)
#define SHOW_DATA_PAGE_SIZE BIT(30)
#define SHOW_CODE_PAGE_SIZE BIT(31)

/* -F treats events by kind: an enum event_type, or one of these. */
enum {
	KIND_SYNTHESIZED = EVENT_FIXED_END,
	KIND_OTHER,
	KIND_COUNT
};

struct kind_fields {
	bool replaces_defaults;
	bool is_edited;
	u64 added, removed;
	u64 demanded; /* not having recorded one of these is an error */
};

/* A zeroed one stands for the defaults. */
struct field_choice {
	struct kind_fields kinds[KIND_COUNT];
};

/* Applies one -F: "[KIND:]a,b" or "[KIND:]+a,-b". */
bool field_choice__parse(struct field_choice *choice, const char *argument, struct error *error);
const struct kind_fields *field_choice__for(const struct field_choice *choice,
					    const struct session *session,
					    const struct evsel *evsel);

/*
 * The fields to show for each kind of event in the recording. As in perf, the first event of a
 * kind decides which fields count as recorded.
 */
struct shown_fields {
	u64 by_kind[KIND_COUNT];
	bool is_settled[KIND_COUNT];
};

/* `with_stacks` is false after -G. */
bool shown_fields__of(struct shown_fields *shown, const struct field_choice *choice,
		      const struct session *session, const struct evsel *evsel, bool with_stacks,
		      u64 *fields, struct error *error);
