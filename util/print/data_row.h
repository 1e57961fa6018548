/* One sample as data: the columns of script --json and --csv, and how each value is written. */
#pragma once

#include "util/base/escape.h"
#include "util/print/fields.h"
#include "util/replay/batch.h"
#include "util/trace/trace.h"

#define FRAME_FIELDS (SHOW_IP | SHOW_SYM | SHOW_SYMOFF | SHOW_DSO | SHOW_DSOFF | SHOW_SRCLINE)

/* A tracepoint's field, with what is the same in every sample. */
struct payload_field {
	const struct trace_field *field;
	struct text key;
	bool is_address;
};

struct data_row {
	const struct session *session;
	struct resolver *resolver;
	const struct replay_item *item; /* its note is the cgroup's path */
	const struct sample *sample;
	const struct text *event, *comm;     /* ready to print */
	const struct payload_field *payload; /* array */
	u64 fields;
	bool is_csv, inlines;
	struct site *site;  /* of the sampled address */
	struct stack stack; /* at least that */
};

struct data_column {
	const char *name;
	u64 shown_by; /* any of these fields; 0 for a column that -F cannot name */
	u64 needs;    /* one of these sample bits, if any */
	enum {
		COLUMN_PLAIN,
		COLUMN_ALWAYS, /* null if it was not recorded */
		COLUMN_NESTED, /* JSON, which CSV has to quote */
	} kind;
	void (*put)(const struct data_row *row, struct text *out);
};

/* Ends with a null name. */
extern const struct data_column data_columns[];

/* `string` may be NULL. */
void data_row__put_string(const struct data_row *row, const char *string, struct text *out);

static inline void put_json_hex(struct text *out, u64 value)
{
	char *at = put_hex(mempcpy(text__reserve(out, NUMBER_ROOM), "\"0x", 3), value, 0);

	*at++ = '"';
	text__advance_to(out, at);
}

/* JSON has no control characters, so this is all that it needs inside a CSV cell's quotes. */
void double_quotes(struct text *text, size_t start);

/* In data_frames.c. */
void data_row__put_symbol(const struct data_row *row, struct text *out);
void data_row__put_dso(const struct data_row *row, struct text *out);
void data_row__put_frames(const struct data_row *row, struct text *out);
void data_row__put_branches(const struct data_row *row, struct text *out);

/* In data_payload.c. */
struct payload_field *payload_fields__new(const struct trace_event *event);
void payload_fields__free(struct payload_field *fields);
void data_row__put_trace(const struct data_row *row, struct text *out);
void data_row__put_raw(const struct data_row *row, struct text *out);
