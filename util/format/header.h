/* The first bytes of a recording. */
#pragma once

#include "util/base/cursor.h"
#include "util/base/error.h"
#include "util/format/constants.h"

#define PERF_MAGIC 0x32454c4946524550 /* "PERFILE2", as a little-endian machine writes it */
#define PIPE_HEADER_SIZE 16
#define FILE_HEADER_SIZE 104
#define SECTION_SIZE 16

struct section {
	u64 offset, size;
};

struct file_header {
	bool swap;
	bool is_pipe;	    /* nothing below is set, and records follow at once */
	bool has_old_magic; /* "PERFFILE", from before Linux 3.4 */
	u64 attr_entry_size;
	struct section attrs, data;
	u64 feature_map[FEATURE_BITS / 64];
};

/* Whether the first PIPE_HEADER_SIZE bytes are those of a recording, and of which kind. */
bool file_header__recognize(struct file_header *header, struct bytes start);
/* `start` is the whole file, or at least its first FILE_HEADER_SIZE bytes. */
bool file_header__parse(struct file_header *header, struct bytes start, struct error *error);

static inline bool file_header__has_feature(const struct file_header *header, unsigned int feature)
{
	return header->feature_map[feature / 64] & BIT(feature % 64);
}

/* False if the section is not inside the file. */
static inline bool section__bytes(struct section section, struct bytes file, struct bytes *bytes)
{
	if (section.offset > file.size || section.size > file.size - section.offset)
		return false;
	*bytes = (struct bytes){ file.data + section.offset, section.size };
	return true;
}

static inline struct section section__take(struct cursor *cursor)
{
	u64 offset = cursor__u64(cursor);

	return (struct section){ offset, cursor__u64(cursor) };
}
