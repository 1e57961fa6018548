#include "util/format/header.h"

#define OLD_MAGIC "PERFFILE"
#define HEADER_SIZE_WITHOUT_FEATURES 72

bool file_header__recognize(struct file_header *header, struct bytes start)
{
	*header = (struct file_header){ 0 };
	if (start.size < PIPE_HEADER_SIZE)
		return false;

	u64 magic = load_u64(start.data, false), size = load_u64(start.data + 8, false);

	header->has_old_magic = !memcmp(start.data, OLD_MAGIC, sizeof(magic));
	/* The old magic is a string, so only the header's small size shows the byte order. */
	header->swap = header->has_old_magic ? size >> 32 : magic != PERF_MAGIC;
	header->is_pipe = load_u64(start.data + 8, header->swap) == PIPE_HEADER_SIZE;
	return header->has_old_magic || load_u64(start.data, header->swap) == PERF_MAGIC;
}

/*
 * The map is an array of the writer's longs. Those of a 32-bit big-endian writer, read as u64s,
 * have their halves exchanged: the first features then seem to be 33 and up.
 */
static void order_feature_map(struct file_header *header)
{
	bool big_endian = header->swap != HOST_IS_BIG_ENDIAN;
	u64 first = header->feature_map[0];
	bool halves_exchanged = !(first & BIT(FEATURE_HOSTNAME)) &&
				(first & BIT(FEATURE_HOSTNAME + 32) || !(u32)first);

	if (!big_endian || !halves_exchanged)
		return;
	for (size_t i = 0; i < ARRAY_SIZE(header->feature_map); i++)
		header->feature_map[i] =
			header->feature_map[i] << 32 | header->feature_map[i] >> 32;
}

bool file_header__parse(struct file_header *header, struct bytes start, struct error *error)
{
	if (!file_header__recognize(header, start))
		return error__set(error, "not a perf recording");
	if (header->is_pipe)
		return true;

	struct cursor cursor = cursor__over(start, header->swap);

	cursor__skip(&cursor, sizeof(u64));

	u64 size = cursor__u64(&cursor);

	header->attr_entry_size = cursor__u64(&cursor);
	header->attrs = section__take(&cursor);
	header->data = section__take(&cursor);
	cursor__skip(&cursor, SECTION_SIZE); /* event types, which no perf reads */
	if (size != HEADER_SIZE_WITHOUT_FEATURES)
		for (size_t i = 0; i < ARRAY_SIZE(header->feature_map); i++)
			header->feature_map[i] = cursor__u64(&cursor);
	if (cursor.failed)
		return error__set(error, "cut short at offset %zu, inside its header", start.size);
	order_feature_map(header);
	return true;
}
