/*
 * The integer expressions of a print format, with the values that C gives them in the kernel. A
 * value is extended to 64 bits as its type says. A field outside the payload is zero.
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
	struct integer_type type; /* at least an int */
	/* A load of any size is one of the eight bytes before `end`, shifted and masked. */
	bool swap;
	u8 shift;
	u8 element_size;
	u32 end;
	/* These end every kind, so that casts and `& CONSTANT` cost nothing. */
	u64 mask; /* also a constant's value */
	u64 sign; /* the bit that is then extended, or 0 */
	const struct number *condition, *left, *right;
	const struct trace_field *field;
};

/* The bits of a field, whatever its sign. */
struct number number__of_field(const struct trace_event *event, const struct trace_field *field);
struct number number__compile(struct trace_event *event, const struct tep_print_arg *argument);
/* The same bits as an unsigned number of its size. */
struct number number__without_sign(struct trace_event *event, struct number number);

const struct tep_print_arg *argument__without_casts(const struct tep_print_arg *argument);
/* The field that an argument names or takes the address of, under any casts; else NULL. */
const struct trace_field *field_of_argument(const struct trace_event *event,
					    const struct tep_print_arg *argument);

static inline u64 mask_of_size(size_t size)
{
	return size < sizeof(u64) ? BIT(8 * size) - 1 : UINT64_MAX;
}

static inline u64 number__finish(const struct number *number, u64 bits)
{
	return ((bits & number->mask) ^ number->sign) - number->sign;
}

/* Carries out a kind from NUMBER_ADD on, with operands that are signed or not. */
u64 number__operate(enum number_kind kind, u64 left, u64 right, bool is_signed);
u64 number__compute(const struct number *number, struct bytes payload);

static inline u64 number__value(const struct number *number, struct bytes payload)
{
	if (unlikely(number->kind != NUMBER_LOAD))
		return number->kind == NUMBER_CONSTANT ? number->mask
						       : number__compute(number, payload);
	if (unlikely(number->end > payload.size))
		return 0;
	return number__finish(number,
			      load_u64(payload.data + number->end - sizeof(u64), number->swap) >>
				      number->shift);
}
