#include "util/session/writer.h"

#include <errno.h>
#include <limits.h>
#include <unistd.h>

#include "util/base/file.h"

#define COMPRESSION_ZSTD 1
/* perf sets aside this much for what one chunk decodes to. */
#define CHUNK_BUFFER_SIZE (128 * KIB)

bool writer__open(struct writer *writer, const char *path, const struct stat *input,
		  struct error *error)
{
	*writer = (struct writer){ 0 };
	if (!output_file__open(&writer->target, path, input, error))
		return false;
	return !isatty(writer->target.fd) ||
	       error__set(error,
			  "%s: is a terminal, and a recording is binary; name a file with -o",
			  writer->target.name);
}

static bool fail_to_write(const struct writer *writer, struct error *error)
{
	return error__set(error, "%s: cannot write: %m", writer->target.name);
}

static bool write_text(struct writer *writer, const struct text *text, struct error *error)
{
	writer->offset += text->length;
	return file__write_all(writer->target.fd, text->data, text->length) ||
	       fail_to_write(writer, error);
}

static void describe_compression(struct writer *writer)
{
	/* A version, the method, its level, the ratio (which a pipe cannot know) and a size. */
	const u32 values[] = { 0, COMPRESSION_ZSTD, writer->compression_level, 0,
			       CHUNK_BUFFER_SIZE };
	AUTO_TEXT struct text feature = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(values); i++)
		text__binary(&feature, values[i], sizeof(u32), writer->description.swap);
	description__set_feature(&writer->description, FEATURE_COMPRESSED, text__bytes(&feature));
}

bool writer__start(struct writer *writer, struct notices *notices, struct error *error)
{
	struct description *description = &writer->description;
	AUTO_TEXT struct text start = { 0 };

	if (writer->compression_level)
		describe_compression(writer);
	writer->header.swap = description->swap;
	writer->events_at_start = arrlenu(description->evsels);
	if (writer->target.is_file) {
		text__repeat(&start, '\0', FILE_HEADER_SIZE);
		description__put_file_events(description, FILE_HEADER_SIZE, &writer->header,
					     &start);
		text__repeat(&start, '\0', -start.length % sizeof(u64));
		writer->header.data.offset = start.length;
	} else {
		description__name_events(description);
		if (!description__put_pipe_start(description, &start, notices, error))
			return false;
	}
	return write_text(writer, &start, error);
}

static bool write_parts(int fd, struct iovec *parts, size_t count)
{
	while (count) {
		ssize_t written = writev(fd, parts, MIN(count, IOV_MAX));

		if (written < 0 && errno != EINTR && errno != EAGAIN)
			return false;
		for (written = MAX(written, 0); count && (size_t)written >= parts->iov_len; count--)
			written -= parts++->iov_len;
		if (!count)
			break;
		/* This one knows how to wait for room in a pipe that does not block. */
		if (!file__write_all(fd, (u8 *)parts->iov_base + written, parts->iov_len - written))
			return false;
		parts++;
		count--;
	}
	return true;
}

static void add_part(struct writer *writer, struct bytes bytes)
{
	struct iovec *last = arrlenu(writer->parts) ? &arrlast(writer->parts) : NULL;

	if (last && (const u8 *)last->iov_base + last->iov_len == bytes.data)
		last->iov_len += bytes.size;
	else
		arrput(writer->parts, ((struct iovec){ (void *)bytes.data, bytes.size }));
	writer->offset += bytes.size;
}

/* Notes what a file's features need of a record. Returns whether it goes among the data too. */
static bool file_takes(struct writer *writer, u32 type, struct bytes bytes)
{
	bool swap = writer->description.swap;
	struct record record;

	switch (type) {
	case RECORD_HEADER_BUILD_ID:
		text__append(&writer->build_ids, bytes.data, bytes.size);
		return false;
	case RECORD_AUXTRACE:
		record__read_header(&record, bytes.data, swap);
		text__binary(&writer->aux_index, writer->offset, sizeof(u64), swap);
		text__binary(&writer->aux_index, record.size, sizeof(u64), swap);
		/* fall through */
	case RECORD_AUXTRACE_INFO:
		writer->has_aux = true;
		return true;
	default:
		return type != RECORD_HEADER_ATTR;
	}
}

bool writer__put(struct writer *writer, const struct parcel *parcel, struct error *error)
{
	size_t owned_at = 0;

	array_clear(writer->parts);
	array_for_each(piece, parcel->pieces) {
		struct bytes bytes = parcel__bytes(parcel, piece, &owned_at);

		if (!writer->target.is_file || file_takes(writer, piece->user_type, bytes))
			add_part(writer, bytes);
	}
	return write_parts(writer->target.fd, writer->parts, arrlenu(writer->parts)) ||
	       fail_to_write(writer, error);
}

static void complete_features(struct writer *writer)
{

	struct description *description = &writer->description;
	AUTO_TEXT struct text index = { 0 };

	description__name_events(description);
	if (writer->build_ids.length)
		description->features[FEATURE_BUILD_ID] = text__bytes(&writer->build_ids);
	if (writer->has_aux) {
		text__binary(&index, writer->aux_index.length / SECTION_SIZE, sizeof(u64),
			     description->swap);
		text__append(&index, writer->aux_index.data, writer->aux_index.length);
		description__set_feature(description, FEATURE_AUXTRACE, text__bytes(&index));
	}
	/* A reader of the other byte order finds its way in the feature map by this bit. */
	if (!description->features[FEATURE_HOSTNAME].data &&
	    (description->swap || HOST_IS_BIG_ENDIAN))
		description__set_string(description, FEATURE_HOSTNAME, "");
}

bool writer__finish(struct writer *writer, struct error *error)
{
	struct description *description = &writer->description;
	struct file_header *header = &writer->header;
	AUTO_TEXT struct text end = { 0 }, start = { 0 };

	if (!writer->target.is_file)
		return true;
	if (writer->offset == header->data.offset) /* no data is the sign of a killed recorder */
		record__finish(&end, record__start(&end, RECORD_FINISHED_ROUND, 0, header->swap),
			       header->swap);
	header->data.size = writer->offset + end.length - header->data.offset;
	complete_features(writer);
	description__put_file_features(description, writer->offset + end.length, header, &end);
	if (arrlenu(description->evsels) > writer->events_at_start)
		description__put_file_events(description, writer->offset + end.length, header,
					     &end);
	file_header__put(header, &start);
	return write_text(writer, &end, error) &&
	       (!lseek(writer->target.fd, 0, SEEK_SET) || fail_to_write(writer, error)) &&
	       write_text(writer, &start, error) && output_file__publish(&writer->target, error);
}

void writer__release(struct writer *writer)
{
	output_file__release(&writer->target);
	description__release(&writer->description);
	arrfree(writer->parts);
	text__release(&writer->build_ids);
	text__release(&writer->aux_index);
}
