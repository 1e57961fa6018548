#include "util/print/fields.h"

#include "util/base/spelling.h"
#include "util/print/attr_text.h"

#define WEIGHTS (SAMPLE_WEIGHT | SAMPLE_WEIGHT_STRUCT)

static const struct field {
	const char *name;
	u64 bit;
	u64 needs;	    /* one of these sample bits, if any */
	const char *option; /* of perf record, that records it */
} known_fields[] = {
	{ "comm", SHOW_COMM, 0, NULL },
	{ "pid", SHOW_PID, SAMPLE_TID, NULL },
	{ "tid", SHOW_TID, SAMPLE_TID, NULL },
	{ "cpu", SHOW_CPU, SAMPLE_CPU, "--sample-cpu" },
	{ "misc", SHOW_MISC, 0, NULL },
	{ "tod", SHOW_TOD, 0, NULL },
	{ "time", SHOW_TIME, SAMPLE_TIME, "-T" },
	{ "period", SHOW_PERIOD, 0, NULL },
	{ "event", SHOW_EVENT, 0, NULL },
	{ "trace", SHOW_TRACE, 0, NULL },
	{ "addr", SHOW_ADDR, SAMPLE_ADDR, "-d" },
	{ "data_src", SHOW_DATA_SRC, SAMPLE_DATA_SRC, "-d" },
	{ "weight", SHOW_WEIGHT, WEIGHTS, "-W" },
	{ "ins_lat", SHOW_INS_LAT, SAMPLE_WEIGHT_STRUCT, "-W" },
	{ "retire_lat", SHOW_RETIRE_LAT, SAMPLE_WEIGHT_STRUCT, "-W" },
	{ "cgroup", SHOW_CGROUP, SAMPLE_CGROUP, "--all-cgroups" },
	{ "ip", SHOW_IP, SAMPLE_IP, NULL },
	{ "sym", SHOW_SYM, SAMPLE_IP | SAMPLE_ADDR, NULL },
	{ "symoff", SHOW_SYMOFF, 0, NULL },
	{ "dso", SHOW_DSO, SAMPLE_IP | SAMPLE_ADDR, NULL },
	{ "dsoff", SHOW_DSOFF, 0, NULL },
	{ "srcline", SHOW_SRCLINE, 0, NULL },
	{ "iregs", SHOW_IREGS, SAMPLE_REGS_INTR, "-I" },
	{ "uregs", SHOW_UREGS, SAMPLE_REGS_USER, "--user-regs" },
	{ "brstack", SHOW_BRSTACK, 0, NULL },
	{ "brstacksym", SHOW_BRSTACKSYM, 0, NULL },
	{ "brstackoff", SHOW_BRSTACKOFF, 0, NULL },
	{ "brcntr", SHOW_BRCNTR, 0, NULL },
	{ "bpf-output", SHOW_BPF_OUTPUT, 0, NULL },
	{ "phys_addr", SHOW_PHYS_ADDR, SAMPLE_PHYS_ADDR, "--phys-data" },
	{ "data_page_size", SHOW_DATA_PAGE_SIZE, SAMPLE_DATA_PAGE_SIZE, "--data-page-size" },
	{ "code_page_size", SHOW_CODE_PAGE_SIZE, SAMPLE_CODE_PAGE_SIZE, "--code-page-size" },
};

/* Removing one of these asks for nothing, so that is no error. */
static const char *const perf_only_fields[] = {
	"brstackdisasm", "brstackinsn", "brstackinsnlen", "callindent", "disasm",  "flags", "insn",
	"insnlen",	 "ipc",		"machine_pid",	  "metric",	"srccode", "synth", "vcpu",
};

#define HEAD (SHOW_COMM | SHOW_TID | SHOW_CPU | SHOW_TIME | SHOW_EVENT)
#define PLACE (SHOW_IP | SHOW_SYM | SHOW_SYMOFF | SHOW_DSO)
#define USUAL (HEAD | SHOW_PERIOD | PLACE)
#define MEMORY                                                                      \
	(SHOW_ADDR | SHOW_DATA_SRC | SHOW_WEIGHT | SHOW_INS_LAT | SHOW_RETIRE_LAT | \
	 SHOW_PHYS_ADDR | SHOW_DATA_PAGE_SIZE | SHOW_CODE_PAGE_SIZE)

