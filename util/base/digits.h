/*
 * Numbers as text, eight digits at a time. Each function writes at `out` and returns the end of
 * the number; it may scribble beyond, so leave NUMBER_ROOM bytes free.
 */
#pragma once

#include "util/base/endian.h"

#define MAX_NUMBER_WIDTH 32
#define NUMBER_ROOM (MAX_NUMBER_WIDTH + 8)

extern const u64 powers_of_ten[20];
/* "0000" to "9999", each with its first character in the low byte. */
extern const u32 four_decimal_digits[10000];

static inline unsigned int decimal_length(u64 value)
{
	/* 1233 / 4096 is log10(2), so this is the answer or one less. */
	unsigned int guess = (64 - __builtin_clzll(value | 1)) * 1233 >> 12;

	return guess + ((value | 1) >= powers_of_ten[guess]);
}

static inline unsigned int hex_length(u64 value)
{
	return (67 - __builtin_clzll(value | 1)) / 4;
}

/* Writes the last `count` (1 to 8) characters of a word that holds its first in the low byte. */
static inline char *put_word_tail(char *out, u64 characters, unsigned int count)
{
	store_u64(out, characters >> (64 - 8 * count), HOST_IS_BIG_ENDIAN);
	return out + count;
}

/* Of a value below 10^8. */
static inline u64 eight_decimal_digits(u32 value)
{
	return four_decimal_digits[value / 10000] | (u64)four_decimal_digits[value % 10000] << 32;
}

static inline u64 eight_hex_digits(u32 value)
{
	u64 lanes = value;

	lanes = (lanes | lanes << 16) & 0x0000ffff0000ffff;
	lanes = (lanes | lanes << 8) & 0x00ff00ff00ff00ff;
	lanes = __builtin_bswap64((lanes | lanes << 4) & 0x0f0f0f0f0f0f0f0f);

	u64 letters = (lanes + 0x0606060606060606) >> 4 & 0x0101010101010101;

	return lanes + 0x3030303030303030 + letters * ('a' - '0' - 10);
}

/* put_decimal_digits(), out of line. */
char *put_high_digits(char *out, u64 value, unsigned int count);

/* Exactly `count` (1 to 20) digits, with leading zeros. The value must fit. */
static ALWAYS_INLINE char *put_decimal_digits(char *out, u64 value, unsigned int count)
{
	if (count > 8) {
		out = put_high_digits(out, value / 100000000, count - 8);
		value %= 100000000;
		count = 8;
	}
	return put_word_tail(out, eight_decimal_digits(value), count);
}

/* Exactly `count` (1 to 16) digits, with leading zeros. */
static inline char *put_hex_digits(char *out, u64 value, unsigned int count)
{
	if (count > 8) {
		out = put_word_tail(out, eight_hex_digits(value >> 32), count - 8);
		count = 8;
	}
	return put_word_tail(out, eight_hex_digits(value), count);
}

static inline char *put_padding(char *out, unsigned int length, unsigned int width)
{
	if (width <= length)
		return out;
	memset(out, ' ', MAX_NUMBER_WIDTH);
	return out + (width - length);
}

/* Like printf's %*u, %*d and %*x. `width` is at most MAX_NUMBER_WIDTH. */
static ALWAYS_INLINE char *put_decimal(char *out, u64 value, unsigned int width)
{
	unsigned int length = decimal_length(value);

	return put_decimal_digits(put_padding(out, length, width), value, length);
}

static inline char *put_signed(char *out, s64 value, unsigned int width)
{
	if (likely(value >= 0))
		return put_decimal(out, value, width);

	unsigned int length = decimal_length(-(u64)value);

	out = put_padding(out, length + 1, width);
	*out++ = '-';
	return put_decimal_digits(out, -(u64)value, length);
}

static inline char *put_hex(char *out, u64 value, unsigned int width)
{
	unsigned int length = hex_length(value);

	return put_hex_digits(put_padding(out, length, width), value, length);
}

/* Like %16x, and writes nothing beyond. */
static inline void put_hex_word(char *out, u64 value)
{
	/* The zeros to blank, as bits of each half. '0' and ' ' differ in one bit. */
	unsigned int blank_bits = 8 * (16 - hex_length(value));
	u64 to_space = 0x1010101010101010;
	u64 high = blank_bits < 64 ? to_space & (BIT(blank_bits) - 1) : to_space;
	u64 low = blank_bits > 64 ? to_space & (BIT(blank_bits - 64) - 1) : 0;

	store_u64(out, eight_hex_digits(value >> 32) ^ high, HOST_IS_BIG_ENDIAN);
	store_u64(out + 8, eight_hex_digits(value) ^ low, HOST_IS_BIG_ENDIAN);
}
