#include "util/replay/time_ranges.h"

#include <ctype.h>
#include <math.h>

#define ROUNDING_ERROR 1e-9

/* Seconds with up to nine decimals, exactly. Leaves `*time` alone if there is no number. */
static bool take_seconds(const char **at, u64 *time)
{
	u64 nanoseconds = 0, unit = NSEC_PER_SEC;
	const char *start = *at;

	for (; isdigit((u8) * *at); ++*at)
		if (__builtin_mul_overflow(nanoseconds, 10, &nanoseconds) ||
		    __builtin_add_overflow(nanoseconds, (**at - '0') * unit, &nanoseconds))
			return false;
	if (**at == '.')
		for (++*at; isdigit((u8) * *at) && (unit /= 10); ++*at)
			nanoseconds += (**at - '0') * unit;
	if (*at > start)
		*time = nanoseconds;
	return true;
}

static bool parse_seconds(const char *at, struct time_range **ranges)
{
	do {
		struct time_range range = { 0, 0 };
		const char *start = at += strspn(at, " ");

		if (!take_seconds(&at, &range.first))
			return false;
		if (*at == ',') {
			at++;
			if (!take_seconds(&at, &range.last))
				return false;
		} else if (*ranges || at[strspn(at, " ")]) {
			return false; /* "1, 2" would be two ranges without an end */
		}
		range.last = range.last ?: UINT64_MAX;
		if (at == start || (*at && *at != ' ') || range.first > range.last)
			return false;
		arrput(*ranges, range);
	} while (at[strspn(at, " ")]);
	return true;
}

static bool take_share(const char **at, double *share)
{
	char *end;

	*share = strtod(*at, &end) / 100;
	if (!isdigit((u8) * *at) || *end != '%')
		return false;
	*at = end + 1;
	return true;
}

static bool parse_shares(const char *at, struct time_range whole, struct time_range **ranges)
{
	do {
		double from = 0, to;
		char *end;

		if (!take_share(&at, &to))
			return false;
		if (*at == '-') {
			from = to;
			at++;
			if (!take_share(&at, &to))
				return false;
		} else if (*at == '/') {
			double slice = strtoul(at + 1, &end, 10);

			from = to * (slice - 1);
			to *= slice;
			at = end;
		}
		if (!(from >= 0 && from < to && to <= 1 + ROUNDING_ERROR) || (*at && *at != ','))
			return false;

		long double length = whole.last - whole.first;
		struct time_range range = { whole.first + (u64)roundl(from * length),
					    whole.first + (u64)roundl(MIN(to, 1) * length) };

		/* Neighbouring slices do not share their border. */
		range.last -= range.last > range.first && range.last != whole.last;
		/* The header's span misses samples that perf met out of order. */
		if (!from)
			range.first = 0;
		if (to > 1 - ROUNDING_ERROR)
			range.last = UINT64_MAX;
		arrput(*ranges, range);
	} while (*at++);
	return true;
}

/* perf stores the span only when it has gone through the samples, which newer ones do not. */
static bool find_span(const struct session *session, struct time_range *span, struct error *error)
{
	*span = (struct time_range){ session->env.first_sample_time,
				     session->env.last_sample_time };
	if (span->last && span->first <= span->last)
		return true;
	if (!strcmp(session->options.path, "-") || !S_ISREG(session->source.status.st_mode))
		return error__set(
			error,
			"the length of a piped recording is not known in advance; give seconds, or name the file with -i");

	struct session *scan =
		session__open(&(struct session_options){ .path = session->options.path }, error);
	struct record record;

	if (!scan)
		return false;
	*span = (struct time_range){ UINT64_MAX, 0 };
	scan->in_file_order = true;
	while (session__next(scan, &record))
		if (record.type == RECORD_SAMPLE && order__can_sort(&record))
			*span = (struct time_range){ MIN(span->first, record.time),
						     MAX(span->last, record.time) };
	span->first = MIN(span->first, span->last);
	session__close(scan);
	return true;
}

bool time_ranges__parse(const char *argument, const struct session *session,
			struct time_range **ranges, struct error *error)
{
	bool in_shares = strchr(argument, '%');
	struct time_range whole = { 0, 0 };

	if (in_shares && session && !find_span(session, &whole, error))
		return false;
	if (in_shares ? parse_shares(argument, whole, ranges) : parse_seconds(argument, ranges))
		return true;
	return error__set(error, "'%s' is not a range such as 12.5,13 or 10%%/2 or 0%%-10%%",
			  argument);
}
