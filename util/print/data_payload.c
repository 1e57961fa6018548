/* A sample's raw bytes as data: a tracepoint's typed fields, or hex digits. */
#include "util/print/data_row.h"

static bool ends_with_word(const char *name, size_t length, const char *word)
{
	size_t size = strlen(word);

	return length >= size && !memcmp(name + length - size, word, size) &&
	       (length == size || name[length - size - 1] == '_');
}

/* The kernel declares many addresses as unsigned long, so only their names give them away. */
static bool is_address(const struct trace_field *field)
{
	if (field->is_pointer || field->is_signed || field->element_size < sizeof(u32))
		return field->is_pointer;

	size_t length = strlen(field->name);

	return ends_with_word(field->name, length, "ip") ||
	       ends_with_word(field->name, length, "addr") ||
	       ends_with_word(field->name, length, "address") ||
	       ends_with_word(field->name, length, "call_site") ||
	       ends_with_word(field->name, length, "caller");
}

static void put_integer(const struct payload_field *plan, u64 value, size_t size, struct text *out)
{
	unsigned int unused_bits = 64 - 8 * size;

	if (plan->is_address)
		put_json_hex(out, value << unused_bits >> unused_bits);
	else if (plan->field->is_signed)
		text__signed(out, (s64)(value << unused_bits) >> unused_bits, 0);
	else
		text__decimal(out, value, 0);
}

static bool is_integer_size(size_t size)
{
	return size == 1 || size == 2 || size == 4 || size == 8;
}

/* What is neither a number nor an array of them, such as a struct, is an array of bytes. */
static void put_array(const struct payload_field *plan, struct bytes bytes, struct text *out)
{
	const struct trace_field *field = plan->field;
	size_t size = is_integer_size(field->element_size) ? field->element_size : 1;

	text__char(out, '[');
	for (size_t at = 0; at + size <= bytes.size; at += size) {
		text__repeat(out, ',', !!at);
		if (size == field->element_size)
			put_integer(plan, load_uint(bytes.data + at, size, field->swap), size, out);
		else
			text__decimal(out, bytes.data[at], 0);
	}
	text__char(out, ']');
}

static void put_field(const struct payload_field *plan, struct bytes payload, struct text *out)
{
	const struct trace_field *field = plan->field;
	struct bytes bytes;
	u64 value;

	if (field->is_string && trace_field__string(field, payload, &bytes))
		escape__json(out, (const char *)bytes.data, bytes.size);
	else if (!field->is_array && !field->is_dynamic &&
		 trace_field__integer(field, payload, &value))
		put_integer(plan, value, field->size, out);
	else if (trace_field__bytes(field, payload, &bytes))
		put_array(plan, bytes, out);
	else
		text__string(out, "null");
}

struct payload_field *payload_fields__new(const struct trace_event *event)
{
	struct payload_field *planned = NULL;
	size_t count;
	const struct trace_field *fields = trace_event__fields(event, &count);

	for (const struct trace_field *field = fields; field < fields + count; field++) {
		if (field->is_common)
			continue;

		struct payload_field plan = { field, .is_address = is_address(field) };

		text__repeat(&plan.key, ',', !!planned);
		escape__json_string(&plan.key, field->name);
		text__char(&plan.key, ':');
		arrput(planned, plan);
	}
	return planned;
}

void payload_fields__free(struct payload_field *fields)
{
	array_for_each(field, fields)
		text__release(&field->key);
	arrfree(fields);
}

void data_row__put_trace(const struct data_row *row, struct text *out)
{
	text__char(out, '{');
	array_for_each(plan, row->payload) {
		text__append(out, plan->key.data, plan->key.length);
		put_field(plan, row->sample->raw, out);
	}
	text__char(out, '}');
}

void data_row__put_raw(const struct data_row *row, struct text *out)
{
	struct bytes raw = row->sample->raw;

	text__string(out, row->is_csv ? "0x" : "\"0x");
	for (size_t i = 0; i < raw.size; i++)
		text__advance_to(out,
				 put_hex_digits(text__reserve(out, NUMBER_ROOM), raw.data[i], 2));
	text__repeat(out, '"', !row->is_csv);
}
