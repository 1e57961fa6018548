#include "util/rewrite/byte_order.h"

#include "util/trace/convert.h"

/*
 * A shape describes a row of values, and the data may end anywhere in it:
 *
 *   2 4 8  an integer of that many bytes       s      a feature's string
 *   .      a byte                              (...)  as often as the integer before it says
 *   *      what follows, until the data ends   n      16 bytes of a name
 */

/* What follows the fields that record_layout__of() knows. */
static const char *const record_tails[RECORD_TYPE_END] = {
	[RECORD_READ] = "*8",
	[RECORD_NAMESPACES] = "*8",
	[RECORD_CALLCHAIN_DEFERRED] = "*8",
	[RECORD_ID_INDEX] = "*8",
	[RECORD_AUXTRACE_INFO] = "4*8",
	[RECORD_AUXTRACE_ERROR] = "8nnnn44",
	[RECORD_THREAD_MAP] = "*8n",
	[RECORD_STAT_CONFIG] = "*8",
	[RECORD_TIME_CONV] = "88",
};

static const char *const feature_shapes[FEATURE_KNOWN_END] = {
	[FEATURE_HOSTNAME] = "s",
	[FEATURE_OSRELEASE] = "s",
	[FEATURE_VERSION] = "s",
	[FEATURE_ARCH] = "s",
	[FEATURE_NRCPUS] = "44",
	[FEATURE_CPUDESC] = "s",
	[FEATURE_CPUID] = "s",
	[FEATURE_TOTAL_MEM] = "8",
	[FEATURE_CMDLINE] = "4(s)",
	[FEATURE_NUMA_TOPOLOGY] = "4(488s)",
	[FEATURE_BRANCH_STACK] = "",
	[FEATURE_PMU_MAPPINGS] = "4(4s)",
	[FEATURE_GROUP_DESC] = "4(s44)",
	[FEATURE_STAT] = "",
	[FEATURE_CACHE] = "44(4444sss)",
	[FEATURE_SAMPLE_TIME] = "88",
	[FEATURE_MEM_TOPOLOGY] = "*8",
	[FEATURE_CLOCKID] = "8",
	[FEATURE_CPU_PMU_CAPS] = "4(ss)",
	[FEATURE_CLOCK_DATA] = "4488",
	[FEATURE_HYBRID_TOPOLOGY] = "4(ss)",
	[FEATURE_PMU_CAPS] = "4(4(ss)s)",
	[FEATURE_E_MACHINE] = "44",
	[FEATURE_CLN_SIZE] = "4",
};

#define NAME_SIZE 16
#define SCHEDSTAT_WITH_DOMAIN_NAMES 17
#define BPF_PROGRAM_NAME_SIZE 512

enum cpu_map_encoding {
	CPUS_LISTED,
	CPUS_MASKED,
	CPUS_RANGE
};

struct reversal {
	struct cursor cursor;
	const u8 *start;
	u8 *copy;
};

static struct reversal reversal__of(struct bytes bytes, bool swap, u8 *copy)
{
	struct cursor cursor = cursor__over(bytes, swap);

	return (struct reversal){ cursor, cursor.at, copy };
}

static u64 reverse(struct reversal *reversal, size_t size)
{
	size_t offset = reversal->cursor.at - reversal->start;
	u64 value = cursor__uint(&reversal->cursor, size);

	if (!reversal->cursor.failed)
		store_uint(reversal->copy + offset, size, value, !reversal->cursor.swap);
	return value;
}

static const char *past_group(const char *shape)
{
	for (int depth = 1; depth; shape++)
		depth += (*shape == '(') - (*shape == ')');
	return shape;
}

/* Follows the shape to its end, or to that of the group that it is in. */
static void reverse_shape(struct reversal *reversal, const char *shape)
{
	struct cursor *cursor = &reversal->cursor;
	u64 last = 0;

	while (*shape && *shape != ')' && !cursor->failed) {
		char step = *shape++;

		if (step == '*') {
			while (!cursor->failed)
				reverse_shape(reversal, shape);
		} else if (step == '(') {
			for (; last && !cursor->failed; last--)
				reverse_shape(reversal, shape);
			shape = past_group(shape);
		} else if (step == 'n') {
			cursor__skip(cursor, NAME_SIZE);
		} else if (step == 's') {
			cursor__skip(cursor, reverse(reversal, sizeof(u32)));
		} else {
			last = reverse(reversal, step == '.' ? 1 : step - '0');
		}
	}
}

static void reverse_cpu_map(struct reversal *reversal, u16 encoding)
{
	if (encoding == CPUS_LISTED) {
		reverse_shape(reversal, "2(2)");
	} else if (encoding == CPUS_RANGE) {
		reverse_shape(reversal, "..22");
	} else {
		reverse(reversal, sizeof(u16));
		reverse_shape(reversal,
			      reverse(reversal, sizeof(u16)) == sizeof(u32) ? "*4" : "....*8");
	}
}

