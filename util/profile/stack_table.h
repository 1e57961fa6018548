/*
 * Distinct stacks and their totals. A large table misses the cache at each lookup, so stacks are
 * queued and looked up several at a time. A zeroed table is ready for use.
 */
#pragma once

#include "util/base/arena.h"
#include "util/base/array.h"
#include "util/base/text.h"
#include "util/base/u64_map.h"

/* A sample's weight field, and the architecture's two latencies. */
#define COST_COUNT 3
#define STACK_QUEUE_LENGTH 32

#define STACK_CUT BIT(0)
#define STACK_HIDDEN BIT(1) /* see profile_options.shown */
#define STACK_BASE BIT(2)   /* from the recording that the others are compared with */

struct stack_totals {
	u64 weight, samples;
	u64 costs[COST_COUNT];
};

/* Whose samples they are. It is part of keys, so it has no padding. */
struct stack_owner {
	u64 costs[COST_COUNT];
	u32 event;
	u32 comm; /* a string */
	s32 pid, tid, cpu;
	u32 unused;
};

struct profile_stack {
	u64 hash;
	struct stack_totals totals;
	/* The rest is the key. */
	struct stack_owner owner;
	u32 flags;
	u32 place; /* the location of the sampled address */
	u32 depth, text_length;
	u32 locations[]; /* innermost first; then the text */
};

struct stack_table {
	struct profile_stack **stacks; /* array */
	struct u64_map by_hash;
	struct arena arena;
	struct text queue;
	size_t queued;
};

static inline size_t profile_stack__size(size_t depth, size_t text_length)
{
	return sizeof(struct profile_stack) + depth * sizeof(u32) + text_length;
}

static inline const char *profile_stack__text(const struct profile_stack *stack)
{
	return (const char *)&stack->locations[stack->depth];
}

/* Returns a stack to fill in, with no owner, flags or place. Follow with stack_table__add(). */
static inline struct profile_stack *stack_table__start(struct stack_table *table, size_t depth,
						       size_t text_length)
{
	struct profile_stack *stack = (void *)text__reserve(
		&table->queue, profile_stack__size(depth, text_length) + sizeof(u64));

	/* Member by member, since a compiler clears this much with a slow string instruction. */
	stack->owner = (struct stack_owner){ 0 };
	stack->flags = stack->place = 0;
	stack->depth = depth;
	stack->text_length = text_length;
	return stack;
}

void stack_table__add(struct stack_table *table);
/* Looks up what is queued. */
void stack_table__flush(struct stack_table *table);
/* Both must have been flushed. Releases `other`. */
void stack_table__merge(struct stack_table *table, struct stack_table *other);
void stack_table__release(struct stack_table *table);

static inline void stack_totals__add(struct stack_totals *sum, const struct stack_totals *more)
{
	if (unlikely(__builtin_add_overflow(sum->weight, more->weight, &sum->weight)))
		sum->weight = UINT64_MAX;
	sum->samples += more->samples;
	for (size_t i = 0; i < COST_COUNT; i++)
		sum->costs[i] += more->costs[i];
}
