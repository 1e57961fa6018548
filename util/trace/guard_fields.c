#include <ctype.h>

#include "util/trace/guard.h"

/* Real events have at most a few dozen; the library searches its list of them linearly. */
#define MAX_FIELDS 512
#define MAX_DECLARATION_LENGTH 1024

static bool take(const char **at, const char *expected)
{
	const char *start = *at + strspn(*at, " \t");

	if (strncmp(start, expected, strlen(expected)))
		return false;
	*at = start + strlen(expected);
	return true;
}

static bool is_word_character(char character)
{
	return isalnum((u8)character) || character == '_';
}

/* The library gives these words a meaning of its own wherever they stand. */
static bool is_reserved(const char *word, size_t length)
{
	return memmem(word, length, "_PR_FMT", strlen("_PR_FMT"));
}

static bool skip_parentheses(const char **at)
{
	if (!take(at, "("))
		return false;
	for (size_t depth = 1; depth; ++*at) {
		if (!**at || **at == '\n')
			return false;
		depth += (**at == '(') - (**at == ')');
	}
	return true;
}

/* Copies words and stars, without attributes. Returns how many there were. */
static size_t copy_words(const char **at, struct text *safe)
{
	for (size_t count = 0;;) {
		size_t length = 0;

		if (take(at, "__attribute__")) {
			if (!skip_parentheses(at))
				return 0;
			continue;
		}
		*at += strspn(*at, " \t");
		while (is_word_character((*at)[length]))
			length++;
		if (!length && count && **at == '*')
			length = 1;
		if (!length || is_reserved(*at, length))
			return count;
		text__char(safe, ' ');
		text__append(safe, *at, length);
		*at += length;
		count++;
	}
}

/* An array's length may be any expression of the kernel's source. */
static bool copy_brackets(const char **at, struct text *safe)
{
	size_t length = 0;

	while (is_word_character((*at)[length]) ||
	       ((*at)[length] && strchr(" ()+-*/<>|&,.?:~", (*at)[length])))
		length++;
	if ((*at)[length] != ']' || is_reserved(*at, length))
		return false;
	text__char(safe, '[');
	text__append(safe, *at, length + 1);
	*at += length + 1;
	return true;
}

static bool copy_number(const char **at, const char *label, struct text *safe)
{
	char *end;

	if (!take(at, label) || !isdigit((u8) * *at))
		return false;

	unsigned long long number = strtoull(*at, &end, 10);

	*at = end;
	text__printf(safe, " %s%llu;", label, number);
	return number <= INT32_MAX && take(at, ";");
}

static bool copy_field(const char **at, struct text *safe)
{
	size_t start = safe->length;

	text__string(safe, "field:");
	if (copy_words(at, safe) < 2)
		return false;
	if (take(at, "[") && (!copy_brackets(at, safe) || copy_words(at, safe) > 1))
		return false;
	text__char(safe, ';');
	if (safe->length - start > MAX_DECLARATION_LENGTH || !take(at, ";") ||
	    !copy_number(at, "offset:", safe) || !copy_number(at, "size:", safe))
		return false;
	if (!take(at, "\n") && !(copy_number(at, "signed:", safe) && take(at, "\n")))
		return false;
	text__char(safe, '\n');
	return true;
}

bool guard__fields(const char *format, struct text *safe, const char **print)
{
	const char *at = format;
	size_t count = 0;

	if (!take(&at, "format:") || !take(&at, "\n"))
		return false;
	text__string(safe, "format:\n");
	/* The common fields, then the event's own; an empty line ends each list. */
	for (int list = 0; list < 2; list++) {
		while (take(&at, "field:") || take(&at, "field special:")) {
			if (++count > MAX_FIELDS || !copy_field(&at, safe))
				return false;
		}
		take(&at, "\n");
		text__char(safe, '\n');
	}
	*print = take(&at, "print fmt:") ? at : "";
	return true;
}
