#include "util/trace/convert.h"

#include "util/trace/event.h"

static void swap_words(struct bytes value, struct field_words words, u8 *to)
{
	size_t end = words.first_only ? MIN(value.size, words.size) : value.size;

	for (size_t at = 0; words.size > 1 && at + words.size <= end; at += words.size)
		store_uint(to + at, words.size, load_uint(value.data + at, words.size, true),
			   false);
}

void trace_event__swap_payload(const struct trace_event *event, struct bytes payload, u8 *swapped)
{
	if (!payload.size)
		return;
	memcpy(swapped, payload.data, payload.size);
	for (size_t i = 0; i < event->field_count; i++) {
		const struct trace_field *field = &event->fields[i];
		struct bytes value;

		if (trace_field__bytes(field, payload, &value))
			swap_words(value, event->words[i], swapped + (value.data - payload.data));
		if (field->is_dynamic && is_integer_size(field->size) &&
		    (u64)field->offset + field->size <= payload.size)
			swap_words((struct bytes){ payload.data + field->offset, field->size },
				   (struct field_words){ .size = field->size },
				   swapped + field->offset);
	}
}
