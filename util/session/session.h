/* A recording opened for reading: its events, its header features, and its records one by one. */
#pragma once

#include "util/arch.h"
#include "util/format/env.h"
#include "util/session/order.h"
#include "util/session/reader.h"
#include "util/session/source.h"

struct session_options {
	const char *path;	       /* "-" for standard input */
	const char *tracing_data_from; /* a recording that lends its tracepoint formats */
	/* Called now and then while records are read. `total` is 0 for a stream. Optional. */
	void (*on_progress)(u64 done, u64 total);
};

struct session {
	/* Known once the session is open. Later, a pipe can still add events and build ids. */
	const char *name; /* for messages */
	struct source source;
	struct env env;
	struct evlist evlist;
	const struct arch *arch;
	struct tracing_data *tracing_data; /* may be NULL; its bytes are env's TRACING_DATA */
	bool swap;
	bool is_stat;	    /* from perf stat record */
	bool is_unfinished; /* its recorder was killed, or is still running */

	/* The consumer may set these before it reads. */
	bool in_file_order;  /* no sorting by time */
	bool holds_records;  /* see session__mark() */
	bool copies_unknown; /* unknown records and AUX data are not skipped, so need no notice */
	struct input_hooks hooks;

	/* Results. Notices name the file; session__finish() completes them. */
	struct notices notices;
	struct damage damage;
	struct error failure; /* reading stopped, for this reason */

	struct session_options options;
	struct blocks blocks;
	struct framing framing;
	struct reader *readers; /* array */
	size_t readers_left, current_reader;
	struct order order;
	struct record round_marker; /* comes after the records that it releases */
	u64 preamble_end;	    /* header records before this offset were applied on opening */
	u64 total_bytes;
	struct u64_map unknown_records; /* type to count */
	u64 aux_bytes;
};

struct session *session__open(const struct session_options *options, struct error *error);
void session__close(struct session *session);

/*
 * Delivers every record but the compressed ones, which it unpacks, in perf's order unless
 * `in_file_order`. False at the end, or after a failure. The record's bytes last until the next
 * call, unless `holds_records`.
 */
bool session__next(struct session *session, struct record *record);

/* For a consumer that can do with less than perf's order. */
static inline void session__set_sample_order(struct session *session, enum sample_order order)
{
	session->order.sample_order = order;
}

/*
 * With `holds_records`, the bytes of all records delivered before a mark was taken stay until that
 * mark is released. Release marks in order.
 */
u64 session__mark(struct session *session);
void session__release_mark(struct session *session, u64 mark);

/* Where a delivered record that is still held comes from. */
struct place session__place(const struct session *session, const u8 *record);
/* Reports a delivered sample, still held, whose fields turned out to overrun it. */
void session__reject_sample(struct session *session, struct bytes record);

/* Adds the notices that sum up the reading. */
void session__finish(struct session *session);
