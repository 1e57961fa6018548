#include "util/format/evlist.h"

static void locate_ids(struct evlist *evlist, const struct sample_layout *added)
{
	const struct sample_layout *first = &evlist->evsels[0]->layout;

	if (added == first)
		return;
	evlist->id_at = first->id_at;
	evlist->id_from_end = first->id_from_end;
	if (!added->id_at || added->id_at != first->id_at)
		evlist->ambiguous = true;
}

struct evsel *evlist__add(struct evlist *evlist, const struct attr *attr, bool swap)
{
	if (evlist__count(evlist) == MAX_EVENTS)
		return NULL;

	struct evsel *evsel = arena__alloc(&evlist->arena, sizeof(*evsel));

	*evsel = (struct evsel){
		.attr = *attr,
		.index = evlist__count(evlist),
		.leader = evsel,
		.group_size = 1,
	};
	evsel->attr.future.data = arena__copy(&evlist->arena, attr->future.data, attr->future.size);
	sample_layout__init(&evsel->layout, &evsel->attr, swap);
	arrput(evlist->evsels, evsel);
	locate_ids(evlist, &evsel->layout);
	return evsel;
}

void evlist__add_id(struct evlist *evlist, struct evsel *evsel, u64 id)
{
	arrput(evsel->ids, id);
	if (!id)
		return;
	u64_map__put(&evlist->by_id, id, evsel);
	evlist->slots[id % ID_SLOTS] = (struct id_slot){ id, evsel };
}

u64 evlist__sample_type(const struct evlist *evlist)
{
	u64 sample_type = 0;

	array_for_each(evsel, evlist->evsels)
		sample_type |= (*evsel)->attr.sample_type;
	return sample_type;
}

void evlist__release(struct evlist *evlist)
{
	array_for_each(evsel, evlist->evsels)
		arrfree((*evsel)->ids);
	arrfree(evlist->evsels);
	u64_map__release(&evlist->by_id);
	arena__release(&evlist->arena);
}
