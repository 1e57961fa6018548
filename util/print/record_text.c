#include "util/print/record_text.h"

#include "util/base/escape.h"

#define BPF_PROGRAM_NAME_SIZE 512
#define BPF_KEY_SIZE 64
#define BPF_VALUE_SIZE 256

static void put_mmap(const struct record *record, struct text *out)
{
	struct mmap_record map = record__mmap(record);
	char id[BUILD_ID_TEXT_SIZE];

	text__printf(out, " %d/%d: [%#" PRIx64 "(%#" PRIx64 ") @ %#" PRIx64, map.pid, map.tid,
		     map.start, map.size, map.pgoff);
	if (record->type == RECORD_MMAP) {
		text__string(out, map.protection & MMAP_EXEC ? "]: x " : "]: r ");
	} else {
		if (record->misc & MISC_MMAP_BUILD_ID)
			text__printf(out, " <%s>", build_id__format(&map.build_id, id));
		else
			text__printf(out, " %02x:%02x %" PRIu64 " %" PRIu64, map.device_major,
				     map.device_minor, map.inode, map.inode_generation);
		text__printf(out, "]: %c%c%c%c ", map.protection & MMAP_READ ? 'r' : '-',
			     map.protection & MMAP_WRITE ? 'w' : '-',
			     map.protection & MMAP_EXEC ? 'x' : '-',
			     map.flags & MMAP_SHARED ? 's' : 'p');
	}
	escape__terminal_string(out, map.path);
}

static void put_comm(const struct record *record, struct text *out)
{
	struct comm_record comm = record__comm(record);

	text__string(out, record->misc & MISC_COMM_EXEC ? " exec: " : ": ");
	escape__terminal_string(out, comm.comm);
	text__printf(out, ":%d/%d", comm.pid, comm.tid);
}

static void put_task(const struct record *record, struct text *out)
{
	struct task_record task = record__task(record);

	text__printf(out, "(%d:%d):(%d:%d)", task.pid, task.tid, task.parent_pid, task.parent_tid);
}

static void put_switch(const struct record *record, struct text *out)
{
	struct cursor body = record__body(record);
	bool is_out = record->misc & MISC_SWITCH_OUT;
	s32 pid = cursor__u32(&body), tid = cursor__u32(&body);

	text__string(out, !is_out				 ? " IN         "
			  : record->misc & MISC_SWITCH_PREEMPTED ? " OUT preempt"
								 : " OUT        ");
	if (record->type == RECORD_SWITCH_CPU_WIDE)
		text__printf(out, "  %s pid/tid: %5d/%-5d", is_out ? "next" : "prev", pid, tid);
}

static void put_namespaces(const struct record *record, struct text *out)
{
	static const char *const names[] = { "net", "uts", "ipc", "pid", "user", "mnt", "cgroup" };
	struct cursor body = record__body(record);
	s32 pid = cursor__u32(&body), tid = cursor__u32(&body);
	u64 count = cursor__u64(&body);

	if (!cursor__holds(&body, count, 2 * sizeof(u64)))
		count = 0;
	text__printf(out, " %d/%d - nr_namespaces: %" PRIu64 "\n\t\t[", pid, tid, count);
	for (size_t i = 0; i < count; i++) {
		u64 device = cursor__u64(&body), inode = cursor__u64(&body);

		text__printf(out, "%s%s%zu/%s: %" PRIu64 "/%#" PRIx64, i ? ", " : "",
			     i && i % 4 == 0 ? "\n\t\t " : "", i,
			     i < ARRAY_SIZE(names) ? names[i] : "UNKNOWN", device, inode);
	}
	text__char(out, ']');
}

static void put_cgroup(const struct record *record, struct text *out)
{
	struct cgroup_record cgroup = record__cgroup(record);

	text__printf(out, " cgroup: %" PRIu64 " ", cgroup.id);
	escape__terminal_string(out, cgroup.path);
}

