/*
 * The integer expressions of a print format. As in libtraceevent, all arithmetic is on unsigned
 * 64-bit values, and a field outside the payload is zero.
 */
#pragma once

#include "util/trace/event.h"

struct tep_print_arg;

enum number_kind {
	NUMBER_LOAD,
	NUMBER_CONSTANT,
	NUMBER_LENGTH,	/* of `field` */
	NUMBER_ELEMENT, /* of `field`, at index `left` */
	NUMBER_CHOICE,
	NUMBER_ADD,
	NUMBER_SUBTRACT,
	NUMBER_MULTIPLY,
	NUMBER_DIVIDE,
	NUMBER_REMAINDER,
	NUMBER_SHIFT_LEFT,
	NUMBER_SHIFT_RIGHT,
	NUMBER_AND,
	NUMBER_OR,
	NUMBER_XOR,
	NUMBER_BOTH,
	NUMBER_EITHER,
	NUMBER_EQUAL,
	NUMBER_UNEQUAL,
	NUMBER_LESS,
	NUMBER_GREATER,
	NUMBER_AT_MOST,
	NUMBER_AT_LEAST,
	NUMBER_NOT,
	NUMBER_COMPLEMENT,
};

struct number {
	u8 kind;
	/* A load of any size is one of the eight bytes before `end`, shifted and masked. */
	bool swap;
	u8 shift;
	u8 element_size;
	u32 end;
	u64 mask; /* applies to every kind, so that casts and `& CONSTANT` cost nothing */
	const struct number *condition, *left, *right;
	const struct trace_field *field;
};

struct number number__compile(struct trace_event *event, const struct tep_print_arg *argument);
struct number number__of_field(const struct trace_event *event, const struct trace_field *field);
/* The field that an argument names or takes the address of, under any casts; else NULL. */
const struct trace_field *field_of_argument(const struct trace_event *event,
					    const struct tep_print_arg *argument);

u64 number__compute(const struct number *number, struct bytes payload);

static inline u64 number__value(const struct number *number, struct bytes payload)
{
	if (unlikely(number->kind != NUMBER_LOAD))
		return number->kind == NUMBER_CONSTANT ? number->mask
						       : number__compute(number, payload);
	if (unlikely(number->end > payload.size))
		return 0;
	return load_u64(payload.data + number->end - sizeof(u64), number->swap) >> number->shift &
	       number->mask;
}
