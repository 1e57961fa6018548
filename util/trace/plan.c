/* Reads a format string, pairing each conversion with its argument. */
#include "util/trace/plan.h"

#include <ctype.h>
#include <event-parse.h>

#include "util/base/array.h"
#include "util/base/escape.h"

struct compiler {
	struct trace_event *event;
	const char *at;
	const struct tep_print_arg *next_argument;
	struct text literal; /* for the next step */
};

static void add_step(struct compiler *compiler, struct conversion conversion, struct value value)
{
	AUTO_TEXT struct text safe = { 0 };

	/* A tab that the format itself has is layout, and harmless. */
	for (const char *at = text__c_string(&compiler->literal); *at;) {
		size_t length = strcspn(at, "\t"), tabs = strspn(at + length, "\t");

		escape__terminal(&safe, at, length);
		text__repeat(&safe, '\t', tabs);
		at += length + tabs;
	}

	struct step step = { .literal.size = safe.length,
			     .conversion = conversion,
			     .value = value };

	text__repeat(&safe, '\0', LITERAL_BLOCK);
	step.literal.data = arena__copy(&compiler->event->arena, safe.data, safe.length);
	arrput(compiler->event->steps, step);
	compiler->literal.length = 0;
}

static const struct tep_print_arg *take_argument(struct compiler *compiler)
{
	const struct tep_print_arg *argument = compiler->next_argument;

	if (argument)
		compiler->next_argument = argument->next;
	return argument;
}

static bool read_amount(struct compiler *compiler, int *amount, const struct number **given)
{
	for (*amount = 0; isdigit((u8)*compiler->at); compiler->at++)
		*amount = MIN(*amount * 10 + (*compiler->at - '0'), MAX_CONVERSION_WIDTH);
	if (*compiler->at != '*')
		return true;
	compiler->at++;

	const struct tep_print_arg *argument = take_argument(compiler);

	if (!argument)
		return false;

	struct number number = number__compile(compiler->event, argument);

	*given = arena__copy(&compiler->event->arena, &number, sizeof(number));
	return true;
}

static unsigned int read_integer_size(struct compiler *compiler)
{
	unsigned int size = sizeof(int);

	for (bool first = true; *compiler->at && strchr("hlLjzZt", *compiler->at); first = false) {
		char modifier = *compiler->at++;

		if (modifier == 'h')
			size = first ? sizeof(short) : sizeof(char);
		else if (modifier == 'L' || modifier == 'j' || !first)
			size = sizeof(u64);
		else
			size = compiler->event->kernel->long_size;
	}
	return size;
}

static bool read_conversion(struct compiler *compiler, struct conversion *conversion)
{
	*conversion = (struct conversion){ .precision = NO_PRECISION };
	for (; *compiler->at && strchr("-0+ #", *compiler->at); compiler->at++) {
		conversion->left |= *compiler->at == '-';
		conversion->zeros |= *compiler->at == '0';
		conversion->plus |= *compiler->at == '+';
		conversion->space |= *compiler->at == ' ';
		conversion->alternate |= *compiler->at == '#';
	}
	if (!read_amount(compiler, &conversion->width, &conversion->given_width))
		return false;
	if (*compiler->at == '.') {
		compiler->at++;
		if (!read_amount(compiler, &conversion->precision, &conversion->given_precision))
			return false;
	}
	conversion->unused_bits = 64 - 8 * read_integer_size(compiler);
	conversion->letter = *compiler->at;
	compiler->at += conversion->letter != '\0';
	return true;
}

static struct value integer_value(const struct conversion *conversion, struct number number)
{
	struct value value = { .kind = VALUE_INTEGER, .number = number };
	bool is_hex = conversion->letter == 'x';

	if (conversion->letter == 'c')
		value.kind = VALUE_CHARACTER;
	else if (conversion->precision != NO_PRECISION || conversion->given_width ||
		 conversion->width > (is_hex ? 16 : 20) ||
		 (conversion->left && conversion->width > 1) || conversion->plus ||
		 conversion->space || (conversion->alternate && (!is_hex || conversion->width)))
		value.kind = VALUE_INTEGER;
	else if (is_hex)
		value.kind = VALUE_HEX;
	else if (conversion->letter == 'u')
		value.kind = VALUE_UNSIGNED;
	else if (conversion->letter == 'd' || conversion->letter == 'i')
		value.kind = VALUE_SIGNED;
	return value;
}

/* Moves the next letter into the extension if it is one of `letters`. */
static bool extend(struct compiler *compiler, struct conversion *conversion, const char *letters)
{
	size_t length = strlen(conversion->extension);

	if (!*compiler->at || !strchr(letters, *compiler->at) ||
	    length + 1 == sizeof(conversion->extension))
		return false;
	conversion->extension[length] = *compiler->at++;
	return true;
}

/* The letters of an extension that is unknown stay in the text, as they do in perf. */
static enum value_kind read_extension(struct compiler *compiler, struct conversion *conversion)
{
	if (extend(compiler, conversion, "sSfF"))
		return VALUE_FUNCTION;
	if (extend(compiler, conversion, "mM")) {
		extend(compiler, conversion, "RF");
		return VALUE_MAC;
	}
	if (extend(compiler, conversion, "U")) {
		extend(compiler, conversion, "lLbB");
		return VALUE_UUID;
	}
	if (extend(compiler, conversion, "h")) {
		extend(compiler, conversion, "CDN");
		return VALUE_HEX_BYTES;
	}
	if (!extend(compiler, conversion, "iI"))
		return VALUE_POINTER;
	if (extend(compiler, conversion, "4"))
		extend(compiler, conversion, "hnbl");
	else if (extend(compiler, conversion, "6"))
		extend(compiler, conversion, "c");
	else if (extend(compiler, conversion, "S"))
		while (extend(compiler, conversion, "pfschnbl"))
			;
	return VALUE_IP;
}

