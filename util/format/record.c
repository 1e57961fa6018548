#include "util/format/record.h"

#define TYPE(name, ...) [RECORD_##name] = { #name, { __VA_ARGS__ } }
#define TASK             \
	{ "pid", 4 },    \
	{                \
		"tid", 4 \
	}
#define RANGE                          \
	{ "start", 8 }, { "size", 8 }, \
	{                              \
		"pgoff", 8             \
	}
#define FAMILY                                                    \
	{ "pid", 4 }, { "ppid", 4 }, { "tid", 4 }, { "ptid", 4 }, \
	{                                                         \
		"time", 8                                         \
	}
#define THROTTLING                  \
	{ "time", 8 }, { "id", 8 }, \
	{                           \
		"stream_id", 8      \
	}
#define NO_FIELDS \
	{         \
		0 \
	}

/* clang-format off */
static const struct record_layout layouts[RECORD_TYPE_END] = {
	TYPE(MMAP, TASK, RANGE, { "path", RECORD_STRING }),
	TYPE(LOST, { "id", 8 }, { "lost", 8 }),
	TYPE(COMM, TASK, { "comm", RECORD_STRING }),
	TYPE(EXIT, FAMILY),
	TYPE(THROTTLE, THROTTLING),
	TYPE(UNTHROTTLE, THROTTLING),
	TYPE(FORK, FAMILY),
	TYPE(READ, TASK),
	TYPE(SAMPLE, NO_FIELDS),
	/* With MISC_MMAP_BUILD_ID, the 24 bytes of "file" are an id; else a device and an inode. */
	TYPE(MMAP2, TASK, RANGE, { "file", 24 }, { "prot", 4 }, { "flags", 4 },
	     { "path", RECORD_STRING }),
	TYPE(AUX, { "offset", 8 }, { "size", 8 }, { "flags", 8 }),
	TYPE(ITRACE_START, TASK),
	TYPE(LOST_SAMPLES, { "lost", 8 }),
	TYPE(SWITCH, NO_FIELDS),
	TYPE(SWITCH_CPU_WIDE, { "other_pid", 4 }, { "other_tid", 4 }),
	TYPE(NAMESPACES, TASK, { "count", 8 }),
	TYPE(KSYMBOL, { "address", 8 }, { "size", 4 }, { "type", 2 }, { "flags", 2 },
	     { "name", RECORD_STRING }),
	TYPE(BPF_EVENT, { "type", 2 }, { "flags", 2 }, { "id", 4 }),
	TYPE(CGROUP, { "id", 8 }, { "path", RECORD_STRING }),
	TYPE(TEXT_POKE, { "address", 8 }, { "old_size", 2 }, { "new_size", 2 }),
	TYPE(AUX_OUTPUT_HW_ID, { "hw_id", 8 }),
	TYPE(CALLCHAIN_DEFERRED, { "cookie", 8 }, { "count", 8 }),
	TYPE(HEADER_ATTR, { "type", 4 }, { "size", 4 }, { "config", 8 }),
	TYPE(HEADER_EVENT_TYPE, { "config", 8 }),
	TYPE(HEADER_TRACING_DATA, { "size", 4 }),
	TYPE(HEADER_BUILD_ID, { "pid", 4 }, { "id", 24 }, { "path", RECORD_STRING }),
	TYPE(FINISHED_ROUND, NO_FIELDS),
	TYPE(ID_INDEX, { "count", 8 }),
	TYPE(AUXTRACE_INFO, { "type", 4 }),
	TYPE(AUXTRACE, { "size", 8 }, { "offset", 8 }, { "reference", 8 }, { "index", 4 },
	     { "tid", 4 }, { "cpu", 4 }),
	TYPE(AUXTRACE_ERROR, { "type", 4 }, { "code", 4 }, { "cpu", 4 }, TASK, { "format", 4 },
	     { "ip", 8 }),
	TYPE(THREAD_MAP, { "count", 8 }),
	TYPE(CPU_MAP, { "encoding", 2 }),
	TYPE(STAT_CONFIG, { "count", 8 }),
	TYPE(STAT, { "id", 8 }, { "cpu", 4 }, { "thread", 4 }, { "value", 8 }, { "enabled", 8 },
	     { "running", 8 }),
	TYPE(STAT_ROUND, { "type", 8 }, { "time", 8 }),
	TYPE(EVENT_UPDATE, { "type", 8 }, { "id", 8 }),
	TYPE(TIME_CONV, { "shift", 8 }, { "multiplier", 8 }, { "zero", 8 }),
	TYPE(HEADER_FEATURE, { "feature", 8 }),
	TYPE(COMPRESSED, NO_FIELDS),
	TYPE(FINISHED_INIT, NO_FIELDS),
	TYPE(COMPRESSED2, { "size", 8 }),
	TYPE(BPF_METADATA, { "program", RECORD_STRING }),
	TYPE(SCHEDSTAT_CPU, { "time", 8 }, { "cpu", 4 }, { "version", 2 }),
	TYPE(SCHEDSTAT_DOMAIN, { "time", 8 }, { "cpu", 4 }, { "version", 2 }, { "domain", 2 }),
};
/* clang-format on */

const struct record_layout *record_layout__of(u32 type)
{
	return type < RECORD_TYPE_END && layouts[type].name ? &layouts[type] : NULL;
}

size_t record__fields_end(const struct record *record)
{
	const struct record_layout *layout = record_layout__of(record->type);
	struct cursor body = record__body(record);

	for (size_t i = 0; layout && layout->fields[i].name; i++) {
		if (layout->fields[i].size == RECORD_STRING)
			cursor__string(&body);
		else
			cursor__skip(&body, layout->fields[i].size);
	}
	return body.failed ? 0 : body.at - record->data;
}

