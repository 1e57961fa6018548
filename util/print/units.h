#pragma once

#include "util/base/text.h"

/* A size as perf abbreviates it: 4K, 2M, but 1024M. */
static inline void units__bytes(u64 size, struct text *out)
{
	const char *unit = "BKMG";

	for (; size / 1024 > 1 && unit[1]; unit++)
		size /= 1024;
	text__decimal(out, size, 0);
	text__char(out, *unit);
}
