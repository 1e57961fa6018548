#include "util/profile/call_graph.h"

#include <ctype.h>

#include "util/base/escape.h"
#include "util/profile/columns.h"

#define MARGIN "            "
#define INDENT "          "

/* Where a row's chain starts in one of the stacks. */
struct graph_start {
	u32 stack, position;
};

struct printer {
	const struct call_graphs *graphs;
	const struct call_tree *tree;
	u64 total;
	struct text margin, *out;
};

bool percent__parse(const char *text, double *percent, struct error *error)
{
	char *end;

	*percent = strtod(text, &end);
	return (end > text && !end[*end == '%'] && *percent >= 0 && *percent <= 100) ||
	       error__set(error, "'%s' is not a percentage from 0 to 100", text);
}

/* The index of the first word that starts with `typed`, or -1. */
static int find_word(const char *typed, const char *const *words)
{
	for (int i = 0; words[i]; i++)
		if (!strncmp(words[i], typed, strlen(typed)))
			return i;
	return -1;
}

#define FIND_WORD(typed, ...) find_word(typed, (const char *const[]){ __VA_ARGS__, NULL })

static bool parse_word(struct graph_options *options, const char *word, struct error *error)
{
	int style = FIND_WORD(word, "graph", "flat", "folded", "none");
	int order = FIND_WORD(word, "caller", "callee");
	int key = FIND_WORD(word, "function", "address", "srcline");
	int value = FIND_WORD(word, "percent", "period", "count");

	if (style >= 0)
		options->style = style;
	else if (order >= 0)
		options->order = ORDER_CALLER + order;
	else if (key >= 0)
		options->by_address = key;
	else if (value >= 0)
		options->value = value;
	else
		return error__set(
			error, "perfdig has no '%s'; the styles are graph, flat, folded and none",
			word);
	return true;
}

bool graph_options__parse(struct graph_options *options, const char *list, struct error *error)
{
	AUTO_FREE char *words = xstrdup(list);
	bool has_threshold = false;
	char *rest, *end;

	for (char *word = strtok_r(words, ", ", &rest); word; word = strtok_r(NULL, ", ", &rest)) {
		if (!isdigit((u8)*word) && *word != '.') {
			if (!parse_word(options, word, error))
				return false;
		} else if (!has_threshold) {
			if (!percent__parse(word, &options->least_percent, error))
				return false;
			has_threshold = true;
		} else {
			options->most_branches = strtoull(word, &end, 10);
			if (*end)
				return error__set(error, "'%s' is not a number of branches", word);
		}
	}
	return true;
}

static void put_address(struct text *out, u64 address)
{
	text__string(out, address ? "0x" : "");
	text__hex(out, address, 0);
}

static u32 name_frame(struct call_graphs *graphs, const struct profile_frame *frame)
{
	const struct catalog *catalog = &graphs->rows->profile->catalog;
	struct text *draft = &graphs->names.draft;

	if (frame->name)
		escape__terminal_string(draft, catalog__string(catalog, frame->name));
	else
		put_address(draft, frame->start);
	if (frame->name && graphs->options->by_address) {
		AUTO_TEXT struct text line = { 0 };

		if (frame->file)
			frame__source_line(catalog, frame, graphs->rows->keys.full_source_paths,
					   &line);
		else
			text__printf(&line, "+%" PRIu64, frame->offset - frame->start);
		text__char(draft, ' ');
		escape__terminal(draft, line.data, line.length);
	}
	text__string(draft, frame->is_inlined ? " (inlined)" : "");
	return labels__add(&graphs->names);
}

static u32 label_of(struct call_graphs *graphs, u32 frame)
{
	u32 *known = &graphs->name_of_frame[frame];

	*known = *known
			 ?: 1 + name_frame(graphs,
					   catalog__frame(&graphs->rows->profile->catalog, frame));
	return *known - 1;
}

static u64 total_of(const struct call_graphs *graphs, const struct row *row)
{
	return graphs->rows->profile->events[row->task->owner.event].weight;
}

