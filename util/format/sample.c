#include "util/format/sample.h"

#include "util/base/cursor.h"

#define ROW(bit, name, kind, member)                                              \
	{                                                                         \
		SAMPLE_##bit, name, FIELD_##kind, offsetof(struct sample, member) \
	}

const struct sample_field sample_fields[SAMPLE_FIELD_COUNT] = {
	ROW(IDENTIFIER, "identifier", WORD, id),
	ROW(IP, "ip", WORD, ip),
	ROW(TID, "tid", PAIR, pid),
	ROW(TIME, "time", WORD, time),
	ROW(ADDR, "addr", WORD, addr),
	ROW(ID, "id", WORD, id),
	ROW(STREAM_ID, "stream_id", WORD, stream_id),
	ROW(CPU, "cpu", PAIR, cpu),
	ROW(PERIOD, "period", WORD, period),
	ROW(READ, "read", READ, read),
	ROW(CALLCHAIN, "callchain", CALLCHAIN, callchain),
	ROW(RAW, "raw", RAW, raw),
	ROW(BRANCH_STACK, "branch_stack", BRANCHES, branches),
	ROW(REGS_USER, "regs_user", REGISTERS, user_registers),
	ROW(STACK_USER, "stack_user", STACK, stack),
	ROW(WEIGHT, "weight", WORD, weight),
	ROW(WEIGHT_STRUCT, "weight_struct", WEIGHT_STRUCT, weight),
	ROW(DATA_SRC, "data_src", WORD, data_src),
	ROW(TRANSACTION, "transaction", WORD, transaction),
	ROW(REGS_INTR, "regs_intr", REGISTERS, interrupt_registers),
	ROW(PHYS_ADDR, "phys_addr", WORD, phys_addr),
	ROW(CGROUP, "cgroup", WORD, cgroup),
	ROW(DATA_PAGE_SIZE, "data_page_size", WORD, data_page_size),
	ROW(CODE_PAGE_SIZE, "code_page_size", WORD, code_page_size),
	ROW(AUX, "aux", AUX, aux),
};

/* The rows before READ, which are at the same place in all of an event's samples. */
#define LEADING_ROWS 9

static u16 size_of_words(u64 fields)
{
	return __builtin_popcountll(fields) * sizeof(u64);
}

/* Of the first of the leading rows that has one of `bits`. */
static u16 offset_of(u64 fields, u64 bits)
{
	u64 earlier = 0;

	for (const struct sample_field *row = sample_fields; row < sample_fields + LEADING_ROWS;
	     earlier |= row++->bit)
		if (row->bit & fields & bits)
			return RECORD_HEADER_SIZE + size_of_words(fields & earlier);
	return 0;
}

static u16 distance_from_end(u64 trailer_fields, u64 bit)
{
	u16 offset = offset_of(trailer_fields & SAMPLE_TRAILER_BITS, bit);

	return offset ? RECORD_HEADER_SIZE + size_of_words(trailer_fields) - offset : 0;
}

void sample_layout__init(struct sample_layout *layout, const struct attr *attr, bool swap)
{
	u64 fields = attr->sample_type & SAMPLE_KNOWN_BITS;
	u64 trailer = attr->flags & ATTR_SAMPLE_ID_ALL
			      ? fields & (SAMPLE_TRAILER_BITS | SAMPLE_IDENTIFIER)
			      : 0;

	if (fields & SAMPLE_WEIGHT_STRUCT) /* the two share one word */
		fields &= ~SAMPLE_WEIGHT;
	*layout = (struct sample_layout){
		.attr = attr,
		.fields = fields,
		.trailer_fields = trailer,
		.swap = swap,
		.trailer_count = __builtin_popcountll(trailer),
		.least_size = RECORD_HEADER_SIZE + size_of_words(fields),
		.id_at = offset_of(fields, SAMPLE_IDENTIFIER | SAMPLE_ID),
		.ip_at = offset_of(fields, SAMPLE_IP),
		.tid_at = offset_of(fields, SAMPLE_TID),
		.time_at = offset_of(fields, SAMPLE_TIME),
		.cpu_at = offset_of(fields, SAMPLE_CPU),
		.period_at = offset_of(fields, SAMPLE_PERIOD),
		.id_from_end = trailer & SAMPLE_IDENTIFIER ? sizeof(u64)
							   : distance_from_end(trailer, SAMPLE_ID),
		.time_from_end = distance_from_end(trailer, SAMPLE_TIME),
	};
}

/* Where an encoder writes. */
struct sink {
	struct text *out;
	bool swap;
};

static void put_word(struct sink *sink, u64 word)
{
	text__binary(sink->out, word, sizeof(word), sink->swap);
}