/* Returns the first field's value. */
static u64 reverse_fields(struct reversal *reversal, const struct record *record)
{
	struct cursor *cursor = &reversal->cursor;
	const struct record_field *fields = record_layout__of(record->type)->fields;
	u64 first = 0;

	for (const struct record_field *field = fields; field->name; field++) {
		if (field->size == RECORD_STRING)
			cursor__string(cursor);
		else if (record->type == RECORD_MMAP2 && field->size > sizeof(u64) &&
			 !(record->misc & MISC_MMAP_BUILD_ID))
			reverse_shape(reversal, "4488");
		else if (field->size > sizeof(u64))
			cursor__skip(cursor, field->size);
		else if (field == fields)
			first = reverse(reversal, field->size);
		else
			reverse(reversal, field->size);
	}
	return first;
}

bool byte_order__reverse_record(const struct record *record, u8 *copy)
{
	struct reversal reversal = reversal__of(record__bytes(record), record->swap, copy);

	if (!record_layout__of(record->type))
		return false;
	cursor__skip(&reversal.cursor, RECORD_HEADER_SIZE);
	if (record->type == RECORD_BPF_METADATA) {
		cursor__skip(&reversal.cursor, BPF_PROGRAM_NAME_SIZE);
		reverse(&reversal, sizeof(u64));
		return true;
	}

	u64 first = reverse_fields(&reversal, record);

	if (record->type == RECORD_CPU_MAP)
		reverse_cpu_map(&reversal, first);
	else if (record->type == RECORD_EVENT_UPDATE && first == UPDATE_CPUS)
		reverse_cpu_map(&reversal, reverse(&reversal, sizeof(u16)));
	else if (record->type == RECORD_EVENT_UPDATE && first == UPDATE_SCALE)
		reverse(&reversal, sizeof(u64));
	else if (record_tails[record->type])
		reverse_shape(&reversal, record_tails[record->type]);
	return record->type != RECORD_SCHEDSTAT_CPU && record->type != RECORD_SCHEDSTAT_DOMAIN &&
	       record->type != RECORD_HEADER_FEATURE && record->type != RECORD_HEADER_TRACING_DATA;
}

bool byte_order__reverse_feature(const struct env *env, unsigned int feature, u8 *copy)
{
	struct reversal reversal = reversal__of(env->features[feature], env->swap, copy);

	switch (feature) {
	case FEATURE_CPU_TOPOLOGY:
		reverse_shape(&reversal, "4(s)4(s)");
		for (u32 cpu = 0; cpu < env->cpus_available; cpu++)
			reverse_shape(&reversal, "44");
		reverse_shape(&reversal, "4(s)*4");
		return true;
	case FEATURE_CPU_DOMAIN_INFO:
		reverse_shape(&reversal,
			      reverse(&reversal, sizeof(u32)) >= SCHEDSTAT_WITH_DOMAIN_NAMES
				      ? "4*44(4sss)"
				      : "4*44(4ss)");
		return true;
	case FEATURE_BPF_PROG_INFO:
	case FEATURE_BPF_BTF: /* the kernel's own structures, unless there are none */
		return !reverse(&reversal, sizeof(u32));
	default:
		if (feature >= FEATURE_KNOWN_END || !feature_shapes[feature])
			return false;
		reverse_shape(&reversal, feature_shapes[feature]);
		return true;
	}
}

static struct reversal copy_to(struct bytes *bytes, bool swap, struct text *text)
{
	struct bytes original = *bytes;

	text->length = 0;
	text__append(text, original.data, original.size);
	*bytes = text__bytes(text);
	return reversal__of(original, swap, (u8 *)text->data);
}

void byte_order__reverse_contents(struct sample *sample, const struct evsel *evsel, bool swap,
				  struct text *raw, struct text *stack)
{
	struct bytes payload = sample->raw;
	struct reversal reversal;

	if (evsel->trace_event) {
		trace_event__swap_payload(evsel->trace_event, payload,
					  copy_to(&sample->raw, swap, raw).copy);
	} else if (evsel->is_off_cpu) {
		reversal = copy_to(&sample->raw, swap, raw);
		reverse_shape(&reversal, "44*8");
	}
	/* What an unwinder reads of a stack are the task's words. */
	if (sample->stack.size && evsel__has(evsel, SAMPLE_STACK_USER)) {
		reversal = copy_to(&sample->stack, swap, stack);
		reverse_shape(&reversal,
			      sample->user_registers.abi == REGISTERS_32_BIT ? "*4" : "*8");
	}
}
