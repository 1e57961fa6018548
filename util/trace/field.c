/* Finds a field's value in a payload. */
#include "util/trace/event.h"

/* Before Linux 2.6.32 a dynamic field held an offset alone. */
#define OFFSET_ONLY_SIZE 2

const char *trace_event__name(const struct trace_event *event)
{
	return event->name;
}

const struct trace_field *trace_event__fields(const struct trace_event *event, size_t *count)
{
	*count = event->field_count;
	return event->fields;
}

const struct trace_field *trace_event__field(const struct trace_event *event, const char *name)
{
	struct bytes_map_entry *entry = bytes_map__find(&event->by_name, name, strlen(name));

	return entry ? entry->value : NULL;
}

bool trace_field__bytes(const struct trace_field *field, struct bytes payload, struct bytes *value)
{
	u64 start = field->offset, size = field->size;
	bool takes_rest = !size;

	if (start + size > payload.size)
		return false;
	if (field->is_dynamic) {
		if (size != OFFSET_ONLY_SIZE && size != sizeof(u32))
			return false;

		u32 location = load_uint(payload.data + start, size, field->swap);

		takes_rest = size == OFFSET_ONLY_SIZE;
		start = (location & 0xffff) + (field->is_relative ? start + size : 0);
		size = location >> 16;
		if (start + size > payload.size)
			return false;
	}
	if (!payload.data)
		return false;
	*value = (struct bytes){ payload.data + start, takes_rest ? payload.size - start : size };
	return true;
}

bool trace_field__onward(const struct trace_field *field, struct bytes payload, struct bytes *rest)
{
	if (!trace_field__bytes(field, payload, rest))
		return false;
	rest->size = payload.data + payload.size - rest->data;
	return true;
}

bool trace_field__integer(const struct trace_field *field, struct bytes payload, u64 *value)
{
	if (field->is_array || field->is_dynamic || !is_integer_size(field->size) ||
	    (u64)field->offset + field->size > payload.size)
		return false;

	unsigned int unused_bits = 64 - 8 * field->size;

	*value = load_uint(payload.data + field->offset, field->size, field->swap);
	if (field->is_signed)
		*value = (s64)(*value << unused_bits) >> unused_bits;
	return true;
}

bool trace_field__string(const struct trace_field *field, struct bytes payload, struct bytes *value)
{
	if (!field->is_string || !trace_field__bytes(field, payload, value))
		return false;
	value->size = strnlen((const char *)value->data, value->size);
	return true;
}

struct integer_type trace_kernel__type(const struct trace_kernel *kernel, const char *name,
				       size_t length)
{
	enum {
		LONG = 0
	};
	static const char *const prefixes[] = { "const ", "unsigned ", "signed ", "__" };
	static const struct {
		const char *name;
		struct integer_type type;
	} types[] = {
		{ "char", { 1, true } },       { "short", { 2, true } },
		{ "int", { 4, true } },	       { "long", { LONG, true } },
		{ "long long", { 8, true } },  { "unsigned", { 4, false } },
		{ "bool", { 1, false } },      { "size_t", { LONG, false } },
		{ "ssize_t", { LONG, true } }, { "u8", { 1, false } },
		{ "u16", { 2, false } },       { "u32", { 4, false } },
		{ "u64", { 8, false } },       { "s8", { 1, true } },
		{ "s16", { 2, true } },	       { "s32", { 4, true } },
		{ "s64", { 8, true } },	       { "uint8_t", { 1, false } },
		{ "uint16_t", { 2, false } },  { "uint32_t", { 4, false } },
		{ "uint64_t", { 8, false } },  { "loff_t", { 8, true } },
		{ "sector_t", { 8, false } },
	};
	bool is_unsigned = false;

	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++) {
		size_t skip = strlen(prefixes[i]);

		if (length > skip && !memcmp(name, prefixes[i], skip)) {
			is_unsigned |= *name == 'u';
			name += skip;
			length -= skip;
		}
	}
	for (size_t i = 0; i < ARRAY_SIZE(types); i++) {
		struct integer_type type = types[i].type;

		if (strlen(types[i].name) == length && !memcmp(types[i].name, name, length))
			return (struct integer_type){ type.size == LONG ? kernel->long_size
									: type.size,
						      type.is_signed && !is_unsigned };
	}
	return (struct integer_type){ 0 };
}
