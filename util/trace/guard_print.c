#include <ctype.h>

#include "util/trace/guard.h"

/* Operators and parentheses in one argument or table entry. GFP_TRANSHUGE has about 200. */
#define MAX_NESTING 2048
#define MAX_TOKEN_LENGTH 1024

struct guard {
	const struct trace_event *event;
	const char *at; /* never at white space */
	struct text *safe;
	size_t nesting;
	bool in_table; /* where the library evaluates, and knows only some operators */
};

static bool expression(struct guard *guard);
static bool operand(struct guard *guard);

static void advance(struct guard *guard, size_t length)
{
	guard->at += length;
	guard->at += strspn(guard->at, " \t\n");
}

static void copy(struct guard *guard, size_t length)
{
	text__append(guard->safe, guard->at, length);
	text__char(guard->safe, ' ');
	advance(guard, length);
}

/* Makes one operand of the text from `start` on. */
static bool group(struct guard *guard, size_t start)
{
	static const char opening[] = "(" GROUPING_CAST ")(";
	struct text *safe = guard->safe;
	size_t length = safe->length - start;

	text__string(safe, opening);
	memmove(safe->data + start + strlen(opening), safe->data + start, length);
	memcpy(safe->data + start, opening, strlen(opening));
	text__string(safe, ") ");
	return true;
}

static size_t word_length(const char *at)
{
	size_t length = 0;

	while (isalnum((u8)at[length]) || at[length] == '_')
		length++;
	return length;
}

static bool sees(const struct guard *guard, const char *token)
{
	size_t length = strlen(token);

	return *guard->at == *token && !strncmp(guard->at, token, length) &&
	       (!word_length(token) || word_length(guard->at) == length);
}

static bool skip(struct guard *guard, const char *token)
{
	if (!sees(guard, token))
		return false;
	advance(guard, strlen(token));
	return true;
}

static bool accept(struct guard *guard, const char *token)
{
	if (!sees(guard, token))
		return false;
	copy(guard, strlen(token));
	return true;
}

static bool word(struct guard *guard)
{
	size_t length = word_length(guard->at);

	if (!length || length > MAX_TOKEN_LENGTH || sees(guard, "REC") ||
	    memmem(guard->at, length, "_PR_FMT", strlen("_PR_FMT")))
		return false;
	copy(guard, length);
	return true;
}

/* Appends what is between the quotes of one or more adjacent strings. */
static bool string_content(struct guard *guard, struct text *content)
{
	if (*guard->at != '"')
		return false;
	while (*guard->at == '"') {
		size_t end = 1;

		for (; guard->at[end] != '"'; end++) {
			end += guard->at[end] == '\\';
			if (!guard->at[end])
				return false;
		}
		text__append(content, guard->at + 1, end - 1);
		advance(guard, end + 1);
	}
	return true;
}

static bool string(struct guard *guard)
{
	struct text *safe = guard->safe;
	size_t start = safe->length;

	text__char(safe, '"');
	if (!string_content(guard, safe) || safe->length - start > MAX_TOKEN_LENGTH)
		return false;
	for (size_t i = start; i < safe->length; i++) {
		if ((safe->data[i] < ' ' || safe->data[i] > '~') && safe->data[i] != '\n')
			return false;
	}
	if (safe->data[safe->length - 1] == '\\') /* the library would miss the closing quote */
		return false;
	text__string(safe, "\" ");
	return true;
}

/* Only newer versions turn a character into its number. */
static bool character(struct guard *guard)
{
	const char *at = guard->at;
	bool escaped = at[1] == '\\';
	char value = at[1 + escaped];

	if (!value || at[2 + escaped] != '\'')
		return false;
	if (escaped)
		value = value == '0' ? '\0' : value == 'n' ? '\n' : value == 't' ? '\t' : value;
	text__printf(guard->safe, "%u ", (u8)value);
	advance(guard, 3 + escaped);
	return true;
}

static const struct trace_field *field_named(const struct guard *guard)
{
	const struct bytes_map_entry *entry =
		bytes_map__find(&guard->event->by_name, guard->at, word_length(guard->at));

	return entry ? entry->value : NULL;
}

/* Skips "REC->" or "(REC)->". */
static bool skip_record(struct guard *guard)
{
	const char *start = guard->at;
	bool enclosed = skip(guard, "(");

	if (skip(guard, "REC") && (!enclosed || skip(guard, ")")) && skip(guard, "->"))
		return true;
	guard->at = start;
	return false;
}

