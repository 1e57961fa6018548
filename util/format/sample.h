/* A sample's fields, and the sample_id trailer of other records: parsing and its exact inverse. */
#pragma once

#include "util/base/text.h"
#include "util/format/attr.h"
#include "util/format/branch.h"

/* An array of u64 that stays where it is, in its own byte order. */
struct words {
	const u8 *data;
	u32 count;
	bool swap;
};

static inline u64 words__at(const struct words *words, size_t index)
{
	return load_u64(words->data + index * sizeof(u64), words->swap);
}

struct registers {
	u64 abi;
	struct words values; /* one for each bit of the attr's mask; none for REGISTERS_NONE */
};

#define DATA_SRC_NOT_AVAILABLE 0x1e05080021

/* Absent fields are zero, but pid, tid and cpu are -1, and the period is the attr's. */
struct sample {
	u64 ip, time, addr, id, stream_id, period;
	s32 pid, tid;
	s32 cpu;
	u32 cpu_padding;
	u16 misc;
	u16 latencies[2]; /* the architecture names them */
	u32 stack_capacity;
	u64 weight;
	u64 data_src, transaction, phys_addr, cgroup, data_page_size, code_page_size;
	struct words read; /* see sample__counter() */
	struct words callchain;
	struct bytes raw; /* with its padding */
	u64 branch_hw_index;
	struct words branches; /* see sample__branch() */
	struct words branch_counters;
	struct registers user_registers, interrupt_registers;
	struct bytes stack; /* the filled part of a dump of stack_capacity bytes */
	struct bytes aux;
	struct bytes future; /* what follows the known fields */
};

enum sample_field_kind {
	FIELD_WORD,
	FIELD_PAIR,
	FIELD_READ,
	FIELD_CALLCHAIN,
	FIELD_RAW,
	FIELD_BRANCHES,
	FIELD_REGISTERS,
	FIELD_STACK,
	FIELD_WEIGHT_STRUCT,
	FIELD_AUX,
};

struct sample_field {
	u64 bit;
	const char *name;
	enum sample_field_kind kind;
	u16 member; /* offset in struct sample */
};

#define SAMPLE_FIELD_COUNT 25

/* In the order of the file, which is not that of the bits. */
extern const struct sample_field sample_fields[SAMPLE_FIELD_COUNT];

/* A trailer has these rows in the same order, and then the identifier. */
#define SAMPLE_TRAILER_BITS (SAMPLE_TID | SAMPLE_TIME | SAMPLE_ID | SAMPLE_STREAM_ID | SAMPLE_CPU)

/* The rows of sample_fields that an attr selects. */
struct sample_layout {
	const struct attr *attr;
	u64 fields, trailer_fields; /* their bits */
	bool swap;
	u8 trailer_count;
	u16 least_size; /* of a sample record */
	/* Offsets in a sample record; 0 for an absent field. */
	u16 id_at, ip_at, tid_at, time_at, cpu_at, period_at;
	/* Distances from the end of another kernel record; 0 for an absent field. */
	u16 id_from_end, time_from_end;
};

/* The layout keeps `attr`. */
void sample_layout__init(struct sample_layout *layout, const struct attr *attr, bool swap);

static inline size_t sample_layout__trailer_size(const struct sample_layout *layout)
{
	return layout->trailer_count * sizeof(u64);
}

/* Makes every field absent. */
void sample__clear(struct sample *sample);
/* sample__parse(), for a sample that is clear or was last parsed with the same sample_type. */
bool sample__parse_over(struct sample *sample, const struct sample_layout *layout,
			struct bytes record);

/* `record` has its header. The sample points into it. False if its fields overrun it. */
static inline bool sample__parse(struct sample *sample, const struct sample_layout *layout,
				 struct bytes record)
{
	sample__clear(sample);
	return sample__parse_over(sample, layout, record);
}

/* Whether it would parse. */
bool sample__fits(const struct sample_layout *layout, struct bytes record);

/* Appends a whole record. False, with nothing appended, if it would pass RECORD_MAX_SIZE. */
bool sample__synthesize(const struct sample *sample, const struct sample_layout *layout,
			struct text *out);

/* The same for the trailer that ends `record`. Without a trailer every field is absent. */
void sample__parse_trailer(struct sample *sample, const struct sample_layout *layout,
			   struct bytes record);
void sample__synthesize_trailer(const struct sample *sample, const struct sample_layout *layout,
				struct text *out);

/* Replaces the task, period, chain and cgroup with those that `record --off-cpu` put in `raw`. */
void sample__unpack_off_cpu(struct sample *sample, bool swap);

static inline enum cpumode sample__cpumode(const struct sample *sample)
{
	return sample->misc & MISC_CPUMODE_MASK;
}

#define WORDS_PER_BRANCH 3

static inline size_t sample__branch_count(const struct sample *sample)
{
	return sample->branches.count / WORDS_PER_BRANCH;
}

static inline struct branch sample__branch(const struct sample *sample, size_t index)
{
	const struct words *words = &sample->branches;
	u64 flags = words__at(words, index * WORDS_PER_BRANCH + 2);

	return (struct branch){
		.from = words__at(words, index * WORDS_PER_BRANCH),
		.to = words__at(words, index * WORDS_PER_BRANCH + 1),
		.flags = words->swap == HOST_IS_BIG_ENDIAN ? flags
							   : branch_flags__mirror(flags, false),
	};
}

/* One counter of a sample's READ field. What the read_format leaves out is zero. */
struct counter_value {
	u64 value, enabled, running, id, lost;
};

size_t sample__counter_count(const struct sample *sample, u64 read_format);
struct counter_value sample__counter(const struct sample *sample, u64 read_format, size_t index);
