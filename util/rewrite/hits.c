/*
 * Finds the addresses in each sample, and has the later stages touch them before it goes on. A
 * mapping is touched at least once for each thread, and again after the thread's state has changed.
 */
#include "util/base/hash.h"
#include "util/rewrite/stage.h"

#define RECENT_BITS 10
#define PAGE_SHIFT 12

/* Addresses that need no touch, for a thread's view and a mode, from `time` on. */
struct touched_range {
	u64 start, size;
	u64 tag, time;
};

/*
 * Unwinding a stack dump may need any mapping of the program. The machine has the mappings from
 * before an exec as well, which are another program's.
 */
struct program {
	struct maps *mappings, *untouched;
	u64 touch_time;
};

struct hits_stage {
	struct stage stage;
	struct touched_range recent[1 << RECENT_BITS];
	bool has_dumps;
	struct u64_map programs; /* by the machine's struct process */
};

struct visit {
	struct hits_stage *self;
	struct hit hit;
	u64 serial; /* of the thread's view */
	bool has_jit;
	struct touched_range last;
};

static inline bool covers(const struct touched_range *range, u64 tag, u64 address, u64 time)
{
	return address - range->start < range->size && range->tag == tag && range->time <= time;
}

static inline u64 tag_of(const struct visit *visit, enum cpumode cpumode)
{
	return visit->serial << 3 | cpumode;
}

static struct touched_range touch(struct visit *visit, enum cpumode cpumode, u64 address)
{
	struct rewrite *rewrite = visit->self->stage.rewrite;
	const struct sample *sample = visit->hit.sample;
	struct touched_range range = { address, 1, tag_of(visit, cpumode), sample->time };
	const struct thread_view *thread = rewrite__thread(rewrite, sample);
	const struct mapping *mapping = thread_view__find(thread, cpumode, address);

	if (!mapping)
		return range;
	if (mapping == maps__find(thread->jit, address) ||
	    !maps__overlap(thread->jit, mapping->start, mapping->end)) {
		range.start = mapping->start;
		range.size = mapping->end - mapping->start;
	}
	visit->hit.cpumode = cpumode;
	visit->hit.address = address;
	for (struct stage *later = visit->self->stage.next; later; later = later->next)
		if (later->ops->touch)
			later->ops->touch(later, &visit->hit);
	return range;
}

static inline void visit_address(struct visit *visit, enum cpumode cpumode, u64 address)
{
	u64 tag = tag_of(visit, cpumode), time = visit->hit.sample->time;

	if (likely(covers(&visit->last, tag, address, time)))
		return;

	struct touched_range *recent =
		&visit->self->recent[hash_u64(address >> PAGE_SHIFT ^ tag << 40) >>
				     (64 - RECENT_BITS)];

	if (unlikely(!covers(recent, tag, address, time)))
		*recent = touch(visit, cpumode, address);
	visit->last = *recent;
}

static void visit_either_side(struct visit *visit, u64 address)
{
	visit_address(visit, CPUMODE_USER, address);
	visit_address(visit, CPUMODE_KERNEL, address);
}

static inline void visit_chain(struct visit *visit, const struct words *chain)
{
	enum cpumode cpumode = CPUMODE_USER;

	for (size_t i = 0; i < chain->count; i++) {
		u64 entry = words__at(chain, i);

		if (unlikely(entry >= CONTEXT_LOWEST)) {
			cpumode = entry == CONTEXT_KERNEL ? CPUMODE_KERNEL
				  : entry == CONTEXT_USER ? CPUMODE_USER
							  : CPUMODE_UNKNOWN;
			continue;
		}
		visit_address(visit, cpumode, entry);
		if (unlikely(entry == visit->last.start)) /* its call ended the mapping before */
			visit_address(visit, cpumode, entry - 1);
	}
}

static void visit_mappings(struct visit *visit, const struct maps *maps)
{
	for (; maps; maps = maps->above) {
		visit_mappings(visit, maps->below);
		touch(visit, CPUMODE_USER, maps->mapping.start);
	}
}

static void set_maps(struct maps **maps, struct maps *value)
{
	maps__share(value);
	maps__drop(*maps);
	*maps = value;
}

static struct program *program_of(struct hits_stage *self, s32 pid, s32 tid)
{
	uintptr_t key = (uintptr_t)rewrite__process(self->stage.rewrite, pid, tid);
	struct program *program = u64_map__get(&self->programs, key);

	if (!program)
		u64_map__put(&self->programs, key, program = xcalloc(1, sizeof(*program)));
	return program;
}

/* JIT functions are too many to touch them all, so any word of the dump may be a return address. */
static void visit_jit_callers(struct visit *visit)
{
	const struct sample *sample = visit->hit.sample;
	size_t word_size =
		sample->user_registers.abi == REGISTERS_32_BIT ? sizeof(u32) : sizeof(u64);
	struct maps *jit = maps__share(rewrite__thread(visit->self->stage.rewrite, sample)->jit);
	struct cursor dump = cursor__over(sample->stack, visit->hit.record->swap);

	while (cursor__left(&dump) >= word_size) {
		u64 word = cursor__uint(&dump, word_size);

		if (maps__find(jit, word - 1))
			visit_address(visit, CPUMODE_USER, word - 1);
	}
	maps__drop(jit);
}

