#include "util/object/lines.h"

#include <errno.h>
#include <unistd.h>

#include "util/base/alloc.h"

#define MAX_LINE_LENGTH (64 * KIB)

static struct cursor line_between(const u8 *start, const u8 *end)
{
	return (struct cursor){ .at = start, .end = end - (end > start && end[-1] == '\r') };
}

void lines__read(int fd, line_fn *take_line, void *context)
{
	AUTO_FREE u8 *buffer = xmalloc(MAX_LINE_LENGTH);
	bool is_overlong = false;
	size_t held = 0;
	ssize_t count;

	while ((count = TEMP_FAILURE_RETRY(read(fd, buffer + held, MAX_LINE_LENGTH - held))) > 0) {
		const u8 *at = buffer, *end = buffer + held + count;

		for (const u8 *stop; (stop = memchr(at, '\n', end - at)); at = stop + 1) {
			if (!is_overlong)
				take_line(context, line_between(at, stop));
			is_overlong = false;
		}
		held = end - at;
		if (held == MAX_LINE_LENGTH) {
			is_overlong = true;
			held = 0;
		}
		memmove(buffer, at, held);
	}
	if (held && !is_overlong)
		take_line(context, line_between(buffer, buffer + held));
}

u64 lines__hex_field(struct cursor *line)
{
	/* One more than each digit's value. A table, as branches on digits are unpredictable. */
	static const u8 digits[256] = {
		['0'] = 1, 2,  3,  4,  5,  6,	       7,  8,  9,  10, ['A'] = 11,
		12,	   13, 14, 15, 16, ['a'] = 11, 12, 13, 14, 15, 16,
	};
	const u8 *at = line->at, *end = line->end;
	u64 value = 0;

	if (end - at > 2 && at[1] == 'x' && at[0] == '0')
		at += 2;

	const u8 *first = at;

	for (; at < end && digits[*at]; at++)
		value = value << 4 | (digits[*at] - 1);
	if (at == first || at == end || (*at != ' ' && *at != '\t')) {
		cursor__fail(line);
		return 0;
	}
	while (at < end && (*at == ' ' || *at == '\t'))
		at++;
	line->at = at;
	return value;
}