/* simpleperf puts tracing data inside the record, and perf after it. */
static bool holds_tracing_data(const struct record *record)
{
	return record->size > RECORD_HEADER_SIZE + sizeof(u64);
}

struct bytes record__tracing_data(const struct record *record)
{
	struct cursor body = record__body(record);

	if (holds_tracing_data(record))
		return cursor__bytes(&body, cursor__u32(&body));
	return record__payload(record);
}

u64 record__claimed_payload(const struct record *record)
{
	struct cursor body = record__body(record);

	if (record->type == RECORD_HEADER_TRACING_DATA)
		return holds_tracing_data(record) ? 0 : cursor__u32(&body);
	return record->type == RECORD_AUXTRACE ? cursor__u64(&body) : 0;
}

size_t record__start(struct text *out, u32 type, u16 misc, bool swap)
{
	text__binary(out, type, sizeof(u32), swap);
	text__binary(out, misc, sizeof(u16), swap);
	text__binary(out, 0, sizeof(u16), swap);
	return out->length - RECORD_HEADER_SIZE;
}

void record__finish(struct text *out, size_t start, bool swap)
{
	text__repeat(out, '\0', -(out->length - start) % sizeof(u64));
	store_u16(out->data + start + RECORD_HEADER_SIZE - sizeof(u16), out->length - start, swap);
}

static void take_file_identity(struct cursor *body, u16 misc, struct mmap_record *map)
{
	if (misc & MISC_MMAP_BUILD_ID) {
		u8 size = cursor__u8(body);

		cursor__skip(body, 3);

		struct bytes id = cursor__bytes(body, BUILD_ID_MAX_SIZE);

		map->build_id = build_id__from((struct bytes){ id.data, MIN(size, id.size) });
	} else {
		map->device_major = cursor__u32(body);
		map->device_minor = cursor__u32(body);
		map->inode = cursor__u64(body);
		map->inode_generation = cursor__u64(body);
	}
}

struct mmap_record record__mmap(const struct record *record)
{
	struct cursor body = record__body(record);
	struct mmap_record map = { 0 };

	map.pid = cursor__u32(&body);
	map.tid = cursor__u32(&body);
	map.start = cursor__u64(&body);
	map.size = cursor__u64(&body);
	map.pgoff = cursor__u64(&body);
	if (record->type == RECORD_MMAP2) {
		take_file_identity(&body, record->misc, &map);
		map.protection = cursor__u32(&body);
		map.flags = cursor__u32(&body);
	} else {
		map.protection = record->misc & MISC_MMAP_DATA ? MMAP_READ : MMAP_READ | MMAP_EXEC;
		map.flags = MMAP_PRIVATE;
	}
	map.path = cursor__string(&body);
	return map;
}

struct comm_record record__comm(const struct record *record)
{
	struct cursor body = record__body(record);
	struct comm_record comm;

	comm.pid = cursor__u32(&body);
	comm.tid = cursor__u32(&body);
	comm.comm = cursor__string(&body);
	return comm;
}

struct task_record record__task(const struct record *record)
{
	struct cursor body = record__body(record);
	struct task_record task;

	task.pid = cursor__u32(&body);
	task.parent_pid = cursor__u32(&body);
	task.tid = cursor__u32(&body);
	task.parent_tid = cursor__u32(&body);
	task.time = cursor__u64(&body);
	return task;
}

struct ksymbol_record record__ksymbol(const struct record *record)
{
	struct cursor body = record__body(record);
	struct ksymbol_record ksymbol;

	ksymbol.address = cursor__u64(&body);
	ksymbol.size = cursor__u32(&body);
	ksymbol.kind = cursor__u16(&body);
	ksymbol.flags = cursor__u16(&body);
	ksymbol.name = cursor__string(&body);
	return ksymbol;
}

struct cgroup_record record__cgroup(const struct record *record)
{
	struct cursor body = record__body(record);
	u64 id = cursor__u64(&body);

	return (struct cgroup_record){ id, cursor__string(&body) };
}

struct deferred_chain_record record__deferred_chain(const struct record *record)
{
	struct cursor body = record__body(record);
	u64 cookie = cursor__u64(&body), count = cursor__u64(&body);
	const u8 *entries = body.at;

	if (!cursor__holds(&body, count, sizeof(u64)))
		count = 0;
	return (struct deferred_chain_record){ cookie, { entries, count, record->swap } };
}

u64 record__lost_count(const struct record *record)
{
	struct cursor body = record__body(record);

	if (record->type == RECORD_LOST)
		cursor__skip(&body, sizeof(u64));
	return cursor__u64(&body);
}

struct time_conversion record__time_conversion(const struct record *record)
{
	struct cursor body = record__body(record);
	struct time_conversion conversion;

	conversion.shift = cursor__u64(&body) & 63;
	conversion.multiplier = cursor__u64(&body);
	conversion.zero = cursor__u64(&body);
	/* The rest came with Linux 5.10, and reads as zeros before. */
	conversion.cycles = cursor__u64(&body);
	conversion.mask = cursor__u64(&body);
	cursor__skip(&body, 1);
	conversion.counter_is_short = cursor__u8(&body);
	return conversion;
}

u64 time_conversion__apply(const struct time_conversion *conversion, u64 cycles)
{
	u64 low_bits = BIT(conversion->shift) - 1;

	if (conversion->counter_is_short)
		cycles = conversion->cycles + ((cycles - conversion->cycles) & conversion->mask);
	return conversion->zero + (cycles >> conversion->shift) * conversion->multiplier +
	       ((cycles & low_bits) * conversion->multiplier >> conversion->shift);
}