static const struct {
	const char *prefix;
	u64 defaults;
} kinds[KIND_COUNT] = {
	[EVENT_HARDWARE] = { "hw", USUAL },
	[EVENT_SOFTWARE] = { "sw", USUAL | SHOW_BPF_OUTPUT },
	[EVENT_TRACEPOINT] = { "trace", HEAD | SHOW_TRACE },
	[EVENT_HW_CACHE] = { NULL, USUAL },
	[EVENT_RAW] = { "raw", USUAL | MEMORY },
	[EVENT_BREAKPOINT] = { "break", USUAL },
	[KIND_SYNTHESIZED] = { "synth", HEAD | PLACE },
	[KIND_OTHER] = { NULL, USUAL },
};

static bool find_field(const char *name, bool is_removed, u64 *bit, struct error *error)
{
	struct spelling spelling = { .typed = name };

	*bit = 0;
	for (size_t i = 0; i < ARRAY_SIZE(known_fields); i++) {
		spelling__consider(&spelling, known_fields[i].name);
		if (!strcmp(name, known_fields[i].name))
			*bit = known_fields[i].bit;
	}
	for (size_t i = 0; i < ARRAY_SIZE(perf_only_fields); i++)
		if (!strcmp(name, perf_only_fields[i]))
			return is_removed ||
			       error__set(error, "perfdig does not have perf's field '%s'", name);
	if (!*bit && spelling.closest)
		return error__set(error, "'%s' is not a field; did you mean '%s'?", name,
				  spelling.closest);
	return *bit || error__set(error, "'%s' is not a field", name);
}

static bool parse_list(char *list, struct kind_fields *change, struct error *error)
{
	char *rest;

	change->replaces_defaults = *list != '+' && *list != '-';
	for (char *name = strtok_r(list, ", ", &rest); name; name = strtok_r(NULL, ", ", &rest)) {
		bool is_removed = *name == '-', has_sign = is_removed || *name == '+';
		u64 bit;

		if (has_sign == change->replaces_defaults)
			return error__set(
				error, "give either fields, or changes with + and -, in one list");
		if (!find_field(name + has_sign, is_removed, &bit, error))
			return false;
		*(is_removed ? &change->removed : &change->added) |= bit;
		*(is_removed ? &change->added : &change->removed) &= ~bit;
	}
	return true;
}

static void apply_change(struct kind_fields *fields, const struct kind_fields *change,
			 bool has_prefix)
{
	if (change->replaces_defaults)
		*fields = (struct kind_fields){ .replaces_defaults = true };
	fields->is_edited = true;
	fields->added = (fields->added & ~change->removed) | change->added;
	fields->removed = (fields->removed & ~change->added) | change->removed;
	fields->demanded = (fields->demanded & ~change->removed) | (has_prefix ? 0 : change->added);
}

bool field_choice__parse(struct field_choice *choice, const char *argument, struct error *error)
{
	AUTO_FREE char *prefix = xstrdup(argument);
	char *colon = strchr(prefix, ':');
	struct kind_fields change = { 0 };
	bool applied = false;

	if (!*argument)
		return error__set(error, "the list is empty");
	if (colon)
		*colon = '\0';
	if (!parse_list(colon ? colon + 1 : prefix, &change, error))
		return false;
	for (size_t kind = 0; kind < KIND_COUNT; kind++) {
		if (colon && (!kinds[kind].prefix || strcmp(prefix, kinds[kind].prefix)))
			continue;
		apply_change(&choice->kinds[kind], &change, colon);
		applied = true;
	}
	return applied ||
	       error__set(error, "'%s' is not one of hw, sw, trace, raw, break and synth", prefix);
}

static unsigned int kind_of(const struct session *session, const struct evsel *evsel)
{
	u32 type = evsel->attr.type;

	if (type < EVENT_FIXED_END)
		return type;
	if (type == EVENT_SYNTHESIZED)
		return KIND_SYNTHESIZED;
	return env__is_core_pmu(&session->env, type) ? EVENT_RAW : KIND_OTHER;
}

const struct kind_fields *field_choice__for(const struct field_choice *choice,
					    const struct session *session,
					    const struct evsel *evsel)
{
	return &choice->kinds[kind_of(session, evsel)];
}

/* perf2bolt tells this failure from others by perf's words, so they stay. */
static bool refuse_field(const struct evsel *evsel, const struct field *field, struct error *error)
{
	AUTO_TEXT struct text bits = { 0 };

	attr_text__bits(&(struct attr_field){ .style = ATTR_SAMPLE_TYPE },
			field->needs & -field->needs, "", &bits);
	return error__set(
		error,
		"Samples for '%s' event do not have %s attribute set. Cannot print '%s' field.%s%s",
		evsel->name, text__c_string(&bits), field->name,
		field->option ? " Record with " : "", field->option ?: "");
}

