/* A growing buffer of output, text or binary. A zeroed one is ready for use. */
#pragma once

#include "util/base/digits.h"

struct text {
	char *data; /* not NUL-terminated: see text__c_string() */
	size_t length, capacity;
};

void text__grow(struct text *text, size_t extra);
void text__release(struct text *text);
void text__printf(struct text *text, const char *format, ...) PRINTF_LIKE(2);

#define AUTO_TEXT __attribute__((cleanup(text__release)))

/* Makes room for `extra` bytes and returns where they start. Follow with text__advance_to(). */
static inline char *text__reserve(struct text *text, size_t extra)
{
	if (unlikely(text->capacity - text->length <= extra))
		text__grow(text, extra);
	return text->data + text->length;
}

static inline void text__advance_to(struct text *text, const char *end)
{
	text->length = end - text->data;
}

static inline void text__append(struct text *text, const void *bytes, size_t size)
{
	if (size)
		text__advance_to(text,
				 (char *)memcpy(text__reserve(text, size), bytes, size) + size);
}

static inline void text__string(struct text *text, const char *string)
{
	text__append(text, string, strlen(string));
}

static inline void text__char(struct text *text, char character)
{
	char *out = text__reserve(text, 1);

	text->length++;
	*out = character;
}

static inline void text__repeat(struct text *text, char character, size_t count)
{
	text__advance_to(text,
			 (char *)memset(text__reserve(text, count), character, count) + count);
}

/* Right-aligned in `width` columns; 0 for no padding. */
static inline void text__decimal(struct text *text, u64 value, unsigned int width)
{
	text__advance_to(text, put_decimal(text__reserve(text, NUMBER_ROOM), value, width));
}

static inline void text__signed(struct text *text, s64 value, unsigned int width)
{
	text__advance_to(text, put_signed(text__reserve(text, NUMBER_ROOM), value, width));
}

static inline void text__hex(struct text *text, u64 value, unsigned int width)
{
	text__advance_to(text, put_hex(text__reserve(text, NUMBER_ROOM), value, width));
}

/* A binary integer of 1, 2, 4 or 8 bytes. */
static inline void text__binary(struct text *text, u64 value, size_t size, bool swap)
{
	store_uint(text__reserve(text, size), size, value, swap);
	text->length += size;
}

/* The content with a NUL after it, valid until the next change. */
static inline const char *text__c_string(struct text *text)
{
	*text__reserve(text, 1) = '\0';
	return text->data;
}

static inline struct bytes text__bytes(const struct text *text)
{
	return (struct bytes){ (const u8 *)text->data, text->length };
}
