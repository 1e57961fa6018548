/* Gives libtraceevent's expression trees C's types, and folds what is constant. */
#include <ctype.h>
#include <event-parse.h>

#include "util/trace/guard.h"
#include "util/trace/number.h"

static const struct integer_type int_type = { sizeof(s32), true };

static const struct number *keep(struct trace_event *event, struct number number)
{
	return arena__copy(&event->arena, &number, sizeof(number));
}

/* For a number that extends no sign of its own yet, or one that `type` cuts off. */
static struct number with_type(struct number number, struct integer_type type)
{
	u64 mask = mask_of_size(type.size);

	number.type = type.size < int_type.size ? int_type : type;
	number.mask &= mask;
	number.sign = type.is_signed ? mask ^ mask >> 1 : 0;
	if (number.kind == NUMBER_CONSTANT) {
		number.mask = number__finish(&number, number.mask);
		number.sign = 0;
	}
	return number;
}

static struct number constant(u64 value, struct integer_type type)
{
	return with_type((struct number){ .kind = NUMBER_CONSTANT, .mask = value }, type);
}

static struct number operation(struct trace_event *event, enum number_kind kind, struct number left,
			       struct number right, struct integer_type type)
{
	if (left.kind == NUMBER_CONSTANT && right.kind == NUMBER_CONSTANT)
		return constant(number__operate(kind, left.mask, right.mask, left.type.is_signed),
				type);
	return with_type((struct number){ .kind = kind,
					  .mask = UINT64_MAX,
					  .left = keep(event, left),
					  .right = keep(event, right) },
			 type);
}

static struct number convert(struct trace_event *event, struct number number,
			     struct integer_type type)
{
	if (!number.sign || number.sign > mask_of_size(type.size) >> 1)
		return with_type(number, type);
	if (!type.is_signed && type.size < sizeof(u64)) /* extended, and then cut */
		return operation(event, NUMBER_OR, number, constant(0, type), type);
	number.type = type.size < int_type.size ? int_type : type;
	return number;
}

struct number number__without_sign(struct trace_event *event, struct number number)
{
	return convert(event, number, (struct integer_type){ number.type.size, false });
}

static struct integer_type common_type(struct integer_type a, struct integer_type b)
{
	if (a.size != b.size)
		return a.size > b.size ? a : b;
	return (struct integer_type){ a.size, a.is_signed && b.is_signed };
}

static struct number load(const struct trace_event *event, u64 offset, u64 size, bool is_signed)
{
	if (!is_integer_size(size) || offset > INT32_MAX)
		return constant(0, int_type);

	u32 end = MAX(offset + size, sizeof(u64));
	size_t after = end - (offset + size);
	struct number number = {
		.kind = NUMBER_LOAD,
		.swap = swap_for(event->kernel->big_endian),
		.shift = 8 * (event->kernel->big_endian ? after : sizeof(u64) - size - after),
		.end = end,
		.mask = UINT64_MAX,
	};

	return with_type(number, (struct integer_type){ size, is_signed });
}

struct number number__of_field(const struct trace_event *event, const struct trace_field *field)
{
	return field ? load(event, field->offset, field->size, false) : constant(0, int_type);
}

const struct tep_print_arg *argument__without_casts(const struct tep_print_arg *argument)
{
	while (argument->type == TEP_PRINT_TYPE)
		argument = argument->typecast.item;
	return argument;
}

const struct trace_field *field_of_argument(const struct trace_event *event,
					    const struct tep_print_arg *argument)
{
	argument = argument__without_casts(argument);
	if (argument->type == TEP_PRINT_FIELD)
		return trace_event__field(event, argument->field.name);
	if (argument->type == TEP_PRINT_STRING)
		return trace_event__field(event, argument->string.string);
	if (argument->type == TEP_PRINT_DYNAMIC_ARRAY)
		return trace_event__field(event, argument->dynarray.field->name);
	return NULL;
}

/* A name that the kernel left unresolved counts as zero. */
static struct number compile_literal(const struct trace_event *event, const char *text)
{
	char *suffix;
	u64 value = strtoull(text, &suffix, 0);

	if (!isdigit((u8)*text))
		return constant(0, int_type);

	size_t longs = strspn(suffix + strcspn(suffix, "lL"), "lL");
	struct integer_type type = {
		longs > 1 ? sizeof(u64)
		: longs	  ? event->kernel->long_size
			  : int_type.size,
		!strpbrk(suffix, "uU"),
	};
	bool needs_sign_bit = type.is_signed && *text != '0'; /* only decimals stay signed */

	if (value > mask_of_size(type.size) >> needs_sign_bit)
		type.size = sizeof(u64);
	type.is_signed &= value <= mask_of_size(type.size) >> 1;
	return constant(value, type);
}