/* Drops the fields that the event has not recorded. */
static bool keep_recorded(const struct session *session, const struct evsel *evsel, u64 demanded,
			  u64 *fields, struct error *error)
{
	/* What a decoder would add to a hardware trace's samples may be asked for. */
	u64 tolerated = env__has(&session->env, FEATURE_AUXTRACE)
				? SHOW_CPU | SHOW_ADDR | SHOW_DATA_SRC | SHOW_WEIGHT | SHOW_IREGS |
					  SHOW_PHYS_ADDR
				: 0;

	for (const struct field *field = known_fields;
	     field < known_fields + ARRAY_SIZE(known_fields); field++) {
		if (!(*fields & field->bit) || !field->needs || evsel__has(evsel, field->needs) ||
		    demanded & tolerated & field->bit)
			continue;
		if (demanded & field->bit)
			return refuse_field(evsel, field, error);
		*fields &= ~field->bit;
	}
	return true;
}

static bool check_needs(const struct session *session, u64 fields, u64 demanded,
			struct error *error)
{
	bool has_branch_counters = false;

	array_for_each(evsel, session->evlist.evsels)
		has_branch_counters |= !!((*evsel)->attr.branch_sample_type & BRANCH_COUNTERS);
	if (demanded & SHOW_SYMOFF && !(fields & SHOW_SYM))
		return error__set(error, "the field 'symoff' needs 'sym' too");
	if (fields & SHOW_SRCLINE && !(fields & SHOW_IP))
		return error__set(error, "the field 'srcline' needs 'ip' too");
	if (fields & SHOW_TOD && !session->env.clock.known)
		return error__set(
			error,
			"cannot print the field 'tod' without a reference time; record with -k");
	if (fields & SHOW_BRCNTR && !has_branch_counters)
		return error__set(
			error,
			"cannot print the field 'brcntr' without branch counters; record with -j any,counter");
	return true;
}

static bool settle(const struct field_choice *choice, const struct session *session,
		   unsigned int kind, bool with_stacks, u64 *fields, struct error *error)
{
	const struct kind_fields *chosen = &choice->kinds[kind];
	const struct evsel *first = NULL;
	bool is_pipe = session->source.header.is_pipe, shows_stacks = false;

	*fields = (chosen->replaces_defaults ? 0 : kinds[kind].defaults) | chosen->added;

	array_for_each(evsel, session->evlist.evsels) {
		if (kind_of(session, *evsel) != kind ||
		    evsel__is(*evsel, EVENT_SOFTWARE, SOFTWARE_DUMMY))
			continue;
		first = first ?: *evsel;
		shows_stacks |= with_stacks && evsel__has_stacks(*evsel);
	}
	if (shows_stacks && !chosen->replaces_defaults)
		*fields |= is_pipe ? SHOW_IP : PLACE;
	/* In a pipe, perf names the frames unasked, and shows a tracepoint's without their dso. */
	if (shows_stacks && is_pipe && *fields & SHOW_IP)
		*fields |= SHOW_SYM;
	*fields &= ~chosen->removed;
	if (*fields & SHOW_DSOFF)
		*fields |= SHOW_DSO;
	if (kind != EVENT_TRACEPOINT)
		*fields &= ~SHOW_TRACE;
	/* A tracepoint without a stack shows no place unless asked, and then has no line for it. */
	else if (!(*fields & SHOW_IP) && !chosen->replaces_defaults)
		*fields &= ~SHOW_SRCLINE;
	return !first || (keep_recorded(session, first, chosen->demanded, fields, error) &&
			  check_needs(session, *fields,
				      chosen->replaces_defaults ? chosen->demanded : 0, error));
}

bool shown_fields__of(struct shown_fields *shown, const struct field_choice *choice,
		      const struct session *session, const struct evsel *evsel, bool with_stacks,
		      u64 *fields, struct error *error)
{
	unsigned int kind = kind_of(session, evsel);

	if (!shown->is_settled[kind] &&
	    !settle(choice, session, kind, with_stacks, &shown->by_kind[kind], error))
		return error__prefix(error, "%s", session->name);
	shown->is_settled[kind] = true;
	*fields = shown->by_kind[kind];
	return true;
}
