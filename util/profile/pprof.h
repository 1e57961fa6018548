/* A profile in pprof's format: a protocol buffer, compressed with gzip. */
#pragma once

#include "util/profile/destination.h"
#include "util/profile/profile.h"

/* The profile must have DETAIL_LINES. */
bool pprof__write(const struct profile *profile, const struct destination *destination,
		  struct error *error);
