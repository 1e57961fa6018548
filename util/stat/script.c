#include "util/stat/script.h"

#include "util/base/escape.h"
#include "util/stat/counts.h"
#include "util/stat/sink.h"

#define COLUMN_WIDTH 15

static void print_event(const struct stat_counts *counts, size_t event, struct stat_sink *sink)
{
	const struct stat_cell *cell = &counts->cells[stat_counts__index(counts, event, 0)];
	AUTO_TEXT struct text ending = { 0 };
	struct text *out = &sink->text;

	text__decimal(&ending, counts->time, COLUMN_WIDTH);
	text__char(&ending, ' ');
	escape__terminal_string(&ending, counts->setup->events[event].name);
	text__char(&ending, '\n');
	for (size_t i = 0; i < arrlenu(counts->aggregation->groups); i++, cell++) {
		const struct stat_group *group = &counts->aggregation->groups[i];
		const u64 numbers[] = { cell->count.value, cell->count.enabled,
					cell->count.running };

		if (!stat_counts__has_row(counts, event, cell))
			continue;
		text__signed(out, group->cpu, 3);
		text__char(out, ' ');
		text__signed(out, group->thread->tid, 8);
		text__char(out, ' ');
		for (size_t column = 0; column < ARRAY_SIZE(numbers); column++) {
			text__decimal(out, numbers[column], COLUMN_WIDTH);
			text__char(out, ' ');
		}
		text__append(out, ending.data, ending.length);
		stat_sink__flush_if_full(sink);
	}
}

static void print_rounds(struct stat_setup *setup, struct stat_sink *sink, struct error *error)
{
	struct stat_aggregation aggregation;
	struct stat_counts counts = { .setup = setup, .aggregation = &aggregation };

	if (arrlenu(setup->threads) * arrlenu(setup->all_cpus) > MAX_STAT_CELLS) {
		error__format(error, "%s: has more than %zu threads times CPUs",
			      setup->session->name, MAX_STAT_CELLS);
		return;
	}
	stat_aggregation__init_none(&aggregation, setup);
	stat_counts__start(&counts, error);
	while (!error__is_set(error) && stat_counts__next_round(&counts, error)) {
		if (counts.rounds == 1)
			text__printf(&sink->text, "%3s %8s %15s %15s %15s %15s %s\n", "CPU",
				     "THREAD", "VAL", "ENA", "RUN", "TIME", "EVENT");
		for (size_t event = 0; event < arrlenu(setup->events); event++)
			print_event(&counts, event, sink);
	}
	stat_counts__release(&counts);
	stat_aggregation__release(&aggregation);
}

bool stat_script__run(struct session *session, int fd, struct error *error)
{
	struct stat_setup setup;
	struct stat_sink sink;

	stat_sink__open(&sink, session, fd, error);
	if (stat_setup__read(&setup, session, error))
		print_rounds(&setup, &sink, error);
	stat_setup__release(&setup);
	return stat_sink__close(&sink, session);
}
