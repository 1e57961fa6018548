/* The registers of one frame, and the stack dump that they point into. */
#pragma once

#include "util/base/endian.h"
#include "util/object/frame_rule.h"

struct frame_state {
	u64 values[NO_REGISTER];
	u64 known;  /* a bit for each register */
	u64 unread; /* those that are not known because they were saved outside the dump */
	struct bytes stack;
	u64 stack_start;
	u64 word_mask;
	u8 word_size;
	bool swap;
	bool missed_memory; /* the last value that could not be had was outside the dump */
};

static inline bool frame_state__get(struct frame_state *state, u32 number, u64 *value)
{
	if (unlikely(number >= NO_REGISTER || !(state->known & BIT(number)))) {
		state->missed_memory = number < NO_REGISTER && (state->unread & BIT(number));
		return false;
	}
	*value = state->values[number];
	return true;
}

static inline void frame_state__set(struct frame_state *state, u8 number, u64 value)
{
	state->values[number] = value;
	state->known |= BIT(number);
}

static inline bool frame_state__read(struct frame_state *state, u64 address, size_t size,
				     u64 *value)
{
	u64 at = address - state->stack_start;

	if (unlikely(at > state->stack.size || size > state->stack.size - at)) {
		state->missed_memory = true;
		return false;
	}
	*value = load_uint(state->stack.data + at, size, state->swap);
	return true;
}

/* Runs a DWARF expression, for a bounded number of steps. */
bool frame_state__evaluate(struct frame_state *state, const struct frame_op *ops, size_t count,
			   u64 *result);
