#include "util/print/record_dump.h"

#include "util/base/escape.h"
#include "util/base/file.h"
#include "util/print/record_text.h"

#define WRITE_SIZE (256 * KIB)

static void put_prefixed(struct text *out, u64 word)
{
	text__string(out, " 0x");
	text__hex(out, word, 0);
}

static void put_words(struct text *out, const struct words *words)
{
	for (size_t i = 0; i < words->count; i++)
		put_prefixed(out, words__at(words, i));
}

static void put_bytes(struct text *out, struct bytes bytes)
{
	text__char(out, ' ');
	for (size_t i = 0; i < bytes.size; i++)
		text__advance_to(out,
				 put_hex_digits(text__reserve(out, NUMBER_ROOM), bytes.data[i], 2));
}

static void put_branches(struct text *out, const struct sample *sample)
{
	for (size_t i = 0; i < sample__branch_count(sample); i++) {
		struct branch branch = sample__branch(sample, i);

		text__printf(out, " %#" PRIx64 "/%#" PRIx64 "/%#" PRIx64, branch.from, branch.to,
			     branch.flags);
	}
	put_words(out, &sample->branch_counters);
}

static void put_sample_field(struct text *out, const struct sample *sample,
			     const struct sample_field *field)
{
	const u64 addresses =
		SAMPLE_IP | SAMPLE_ADDR | SAMPLE_PHYS_ADDR | SAMPLE_DATA_SRC | SAMPLE_TRANSACTION;
	const void *member = (const u8 *)sample + field->member;

	text__string(out, "\n  ");
	text__string(out, field->name);
	text__char(out, ':');
	switch (field->kind) {
	case FIELD_WORD:
		if (field->bit & addresses) {
			put_prefixed(out, *(const u64 *)member);
		} else {
			text__char(out, ' ');
			text__decimal(out, *(const u64 *)member, 0);
		}
		break;
	case FIELD_PAIR:
		text__char(out, ' ');
		text__signed(out, *(const s32 *)member, 0);
		if (field->bit == SAMPLE_TID) {
			text__char(out, '/');
			text__signed(out, sample->tid, 0);
		}
		break;
	case FIELD_READ:
	case FIELD_CALLCHAIN:
		put_words(out, member);
		break;
	case FIELD_RAW:
		put_bytes(out, sample->raw);
		break;
	case FIELD_BRANCHES:
		put_branches(out, sample);
		break;
	case FIELD_REGISTERS:
		text__printf(out, " ABI %" PRIu64, ((const struct registers *)member)->abi);
		put_words(out, &((const struct registers *)member)->values);
		break;
	case FIELD_STACK:
		text__printf(out, " %zu of %u bytes", sample->stack.size, sample->stack_capacity);
		break;
	case FIELD_WEIGHT_STRUCT:
		text__printf(out, " %" PRIu64 " %u %u", sample->weight, sample->latencies[0],
			     sample->latencies[1]);
		break;
	case FIELD_AUX:
		text__printf(out, " %zu bytes", sample->aux.size);
		break;
	}
}

static void put_sample_fields(struct text *out, const struct sample *sample, u64 sample_type)
{
	for (const struct sample_field *field = sample_fields;
	     field < sample_fields + SAMPLE_FIELD_COUNT; field++)
		if (sample_type & field->bit)
			put_sample_field(out, sample, field);
}

/* For the types that have no text of their own. */
static void put_layout_fields(struct text *out, const struct record *record)
{
	const struct record_layout *layout = record_layout__of(record->type);
	struct cursor body = record__body(record);

	for (size_t i = 0; layout && layout->fields[i].name; i++) {
		const struct record_field *field = &layout->fields[i];

		text__printf(out, "\n  %s:", field->name);
		if (field->size > sizeof(u64)) {
			put_bytes(out, cursor__bytes(&body, field->size));
			continue;
		}
		text__char(out, ' ');
		if (field->size == RECORD_STRING)
			escape__terminal_string(out, cursor__string(&body));
		else
			text__decimal(out, cursor__uint(&body, field->size), 0);
	}
}

static void put_record(struct session *session, const struct record *record, struct text *out)
{
	struct place place = session__place(session, record->data);
	const struct evsel *evsel = record->evsel;
	struct sample sample;

	escape__terminal_string(out, place.part);
	text__printf(out, "%s%#" PRIx64 "%s [%#x] misc %#x: ", *place.part ? ":" : "", place.offset,
		     place.is_decompressed ? "z" : "", record->size, record->misc);
	if (!record_text__print(record, (struct bytes){ 0 }, out))
		put_layout_fields(out, record);
	if (record->type == RECORD_SAMPLE) {
		text__char(out, ' ');
		escape__terminal_string(out, evsel->name);
		if (sample__parse(&sample, &evsel->layout, record__bytes(record)))
			put_sample_fields(out, &sample, evsel->attr.sample_type);
		else
			session__reject_sample(session, record__bytes(record));
	} else if (evsel && evsel->layout.trailer_count) {
		sample__parse_trailer(&sample, &evsel->layout, record__bytes(record));
		put_sample_fields(out, &sample,
				  evsel->attr.sample_type &
					  (SAMPLE_TRAILER_BITS | SAMPLE_IDENTIFIER));
	}
	text__char(out, '\n');
}

bool record_dump__run(struct session *session, int fd, struct error *error)
{
	AUTO_TEXT struct text out = { 0 };
	struct record record;
	bool more = true;

	session->in_file_order = true;
	while (more) {
		out.length = 0;
		while (out.length < WRITE_SIZE && (more = session__next(session, &record)))
			put_record(session, &record, &out);
		if (!file__write_all(fd, out.data, out.length))
			return error__set(error, "cannot write the output: %m");
	}
	return true;
}
