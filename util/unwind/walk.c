#include "util/base/array.h"
#include "util/unwind/unwinder.h"

/* Besides frames that take a word of stack or more, there are the leaf and signal frames. */
#define EXTRA_FRAMES 16

struct walk {
	const struct unwind_task *task;
	const struct arch_abi *abi;
	struct frame_state state;
	struct unwound_frame frame;
	bool is_approximate; /* the stack pointer is only a lower bound */
	enum unwind_end end;
};

struct unwinder *unwinder__new(void)
{
	return xcalloc(1, sizeof(struct unwinder));
}

void unwinder__free(struct unwinder *unwinder)
{
	free(unwinder);
}

void frame_state__init(struct frame_state *state, const struct unwind_task *task,
		       const struct arch_abi *abi)
{
	const u8 *next = task->registers;

	state->known = next ? task->register_mask & ~BIT(REGISTER_CFA) : 0;
	state->unread = 0;
	state->word_size = abi->word_size;
	state->word_mask = abi->word_size == sizeof(u32) ? UINT32_MAX : UINT64_MAX;
	state->swap = task->swap;
	state->missed_memory = false;
	state->values[abi->stack_pointer] = 0;
	for (u64 left = state->known; left; left &= left - 1, next += sizeof(u64))
		state->values[__builtin_ctzll(left)] =
			load_u64(next, task->swap) & state->word_mask;
	state->stack = task->stack;
	state->stack_start = state->values[abi->stack_pointer];
}

static bool stop(struct walk *walk, enum unwind_end end)
{
	walk->end = end;
	return false;
}

static bool stop_for_lack(struct walk *walk)
{
	if (!walk->state.missed_memory)
		return stop(walk, UNWIND_NO_REGISTERS);
	return stop(walk, walk->task->stack_is_full ? UNWIND_DUMP_ENDED : UNWIND_STACK_MISSING);
}

static inline bool compute(struct frame_state *state, const struct frame_rule *rule,
			   const struct value_rule *value, u64 *result)
{
	if (unlikely(value->op_count)) {
		if (!frame_state__evaluate(state, frame_rule__ops(rule) + value->offset,
					   value->op_count, result))
			return false;
	} else if (frame_state__get(state, value->base, result)) {
		*result = (*result + value->offset) & state->word_mask;
	} else {
		return false;
	}
	if (!value->is_saved)
		return true;
	/* Compilers leave a rule standing after the epilogue has popped its register. */
	if (unlikely(*result < state->stack_start) && value->base == REGISTER_CFA &&
	    value->target != rule->return_register)
		return frame_state__get(state, value->target, result);
	return frame_state__read(state, *result, state->word_size, result);
}

/* A frame pointer points at its own saved copy, which places a frame whose start is unknown. */
static bool find_cfa(struct walk *walk, const struct frame_rule *rule, u64 *cfa)
{
	const struct arch_abi *abi = walk->abi;
	struct value_rule how = rule->cfa;

	if (unlikely(walk->is_approximate) && how.base == abi->stack_pointer) {
		const struct value_rule *record = frame_rule__value(rule, abi->frame_pointer);

		if (!record || record->base != REGISTER_CFA)
			return stop(walk, UNWIND_NO_RULE);
		how.base = abi->frame_pointer;
		how.offset = -(s64)record->offset;
	}
	return compute(&walk->state, rule, &how, cfa) || stop_for_lack(walk);
}

/* Every value is computed from the callee's registers before any is replaced. */
static void restore_registers(struct walk *walk, const struct frame_rule *rule, u64 cfa)
{
	struct frame_state *state = &walk->state;
	u64 values[NO_REGISTER], lost = 0, unread = 0, changed = 0;

	frame_state__set(state, REGISTER_CFA, cfa);
	for (u32 i = 0; i < rule->count; i++) {
		u64 bit = BIT(rule->values[i].target);

		changed |= bit;
		if (likely(compute(state, rule, &rule->values[i], &values[i])))
			continue;
		values[i] = 0;
		lost |= bit;
		unread |= state->missed_memory ? bit : 0;
	}
	for (u32 i = 0; i < rule->count; i++)
		state->values[rule->values[i].target] = values[i];
	state->known = (state->known | changed) & ~lost;
	state->unread = (state->unread & ~changed) | unread;
	if (!(changed & ~lost & BIT(walk->abi->stack_pointer)))
		frame_state__set(state, walk->abi->stack_pointer, cfa - walk->abi->cfa_bias);
}

