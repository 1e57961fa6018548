#include "util/profile/flamegraph.h"

#include <math.h>

#include "util/base/escape.h"
#include "util/profile/named_tree.h"

#define MAX_DATA_BYTES (3 * MIB)
#define BYTES_PER_FRAME 24
#define MAX_DRAWN_FRAMES 2000
#define MAX_DRAWN_NAME 160
#define FINEST_SHARE_BITS 20
#define SHADES 4

/* In pixels. The plain drawing fits its labels to USUAL_WIDTH. */
#define USUAL_WIDTH 1200
#define SPACE_ABOVE 56
#define SPACE_BELOW 28
#define MARGIN 10
#define ROW_HEIGHT 16
#define CHARACTER_WIDTH 7.25

static const u8 script[] = {
#include "flamegraph.js.inc"
};

static const u8 style[] = {
#include "flamegraph.css.inc"
};

struct box {
	struct bytes name;
	u32 name_number, depth;
	char colour[3];
	u64 x, weight, base;
};

struct graph {
	const struct flamegraph_options *options;
	const struct profile_event *event;
	const char *unit;
	struct named_tree named;
	double base_scale;
	struct box *boxes;   /* array: callers before their callees */
	struct bytes *names; /* array of those that the boxes have */
	bool is_pruned;
	u64 least_drawn;
	u32 rows, height;
};

/* A label is a name and then its class, so that frames of two colours stay apart. */
static void add_class(struct text *name, enum name_class class)
{
	text__char(name, '\0');
	text__char(name, class);
}

static int heaviest_first(const void *a, const void *b, void *context)
{
	const struct call_node *nodes = context;

	return COMPARE(nodes[*(const u32 *)b].weight, nodes[*(const u32 *)a].weight);
}

/* The least weight that fits the limit, though never so high that a tenth of the graph is lost. */
static u64 least_kept(const struct named_tree *named)
{
	struct call_node *nodes = named->tree.nodes;
	size_t count = arrlenu(nodes), bytes = 0;
	AUTO_FREE u32 *order = xcalloc(count, sizeof(u32));
	AUTO_FREE bool *is_paid = xcalloc(labels__count(&named->names), sizeof(bool));

	for (size_t i = 0; i < count; i++)
		order[i] = i;
	qsort_r(order, count, sizeof(u32), heaviest_first, nodes);
	for (size_t i = 0; i < count; i++) {
		const struct call_node *node = &nodes[order[i]];

		for (u32 at = node->start; at < node->end; at++) {
			u32 label = node->paths->labels[at];

			bytes += BYTES_PER_FRAME +
				 (is_paid[label] ? 0 : labels__at(&named->names, label).size);
			is_paid[label] = true;
		}
		if (bytes > MAX_DATA_BYTES)
			return MIN(node->weight, nodes->weight / 10) + 1;
	}
	return 1;
}

static void paint(const struct graph *graph, struct box *box, enum name_class class)
{
	double change = ((double)box->weight - box->base) / MAX(box->weight, box->base);
	double size = fabs(change);

	if (!graph->options->compares) {
		box->colour[0] = class;
		box->colour[1] = '0' + hash_bytes(box->name.data, box->name.size) % SHADES;
	} else {
		box->colour[0] = size < 0.02 ? 'e' : change > 0 ? 'g' : 's';
		box->colour[1] = '0' + (size >= 0.1) + (size >= 0.25) + (size >= 0.5);
	}
}

static void add_box(struct graph *graph, const struct call_node *node, struct box box,
		    enum name_class class)
{
	box.weight = node->weight;
	box.base = graph->options->normalizes ? (u64)round(node->other * graph->base_scale)
					      : node->other;
	paint(graph, &box, class);
	arrput(graph->boxes, box);
}

static void make_boxes(struct graph *graph)
{
	const struct named_tree *named = &graph->named;
	const struct call_node *nodes = named->tree.nodes;
	AUTO_FREE u32 *numbers = xcalloc(labels__count(&named->names), sizeof(u32));
	AUTO_FREE u64 *next_x = xcalloc(arrlenu(nodes), sizeof(u64));
	u64 least = least_kept(named), shown = 0;

	arrput(graph->names, ((struct bytes){ (const u8 *)"all", strlen("all") }));
	add_box(graph, nodes, (struct box){ .name = graph->names[0] }, CLASS_TASK);
	for (size_t i = 0; i < arrlenu(nodes); i++) {
		const struct call_node *node = &nodes[i];

		if (node->weight < least)
			continue;
		if (i) {
			next_x[i] = next_x[node->parent];
			next_x[node->parent] += node->weight;
		}
		shown += call_node__own(node).weight;
		for (u32 at = node->start; at < node->end; at++) {
			u32 label = node->paths->labels[at];
			struct bytes name = labels__at(&named->names, label);
			enum name_class class = name.data[name.size - 1];

			name.size -= 2;
			if (!numbers[label]) {
				numbers[label] = arrlenu(graph->names);
				arrput(graph->names, name);
			}
			add_box(graph, node,
				(struct box){ name, numbers[label], at + 1, .x = next_x[i] },
				class);
		}
	}
	graph->is_pruned = shown < nodes->weight;
}

