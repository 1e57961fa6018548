/*
 * Weighted paths of labels, gathered into a tree by their common beginnings. A run of labels
 * without a fork is one node, so there are at most two nodes a path, however deep they are.
 */
#pragma once

#include "util/base/array.h"

struct path {
	const u32 *labels;
	u32 length;
	u32 tag;	   /* the caller's */
	u64 weight, other; /* `other` is summed up too */
};

struct call_node {
	const struct path *paths; /* all that pass through; those that end here come first */
	u32 ending;		  /* how many end here */
	u32 start, end; /* which of their labels are the node's; only the root may lack any */
	u32 parent;
	u32 next; /* the first node that is not below this one */
	u64 weight, other;
};

struct call_tree {
	/* The caller's. */
	size_t label_count;
	u64 least_weight;    /* lighter nodes are left out, but for the root */
	bool heaviest_first; /* and not by label */

	struct call_node *nodes; /* array: the root, and each node before its children */

	u32 *fork_of_label;
	struct call_fork *forks, *pending; /* arrays */
	struct path *spare;		   /* array */
};

/* Reorders the paths, which must outlive the nodes. A tree may be built again and again. */
void call_tree__build(struct call_tree *tree, struct path *paths, size_t count);
void call_tree__release(struct call_tree *tree);

/* The sums over the paths that end at the node. */
struct path call_node__own(const struct call_node *node);

#define call_tree_for_each_child(child, tree, index)                           \
	for (size_t(child) = (index) + 1; (child) < (tree)->nodes[index].next; \
	     (child) = (tree)->nodes[child].next)
