#include "util/session/framing.h"

/* The kernel's AUX buffers are far smaller. */
#define MAX_PAYLOAD ((u64)4096 * MIB - RECORD_MAX_SIZE - 1)

/*
 * A stack dump can hold what looks like a row of records. Only a row that is longer than any one
 * record, or that ends with the input, is certain to be the real one.
 */
#define CERTAIN_SPAN (RECORD_MAX_SIZE + 1)

/* What is wrong with a whole record, or NULL. */
static const char *find_fault(const struct framing *framing, struct record *record)
{
	if (!record__has_its_fields(record))
		return "a record too short for its fields";
	if (record->type >= RECORD_KERNEL_END || record__identify(record, framing->evlist))
		return NULL;
	return framing->evlist->evsels ? "a sample that fits no event"
				       : "a record before any event";
}

/* Whether a whole record is beyond doubt: of a known type, and a sample exactly filled. */
static bool is_sound(const struct framing *framing, struct record *record)
{
	struct sample sample;

	if (!record_layout__of(record->type) || find_fault(framing, record))
		return false;
	if (record->type == RECORD_FINISHED_ROUND || record->type == RECORD_FINISHED_INIT)
		return record->size == RECORD_HEADER_SIZE;
	if (record->type != RECORD_SAMPLE)
		return true;
	return sample__parse(&sample, &record->evsel->layout, record__bytes(record)) &&
	       (!sample.future.size || evsel__has(record->evsel, ~SAMPLE_KNOWN_BITS));
}

/* Whether a sound record's content confirms its size, so that stray bytes are unlikely to look like
 * it. */
static bool is_landmark(const struct record *record)
{
	size_t trailer_size =
		record->evsel ? sample_layout__trailer_size(&record->evsel->layout) : 0;

	return record->type == RECORD_SAMPLE || record->type == RECORD_COMPRESSED ||
	       record->type == RECORD_COMPRESSED2 ||
	       record->size == ALIGN_UP(record__fields_end(record), sizeof(u64)) + trailer_size;
}

/* How far sound records lead from the start of `bytes`. Sets `*certain` if that is far enough. */
static size_t follow_records(const struct framing *framing, struct bytes bytes, bool *certain)
{
	size_t span = 0, count = 0;
	struct record record;

	for (; span < CERTAIN_SPAN && bytes.size - span >= RECORD_HEADER_SIZE; count++) {
		record__read_header(&record, bytes.data + span, framing->swap);
		*certain = false;
		if (!framing__is_plausible(&record) || !record_layout__of(record.type))
			return span;
		if (record.size > bytes.size - span)
			break;
		if (!is_sound(framing, &record) || (!count && !is_landmark(&record)) ||
		    record__claimed_payload(&record) > MAX_PAYLOAD)
			return span;
		span = MIN(span + record.size + record__claimed_payload(&record), bytes.size);
	}
	/* A row that ends in a cut record needs a little more to go on. */
	*certain = span >= CERTAIN_SPAN || span == bytes.size || count > 2;
	return span;
}

/* Skips to where records certainly resume, or to the end. Returns the number of bytes skipped. */
static u64 resynchronize(const struct framing *framing, struct input *input)
{
	u64 skipped = 0;
	size_t step = 1;
	bool certain = false;

	while (!certain && input__at_hand(input)) {
		input->at += step;
		skipped += step;
		input__need(input, 2 * CERTAIN_SPAN + RECORD_HEADER_SIZE);
		/* A row that failed fails from each of its records, so go on from its end. */
		step = follow_records(framing, (struct bytes){ input->at, input__at_hand(input) },
				      &certain)
			       ?: 1;
	}
	return skipped;
}

static void skip_damage(const struct framing *framing, struct input *input, const char *cause)
{
	u64 offset = input__offset(input);

	damage__add(framing->damage, input->part, offset, resynchronize(framing, input), "%s",
		    cause);
}

/*
 * Damage shows only at the next header, but may have begun in the record before it: in its size,
 * or as zeros that run on from inside it.
 */
static bool damage_begins_inside(const struct framing *framing, const struct input *input,
				 struct record *record)
{
	size_t size = record->size + record->payload_size;
	const u8 *end = record->data + size;
	struct record following;

	if (input__at_hand(input) < size + RECORD_HEADER_SIZE)
		return false;
	record__read_header(&following, end, framing->swap);
	if (framing__is_plausible(&following))
		return false;
	/* Lost disk blocks start at a word, so in an aligned file they take the last one whole. */
	bool ends_with_zeros = (input__offset(input) + size) % sizeof(u64)
				       ? !end[-1]
				       : !load_u64(end - sizeof(u64), false);

	return !is_sound(framing, record) || (ends_with_zeros && !load_u64(end, false));
}

/* A record that seems to be cut short may only have a damaged size, with sound records after it. */
static bool records_resume(const struct framing *framing, struct input *input,
			   const struct record *cut)
{
	if (input->kind == INPUT_ZSTD) /* the rest comes with the next chunk */
		return false;
	if (cut->type == RECORD_SAMPLE && evlist__sample_type(framing->evlist) & SAMPLE_STACK_USER)
		return false; /* what follows is probably its stack dump */

	struct input ahead = *input;

	for (ahead.at++; input__at_hand(&ahead) >= RECORD_HEADER_SIZE; ahead.at++) {
		bool certain = false;
		size_t span = follow_records(
			framing, (struct bytes){ ahead.at, input__at_hand(&ahead) }, &certain);

		if (certain && span > RECORD_HEADER_SIZE)
			return true;
		ahead.at += span ? span - 1 : 0;
	}
	return false;
}

/* Brings the record whose header is at hand to hand, and the next header if that costs no wait. */
static bool need_whole(const struct framing *framing, struct input *input, struct record *record)
{
	size_t lookahead = input->kind == INPUT_MAPPED ? RECORD_HEADER_SIZE : 0;
	u64 size = record->size;

	for (int part = 0; part < 2; part++) { /* the record, and then its payload */
		input__need(input, size + lookahead);
		if (input__at_hand(input) < size)
			return false;
		record__read_header(record, input->at, framing->swap);
		record->payload_size = MIN(record__claimed_payload(record), MAX_PAYLOAD);
		size = record->size + record->payload_size;
	}
	return true;
}

bool framing__next(const struct framing *framing, struct input *input, struct record *record)
{
	while (input__need(input, RECORD_HEADER_SIZE)) {
		const char *fault;

		record__read_header(record, input->at, framing->swap);
		if (!framing__is_plausible(record)) {
			skip_damage(framing, input, "an impossible record header");
		} else if (!need_whole(framing, input, record)) {
			if (!records_resume(framing, input, record))
				return false;
			skip_damage(framing, input, "a record with an impossible size");
		} else if (damage_begins_inside(framing, input, record)) {
			skip_damage(framing, input,
				    "a record that runs into bytes that are no records");
		} else if ((fault = find_fault(framing, record))) {
			damage__add(framing->damage, input->part, input__offset(input),
				    record->size, "%s", fault);
			input->at += record->size;
		} else {
			input->at += record->size + record->payload_size;
			return true;
		}
	}
	return false;
}