static ALWAYS_INLINE struct words take_words(struct cursor *cursor, u64 count)
{
	if (!cursor__holds(cursor, count, sizeof(u64)))
		count = 0;
	return (struct words){ cursor__bytes(cursor, count * sizeof(u64)).data, count,
			       cursor->swap };
}

static void put_words(struct sink *sink, const struct words *words)
{
	if (words->swap == sink->swap)
		text__append(sink->out, words->data, words->count * sizeof(u64));
	else
		for (size_t i = 0; i < words->count; i++)
			put_word(sink, words__at(words, i));
}

static ALWAYS_INLINE u64 load_pair(const u8 *from, bool swap)
{
	u64 word = load_u64(from, swap);

	/* Swapping a pair as one word has also exchanged its halves. */
	return swap ? word << 32 | word >> 32 : word;
}

static void put_pair(struct sink *sink, const u32 *pair)
{
	text__binary(sink->out, pair[0], sizeof(u32), sink->swap);
	text__binary(sink->out, pair[1], sizeof(u32), sink->swap);
}

static size_t time_words(u64 read_format)
{
	return !!(read_format & READ_TIME_ENABLED) + !!(read_format & READ_TIME_RUNNING);
}

static size_t counter_words(u64 read_format)
{
	return 1 + !!(read_format & READ_ID) + !!(read_format & READ_LOST);
}

static ALWAYS_INLINE struct words take_read(struct cursor *cursor, u64 read_format)
{
	struct cursor ahead = *cursor;
	bool is_group = read_format & READ_GROUP;
	u64 counters = is_group ? cursor__u64(&ahead) : 1;

	return take_words(cursor,
			  is_group + time_words(read_format) +
				  MIN(counters, RECORD_MAX_SIZE) * counter_words(read_format));
}

static void put_raw(struct sink *sink, struct bytes raw)
{
	size_t padded = ALIGN_UP(raw.size + sizeof(u32), sizeof(u64)) - sizeof(u32);

	text__binary(sink->out, padded, sizeof(u32), sink->swap);
	text__append(sink->out, raw.data, raw.size);
	text__repeat(sink->out, '\0', padded - raw.size);
}

static ALWAYS_INLINE void take_branches(struct cursor *cursor, struct sample *sample,
					u64 branch_type)
{
	u64 count = cursor__u64(cursor);

	sample->branch_hw_index = branch_type & BRANCH_HW_INDEX ? cursor__u64(cursor) : 0;
	sample->branches = take_words(cursor, MIN(count, RECORD_MAX_SIZE) * WORDS_PER_BRANCH);
	sample->branch_counters = take_words(cursor, branch_type & BRANCH_COUNTERS ? count : 0);
}

static void put_branches(struct sink *sink, const struct sample *sample, u64 branch_type)
{
	bool big_endian = sink->swap != HOST_IS_BIG_ENDIAN;

	put_word(sink, sample__branch_count(sample));
	if (branch_type & BRANCH_HW_INDEX)
		put_word(sink, sample->branch_hw_index);
	for (size_t i = 0; i < sample__branch_count(sample); i++) {
		struct branch branch = sample__branch(sample, i);

		put_word(sink, branch.from);
		put_word(sink, branch.to);
		put_word(sink,
			 big_endian ? branch_flags__mirror(branch.flags, true) : branch.flags);
	}
	if (branch_type & BRANCH_COUNTERS)
		put_words(sink, &sample->branch_counters);
}

static ALWAYS_INLINE void take_registers(struct cursor *cursor, struct registers *registers,
					 u64 mask)
{
	registers->abi = cursor__u64(cursor);
	registers->values = take_words(cursor, registers->abi ? __builtin_popcountll(mask) : 0);
}

static void put_registers(struct sink *sink, const struct registers *registers)
{
	put_word(sink, registers->abi);
	put_words(sink, &registers->values);
}

static ALWAYS_INLINE void take_stack(struct cursor *cursor, struct sample *sample)
{
	sample->stack = cursor__bytes(cursor, cursor__u64(cursor));
	sample->stack_capacity = sample->stack.size;
	if (!sample->stack_capacity)
		return;

	u64 filled = cursor__u64(cursor);

	if (filled > sample->stack_capacity)
		cursor__fail(cursor);
	else
		sample->stack.size = filled;
}

/* The unfilled part of a dump is stale ring-buffer content, and becomes zeros. */
static void put_stack(struct sink *sink, const struct sample *sample)
{
	put_word(sink, sample->stack_capacity);
	if (!sample->stack_capacity)
		return;
	text__append(sink->out, sample->stack.data, sample->stack.size);
	text__repeat(sink->out, '\0', sample->stack_capacity - sample->stack.size);
	put_word(sink, sample->stack.size);
}

