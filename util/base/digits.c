#include "util/base/digits.h"

const u64 powers_of_ten[20] = {
	1U,
	10U,
	100U,
	1000U,
	10000U,
	100000U,
	1000000U,
	10000000U,
	100000000U,
	1000000000U,
	10000000000U,
	100000000000U,
	1000000000000U,
	10000000000000U,
	100000000000000U,
	1000000000000000U,
	10000000000000000U,
	100000000000000000U,
	1000000000000000000U,
	10000000000000000000U,
};

#define ENTRY(n) \
	(0x30303030 + (n) / 1000 + ((n) / 100 % 10 << 8) + ((n) / 10 % 10 << 16) + ((n) % 10 << 24))
#define FIVE(n) ENTRY(n), ENTRY((n) + 1), ENTRY((n) + 2), ENTRY((n) + 3), ENTRY((n) + 4)
#define TWENTY(n) FIVE(n), FIVE((n) + 5), FIVE((n) + 10), FIVE((n) + 15)
#define HUNDRED(n) TWENTY(n), TWENTY((n) + 20), TWENTY((n) + 40), TWENTY((n) + 60), TWENTY((n) + 80)
#define FIVE_HUNDRED(n) \
	HUNDRED(n), HUNDRED((n) + 100), HUNDRED((n) + 200), HUNDRED((n) + 300), HUNDRED((n) + 400)
#define TWO_THOUSAND(n) \
	FIVE_HUNDRED(n), FIVE_HUNDRED((n) + 500), FIVE_HUNDRED((n) + 1000), FIVE_HUNDRED((n) + 1500)

const u32 four_decimal_digits[10000] = {
	TWO_THOUSAND(0),    TWO_THOUSAND(2000), TWO_THOUSAND(4000),
	TWO_THOUSAND(6000), TWO_THOUSAND(8000),
};

char *put_high_digits(char *out, u64 value, unsigned int count)
{
	return put_decimal_digits(out, value, count);
}
