/*
 * Cuts an input into records, and finds the way back to them after a damaged stretch. What comes
 * out is whole, has its type's fields and, if the kernel wrote it, belongs to an event.
 */
#pragma once

#include "util/format/record.h"
#include "util/session/damage.h"
#include "util/session/input.h"

struct framing {
	const struct evlist *evlist;
	struct damage *damage;
	bool swap;
};

/* Whether a header could be a record's at all. simpleperf's types start at 32768. */
static inline bool framing__is_plausible(const struct record *record)
{
	return record->size >= RECORD_HEADER_SIZE && record->type - 1 < 0xffff;
}

/*
 * The usual case: a whole sample, and a plausible header after it. Takes nothing from the input,
 * and leaves every other case to framing__next().
 */
static inline bool framing__peek_sample(const struct framing *framing, const u8 *at, const u8 *end,
					struct record *record)
{
	struct record following;

	if (end - at < 2 * RECORD_HEADER_SIZE)
		return false;
	record__read_header(record, at, framing->swap);
	if (record->type != RECORD_SAMPLE || record->size < RECORD_HEADER_SIZE ||
	    end - at < record->size + RECORD_HEADER_SIZE)
		return false;
	record__read_header(&following, at + record->size, framing->swap);
	return framing__is_plausible(&following) && record__identify(record, framing->evlist);
}

/* Takes the next record. False if the input has no whole one left; a part of one stays at hand. */
bool framing__next(const struct framing *framing, struct input *input, struct record *record);
