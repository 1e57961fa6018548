/* Parses samples one after the other, clearing absent fields only when the kind changes. */
#pragma once

#include "util/format/evlist.h"

/* A zeroed one is ready for use. */
struct sample_reader {
	struct sample sample;
	u64 fields; /* that `sample` has; 0 if it has to be cleared */
};

/* Gives the sample as a consumer sees it, with an off-CPU one unpacked. False if malformed. */
static ALWAYS_INLINE bool sample_reader__read(struct sample_reader *reader,
					      const struct evsel *evsel, struct bytes record)
{
	if (unlikely(reader->fields != evsel->layout.fields || !reader->fields)) {
		reader->fields = evsel->layout.fields;
		sample__clear(&reader->sample);
	}
	if (unlikely(!sample__parse_over(&reader->sample, &evsel->layout, record)))
		return false;
	if (unlikely(evsel->is_off_cpu)) {
		sample__unpack_off_cpu(&reader->sample, evsel->layout.swap);
		reader->fields = 0;
	}
	return true;
}
