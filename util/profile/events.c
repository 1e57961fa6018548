#include "util/profile/events.h"

#include "util/replay/event_aliases.h"

#define MAX_NAMES_LISTED 8

static bool is(const char *a, const char *b)
{
	return a && !strcmp(a, b);
}

static bool starts_with(const char *string, const char *start)
{
	return !strncmp(string, start, strlen(start));
}

static bool is_sched_switch(const struct evsel *evsel)
{
	return evsel->attr.type == EVENT_TRACEPOINT &&
	       is(evsel->trace_event ? trace_event__name(evsel->trace_event) : evsel->name,
		  "sched:sched_switch");
}

static bool is_wanted(struct replay *replay, const struct evsel *evsel)
{
	return !evsel__is(evsel, EVENT_SOFTWARE, SOFTWARE_DUMMY) &&
	       filter__takes_event(&replay->filter, evsel);
}

/* By count, fifty short sleeps would outweigh one long one. */
static bool shows_switch_stacks(struct replay *replay)
{
	array_for_each(evsel, replay->session->evlist.evsels)
		if (is_wanted(replay, *evsel))
			return is_sched_switch(*evsel) && evsel__has_stacks(*evsel);
	return false;
}

static bool has_recorded_waits(const struct session *session)
{
	array_for_each(evsel, session->evlist.evsels)
		if ((*evsel)->is_off_cpu)
			return true;
	return false;
}

static bool suggest_counting(struct error *error)
{
	struct error cause = *error;

	return error__set(
		error,
		"%s. sched_switch stacks are weighed by time off the CPU; --weight samples counts them instead",
		cause.message);
}

bool scales__init(struct scales *scales, struct profile *profile, struct replay *replay,
		  struct error *error)
{
	const struct profile_options *options = profile->options;
	bool measures_waits = options->off_cpu ? !has_recorded_waits(replay->session)
					       : !options->weight && shows_switch_stacks(replay);

	*scales = (struct scales){ profile, replay, xcalloc(MAX_EVENTS, sizeof(struct weighing)),
				   .off_cpu = NULL };
	if (!measures_waits)
		return true;
	scales->off_cpu = off_cpu__new(replay->session, error);
	if (!scales->off_cpu)
		return options->off_cpu ? false : suggest_counting(error);
	off_cpu__keep_counters(scales->off_cpu);
	replay->source = (struct record_source){ off_cpu__next, scales->off_cpu };
	return true;
}

void scales__release(struct scales *scales)
{
	if (scales->off_cpu)
		off_cpu__free(scales->off_cpu);
	free(scales->by_evsel);
}

static bool is_number(const struct trace_field *field)
{
	return field && !field->is_string && !field->is_array && !field->is_dynamic;
}

static bool is_wait(const struct scales *scales, const struct evsel *evsel)
{
	return scales->off_cpu ? evsel->index == off_cpu__event(scales->off_cpu)->index
			       : evsel->is_off_cpu;
}

static struct weighing weighing_of(const struct scales *scales, const struct evsel *evsel)
{
	const struct profile_options *options = scales->profile->options;
	struct weighing weighing = { .source = WEIGH_NOTHING };

	if (is_wait(scales, evsel) && scales->off_cpu)
		weighing.source = WEIGH_WAIT;
	else if (options->off_cpu && !is_wait(scales, evsel))
		weighing.source = WEIGH_NOTHING;
	else if (!options->weight || is(options->weight, "period"))
		weighing.source = WEIGH_PERIOD;
	else if (is(options->weight, "samples"))
		weighing.source = WEIGH_ONE;
	else if (evsel->trace_event && is_number(weighing.field = trace_event__field(
							 evsel->trace_event, options->weight)))
		weighing.source = WEIGH_FIELD;
	else if (is(options->weight, "weight") &&
		 evsel__has(evsel, SAMPLE_WEIGHT | SAMPLE_WEIGHT_STRUCT))
		weighing.source = WEIGH_COST;
	return weighing;
}

