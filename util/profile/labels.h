/*
 * Byte strings numbered in sorted order. This is what makes a view's output the same however the
 * workers shared the samples. A zeroed set is ready for use.
 */
#pragma once

#include "util/base/array.h"
#include "util/base/bytes_map.h"
#include "util/base/text.h"

struct labels {
	struct text draft; /* the next label */
	struct bytes_map map;
	struct bytes_map_entry **sorted; /* array */
	u32 *ranks;			 /* array, by ticket */
};

/* Takes the draft. Returns a ticket, which is the same for equal labels. */
u32 labels__add(struct labels *labels);
/* Once, after the last labels__add(). */
void labels__sort(struct labels *labels);
/* Turns tickets into ranks. */
void labels__rank(const struct labels *labels, u32 *tickets, size_t count);
void labels__release(struct labels *labels);

/* Appends to the draft so that labels sort as the numbers do. */
static inline void labels__put_number(struct labels *labels, u64 number, size_t size)
{
	text__binary(&labels->draft, number, size, !HOST_IS_BIG_ENDIAN);
}

static inline size_t labels__count(const struct labels *labels)
{
	return arrlenu(labels->map.entries);
}

static inline struct bytes labels__at(const struct labels *labels, u32 rank)
{
	return (struct bytes){ (const u8 *)labels->sorted[rank]->key, labels->sorted[rank]->size };
}

static inline void labels__print(const struct labels *labels, u32 rank, struct text *out)
{
	text__append(out, labels->sorted[rank]->key, labels->sorted[rank]->size);
}

/* For a format without quoting: replaces a separator in what was appended from `start` on. */
static inline void replace_in_text(struct text *text, size_t start, char separator, char other)
{
	for (size_t i = start; i < text->length; i++)
		if (text->data[i] == separator)
			text->data[i] = other;
}
