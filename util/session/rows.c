#include "util/session/rows.h"

#define MAX_ROW_SIZE (256 * KIB)
#define FETCH_DISTANCE (2 * KIB)
/* Without these, a sample that is long enough to be delivered has all its fields. */
#define SIZED_FIELDS                                                                            \
	(SAMPLE_READ | SAMPLE_CALLCHAIN | SAMPLE_RAW | SAMPLE_BRANCH_STACK | SAMPLE_REGS_USER | \
	 SAMPLE_STACK_USER | SAMPLE_REGS_INTR | SAMPLE_AUX)

__attribute__((flatten)) static bool next_unsorted_row(struct session *session,
						       struct sample_row *row)
{
	struct reader *reader = &session->readers[session->current_reader];
	const struct framing framing = session->framing;
	struct input *input = reader->current;

	if (!input || session->evlist.ambiguous)
		return false;

	const u8 *at = input->at, *end = at + MIN(input__at_hand(input), MAX_ROW_SIZE);
	struct record record;
	size_t count = 0;

	for (; framing__peek_sample(&framing, at, end, &record); at += record.size, count++) {
		__builtin_prefetch(at + FETCH_DISTANCE);
		__builtin_prefetch(at + FETCH_DISTANCE + CACHE_LINE_SIZE);
		if (evsel__has(record.evsel, SIZED_FIELDS) &&
		    !sample__fits(&record.evsel->layout, record__bytes(&record)))
			break;
	}
	*row = (struct sample_row){ { input->at, at - input->at }, count };
	reader->turn_bytes += row->bytes.size;
	input->at = at;
	return count;
}

bool session__next_row(struct session *session, struct sample_row *row)
{
	if (session->in_file_order)
		return next_unsorted_row(session, row);
	return session->order.sample_order == SAMPLES_IN_ROWS &&
	       order__next_row(&session->order, row);
}