static u64 least_weight(const struct call_graphs *graphs, const struct row *row)
{
	double least = total_of(graphs, row) * (graphs->options->least_percent / 100);

	return least < 0x1p64 ? (u64)least : UINT64_MAX;
}

static void add_stack(struct call_graphs *graphs, const struct rows *rows,
		      const struct profile_stack *stack, const bool *has_graph)
{
	bool is_needed = false;

	array_for_each(hit, rows->hits) {
		if (!has_graph[hit->row])
			continue;
		arrput(graphs->starts[hit->row],
		       ((struct graph_start){ arrlenu(graphs->stacks), hit->position }));
		is_needed = true;
	}
	if (!is_needed)
		return;

	size_t length = arrlenu(rows->frames);
	u32 *labels = arena__alloc(&graphs->arena, length * sizeof(u32));

	for (size_t i = 0; i < length; i++)
		labels[i] = label_of(graphs, rows->frames[i]);
	arrput(graphs->stacks, ((struct path){ labels, length, .weight = stack->totals.weight,
					       .other = stack->totals.samples }));
}

void call_graphs__init(struct call_graphs *graphs, const struct graph_options *options,
		       struct rows *rows, const bool *is_shown)
{
	const struct profile *profile = rows->profile;
	size_t frame_count = arrlenu(profile->catalog.frames);
	AUTO_FREE bool *has_graph = xcalloc(arrlenu(rows->all) + 1, sizeof(bool));

	*graphs = (struct call_graphs){
		.options = options,
		.rows = rows,
		.name_of_frame = xcalloc(frame_count + 1, sizeof(u32)),
		.starts = xcalloc(arrlenu(rows->all) + 1, sizeof(*graphs->starts)),
	};
	if (options->style == GRAPH_NONE)
		return;
	for (size_t i = 0; i < arrlenu(rows->all); i++)
		has_graph[i] = is_shown[i] &&
			       profile->events[rows->all[i].task->owner.event].has_stacks &&
			       rows->all[i].children_weight >= least_weight(graphs, &rows->all[i]);
	for (size_t i = 0; i < profile__stack_count(profile); i++) {
		const struct profile_stack *stack = rows__visit(rows, i);

		if (stack)
			add_stack(graphs, rows, stack, has_graph);
	}
	labels__sort(&graphs->names);
	array_for_each(path, graphs->stacks)
		labels__rank(&graphs->names, (u32 *)path->labels, path->length);
}

void call_graphs__release(struct call_graphs *graphs)
{
	for (size_t i = 0; i < arrlenu(graphs->rows->all); i++)
		arrfree(graphs->starts[i]);
	free(graphs->starts);
	free(graphs->name_of_frame);
	arrfree(graphs->stacks);
	labels__release(&graphs->names);
	arena__release(&graphs->arena);
}

static void put_value(const struct printer *printer, u64 weight, u64 samples)
{
	const struct graph_options *options = printer->graphs->options;

	if (options->value == VALUE_PERCENT)
		text__printf(printer->out, "%.2f%%", percent_of(weight, printer->total));
	else
		text__decimal(printer->out, options->value == VALUE_PERIOD ? weight : samples, 0);
}

static void put_margin(const struct printer *printer, const char *more)
{
	text__append(printer->out, printer->margin.data, printer->margin.length);
	text__string(printer->out, more);
}

/* The first name goes on the line that is open, and the others under the margin. */
static void put_names(const struct printer *printer, const u32 *labels, u32 start, u32 end)
{
	for (u32 at = start; at < end; at++) {
		if (at > start)
			put_margin(printer, "");
		labels__print(&printer->graphs->names, labels[at], printer->out);
		text__char(printer->out, '\n');
	}
}