static int descending(const void *a, const void *b)
{
	return COMPARE(*(const u64 *)b, *(const u64 *)a);
}

static void choose_drawn(struct graph *graph)
{
	u64 total = graph->event->weight, *weights = NULL;

	graph->least_drawn = total / USUAL_WIDTH;
	array_for_each(box, graph->boxes) {
		if (box->weight < total / USUAL_WIDTH / 2)
			continue;
		graph->rows = MAX(graph->rows, box->depth + 1);
		arrput(weights, box->weight);
	}
	array_sort(weights, descending);
	if (arrlenu(weights) > MAX_DRAWN_FRAMES)
		graph->least_drawn =
			MAX(graph->least_drawn, MIN(weights[MAX_DRAWN_FRAMES], total / 10) + 1);
	graph->height = SPACE_ABOVE + graph->rows * ROW_HEIGHT + SPACE_BELOW;
	arrfree(weights);
}

static void put_string(struct text *out, const char *string)
{
	escape__xml(out, string, strlen(string));
}

static void put_amount(const struct graph *graph, u64 weight, struct text *out)
{
	static const char *const units[] = { "µs", "ms", "s" };
	double time = weight / 1e3;
	size_t unit = 0;

	if (graph->event->unit != UNIT_NANOSECONDS || weight < 1000) {
		text__printf(out, "%" PRIu64 " ", weight);
		put_string(out, graph->unit);
		return;
	}
	for (; time >= 1000 && unit + 1 < ARRAY_SIZE(units); unit++)
		time /= 1000;
	text__printf(out, "%.2f %s", time, units[unit]);
}

static void put_shortened(struct text *out, struct bytes name, size_t room)
{
	size_t size = name.size <= room ? name.size : room - 2;

	while (size && size < name.size && (name.data[size] & 0xc0) == 0x80)
		size--; /* to the start of a character */
	escape__xml(out, (const char *)name.data, size);
	text__string(out, size < name.size ? ".." : "");
}

static void put_box(const struct graph *graph, const struct box *box, struct text *out)
{
	double total = graph->event->weight, inset = (double)MARGIN / USUAL_WIDTH;
	double x = inset + box->x / total * (1 - 2 * inset);
	double width = box->weight / total * (1 - 2 * inset);
	double room = (width * USUAL_WIDTH - 4) / CHARACTER_WIDTH;
	u32 y = SPACE_ABOVE +
		(graph->options->reverse ? box->depth : graph->rows - 1 - box->depth) * ROW_HEIGHT;

	text__string(out, "<g><title>");
	put_shortened(out, box->name, MAX_DRAWN_NAME);
	text__string(out, " (");
	put_amount(graph, box->weight, out);
	text__printf(
		out,
		", %.2f%%)</title><rect x=\"%.3f%%\" y=\"%u\" width=\"%.3f%%\" height=\"%u\" class=\"%s\"/>",
		100 * (box->weight / total), 100 * x, y, 100 * width, ROW_HEIGHT - 1, box->colour);
	if (room >= 3) {
		text__printf(out, "<text x=\"%.3f%%\" dx=\"3\" y=\"%u.5\">", 100 * x, y + 11);
		put_shortened(out, box->name, (size_t)room);
		text__string(out, "</text>");
	}
	text__string(out, "</g>\n");
}

/* What the base spent in stacks that now have nothing, and so no width. */
static u64 vanished_weight(const struct call_tree *tree)
{
	u64 weight = 0;

	array_for_each(node, tree->nodes)
		if (!node->weight && tree->nodes[node->parent].weight)
			weight += node->other;
	return weight;
}

static void put_summary(const struct graph *graph, struct text *out)
{
	const struct profile_event *event = graph->event;

	text__printf(out, "<text id=\"title\" x=\"%d\" y=\"22\">", MARGIN);
	put_string(out, graph->options->title ?: event->name);
	text__printf(out, "</text>\n<text id=\"summary\" class=\"note\" x=\"%d\" y=\"42\">",
		     MARGIN);
	put_amount(graph, event->weight, out);
	if (event->unit != UNIT_SAMPLES)
		text__printf(out, " in %" PRIu64 " sample%s", event->samples,
			     plural(event->samples));
	if (graph->options->compares) {
		text__string(out, "; the base has ");
		put_amount(graph, event->base_weight, out);
		text__printf(out, ", %.2f%% of it in stacks that are gone",
			     100.0 * vanished_weight(&graph->named.tree) / event->base_weight);
	}
	text__string(out, "</text>\n<text class=\"note end\" x=\"100%\" dx=\"-10\" y=\"42\">");
	for (const char *key = graph->options->compares ? "g3grew\0s3shrank\0"
							: "u0user\0i1inlined\0k0kernel\0j0JIT\0";
	     *key; key += strlen(key) + 1)
		text__printf(out, "<tspan class=\"%.2s\"> ■</tspan> %s", key, key + 2);
	text__string(out, "</text>\n");
}

