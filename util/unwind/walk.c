#include "util/base/array.h"
#include "util/unwind/frame_state.h"

/* Besides frames that take a word of stack or more, there are the leaf and signal frames. */
#define EXTRA_FRAMES 16
#define PREFETCH_REACH KIB
#define USUAL_STACK_SIZE (8 * MIB)

struct walk {
	const struct unwind_task *task;
	const struct arch_abi *abi;
	struct frame_state state;
	struct unwound_frame frame;
	bool is_approximate; /* the stack pointer is only a lower bound */
	enum unwind_end end;
	size_t prefetched; /* bytes of the dump */
};

void frame_state__init(struct frame_state *state, const struct unwind_task *task,
		       const struct arch_abi *abi)
{
	const u8 *next = task->registers;

	state->known = next ? task->register_mask & ~BIT(REGISTER_CFA) : 0;
	state->unread = 0;
	state->word_size = abi->word_size;
	state->word_mask = abi->word_size == sizeof(u32) ? UINT32_MAX : UINT64_MAX;
	state->missed_memory = false;
	state->values[abi->stack_pointer] = 0;
	for (u64 left = state->known; left; left &= left - 1, next += sizeof(u64))
		state->values[__builtin_ctzll(left)] =
			load_u64(next, task->swap) & state->word_mask;
	state->dump =
		(struct stack_dump){ task->stack, state->values[abi->stack_pointer], task->swap };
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
	return !value->is_saved || frame_state__read(state, *result, state->word_size, result);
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

static void restore_spills(struct frame_state *state, const struct frame_rule *rule, u64 cfa)
{
	const struct value_rule *spill = frame_rule__values(rule), *end = spill + rule->spill_count;
	const struct stack_dump dump = state->dump;
	u64 known = state->known;

	for (; spill < end; spill++) {
		u64 address = cfa + spill->offset, bit = BIT(spill->target);

		if (likely(stack_dump__read(&dump, address, state->word_size,
					    &state->values[spill->target]))) {
			known |= bit;
		} else if (address >= dump.start || spill->target == rule->return_register) {
			/* A slot below the dump was popped, though compilers leave its rule
			 * standing. */
			known &= ~bit;
			state->unread |= bit;
		}
	}
	state->known = known;
}

/* The rarer rules read the callee's registers, so they all run before any is replaced. */
static void restore_registers(struct walk *walk, const struct frame_rule *rule, u64 cfa)
{
	struct frame_state *state = &walk->state;
	const struct value_rule *rules = frame_rule__values(rule);
	u64 values[NO_REGISTER], computed = 0;

	frame_state__set(state, REGISTER_CFA, cfa);
	for (size_t i = rule->spill_count; i < rule->count; i++) {
		if (compute(state, rule, &rules[i], &values[i]))
			computed |= BIT(i);
		else if (state->missed_memory)
			state->unread |= BIT(rules[i].target);
	}
	frame_state__set(state, walk->abi->stack_pointer, cfa - walk->abi->cfa_bias);
	restore_spills(state, rule, cfa);
	for (size_t i = rule->spill_count; i < rule->count; i++) {
		if (computed & BIT(i))
			frame_state__set(state, rules[i].target, values[i]);
		else
			state->known &= ~BIT(rules[i].target);
	}
	/* If its saved copy was out of reach, the CFA still gives the stack pointer. */
	state->known |= BIT(walk->abi->stack_pointer);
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
	walk->frame =
		(struct unwound_frame){ .address = address, .is_return = !rule->is_signal_frame };
	walk->is_approximate = rule->is_approximate;
	return true;
}

static inline struct site *locate(const struct walk *walk)
{
	return walk->task->locate(walk->task->context, walk->frame.address - walk->frame.is_return);
}

/* A rule that is made up on the spot, for code that has none. */
struct guess {
	struct frame_rule rule;
	struct value_rule values[2];
};

static struct guess guess_from_chain(const struct arch_abi *abi)
{
	const struct frame_chain *chain = &abi->chain;
	bool has_record = chain->kind != CHAIN_BACK_POINTER;

	return (struct guess){
		.rule.return_register = abi->pc,
		.rule.is_approximate = chain->kind == CHAIN_FLOATING_RECORD,
		.rule.count = 1 + has_record,
		.rule.spill_count = 1 + has_record,
		.rule.cfa = { REGISTER_CFA, has_record ? abi->frame_pointer : abi->stack_pointer,
			      !has_record, 0, chain->cfa_offset },
		.values[0] = { abi->pc, REGISTER_CFA, true, 0, chain->return_address_at },
		.values[1] = { abi->frame_pointer, REGISTER_CFA, true, 0, chain->frame_pointer_at },
	};
}

static struct guess guess_from_depth(const struct arch_abi *abi, int words)
{
	return (struct guess){
		.rule.return_register = abi->pc,
		.rule.count = 1,
		.rule.spill_count = 1,
		.rule.cfa = { REGISTER_CFA, abi->stack_pointer,
			      .offset = (words + 1) * abi->word_size },
		.values[0] = { abi->pc, REGISTER_CFA, true, 0, -abi->word_size },
	};
}

/* A reader seldom has a 32-bit task's vdso, but the stack itself shows the stub. */
static bool is_in_system_call_stub(struct walk *walk)
{
	const struct arch_abi *abi = walk->abi;
	u64 top = walk->state.values[abi->stack_pointer], pushed, held;

	for (u64 i = 0; i < abi->stub_save_count; i++)
		if (!frame_state__read(&walk->state, top + i * abi->word_size, abi->word_size,
				       &pushed) ||
		    !frame_state__get(&walk->state, abi->stub_saves[i], &held) || pushed != held)
			return false;
	return abi->stub_save_count;
}

/* The words above the return address, or -1 if the chain of frames is the better guess. */
static int known_depth(struct walk *walk, const struct site *site)
{
	const struct arch_abi *abi = walk->abi;

	if (walk->frame.is_return || !abi->words_outside_frame)
		return -1;
	if (site->dso->identity.kind == DSO_VDSO && is_in_system_call_stub(walk))
		return abi->stub_save_count;
	return abi->words_outside_frame(dso__code(site->dso, site->offset));
}

/* A guess counts only if it leads to mapped code. */
static bool step_without_rule(struct walk *walk, const struct site *site)
{
	const struct arch_abi *abi = walk->abi;

	/* Guessing in a binary that may omit frame pointers would skip callers unnoticed. */
	if (site->dso->identity.kind == DSO_FILE && !dso__has_code(site->dso))
		return stop(walk, UNWIND_NO_BINARY);
	if (abi->chain.kind == CHAIN_NONE)
		return stop(walk, UNWIND_NO_RULE);

	int depth = known_depth(walk, site);
	struct guess guess = depth < 0 ? guess_from_chain(abi) : guess_from_depth(abi, depth);

	if (step(walk, &guess.rule))
		return site__is_code(locate(walk)) || stop(walk, UNWIND_NO_RULE);

	/* A pointer far from the stack was none, and a larger dump would not help. */
	u64 distance = walk->state.values[abi->stack_pointer] - walk->state.dump.start;

	if (walk->end != UNWIND_DUMP_ENDED || distance > USUAL_STACK_SIZE)
		walk->end = UNWIND_NO_RULE;
	return false;
}

/* The dump is cold, and each frame's place depends on the last: do not wait for one at a time. */
static void prefetch_stack(struct walk *walk)
{
	const struct frame_state *state = &walk->state;
	u64 reached = state->values[walk->abi->stack_pointer] - state->dump.start;
	size_t end = MIN(state->dump.bytes.size, reached + PREFETCH_REACH),
	       at = MAX(walk->prefetched, reached);

	for (; at < end; at += CACHE_LINE_SIZE)
		__builtin_prefetch(state->dump.bytes.data + at);
	walk->prefetched = at;
}

enum unwind_end unwind__walk(const struct unwind_task *task, size_t limit,
			     struct unwound_frame **frames)
{
	struct walk walk;

	walk.task = task;
	walk.prefetched = 0;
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
		struct site *site = walk.frame.site = locate(&walk);

		/* A wrong rule takes any word for a return address. */
		if (unlikely(!site__is_code(site)) && walk.frame.is_return)
			return UNWIND_STRAYED;
		prefetch_stack(&walk);
		arrput(*frames, walk.frame);
		if (!site->dso)
			return UNWIND_NO_RULE;

		const struct frame_rule *rule = site__rule(site);

		/* A handler returns to the start of its trampoline, which no call precedes. */
		if (rule && unlikely(rule->is_signal_frame))
			arrlast(*frames) = (struct unwound_frame){
				walk.frame.address, task->locate(task->context, walk.frame.address),
				false
			};
		if (!(rule ? step(&walk, rule) : step_without_rule(&walk, site)))
			return walk.end;
	}
	return limit <= possible ? UNWIND_FRAME_LIMIT : UNWIND_NO_RULE;
}
