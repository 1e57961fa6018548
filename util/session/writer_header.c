#include "util/session/writer_header.h"

#include <limits.h>

#define FEATURE_STRING_ALIGNMENT 64
#define MAX_RECORD_BODY (RECORD_MAX_SIZE / sizeof(u64) * sizeof(u64) - RECORD_HEADER_SIZE)

#define LEAST_END_MARK FEATURE_CPU_DOMAIN_INFO
#define FIRST_FOREIGN_FEATURE 128 /* simpleperf's start here */

static void put_u64(struct text *out, u64 value, bool swap)
{
	text__binary(out, value, sizeof(value), swap);
}

static void put_section(struct text *out, struct section section, bool swap)
{
	put_u64(out, section.offset, swap);
	put_u64(out, section.size, swap);
}

static void put_ids(struct text *out, const struct evsel *evsel, bool swap)
{
	array_for_each(id, evsel->ids)
		put_u64(out, *id, swap);
}

static void put_feature_string(struct text *out, const char *string, bool swap)
{
	size_t length = strlen(string), size = ALIGN_UP(length + 1, FEATURE_STRING_ALIGNMENT);

	text__binary(out, size, sizeof(u32), swap);
	text__string(out, string);
	text__repeat(out, '\0', size - length);
}

/* A file has one size for all its attrs. */
static u32 common_attr_size(const struct description *description)
{
	u32 size = ATTR_FIRST_SIZE;

	array_for_each(evsel, description->evsels)
		size = MAX(size, (*evsel)->attr.size);
	return MIN(size, ATTR_MAX_SIZE - SECTION_SIZE);
}

static void put_attr(struct text *out, const struct evsel *evsel, u32 size, bool swap)
{
	struct attr attr = evsel->attr;

	attr.size = size;
	attr__write(&attr, swap, out);
}

void description__set_feature(struct description *description, unsigned int feature,
			      struct bytes bytes)
{
	description->features[feature] =
		(struct bytes){ arena__copy(&description->arena, bytes.data, bytes.size),
				bytes.size };
}

void description__set_string(struct description *description, unsigned int feature,
			     const char *string)
{
	AUTO_TEXT struct text out = { 0 };

	put_feature_string(&out, string, description->swap);
	description__set_feature(description, feature, text__bytes(&out));
}

void description__name_events(struct description *description)
{
	AUTO_TEXT struct text out = { 0 };
	u32 attr_size = common_attr_size(description);
	bool swap = description->swap;

	if (description->lacks_names)
		return;
	text__binary(&out, arrlenu(description->evsels), sizeof(u32), swap);
	text__binary(&out, attr_size, sizeof(u32), swap);
	array_for_each(evsel, description->evsels) {
		put_attr(&out, *evsel, attr_size, swap);
		text__binary(&out, arrlenu((*evsel)->ids), sizeof(u32), swap);
		put_feature_string(&out, (*evsel)->name, swap);
		put_ids(&out, *evsel, swap);
	}
	description__set_feature(description, FEATURE_EVENT_DESC, text__bytes(&out));
}

void description__release(struct description *description)
{
	arrfree(description->evsels);
	arena__release(&description->arena);
}

void description__put_file_events(const struct description *description, u64 offset,
				  struct file_header *header, struct text *out)
{
	u32 attr_size = common_attr_size(description);
	struct section ids = { .offset = offset };
	size_t start = out->length;

	array_for_each(evsel, description->evsels)
		put_ids(out, *evsel, description->swap);
	header->attr_entry_size = attr_size + SECTION_SIZE;
	header->attrs = (struct section){ offset + out->length - start,
					  arrlenu(description->evsels) * header->attr_entry_size };
	array_for_each(evsel, description->evsels) {
		ids = (struct section){ ids.offset + ids.size,
					arrlenu((*evsel)->ids) * sizeof(u64) };
		put_attr(out, *evsel, attr_size, description->swap);
		put_section(out, ids, description->swap);
	}
}

void description__put_file_features(const struct description *description, u64 offset,
				    struct file_header *header, struct text *out)
{
	const struct bytes *features = description->features;

	for (unsigned int feature = 0; feature < FEATURE_BITS; feature++)
		offset += features[feature].data ? SECTION_SIZE : 0;
	for (unsigned int feature = 0; feature < FEATURE_BITS; feature++) {
		if (!features[feature].data)
			continue;
		header->feature_map[feature / 64] |= BIT(feature % 64);
		put_section(out, (struct section){ offset, features[feature].size },
			    description->swap);
		offset += features[feature].size;
	}
	for (unsigned int feature = 0; feature < FEATURE_BITS; feature++)
		text__append(out, features[feature].data, features[feature].size);
}

void file_header__put(const struct file_header *header, struct text *out)
{
	put_u64(out, PERF_MAGIC, header->swap);
	put_u64(out, header->is_pipe ? PIPE_HEADER_SIZE : FILE_HEADER_SIZE, header->swap);
	if (header->is_pipe)
		return;
	put_u64(out, header->attr_entry_size, header->swap);
	put_section(out, header->attrs, header->swap);
	put_section(out, header->data, header->swap);
	put_section(out, (struct section){ 0 }, header->swap); /* event types */
	for (size_t i = 0; i < ARRAY_SIZE(header->feature_map); i++)
		put_u64(out, header->feature_map[i], header->swap);
}

