/* Fixed-width integers and the few macros that every file uses. */
#pragma once

#include <inttypes.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/param.h>

typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef uint64_t u64;
typedef int8_t s8;
typedef int16_t s16;
typedef int32_t s32;
typedef int64_t s64;

/* A view of bytes that someone else owns. */
struct bytes {
	const u8 *data;
	size_t size;
};

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define BIT(number) ((u64)1 << (number))
#define ALIGN_UP(value, alignment) (((value) + (alignment)-1) / (alignment) * (alignment))
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))
#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#define ALWAYS_INLINE inline __attribute__((always_inline))
#define COLD __attribute__((cold, noinline))

#define HOST_IS_BIG_ENDIAN (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)
#define NSEC_PER_SEC ((u64)1000000000)
#define CACHE_LINE_SIZE 64
#define CACHE_LINE_PAIR 128 /* processors fetch lines two at a time */
#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)

static inline const char *plural(u64 count)
{
	return count == 1 ? "" : "s";
}
