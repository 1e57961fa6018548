/*
 * For a consumer of long rows of records of one kind and size, which would spend most of its time
 * in session__next(). Only with `in_file_order`, and right after a record has been delivered.
 */
#pragma once

#include "util/session/session.h"

/* The bytes at hand after that record. They are unchecked, and may end anywhere. */
static inline struct bytes session__following(const struct session *session)
{
	const struct input *input = session->readers[session->current_reader].current;

	return (struct bytes){ input->at, input__at_hand(input) };
}

/* Passes over whole records, which the consumer has taken from those bytes. */
static inline void session__pass(struct session *session, size_t size)
{
	struct reader *reader = &session->readers[session->current_reader];

	reader->current->at += size;
	reader->turn_bytes += size;
}

/* Counts that record as damage. */
static inline void session__reject(struct session *session, const struct record *record,
				   const char *cause)
{
	const struct input *input = session->readers[session->current_reader].current;

	damage__add(&session->damage, input->part,
		    input__offset(input) - (input->kind == INPUT_ZSTD ? 0 : record->size),
		    record->size, "%s", cause);
}
