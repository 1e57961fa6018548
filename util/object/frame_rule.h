/* How to get from a frame's registers to its caller's: one row of call frame information. */
#pragma once

#include "util/object/dso.h"

/* The canonical frame address is treated as one more register. No real one has this bit. */
#define REGISTER_CFA 63
#define MAX_EXPRESSION_LENGTH 64

/* One operation of a DWARF expression. A branch's operand is the index of its target. */
struct frame_op {
	u64 operand;
	u32 atom; /* DW_OP_*, with every read of a register turned into DW_OP_bregx */
	u32 base; /* that register */
};

/* A register's value is `base` plus `offset`, or else the result of an expression. */
struct value_rule {
	u8 target, base;
	bool is_saved; /* that is only the address of the value */
	u8 op_count;
	s32 offset; /* of an expression: the index of its first operation */
};

struct frame_rule {
	u8 return_register;
	bool is_outermost, is_signal_frame;
	bool is_approximate; /* the CFA is only a lower bound of the caller's stack pointer */
	u32 count;
	struct value_rule cfa;
	struct value_rule values[]; /* the registers that change; the operations follow them */
};

static inline const struct frame_op *frame_rule__ops(const struct frame_rule *rule)
{
	return (const struct frame_op *)&rule->values[rule->count];
}

static inline const struct value_rule *frame_rule__value(const struct frame_rule *rule, u8 target)
{
	for (u32 i = 0; i < rule->count; i++)
		if (rule->values[i].target == target)
			return &rule->values[i];
	return NULL;
}

/* NULL if nothing describes the frame. */
const struct frame_rule *dso__frame_rule(struct dso *dso, u64 offset);
/* Whether the binary itself is at hand, and not merely its debug file. */
bool dso__has_code(struct dso *dso);
