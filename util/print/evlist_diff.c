#include "util/print/evlist_diff.h"

#include "util/base/bytes_map.h"
#include "util/base/escape.h"
#include "util/print/attr_text.h"

struct side {
	const struct session *session;
	const struct evsel *evsel;
	char sign;
};

static void put_side(const struct side *side, const struct side *other,
		     const struct attr_field *field, struct text *out)
{
	u64 own_bits =
		attr__get(&side->evsel->attr, field) & ~attr__get(&other->evsel->attr, field);
	size_t start = out->length;

	text__printf(out, "%c %s: ", side->sign, field->name);
	if (!attr_text__bits(field, own_bits, "|", out)) {
		attr_text__value(side->evsel, &side->session->env, field, out);
	} else if (!own_bits) {
		out->length = start;
		return;
	}
	text__char(out, '\n');
}

static void put_pair(const struct side *ours, const struct side *theirs, struct text *out)
{
	AUTO_TEXT struct text our_future = { 0 }, their_future = { 0 };
	bool same_name = !strcmp(ours->evsel->name, theirs->evsel->name);
	size_t start = out->length;

	text__string(out, "event ");
	escape__terminal_string(out, ours->evsel->name);
	if (!same_name) {
		text__string(out, " against ");
		escape__terminal_string(out, theirs->evsel->name);
	}
	text__string(out, ":\n");

	size_t heading_end = out->length;

	for (const struct attr_field *field = attr_fields; field->name; field++) {
		if (attr__get(&ours->evsel->attr, field) == attr__get(&theirs->evsel->attr, field))
			continue;
		put_side(ours, theirs, field, out);
		put_side(theirs, ours, field, out);
	}
	attr_text__future(&ours->evsel->attr, &our_future);
	attr_text__future(&theirs->evsel->attr, &their_future);
	if (strcmp(text__c_string(&our_future), text__c_string(&their_future)))
		text__printf(out, "- unknown_bytes: %s\n+ unknown_bytes: %s\n", our_future.data,
			     their_future.data);
	if (same_name && out->length == heading_end)
		out->length = start;
}

static void put_unpaired(char sign, const struct evsel *evsel, struct text *out)
{
	text__printf(out, "%c event ", sign);
	escape__terminal_string(out, evsel->name);
	text__char(out, '\n');
}

/* Sets partners[our index] and taken[their index]. */
static void pair_by_name(const struct evlist *ours, const struct evlist *theirs,
			 const struct evsel **partners, bool *taken)
{
	AUTO_FREE struct evsel **next_of_name =
		xcalloc(evlist__count(theirs), sizeof(*next_of_name));
	struct bytes_map first_of_name = { 0 };

	for (size_t i = evlist__count(theirs); i--;) {
		struct evsel *evsel = theirs->evsels[i];
		struct bytes_map_entry *entry =
			bytes_map__intern(&first_of_name, evsel->name, strlen(evsel->name));

		next_of_name[i] = entry->value;
		entry->value = evsel;
	}
	array_for_each(evsel, ours->evsels) {
		struct bytes_map_entry *entry =
			bytes_map__find(&first_of_name, (*evsel)->name, strlen((*evsel)->name));
		const struct evsel *partner = entry ? entry->value : NULL;

		if (!partner)
			continue;
		partners[(*evsel)->index] = partner;
		taken[partner->index] = true;
		entry->value = next_of_name[partner->index];
	}
	bytes_map__release(&first_of_name);
}

void evlist_diff__print(const struct session *ours, const struct session *theirs, struct text *out)
{
	size_t their_count = evlist__count(&theirs->evlist), spare = 0;
	AUTO_FREE const struct evsel **partners =
		xcalloc(evlist__count(&ours->evlist), sizeof(*partners));
	AUTO_FREE bool *taken = xcalloc(their_count, sizeof(*taken));

	pair_by_name(&ours->evlist, &theirs->evlist, partners, taken);
	array_for_each(evsel, ours->evlist.evsels) {
		const struct evsel *partner = partners[(*evsel)->index];

		for (; !partner && spare < their_count; spare++)
			if (!taken[spare])
				partner = theirs->evlist.evsels[spare];
		if (partner)
			put_pair(&(struct side){ ours, *evsel, '-' },
				 &(struct side){ theirs, partner, '+' }, out);
		else
			put_unpaired('-', *evsel, out);
	}
	for (; spare < their_count; spare++)
		if (!taken[spare])
			put_unpaired('+', theirs->evlist.evsels[spare], out);
}
