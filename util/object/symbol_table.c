#include "util/object/symbol_table.h"

#include <elf.h>
#include <string.h>

#include "util/object/demangle.h"
#include "util/object/sort.h"

/* The last symbol, if it has no size, covers the rest of its page and the next. */
#define LAST_SYMBOL_REACH 4096

void symbol_table__finish(struct symbol_table *table, bool demangles)
{
	struct symbol_entry *entries = table->entries;
	size_t count = arrlenu(entries);

	table->demangles = demangles;
	array_sort_by_key(entries);
	for (size_t i = 0, longest = 0; i + 1 < count; i++) {
		u64 gap = entries[i + 1].start - entries[i].start;

		longest = MAX(longest, entries[i].size);
		if (!gap)
			continue;
		if (longest > gap)
			range_table__add(&table->enclosing, entries[i].start,
					 entries[i].start + longest, i);
		longest = 0;
	}
	range_table__finish(&table->enclosing);
}

/* The order in which perf prefers one alias to another. */
static bool is_better(const struct symbol_entry *new, const struct symbol_entry *old)
{
	int order = COMPARE(new->size > 0, old->size > 0);

	order = order ?: COMPARE(new->type != STT_NOTYPE, old->type != STT_NOTYPE);
	order = order ?: COMPARE(new->binding != STB_WEAK, old->binding != STB_WEAK);
	order = order ?: COMPARE(new->binding == STB_GLOBAL, old->binding == STB_GLOBAL);
	order = order ?: COMPARE(strspn(old->name, "_"), strspn(new->name, "_"));
	order = order ?: COMPARE(strlen(new->name), strlen(old->name));
	if (order)
		return order > 0;
	return !strncmp(old->name, "SyS", strlen("SyS")) ||
	       !strncmp(old->name, "compat_SyS", strlen("compat_SyS"));
}

static u32 distance_to_next(const struct symbol_table *table, const struct symbol_entry *last)
{
	u64 end = last == &arrlast(table->entries)
			  ? ALIGN_UP(last->start, LAST_SYMBOL_REACH) + LAST_SYMBOL_REACH
			  : last[1].start;

	return MIN(end - last->start, UINT32_MAX);
}

/* Moves the best of the aliases that end at `last` into that place. */
static void choose_alias(struct symbol_table *table, struct symbol_entry *last)
{
	struct symbol_entry *best = last;

	while (best > table->entries && best[-1].start == last->start)
		best--;
	for (struct symbol_entry *alias = best; alias <= last; alias++) {
		/* Only each list's last alias has room before the next symbol. */
		if (!alias->size && (alias == last || alias[1].source != alias->source))
			alias->size = distance_to_next(table, last);
		if (table->demangles)
			alias->name = demangle(alias->name, &table->names);
		if (is_better(alias, best))
			best = alias;
	}

	const char *best_name = best->name;

	/* Other threads are searching the starts, and read the rest only once it is chosen. */
	best->name = last->name;
	last->name = best_name;
	last->size = best->size;
	last->type = best->type;
	__atomic_store_n(&last->is_chosen, true, __ATOMIC_RELEASE);
}

static bool try_entry(struct symbol_table *table, size_t index, u64 address, struct symbol *symbol)
{
	struct symbol_entry *entry = &table->entries[index];

	if (!__atomic_load_n(&entry->is_chosen, __ATOMIC_ACQUIRE)) {
		pthread_mutex_lock(&table->lock);
		if (!entry->is_chosen)
			choose_alias(table, entry);
		pthread_mutex_unlock(&table->lock);
	}
	if (address - entry->start >= entry->size)
		return false;
	*symbol = (struct symbol){ entry->name, entry->start, entry->start + entry->size };
	return true;
}

bool symbol_table__find(struct symbol_table *table, u64 address, struct symbol *symbol)
{
	size_t count = array_count_up_to_key(table->entries, address);
	bool found = count && try_entry(table, count - 1, address, symbol);

	/* A mere label does not take over from the function that it is in. */
	if (!found || table->entries[count - 1].type == STT_NOTYPE) {
		const struct range *outer = range_table__find(&table->enclosing, address);

		found |= outer && try_entry(table, outer->item, address, symbol);
	}
	return found;
}

u64 symbol_table__address_of(struct symbol_table *table, const char *name)
{
	u64 address = 0;

	pthread_mutex_lock(&table->lock);
	for (size_t i = 0; i < arrlenu(table->entries) && !address; i++)
		if (!strcmp(table->entries[i].name, name))
			address = table->entries[i].start;
	pthread_mutex_unlock(&table->lock);
	return address;
}

void symbol_table__release(struct symbol_table *table)
{
	arrfree(table->entries);
	range_table__release(&table->enclosing);
	arena__release(&table->names);
}
