#include "util/session/reader.h"

void reader__init(struct reader *reader, const struct framing *framing, struct blocks *blocks,
		  const char *part)
{
	*reader = (struct reader){ .current = &reader->plain, .framing = framing };
	input__init_zstd(&reader->unpacked, blocks, part);
}

static bool is_chunk(const struct record *record)
{
	return record->type == RECORD_COMPRESSED || record->type == RECORD_COMPRESSED2;
}

static void start_chunk(struct reader *reader, const struct record *record)
{
	struct damage *damage = reader->framing->damage;
	u64 offset = input__offset(&reader->plain) - record->size;
	struct cursor body = record__body(record);
	u64 size = record->type == RECORD_COMPRESSED2 ? cursor__u64(&body) : cursor__left(&body);
	struct bytes chunk = cursor__bytes(&body, size);

	if (body.failed && !reader->chunks_lost)
		damage__add(damage, reader->plain.part, offset, 0,
			    "a compressed record with an impossible size");
	/* Damage since the last chunk may have swallowed one, and the rest would decode wrongly. */
	if (body.failed ||
	    (reader->saw_compressed && damage->places != reader->damage_at_last_chunk))
		reader->chunks_lost = true;
	reader->saw_compressed = true;
	if (reader->chunks_lost) {
		damage->bytes_lost += record->size;
		return;
	}
	input__feed(&reader->unpacked, chunk, offset);
	reader->current = &reader->unpacked;
}

static void end_chunk(struct reader *reader)
{
	struct input *unpacked = &reader->unpacked;
	struct damage *damage = reader->framing->damage;

	if (unpacked->failure[0]) {
		damage__add(damage, unpacked->part, input__offset(unpacked), unpacked->chunk.size,
			    "%s", unpacked->failure);
		reader->chunks_lost = true;
	}
	reader->damage_at_last_chunk = damage->places;
	reader->current = &reader->plain;
}

static void account_for_end(struct reader *reader)
{
	struct damage *damage = reader->framing->damage;
	struct input *plain = &reader->plain;
	size_t partial = input__at_hand(plain);

	if (!reader->chunks_lost)
		partial += input__at_hand(&reader->unpacked);
	if (plain->failure[0])
		damage__add(damage, plain->part, plain->end_offset, partial, "%s", plain->failure);
	else if (reader->missing_bytes) /* counted when the file was opened */
		damage->bytes_lost += partial;
	else if (partial && !reader->may_end_midway)
		damage__add(damage, plain->part, input__offset(plain), partial,
			    "the data ends in the middle of a record");
}

bool reader__next(struct reader *reader, struct record *record)
{
	for (;;) {
		bool in_chunk = reader->current == &reader->unpacked;

		if (framing__next(reader->framing, reader->current, record)) {
			if (!is_chunk(record))
				return true;
			if (in_chunk)
				damage__add(reader->framing->damage, reader->plain.part,
					    input__offset(reader->current), record->size,
					    "a compressed record inside another");
			else
				start_chunk(reader, record);
		} else if (in_chunk) {
			end_chunk(reader);
		} else {
			account_for_end(reader);
			return false;
		}
	}
}

void reader__release(struct reader *reader)
{
	input__release(&reader->plain);
	input__release(&reader->unpacked);
}
