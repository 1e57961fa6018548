/*
 * Tracing data, formats and print plans. An input is tried as tracing data, and also as a byte of
 * flags, a format, a NUL and a payload, so that a mutation need not keep a size right.
 */
#include "util/trace/convert.h"
#include "util/trace/event.h"

int LLVMFuzzerTestOneInput(const u8 *input, size_t size);

static void use_event(const struct trace_event *event, struct bytes payload)
{
	AUTO_TEXT struct text out = { 0 };
	AUTO_FREE u8 *swapped = xmalloc(payload.size ?: 1);

	trace_event__print(event, payload, NULL, &out);
	for (size_t i = 0; i < out.length; i++) {
		if ((u8)out.data[i] < ' ' && out.data[i] != '\t')
			abort();
	}
	trace_event__swap_payload(event, payload, swapped);
	for (size_t i = 0; i < event->field_count; i++) {
		struct bytes string;
		u64 value;

		trace_field__integer(&event->fields[i], payload, &value);
		if (trace_field__string(&event->fields[i], payload, &string))
			text__append(&out, string.data, string.size);
	}
}

static void try_as_tracing_data(struct bytes input)
{
	AUTO_TEXT struct text converted = { 0 };
	struct error error = { 0 };
	struct tracing_data *data = tracing_data__parse(input, &error);

	if (!data)
		return;
	if (tracing_data__event(data, 1))
		use_event(tracing_data__event(data, 1), input);
	if (!tracing_data__convert(input, !tracing_data__is_big_endian(data), &converted, &error))
		abort();
	tracing_data__free(data);
}

static void try_as_format(struct bytes input)
{
	const u8 *end = input.size ? memchr(input.data + 1, '\0', input.size - 1) : NULL;

	if (!end)
		return;

	const struct trace_kernel kernel = { .big_endian = input.data[0] & 1,
					     .long_size = input.data[0] & 2 ? 4 : 8 };
	struct bytes format = { input.data + 1, end - input.data - 1 };
	struct trace_event *event = trace_event__parse(&kernel, "fuzz:event", format);

	if (event)
		use_event(event, (struct bytes){ end + 1, input.data + input.size - (end + 1) });
	trace_event__free(event);
}

int LLVMFuzzerTestOneInput(const u8 *input, size_t size)
{
	try_as_tracing_data((struct bytes){ input, size });
	try_as_format((struct bytes){ input, size });
	return 0;
}
