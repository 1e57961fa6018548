/*
 * An address space: mappings that do not overlap, in a persistent tree. Sharing one costs a
 * reference, and a change copies only the shared nodes on its path, so a fork or a snapshot for
 * the workers is cheap however many mappings there are. NULL is the empty space. Only the
 * sequencer may share, change or drop one; any thread may search one that is held for it.
 */
#pragma once

#include "util/object/dso.h"

struct mapping {
	u64 start, end;
	u64 to_offset; /* add to an address for the offset into the dso */
	struct dso *dso;
	const char *name; /* what script calls the dso; lives as long as the machine */
};

struct maps {
	struct mapping mapping;
	struct maps *below, *above;
	u32 priority;
	u32 references;
};

/* Replaces whatever overlaps the mapping. An older one keeps its head and tail. */
void maps__insert(struct maps **maps, const struct mapping *mapping);
void maps__remove(struct maps **maps, u64 start, u64 end);
bool maps__overlap(const struct maps *maps, u64 start, u64 end);
struct maps *maps__share(struct maps *maps);
void maps__drop(struct maps *maps);

static inline const struct mapping *maps__find(const struct maps *maps, u64 address)
{
	while (maps && address - maps->mapping.start >= maps->mapping.end - maps->mapping.start)
		maps = address < maps->mapping.start ? maps->below : maps->above;
	return maps ? &maps->mapping : NULL;
}
