/*
 * Allocation that cannot fail. Running out of memory is the one case in which util/ ends the
 * process, so check a size from a file against the bytes that back it before allocating.
 */
#pragma once

#include <stdlib.h>

#include "util/base/types.h"

#define ALLOCATES __attribute__((returns_nonnull, warn_unused_result))

ALLOCATES void *xmalloc(size_t size);
ALLOCATES void *xcalloc(size_t count, size_t size);
ALLOCATES void *xrealloc(void *memory, size_t size);
/*
 * For what one thread keeps writing while others run: on cache lines of its own, and zeroed at
 * once, since writing to a fresh page that was first read interrupts every other thread.
 */
ALLOCATES void *xcalloc_apart(size_t count, size_t size);
ALLOCATES void *xmemdup(const void *memory, size_t size);
ALLOCATES char *xstrdup(const char *string);
ALLOCATES char *xstrndup(const char *string, size_t limit);
ALLOCATES char *xasprintf(const char *format, ...) PRINTF_LIKE(1);

static inline void free_pointee(void *variable)
{
	free(*(void **)variable);
}

/* Frees a pointer variable when it leaves its scope. */
#define AUTO_FREE __attribute__((cleanup(free_pointee)))
