/* Records by the row, for a consumer that would spend its time in session__next(). */
#pragma once

#include "util/session/session.h"

/*
 * Delivers the next records at once if they make a row, which lasts as they would. Otherwise it
 * returns false, and session__next() has what comes next. In file order a row has only samples
 * whose fields fit them. A sorted one is not checked for that.
 */
bool session__next_row(struct session *session, struct sample_row *row);

/* Takes a row's first record off `*rest`. */
static ALWAYS_INLINE bool session__next_in_row(const struct session *session, struct bytes *rest,
					       struct record *record)
{
	if (!order__reread(&session->order, rest->data, rest->data + rest->size, record))
		return false;
	rest->data += record->size;
	rest->size -= record->size;
	return true;
}

/* For rows of other records of one kind and size. Call these right after one was delivered. */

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
