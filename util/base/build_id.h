#pragma once

#include "util/base/types.h"

#define BUILD_ID_MAX_SIZE 20
#define BUILD_ID_TEXT_SIZE (2 * BUILD_ID_MAX_SIZE + 1)

struct build_id {
	u8 bytes[BUILD_ID_MAX_SIZE]; /* zero past `size` */
	u8 size;		     /* 0 if there is no id */
};

/* Longer ids are cut, as perf cuts them. */
struct build_id build_id__from(struct bytes bytes);
/* Old recordings pad every id with zeros to 20 bytes, so padding does not count. */
bool build_id__equal(const struct build_id *a, const struct build_id *b);
/* Returns `text`. */
char *build_id__format(const struct build_id *id, char text[BUILD_ID_TEXT_SIZE]);
