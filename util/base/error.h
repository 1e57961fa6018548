/* A fallible call returns false or NULL and leaves a sentence for the user in a struct error. */
#pragma once

#include "util/base/types.h"

struct error {
	char message[1024]; /* empty while nothing has failed */
};

void error__format(struct error *error, const char *format, ...) PRINTF_LIKE(2);
void error__format_prefix(struct error *error, const char *format, ...) PRINTF_LIKE(2);

/* Both yield false, for `return error__set(...)`. The format may use %m for errno's text. */
#define error__set(error, ...)                     \
	({                                         \
		error__format(error, __VA_ARGS__); \
		false;                             \
	})
/* Puts context such as a file's name, and a colon, before the message. */
#define error__prefix(error, ...)                         \
	({                                                \
		error__format_prefix(error, __VA_ARGS__); \
		false;                                    \
	})

static inline bool error__is_set(const struct error *error)
{
	return error->message[0];
}