static void put_ksymbol(const struct record *record, struct text *out)
{
	struct ksymbol_record ksymbol = record__ksymbol(record);

	text__printf(out, " addr %" PRIx64 " len %u type %u flags 0x%x name ", ksymbol.address,
		     ksymbol.size, ksymbol.kind, ksymbol.flags);
	escape__terminal_string(out, ksymbol.name);
}

static void put_bpf_event(const struct record *record, struct text *out)
{
	struct cursor body = record__body(record);
	u16 type = cursor__u16(&body), flags = cursor__u16(&body);

	text__printf(out, " type %u, flags %u, id %u", type, flags, cursor__u32(&body));
}

/* A string in a field of fixed size, right-aligned in `width` columns. */
static void put_fixed_string(struct cursor *body, size_t size, size_t width, struct text *out)
{
	struct bytes field = cursor__bytes(body, size);
	size_t length = strnlen((const char *)field.data, field.size);

	text__repeat(out, ' ', width - MIN(length, width));
	escape__terminal(out, (const char *)field.data, length);
}

static void put_bpf_metadata(const struct record *record, struct text *out)
{
	struct cursor body = record__body(record);

	text__string(out, " prog ");
	put_fixed_string(&body, BPF_PROGRAM_NAME_SIZE, 0, out);

	u64 count = cursor__u64(&body);

	for (u64 i = 0; i < count && cursor__left(&body); i++) {
		text__printf(out, "\n  entry %" PRIu64 ": ", i);
		put_fixed_string(&body, BPF_KEY_SIZE, 20, out);
		text__string(out, " = ");
		put_fixed_string(&body, BPF_VALUE_SIZE, 0, out);
	}
}

static void put_code_bytes(const char *age, struct bytes code, struct text *out)
{
	for (size_t i = 0; i < code.size; i++) {
		if (i % 16 == 0)
			text__printf(out, "\n            %s bytes:", age);
		text__printf(out, " %02x", code.data[i]);
	}
}

static void put_text_poke(const struct record *record, struct bytes place, struct text *out)
{
	struct cursor body = record__body(record);
	u64 address = cursor__u64(&body);
	u16 old_size = cursor__u16(&body), new_size = cursor__u16(&body);

	text__printf(out, " %" PRIx64 " ", address);
	text__append(out, place.data, place.size);
	text__printf(out, " old len %u new len %u", old_size, new_size);
	put_code_bytes("Old", cursor__bytes(&body, old_size), out);
	put_code_bytes("New", cursor__bytes(&body, new_size), out);
}

bool record_text__print(const struct record *record, struct bytes place, struct text *out)
{
	static void (*const printers[RECORD_TYPE_END])(const struct record *, struct text *) = {
		[RECORD_MMAP] = put_mmap,
		[RECORD_MMAP2] = put_mmap,
		[RECORD_COMM] = put_comm,
		[RECORD_FORK] = put_task,
		[RECORD_EXIT] = put_task,
		[RECORD_SWITCH] = put_switch,
		[RECORD_SWITCH_CPU_WIDE] = put_switch,
		[RECORD_NAMESPACES] = put_namespaces,
		[RECORD_CGROUP] = put_cgroup,
		[RECORD_KSYMBOL] = put_ksymbol,
		[RECORD_BPF_EVENT] = put_bpf_event,
		[RECORD_BPF_METADATA] = put_bpf_metadata,
	};
	const struct record_layout *layout = record_layout__of(record->type);

	text__string(out, "PERF_RECORD_");
	if (layout)
		text__string(out, layout->name);
	else
		text__decimal(out, record->type, 0);

	size_t type_end = out->length;

	if (record->type == RECORD_TEXT_POKE)
		put_text_poke(record, place, out);
	else if (record->type == RECORD_LOST)
		text__printf(out, " lost %" PRIu64, record__lost_count(record));
	else if (layout && printers[record->type])
		printers[record->type](record, out);
	return out->length > type_end;
}
