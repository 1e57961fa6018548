/* printf's %*.Nf, digit for digit, at a tenth of its cost. */
#pragma once

#include <math.h>

#include "util/base/text.h"

/* `value` is finite and not negative, and `decimals` is from 1 to 6. */
static inline void text__fixed(struct text *out, double value, unsigned int decimals,
			       unsigned int width)
{
	u64 unit = powers_of_ten[decimals];
	double scaled = value * unit;
	u64 digits = scaled < 0x1p51 ? (s64)(scaled + 0.5) : 0;

	/* The product was rounded, which matters only if that made it a tie. */
	if (unlikely(!(fabs(scaled - digits) < 0.5))) {
		text__printf(out, "%*.*f", width, decimals, value);
		return;
	}

	unsigned int length = MAX(decimal_length(digits), decimals + 1);
	char *at = put_padding(text__reserve(out, 2 * NUMBER_ROOM), length + 1, width);
	u64 whole = (s64)value + (digits - (s64)value * unit == unit);

	at = put_decimal_digits(at, whole, length - decimals);
	*at++ = '.';
	text__advance_to(out, put_decimal_digits(at, digits - whole * unit, decimals));
}
