#include "util/replay/event_aliases.h"

/* Returns the length of "cpu_core/" or the like, where a hybrid machine's PMU leads the name. */
static size_t hybrid_prefix(const struct env *env, const char *name, u32 *pmu)
{
	size_t length = strcspn(name, "/");

	array_for_each(hybrid, env->hybrid_pmus) {
		if (name[length] && strlen(hybrid->name) == length &&
		    !memcmp(name, hybrid->name, length)) {
			*pmu = 1 + (hybrid - env->hybrid_pmus);
			return length + 1;
		}
	}
	return 0;
}

u32 evsel__counted_name(const struct evsel *evsel, const struct env *env, struct text *out)
{
	u32 pmu = 0;
	size_t prefix = hybrid_prefix(env, evsel->name, &pmu);
	const char *name = evsel->name + prefix;
	size_t length = strcspn(name, prefix ? ":/" : ":");
	const char *modifiers = name + length;

	if (evsel->attr.type == EVENT_TRACEPOINT || modifiers[strspn(modifiers, ":/ukhpPHGSDI")]) {
		text__string(out, name);
		return pmu;
	}
	text__append(out, name, length);
	for (; *modifiers; modifiers++) {
		if (!strchr("ukhG", *modifiers))
			continue;
		text__repeat(out, ':', out->length == length);
		text__char(out, *modifiers);
	}
	return pmu;
}

/* Whether `name` is `start`, or that and then modifiers or terms. */
static bool extends(const char *name, const char *start)
{
	size_t length = strlen(start);

	return !strncmp(name, start, length) &&
	       (strchr(":/,", name[length]) || (length && start[length - 1] == '/'));
}

static bool has_event(const struct evlist *evlist, const char *name)
{
	array_for_each(evsel, evlist->evsels)
		if (!strcmp((*evsel)->name, name))
			return true;
	return false;
}

static bool has_alias(const struct evsel *evsel, const struct env *env, const char *name)
{
	const char *colon = strchr(evsel->name, ':');
	AUTO_TEXT struct text counted = { 0 };

	if (evsel->attr.type == EVENT_TRACEPOINT)
		return colon && !strcmp(colon + 1, name);
	evsel__counted_name(evsel, env, &counted);
	return extends(evsel->name, name) || extends(text__c_string(&counted), name);
}

bool evsel__answers_to(const struct evsel *evsel, const struct session *session, const char *name)
{
	return !strcmp(evsel->name, name) ||
	       (has_alias(evsel, &session->env, name) && !has_event(&session->evlist, name));
}