static enum weight_unit unit_of(const struct evsel *evsel, enum weight_source source)
{
	if (source == WEIGH_ONE)
		return UNIT_SAMPLES;
	if (source == WEIGH_FIELD || source == WEIGH_COST)
		return UNIT_FIELD;
	if (source == WEIGH_WAIT || evsel->is_off_cpu ||
	    evsel__is(evsel, EVENT_SOFTWARE, SOFTWARE_CPU_CLOCK) ||
	    evsel__is(evsel, EVENT_SOFTWARE, SOFTWARE_TASK_CLOCK) ||
	    starts_with(evsel->name, "sched:sched_stat_"))
		return UNIT_NANOSECONDS;
	return UNIT_EVENTS;
}

static u32 find_event(const struct scales *scales, const struct evsel *evsel,
		      enum weight_source source)
{
	struct profile *profile = scales->profile;
	AUTO_TEXT struct text key = { 0 };
	u32 pmu = 0;

	if (source == WEIGH_WAIT)
		text__string(&key, "off-cpu");
	else if (profile->options->joins_events)
		pmu = evsel__counted_name(evsel, &scales->replay->session->env, &key);
	else
		text__string(&key, evsel->name);

	u64 pmu_bit = BIT(pmu % 64);
	struct bytes_map_entry *entry =
		bytes_map__intern(&profile->event_keys, key.data, key.length);

	/* Two counters of one thing in one recording would count it twice. */
	if (entry->index < arrlenu(profile->events) &&
	    profile->events[entry->index].last_recording == profile->recordings &&
	    profile->events[entry->index].last_pmus & pmu_bit) {
		text__char(&key, '\0');
		text__decimal(&key, evsel->index, 0);
		entry = bytes_map__intern(&profile->event_keys, key.data, key.length);
	}
	if (entry->index == arrlenu(profile->events))
		arrput(profile->events, ((struct profile_event){ .name = entry->key,
								 .unit = unit_of(evsel, source) }));

	struct profile_event *event = &profile->events[entry->index];

	if (event->last_recording != profile->recordings)
		event->last_pmus = 0;
	event->last_recording = profile->recordings;
	event->last_pmus |= pmu_bit;
	return entry->index;
}

void scales__add_event(struct scales *scales, const struct evsel *evsel)
{
	struct weighing weighing = weighing_of(scales, evsel);

	if (weighing.source == WEIGH_NOTHING ||
	    !filter__takes_event(&scales->replay->filter, evsel))
		return;
	weighing.event = find_event(scales, evsel, weighing.source);
	scales->by_evsel[evsel->index] = weighing;
	scales->has_weighed_event = true;

	struct profile_event *event = &scales->profile->events[weighing.event];

	event->has_stacks |= evsel__has_stacks(evsel) || (evsel__has(evsel->leader, SAMPLE_READ) &&
							  evsel__has_stacks(evsel->leader));
	event->counts_switches |= weighing.source == WEIGH_PERIOD &&
				  (is_sched_switch(evsel) ||
				   evsel__is(evsel, EVENT_SOFTWARE, SOFTWARE_CONTEXT_SWITCHES));
}

static void list_numeric_fields(struct replay *replay, struct text *out)
{
	array_for_each(evsel, replay->session->evlist.evsels) {
		if (!(*evsel)->trace_event || !is_wanted(replay, *evsel))
			continue;

		size_t count;
		const struct trace_field *fields =
			trace_event__fields((*evsel)->trace_event, &count);

		for (size_t i = 0; i < count; i++)
			if (!fields[i].is_common && is_number(&fields[i]))
				text__printf(out, ", %s", fields[i].name);
		return;
	}
}

/* The kernel gives each sched_switch sample the attr's period, but inject puts its time there. */
static void recognize_timed_switches(const struct scales *scales)
{
	array_for_each(each, scales->replay->session->evlist.evsels) {
		const struct evsel *evsel = *each;
		const struct weighing *weighing = &scales->by_evsel[evsel->index];

		if (weighing->source != WEIGH_PERIOD || !is_sched_switch(evsel) ||
		    evsel->attr.flags & ATTR_FREQ)
			continue;

		struct profile_event *event = &scales->profile->events[weighing->event];

		if (event->samples &&
		    event->weight / event->samples > MAX(evsel->attr.sample_period, 1)) {
			event->unit = UNIT_NANOSECONDS;
			event->counts_switches = false;
		}
	}
}

