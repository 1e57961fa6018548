#include "util/machine/maps.h"

#include "util/base/alloc.h"
#include "util/base/hash.h"

struct maps *maps__share(struct maps *maps)
{
	if (maps)
		maps->references++;
	return maps;
}

void maps__drop(struct maps *maps)
{
	while (maps && !--maps->references) {
		struct maps *above = maps->above;

		maps__drop(maps->below);
		free(maps);
		maps = above;
	}
}

static struct maps *new_node(const struct mapping *mapping)
{
	struct maps *node = xmalloc(sizeof(*node));
	/* A treap is balanced by chance. The node's address is chance that a file cannot steer. */
	uintptr_t chance[] = { (uintptr_t)node, mapping->start };

	*node = (struct maps){ .mapping = *mapping,
			       .priority = hash_bytes(chance, sizeof(chance)),
			       .references = 1 };
	return node;
}

/* Trades a reference to a node for one to an equal node that may be changed. */
static struct maps *unshare(struct maps *node)
{
	if (node->references == 1)
		return node;

	struct maps *copy = xmemdup(node, sizeof(*node));

	node->references--;
	copy->references = 1;
	maps__share(copy->below);
	maps__share(copy->above);
	return copy;
}

static struct maps *join(struct maps *low, struct maps *high)
{
	struct maps *joined, **link = &joined;

	while (low && high) {
		if (low->priority > high->priority) {
			*link = low = unshare(low);
			link = &low->above;
			low = low->above;
		} else {
			*link = high = unshare(high);
			link = &high->below;
			high = high->below;
		}
	}
	*link = low ?: high;
	return joined;
}

/* Parts a space at an address, cutting in two a mapping that spans it. */
static void split(struct maps *maps, u64 address, struct maps **low, struct maps **high)
{
	struct maps **low_link = low, **high_link = high, *tail = NULL;

	while (maps) {
		maps = unshare(maps);
		if (maps->mapping.start >= address) {
			*high_link = maps;
			high_link = &maps->below;
			maps = maps->below;
			continue;
		}
		if (maps->mapping.end > address) {
			tail = new_node(&maps->mapping);
			tail->mapping.start = maps->mapping.end = address;
		}
		*low_link = maps;
		low_link = &maps->above;
		maps = maps->above;
	}
	*low_link = *high_link = NULL;
	*high = join(tail, *high);
}

static void replace(struct maps **maps, u64 start, u64 end, struct maps *replacement)
{
	struct maps *low, *middle, *high;

	split(*maps, start, &low, &high);
	split(high, end, &middle, &high);
	maps__drop(middle);
	*maps = join(join(low, replacement), high);
}

void maps__insert(struct maps **maps, const struct mapping *mapping)
{
	if (mapping->start < mapping->end)
		replace(maps, mapping->start, mapping->end, new_node(mapping));
}

void maps__remove(struct maps **maps, u64 start, u64 end)
{
	replace(maps, start, end, NULL);
}

bool maps__overlap(const struct maps *maps, u64 start, u64 end)
{
	while (maps && (end <= maps->mapping.start || start >= maps->mapping.end))
		maps = end <= maps->mapping.start ? maps->below : maps->above;
	return maps;
}
