/* Rewrites tracing data, and the payloads that it describes. */
#pragma once

#include "util/trace/trace.h"

bool tracing_data__is_big_endian(const struct tracing_data *data);

/* Appends `bytes` in the given order. The size does not change. */
bool tracing_data__convert(struct bytes bytes, bool big_endian, struct text *out,
			   struct error *error);

/* Appends `bytes` with an empty table of task names, which covers the whole machine. */
bool tracing_data__without_task_names(struct bytes bytes, struct text *out, struct error *error);

/*
 * Writes payload.size bytes to `swapped`, which must not overlap the payload. `event` comes from
 * the tracing data as it was before conversion.
 */
void trace_event__swap_payload(const struct trace_event *event, struct bytes payload, u8 *swapped);
