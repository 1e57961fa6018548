/*
 * Tracepoints: the formats in a recording's tracing data, their fields, and their text. Once
 * parsed, everything here may be used from any thread.
 */
#pragma once

#include "util/base/error.h"
#include "util/base/text.h"

struct tracing_data;
struct trace_event;

struct trace_field {
	const char *name;
	const char *type; /* as the format declares it */
	u32 offset, size;
	u32 element_size; /* of an array; the size otherwise */
	bool is_common;	  /* one of the common_* fields that start every payload */
	bool is_signed, is_pointer, is_string, is_array;
	bool is_dynamic;  /* __data_loc or __rel_loc: the field says where the value is */
	bool is_relative; /* __rel_loc */
	bool swap;	  /* payloads are not in the host's byte order */
};

/* `bytes` is the TRACING_DATA feature or the payload of its pipe record; it need not outlive this.
 */
struct tracing_data *tracing_data__parse(struct bytes bytes, struct error *error);
void tracing_data__free(struct tracing_data *data);
/* By an attr's config. NULL if the format is absent or unusable. */
const struct trace_event *tracing_data__event(const struct tracing_data *data, u64 id);

/* "sched:sched_switch" */
const char *trace_event__name(const struct trace_event *event);
/* In the format's order, the common ones first. */
const struct trace_field *trace_event__fields(const struct trace_event *event, size_t *count);
const struct trace_field *trace_event__field(const struct trace_event *event, const char *name);

/*
 * Each returns false if the value lies outside the payload or is not of that kind. A signed integer
 * is extended to 64 bits.
 */
bool trace_field__integer(const struct trace_field *field, struct bytes payload, u64 *value);
/* Up to the first NUL. */
bool trace_field__string(const struct trace_field *field, struct bytes payload,
			 struct bytes *value);
/* All of the value's bytes, wherever they are. */
bool trace_field__bytes(const struct trace_field *field, struct bytes payload, struct bytes *value);

/* Names a kernel address for %ps and %pS. `find` is called on the printing thread. */
struct trace_symbolizer {
	bool (*find)(void *context, u64 address, const char **name, u64 *start,
		     const char **module);
	void *context;
};

/* Appends the text of perf script's `trace` field, on one line and safe for a terminal. */
void trace_event__print(const struct trace_event *event, struct bytes payload,
			const struct trace_symbolizer *symbolizer, struct text *out);
