#include "util/format/attr.h"

_Static_assert(offsetof(struct attr, future) == ATTR_KNOWN_SIZE, "struct attr has padding");

#define PLACE(member) \
	.offset = offsetof(struct attr, member), .size = sizeof(((struct attr *)0)->member)
#define MEMBER(member, how)                                    \
	{                                                      \
		.name = #member, PLACE(member), .style = (how) \
	}
#define UNION(member, both, how)                                                    \
	{                                                                           \
		.name = #member, .perf_name = (both), PLACE(member), .style = (how) \
	}
#define BITS(member, label, first, count, how)                                        \
	{                                                                             \
		.name = #label, PLACE(member), .first_bit = (first), .bits = (count), \
		.style = (how)                                                        \
	}
#define FLAG(label, bit) BITS(flags, label, bit, 1, ATTR_DECIMAL)

const struct attr_field attr_fields[] = {
	MEMBER(type, ATTR_TYPE),
	MEMBER(size, ATTR_DECIMAL),
	MEMBER(config, ATTR_CONFIG),
	UNION(sample_period, "{ sample_period, sample_freq }", ATTR_DECIMAL),
	MEMBER(sample_type, ATTR_SAMPLE_TYPE),
	MEMBER(read_format, ATTR_READ_FORMAT),
	FLAG(disabled, 0),
	FLAG(inherit, 1),
	FLAG(pinned, 2),
	FLAG(exclusive, 3),
	FLAG(exclude_user, 4),
	FLAG(exclude_kernel, 5),
	FLAG(exclude_hv, 6),
	FLAG(exclude_idle, 7),
	FLAG(mmap, 8),
	FLAG(comm, 9),
	FLAG(freq, 10),
	FLAG(inherit_stat, 11),
	FLAG(enable_on_exec, 12),
	FLAG(task, 13),
	FLAG(watermark, 14),
	BITS(flags, precise_ip, ATTR_PRECISE_SHIFT, 2, ATTR_DECIMAL),
	FLAG(mmap_data, 17),
	FLAG(sample_id_all, 18),
	FLAG(exclude_host, 19),
	FLAG(exclude_guest, 20),
	FLAG(exclude_callchain_kernel, 21),
	FLAG(exclude_callchain_user, 22),
	FLAG(mmap2, 23),
	FLAG(comm_exec, 24),
	FLAG(use_clockid, 25),
	FLAG(context_switch, 26),
	FLAG(write_backward, 27),
	FLAG(namespaces, 28),
	FLAG(ksymbol, 29),
	FLAG(bpf_event, 30),
	FLAG(aux_output, 31),
	FLAG(cgroup, 32),
	FLAG(text_poke, 33),
	FLAG(build_id, 34),
	FLAG(inherit_thread, 35),
	FLAG(remove_on_exec, 36),
	FLAG(sigtrap, 37),
	FLAG(defer_callchain, 38),
	FLAG(defer_output, 39),
	BITS(flags, unknown_flags, 40, 24, ATTR_HEX),
	UNION(wakeup_events, "{ wakeup_events, wakeup_watermark }", ATTR_DECIMAL),
	MEMBER(bp_type, ATTR_DECIMAL),
	UNION(config1, "{ bp_addr, config1 }", ATTR_HEX),
	UNION(config2, "{ bp_len, config2 }", ATTR_HEX),
	MEMBER(branch_sample_type, ATTR_BRANCH_TYPE),
	MEMBER(sample_regs_user, ATTR_HEX),
	MEMBER(sample_stack_user, ATTR_DECIMAL),
	MEMBER(clockid, ATTR_SIGNED),
	MEMBER(sample_regs_intr, ATTR_HEX),
	MEMBER(aux_watermark, ATTR_DECIMAL),
	MEMBER(sample_max_stack, ATTR_DECIMAL),
	MEMBER(reserved, ATTR_HEX),
	MEMBER(aux_sample_size, ATTR_DECIMAL),
	MEMBER(sig_data, ATTR_DECIMAL),
	BITS(aux_flags, aux_start_paused, 0, 1, ATTR_DECIMAL),
	BITS(aux_flags, aux_pause, 1, 1, ATTR_DECIMAL),
	BITS(aux_flags, aux_resume, 2, 1, ATTR_DECIMAL),
	BITS(aux_flags, unknown_aux_flags, 3, 29, ATTR_HEX),
	MEMBER(config3, ATTR_HEX),
	MEMBER(config4, ATTR_HEX),
	{ 0 },
};

u64 attr__get(const struct attr *attr, const struct attr_field *field)
{
	u64 member = load_uint((const u8 *)attr + field->offset, field->size, false);

	if (!field->bits)
		return member;

	u64 in_place = member & (BIT(field->bits) - 1) << field->first_bit;

	return field->style == ATTR_HEX ? in_place : in_place >> field->first_bit;
}

/* Big-endian compilers allocate bit-fields from the top of the word. */
static unsigned int wire_shift(const struct attr_field *field, bool swap)
{
	bool big_endian = swap != HOST_IS_BIG_ENDIAN;

	return big_endian ? 8 * field->size - field->first_bit - field->bits : field->first_bit;
}

/* Moves a field between its place in the file and in struct attr, into zeroed bytes. */
static void move_field(const struct attr_field *field, const u8 *from, u8 *to, bool swap,
		       bool to_wire)
{
	bool swap_from = swap && !to_wire, swap_to = swap && to_wire;
	u64 value = load_uint(from + field->offset, field->size, swap_from);

	if (field->bits) {
		unsigned int on_wire = wire_shift(field, swap);

		value = value >> (to_wire ? field->first_bit : on_wire) & (BIT(field->bits) - 1);
		value <<= to_wire ? on_wire : field->first_bit;
		value |= load_uint(to + field->offset, field->size, swap_to);
	}
	store_uint(to + field->offset, field->size, value, swap_to);
}

u32 attr__size_in(struct bytes bytes, bool swap)
{
	if (bytes.size < ATTR_FIRST_SIZE)
		return 0;

	u32 size = load_u32(bytes.data + offsetof(struct attr, size), swap) ?: ATTR_FIRST_SIZE;

	return size >= ATTR_FIRST_SIZE && size <= MIN(bytes.size, ATTR_MAX_SIZE) ? size : 0;
}

void attr__parse(struct attr *attr, struct bytes bytes, bool swap)
{
	size_t known = MIN(bytes.size, ATTR_KNOWN_SIZE);
	u8 wire[ATTR_KNOWN_SIZE] = { 0 };

	memcpy(wire, bytes.data, known);
	*attr = (struct attr){ .future = { bytes.data + known, bytes.size - known } };
	for (const struct attr_field *field = attr_fields; field->name; field++)
		move_field(field, wire, (u8 *)attr, swap, false);
	attr->size = bytes.size;
}

void attr__write(const struct attr *attr, bool swap, struct text *out)
{
	size_t known = MIN(attr->size, ATTR_KNOWN_SIZE);
	size_t future = MIN(attr->size - known, attr->future.size);
	u8 wire[ATTR_KNOWN_SIZE] = { 0 };

	for (const struct attr_field *field = attr_fields; field->name; field++)
		move_field(field, (const u8 *)attr, wire, swap, true);
	text__append(out, wire, known);
	text__append(out, attr->future.data, future);
	text__repeat(out, '\0', attr->size - known - future);
}
