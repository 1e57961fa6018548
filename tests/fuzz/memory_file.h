#pragma once

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "util/base/file.h"

/* A descriptor from which the input can be read. */
static inline int memory_file(const u8 *data, size_t size)
{
	int fd = memfd_create("input", 0);

	if (fd < 0 || !file__write_all(fd, data, size) || lseek(fd, 0, SEEK_SET))
		abort();
	return fd;
}
