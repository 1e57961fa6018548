#include "util/profile/stack_table.h"

#include "util/base/hash.h"

#define KEY_START offsetof(struct profile_stack, owner)
#define LINES_PREFETCHED 4

static size_t size_of(const struct profile_stack *stack)
{
	return profile_stack__size(stack->depth, stack->text_length);
}

static bool are_equal(const struct profile_stack *a, const struct profile_stack *b)
{
	return size_of(a) == size_of(b) &&
	       !memcmp((const u8 *)a + KEY_START, (const u8 *)b + KEY_START,
		       size_of(a) - KEY_START);
}

/* Stacks whose hashes collide take the next free number. */
static inline void count(struct stack_table *table, const struct profile_stack *stack)
{
	struct profile_stack *known;
	u64 key = stack->hash;

	for (; (known = u64_map__get(&table->by_hash, key)); key++) {
		if (likely(are_equal(known, stack))) {
			stack_totals__add(&known->totals, &stack->totals);
			return;
		}
	}
	known = arena__copy(&table->arena, stack, size_of(stack));
	u64_map__put(&table->by_hash, key, known);
	arrput(table->stacks, known);
}

static void count_all(struct stack_table *table, struct profile_stack *const *stacks, size_t length)
{
	const struct u64_map *map = &table->by_hash;

	for (size_t i = 0; i < length; i++)
		u64_map__prefetch(map, stacks[i]->hash);
	for (size_t i = 0; i < length; i++) {
		const u8 *known = u64_map__get(map, stacks[i]->hash);
		size_t size =
			known ? MIN(size_of(stacks[i]), LINES_PREFETCHED * CACHE_LINE_SIZE) : 0;

		for (size_t at = 0; at < size; at += CACHE_LINE_SIZE)
			__builtin_prefetch(known + at);
	}
	for (size_t i = 0; i < length; i++)
		count(table, stacks[i]);
}

/* Hashing waits until here, when the stores that built the keys have long left the core. */
void stack_table__flush(struct stack_table *table)
{
	struct profile_stack *stacks[STACK_QUEUE_LENGTH];
	size_t length = 0;

	for (size_t at = 0; at < table->queue.length; length++) {
		struct profile_stack *stack = stacks[length] = (void *)(table->queue.data + at);

		stack->hash = hash_bytes((const u8 *)stack + KEY_START, size_of(stack) - KEY_START);
		at += ALIGN_UP(size_of(stack), sizeof(u64));
	}
	count_all(table, stacks, length);
	table->queue.length = table->queued = 0;
}

void stack_table__add(struct stack_table *table)
{
	const struct profile_stack *stack = (void *)(table->queue.data + table->queue.length);

	table->queue.length += ALIGN_UP(size_of(stack), sizeof(u64));
	if (++table->queued == STACK_QUEUE_LENGTH)
		stack_table__flush(table);
}

void stack_table__merge(struct stack_table *table, struct stack_table *other)
{
	if (arrlenu(table->stacks) < arrlenu(other->stacks)) {
		struct stack_table smaller = *table;

		*table = *other;
		*other = smaller;
	}
	for (size_t at = 0, end = arrlenu(other->stacks); at < end; at += STACK_QUEUE_LENGTH)
		count_all(table, other->stacks + at, MIN(end - at, STACK_QUEUE_LENGTH));
	stack_table__release(other);
}

void stack_table__release(struct stack_table *table)
{
	arrfree(table->stacks);
	u64_map__release(&table->by_hash);
	arena__release(&table->arena);
	text__release(&table->queue);
}
