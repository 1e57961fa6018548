/* An attr, then a sample's fields. Whatever parses must come back the same from synthesis. */
#include <stdlib.h>

#include "util/format/record.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size);

/* False if the record does not parse, or its fields do not fit one. */
static bool convert(const struct attr *attr, struct bytes record, bool from_swapped,
		    struct text *out)
{
	struct sample_layout from, to;
	struct sample sample;

	sample_layout__init(&from, attr, from_swapped);
	sample_layout__init(&to, attr, !from_swapped);
	sample__parse_trailer(&sample, &from, record);
	if (!sample__parse(&sample, &from, record))
		return false;
	for (size_t i = 0; i < sample__counter_count(&sample, attr->read_format); i++)
		sample__counter(&sample, attr->read_format, i);
	return sample__synthesize(&sample, &to, out);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	AUTO_TEXT struct text there = { 0 }, back = { 0 }, again = { 0 };
	struct attr attr;

	if (size < ATTR_KNOWN_SIZE + RECORD_HEADER_SIZE || size > RECORD_MAX_SIZE)
		return 0;
	attr__parse(&attr, (struct bytes){ data, ATTR_KNOWN_SIZE }, false);
	if (!convert(&attr, (struct bytes){ data + ATTR_KNOWN_SIZE, size - ATTR_KNOWN_SIZE }, false,
		     &there))
		return 0;
	if (!convert(&attr, text__bytes(&there), true, &back) ||
	    !convert(&attr, text__bytes(&back), false, &again) || there.length != again.length ||
	    memcmp(there.data, again.data, there.length))
		abort();
	return 0;
}
