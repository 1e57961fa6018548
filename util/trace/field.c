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

unsigned int trace_kernel__type_size(const struct trace_kernel *kernel, const char *type,
				     size_t length)
{
	enum {
		LONG = 0
	};
	static const char *const prefixes[] = { "const ", "unsigned ", "signed ", "__" };
	static const struct {
		const char *name;
		unsigned int size;
	} types[] = {
		{ "char", 1 },	   { "short", 2 },     { "int", 4 },	  { "unsigned", 4 },
		{ "long", LONG },  { "u8", 1 },	       { "u16", 2 },	  { "u32", 4 },
		{ "u64", 8 },	   { "long long", 8 }, { "s8", 1 },	  { "s16", 2 },
		{ "s32", 4 },	   { "s64", 8 },       { "bool", 1 },	  { "uint8_t", 1 },
		{ "uint16_t", 2 }, { "uint32_t", 4 },  { "uint64_t", 8 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++) {
		size_t skip = strlen(prefixes[i]);

		if (length > skip && !memcmp(type, prefixes[i], skip)) {
			type += skip;
			length -= skip;
		}
	}
	for (size_t i = 0; i < ARRAY_SIZE(types); i++) {
		if (strlen(types[i].name) == length && !memcmp(types[i].name, type, length))
			return types[i].size == LONG ? kernel->long_size : types[i].size;
	}
	return 0;
}