/* Moves to the caller. */
static bool step(struct walk *walk, const struct frame_rule *rule)
{
	const struct arch_abi *abi = walk->abi;
	struct frame_state *state = &walk->state;
	u64 callee_stack = state->values[abi->stack_pointer], cfa, address;

	if (rule->is_outermost)
		return stop(walk, UNWIND_COMPLETE);
	if (!find_cfa(walk, rule, &cfa))
		return false;
	restore_registers(walk, rule, cfa);
	if (!frame_state__get(state, rule->return_register, &address))
		return stop_for_lack(walk);
	address &= abi->code_mask;
	if (!address)
		return stop(walk, UNWIND_COMPLETE);
	/* Only a function that was interrupted can have no stack of its own. */
	if (!rule->is_signal_frame &&
	    state->values[abi->stack_pointer] < callee_stack + walk->frame.is_return)
		return stop(walk, UNWIND_NO_RULE);
	frame_state__set(state, abi->pc, address);
	walk->frame = (struct unwound_frame){ address, !rule->is_signal_frame };
	walk->is_approximate = rule->is_approximate;
	return true;
}

static bool locate(const struct walk *walk, struct code_location *location)
{
	return walk->task->locate(walk->task->context, walk->frame.address - walk->frame.is_return,
				  location) &&
	       location->dso;
}

/* For code that has no rules. It may keep no chain either, so the caller must be mapped code. */
static bool step_along_chain(struct walk *walk)
{
	const struct arch_abi *abi = walk->abi;
	const struct frame_chain *chain = &abi->chain;
	bool has_record = chain->kind != CHAIN_BACK_POINTER;
	union {
		struct frame_rule rule;
		u8 room[sizeof(struct frame_rule) + 2 * sizeof(struct value_rule)];
	} guess;
	struct code_location caller;

	if (chain->kind == CHAIN_NONE)
		return stop(walk, UNWIND_NO_RULE);
	guess.rule = (struct frame_rule){
		.return_register = abi->pc,
		.is_approximate = chain->kind == CHAIN_FLOATING_RECORD,
		.count = 1 + has_record,
		.cfa = { REGISTER_CFA, has_record ? abi->frame_pointer : abi->stack_pointer,
			 !has_record, 0, chain->cfa_offset },
	};
	guess.rule.values[0] =
		(struct value_rule){ abi->pc, REGISTER_CFA, true, 0, chain->return_address_at };
	guess.rule.values[1] = (struct value_rule){ abi->frame_pointer, REGISTER_CFA, true, 0,
						    chain->frame_pointer_at };
	if (step(walk, &guess.rule))
		return (locate(walk, &caller) && caller.dso->identity.kind != DSO_NAMELESS) ||
		       stop(walk, UNWIND_NO_RULE);

	/* A pointer far from the stack was none, and a larger dump would not help. */
	u64 distance = walk->state.values[abi->stack_pointer] - walk->state.stack_start;

	if (walk->end != UNWIND_DUMP_ENDED || distance > 8 * MIB)
		walk->end = UNWIND_NO_RULE;
	return false;
}

static bool step_without_rule(struct walk *walk, struct dso *dso)
{
	/* Guessing in a binary that may omit frame pointers would skip callers unnoticed. */
	if (dso->identity.kind == DSO_FILE && !dso__has_code(dso))
		return stop(walk, UNWIND_NO_BINARY);
	return step_along_chain(walk);
}

enum unwind_end unwinder__walk(struct unwinder *unwinder, const struct unwind_task *task,
			       size_t limit, struct unwound_frame **frames)
{
	struct walk walk;

	walk.task = task;
	walk.abi = unwind_task__abi(task);
	if (!walk.abi)
		return UNWIND_NO_RULE;
	frame_state__init(&walk.state, task, walk.abi);
	walk.frame.is_return = walk.is_approximate = false;
	if (!frame_state__get(&walk.state, walk.abi->pc, &walk.frame.address) ||
	    !(walk.state.known & BIT(walk.abi->stack_pointer)))
		return UNWIND_NO_REGISTERS;

	size_t possible = task->stack.size / walk.abi->word_size + EXTRA_FRAMES;

	for (size_t count = 0; count < MIN(limit, possible); count++) {
		struct code_location location;

		arrput(*frames, walk.frame);
		if (!locate(&walk, &location))
			return UNWIND_NO_RULE;

		const struct frame_rule *rule = unwinder__rule(unwinder, location);

		/* A handler returns to the start of its trampoline, which no call precedes. */
		if (rule && rule->is_signal_frame)
			arrlast(*frames).is_return = false;
		if (!(rule ? step(&walk, rule) : step_without_rule(&walk, location.dso)))
			return walk.end;
	}
	return limit <= possible ? UNWIND_FRAME_LIMIT : UNWIND_NO_RULE;
}
