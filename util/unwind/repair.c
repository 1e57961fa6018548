/* The kernel cannot tell whether the sampled function has saved its link register. Rules can. */
#include "util/base/array.h"
#include "util/unwind/frame_state.h"

bool unwind__repairs_chains(const struct arch *arch)
{
	return arch->chain_flaw != CHAIN_IS_SOUND;
}

/* A call that has returned leaves the link register pointing into the function that made it. */
static bool is_stale_link(const struct unwind_task *task, const struct site *sampled, u64 link)
{
	const struct site *target = task->locate(task->context, link);
	struct symbol function;

	return target->dso == sampled->dso &&
	       dso__find_symbol(sampled->dso, sampled->offset, &function) &&
	       target->offset - function.start < function.end - function.start;
}

/* The chain is: the sampled address, the link register, the slot for saving it, the callers. */
static void drop_spare_entry(const struct unwind_task *task, const struct site *sampled,
			     const struct frame_rule *rule, struct unwound_frame **frames)
{
	const struct value_rule *link = frame_rule__value(rule, rule->return_register);
	bool has_frame =
		rule->cfa.base != unwind_task__abi(task)->stack_pointer || rule->cfa.offset;
	bool is_saved = link && link->is_saved;

	if (arrlenu(*frames) < 2)
		return;
	if (is_saved && (has_frame || is_stale_link(task, sampled, (*frames)[1].address)))
		arrdel(*frames, 1);
	else if (has_frame && arrlenu(*frames) > 2)
		arrdel(*frames, 2);
}

static void add_linked_caller(const struct unwind_task *task, const struct frame_rule *rule,
			      struct unwound_frame **frames)
{
	const struct arch_abi *abi = unwind_task__abi(task);
	struct unwound_frame caller = { 0 };
	struct frame_state state;

	frame_state__init(&state, task, abi);
	if (rule->return_register != abi->link || frame_rule__value(rule, abi->link) ||
	    !frame_state__get(&state, abi->link, &caller.address))
		return;
	/* Like any caller that was unwound, it shows at the last byte of its call. */
	caller.address = (caller.address & abi->code_mask) - 1;
	if (site__is_code(task->locate(task->context, caller.address)))
		arrins(*frames, 1, caller);
}

void unwind__repair_chain(const struct unwind_task *task, struct unwound_frame **frames)
{
	if (!arrlenu(*frames) || !unwind_task__abi(task))
		return;

	struct site *sampled = task->locate(task->context, (*frames)[0].address);
	const struct frame_rule *rule = sampled->dso ? site__rule(sampled) : NULL;

	if (!rule || rule->is_outermost)
		return;
	if (task->arch->chain_flaw == CHAIN_ADDS_LINK)
		drop_spare_entry(task, sampled, rule, frames);
	else if (task->arch->chain_flaw == CHAIN_OMITS_LINK)
		add_linked_caller(task, rule, frames);
}
