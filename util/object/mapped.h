/* Large blocks of bytes: a whole file, or room to unpack one into. */
#pragma once

#include "util/base/file.h"

struct mapped {
	u8 *data; /* private, so libelf may write to it; NULL after a failure */
	size_t size;
};

/* Only a regular file that is not empty. Fails with errno set. */
struct mapped mapped__file(int fd, const struct stat *status);
struct mapped mapped__path(const char *path);
/* Zeroed, and costing nothing until touched, so a size that a file merely claims does no harm. */
struct mapped mapped__blank(size_t size);
void mapped__release(struct mapped *mapped);

static inline struct bytes mapped__bytes(struct mapped mapped)
{
	return (struct bytes){ mapped.data, mapped.size };
}
