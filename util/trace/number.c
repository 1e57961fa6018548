/* Evaluates the expressions that number_compile.c makes. */
#include "util/trace/number.h"

static u64 element(const struct number *number, struct bytes payload, u64 index)
{
	size_t size = number->element_size;
	struct bytes rest;

	if (!trace_field__onward(number->field, payload, &rest) || index >= rest.size / size)
		return 0;
	return load_uint(rest.data + index * size, size, number->swap);
}

static u64 quotient(u64 left, u64 right, bool is_signed)
{
	if (!right)
		return 0;
	if (!is_signed)
		return left / right;
	return right == UINT64_MAX ? -left : (u64)((s64)left / (s64)right);
}

u64 number__operate(enum number_kind kind, u64 left, u64 right, bool is_signed)
{
	int order = is_signed ? COMPARE((s64)left, (s64)right) : COMPARE(left, right);

	switch (kind) {
	case NUMBER_ADD:
		return left + right;
	case NUMBER_SUBTRACT:
		return left - right;
	case NUMBER_MULTIPLY:
		return left * right;
	case NUMBER_DIVIDE:
		return quotient(left, right, is_signed);
	case NUMBER_REMAINDER:
		return right ? left - right * quotient(left, right, is_signed) : 0;
	case NUMBER_SHIFT_LEFT:
		return left << right % 64;
	case NUMBER_SHIFT_RIGHT:
		return is_signed ? (u64)((s64)left >> right % 64) : left >> right % 64;
	case NUMBER_AND:
		return left & right;
	case NUMBER_OR:
		return left | right;
	case NUMBER_XOR:
		return left ^ right;
	case NUMBER_BOTH:
		return left && right;
	case NUMBER_EITHER:
		return left || right;
	case NUMBER_EQUAL:
		return left == right;
	case NUMBER_UNEQUAL:
		return left != right;
	case NUMBER_LESS:
		return order < 0;
	case NUMBER_GREATER:
		return order > 0;
	case NUMBER_AT_MOST:
		return order <= 0;
	case NUMBER_AT_LEAST:
		return order >= 0;
	case NUMBER_NOT:
		return !right;
	default:
		return ~right;
	}
}

u64 number__compute(const struct number *number, struct bytes payload)
{
	struct bytes bytes;
	u64 value;

	if (number->kind == NUMBER_LENGTH)
		value = trace_field__bytes(number->field, payload, &bytes) ? bytes.size : 0;
	else if (number->kind == NUMBER_ELEMENT)
		value = element(number, payload, number__value(number->left, payload));
	else if (number->kind == NUMBER_CHOICE)
		value = number__value(number__value(number->condition, payload) ? number->left
										: number->right,
				      payload);
	else
		value = number__operate(number->kind, number__value(number->left, payload),
					number__value(number->right, payload),
					number->left->type.is_signed);
	return number__finish(number, value);
}
