/* repeat INPUT TIMES: writes a file-mode recording whose records come TIMES over, later each time.
 */
#include <stdio.h>

#include "util/session/session.h"

#define DATA_SIZE_OFFSET 48

static void copy_records(const char *path, u64 delay, u64 *first_time, u64 *last_time)
{
	struct error error;
	struct session *session = session__open(&(struct session_options){ .path = path }, &error);
	static u8 copy[RECORD_MAX_SIZE];
	struct record record;

	if (!session)
		abort();
	session->in_file_order = true;
	while (session__next(session, &record)) {
		memcpy(copy, record.data, record.size);
		if (order__can_sort(&record)) {
			const struct sample_layout *layout = &record.evsel->layout;
			size_t at = record.type == RECORD_SAMPLE
					    ? layout->time_at
					    : record.size - layout->time_from_end;

			store_u64(copy + at, record.time + delay, record.swap);
			*first_time = MIN(*first_time, record.time);
			*last_time = MAX(*last_time, record.time);
		}
		fwrite(copy, 1, record.size, stdout);
	}
	session__close(session);
}

int main(int argc, char **argv)
{
	struct error error = { "usage: repeat INPUT TIMES" };
	struct source source;

	if (argc != 3 || !source__open(&source, argv[1], &error)) {
		fprintf(stderr, "%s\n", error.message);
		return 2;
	}

	struct section data = source.header.data;
	u64 times = strtoull(argv[2], NULL, 10), first_time = UINT64_MAX, last_time = 0;
	AUTO_FREE u8 *head = xmemdup(source.file.data, data.offset);
	size_t tail_size = source.file.size - data.offset - data.size;
	AUTO_FREE u8 *tail = xmemdup(source.file.data + data.offset + data.size, tail_size);
	u8 *entry = tail;

	store_u64(head + DATA_SIZE_OFFSET, data.size * times, false);
	for (unsigned int feature = 0; feature < FEATURE_BITS; feature++) {
		if (!file_header__has_feature(&source.header, feature))
			continue;
		store_u64(entry, load_u64(entry, false) + data.size * (times - 1), false);
		entry += SECTION_SIZE;
	}
	fwrite(head, 1, data.offset, stdout);
	for (u64 i = 0; i < times; i++)
		copy_records(argv[1], i ? i * (last_time - first_time + 1) : 0, &first_time,
			     &last_time);
	fwrite(tail, 1, tail_size, stdout);
	source__release(&source);
	return fflush(stdout) != 0;
}