bool evsel__put_attr_record(const struct evsel *evsel, bool swap, struct text *out,
			    struct error *error)
{
	u32 attr_size = ALIGN_UP(evsel->attr.size, sizeof(u64));

	if (attr_size + arrlenu(evsel->ids) * sizeof(u64) > MAX_RECORD_BODY)
		return error__set(
			error,
			"the event %s has %zu ids, more than a pipe can describe; write a file with -o",
			evsel->name, arrlenu(evsel->ids));

	size_t start = record__start(out, RECORD_HEADER_ATTR, 0, swap);

	put_attr(out, evsel, attr_size, swap);
	put_ids(out, evsel, swap);
	record__finish(out, start, swap);
	return true;
}

/* Not padded, since some features tell their version by their size. */
static void put_feature_record(struct text *out, unsigned int feature, struct bytes bytes,
			       bool swap)
{
	size_t start = record__start(out, RECORD_HEADER_FEATURE, 0, swap);

	store_u16(out->data + start + RECORD_HEADER_SIZE - sizeof(u16),
		  RECORD_HEADER_SIZE + sizeof(u64) + bytes.size, swap);
	put_u64(out, feature, swap);
	text__append(out, bytes.data, bytes.size);
}

/* In a pipe, perf takes names from these and not from EVENT_DESC. */
static void put_name_records(const struct description *description, struct text *out)
{
	array_for_each(each, description->evsels) {
		const struct evsel *evsel = *each;

		/* Id 0 stands for the first event. */
		if ((!evsel->ids && evsel->index) || description->lacks_names)
			continue;

		size_t start = record__start(out, RECORD_EVENT_UPDATE, 0, description->swap);

		put_u64(out, UPDATE_NAME, description->swap);
		put_u64(out, evsel->ids ? evsel->ids[0] : 0, description->swap);
		text__append(out, evsel->name, strnlen(evsel->name, PATH_MAX));
		text__char(out, '\0');
		record__finish(out, start, description->swap);
	}
}

/* perf ends its features with an empty one, numbered one past the last that it knows. */
static void put_end_mark(const struct description *description, struct text *out)
{
	unsigned int mark = FIRST_FOREIGN_FEATURE;

	while (mark > LEAST_END_MARK && !description->features[mark - 1].size)
		mark--;
	/* perf 7.2 tries to read the mark, and complains unless it knows the CPUs. */
	if (description->features[FEATURE_NRCPUS].size)
		put_feature_record(out, mark, (struct bytes){ 0 }, description->swap);
}

static void put_pipe_features(const struct description *description, unsigned int first,
			      unsigned int end, struct text *out, struct notices *notices)
{
	for (unsigned int feature = first; feature < end; feature++) {
		struct bytes bytes = description->features[feature];

		if (!bytes.size)
			continue;

		if (bytes.size + sizeof(u64) <= MAX_RECORD_BODY)
			put_feature_record(out, feature, bytes, description->swap);
		else if (feature != FEATURE_EVENT_DESC)
			notices__add(
				notices,
				"the header feature %s is too large for a pipe, and is left out; a file (-o) keeps it",
				feature__name(feature) ?: "of an unknown kind");
	}
}

static void put_tracing_data(struct text *out, struct bytes bytes, bool swap)
{
	size_t start = record__start(out, RECORD_HEADER_TRACING_DATA, 0, swap);
	size_t padded = ALIGN_UP(bytes.size, sizeof(u64));

	text__binary(out, padded, sizeof(u32), swap);
	record__finish(out, start, swap);
	text__append(out, bytes.data, bytes.size);
	text__repeat(out, '\0', padded - bytes.size);
}

bool description__put_pipe_start(const struct description *description, struct text *out,
				 struct notices *notices, struct error *error)
{
	file_header__put(&(struct file_header){ .swap = description->swap, .is_pipe = true }, out);
	array_for_each(evsel, description->evsels)
		if (!evsel__put_attr_record(*evsel, description->swap, out, error))
			return false;
	put_pipe_features(description, FEATURE_HOSTNAME, FIRST_FOREIGN_FEATURE, out, notices);
	put_end_mark(description, out);
	put_pipe_features(description, FIRST_FOREIGN_FEATURE, FEATURE_BITS, out, notices);
	put_name_records(description, out);
	if (description->features[FEATURE_TRACING_DATA].size)
		put_tracing_data(out, description->features[FEATURE_TRACING_DATA],
				 description->swap);
	return true;
}

void recorded_build_id__put(const struct recorded_build_id *recorded, bool swap, struct text *out)
{
	size_t start = record__start(out, RECORD_HEADER_BUILD_ID,
				     recorded->cpumode | MISC_BUILD_ID_SIZE, swap);

	text__binary(out, (u32)recorded->machine_pid, sizeof(u32), swap);
	text__append(out, recorded->id.bytes, BUILD_ID_MAX_SIZE);
	text__char(out, (char)recorded->id.size);
	text__repeat(out, '\0', 3);
	text__append(out, recorded->path, strnlen(recorded->path, PATH_MAX));
	text__char(out, '\0');
	record__finish(out, start, swap);
}