static struct number compile_cast(struct trace_event *event,
				  const struct tep_print_arg_typecast *cast)
{
	struct number number = number__compile(event, cast->item);
	struct integer_type type =
		trace_kernel__type(event->kernel, cast->type, strlen(cast->type));

	if (!strcmp(cast->type, "bool"))
		return operation(event, NUMBER_UNEQUAL, number, constant(0, int_type), int_type);
	if (strchr(cast->type, '*'))
		type = (struct integer_type){ event->kernel->long_size, false };
	return type.size ? convert(event, number, type) : number;
}

static struct number compile_element(struct trace_event *event, const struct tep_print_arg *array,
				     struct number index)
{
	const struct trace_field *field = field_of_argument(event, array);
	struct integer_type type = { 0 };

	while (array->type == TEP_PRINT_TYPE && !strcmp(array->typecast.type, GROUPING_CAST))
		array = array->typecast.item;
	if (array->type == TEP_PRINT_TYPE && strstr(array->typecast.type, " *"))
		type = trace_kernel__type(event->kernel, array->typecast.type,
					  strlen(array->typecast.type) - strlen(" *"));
	if (field && !type.size && is_integer_size(field->element_size))
		type = (struct integer_type){ field->element_size, field->is_signed };
	if (!field || !type.size)
		return constant(0, int_type);
	if (!field->is_dynamic && index.kind == NUMBER_CONSTANT && index.mask <= INT32_MAX)
		return load(event, field->offset + index.mask * type.size, type.size,
			    type.is_signed);
	return with_type((struct number){ .kind = NUMBER_ELEMENT,
					  .swap = field->swap,
					  .element_size = type.size,
					  .mask = UINT64_MAX,
					  .left = keep(event, index),
					  .field = field },
			 type);
}

static struct number compile_choice(struct trace_event *event, const struct tep_print_arg_op *op)
{
	struct number chosen = number__compile(event, op->right->op.left);
	struct number otherwise = number__compile(event, op->right->op.right);

	return with_type(
		(struct number){ .kind = NUMBER_CHOICE,
				 .mask = UINT64_MAX,
				 .condition = keep(event, number__compile(event, op->left)),
				 .left = keep(event, chosen),
				 .right = keep(event, otherwise) },
		common_type(chosen.type, otherwise.type));
}

static struct number combine(struct trace_event *event, enum number_kind kind, struct number left,
			     struct number right)
{
	if (kind == NUMBER_SHIFT_LEFT || kind == NUMBER_SHIFT_RIGHT)
		return operation(event, kind, left, right, left.type);
	if (kind == NUMBER_BOTH || kind == NUMBER_EITHER || kind == NUMBER_NOT)
		return operation(event, kind, left, right, int_type);

	struct integer_type type = common_type(left.type, right.type);

	left = convert(event, left, type);
	right = convert(event, right, type);
	if (kind == NUMBER_AND && left.kind != NUMBER_CONSTANT && right.kind == NUMBER_CONSTANT &&
	    (!left.sign || right.mask < left.sign)) {
		left.mask &= right.mask;
		return left;
	}
	return operation(event, kind, left, right,
			 kind >= NUMBER_EQUAL && kind <= NUMBER_AT_LEAST ? int_type : type);
}

/* A unary operator has nothing on its left, which counts as zero. */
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

	if (!strcmp(op->op, "?") && op->right->type == TEP_PRINT_OP)
		return compile_choice(event, op);
	if (!strcmp(op->op, "["))
		return compile_element(event, op->left, number__compile(event, op->right));
	for (size_t kind = NUMBER_ADD; kind < ARRAY_SIZE(spellings); kind++) {
		if (!strcmp(op->op, spellings[kind]))
			return combine(event, kind, number__compile(event, op->left),
				       number__compile(event, op->right));
	}
	return constant(0, int_type);
}

struct number number__compile(struct trace_event *event, const struct tep_print_arg *argument)
{
	const struct trace_field *field = field_of_argument(event, argument);

	switch (argument->type) {
	case TEP_PRINT_ATOM:
		return compile_literal(event, argument->atom.atom);
	case TEP_PRINT_FIELD:
		return load(event, field->offset, field->size, field->is_signed);
	case TEP_PRINT_TYPE:
		return compile_cast(event, &argument->typecast);
	case TEP_PRINT_OP:
		return compile_operator(event, &argument->op);
	case TEP_PRINT_DYNAMIC_ARRAY_LEN:
		field = trace_event__field(event, argument->dynarray.field->name);
		return with_type((struct number){ .kind = NUMBER_LENGTH,
						  .mask = UINT64_MAX,
						  .field = field },
				 (struct integer_type){ sizeof(u32), false });
	case TEP_PRINT_DYNAMIC_ARRAY: /* an address, of which only the offset was recorded */
		return convert(event, number__of_field(event, field),
			       (struct integer_type){ sizeof(u16), false });
	default:
		return constant(0, int_type);
	}
}