static ALWAYS_INLINE void take_weight_struct(struct cursor *cursor, struct sample *sample)
{
	u64 word = cursor__u64(cursor);

	sample->weight = (u32)word;
	sample->latencies[0] = word >> 32;
	sample->latencies[1] = word >> 48;
}

static void put_weight_struct(struct sink *sink, const struct sample *sample)
{
	put_word(sink, (u32)sample->weight | (u64)sample->latencies[0] << 32 |
			       (u64)sample->latencies[1] << 48);
}

/* The caller has checked that the record holds it. */
static ALWAYS_INLINE void take_leading_field(struct cursor *cursor, struct sample *sample,
					     const struct sample_field *row)
{
	u64 word = row->kind == FIELD_PAIR ? load_pair(cursor->at, cursor->swap)
					   : load_u64(cursor->at, cursor->swap);

	memcpy((u8 *)sample + row->member, &word, sizeof(word));
	cursor->at += sizeof(word);
}

static ALWAYS_INLINE void take_later_field(struct cursor *cursor, struct sample *sample,
					   const struct sample_field *row, const struct attr *attr)
{
	void *member = (u8 *)sample + row->member;

	switch (row->kind) {
	case FIELD_WORD:
	case FIELD_PAIR: /* there is none this late */
		*(u64 *)member = cursor__u64(cursor);
		break;
	case FIELD_READ:
		sample->read = take_read(cursor, attr->read_format);
		break;
	case FIELD_CALLCHAIN:
		sample->callchain = take_words(cursor, cursor__u64(cursor));
		break;
	case FIELD_RAW:
		sample->raw = cursor__bytes(cursor, cursor__u32(cursor));
		break;
	case FIELD_BRANCHES:
		take_branches(cursor, sample, attr->branch_sample_type);
		break;
	case FIELD_REGISTERS:
		take_registers(cursor, member,
			       member == &sample->user_registers ? attr->sample_regs_user
								 : attr->sample_regs_intr);
		break;
	case FIELD_STACK:
		take_stack(cursor, sample);
		break;
	case FIELD_WEIGHT_STRUCT:
		take_weight_struct(cursor, sample);
		break;
	case FIELD_AUX:
		sample->aux = cursor__bytes(cursor, cursor__u64(cursor));
		break;
	}
}

static ALWAYS_INLINE void put_field(struct sink *sink, const struct sample *sample,
				    const struct sample_field *row, const struct attr *attr)
{
	const void *member = (const u8 *)sample + row->member;

	switch (row->kind) {
	case FIELD_WORD:
		put_word(sink, *(const u64 *)member);
		break;
	case FIELD_PAIR:
		put_pair(sink, member);
		break;
	case FIELD_READ:
		put_words(sink, &sample->read);
		break;
	case FIELD_CALLCHAIN:
		put_word(sink, sample->callchain.count);
		put_words(sink, &sample->callchain);
		break;
	case FIELD_RAW:
		put_raw(sink, sample->raw);
		break;
	case FIELD_BRANCHES:
		put_branches(sink, sample, attr->branch_sample_type);
		break;
	case FIELD_REGISTERS:
		put_registers(sink, member);
		break;
	case FIELD_STACK:
		put_stack(sink, sample);
		break;
	case FIELD_WEIGHT_STRUCT:
		put_weight_struct(sink, sample);
		break;
	case FIELD_AUX:
		put_word(sink, sample->aux.size);
		text__append(sink->out, sample->aux.data, sample->aux.size);
		break;
	}
}

void sample__clear(struct sample *sample)
{
	*sample = (struct sample){
		.pid = -1, .tid = -1, .cpu = -1, .data_src = DATA_SRC_NOT_AVAILABLE
	};
}

/* Unrolled, a walk down the constant table becomes one test and one decoder for each row. */
static ALWAYS_INLINE void take_fields(struct cursor *cursor, struct sample *sample, u64 fields,
				      const struct attr *attr)
{
#pragma GCC unroll 32
	for (size_t i = 0; i < SAMPLE_FIELD_COUNT; i++) {
		const struct sample_field *row = &sample_fields[i];

		if (!(fields & row->bit))
			continue;
		if (i < LEADING_ROWS)
			take_leading_field(cursor, sample, row);
		else
			take_later_field(cursor, sample, row, attr);
		if (!(fields &= ~row->bit))
			break;
	}
}

static ALWAYS_INLINE void take_header(struct sample *sample, const struct attr *attr,
				      struct bytes record, bool swap)
{
	sample->misc = load_u16(record.data + sizeof(u32), swap);
	sample->period = attr->sample_period;
}

static ALWAYS_INLINE bool take_sample(struct sample *sample, const struct sample_layout *layout,
				      struct bytes record, bool swap)
{
	struct cursor cursor = { record.data + RECORD_HEADER_SIZE, record.data + record.size, swap,
				 false };

