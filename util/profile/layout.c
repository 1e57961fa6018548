#include "util/profile/layout.h"

#include "util/base/escape.h"

/* A list that starts with + adds to the defaults. */
static bool replaces_defaults(const char *list)
{
	return list && *list != '+';
}

static bool add_list(const struct column ***columns, const char *list, bool as_sort_keys,
		     struct error *error)
{
	return !list || columns__parse(columns, list + (*list == '+'), as_sort_keys, error);
}

bool report_options__check(const struct report_options *options, struct error *error)
{
	const struct column **columns = NULL;
	bool ok = (add_list(&columns, options->sort_keys, true, error) ||
		   error__prefix(error, "--sort")) &&
		  (add_list(&columns, options->fields, false, error) ||
		   error__prefix(error, "--fields"));

	if (ok && !columns && (options->sort_keys || options->fields))
		ok = error__set(error, "the list of keys is empty");
	arrfree(columns);
	return ok;
}

static bool has_only_tracepoints(const struct evlist *evlist)
{
	array_for_each(evsel, evlist->evsels)
		if ((*evsel)->attr.type != EVENT_TRACEPOINT || !evsel__has(*evsel, SAMPLE_RAW))
			return false;
	return evlist->evsels;
}

static bool has_stacks(const struct evlist *evlist)
{
	array_for_each(evsel, evlist->evsels)
		if (evsel__has_stacks(*evsel))
			return true;
	return false;
}

static bool choose_columns(struct layout *layout, const struct report_options *options,
			   const struct evlist *evlist, struct error *error)
{
	bool adds_overhead = !replaces_defaults(options->fields);
	bool adds_keys =
		options->sort_keys ? !replaces_defaults(options->sort_keys) : adds_overhead;
	const char *overhead =
		options->children && layout->has_stacks ? "overhead_children,overhead" : "overhead";
	const char *keys = has_only_tracepoints(evlist) && !options->profile.off_cpu
				   ? "trace"
				   : "comm,dso,symbol";

	if (!add_list(&layout->order, adds_overhead ? overhead : NULL, true, error) ||
	    !add_list(&layout->order, adds_keys ? keys : NULL, true, error) ||
	    !add_list(&layout->order, options->sort_keys, true, error) ||
	    !add_list(&layout->shown, adds_overhead ? overhead : NULL, false, error) ||
	    !add_list(&layout->shown, adds_overhead ? NULL : options->fields, false, error) ||
	    !add_list(&layout->shown, options->shows_samples ? "sample" : NULL, false, error) ||
	    !add_list(&layout->shown, options->shows_period ? "period" : NULL, false, error) ||
	    !add_list(&layout->shown, options->fields, false, error))
		return false;
	array_for_each(column, layout->order)
		columns__add(&layout->shown, *column);
	array_for_each(column, layout->shown)
		columns__add(&layout->order, *column);
	layout->has_children = columns__have(layout->shown, COLUMN_CHILDREN);
	return true;
}

static void omit_if_constant(struct layout *layout, enum column_kind kind,
			     const struct selection *selection)
{
	size_t keys = 0, at = SIZE_MAX;

	for (size_t i = 0; i < arrlenu(layout->shown); i++) {
		keys += layout->shown[i]->kind >= COLUMN_COMM;
		at = layout->shown[i]->kind == kind ? i : at;
	}
	if (arrlenu(selection->names.entries) != 1 || at == SIZE_MAX || keys == 1)
		return;
	text__printf(&layout->omitted, "# %s: ", layout->shown[at]->name);
	escape__terminal_string(&layout->omitted, selection->names.entries[0]->key);
	text__char(&layout->omitted, '\n');
	arrdel(layout->shown, at);
}

bool layout__init(struct layout *layout, const struct report_options *options,
		  const struct session *session, struct error *error)
{
	*layout = (struct layout){ .has_stacks = has_stacks(&session->evlist) };
	if (!choose_columns(layout, options, &session->evlist, error))
		return false;
	if (columns__have(layout->shown, COLUMN_CPU) &&
	    !(evlist__sample_type(&session->evlist) & SAMPLE_CPU))
		return error__set(
			error,
			"%s: its samples do not say their CPU; record with --sample-cpu or -a",
			session->name);
	if (replaces_defaults(options->fields))
		return true;
	/* The callers of what a filter selects are in other binaries and functions. */
	if (!layout->has_children)
		omit_if_constant(layout, COLUMN_DSO, &options->filter->dsos);
	omit_if_constant(layout, COLUMN_COMM, &options->filter->comms);
	if (!layout->has_children)
		omit_if_constant(layout, COLUMN_SYMBOL, &options->filter->symbols);
	return true;
}

void layout__release(struct layout *layout)
{
	arrfree(layout->shown);
	arrfree(layout->order);
	text__release(&layout->omitted);
}
