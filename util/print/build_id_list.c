#include "util/print/build_id_list.h"

#include "util/base/escape.h"

static int compare_entries(const void *a, const void *b)
{
	const struct recorded_build_id *first = a, *second = b;

	return strcmp(first->path, second->path)
		       ?: memcmp(&first->id, &second->id, sizeof(first->id));
}

static void print_sorted(struct recorded_build_id *entries, struct text *out)
{
	char id[BUILD_ID_TEXT_SIZE];

	array_sort(entries, compare_entries);
	array_for_each(entry, entries) {
		if (entry > entries && !compare_entries(entry - 1, entry))
			continue;
		text__printf(out, "%-*s ", BUILD_ID_TEXT_SIZE - 1,
			     build_id__format(&entry->id, id));
		escape__terminal_string(out, entry->path);
		text__char(out, '\n');
	}
	arrfree(entries);
}

void build_id_list__of_header(const struct env *env, struct text *out)
{
	struct recorded_build_id *entries = NULL;

	array_for_each(entry, env->build_ids)
		if (entry->cpumode == CPUMODE_KERNEL || entry->cpumode == CPUMODE_USER)
			arrput(entries, *entry);
	print_sorted(entries, out);
}

struct hits {
	struct machine *machine;
	struct recorded_build_id *entries; /* array */
};

static void note_site(struct replay_worker *worker, struct site *site)
{
	if (site->memo || !site->dso)
		return;
	site->memo = site;
	u64_map__put(worker->state, site->dso->index, site->dso);
}

static void note_sample(struct replay_worker *worker, const struct replay_item *item,
			const struct sample *sample, struct text *out __attribute__((unused)))
{
	struct stack stack =
		resolver__stack(worker->resolver, item->thread, item->record_evsel, sample);

	for (size_t i = 0; i < stack.count; i++)
		note_site(worker, stack.frames[i].site);
	note_site(worker, resolver__sample_site(worker->resolver, item->thread, sample));
}

static void collect_dsos(struct replay_worker *worker)
{
	struct hits *hits = worker->context;
	struct u64_map *dsos = worker->state;

	u64_map_for_each(entry, dsos) {
		const struct dso_identity *identity = &((struct dso *)entry->value)->identity;
		/* A pipe may give the id only after the mapping. */
		const struct recorded_build_id *listed =
			machine__listed_build_id(hits->machine, identity->name);
		struct recorded_build_id hit = { .path = identity->name, .id = identity->build_id };

		if (!hit.id.size && listed)
			hit.id = listed->id;
		arrput(hits->entries, hit);
	}
	u64_map__release(dsos);
}

bool build_id_list__of_hits(struct replay *replay, struct text *out, struct error *error)
{
	static const struct replay_ops ops = {
		.sample = note_sample,
		.takes_any_order = true,
		.worker_state_size = sizeof(struct u64_map),
		.finish_worker = collect_dsos,
	};
	struct hits hits = { .machine = replay->machine };
	bool ok = replay__run(replay, &ops, &hits, -1, error);

	print_sorted(hits.entries, out);
	return ok;
}
