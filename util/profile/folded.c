#include "util/profile/folded.h"

#include <ctype.h>

#include "util/profile/named_tree.h"

#define NODES_PER_PIECE 128

/* The format has no quoting, so whatever its readers would take for syntax is replaced. */
static void make_plain(struct text *name, enum name_class class)
{
	size_t at = name->length;

	replace_in_text(name, 0, ';', ':');
	/* A line that starts so is a comment. */
	if (name->length > 1 && !memcmp(name->data, "# ", 2))
		name->data[1] = '_';
	/* A line that ends in two numbers has two weights. */
	while (at && (isdigit((u8)name->data[at - 1]) || name->data[at - 1] == '.'))
		at--;
	if (class != CLASS_TASK && at && at < name->length && name->data[at - 1] == ' ')
		name->data[at - 1] = '_';
}

static void annotate(struct text *name, enum name_class class)
{
	make_plain(name, class);
	if (class == CLASS_KERNEL || class == CLASS_INLINED || class == CLASS_JIT)
		text__printf(name, "_[%c]", class);
}

/* The line so far, and where each of its names starts. */
struct line {
	struct text text;
	size_t *starts; /* array */
};

static void put_lines(const void *context, size_t piece, void *scratch, struct text *out)
{
	const struct named_tree *named = context;
	const struct call_node *first = named->tree.nodes + piece * NODES_PER_PIECE;
	size_t count = MIN(arrlenu(named->tree.nodes) - piece * NODES_PER_PIECE, NODES_PER_PIECE);
	struct line *line = scratch;

	for (const struct call_node *node = first; node < first + count; node++) {
		u32 kept = node == first ? 0 : node->start;

		arrsetlen(line->starts, (size_t)node->end + 1);
		line->text.length = kept ? line->starts[kept] : 0;
		for (u32 at = kept; at < node->end; at++) {
			labels__print(&named->names, node->paths->labels[at], &line->text);
			text__char(&line->text, ';');
			line->starts[at + 1] = line->text.length;
		}
		if (!node->ending)
			continue;
		text__append(out, line->text.data, line->text.length - 1);
		text__char(out, ' ');
		text__decimal(out, call_node__own(node).weight, 0);
		text__char(out, '\n');
	}
}

static void release_line(void *scratch)
{
	struct line *line = scratch;

	text__release(&line->text);
	arrfree(line->starts);
}

bool folded__write(const struct profile *profile, u32 event, bool annotates,
		   const struct destination *destination, struct error *error)
{
	const struct naming naming = { .finish = annotates ? annotate : make_plain };
	struct named_tree named;

	named_tree__build(&named, profile, event, &naming, 0);

	const struct pieces pieces = { howmany(arrlenu(named.tree.nodes), NODES_PER_PIECE),
				       put_lines, sizeof(struct line), release_line, &named };
	bool ok = destination__write_pieces(destination, &pieces, error);

	named_tree__release(&named);
	return ok;
}
