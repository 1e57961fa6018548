/* The registers of one frame, and the stack dump that they point into. */
#pragma once

#include "util/base/endian.h"
#include "util/unwind/unwind.h"

struct stack_dump {
	struct bytes bytes;
	u64 start;
	bool swap;
};

static inline bool stack_dump__read(const struct stack_dump *dump, u64 address, size_t size,
				    u64 *value)
{
	u64 at = address - dump->start;

	if (unlikely(at > dump->bytes.size || size > dump->bytes.size - at))
		return false;
	*value = load_uint(dump->bytes.data + at, size, dump->swap);
	return true;
}

struct frame_state {
	u64 values[NO_REGISTER];
	u64 known;  /* a bit for each register */
	u64 unread; /* those that were once lost by being saved outside the dump */
	struct stack_dump dump;
	u64 word_mask;
	u8 word_size;
	bool missed_memory; /* the last value that could not be had was outside the dump */
};

void frame_state__init(struct frame_state *state, const struct unwind_task *task,
		       const struct arch_abi *abi);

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
	state->missed_memory = !stack_dump__read(&state->dump, address, size, value);
	return !state->missed_memory;
}

/* Runs a DWARF expression, for a bounded number of steps. */
bool frame_state__evaluate(struct frame_state *state, const struct frame_op *ops, size_t count,
			   u64 *result);