static void visit_dump(struct visit *visit)
{
	const struct sample *sample = visit->hit.sample;
	struct program *program = program_of(visit->self, sample->pid, sample->tid);

	if (sample->time < program->touch_time)
		set_maps(&program->untouched, program->mappings);
	if (program->untouched) {
		visit_mappings(visit, program->untouched);
		set_maps(&program->untouched, NULL);
		program->touch_time = sample->time;
	}
	if (visit->has_jit)
		visit_jit_callers(visit);
}

static void visit_record(struct hits_stage *self, const struct record *record)
{
	struct sample sample;

	if (!record__fields(record, &sample))
		return;

	const struct thread_view *thread = rewrite__thread(self->stage.rewrite, &sample);
	struct visit visit = {
		self, { record, &sample, 0, 0 }, thread->serial, thread->jit, { 0 }
	};

	if (record->type == RECORD_CALLCHAIN_DEFERRED)
		sample.callchain = record__deferred_chain(record).chain;
	else
		visit_address(&visit, sample__cpumode(&sample), sample.ip);
	visit_chain(&visit, &sample.callchain);
	if (sample.addr)
		visit_either_side(&visit, sample.addr);
	for (size_t i = 0; i < sample__branch_count(&sample); i++) {
		visit_either_side(&visit, sample__branch(&sample, i).from);
		visit_either_side(&visit, sample__branch(&sample, i).to);
	}
	/* Unwinding starts from these, as does the repair of arm64's chains. */
	for (size_t i = 0; i < sample.user_registers.values.count; i++)
		visit_address(&visit, CPUMODE_USER, words__at(&sample.user_registers.values, i));
	if (sample.stack.size)
		visit_dump(&visit);
}

static void free_program(struct program *program)
{
	if (program) {
		maps__drop(program->mappings);
		maps__drop(program->untouched);
	}
	free(program);
}

static void restart_program(struct program *program, struct maps *mappings)
{
	set_maps(&program->mappings, mappings);
	set_maps(&program->untouched, mappings);
}

static void follow_mmap(struct hits_stage *self, const struct record *record)
{
	struct mmap_record map = record__mmap(record);
	struct program *program = program_of(self, map.pid, map.tid);
	struct mapping range = { .start = map.start, .end = map.start + map.size };

	maps__insert(&program->mappings, &range);
	maps__insert(&program->untouched, &range);
}

static void follow_task(struct hits_stage *self, const struct record *record)
{
	struct task_record task = record__task(record);
	struct program *program = program_of(self, task.pid, task.tid);
	const struct process *process = rewrite__process(self->stage.rewrite, task.pid, task.tid);

	if (record->type == RECORD_EXIT && process->references == 1)
		free_program(u64_map__remove(&self->programs, (uintptr_t)process));
	else if (record->type == RECORD_EXIT && task.pid == task.tid) /* a reader forgets them */
		restart_program(program, program->mappings);
	else if (record->type == RECORD_FORK && task.pid != task.parent_pid)
		restart_program(
			program,
			record->misc & MISC_FORK_SYNTHESIZED
				? NULL
				: program_of(self, task.parent_pid, task.parent_tid)->mappings);
}

static void follow_programs(struct hits_stage *self, const struct record *record)
{
	if (record__is_user_mmap(record))
		follow_mmap(self, record);
	else if (record->type == RECORD_FORK || record->type == RECORD_EXIT)
		follow_task(self, record);
	else if (record->type == RECORD_COMM && record->misc & MISC_COMM_EXEC)
		restart_program(
			program_of(self, record__comm(record).pid, record__comm(record).tid), NULL);
}

static void take(struct stage *stage, const struct record *record)
{
	struct hits_stage *self = (struct hits_stage *)stage;

	if (record->type == RECORD_SAMPLE || record->type == RECORD_CALLCHAIN_DEFERRED)
		visit_record(self, record);
	else if (self->has_dumps)
		follow_programs(self, record);
	stage__pass(stage, record);
}

static void release(struct stage *stage)
{
	struct hits_stage *self = (struct hits_stage *)stage;

	u64_map_for_each(entry, &self->programs)
		free_program(entry->value);
	u64_map__release(&self->programs);
}

struct stage *hits_stage__new(struct rewrite *rewrite)
{
	static const struct stage_ops ops = { .take = take, .release = release };
	struct hits_stage *self = stage__new(rewrite, &ops, sizeof(*self));

	self->has_dumps = evlist__sample_type(&rewrite->session->evlist) & SAMPLE_STACK_USER;
	return &self->stage;
}
