/* Runs a print plan on a payload. */
#include "util/base/array.h"
#include "util/base/escape.h"
#include "util/trace/plan.h"

/* A format could name one long field thousands of times. */
#define MAX_TEXT_LENGTH MIB

#define EACH_BYTE(value) (0x0101010101010101 * (u64)(value))

struct printing {
	const struct trace_kernel *kernel;
	struct bytes payload;
	const struct trace_symbolizer *symbolizer;
	struct text *out;
};

/* Up to its first NUL. Printable ASCII, which is nearly all, passes eight bytes at a time. */
static inline void print_string(struct text *out, struct bytes string)
{
	char *to = text__reserve(out, string.size);
	size_t at = 0;

	for (; at + sizeof(u64) <= string.size; at += sizeof(u64)) {
		u64 word = load_u64(string.data + at, HOST_IS_BIG_ENDIAN);
		u64 unprintable =
			((word - EACH_BYTE(' ')) | (word + EACH_BYTE(1)) | word) & EACH_BYTE(0x80);

		memcpy(to + at, string.data + at, sizeof(u64));
		if (unprintable) {
			at += __builtin_ctzll(unprintable) / 8;
			break;
		}
	}
	out->length += at;
	if (unlikely(at < string.size && string.data[at])) {
		const char *rest = (const char *)string.data + at;

		escape__terminal(out, rest, strnlen(rest, string.size - at));
	}
}

/* The conversion with its stars filled in. */
static struct conversion resolve(const struct conversion *conversion, struct bytes payload)
{
	struct conversion resolved = *conversion;

	if (conversion->given_width) {
		s64 width = (s32)number__value(conversion->given_width, payload);

		resolved.left |= width < 0;
		resolved.width = MIN(llabs(width), MAX_CONVERSION_WIDTH);
	}
	if (conversion->given_precision) {
		s32 precision = number__value(conversion->given_precision, payload);

		resolved.precision = MAX(precision, NO_PRECISION);
	}
	return resolved;
}

static __attribute__((noinline)) void print_fitted(const struct printing *printing,
						   const struct conversion *unresolved,
						   struct bytes string)
{
	struct conversion conversion = resolve(unresolved, printing->payload);

	if (conversion.precision != NO_PRECISION)
		string.size = MIN(string.size, (size_t)conversion.precision);

	size_t length = strnlen((const char *)string.data, string.size);
	size_t padding = conversion.width - MIN(length, (size_t)conversion.width);

	text__repeat(printing->out, ' ', conversion.left ? 0 : padding);
	print_string(printing->out, string);
	text__repeat(printing->out, ' ', conversion.left ? padding : 0);
}

static inline void convert_string(const struct printing *printing,
				  const struct conversion *conversion, struct bytes string)
{
	if (unlikely(conversion->width || conversion->given_width ||
		     conversion->precision != NO_PRECISION))
		print_fitted(printing, conversion, string);
	else
		print_string(printing->out, string);
}

static void print_c_string(struct text *out, const char *string)
{
	print_string(out, (struct bytes){ (const u8 *)string, strlen(string) });
}

static inline char *put_prefixed_hex(char *at, u64 number)
{
	*at++ = '0';
	*at++ = 'x';
	return put_hex(at, number, 0);
}

static void print_prefixed_hex(struct text *out, u64 number)
{
	text__advance_to(out, put_prefixed_hex(text__reserve(out, NUMBER_ROOM), number));
}

static inline s64 as_signed(const struct conversion *conversion, u64 number)
{
	return (s64)(number << conversion->unused_bits) >> conversion->unused_bits;
}

static inline u64 as_unsigned(const struct conversion *conversion, u64 number)
{
	return number << conversion->unused_bits >> conversion->unused_bits;
}

static inline char *put_converted_decimal(char *at, const struct conversion *conversion,
					  bool negative, u64 magnitude)
{
	unsigned int length = decimal_length(magnitude);

	if (unlikely(conversion->width)) {
		if (conversion->zeros)
			length = MAX((int)length, conversion->width - negative);
		else
			at = put_padding(at, length + negative, conversion->width);
	}
	*at = '-';
	return put_decimal_digits(at + negative, magnitude, length);
}

static inline char *put_converted_hex(char *at, const struct conversion *conversion, u64 number)
{
	if (unlikely(conversion->alternate) && number)
		return put_prefixed_hex(at, number);
	if (conversion->zeros)
		return put_hex_digits(at, number, MAX((int)hex_length(number), conversion->width));
	return put_hex(at, number, conversion->width);
}

static void print_with_printf(const struct printing *printing, const struct conversion *unresolved,
			      u64 number)
{
	struct conversion conversion = resolve(unresolved, printing->payload);
	const bool flags[] = { conversion.left, conversion.zeros, conversion.plus, conversion.space,
			       conversion.alternate };
	bool is_signed = conversion.letter == 'd' || conversion.letter == 'i';
	char format[16] = "%", *at = format + 1;

	for (size_t i = 0; i < ARRAY_SIZE(flags); i++) {
		if (flags[i])
			*at++ = "-0+ #"[i];
	}
	*stpcpy(at, "*.*ll") = conversion.letter;
	text__printf(printing->out, format, conversion.width,
		     MIN(conversion.precision, MAX_CONVERSION_WIDTH),
		     is_signed ? (long long)as_signed(&conversion, number)
			       : (long long)as_unsigned(&conversion, number));
}