	if (unlikely(record.size < layout->least_size))
		return false;
	take_header(sample, layout->attr, record, swap);
	take_fields(&cursor, sample, layout->fields, layout->attr);
	sample->future = (struct bytes){ cursor.at, cursor__left(&cursor) };
	return !cursor.failed;
}

__attribute__((flatten)) bool
sample__parse_over(struct sample *sample, const struct sample_layout *layout, struct bytes record)
{
	return unlikely(layout->swap) ? take_sample(sample, layout, record, true)
				      : take_sample(sample, layout, record, false);
}

__attribute__((flatten)) bool sample__fits(const struct sample_layout *layout, struct bytes record)
{
	struct sample unused;

	return take_sample(&unused, layout, record, layout->swap);
}

void sample__parse_trailer(struct sample *sample, const struct sample_layout *layout,
			   struct bytes record)
{
	size_t size = sample_layout__trailer_size(layout);

	sample__clear(sample);
	take_header(sample, layout->attr, record, layout->swap);
	if (size > record.size - RECORD_HEADER_SIZE)
		return;

	struct cursor cursor = cursor__over(
		(struct bytes){ record.data + record.size - size, size }, layout->swap);

	take_fields(&cursor, sample, layout->trailer_fields & SAMPLE_TRAILER_BITS, layout->attr);
	take_fields(&cursor, sample, layout->trailer_fields & SAMPLE_IDENTIFIER, layout->attr);
}

static void put_fields(struct sink *sink, const struct sample *sample, u64 fields,
		       const struct attr *attr)
{
#pragma GCC unroll 32
	for (size_t i = 0; i < SAMPLE_FIELD_COUNT; i++)
		if (fields & sample_fields[i].bit)
			put_field(sink, sample, &sample_fields[i], attr);
}

bool sample__synthesize(const struct sample *sample, const struct sample_layout *layout,
			struct text *out)
{
	struct sink sink = { out, layout->swap };
	size_t start = out->length;

	text__binary(out, RECORD_SAMPLE, sizeof(u32), sink.swap);
	text__binary(out, sample->misc, sizeof(u16), sink.swap);
	text__binary(out, 0, sizeof(u16), sink.swap);
	put_fields(&sink, sample, layout->fields, layout->attr);
	text__append(out, sample->future.data, sample->future.size);

	size_t size = out->length - start;

	if (size > RECORD_MAX_SIZE) {
		out->length = start;
		return false;
	}
	store_u16(out->data + start + RECORD_HEADER_SIZE - sizeof(u16), size, sink.swap);
	return true;
}

void sample__synthesize_trailer(const struct sample *sample, const struct sample_layout *layout,
				struct text *out)
{
	struct sink sink = { out, layout->swap };

	put_fields(&sink, sample, layout->trailer_fields & SAMPLE_TRAILER_BITS, layout->attr);
	put_fields(&sink, sample, layout->trailer_fields & SAMPLE_IDENTIFIER, layout->attr);
}

void sample__unpack_off_cpu(struct sample *sample, bool swap)
{
	struct cursor cursor = cursor__over(sample->raw, swap);
	struct sample unpacked = *sample;

	unpacked.pid = cursor__u32(&cursor);
	unpacked.tid = cursor__u32(&cursor);
	unpacked.period = cursor__u64(&cursor);
	unpacked.callchain = take_words(&cursor, cursor__u64(&cursor));
	unpacked.cgroup = cursor__u64(&cursor);
	if (unpacked.callchain.count > 1) /* the first entry is a marker */
		unpacked.ip = words__at(&unpacked.callchain, 1);
	if (!cursor.failed)
		*sample = unpacked;
}

size_t sample__counter_count(const struct sample *sample, u64 read_format)
{
	if (!sample->read.count)
		return 0;
	return read_format & READ_GROUP ? words__at(&sample->read, 0) : 1;
}

struct counter_value sample__counter(const struct sample *sample, u64 read_format, size_t index)
{
	const struct words *words = &sample->read;
	struct counter_value counter = { 0 };
	size_t at = 1; /* after a group's count, or a single counter's value */

	if (read_format & READ_TIME_ENABLED)
		counter.enabled = words__at(words, at++);
	if (read_format & READ_TIME_RUNNING)
		counter.running = words__at(words, at++);
	if (read_format & READ_GROUP) {
		at += index * counter_words(read_format);
		counter.value = words__at(words, at++);
	} else {
		counter.value = words__at(words, 0);
	}
	if (read_format & READ_ID)
		counter.id = words__at(words, at++);
	if (read_format & READ_LOST)
		counter.lost = words__at(words, at);
	return counter;
}
