/* One event's stacks as a tree of names: what fold prints and flamegraph draws. */
#pragma once

#include "util/profile/call_tree.h"
#include "util/profile/labels.h"
#include "util/profile/profile.h"

/* The letters of flamegraph.pl's annotations, and some more. */
enum name_class {
	CLASS_USER = 'u',
	CLASS_KERNEL = 'k',
	CLASS_INLINED = 'i',
	CLASS_JIT = 'j',
	CLASS_UNNAMED = 'n',
	CLASS_TASK = 't',
};

struct naming {
	/* Makes the label from a name that is safe for a terminal. Equal labels are one frame. */
	void (*finish)(struct text *name, enum name_class class);
	bool leaves_first;
};

struct named_tree {
	struct labels names;
	struct call_tree tree; /* a node's `other` is its weight in the base */
	struct path *paths;    /* array */
	struct arena arena;
};

/* Nodes lighter than `least_weight` are left out. */
void named_tree__build(struct named_tree *named, const struct profile *profile, u32 event,
		       const struct naming *naming, u64 least_weight);
void named_tree__release(struct named_tree *named);
