#include "util/base/alloc.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define HUGE_PAGE_SIZE (2 * MIB)

static void *checked(void *memory)
{
	if (unlikely(!memory)) {
		fputs("perfdig: out of memory\n", stderr);
		_exit(1);
	}
	return memory;
}

/* Faulting a large table in page by page costs about as much as filling it. */
static void *on_huge_pages(void *memory, size_t size)
{
	if (unlikely(size >= HUGE_PAGE_SIZE)) {
		size_t into_page = (uintptr_t)memory % getpagesize();

		madvise((char *)memory - into_page, size + into_page, MADV_HUGEPAGE);
	}
	return memory;
}

void *xmalloc(size_t size)
{
	return on_huge_pages(checked(malloc(size ?: 1)), size);
}

void *xcalloc(size_t count, size_t size)
{
	return on_huge_pages(checked(calloc(count ?: 1, size ?: 1)), count * size);
}

void *xrealloc(void *memory, size_t size)
{
	return checked(realloc(memory, size ?: 1));
}

void *xcalloc_apart(size_t count, size_t size)
{
	size_t total = ALIGN_UP(count * size ?: 1, CACHE_LINE_PAIR);

	return memset(on_huge_pages(checked(aligned_alloc(CACHE_LINE_PAIR, total)), total), 0,
		      total);
}

void *xmemdup(const void *memory, size_t size)
{
	void *copy = xmalloc(size);

	return size ? memcpy(copy, memory, size) : copy;
}

char *xstrdup(const char *string)
{
	return checked(strdup(string));
}

char *xstrndup(const char *string, size_t limit)
{
	return checked(strndup(string, limit));
}

char *xasprintf(const char *format, ...)
{
	va_list arguments;
	char *string;

	va_start(arguments, format);
	if (vasprintf(&string, format, arguments) < 0)
		string = NULL;
	va_end(arguments);
	return checked(string);
}
