#include "util/base/spelling.h"

#include <string.h>

#define MAX_WORD 32

/* Insertions, deletions, replacements and swaps of neighbours each count as one. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
	u8 cost[MAX_WORD + 1][MAX_WORD + 1];

	for (size_t i = 0; i <= a_length; i++) {
		for (size_t j = 0; j <= b_length; j++) {
			if (!i || !j) {
				cost[i][j] = i + j;
				continue;
			}
			cost[i][j] = MIN(cost[i - 1][j - 1] + (a[i - 1] != b[j - 1]),
					 MIN(cost[i - 1][j], cost[i][j - 1]) + 1);
			if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
				cost[i][j] = MIN(cost[i][j], cost[i - 2][j - 2] + 1);
		}
	}
	return cost[a_length][b_length];
}

void spelling__consider(struct spelling *spelling, const char *candidate)
{
	size_t typed_length = strlen(spelling->typed), length = strlen(candidate);

	if (typed_length > MAX_WORD || length > MAX_WORD)
		return;

	bool is_prefix = typed_length > 2 && !strncmp(candidate, spelling->typed, typed_length);
	size_t distance =
		is_prefix ? 1 : edit_distance(spelling->typed, typed_length, candidate, length);

	if (distance <= (typed_length + 1) / 3 &&
	    (!spelling->closest || distance < spelling->distance)) {
		spelling->closest = candidate;
		spelling->distance = distance;
	}
}
