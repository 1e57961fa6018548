/* Growable arrays are stb_ds's: a plain typed pointer with arrput, arrlenu, arrfree and so on. */
#pragma once

#include "util/base/alloc.h"

#define STBDS_REALLOC(context, memory, size) xrealloc(memory, size)
#define STBDS_FREE(context, memory) free(memory)
#include <stb_ds.h>

/* Declares `item` as a pointer to each element. The array must not grow meanwhile. */
#define array_for_each(item, array)                                                               \
	for (__typeof__(*(array)) *(item) = (array); (item) && (item) < (array) + arrlenu(array); \
	     (item)++)

/* Empties an array and keeps its memory. */
#define array_clear(array) ((array) ? (void)(stbds_header(array)->length = 0) : (void)0)

#define array_sort(array, compare) \
	((array) ? qsort(array, arrlenu(array), sizeof(*(array)), compare) : (void)0)
