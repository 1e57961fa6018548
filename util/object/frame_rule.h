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
	u8 count;
	u8 spill_count; /* the first values are simply saved at an offset from the CFA */
	u16 op_count;
	struct value_rule cfa;
};

/* A rule is followed in memory by the registers that change, and those by the operations. */
static inline const struct value_rule *frame_rule__values(const struct frame_rule *rule)
{
	return (const struct value_rule *)(rule + 1);
}

static inline const struct frame_op *frame_rule__ops(const struct frame_rule *rule)
{
	return (const struct frame_op *)(frame_rule__values(rule) + rule->count);
}

static inline size_t frame_rule__size(const struct frame_rule *rule)
{
	return (const u8 *)(frame_rule__ops(rule) + rule->op_count) - (const u8 *)rule;
}

static inline const struct value_rule *frame_rule__value(const struct frame_rule *rule, u8 target)
{
	for (u32 i = 0; i < rule->count; i++)
		if (frame_rule__values(rule)[i].target == target)
			return &frame_rule__values(rule)[i];
	return NULL;
}

/* NULL if nothing describes the frame. */
const struct frame_rule *dso__frame_rule(struct dso *dso, u64 offset);
/* The instructions from `offset` on, if a file has them. */
struct bytes dso__code(struct dso *dso, u64 offset);
/* Whether the binary itself is at hand, and not merely its debug file. */
bool dso__has_code(struct dso *dso);
