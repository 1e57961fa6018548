/* Gathers a sample's frames from its chain, its branch stack and its stack dump. */
#include "util/unwind/resolver.h"

#define DEFAULT_KERNEL_LIMIT 127U

struct walk {
	struct resolver *resolver;
	const struct thread_view *thread;
	const struct evsel *evsel;
	const struct sample *sample;
	size_t count;	   /* of resolver->frames, whose capacity is enough */
	size_t first_user; /* index of the first user frame; SIZE_MAX if there is none */
	bool is_cut;
};

static void make_room(struct walk *walk, size_t more)
{
	arrsetlen(walk->resolver->frames, walk->count + more);
}

static inline void add_frame(struct walk *walk, enum cpumode cpumode, u64 address, bool is_return)
{
	walk->resolver->frames[walk->count++] =
		(struct frame){ address, resolver__site(walk->resolver, walk->thread, cpumode,
							address, is_return) };
}

static enum cpumode cpumode_of_marker(u64 marker)
{
	switch (marker) {
	case CONTEXT_KERNEL:
		return CPUMODE_KERNEL;
	case CONTEXT_USER:
	case CONTEXT_USER_DEFERRED:
		return CPUMODE_USER;
	case CONTEXT_HYPERVISOR:
		return CPUMODE_HYPERVISOR;
	default: /* a guest's frames keep their addresses, and get no names */
		return CPUMODE_UNKNOWN;
	}
}

static void add_chain(struct walk *walk)
{
	const struct words chain = walk->sample->callchain;
	enum cpumode cpumode = CPUMODE_USER;
	bool is_return = false;

	make_room(walk, chain.count);
	for (size_t i = 0; i < chain.count; i++) {
		u64 entry = words__at(&chain, i);

		if (likely(entry < CONTEXT_LOWEST)) {
			add_frame(walk, cpumode, entry, is_return);
			is_return = true;
			continue;
		}
		cpumode = cpumode_of_marker(entry);
		is_return = false;
		if (cpumode == CPUMODE_USER)
			walk->first_user = walk->count;
	}
}

static void check_kernel_limit(struct walk *walk)
{
	struct shortfall *shortfall = &walk->resolver->shortfall;

	if (likely(walk->count != (walk->evsel->attr.sample_max_stack ?: DEFAULT_KERNEL_LIMIT)))
		return;
	walk->is_cut = true;
	shortfall->at_kernel_limit++;
	shortfall->kernel_limit = MAX(shortfall->kernel_limit, walk->count);
}

/* In call-stack mode the branch stack holds the calls that have not returned. */
static void add_branch_calls(struct walk *walk)
{
	size_t calls = sample__branch_count(walk->sample);

	walk->count = MIN(walk->count, walk->first_user + 1);
	make_room(walk, calls + 1);
	if (walk->count == walk->first_user && calls)
		add_frame(walk, CPUMODE_USER, sample__branch(walk->sample, 0).to, false);
	for (size_t i = 0; i < calls; i++)
		add_frame(walk, CPUMODE_USER, sample__branch(walk->sample, i).from, false);
}

static struct site *locate(void *context, u64 address)
{
	struct walk *walk = context;

	return resolver__site(walk->resolver, walk->thread, CPUMODE_USER, address, false);
}

static struct unwind_task task_of(struct walk *walk)
{
	const struct sample *sample = walk->sample;
	const struct registers *registers = &sample->user_registers;
	struct resolver *resolver = walk->resolver;

	array_clear(resolver->user_frames);
	return (struct unwind_task){
		.arch = resolver->arch,
		.swap = walk->evsel->layout.swap,
		.is_32_bit = registers->abi == REGISTERS_32_BIT,
		.register_mask = walk->evsel->attr.sample_regs_user,
		.registers = registers->values.count ? registers->values.data : NULL,
		.stack = sample->stack,
		.stack_is_full = sample->stack.size == sample->stack_capacity,
		.locate = locate,
		.context = walk,
	};
}

static void add_unwound(struct walk *walk)
{
	struct resolver *resolver = walk->resolver;
	struct unwind_task task = task_of(walk);
	enum unwind_end end = unwind__walk(&task, resolver->max_stack, &resolver->user_frames);

	walk->is_cut = end != UNWIND_COMPLETE;
	make_room(walk, arrlenu(resolver->user_frames));
	/* perf shows an unwound caller at the last byte of its call. */
	array_for_each(frame, resolver->user_frames)
		resolver->frames[walk->count++] =
			(struct frame){ frame->address - frame->is_return, frame->site };
	if (walk->is_cut)
		shortfall__note_end(&resolver->shortfall, end,
				    arrlenu(resolver->user_frames)
					    ? resolver->frames[walk->count - 1].site->dso
					    : NULL,
				    walk->sample->stack_capacity);
}

static void repair_user_chain(struct walk *walk)
{
	struct resolver *resolver = walk->resolver;
	struct unwind_task task = task_of(walk);

	for (size_t i = walk->first_user; i < walk->count; i++)
		arrput(resolver->user_frames,
		       ((struct unwound_frame){ resolver->frames[i].address, NULL,
						i > walk->first_user }));
	unwind__repair_chain(&task, &resolver->user_frames);
	walk->count = walk->first_user;
	make_room(walk, arrlenu(resolver->user_frames));
	array_for_each(frame, resolver->user_frames)
		add_frame(walk, CPUMODE_USER, frame->address, frame->is_return);
}

struct stack resolver__stack(struct resolver *resolver, const struct thread_view *thread,
			     const struct evsel *evsel, const struct sample *sample)
{
	struct walk walk = { resolver, thread, evsel, sample, .first_user = SIZE_MAX };

	add_chain(&walk);
	check_kernel_limit(&walk);
	if (walk.first_user <= walk.count && evsel->attr.branch_sample_type & BRANCH_CALL_STACK)
		add_branch_calls(&walk);
	else if (walk.first_user >= walk.count && evsel__has(evsel, SAMPLE_STACK_USER) &&
		 sample->user_registers.values.count)
		add_unwound(&walk);
	else if (walk.first_user < walk.count && resolver->repairs_chains)
		repair_user_chain(&walk);
	resolver->frame_count = MIN(walk.count, resolver->max_stack);
	return (struct stack){
		.frames = resolver->frames,
		.count = resolver->frame_count,
		.is_cut = walk.is_cut || walk.count > resolver->max_stack,
	};
}