/* Forking n levels deep takes n * n / 2 frames of input, which bounds the recursion. */
static void put_branches(struct printer *printer, size_t parent)
{
	const struct call_node *nodes = printer->tree->nodes;
	size_t margin = printer->margin.length;
	u64 printed = 0;

	call_tree_for_each_child(child, printer->tree, parent)
	{
		const struct call_node *node = &nodes[child];
		bool is_last = node->next == nodes[parent].next ||
			       ++printed == printer->graphs->options->most_branches;

		put_margin(printer, "|" INDENT "\n");
		put_margin(printer, is_last ? " --" : "|--");
		put_value(printer, node->weight, node->other);
		text__string(printer->out, "--");
		text__string(&printer->margin, is_last ? " " INDENT : "|" INDENT);
		put_names(printer, node->paths->labels, node->start, node->end);
		put_branches(printer, child);
		printer->margin.length = margin;
		if (is_last)
			break;
	}
}

static void put_tree(struct printer *printer, const char *omitted_name)
{
	const struct call_node *root = printer->tree->nodes;
	size_t before = printer->out->length;
	u32 start =
		root->end && omitted_name &&
		!strcmp(printer->graphs->names.sorted[root->paths->labels[0]]->key, omitted_name);

	text__string(&printer->margin, MARGIN);
	if (start < root->end) {
		put_margin(printer, "|\n");
		put_margin(printer, "---");
		text__string(&printer->margin, "   ");
		put_names(printer, root->paths->labels, start, root->end);
	}
	put_branches(printer, 0);
	text__repeat(printer->out, '\n', printer->out->length > before);
}

static int heaviest_first(const void *a, const void *b)
{
	const struct path *left = a, *right = b;

	return COMPARE(right->weight, left->weight) ?: COMPARE(left->tag, right->tag);
}

static void put_chain(struct printer *printer, const struct path *chain)
{
	struct text *out = printer->out;

	if (printer->graphs->options->style == GRAPH_FLAT) {
		text__string(out, " " INDENT);
		put_value(printer, chain->weight, chain->other);
		text__char(out, '\n');
		put_margin(printer, "");
		put_names(printer, chain->labels, 0, chain->length);
	} else {
		put_value(printer, chain->weight, chain->other);
		for (u32 at = 0; at < chain->length; at++) {
			text__char(out, at ? ';' : ' ');

			size_t start = out->length;

			labels__print(&printer->graphs->names, chain->labels[at], out);
			replace_in_text(out, start, ';', ':');
		}
	}
	text__char(out, '\n');
}

static void put_chains(struct printer *printer)
{
	const struct call_tree *tree = printer->tree;
	u64 most = printer->graphs->options->most_branches ?: UINT64_MAX;
	struct path *chains = NULL;

	text__string(&printer->margin, MARGIN "    ");
	array_for_each(node, tree->nodes) {
		struct path own = call_node__own(node);

		if (node->ending && own.weight >= tree->least_weight)
			arrput(chains,
			       ((struct path){ node->paths->labels, node->end, node - tree->nodes,
					       own.weight, own.other }));
	}
	array_sort(chains, heaviest_first);
	for (size_t i = 0; i < MIN(arrlenu(chains), most); i++)
		put_chain(printer, &chains[i]);
	arrfree(chains);
}

void call_graphs__print(const struct call_graphs *graphs, u32 row, bool omits_own_name,
			struct call_tree *tree, struct text *out)
{
	const struct row *subject = &graphs->rows->all[row];
	const struct graph_start *starts = graphs->starts[row];
	struct printer printer = { graphs, tree, total_of(graphs, subject), .out = out };

	if (!starts)
		return;

	AUTO_FREE struct path *paths = xmalloc(arrlenu(starts) * sizeof(*paths));

	for (size_t i = 0; i < arrlenu(starts); i++) {
		paths[i] = graphs->stacks[starts[i].stack];
		paths[i].labels += starts[i].position;
		paths[i].length -= starts[i].position;
	}
	tree->label_count = labels__count(&graphs->names);
	tree->least_weight = least_weight(graphs, subject);
	tree->heaviest_first = true;
	call_tree__build(tree, paths, arrlenu(starts));
	if (graphs->options->style != GRAPH_TREE)
		put_chains(&printer);
	else
		put_tree(&printer, omits_own_name ? catalog__string(&graphs->rows->profile->catalog,
								    subject->place->name)
						  : NULL);
	text__release(&printer.margin);
}
