/*
 * Symbols by address. Loading only collects and sorts them. The choice among aliases, the end of
 * a symbol that has no size, and demangling all wait until an address lands there.
 */
#pragma once

#include <pthread.h>

#include "util/base/arena.h"
#include "util/base/array.h"
#include "util/object/dso.h"
#include "util/object/range_table.h"

struct symbol_entry {
	u64 start;
	const char *name; /* must outlive the table */
	u32 size;	  /* 0: up to the next symbol */
	u8 type, binding; /* ELF's */
	u8 source;	  /* tells apart the lists that were merged, such as symtab and dynsym */
	bool is_chosen;	  /* the best of its aliases, and demangled */
};

/* A zeroed table is ready for entries. Any thread may search a finished one. */
struct symbol_table {
	struct symbol_entry *entries; /* array */
	struct range_table enclosing; /* the few entries that reach past the next one's start */
	struct arena names;
	pthread_mutex_t lock;
	bool demangles;
};

static inline void symbol_table__add(struct symbol_table *table, struct symbol_entry entry)
{
	struct symbol_entry *slot = arraddnptr(table->entries, 1);

	/* Field by field: copying the whole would wait for the narrow stores that have just built
	 * it. */
	slot->start = entry.start;
	slot->name = entry.name;
	slot->size = entry.size;
	slot->type = entry.type;
	slot->binding = entry.binding;
	slot->source = entry.source;
	slot->is_chosen = false;
}

void symbol_table__finish(struct symbol_table *table, bool demangles);
bool symbol_table__find(struct symbol_table *table, u64 address, struct symbol *symbol);
/* A linear search, for one or two names. 0 if there is no such symbol. */
u64 symbol_table__address_of(struct symbol_table *table, const char *name);
void symbol_table__release(struct symbol_table *table);