static void print_function(const struct printing *printing, const struct conversion *conversion,
			   u64 address)
{
	const struct trace_symbolizer *symbolizer = printing->symbolizer;
	const char *name, *module;
	u64 start;

	if (!symbolizer ||
	    !symbolizer->find(symbolizer->context, address, &name, &start, &module)) {
		print_prefixed_hex(printing->out, address);
		return;
	}
	print_c_string(printing->out, name);
	if (conversion->extension[0] == 'S' || conversion->extension[0] == 'F') {
		text__char(printing->out, '+');
		print_prefixed_hex(printing->out, address - start);
	}
}

static void print_kernel_string(const struct printing *printing, u64 address)
{
	const char *string = u64_map__get(&printing->kernel->strings, address);

	if (string)
		print_c_string(printing->out, string);
	else
		text__hex(printing->out, address, 0);
}

static void print_flags(const struct printing *printing, const struct conversion *conversion,
			const struct value *value, u64 bits)
{
	bool first = true;

	for (size_t i = 0; bits && i < value->name_count; i++) {
		u64 flag = value->names[i].value;

		if ((bits & flag) != flag)
			continue;
		if (!first)
			print_string(printing->out, value->text);
		convert_string(printing, conversion, value->names[i].name);
		bits &= ~flag;
		first = false;
	}
	if (bits) {
		if (!first)
			print_string(printing->out, value->text);
		print_prefixed_hex(printing->out, bits);
	}
}

static void print_symbolic(const struct printing *printing, const struct conversion *conversion,
			   const struct value *value, u64 number)
{
	for (size_t i = 0; i < value->name_count; i++) {
		if (value->names[i].value == number) {
			convert_string(printing, conversion, value->names[i].name);
			return;
		}
	}
	print_prefixed_hex(printing->out, number);
}

static inline void print_string_field(const struct printing *printing,
				      const struct conversion *conversion,
				      const struct trace_field *field)
{
	struct bytes payload = printing->payload, string;

	if (!trace_field__bytes(field, payload, &string) || !string.size)
		return;
	/* With its NUL in sight, a string may as well be read in whole words. */
	if (!string.data[string.size - 1])
		string.size = MIN(ALIGN_UP(string.size, sizeof(u64)),
				  (size_t)(payload.data + payload.size - string.data));
	convert_string(printing, conversion, string);
}

/* There is room for a number at the end of the text. */
static inline void print_value(const struct printing *printing, const struct conversion *conversion,
			       const struct value *value)
{
	struct text *out = printing->out;
	char *at = out->data + out->length;

	while (value->kind == VALUE_CHOICE)
		value = number__value(&value->number, printing->payload) ? value->chosen
									 : value->otherwise;

	bool has_number = value->kind >= VALUE_SIGNED && value->kind <= VALUE_SYMBOLIC;
	u64 number = has_number ? number__value(&value->number, printing->payload) : 0;

	switch (value->kind) {
	case VALUE_NONE:
		break;
	case VALUE_SIGNED: {
		s64 whole = as_signed(conversion, number);

		text__advance_to(out, put_converted_decimal(at, conversion, whole < 0,
							    whole < 0 ? -(u64)whole : (u64)whole));
		break;
	}
	case VALUE_UNSIGNED:
		text__advance_to(out, put_converted_decimal(at, conversion, false,
							    as_unsigned(conversion, number)));
		break;
	case VALUE_HEX:
		text__advance_to(
			out, put_converted_hex(at, conversion, as_unsigned(conversion, number)));
		break;
	case VALUE_INTEGER:
		print_with_printf(printing, conversion, number);
		break;
	case VALUE_CHARACTER:
		convert_string(printing, conversion,
			       (struct bytes){ (const u8[sizeof(u64)]){ number }, sizeof(u64) });
		break;
	case VALUE_POINTER:
		text__advance_to(out, number ? put_prefixed_hex(at, number) : stpcpy(at, "(nil)"));
		break;
	case VALUE_FUNCTION:
		print_function(printing, conversion, number);
		break;
	case VALUE_KERNEL_STRING:
		print_kernel_string(printing, number);
		break;
	case VALUE_FLAGS:
		print_flags(printing, conversion, value, number);
		break;
	case VALUE_SYMBOLIC:
		print_symbolic(printing, conversion, value, number);
		break;
	case VALUE_CONSTANT:
		convert_string(printing, conversion, value->text);
		break;
	case VALUE_STRING:
		print_string_field(printing, conversion, value->field);
		break;
	default:
		value__print_bytes(value, conversion, printing->kernel, printing->payload, out);
	}
}

void trace_event__print(const struct trace_event *event, struct bytes payload,
			const struct trace_symbolizer *symbolizer, struct text *out)
{
	const struct printing printing = { event->kernel, payload, symbolizer, out };
	const struct step *steps = event->steps;
	size_t limit = out->length + MAX_TEXT_LENGTH;

	for (size_t i = 0, count = arrlenu(steps); i < count && out->length < limit; i++) {
		struct bytes literal = steps[i].literal;
		char *to = text__reserve(out, literal.size + LITERAL_BLOCK + NUMBER_ROOM);
		size_t copied = 0;

		do {
			memcpy(to + copied, literal.data + copied, LITERAL_BLOCK);
			copied += LITERAL_BLOCK;
		} while (unlikely(copied < literal.size));
		out->length += literal.size;
		print_value(&printing, &steps[i].conversion, &steps[i].value);
	}
}