/* Each version knows other types, so it is given the number. */
static bool size_of(struct guard *guard)
{
	unsigned int size;

	if (skip_record(guard)) {
		const struct trace_field *field = field_named(guard);

		size = field && !field->is_array ? field->size : 0;
		advance(guard, word_length(guard->at));
	} else {
		size_t length = strcspn(guard->at, ")");

		size = trace_kernel__type(guard->event->kernel, guard->at, length).size;
		advance(guard, length);
	}
	text__printf(guard->safe, "%u ", size);
	return size && skip(guard, ")");
}

static bool table_entry(struct guard *guard)
{
	struct text *safe = guard->safe;
	size_t start = safe->length;

	text__string(safe, ", ");
	if (!accept(guard, "{"))
		return false;
	if (!sees(guard, "}") && (!expression(guard) || !accept(guard, ",") || !operand(guard)))
		return false;
	if (!accept(guard, "}"))
		return false;
	if (!memchr(safe->data + start, '"', safe->length - start)) /* it only marks the end */
		safe->length = start;
	return true;
}

/* The entries of __print_flags() and __print_symbolic(), each after its comma. */
static bool table(struct guard *guard)
{
	size_t outer_nesting = guard->nesting;

	guard->in_table = true;
	while (skip(guard, ",") && !sees(guard, ")")) {
		guard->nesting = outer_nesting;
		if (!table_entry(guard))
			return false;
	}
	text__string(guard->safe, ", { none, \"\" } "); /* the library needs one */
	guard->nesting = outer_nesting;
	guard->in_table = false;
	return true;
}

/* One letter of a function's signature. */
static bool parameter(struct guard *guard, char kind)
{
	const struct trace_field *field;

	switch (kind) {
	case 'e':
		return expression(guard);
	case 's':
		return string(guard);
	case 'f':
		field = field_named(guard);
		return field && !field->is_common && word(guard);
	case 'w':
		return word(guard);
	case 't':
		return table(guard);
	default:
		return accept(guard, ",");
	}
}

static bool builtin_expect(struct guard *guard)
{
	return expression(guard) && skip(guard, ",") && (skip(guard, "0") || skip(guard, "1")) &&
	       skip(guard, ")");
}

/* Only newer versions know this, so it becomes an array that its field's length cuts short. */
static bool print_dynamic_array(struct guard *guard)
{
	text__string(guard->safe, "__print_array(__get_dynamic_array(");
	if (!parameter(guard, 'f'))
		return false;
	text__string(guard->safe, "), 0xffff");
	return accept(guard, ",") && expression(guard) && accept(guard, ")");
}

static bool call(struct guard *guard)
{
	static const struct {
		const char *name, *signature;
		const char *older_name; /* the field says whether it is relative */
	} functions[] = {
		{ "__print_flags", "e,st", NULL },
		{ "__print_symbolic", "et", NULL },
		{ "__print_hex", "e,e", NULL },
		{ "__print_hex_str", "e,e", NULL },
		{ "__print_array", "e,e,e", NULL },
		{ "__get_str", "w", NULL },
		{ "__get_bitmask", "w", NULL },
		{ "__get_cpumask", "w", NULL },
		{ "__get_dynamic_array", "f", NULL },
		{ "__get_dynamic_array_len", "f", NULL },
		{ "__get_rel_str", "w", "__get_str" },
		{ "__get_rel_bitmask", "w", "__get_bitmask" },
		{ "__get_rel_cpumask", "w", "__get_cpumask" },
		{ "__get_rel_dynamic_array", "f", "__get_dynamic_array" },
		{ "__get_rel_dynamic_array_len", "f", "__get_dynamic_array_len" },
		{ "__get_sockaddr", "f", "__get_dynamic_array" },
		{ "__get_rel_sockaddr", "f", "__get_dynamic_array" },
	};

	if (skip(guard, "sizeof"))
		return skip(guard, "(") && size_of(guard);
	if (guard->in_table)
		return false;
	if (skip(guard, "__builtin_expect"))
		return skip(guard, "(") && builtin_expect(guard);
	if (skip(guard, "__print_dynamic_array"))
		return skip(guard, "(") && print_dynamic_array(guard);
	for (size_t i = 0; i < ARRAY_SIZE(functions); i++) {
		if (!skip(guard, functions[i].name))
			continue;
		text__string(guard->safe, functions[i].older_name ?: functions[i].name);
		accept(guard, "(");
		for (const char *kind = functions[i].signature; *kind; kind++) {
			if (!parameter(guard, *kind))
				return false;
		}
		return accept(guard, ")");
	}
	return false;
}

/* Words with at most one star, up to a closing parenthesis. */
static bool sees_type(const struct guard *guard)
{
	struct guard ahead = *guard;

	if (!word_length(ahead.at))
		return false;
	while (word_length(ahead.at))
		advance(&ahead, word_length(ahead.at));
	skip(&ahead, "*");
	return sees(&ahead, ")");
}

