/*
 * Finds the addresses in each sample, and has the later stages touch them before it goes on. A
 * mapping is touched at least once for each thread, and again after the thread's state has changed.
 */
#include "util/base/hash.h"
#include "util/rewrite/stage.h"

#define RECENT_BITS 10
#define REGION_SHIFT 18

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
	struct sample_reader reader;
	bool has_dumps;
	struct u64_map programs; /* by the machine's struct process */
};

struct visit {
	struct hits_stage *self;
	struct hit hit;
	s32 pid, tid;
	u64 serial, kernel_serial; /* of the thread's view, and of the kernel's mappings */
};

/* What the kernel has mapped is the same for all threads. */
static inline u64 tag_of(const struct visit *visit, enum cpumode cpumode)
{
	return (cpumode == CPUMODE_KERNEL ? visit->kernel_serial : visit->serial) << 3 | cpumode;
}

/* Returns the addresses that the touch has dealt with. None if nothing is mapped there. */
static struct touched_range touch(struct visit *visit, enum cpumode cpumode, u64 address)
{
	const struct sample *sample = visit->hit.sample;
	const struct thread_view *thread = rewrite__thread(visit->self->stage.rewrite, sample);
	const struct mapping *mapping = thread_view__find(thread, cpumode, address);

	if (!mapping)
		return (struct touched_range){ 0 };

	struct touched_range range = { mapping->start, mapping->end - mapping->start,
				       tag_of(visit, cpumode), sample->time };

	if (mapping != maps__find(thread->jit, address) &&
	    maps__overlap(thread->jit, mapping->start, mapping->end)) {
		range.start = address;
		range.size = 1;
	}
	visit->hit.cpumode = cpumode;
	visit->hit.address = address;
	for (struct stage *later = visit->self->stage.next; later; later = later->next)
		if (later->ops->touch)
			later->ops->touch(later, &visit->hit);
	return range;
}

static ALWAYS_INLINE struct touched_range visit_address(struct visit *visit, enum cpumode cpumode,
							u64 address)
{
	u64 tag = tag_of(visit, cpumode);
	struct touched_range *recent =
		&visit->self->recent[hash_u64(address >> REGION_SHIFT ^ tag << 40) >>
				     (64 - RECENT_BITS)];

	if (likely(address - recent->start < recent->size && recent->tag == tag &&
		   recent->time <= visit->hit.sample->time))
		return *recent;

	struct touched_range range = touch(visit, cpumode, address);

	if (range.size)
		*recent = range;
	return range;
}

static void visit_either_side(struct visit *visit, u64 address)
{
	visit_address(visit, CPUMODE_USER, address);
	visit_address(visit, CPUMODE_KERNEL, address);
}

static void visit_chain(struct visit *visit, struct words chain)
{
	enum cpumode cpumode = CPUMODE_USER;
	u64 done_from = 0, done_size = 0; /* callers are mostly in their callee's mapping */

	for (size_t i = 0; i < chain.count; i++) {
		u64 entry = words__at(&chain, i);

		if (likely(entry - done_from < done_size))
			continue;
		if (entry >= CONTEXT_LOWEST) {
			cpumode = entry == CONTEXT_KERNEL ? CPUMODE_KERNEL
				  : entry == CONTEXT_USER ? CPUMODE_USER
							  : CPUMODE_UNKNOWN;
			done_size = 0;
			continue;
		}

		struct touched_range range = visit_address(visit, cpumode, entry);

		if (!range.size || entry == range.start) /* its call may be the end of another */
			visit_address(visit, cpumode, entry - 1);
		done_from = range.start + 1;
		done_size = MIN(range.size - !!range.size,
				CONTEXT_LOWEST - MIN(done_from, CONTEXT_LOWEST));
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

	while (jit && cursor__left(&dump) >= word_size) {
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
	visit_jit_callers(visit);
}

/* A visit that goes on to more records must see no change to the machine in between. */
static ALWAYS_INLINE void turn_to(struct visit *visit, const struct record *record,
				  const struct sample *sample)
{
	struct rewrite *rewrite = visit->self->stage.rewrite;

	visit->hit.record = record;
	visit->hit.sample = sample;
	if (visit->serial && visit->pid == sample->pid && visit->tid == sample->tid)
		return;
	visit->pid = sample->pid;
	visit->tid = sample->tid;
	visit->serial = rewrite__thread(rewrite, sample)->serial;
	visit->kernel_serial = rewrite->machine->threads.kernel_serial;
}

static void visit_rare_fields(struct visit *visit, const struct sample *sample)
{
	if (sample->addr)
		visit_either_side(visit, sample->addr);
	for (size_t i = 0; i < sample__branch_count(sample); i++) {
		visit_either_side(visit, sample__branch(sample, i).from);
		visit_either_side(visit, sample__branch(sample, i).to);
	}
	/* Unwinding starts from these, as does the repair of arm64's chains. */
	for (size_t i = 0; i < sample->user_registers.values.count; i++)
		visit_address(visit, CPUMODE_USER, words__at(&sample->user_registers.values, i));
	if (sample->stack.size)
		visit_dump(visit);
}

static ALWAYS_INLINE bool visit_sample(struct visit *visit, const struct record *record)
{
	struct hits_stage *self = visit->self;
	const struct sample *sample = stage__read_sample(&self->stage, &self->reader, record);

	if (!sample)
		return false;
	turn_to(visit, record, sample);
	visit_address(visit, sample__cpumode(sample), sample->ip);
	if (sample->callchain.count)
		visit_chain(visit, sample->callchain);
	if (evsel__has(record->evsel,
		       SAMPLE_ADDR | SAMPLE_BRANCH_STACK | SAMPLE_REGS_USER | SAMPLE_STACK_USER))
		visit_rare_fields(visit, sample);
	return true;
}

static COLD void visit_deferred_chain(struct hits_stage *self, const struct record *record)
{
	struct visit visit = { .self = self };
	struct sample trailer;

	record__fields(record, &trailer);
	turn_to(&visit, record, &trailer);
	visit_chain(&visit, record__deferred_chain(record).chain);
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

	if (likely(record->type == RECORD_SAMPLE)) {
		if (!visit_sample(&(struct visit){ .self = self }, record))
			return;
	} else if (record->type == RECORD_CALLCHAIN_DEFERRED) {
		visit_deferred_chain(self, record);
	} else if (self->has_dumps) {
		follow_programs(self, record);
	}
	stage__pass(stage, record);
}

static void take_row(struct stage *stage, const struct sample_row *row)
{
	struct visit visit = { .self = (struct hits_stage *)stage };
	struct bytes rest = row->bytes;
	struct sample_row sound = { { rest.data, 0 }, 0 };
	struct record record;

	while (session__next_in_row(stage->rewrite->session, &rest, &record)) {
		if (likely(record.type != RECORD_SAMPLE || visit_sample(&visit, &record))) {
			sound.bytes.size += record.size;
			sound.samples += record.type == RECORD_SAMPLE;
		} else {
			stage__pass_row(stage, &sound);
			sound = (struct sample_row){ { rest.data, 0 }, 0 };
		}
	}
	stage__pass_row(stage, &sound);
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
	static const struct stage_ops ops = { .take = take,
					      .take_row = take_row,
					      .release = release };
	struct hits_stage *self = stage__new(rewrite, &ops, sizeof(*self));

	rewrite->checks_samples = true;
	self->has_dumps = evlist__sample_type(&rewrite->session->evlist) & SAMPLE_STACK_USER;
	return &self->stage;
}
