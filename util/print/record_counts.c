#include "util/print/record_counts.h"

#include "util/base/escape.h"

/* Every known type is below this, and the unknown ones are counted here. */
#define OTHER_TYPE 128

struct event_counts {
	u64 samples, lost_samples;
};

static void put_count(struct text *out, const char *name, u64 count, u64 total)
{
	if (!count)
		return;
	text__printf(out, "%20s events: %10" PRIu64, name, count);
	if (total)
		text__printf(out, "  (%4.1f%%)", 100.0 * count / total);
	text__char(out, '\n');
}

void record_counts__print(struct session *session, struct text *out)
{
	AUTO_FREE struct event_counts *by_event = xcalloc(MAX_EVENTS, sizeof(*by_event));
	u64 by_type[OTHER_TYPE + 1] = { 0 }, total = 0;
	struct record record;

	session->in_file_order = true;
	for (; session__next(session, &record); total++) {
		by_type[record.type < OTHER_TYPE && record_layout__of(record.type) ? record.type
										   : OTHER_TYPE]++;
		if (record.type == RECORD_SAMPLE)
			by_event[record.evsel->index].samples++;
		else if (record.type == RECORD_LOST_SAMPLES && record.evsel)
			by_event[record.evsel->index].lost_samples += record__lost_count(&record);
	}
	text__string(out, "\nAggregated stats:\n");
	put_count(out, "TOTAL", total, 0);
	for (u32 type = 0; type <= OTHER_TYPE; type++)
		if (by_type[type])
			put_count(out,
				  type < OTHER_TYPE ? record_layout__of(type)->name : "UNKNOWN",
				  by_type[type], total);
	array_for_each(evsel, session->evlist.evsels) {
		const struct event_counts *counts = &by_event[(*evsel)->index];

		if (!counts->samples && !counts->lost_samples)
			continue;
		escape__terminal_string(out, (*evsel)->name);
		text__string(out, " stats:\n");
		put_count(out, "SAMPLE", counts->samples, 0);
		put_count(out, "LOST_SAMPLES", counts->lost_samples, 0);
	}
}
