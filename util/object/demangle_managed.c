#include "util/object/demangle_managed.h"

#include <ctype.h>
#include <stdlib.h>

#define OCAML_PREFIX "caml"

/* The character that `$` and two hex digits stand for, or 0. */
static char escaped_character(const char *at)
{
	if (at[0] != '$' || !isxdigit((u8)at[1]) || !isxdigit((u8)at[2]))
		return 0;
	return (char)strtoul((char[]){ at[1], at[2], '\0' }, NULL, 16);
}

bool demangle_ocaml(const char *name, struct text *out)
{
	if (strncmp(name, OCAML_PREFIX, strlen(OCAML_PREFIX)) != 0)
		return false;
	name += strlen(OCAML_PREFIX);
	if (!isupper((u8)*name)) /* the runtime's own functions */
		return false;
	while (*name) {
		bool is_dot = !strncmp(name, "__", 2);
		char escaped = escaped_character(name);

		text__char(out, is_dot ? '.' : escaped ?: *name);
		name += is_dot ? 2 : escaped ? 3 : 1;
	}
	return true;
}

/* These follow the JVM specification, 4.3. Each returns where it ended, or NULL. */

static const char *put_class(const char *at, struct text *out)
{
	const char *end = *at == 'L' ? strchr(++at, ';') : NULL;

	if (!end || end == at)
		return NULL;
	for (; at < end; at++)
		text__char(out, *at == '/' ? '.' : *at);
	return end + 1;
}

static const char *put_type(const char *at, struct text *out)
{
	static const char *const primitives[UINT8_MAX + 1] = {
		['B'] = "byte", ['C'] = "char", ['D'] = "double", ['F'] = "float",
		['I'] = "int",	['J'] = "long", ['S'] = "short",  ['Z'] = "boolean",
	};
	size_t dimensions = strspn(at, "[");
	const char *primitive = primitives[(u8)at[dimensions]];
	const char *end = primitive ? at + dimensions + 1 : put_class(at + dimensions, out);

	text__string(out, primitive ?: "");
	while (dimensions--)
		text__string(out, "[]");
	return end;
}

bool demangle_java(const char *name, struct text *out)
{
	const char *method = put_class(name, out);
	const char *arguments = method ? strchr(method, '(') : NULL;

	if (!arguments)
		return false;
	if (*method != '<') /* as perf has it: `Object<init>()` */
		text__char(out, '.');
	text__append(out, method, ++arguments - method);

	const char *at = arguments;

	while (at && *at != ')') {
		text__string(out, at == arguments ? "" : ", ");
		at = put_type(at, out);
	}
	text__char(out, ')');
	return at;
}