static struct value pointer_value(struct compiler *compiler, struct conversion *conversion,
				  const struct tep_print_arg *argument)
{
	struct trace_event *event = compiler->event;
	struct value value = { .kind = read_extension(compiler, conversion) };
	const char *extension = conversion->extension;

	if (value.kind == VALUE_POINTER || value.kind == VALUE_FUNCTION) {
		value.number = number__without_sign(event, number__compile(event, argument));
		return value;
	}
	value.field = field_of_argument(event, argument);
	if (!value.field)
		return (struct value){ .kind = VALUE_NONE };

	struct field_words words = { .size = 1 };

	if (value.kind == VALUE_IP && extension[1] == 'S')
		words = (struct field_words){ .size = sizeof(u16), .first_only = true };
	else if (value.kind == VALUE_IP && strchr(extension, 'h'))
		words.size = sizeof(u32);
	trace_event__set_words(event, value.field, words);

	if (value.kind == VALUE_HEX_BYTES) { /* the width is the count */
		const char *separator = !extension[1]	      ? " "
					: extension[1] == 'C' ? ":"
					: extension[1] == 'D' ? "-"
							      : "";

		value.text = (struct bytes){ (const u8 *)separator, strlen(separator) };
		value.number =
			(struct number){ .kind = NUMBER_CONSTANT, .mask = conversion->width ?: 1 };
		if (conversion->given_width)
			value.number = *conversion->given_width;
	}
	return value;
}

static bool compile_conversion(struct compiler *compiler)
{
	struct conversion conversion;
	struct value value;

	if (!read_conversion(compiler, &conversion))
		return false;
	if (!conversion.letter)
		return true;
	if (!strchr("cdiouxXps", conversion.letter)) {
		text__printf(&compiler->literal, ">%c<", conversion.letter);
		return true;
	}

	const struct tep_print_arg *argument = take_argument(compiler);

	if (!argument)
		return false;
	if (conversion.letter == 's')
		value = value__compile_string(compiler->event, argument);
	else if (conversion.letter == 'p')
		value = pointer_value(compiler, &conversion, argument);
	else
		value = integer_value(&conversion, number__compile(compiler->event, argument));
	add_step(compiler, conversion, value);
	return true;
}

static char unescape(char letter)
{
	return letter == 'n' ? '\n' : letter == 't' ? '\t' : letter == 'r' ? '\r' : letter;
}

static bool compile_steps(struct compiler *compiler)
{
	struct text *literal = &compiler->literal;

	while (*compiler->at) {
		char character = *compiler->at++;

		if (character == '\\' && *compiler->at)
			text__char(literal, unescape(*compiler->at++));
		else if (character != '%')
			text__char(literal, character);
		else if (*compiler->at == '%')
			text__char(literal, *compiler->at++);
		else if (!compile_conversion(compiler))
			return false;
	}
	while (literal->length && literal->data[literal->length - 1] == '\n')
		literal->length--;
	if (literal->length)
		add_step(compiler, (struct conversion){ 0 }, (struct value){ .kind = VALUE_NONE });
	return true;
}

bool plan__compile(struct trace_event *event, const char *format_string,
		   const struct tep_print_arg *arguments)
{
	struct compiler compiler = { event, format_string, arguments, { 0 } };
	bool compiled = compile_steps(&compiler);

	text__release(&compiler.literal);
	return compiled;
}

/* Chooses a field's conversion as perf does: a long is most often an address. */
static void list_field(struct compiler *compiler, const struct trace_field *field)
{
	struct conversion conversion = { .precision = NO_PRECISION, .letter = 'u' };
	bool is_long = strstr(field->type, "long");

	text__printf(&compiler->literal, " %s=", field->name);
	if (field->is_array) {
		add_step(compiler, conversion,
			 (struct value){ .kind = VALUE_RAW_ARRAY, .field = field });
		return;
	}
	if (field->is_pointer || (is_long && (!field->is_signed || field->size == sizeof(u32)))) {
		text__string(&compiler->literal, "0x");
		conversion.letter = 'x';
	} else if (field->is_signed && is_integer_size(field->size)) {
		conversion.letter = 'd';
		conversion.unused_bits = 64 - 8 * field->size;
		conversion.width = field->size == sizeof(u16) ? 2 : 0;
	}
	add_step(compiler, conversion,
		 integer_value(&conversion, number__of_field(compiler->event, field)));
}

void plan__list_fields(struct trace_event *event)
{
	struct compiler compiler = { .event = event, .at = "" };

	array_clear(event->steps);
	text__string(&compiler.literal, "[FAILED TO PARSE]");
	for (size_t i = 0; i < event->field_count; i++) {
		if (!event->fields[i].is_common)
			list_field(&compiler, &event->fields[i]);
	}
	compile_steps(&compiler);
	text__release(&compiler.literal);
}
