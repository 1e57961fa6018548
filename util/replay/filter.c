#include "util/replay/filter.h"

#include "util/replay/event_aliases.h"
#include "util/unwind/resolver.h"

enum verdict {
	VERDICT_OPEN,
	VERDICT_TAKE,
	VERDICT_LEAVE
};

bool filter_options__are_empty(const struct filter_options *options)
{
	return !options->comms.is_given && !options->cpus.is_given && !options->pids.is_given &&
	       !options->tids.is_given && !options->events.is_given && !options->dsos.is_given &&
	       !options->symbols.is_given && !options->time;
}

void filter_options__release(struct filter_options *options)
{
	struct selection *all[] = { &options->comms,  &options->cpus,	&options->pids,
				    &options->tids,   &options->events, &options->dsos,
				    &options->symbols };

	for (size_t i = 0; i < ARRAY_SIZE(all); i++)
		selection__release(all[i]);
}

static bool check_event_name(const struct session *session, const char *name, struct error *error)
{
	array_for_each(evsel, session->evlist.evsels)
		if (evsel__answers_to(*evsel, session, name))
			return true;
	return error__set(error, "has no event '%s'; 'perfdig evlist' lists them", name);
}

static bool check_recorded(const struct session *session, bool is_needed, u64 sample_bit,
			   const char *message, struct error *error)
{
	return !is_needed || evlist__sample_type(&session->evlist) & sample_bit ||
	       error__set(error, "its samples %s", message);
}

static bool prepare(struct filter *filter, struct error *error)
{
	const struct filter_options *options = filter->options;
	const struct session *session = filter->session;
	bool by_thread =
		options->comms.is_given || options->pids.is_given || options->tids.is_given;
	bool by_place = options->dsos.is_given || options->symbols.is_given;

	filter->is_empty = filter_options__are_empty(options);
	if (by_place)
		filter->resolver = resolver__new(session->arch, 0);
	array_for_each(symbol, options->symbols.names.entries) {
		char *end;
		u64 address = strtoull((*symbol)->key, &end, 16);

		if (!*end)
			arrput(filter->addresses, address);
	}
	array_for_each(name, options->events.names.entries)
		if (!check_event_name(session, (*name)->key, error))
			return false;
	return check_recorded(session, options->cpus.is_given, SAMPLE_CPU,
			      "do not say their CPU; record with --sample-cpu or -a", error) &&
	       check_recorded(session, by_thread, SAMPLE_TID, "do not say their thread", error) &&
	       check_recorded(session, options->time, SAMPLE_TIME, "have no times; record with -T",
			      error) &&
	       (!options->time ||
		time_ranges__parse(options->time, session, &filter->times, error));
}

bool filter__init(struct filter *filter, const struct filter_options *options,
		  const struct session *session, struct error *error)
{
	*filter = (struct filter){ .options = options, .session = session };
	return prepare(filter, error) || error__prefix(error, "%s", session->name);
}

void filter__release(struct filter *filter)
{
	arrfree(filter->times);
	arrfree(filter->addresses);
	arrfree(filter->event_verdicts);
	resolver__free(filter->resolver);
}

bool filter__takes_event(struct filter *filter, const struct evsel *evsel)
{
	if (!filter->options->events.is_given)
		return true;
	while (arrlenu(filter->event_verdicts) <= evsel->index)
		arrput(filter->event_verdicts, VERDICT_OPEN);

	u8 *verdict = &filter->event_verdicts[evsel->index];

	if (*verdict == VERDICT_OPEN) {
		*verdict = VERDICT_LEAVE;
		array_for_each(name, filter->options->events.names.entries)
			if (evsel__answers_to(evsel, filter->session, (*name)->key))
				*verdict = VERDICT_TAKE;
	}
	return *verdict == VERDICT_TAKE;
}

bool filter__takes_thread(const struct filter *filter, const struct thread_view *thread)
{
	const struct filter_options *options = filter->options;

	return selection__has_number(&options->pids, thread->pid) &&
	       selection__has_number(&options->tids, thread->tid) &&
	       selection__has_name(&options->comms, thread->comm);
}

/* An address selects the samples at it, those within --addr-range, and the function that starts
 * there. */
static bool takes_address(const struct filter *filter, struct site *site, u64 ip)
{
	const struct symbol *symbol = filter->addresses ? site__symbol(site) : NULL;

	array_for_each(address, filter->addresses)
		if (ip - *address < MAX(filter->options->address_range, 1) ||
		    (symbol && *address == ip - (site->offset - symbol->start)))
			return true;
	return false;
}

static bool takes_place(struct filter *filter, const struct record *record,
			const struct thread_view *thread)
{
	const struct filter_options *options = filter->options;
	u16 ip_at = record->evsel->layout.ip_at;
	u64 ip = ip_at ? load_u64(record->data + ip_at, record->swap) : 0;

	resolver__trim(filter->resolver);

	struct site *site = resolver__site(filter->resolver, thread,
					   record->misc & MISC_CPUMODE_MASK, ip, false);

	if (!site->dso)
		return false;
	if (!site->memo) { /* the verdicts on the names, plus one */
		bool by_dso = selection__has_name(&options->dsos, site->dso->short_name) ||
			      selection__has_name(&options->dsos, site->dso->identity.name);
		bool by_symbol = !options->symbols.is_given ||
				 (by_dso && site__symbol(site) &&
				  selection__has_name(&options->symbols, site->symbol.name));

		site->memo = (void *)(uintptr_t)(!by_dso     ? 1 + VERDICT_LEAVE
						 : by_symbol ? 1 + VERDICT_TAKE
							     : 1 + VERDICT_OPEN);
	}

	enum verdict verdict = (uintptr_t)site->memo - 1;

	return verdict == VERDICT_TAKE ||
	       (verdict == VERDICT_OPEN && takes_address(filter, site, ip));
}

bool filter__takes_sample(struct filter *filter, const struct record *record,
			  const struct evsel *evsel, const struct thread_view *thread)
{
	u16 cpu_at = record->evsel->layout.cpu_at;

	return (!filter->times || !record->time ||
		time_ranges__contain(filter->times, record->time)) &&
	       (!cpu_at ||
		filter__takes_cpu(filter, load_u32(record->data + cpu_at, record->swap))) &&
	       filter__takes_event(filter, evsel) && filter__takes_thread(filter, thread) &&
	       (!filter->resolver || takes_place(filter, record, thread));
}
