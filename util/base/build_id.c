#include "util/base/build_id.h"

#include <stdio.h>
#include <string.h>

struct build_id build_id__from(struct bytes bytes)
{
	struct build_id id = { .size = MIN(bytes.size, BUILD_ID_MAX_SIZE) };

	if (id.size)
		memcpy(id.bytes, bytes.data, id.size);
	return id;
}

bool build_id__equal(const struct build_id *a, const struct build_id *b)
{
	return !a->size == !b->size && !memcmp(a->bytes, b->bytes, sizeof(a->bytes));
}

char *build_id__format(const struct build_id *id, char text[BUILD_ID_TEXT_SIZE])
{
	text[0] = '\0';
	for (size_t i = 0; i < id->size; i++)
		snprintf(text + 2 * i, 3, "%02x", id->bytes[i]);
	return text;
}
