/* The DWARF stack machine, as far as call frame information uses it. */
#include <dwarf.h>

#include "util/unwind/frame_state.h"

#define MAX_DEPTH 64
#define MAX_STEPS 1024

/* Like a cursor, it fails for good and is checked once. */
struct machine {
	struct frame_state *state;
	u64 stack[MAX_DEPTH];
	size_t depth, next;
	bool failed;
};

static void push(struct machine *machine, u64 value)
{
	if (machine->depth == MAX_DEPTH)
		machine->failed = true;
	else
		machine->stack[machine->depth++] = value & machine->state->word_mask;
}

static u64 peek(struct machine *machine, u64 below)
{
	if (below < machine->depth)
		return machine->stack[machine->depth - 1 - below];
	machine->failed = true;
	return 0;
}

static u64 pop(struct machine *machine)
{
	u64 value = peek(machine, 0);

	machine->depth -= machine->depth > 0;
	return value;
}

static s64 as_signed(const struct machine *machine, u64 value)
{
	return machine->state->word_size == sizeof(u32) ? (s32)value : (s64)value;
}

static u64 combine(struct machine *machine, u32 atom, u64 left, u64 right)
{
	s64 signed_left = as_signed(machine, left), signed_right = as_signed(machine, right);

	switch (atom) {
	case DW_OP_and:
		return left & right;
	case DW_OP_or:
		return left | right;
	case DW_OP_xor:
		return left ^ right;
	case DW_OP_plus:
		return left + right;
	case DW_OP_minus:
		return left - right;
	case DW_OP_mul:
		return left * right;
	case DW_OP_div:
		if (!right)
			break;
		return signed_right == -1 ? -left : (u64)(signed_left / signed_right);
	case DW_OP_mod:
		if (!right)
			break;
		return left % right;
	case DW_OP_shl:
		return right < 64 ? left << right : 0;
	case DW_OP_shr:
		return right < 64 ? left >> right : 0;
	case DW_OP_shra:
		return signed_left >> MIN(right, 63);
	case DW_OP_eq:
		return left == right;
	case DW_OP_ne:
		return left != right;
	case DW_OP_lt:
		return signed_left < signed_right;
	case DW_OP_le:
		return signed_left <= signed_right;
	case DW_OP_gt:
		return signed_left > signed_right;
	case DW_OP_ge:
		return signed_left >= signed_right;
	default:
		break;
	}
	machine->failed = true;
	return 0;
}

static void push_memory(struct machine *machine, u64 size)
{
	u64 address = pop(machine), value = 0;

	if (!size || size > sizeof(u64) || !powerof2(size) ||
	    !frame_state__read(machine->state, address, size, &value))
		machine->failed = true;
	push(machine, value);
}

/* Moves the top entry below the `count` others. */
static void sink(struct machine *machine, size_t count)
{
	u64 top = peek(machine, 0);

	peek(machine, count);
	if (machine->failed)
		return;

	u64 *lowest = &machine->stack[machine->depth - 1 - count];

	memmove(lowest + 1, lowest, count * sizeof(*lowest));
	*lowest = top;
}

static void execute(struct machine *machine, const struct frame_op *op)
{
	u64 value = 0;

	switch (op->atom) {
	case DW_OP_bregx:
		machine->failed |= !frame_state__get(machine->state, op->base, &value);
		push(machine, value + op->operand);
		break;
	case DW_OP_lit0 ... DW_OP_lit31:
		push(machine, op->atom - DW_OP_lit0);
		break;
	case DW_OP_const1u ... DW_OP_consts:
		push(machine, op->operand);
		break;
	case DW_OP_deref:
		push_memory(machine, machine->state->word_size);
		break;
	case DW_OP_deref_size:
		push_memory(machine, op->operand);
		break;
	case DW_OP_dup:
	case DW_OP_over:
		push(machine, peek(machine, op->atom == DW_OP_over));
		break;
	case DW_OP_pick:
		push(machine, peek(machine, op->operand));
		break;
	case DW_OP_drop:
		pop(machine);
		break;
	case DW_OP_swap:
	case DW_OP_rot:
		sink(machine, op->atom == DW_OP_swap ? 1 : 2);
		break;
	case DW_OP_abs:
		value = pop(machine);
		push(machine, as_signed(machine, value) < 0 ? -value : value);
		break;
	case DW_OP_neg:
		push(machine, -pop(machine));
		break;
	case DW_OP_not:
		push(machine, ~pop(machine));
		break;
	case DW_OP_plus_uconst:
		push(machine, pop(machine) + op->operand);
		break;
	case DW_OP_skip:
	case DW_OP_bra:
		if (op->atom == DW_OP_skip || pop(machine))
			machine->next = op->operand;
		break;
	case DW_OP_nop:
		break;
	default:
		value = pop(machine);
		push(machine, combine(machine, op->atom, pop(machine), value));
	}
}

bool frame_state__evaluate(struct frame_state *state, const struct frame_op *ops, size_t count,
			   u64 *result)
{
	struct machine machine;

	machine.state = state;
	machine.depth = machine.next = 0;
	machine.failed = state->missed_memory = false;
	for (size_t steps = 0; machine.next < count && !machine.failed; steps++) {
		if (steps == MAX_STEPS)
			return false;
		execute(&machine, &ops[machine.next++]);
	}
	*result = pop(&machine);
	return !machine.failed;
}
