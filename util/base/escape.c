#include "util/base/escape.h"

#include <utf8proc.h>

#define NOT_UTF8 (-1)

/* Writes one character, or returns false to have it copied as it is. */
typedef bool escape_fn(struct text *out, s32 code_point, struct bytes encoded);

/* Runs of printable ASCII without the `special` characters are copied; the rest go to `escape`. */
static inline void escape_with(struct text *out, struct bytes name, const bool special[128],
			       escape_fn *escape)
{
	for (size_t at = 0; at < name.size;) {
		size_t end = at;

		while (end < name.size && name.data[end] >= ' ' && name.data[end] <= '~' &&
		       !special[name.data[end]])
			end++;
		text__append(out, name.data + at, end - at);
		if (end == name.size)
			break;

		s32 code_point;
		ssize_t size = utf8proc_iterate(name.data + end, name.size - end, &code_point);
		struct bytes encoded = { name.data + end, size > 0 ? size : 1 };

		if (!escape(out, size > 0 ? code_point : NOT_UTF8, encoded))
			text__append(out, encoded.data, encoded.size);
		at = end + encoded.size;
	}
}

static bool is_control(s32 code_point)
{
	return code_point < ' ' || (code_point >= 0x7f && code_point <= 0x9f);
}

static void put_byte_escapes(struct text *out, struct bytes encoded)
{
	for (size_t i = 0; i < encoded.size; i++)
		text__printf(out, "\\x%02x", encoded.data[i]);
}

static bool escape_for_terminal(struct text *out, s32 code_point, struct bytes encoded)
{
	if (!is_control(code_point))
		return false;
	if (code_point == '\n')
		text__string(out, "\\n");
	else if (code_point == '\t')
		text__string(out, "\\t");
	else if (code_point == '\r')
		text__string(out, "\\r");
	else
		put_byte_escapes(out, encoded);
	return true;
}

static bool escape_for_json(struct text *out, s32 code_point, struct bytes encoded)
{
	if (code_point == NOT_UTF8) {
		text__char(out, '\\');
		put_byte_escapes(out, encoded);
	} else if (is_control(code_point) || code_point == 0x2028 || code_point == 0x2029) {
		text__printf(out, "\\u%04x", code_point);
	} else {
		if (code_point == '"' || code_point == '\\')
			text__char(out, '\\');
		return false;
	}
	return true;
}

static bool escape_for_xml(struct text *out, s32 code_point, struct bytes encoded)
{
	if (escape_for_terminal(out, code_point, encoded))
		return true;
	if (code_point == 0xfffe || code_point == 0xffff) /* not characters in XML */
		put_byte_escapes(out, encoded);
	else if (code_point < 0x80)
		text__printf(out, "&#%d;", code_point);
	else
		return false;
	return true;
}

void escape__terminal(struct text *out, const char *name, size_t length)
{
	static const bool special[128];

	escape_with(out, (struct bytes){ (const u8 *)name, length }, special, escape_for_terminal);
}

void escape__json(struct text *out, const char *name, size_t length)
{
	static const bool special[128] = { ['"'] = true, ['\\'] = true };

	text__char(out, '"');
	escape_with(out, (struct bytes){ (const u8 *)name, length }, special, escape_for_json);
	text__char(out, '"');
}

void escape__xml(struct text *out, const char *name, size_t length)
{
	static const bool special[128] = {
		['"'] = true, ['&'] = true, ['\''] = true, ['<'] = true, ['>'] = true,
	};

	escape_with(out, (struct bytes){ (const u8 *)name, length }, special, escape_for_xml);
}

static bool escape_for_csv(struct text *out, s32 code_point, struct bytes encoded)
{
	if (code_point == '"')
		text__char(out, '"');
	return escape_for_terminal(out, code_point, encoded);
}

static bool starts_formula(const char *name, size_t length)
{
	size_t at = 0;

	while (at < length && name[at] == ' ')
		at++;
	return at < length && name[at] && strchr("=+-@", name[at]);
}

void escape__csv(struct text *out, const char *name, size_t length, const char *separator)
{
	static const bool special[128] = { ['"'] = true };

	if (!length)
		return;

	bool quoted =
		memchr(name, '"', length) || memmem(name, length, separator, strlen(separator));

	if (quoted)
		text__char(out, '"');
	if (starts_formula(name, length))
		text__char(out, '\'');
	escape_with(out, (struct bytes){ (const u8 *)name, length }, special, escape_for_csv);
	if (quoted)
		text__char(out, '"');
}