static bool words(struct guard *guard)
{
	size_t start = guard->safe->length;

	do {
		if (!word(guard) || guard->safe->length - start > MAX_TOKEN_LENGTH)
			return false;
	} while (word_length(guard->at));
	return true;
}

static bool parenthesized(struct guard *guard)
{
	if (!sees_type(guard))
		return expression(guard) && skip(guard, ")");

	const char *type = guard->at;
	bool is_known = trace_kernel__type(guard->event->kernel, type, strcspn(type, ")")).size;

	text__char(guard->safe, '(');
	if (!words(guard))
		return false;
	accept(guard, "*");
	accept(guard, ")");

	/* `(NAME) - 1` is a subtraction. */
	bool is_cast = word_length(guard->at) || (*guard->at && strchr("(\"'~", *guard->at)) ||
		       (is_known && *guard->at && strchr("+-!", *guard->at));

	return !is_cast || operand(guard);
}

static bool field_use(struct guard *guard)
{
	text__string(guard->safe, "REC->");
	if (guard->in_table)
		return false;
	if (!field_named(guard) && skip(guard, "ent") && skip(guard, ".") && skip(guard, "pid")) {
		text__string(guard->safe, "common_pid "); /* as the kernel's own struct has it */
		return trace_event__field(guard->event, "common_pid");
	}
	return field_named(guard) && word(guard);
}

static bool primary(struct guard *guard)
{
	size_t start = guard->safe->length;

	if (++guard->nesting > MAX_NESTING || sees(guard, "++") || sees(guard, "--"))
		return false;
	if (skip_record(guard))
		return field_use(guard);
	if (skip(guard, "("))
		return parenthesized(guard);
	if (accept(guard, "~") || accept(guard, "-") || accept(guard, "+") ||
	    (!guard->in_table && accept(guard, "!")))
		return operand(guard) && group(guard, start);
	if (*guard->at == '"')
		return string(guard);
	if (*guard->at == '\'')
		return character(guard);

	const char *after = guard->at + word_length(guard->at);

	return after[strspn(after, " \t\n")] == '(' ? call(guard) : words(guard);
}

static bool operand(struct guard *guard)
{
	size_t start = guard->safe->length;

	if (!primary(guard))
		return false;
	if (guard->in_table || !sees(guard, "["))
		return true;
	return group(guard, start) && accept(guard, "[") && expression(guard) &&
	       accept(guard, "]") && group(guard, start);
}

struct binary_operator {
	const char *spelling;
	int priority;
	bool works_in_tables;
};

static const struct binary_operator *next_operator(const struct guard *guard)
{
	static const struct binary_operator operators[] = {
		{ "||", 1, true },  { "&&", 2, true },	{ "|", 3, true },  { "^", 4, false },
		{ "&", 5, true },   { "==", 6, true },	{ "!=", 6, true }, { "<<", 8, true },
		{ ">>", 8, true },  { "<=", 7, true },	{ ">=", 7, true }, { "<", 7, true },
		{ ">", 7, true },   { "+", 9, true },	{ "-", 9, true },  { "*", 10, false },
		{ "/", 10, false }, { "%", 10, false },
	};

	for (size_t i = 0; i < ARRAY_SIZE(operators); i++)
		if (sees(guard, operators[i].spelling))
			return operators[i].works_in_tables || !guard->in_table ? &operators[i]
										: NULL;
	return NULL;
}

static bool operations(struct guard *guard, int least_priority)
{
	const struct binary_operator *next;
	size_t start = guard->safe->length;

	if (!operand(guard))
		return false;
	while ((next = next_operator(guard)) && next->priority >= least_priority) {
		accept(guard, next->spelling);

		size_t right = guard->safe->length;

		if (!operations(guard, next->priority + 1))
			return false;
		/* Or the library would fold constants: without their types, and perhaps by zero. */
		if (!guard->in_table)
			group(guard, right);
		group(guard, start);
	}
	return true;
}

static bool expression(struct guard *guard)
{
	size_t start = guard->safe->length;

	if (!operations(guard, 0))
		return false;
	if (guard->in_table || !accept(guard, "?"))
		return true;
	return expression(guard) && accept(guard, ":") && expression(guard) && group(guard, start);
}

bool guard__print(const struct trace_event *event, const char *print, struct text *format_string,
		  struct text *safe)
{
	struct guard guard = { .event = event, .at = print, .safe = safe };

	advance(&guard, 0);
	if (!string_content(&guard, format_string))
		return false;
	while (accept(&guard, ",")) {
		guard.nesting = 0;
		if (!expression(&guard))
			return false;
	}
	return !*guard.at;
}
