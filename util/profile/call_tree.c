#include "util/profile/call_tree.h"

#define PREFETCH_DISTANCE 8

/* The paths that go on from a node with one label. */
struct call_fork {
	struct path *paths;
	u32 count, label;
	u32 parent, start;
	u64 weight, other;
};

static int by_label(const void *a, const void *b)
{
	return COMPARE(((const struct call_fork *)a)->label, ((const struct call_fork *)b)->label);
}

static int by_weight(const void *a, const void *b)
{
	const struct call_fork *left = a, *right = b;

	return COMPARE(right->weight, left->weight) ?: by_label(a, b);
}

/* Where the paths part, given that they agree up to `known`. */
static u32 common_length(const struct path *paths, size_t count, u32 known)
{
	u32 length = count ? paths[0].length : 0;

	for (size_t i = 1; i < count && length > known; i++) {
		u32 limit = MIN(length, paths[i].length);

		for (length = known; length < limit; length++)
			if (paths[i].labels[length] != paths[0].labels[length])
				break;
	}
	return length;
}

/* Fills tree->forks, and copies the paths to tree->spare. Returns how many end at `at`. */
static u32 count_forks(struct call_tree *tree, const struct path *paths, size_t count, u32 at)
{
	u32 ending = 0;

	array_clear(tree->forks);
	for (size_t i = 0; i < count; i++) {
		const struct path *path = &paths[i];

		if (count - i > PREFETCH_DISTANCE)
			__builtin_prefetch(path[PREFETCH_DISTANCE].labels + at);
		tree->spare[i] = *path;
		if (path->length == at) {
			ending++;
			continue;
		}

		u32 label = path->labels[at], *slot = &tree->fork_of_label[label];

		if (*slot >= arrlenu(tree->forks) || tree->forks[*slot].label != label) {
			*slot = arrlenu(tree->forks);
			arrput(tree->forks, ((struct call_fork){ .label = label, .start = at }));
		}
		tree->forks[*slot].count++;
		tree->forks[*slot].weight += path->weight;
		tree->forks[*slot].other += path->other;
	}
	return ending;
}

/* A counting sort by the label at `at`. */
static u32 split(struct call_tree *tree, struct path *paths, size_t count, u32 at)
{
	u32 ending = count_forks(tree, paths, count, at);
	struct path *next = paths + ending;

	array_for_each(fork, tree->forks) {
		fork->paths = next;
		next += fork->count;
		fork->count = 0;
	}
	for (const struct path *path = tree->spare; path < tree->spare + count; path++) {
		if (path->length == at) {
			*paths++ = *path;
		} else {
			struct call_fork *fork =
				&tree->forks[tree->fork_of_label[path->labels[at]]];

			fork->paths[fork->count++] = *path;
		}
	}
	return ending;
}

static void add_node(struct call_tree *tree, const struct call_fork *fork)
{
	u32 index = arrlenu(tree->nodes);
	struct call_node node = {
		.paths = fork->paths,
		.start = fork->start,
		.end = common_length(fork->paths, fork->count, index ? fork->start + 1 : 0),
		.parent = fork->parent,
		.next = index + 1,
		.weight = fork->weight,
		.other = fork->other,
	};

	node.ending = fork->count ? split(tree, fork->paths, fork->count, node.end) : 0;
	arrput(tree->nodes, node);
	if (arrlenu(tree->forks) > 1)
		array_sort(tree->forks, tree->heaviest_first ? by_weight : by_label);
	for (size_t i = arrlenu(tree->forks); i--;) {
		tree->forks[i].parent = index;
		if (tree->forks[i].weight >= tree->least_weight)
			arrput(tree->pending, tree->forks[i]);
	}
}

void call_tree__build(struct call_tree *tree, struct path *paths, size_t count)
{
	struct call_fork root = { .paths = paths, .count = count };

	if (!tree->fork_of_label)
		tree->fork_of_label = xcalloc_apart(tree->label_count + 1, sizeof(u32));
	arrsetlen(tree->spare, count + 1);
	array_clear(tree->forks);
	array_clear(tree->nodes);
	for (size_t i = 0; i < count; i++) {
		root.weight += paths[i].weight;
		root.other += paths[i].other;
	}
	arrput(tree->pending, root);
	while (arrlenu(tree->pending)) {
		struct call_fork fork = arrpop(tree->pending);

		add_node(tree, &fork);
	}
	for (size_t i = arrlenu(tree->nodes) - 1; i; i--) {
		struct call_node *parent = &tree->nodes[tree->nodes[i].parent];

		parent->next = MAX(parent->next, tree->nodes[i].next);
	}
}

void call_tree__release(struct call_tree *tree)
{
	arrfree(tree->nodes);
	arrfree(tree->forks);
	arrfree(tree->pending);
	arrfree(tree->spare);
	free(tree->fork_of_label);
}

struct path call_node__own(const struct call_node *node)
{
	struct path own = { 0 };

	for (size_t i = 0; i < node->ending; i++) {
		own.weight += node->paths[i].weight;
		own.other += node->paths[i].other;
	}
	return own;
}
