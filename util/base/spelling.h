/* Finds what a mistyped word was probably meant to be. */
#pragma once

#include "util/base/types.h"

struct spelling {
	const char *typed;
	const char *closest; /* NULL while nothing is near */
	size_t distance;
};

void spelling__consider(struct spelling *spelling, const char *candidate);
