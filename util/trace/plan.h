/* A print format, compiled: a list of steps, each a literal and then one converted value. */
#pragma once

#include "util/trace/number.h"

/* Literals are padded to this, and copied in blocks of it. */
#define LITERAL_BLOCK 32
#define MAX_CONVERSION_WIDTH 4096
#define NO_PRECISION (-1)

enum value_kind {
	VALUE_NONE,
	VALUE_CHOICE,
	/* Of `number`. */
	VALUE_SIGNED,
	VALUE_UNSIGNED,
	VALUE_HEX,
	VALUE_INTEGER, /* with a conversion that needs printf */
	VALUE_CHARACTER,
	VALUE_POINTER,
	VALUE_FUNCTION,
	VALUE_KERNEL_STRING,
	VALUE_FLAGS,
	VALUE_SYMBOLIC,
	/* Of `text`. */
	VALUE_CONSTANT,
	/* Of `field`. */
	VALUE_STRING,
	VALUE_HEX_BYTES,
	VALUE_ARRAY,
	VALUE_BITMASK,
	VALUE_CPU_LIST,
	VALUE_MAC,
	VALUE_IP,
	VALUE_UUID,
	VALUE_RAW_ARRAY,
};

struct value_name {
	u64 value;
	struct bytes name;
};

struct value {
	enum value_kind kind;
	struct number number; /* also a choice's condition, and the count of an array */
	const struct trace_field *field;
	struct bytes text; /* also the separator of flags and of hex bytes */
	const struct value_name *names;
	size_t name_count;
	const struct value *chosen, *otherwise;
	const struct number *element_size;
};

/* What stands between a percent sign and the next literal. */
struct conversion {
	int width, precision;
	const struct number *given_width, *given_precision; /* for a star */
	bool left, zeros, plus, space, alternate;
	u8 unused_bits; /* of 64, in the integer that is printed */
	char letter;
	char extension[8]; /* the letters after %p */
};

struct step {
	struct bytes literal;
	struct conversion conversion;
	struct value value;
};

/* Fails if the format string wants more arguments than there are. */
bool plan__compile(struct trace_event *event, const char *format_string,
		   const struct tep_print_arg *arguments);
/* The plan of an event whose print format cannot be used: each field's name and value. */
void plan__list_fields(struct trace_event *event);

/* What an argument gives under %s. */
struct value value__compile_string(struct trace_event *event, const struct tep_print_arg *argument);
/* Notes how the plan reads a field, for the conversion of byte order. */
void trace_event__set_words(struct trace_event *event, const struct trace_field *field,
			    struct field_words words);

/* The kinds from VALUE_HEX_BYTES on. */
void value__print_bytes(const struct value *value, const struct conversion *conversion,
			const struct trace_kernel *kernel, struct bytes payload, struct text *out);
