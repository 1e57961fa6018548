/* A record as the session delivers it, the layouts of the record types, and their decoders. */
#pragma once

#include "util/base/build_id.h"
#include "util/base/cursor.h"
#include "util/format/evlist.h"

struct record {
	const u8 *data; /* from the header on, in the file's byte order */
	u32 type;
	u16 misc, size;
	const struct evsel *evsel; /* of a kernel record; NULL for the others */
	u64 time;		   /* 0 if it has none */
	u64 payload_size;	   /* of the tracing or AUX data that follows, which `size` omits */
	bool swap;
};

static inline void record__read_header(struct record *record, const u8 *data, bool swap)
{
	*record = (struct record){
		.data = data,
		.type = load_u32(data, swap),
		.misc = load_u16(data + 4, swap),
		.size = load_u16(data + 6, swap),
		.swap = swap,
	};
}

static inline struct bytes record__bytes(const struct record *record)
{
	return (struct bytes){ record->data, record->size };
}

static inline struct bytes record__payload(const struct record *record)
{
	return (struct bytes){ record->data + record->size, record->payload_size };
}

/* A cursor over what follows the header, trailer included. */
static inline struct cursor record__body(const struct record *record)
{
	return (struct cursor){ record->data + RECORD_HEADER_SIZE, record->data + record->size,
				record->swap, false };
}

/*
 * Sets the evsel and time of a kernel record. False if it is a sample of no known event, or too
 * short for its event's fields. Other records fall to the first event.
 */
static ALWAYS_INLINE bool record__identify(struct record *record, const struct evlist *evlist)
{
	const u8 *end = record->data + record->size;
	size_t body_size = record->size - RECORD_HEADER_SIZE;
	const struct evsel *evsel;

	if (unlikely(!evlist->evsels))
		return false;
	evsel = evlist->evsels[0];
	if (likely(record->type == RECORD_SAMPLE)) {
		if (evlist->id_at) {
			if (unlikely(body_size < evlist->id_at))
				return false;
			evsel = evlist__by_id(evlist,
					      load_u64(record->data + evlist->id_at, record->swap));
		}
		if (unlikely(!evsel || record->size < evsel->layout.least_size))
			return false;
		if (evsel->layout.time_at)
			record->time = load_u64(record->data + evsel->layout.time_at, record->swap);
	} else {
		if (evlist->id_from_end && body_size >= evlist->id_from_end)
			evsel = u64_map__get(&evlist->by_id,
					     load_u64(end - evlist->id_from_end, record->swap))
					?: evsel;
		if (evsel->layout.time_from_end &&
		    body_size >= sample_layout__trailer_size(&evsel->layout))
			record->time = load_u64(end - evsel->layout.time_from_end, record->swap);
	}
	record->evsel = evsel;
	return true;
}

#define RECORD_STRING 0 /* the size of a NUL-terminated field */

struct record_field {
	const char *name;
	u8 size; /* 1, 2, 4 or 8 for an integer; more for plain bytes */
};

/* The fields that every record of a type starts with. */
struct record_layout {
	const char *name; /* without PERF_RECORD_ */
	struct record_field fields[13];
};

/* NULL for an unknown type. */
const struct record_layout *record_layout__of(u32 type);
/* Where those fields end in the record, or 0 if it is too short for them. */
size_t record__fields_end(const struct record *record);

/* The decoders below rely on this. */
static inline bool record__has_its_fields(const struct record *record)
{
	return record__fields_end(record);
}

/* What the record says follows it; 0 for most types. */
u64 record__claimed_payload(const struct record *record);

/* The content of a HEADER_TRACING_DATA record. */
struct bytes record__tracing_data(const struct record *record);

/* Appends a header, whose size record__finish() sets after padding the record to 8 bytes. */
size_t record__start(struct text *out, u32 type, u16 misc, bool swap);
void record__finish(struct text *out, size_t start, bool swap);

/* MMAP and MMAP2. */
struct mmap_record {
	s32 pid, tid;
	u64 start, size, pgoff;
	u32 device_major, device_minor;
	u64 inode, inode_generation;
	struct build_id build_id;
	u32 protection, flags;
	const char *path;
};

struct comm_record {
	s32 pid, tid;
	const char *comm;
};

/* FORK and EXIT. */
struct task_record {
	s32 pid, parent_pid, tid, parent_tid;
	u64 time;
};

#define KSYMBOL_UNREGISTER 1

struct ksymbol_record {
	u64 address;
	u32 size;
	u16 kind, flags;
	const char *name;
};

struct cgroup_record {
	u64 id;
	const char *path;
};

struct deferred_chain_record {
	u64 cookie;
	struct words chain;
};

struct mmap_record record__mmap(const struct record *record);
struct comm_record record__comm(const struct record *record);
struct task_record record__task(const struct record *record);
struct ksymbol_record record__ksymbol(const struct record *record);
struct cgroup_record record__cgroup(const struct record *record);
struct deferred_chain_record record__deferred_chain(const struct record *record);
/* How many records or samples a LOST or LOST_SAMPLES record stands for. */
u64 record__lost_count(const struct record *record);

/* How the architecture's cycle counter maps to the recording's clock. */
struct time_conversion {
	u64 shift, multiplier, zero, cycles, mask;
	bool counter_is_short;
};

struct time_conversion record__time_conversion(const struct record *record);
u64 time_conversion__apply(const struct time_conversion *conversion, u64 cycles);
