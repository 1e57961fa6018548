#include "util/trace/number.h"

#include <event-parse.h>

static u64 element(const struct number *number, struct bytes payload, u64 index)
{
	size_t size = number->element_size;
	struct bytes rest;

	if (!trace_field__onward(number->field, payload, &rest) || index >= rest.size / size)
		return 0;
	return load_uint(rest.data + index * size, size, number->swap);
}

static u64 operate(enum number_kind kind, u64 left, u64 right)
{
	switch (kind) {
	case NUMBER_ADD:
		return left + right;
	case NUMBER_SUBTRACT:
		return left - right;
	case NUMBER_MULTIPLY:
		return left * right;
	case NUMBER_DIVIDE:
		return right ? left / right : 0;
	case NUMBER_REMAINDER:
		return right ? left % right : 0;
	case NUMBER_SHIFT_LEFT:
		return left << right % 64;
	case NUMBER_SHIFT_RIGHT:
		return left >> right % 64;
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
		return left < right;
	case NUMBER_GREATER:
		return left > right;
	case NUMBER_AT_MOST:
		return left <= right;
	case NUMBER_AT_LEAST:
		return left >= right;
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
		value = operate(number->kind, number__value(number->left, payload),
				number__value(number->right, payload));
	return value & number->mask;
}

static struct number constant(u64 value)
{
	return (struct number){ .kind = NUMBER_CONSTANT, .mask = value };
}

static u64 mask_of_size(size_t size)
{
	return size && size < sizeof(u64) ? BIT(8 * size) - 1 : UINT64_MAX;
}

static struct number load(const struct trace_event *event, u64 offset, u64 size)
{
	if (!is_integer_size(size) || offset > INT32_MAX)
		return constant(0);

	u32 end = MAX(offset + size, sizeof(u64));
	size_t after = end - (offset + size);

	return (struct number){
		.kind = NUMBER_LOAD,
		.swap = swap_for(event->kernel->big_endian),
		.shift = 8 * (event->kernel->big_endian ? after : sizeof(u64) - size - after),
		.end = end,
		.mask = mask_of_size(size),
	};
}

struct number number__of_field(const struct trace_event *event, const struct trace_field *field)
{
	return field ? load(event, field->offset, field->size) : constant(0);
}

static struct number masked(struct number number, u64 mask)
{
	number.mask &= mask;
	return number;
}

static const struct number *keep(struct trace_event *event, struct number number)
{
	return arena__copy(&event->arena, &number, sizeof(number));
}

/* A cast to a long cuts nothing off, since the conversion that prints the value does. */
static u64 mask_of_cast(const struct trace_event *event, const char *type)
{
	return strstr(type, "long")
		       ? UINT64_MAX
		       : mask_of_size(trace_kernel__type_size(event->kernel, type, strlen(type)));
}

const struct trace_field *field_of_argument(const struct trace_event *event,
					    const struct tep_print_arg *argument)
{
	while (argument->type == TEP_PRINT_TYPE)
		argument = argument->typecast.item;
	if (argument->type == TEP_PRINT_FIELD)
		return trace_event__field(event, argument->field.name);
	if (argument->type == TEP_PRINT_DYNAMIC_ARRAY)
		return trace_event__field(event, argument->dynarray.field->name);
	return NULL;
}

static struct number compile_element(struct trace_event *event, const struct tep_print_arg *array,
				     struct number index)
{
	const struct trace_field *field = field_of_argument(event, array);

	if (!field)
		return constant(0);

	size_t size = field->element_size;

	if (array->type == TEP_PRINT_TYPE && strstr(array->typecast.type, " *"))
		size = trace_kernel__type_size(event->kernel, array->typecast.type,
					       strlen(array->typecast.type) - strlen(" *"))
			       ?: size;
	if (!is_integer_size(size))
		return constant(0);
	if (!field->is_dynamic && index.kind == NUMBER_CONSTANT && index.mask <= INT32_MAX)
		return load(event, field->offset + index.mask * size, size);
	return (struct number){
		.kind = NUMBER_ELEMENT,
		.swap = field->swap,
		.element_size = size,
		.mask = UINT64_MAX,
		.left = keep(event, index),
		.field = field,
	};
}

static struct number compile_choice(struct trace_event *event, const struct tep_print_arg_op *op)
{
	const struct tep_print_arg_op *branches = &op->right->op;

	return (struct number){
		.kind = NUMBER_CHOICE,
		.mask = UINT64_MAX,
		.condition = keep(event, number__compile(event, op->left)),
		.left = keep(event, number__compile(event, branches->left)),
		.right = keep(event, number__compile(event, branches->right)),
	};
}

static struct number combine(struct trace_event *event, enum number_kind kind, struct number left,
			     struct number right)
{
	if (left.kind == NUMBER_CONSTANT && right.kind == NUMBER_CONSTANT)
		return constant(operate(kind, left.mask, right.mask));
	if (kind == NUMBER_AND && right.kind == NUMBER_CONSTANT)
		return masked(left, right.mask);
	return (struct number){
		.kind = kind,
		.mask = UINT64_MAX,
		.left = keep(event, left),
		.right = keep(event, right),
	};
}

static struct number compile_operator(struct trace_event *event, const struct tep_print_arg_op *op)
{
	static const char *const spellings[] = {
		[NUMBER_ADD] = "+",	     [NUMBER_SUBTRACT] = "-",	[NUMBER_MULTIPLY] = "*",
		[NUMBER_DIVIDE] = "/",	     [NUMBER_REMAINDER] = "%",	[NUMBER_SHIFT_LEFT] = "<<",
		[NUMBER_SHIFT_RIGHT] = ">>", [NUMBER_AND] = "&",	[NUMBER_OR] = "|",
		[NUMBER_XOR] = "^",	     [NUMBER_BOTH] = "&&",	[NUMBER_EITHER] = "||",
		[NUMBER_EQUAL] = "==",	     [NUMBER_UNEQUAL] = "!=",	[NUMBER_LESS] = "<",
		[NUMBER_GREATER] = ">",	     [NUMBER_AT_MOST] = "<=",	[NUMBER_AT_LEAST] = ">=",
		[NUMBER_NOT] = "!",	     [NUMBER_COMPLEMENT] = "~",
	};

	if (!strcmp(op->op, "?"))
		return op->right->type == TEP_PRINT_OP ? compile_choice(event, op) : constant(0);
	if (!strcmp(op->op, "["))
		return compile_element(event, op->left, number__compile(event, op->right));
	for (size_t kind = NUMBER_ADD; kind < ARRAY_SIZE(spellings); kind++) {
		if (!strcmp(op->op, spellings[kind]))
			return combine(event, kind, number__compile(event, op->left),
				       number__compile(event, op->right));
	}
	return constant(0);
}

struct number number__compile(struct trace_event *event, const struct tep_print_arg *argument)
{
	switch (argument->type) {
	case TEP_PRINT_ATOM: /* a name that the kernel left unresolved counts as zero */
		return constant(strtoull(argument->atom.atom, NULL, 0));
	case TEP_PRINT_FIELD:
		return number__of_field(event, field_of_argument(event, argument));
	case TEP_PRINT_TYPE:
		return masked(number__compile(event, argument->typecast.item),
			      mask_of_cast(event, argument->typecast.type));
	case TEP_PRINT_OP:
		return compile_operator(event, &argument->op);
	case TEP_PRINT_DYNAMIC_ARRAY_LEN:
		return (struct number){
			.kind = NUMBER_LENGTH,
			.mask = UINT64_MAX,
			.field = trace_event__field(event, argument->dynarray.field->name),
		};
	case TEP_PRINT_DYNAMIC_ARRAY: /* an address, of which only the offset was recorded */
		return masked(number__of_field(event, field_of_argument(event, argument)), 0xffff);
	default:
		return constant(0);
	}
}
