#include "util/print/evlist_text.h"

#include "util/base/escape.h"
#include "util/print/attr_text.h"
#include "util/trace/trace.h"

void evlist_text__group(const struct evlist *evlist, const struct evsel *leader, struct text *out)
{
	escape__terminal_string(out, leader->group_name ?: "");
	for (u32 i = 0; i < leader->group_size; i++) {
		text__char(out, i ? ',' : '{');
		escape__terminal_string(out, evlist->evsels[leader->index + i]->name);
	}
	text__char(out, '}');
}

/* Returns how many names it wrote. */
static size_t put_field_names(const struct evsel *evsel, const char *lead,
			      void (*escape)(struct text *out, const char *name), struct text *out)
{
	size_t count = 0, written = 0;
	const struct trace_field *fields =
		evsel->trace_event ? trace_event__fields(evsel->trace_event, &count) : NULL;

	for (size_t i = 0; i < count; i++) {
		if (fields[i].is_common)
			continue;
		text__string(out, written++ ? "," : lead);
		escape(out, fields[i].name);
	}
	return written;
}

static void put_event(const struct evsel *evsel, const struct env *env,
		      const struct evlist_details *details, struct text *out)
{
	escape__terminal_string(out, evsel->name);
	if (details->verbose)
		attr_text__all(evsel, env, ':', ": ", out);
	else if (details->frequency)
		text__printf(out, ": sample_%s=%" PRIu64,
			     evsel->attr.flags & ATTR_FREQ ? "freq" : "period",
			     evsel->attr.sample_period);
	if (!details->trace_fields)
		return;
	text__char(out, details->verbose || details->frequency ? ',' : ':');
	if (evsel->attr.type != EVENT_TRACEPOINT)
		text__string(out, " (not a tracepoint)");
	else if (!put_field_names(evsel, " trace_fields: ", escape__terminal_string, out))
		text__string(out, " (no trace field)");
}

void evlist_text__list(const struct evlist *evlist, const struct env *env,
		       const struct evlist_details *details, struct text *out)
{
	bool has_tracepoints = false, has_groups = false;

	array_for_each(entry, evlist->evsels) {
		const struct evsel *evsel = *entry;

		has_tracepoints |= evsel->attr.type == EVENT_TRACEPOINT;
		has_groups |= evsel->leader != evsel;
		if (!details->groups)
			put_event(evsel, env, details, out);
		else if (evsel->group_size > 1)
			evlist_text__group(evlist, evsel, out);
		else if (evsel->leader == evsel)
			escape__terminal_string(out, evsel->name);
		else
			continue;
		text__char(out, '\n');
	}
	if (has_tracepoints && !details->trace_fields)
		text__string(
			out,
			"# Tip: use 'perf evlist --trace-fields' to show fields for tracepoint events\n");
	if (has_groups && !details->groups)
		text__string(out, "# Tip: use 'perf evlist -g' to show group information\n");
}

static void put_json_field(const struct evsel *evsel, const struct env *env,
			   const struct attr_field *field, struct text *out)
{
	bool is_frequency = field->offset == offsetof(struct attr, sample_period) &&
			    evsel->attr.flags & ATTR_FREQ;
	u64 value = attr__get(&evsel->attr, field);
	AUTO_TEXT struct text words = { 0 };

	text__printf(out, "%s\"%s\":", field == attr_fields ? "" : ",",
		     is_frequency ? "sample_freq" : field->name);
	if (attr_text__bits(field, value, "\",\"", &words))
		text__printf(out, "[\"%s\"]", text__c_string(&words));
	else if (field->style == ATTR_HEX || field->style == ATTR_CONFIG)
		text__printf(out, "\"0x%" PRIx64 "\"", value);
	else if (field->style == ATTR_TYPE)
		text__decimal(out, value, 0);
	else
		attr_text__value(evsel, env, field, out);
	words.length = 0;
	attr_text__label(evsel, env, field, &words);
	if (words.length) {
		text__printf(out, ",\"%s_name\":", field->name);
		escape__json(out, words.data, words.length);
	}
}

static void put_json_event(const struct evsel *evsel, const struct env *env, struct text *out)
{
	AUTO_TEXT struct text future = { 0 };

	text__string(out, "{\"name\":");
	escape__json_string(out, evsel->name);
	text__string(out, ",\"ids\":[");
	array_for_each(id, evsel->ids)
		text__printf(out, "%s%" PRIu64, id == evsel->ids ? "" : ",", *id);
	text__char(out, ']');
	if (evsel->leader->group_size > 1)
		text__printf(out, ",\"group_leader\":%u", evsel->leader->index);
	if (put_field_names(evsel, ",\"trace_fields\":[", escape__json_string, out))
		text__char(out, ']');
	text__string(out, ",\"attr\":{");
	for (const struct attr_field *field = attr_fields; field->name; field++)
		if (attr_text__is_shown(&evsel->attr, field))
			put_json_field(evsel, env, field, out);
	if (attr_text__future(&evsel->attr, &future))
		text__printf(out, ",\"unknown_bytes\":\"%s\"", text__c_string(&future));
	text__string(out, "}}");
}

void evlist_text__json(const struct evlist *evlist, const struct env *env, struct text *out)
{
	array_for_each(evsel, evlist->evsels) {
		text__string(out, evsel == evlist->evsels ? "[\n" : ",\n");
		put_json_event(*evsel, env, out);
	}
	text__string(out, "\n]\n");
}
