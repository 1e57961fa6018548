/* What the stack walk and the repair of chains share. */
#pragma once

#include "util/base/hash.h"
#include "util/unwind/frame_state.h"
#include "util/unwind/unwind.h"

#define RULE_CACHE_BITS 14

struct cached_rule {
	struct code_location location;
	const struct frame_rule *rule; /* may be NULL */
};

struct unwinder {
	struct cached_rule cache[1 << RULE_CACHE_BITS];
};

static inline const struct frame_rule *unwinder__rule(struct unwinder *unwinder,
						      struct code_location location)
{
	u64 hash = hash_u64(location.offset + ((u64)(uintptr_t)location.dso << 20));
	struct cached_rule *slot = &unwinder->cache[hash >> (64 - RULE_CACHE_BITS)];

	if (unlikely(slot->location.dso != location.dso ||
		     slot->location.offset != location.offset))
		*slot = (struct cached_rule){ location,
					      dso__frame_rule(location.dso, location.offset) };
	return slot->rule;
}

static inline const struct arch_abi *unwind_task__abi(const struct unwind_task *task)
{
	return task->is_32_bit ? task->arch->abi_32 : task->arch->abi;
}

void frame_state__init(struct frame_state *state, const struct unwind_task *task,
		       const struct arch_abi *abi);