static void put_controls(struct text *out)
{
	text__string(
		out,
		"<svg id=\"controls\" class=\"hidden\" x=\"100%\" overflow=\"visible\">\n"
		"<text id=\"reset\" class=\"note end hidden\" x=\"-500\" y=\"22\">Reset zoom</text>\n"
		"<text id=\"matched\" class=\"note end\" x=\"-220\" y=\"22\"/>\n"
		"<foreignObject x=\"-210\" y=\"6\" width=\"200\" height=\"24\">"
		"<input xmlns=\"http://www.w3.org/1999/xhtml\" id=\"search\" placeholder=\"Search (text or regex)\"/>"
		"</foreignObject>\n</svg>\n");
}

/* The script keeps both in view, over the frames. */
static void put_header_and_footer(const struct graph *graph, struct text *out)
{
	text__printf(out,
		     "<g id=\"header\"><rect class=\"paper\" width=\"100%%\" height=\"%d\"/>\n",
		     SPACE_ABOVE - 4);
	put_summary(graph, out);
	put_controls(out);
	text__printf(
		out,
		"</g>\n<g id=\"footer\"><rect class=\"paper\" y=\"-%d\" width=\"100%%\" height=\"%d\"/>"
		"<text id=\"details\" x=\"%d\" y=\"-8\"/></g>\n",
		SPACE_BELOW - 4, SPACE_BELOW - 4, MARGIN);
}

static void put_data(const struct graph *graph, struct text *out)
{
	text__string(out, "<metadata id=\"names\">");
	array_for_each(name, graph->names) {
		escape__xml(out, (const char *)name->data, name->size);
		text__char(out, '\n');
	}
	text__string(out, "</metadata>\n<metadata id=\"data\">\n");
	array_for_each(box, graph->boxes) {
		text__printf(out, "%u %u %s %" PRIu64, box->depth, box->name_number, box->colour,
			     box->weight);
		if (graph->options->compares)
			text__printf(out, " %" PRIu64, box->base);
		text__char(out, '\n');
	}
	text__string(out, "</metadata>\n");
}

static void put_graph(const struct graph *graph, struct text *out)
{
	text__printf(
		out,
		"<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
		"<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"100%%\" height=\"%u\" data-layout=\"%d %d %d %d\"%s%s data-unit=\"",
		graph->height, SPACE_ABOVE, SPACE_BELOW, MARGIN, ROW_HEIGHT,
		graph->options->reverse ? " data-hangs=\"yes\"" : "",
		graph->is_pruned ? " data-pruned=\"yes\"" : "");
	put_string(out, graph->unit);
	text__string(out, "\">\n<style>\n");
	text__append(out, style, sizeof(style));
	text__string(out, "</style>\n");
	text__string(out, "<g id=\"frames\">\n");
	array_for_each(box, graph->boxes)
		if (box->weight >= graph->least_drawn)
			put_box(graph, box, out);
	text__string(out, "</g>\n");
	put_header_and_footer(graph, out);
	put_data(graph, out);
	text__string(out, "<script><![CDATA[\n");
	text__append(out, script, sizeof(script));
	text__string(out, "]]></script>\n</svg>\n");
}

void flamegraph__draw(const struct profile *profile, u32 event,
		      const struct flamegraph_options *options, struct text *out)
{
	const struct naming naming = { add_class, options->reverse };
	const struct profile_event *shown = &profile->events[event];
	const char *const units[] = { [UNIT_EVENTS] = shown->name,
				      [UNIT_NANOSECONDS] = "ns",
				      [UNIT_SAMPLES] = "samples",
				      [UNIT_FIELD] = profile->options->weight };
	struct graph graph = { options, shown, units[shown->unit],
			       .base_scale = (double)shown->weight / MAX(shown->base_weight, 1) };

	named_tree__build(&graph.named, profile, event, &naming,
			  options->compares ? 0 : shown->weight >> FINEST_SHARE_BITS);
	make_boxes(&graph);
	choose_drawn(&graph);
	put_graph(&graph, out);
	named_tree__release(&graph.named);
	arrfree(graph.boxes);
	arrfree(graph.names);
}
