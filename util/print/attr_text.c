#include "util/print/attr_text.h"

#include "util/base/escape.h"
#include "util/format/event_names.h"
#include "util/trace/trace.h"

struct bit_name {
	u64 bit;
	const char *name;
};

#define SAMPLE(name)                 \
	{                            \
		SAMPLE_##name, #name \
	}

/* clang-format off */
/* In the order that perf prints them. */
static const struct bit_name sample_type_names[] = {
	SAMPLE(IP), SAMPLE(TID), SAMPLE(TIME), SAMPLE(ADDR), SAMPLE(READ), SAMPLE(CALLCHAIN),
	SAMPLE(ID), SAMPLE(CPU), SAMPLE(PERIOD), SAMPLE(STREAM_ID), SAMPLE(RAW),
	SAMPLE(BRANCH_STACK), SAMPLE(REGS_USER), SAMPLE(STACK_USER), SAMPLE(IDENTIFIER),
	SAMPLE(REGS_INTR), SAMPLE(DATA_SRC), SAMPLE(WEIGHT), SAMPLE(TRANSACTION),
	SAMPLE(PHYS_ADDR), SAMPLE(AUX), SAMPLE(CGROUP), SAMPLE(DATA_PAGE_SIZE),
	SAMPLE(CODE_PAGE_SIZE), SAMPLE(WEIGHT_STRUCT), { 0 },
};

static const struct bit_name read_format_names[] = {
	{ READ_TIME_ENABLED, "TOTAL_TIME_ENABLED" }, { READ_TIME_RUNNING, "TOTAL_TIME_RUNNING" },
	{ READ_ID, "ID" }, { READ_GROUP, "GROUP" }, { READ_LOST, "LOST" }, { 0 },
};

static const struct bit_name branch_type_names[] = {
	{ BIT(0), "USER" }, { BIT(1), "KERNEL" }, { BIT(2), "HV" }, { BIT(3), "ANY" },
	{ BIT(4), "ANY_CALL" }, { BIT(5), "ANY_RETURN" }, { BIT(6), "IND_CALL" },
	{ BIT(7), "ABORT_TX" }, { BIT(8), "IN_TX" }, { BIT(9), "NO_TX" }, { BIT(10), "COND" },
	{ BRANCH_CALL_STACK, "CALL_STACK" }, { BIT(12), "IND_JUMP" }, { BIT(13), "CALL" },
	{ BIT(14), "NO_FLAGS" }, { BIT(15), "NO_CYCLES" }, { BIT(16), "TYPE_SAVE" },
	{ BRANCH_HW_INDEX, "HW_INDEX" }, { BIT(18), "PRIV_SAVE" }, { BRANCH_COUNTERS, "COUNTERS" },
	{ 0 },
};
/* clang-format on */

bool attr_text__bits(const struct attr_field *field, u64 mask, const char *separator,
		     struct text *out)
{
	const struct bit_name *names = field->style == ATTR_SAMPLE_TYPE	  ? sample_type_names
				       : field->style == ATTR_READ_FORMAT ? read_format_names
				       : field->style == ATTR_BRANCH_TYPE ? branch_type_names
									  : NULL;

	if (!names)
		return false;
	for (; names->name; names++) {
		if (!(mask & names->bit))
			continue;
		mask &= ~names->bit;
		text__printf(out, "%s%s", names->name, mask ? separator : "");
	}
	if (mask)
		text__printf(out, "%#" PRIx64, mask);
	return true;
}

bool attr_text__is_shown(const struct attr *attr, const struct attr_field *field)
{
	return field->style == ATTR_TYPE || field->style == ATTR_CONFIG || attr__get(attr, field);
}

void attr_text__label(const struct evsel *evsel, const struct env *env,
		      const struct attr_field *field, struct text *out)
{
	if (field->style == ATTR_TYPE)
		text__string(out, attr__type_label(&evsel->attr, env) ?: "");
	else if (field->style == ATTR_CONFIG && evsel->trace_event)
		text__string(out, trace_event__name(evsel->trace_event));
	else if (field->style == ATTR_CONFIG)
		attr__config_label(&evsel->attr, env, out);
}

void attr_text__value(const struct evsel *evsel, const struct env *env,
		      const struct attr_field *field, struct text *out)
{
	u64 value = attr__get(&evsel->attr, field);
	AUTO_TEXT struct text label = { 0 };

	if (field->style == ATTR_SIGNED)
		text__signed(out, (s32)value, 0);
	else if (field->style == ATTR_HEX || field->style == ATTR_CONFIG)
		text__printf(out, "%#" PRIx64, value);
	else if (!attr_text__bits(field, value, "|", out))
		text__decimal(out, value, 0);
	attr_text__label(evsel, env, field, &label);
	if (label.length) {
		text__string(out, " (");
		escape__terminal(out, label.data, label.length);
		text__char(out, ')');
	}
}

bool attr_text__future(const struct attr *attr, struct text *out)
{
	size_t size = attr->future.size;

	while (size && !attr->future.data[size - 1])
		size--;
	for (size_t i = 0; i < size; i++)
		text__printf(out, "%02x", attr->future.data[i]);
	return size;
}

void attr_text__all(const struct evsel *evsel, const struct env *env, char lead, const char *equals,
		    struct text *out)
{
	AUTO_TEXT struct text future = { 0 };

	for (const struct attr_field *field = attr_fields; field->name; field++) {
		if (!attr_text__is_shown(&evsel->attr, field))
			continue;
		text__printf(out, "%c %s%s", field == attr_fields ? lead : ',',
			     field->perf_name ?: field->name, equals);
		attr_text__value(evsel, env, field, out);
	}
	if (attr_text__future(&evsel->attr, &future))
		text__printf(out, ", unknown_bytes%s%s", equals, text__c_string(&future));
}
