/* Output that is made in numbered pieces, in parallel, and written in their order. */
#pragma once

#include "util/base/error.h"
#include "util/base/text.h"

struct pieces {
	size_t count;
	/* `scratch` is the calling thread's own: scratch_size bytes, zeroed at first. */
	void (*make)(const void *context, size_t index, void *scratch, struct text *out);
	size_t scratch_size;
	void (*release_scratch)(void *scratch);
	const void *context;
};

/* Where a view goes. */
struct destination {
	int fd;
	unsigned int threads;
};

bool destination__write(const struct destination *destination, const struct text *text,
			struct error *error);
bool destination__write_pieces(const struct destination *destination, const struct pieces *pieces,
			       struct error *error);
