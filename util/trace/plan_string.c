/* Compiles the arguments of %s: strings, tables of names, and arrays. */
#include <ctype.h>
#include <event-parse.h>

#include "util/trace/plan.h"

void trace_event__set_words(struct trace_event *event, const struct trace_field *field,
			    struct field_words words)
{
	event->words[field - event->fields] = words;
}

/* With NULs to fill its last word, since strings are copied by the word. */
static struct bytes keep_string(struct trace_event *event, const char *string)
{
	size_t length = strlen(string), size = ALIGN_UP(length + 1, sizeof(u64));

	return (struct bytes){ memcpy(arena__zalloc(&event->arena, size), string, length), size };
}

/* False for the name of an enum that the kernel left unresolved. */
static bool value_of_entry(const char *text, u64 *value)
{
	/* Kernels before 4.1 resolved none. */
	static const struct {
		const char *name;
		u64 value;
	} known[] = {
		{ "HI_SOFTIRQ", 0 },	  { "TIMER_SOFTIRQ", 1 },     { "NET_TX_SOFTIRQ", 2 },
		{ "NET_RX_SOFTIRQ", 3 },  { "BLOCK_SOFTIRQ", 4 },     { "IRQ_POLL_SOFTIRQ", 5 },
		{ "TASKLET_SOFTIRQ", 6 }, { "SCHED_SOFTIRQ", 7 },     { "HRTIMER_SOFTIRQ", 8 },
		{ "RCU_SOFTIRQ", 9 },	  { "HRTIMER_NORESTART", 0 }, { "HRTIMER_RESTART", 1 },
	};

	*value = strtoull(text, NULL, 0);
	for (size_t i = 0; i < ARRAY_SIZE(known); i++) {
		if (!strcmp(text, known[i].name)) {
			*value = known[i].value;
			return true;
		}
	}
	return isdigit((u8)text[*text == '-']);
}

static struct value table_value(struct trace_event *event, enum value_kind kind,
				const struct tep_print_arg *key,
				const struct tep_print_flag_sym *entries)
{
	struct value value = { .kind = kind,
			       .number = number__without_sign(event, number__compile(event, key)) };
	u64 mask = mask_of_size(value.number.type.size), number;
	size_t count = 1;

	for (const struct tep_print_flag_sym *entry = entries; entry; entry = entry->next)
		count++;

	struct value_name *names = arena__alloc(&event->arena, count * sizeof(*names));

	for (const struct tep_print_flag_sym *entry = entries; entry; entry = entry->next) {
		if (!value_of_entry(entry->value, &number) ||
		    (number > mask && ~number > mask >> 1))
			continue;
		if (number || kind == VALUE_SYMBOLIC)
			names[value.name_count++] =
				(struct value_name){ number & mask,
						     keep_string(event, entry->str) };
	}
	value.names = names;
	return value;
}

static struct value field_value(enum value_kind kind, const struct trace_field *field)
{
	return (struct value){ .kind = field ? kind : VALUE_NONE, .field = field };
}

static struct value words_value(struct trace_event *event, enum value_kind kind,
				const struct trace_field *field, u64 word_size)
{
	if (field && is_integer_size(word_size))
		trace_event__set_words(event, field, (struct field_words){ .size = word_size });
	return field_value(kind, field);
}

static struct value hex_value(struct trace_event *event, const struct tep_print_arg_hex *hex,
			      const char *separator)
{
	struct value value =
		words_value(event, VALUE_HEX_BYTES, field_of_argument(event, hex->field), 1);

	value.number = number__compile(event, hex->size);
	value.text = (struct bytes){ (const u8 *)separator, strlen(separator) };
	return value;
}

static struct value array_value(struct trace_event *event,
				const struct tep_print_arg_int_array *array)
{
	struct number size = number__compile(event, array->el_size);
	struct value value = words_value(event, VALUE_ARRAY, field_of_argument(event, array->field),
					 size.kind == NUMBER_CONSTANT ? size.mask : 0);

	value.number = number__compile(event, array->count);
	value.element_size = arena__copy(&event->arena, &size, sizeof(size));
	return value;
}

static const struct value *keep_branch(struct trace_event *event,
				       const struct tep_print_arg *argument)
{
	struct value value = value__compile_string(event, argument);

	return arena__copy(&event->arena, &value, sizeof(value));
}

static struct value choice_value(struct trace_event *event, const struct tep_print_arg_op *op)
{
	if (strcmp(op->op, "?") || op->right->type != TEP_PRINT_OP)
		return (struct value){ .kind = VALUE_NONE };
	return (struct value){
		.kind = VALUE_CHOICE,
		.number = number__compile(event, op->left),
		.chosen = keep_branch(event, op->right->op.left),
		.otherwise = keep_branch(event, op->right->op.right),
	};
}

static struct value plain_field_value(struct trace_event *event, const struct trace_field *field)
{
	if (field && !field->is_array && !field->is_dynamic &&
	    field->size == event->kernel->long_size)
		return (struct value){ .kind = VALUE_KERNEL_STRING,
				       .number = number__of_field(event, field) };
	return words_value(event, VALUE_STRING, field, 1);
}

struct value value__compile_string(struct trace_event *event, const struct tep_print_arg *argument)
{
	struct value value;

	argument = argument__without_casts(argument);
	switch (argument->type) {
	case TEP_PRINT_ATOM:
		return (struct value){ .kind = VALUE_CONSTANT,
				       .text = keep_string(event, argument->atom.atom) };
	case TEP_PRINT_FIELD:
		return plain_field_value(event, field_of_argument(event, argument));
	case TEP_PRINT_STRING:
		return field_value(VALUE_STRING,
				   trace_event__field(event, argument->string.string));
	case TEP_PRINT_FLAGS:
		value = table_value(event, VALUE_FLAGS, argument->flags.field,
				    argument->flags.flags);
		value.text = keep_string(event, argument->flags.delim ?: "");
		return value;
	case TEP_PRINT_SYMBOL:
		return table_value(event, VALUE_SYMBOLIC, argument->symbol.field,
				   argument->symbol.symbols);
	case TEP_PRINT_HEX:
		return hex_value(event, &argument->hex, " ");
	case TEP_PRINT_HEX_STR:
		return hex_value(event, &argument->hex, "");
	case TEP_PRINT_INT_ARRAY:
		return array_value(event, &argument->int_array);
	case TEP_PRINT_BITMASK:
	case TEP_PRINT_CPUMASK:
		return words_value(
			event, argument->type == TEP_PRINT_BITMASK ? VALUE_BITMASK : VALUE_CPU_LIST,
			trace_event__field(event, argument->bitmask.bitmask),
			event->kernel->long_size);
	case TEP_PRINT_OP:
		return choice_value(event, &argument->op);
	default:
		return (struct value){ .kind = VALUE_NONE };
	}
}
