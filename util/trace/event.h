/* What the files of util/trace share about a parsed format. */
#pragma once

#include "util/base/arena.h"
#include "util/base/bytes_map.h"
#include "util/trace/trace.h"

/* The kernel whose formats these are. */
struct trace_kernel {
	bool big_endian;
	unsigned int long_size;
	struct u64_map strings; /* its constant strings, by address */
};

/* Which bytes of a field's value depend on the byte order. */
struct field_words {
	u8 size;	 /* of each word; 1 if the value is plain bytes */
	bool first_only; /* a sockaddr, in which only the family does */
};

struct trace_event {
	const struct trace_kernel *kernel;
	const char *name;
	struct trace_field *fields;
	struct field_words *words; /* beside `fields` */
	size_t field_count;
	struct bytes_map by_name;
	struct step *steps; /* array: the print plan */
	struct arena arena;
};

/* `format` is the text from the line "format:" on. NULL if its fields cannot be read. */
struct trace_event *trace_event__parse(const struct trace_kernel *kernel, const char *name,
				       struct bytes format);
void trace_event__free(struct trace_event *event);

/* Where a value starts, with all of the payload that follows it. */
bool trace_field__onward(const struct trace_field *field, struct bytes payload, struct bytes *rest);

struct integer_type {
	u8 size;
	bool is_signed;
};

/* One of C's or the kernel's integer types. The size is 0 for any other name. */
struct integer_type trace_kernel__type(const struct trace_kernel *kernel, const char *name,
				       size_t length);

static inline bool is_integer_size(u64 size)
{
	return size == 1 || size == 2 || size == 4 || size == 8;
}
