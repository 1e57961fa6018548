#include "util/profile/named_tree.h"

#include "util/base/escape.h"

#define NO_TASK UINT32_MAX

struct namer {
	struct named_tree *named;
	const struct profile *profile;
	const struct naming *naming;
	struct bytes_map tasks; /* to a ticket plus one */
	u32 truncated;
	/* The labels of each location's frames, outermost first, end to end. Both are arrays. */
	u32 *labels, *starts;
};

static u32 add_name(struct namer *namer, enum name_class class)
{
	namer->naming->finish(&namer->named->names.draft, class);
	return labels__add(&namer->named->names);
}

static enum name_class class_of(const struct profile_frame *frame)
{
	if (frame->is_inlined)
		return CLASS_INLINED;
	if (frame->kind == FRAME_KERNEL || frame->kind == FRAME_GUEST_KERNEL)
		return CLASS_KERNEL;
	if (frame->kind == FRAME_JIT)
		return CLASS_JIT;
	return frame->name ? CLASS_USER : CLASS_UNNAMED;
}

/* A frame without a name takes that of its binary, in brackets. */
static u32 name_frame(struct namer *namer, const struct profile_frame *frame)
{
	const struct catalog *catalog = &namer->profile->catalog;
	struct text *draft = &namer->named->names.draft;
	u32 string = frame->name ?: catalog__binary(catalog, frame->binary)->name;
	const char *name = string ? catalog__string(catalog, string) : "unknown";
	bool needs_brackets = !frame->name && name[0] != '[';

	text__repeat(draft, '[', needs_brackets);
	escape__terminal_string(draft, name);
	text__repeat(draft, ']', needs_brackets);
	return add_name(namer, class_of(frame));
}

static void name_locations(struct namer *namer)
{
	const struct catalog *catalog = &namer->profile->catalog;
	AUTO_FREE u32 *tickets = xcalloc(arrlenu(catalog->frames) + 1, sizeof(u32));

	for (size_t i = 0; i < arrlenu(catalog->frames); i++)
		tickets[i] = name_frame(namer, catalog__frame(catalog, i));
	for (size_t i = 0; i < arrlenu(catalog->locations); i++) {
		struct location location = catalog__location(catalog, i);

		arrput(namer->starts, arrlenu(namer->labels));
		while (location.count--)
			arrput(namer->labels, tickets[location.first + location.count]);
	}
	arrput(namer->starts, arrlenu(namer->labels));
}

static u32 name_task(struct namer *namer, const struct stack_owner *owner)
{
	u64 kept = namer->profile->options->kept;
	u32 key[] = { owner->comm, owner->pid, owner->tid };
	struct text *draft = &namer->named->names.draft;

	if (!(kept & (KEEP_COMM | KEEP_PROCESS_NAME)))
		return NO_TASK;

	struct bytes_map_entry *entry = bytes_map__intern(&namer->tasks, key, sizeof(key));

	if (!entry->value) {
		escape__terminal_string(
			draft, owner->comm ? catalog__string(&namer->profile->catalog, owner->comm)
					   : "[unnamed]");
		if (kept & KEEP_PID)
			text__printf(draft, "-%d", owner->pid);
		if (kept & KEEP_TID)
			text__printf(draft, "/%d", owner->tid);
		entry->value = (void *)((uintptr_t)add_name(namer, CLASS_TASK) + 1);
	}
	return (uintptr_t)entry->value - 1;
}

static void reverse(u32 *labels, size_t count)
{
	for (size_t i = 0; i < count / 2; i++) {
		u32 label = labels[i];

		labels[i] = labels[count - 1 - i];
		labels[count - 1 - i] = label;
	}
}

static struct path path_of(struct namer *namer, const struct profile_stack *stack, u32 task)
{
	const u32 *ranks = namer->named->names.ranks, *starts = namer->starts;
	bool is_base = stack->flags & STACK_BASE, is_cut = stack->flags & STACK_CUT;
	size_t length = (task != NO_TASK) + is_cut;

	for (size_t i = 0; i < stack->depth; i++)
		length += starts[stack->locations[i] + 1] - starts[stack->locations[i]];

	u32 *labels = arena__alloc(&namer->named->arena, length * sizeof(u32)), *next = labels;

	if (task != NO_TASK)
		*next++ = ranks[task];
	if (is_cut)
		*next++ = ranks[namer->truncated];
	for (size_t i = stack->depth; i--;)
		for (u32 at = starts[stack->locations[i]], end = starts[stack->locations[i] + 1];
		     at < end; at++)
			*next++ = namer->labels[at];
	if (namer->naming->leaves_first)
		reverse(labels, length);
	return (struct path){ labels, length, .weight = is_base ? 0 : stack->totals.weight,
			      .other = is_base ? stack->totals.weight : 0 };
}

void named_tree__build(struct named_tree *named, const struct profile *profile, u32 event,
		       const struct naming *naming, u64 least_weight)
{
	struct namer namer = { .named = named, .profile = profile, .naming = naming };
	size_t count = profile__stack_count(profile);
	AUTO_FREE u32 *tasks = xcalloc(count + 1, sizeof(u32));

	*named = (struct named_tree){ .tree.least_weight = least_weight };
	text__string(&named->names.draft, "[truncated]");
	namer.truncated = add_name(&namer, CLASS_UNNAMED);
	name_locations(&namer);
	for (size_t i = 0; i < count; i++)
		tasks[i] = name_task(&namer, &profile__stack(profile, i)->owner);
	labels__sort(&named->names);
	labels__rank(&named->names, namer.labels, arrlenu(namer.labels));
	for (size_t i = 0; i < count; i++) {
		const struct profile_stack *stack = profile__stack(profile, i);

		if (stack->owner.event == event)
			arrput(named->paths, path_of(&namer, stack, tasks[i]));
	}
	named->tree.label_count = labels__count(&named->names);
	call_tree__build(&named->tree, named->paths, arrlenu(named->paths));
	bytes_map__release(&namer.tasks);
	arrfree(namer.labels);
	arrfree(namer.starts);
}

void named_tree__release(struct named_tree *named)
{
	labels__release(&named->names);
	call_tree__release(&named->tree);
	arrfree(named->paths);
	arena__release(&named->arena);
}
