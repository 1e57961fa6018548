/*
 * perf opens no file that has a tracepoint without a format. These formats stand in for lost ones,
 * and describe nothing but the first field that all tracepoints share.
 */
#pragma once

#include "util/trace/trace.h"

/* Appends tracing data with such a format for each id. */
void tracing_data__write_placeholders(const u64 *ids, size_t count, bool swap, struct text *out);
bool trace_event__is_placeholder(const struct trace_event *event);