bool scales__finish(const struct scales *scales, struct error *error)
{
	const struct profile_options *options = scales->profile->options;
	struct session *session = scales->replay->session;
	AUTO_TEXT struct text fields = { 0 };

	recognize_timed_switches(scales);
	if (scales->off_cpu && error__is_set(&session->failure)) {
		error__format(error, "%s: %s", session->name, session->failure.message);
		return options->off_cpu ? false : suggest_counting(error);
	}
	if (scales->has_weighed_event || !evlist__count(&session->evlist))
		return true;
	if (options->off_cpu)
		return error__set(error, "%s: -e leaves out the event that --off-cpu weighs",
				  session->name);
	list_numeric_fields(scales->replay, &fields);
	return error__set(error, "%s: has no number '%s' to weigh by; try one of period, samples%s",
			  session->name, options->weight, text__c_string(&fields));
}

bool profile__check_totals(const struct profile *profile, const char *advice, struct error *error)
{
	array_for_each(event, profile->events)
		if (event->overflows)
			return error__set(error,
					  "the weights of '%s' add up to more than 63 bits; %s",
					  event->name, advice);
	return true;
}

void profile__note_emptiness(const struct profile *profile, struct notices *notices)
{
	for (size_t i = 0; i < profile__stack_count(profile); i++)
		if (!(profile__stack(profile, i)->flags & (STACK_HIDDEN | STACK_BASE)))
			return;
	notices__add(notices, "there are no samples, or none that pass the filters");
}

void profile_event__explain(const struct profile_event *event, struct notices *notices)
{
	if (!event->has_stacks)
		notices__add(
			notices,
			"'%s' has no stacks, so each sample is one frame; record with -g or --call-graph dwarf",
			event->name);
	if (event->counts_switches)
		notices__add(
			notices,
			"'%s' is weighed by count, not by time; --off-cpu weighs by time off the CPU",
			event->name);
}

/* A lone name that several events answer to means the one that is shown under it. */
static s64 find_event_named(const struct profile *profile, const struct selection *named)
{
	if (arrlenu(named->names.entries) == 1)
		array_for_each(event, profile->events)
			if (event->samples && selection__has_name(named, event->name))
				return event - profile->events;
	return -1;
}

bool profile__choose_event(const struct profile *profile, const struct selection *named, s64 *event,
			   struct notices *notices, struct error *error)
{
	AUTO_TEXT struct text others = { 0 };
	size_t other_count = 0;

	*event = find_event_named(profile, named);

	bool is_exact = *event >= 0;

	array_for_each(candidate, profile->events) {
		if (!candidate->samples || candidate - profile->events == *event)
			continue;
		if (*event < 0)
			*event = candidate - profile->events;
		else if (other_count++ < MAX_NAMES_LISTED)
			text__printf(&others, "%s'%s' (%" PRIu64 " sample%s)",
				     others.length ? ", " : "", candidate->name, candidate->samples,
				     plural(candidate->samples));
	}
	if (*event < 0)
		return true;

	const struct profile_event *chosen = &profile->events[*event];

	if (other_count > MAX_NAMES_LISTED)
		text__printf(&others, " and %zu more", other_count - MAX_NAMES_LISTED);
	if (other_count && named->is_given && !is_exact)
		return error__set(error,
				  "-e selects both '%s' and %s, which cannot be added up; name one",
				  chosen->name, text__c_string(&others));
	if (other_count)
		notices__add(notices, "this shows '%s'%s and leaves out %s; -e chooses another",
			     chosen->name, is_exact ? "" : ", the first event with samples,",
			     text__c_string(&others));
	profile_event__explain(chosen, notices);
	return true;
}
