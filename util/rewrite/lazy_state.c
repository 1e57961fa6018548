/*
 * Holds back what describes a process, and tells the reader of the output each part just before the
 * first sample that needs it. That takes one pass, works on pipes, and says nothing of the rest:
 * not of a parent, nor of the program that a process was before an exec.
 */
#include "util/rewrite/stage.h"

/* What an MMAP record says besides the task and the place. */
struct mapped_file {
	u32 type;
	u16 misc;
	struct mmap_record map;
};

struct lazy_state_stage {
	struct stage stage;
	bool hides_tasks;
	struct sample_reader reader;
	struct threads told; /* what the reader knows */
	u64 told_time;	     /* the latest time at which it was told anything */
	u64 told_view;	     /* the serial of the last view that was compared */
	/* The machine's user mappings are given names whose addresses lead back to their files. */
	struct bytes_map files;
	struct u64_map files_by_name;
	struct u64_map jitdump_starts; /* by pid */
	struct u64_map untold_execs;   /* by tid */
	struct u64_map told_cgroups;
	struct bytes_map build_ids; /* path to the untold struct recorded_build_id, or to TOLD */
	struct arena arena;
};

#define TOLD(self) ((void *)(self))

static struct mapped_file *intern_file(struct lazy_state_stage *self, const struct record *record,
				       const struct mmap_record *map, const struct dso *dso)
{
	struct text *key = &self->stage.made;
	/* The dso stands for the file's identity, and for the pid of a perf map. */
	const u64 parts[] = { record->type, record->misc, map->protection, map->flags, dso->index };

	key->length = 0;
	text__append(key, parts, sizeof(parts));
	text__string(key, map->path);

	struct bytes_map_entry *entry = bytes_map__intern(&self->files, key->data, key->length);

	if (!entry->value) {
		struct mapped_file file = { record->type, record->misc, *map };

		file.map.path = entry->key + sizeof(parts);
		entry->value = arena__copy(&self->arena, &file, sizeof(file));
		u64_map__put(&self->files_by_name, (uintptr_t)file.map.path, entry->value);
	}
	return entry->value;
}

static void hold_mapping(struct lazy_state_stage *self, const struct record *record)
{
	struct rewrite *rewrite = self->stage.rewrite;
	struct mmap_record map = record__mmap(record);
	struct mapping mapping = machine__mapping_of(rewrite->machine, record);
	struct process *process = rewrite__process(rewrite, map.pid, map.tid);

	mapping.name = intern_file(self, record, &map, mapping.dso)->map.path;
	maps__insert(&process->user, &mapping);
	threads__space_changed(&rewrite->machine->threads, process);
	if (mapping.dso->identity.kind == DSO_JITDUMP)
		u64_map__put(&self->jitdump_starts, (u32)map.pid,
			     arena__copy(&self->arena, &map.start, sizeof(map.start)));
}

static void hold_build_id(struct lazy_state_stage *self, const struct record *record)
{
	struct env parsed = { .swap = record->swap };

	env__add_build_ids(&parsed, record__bytes(record));
	array_for_each(recorded, parsed.build_ids) {
		struct bytes_map_entry *entry =
			bytes_map__intern(&self->build_ids, recorded->path, strlen(recorded->path));

		recorded->path = entry->key;
		if (recorded->cpumode != CPUMODE_USER || entry->value == TOLD(self))
			stage__pass(&self->stage, record);
		else
			entry->value = arena__copy(&self->arena, recorded, sizeof(*recorded));
	}
	env__release(&parsed);
}

static void tell_build_id(struct lazy_state_stage *self, const char *path)
{
	struct bytes_map_entry *entry = bytes_map__intern(&self->build_ids, path, strlen(path));

	if (entry->value && entry->value != TOLD(self)) {
		struct record record = stage__make_build_id(&self->stage, entry->value);

		stage__pass(&self->stage, &record);
	}
	entry->value = TOLD(self);
}

static void tell(struct lazy_state_stage *self, struct record record)
{
	self->told_time = MAX(self->told_time, record.time);
	stage__pass(&self->stage, &record);
}

/* A reader sorts a late sample before what it was told for later ones. */
static bool is_late(const struct lazy_state_stage *self, const struct sample *sample)
{
	return sample->time < self->told_time;
}

static void tell_mapping(struct lazy_state_stage *self, const struct hit *hit)
{
	const struct sample *sample = hit->sample;
	const struct thread_view *thread = rewrite__thread(self->stage.rewrite, sample);
	const struct mapping *mapping = maps__find(thread->user, hit->address);
	const struct mapped_file *file =
		mapping ? u64_map__get(&self->files_by_name, (uintptr_t)mapping->name) : NULL;
	struct maps **told = &threads__get(&self->told, sample->pid, sample->tid)->process->user;
	const struct mapping *known = maps__find(*told, hit->address);

	if (!file || (known && known->name == mapping->name &&
		      known->to_offset == mapping->to_offset && known->start <= mapping->start &&
		      known->end >= mapping->end && !is_late(self, sample)))
		return;

	const struct dso_identity *identity = &mapping->dso->identity;
	struct mmap_record map = file->map;

	/* A forked child's JIT code is in its parent's perf map, which only its name can say. */
	if (identity->kind == DSO_PERF_MAP && map.pid != sample->pid)
		map.path = identity->name;
	map.pid = sample->pid;
	map.tid = sample->tid;
	map.start = mapping->start;
	map.size = mapping->end - mapping->start;
	map.pgoff = mapping->start + mapping->to_offset;
	maps__insert(told, mapping);
	tell_build_id(self, identity->is_32_bit ? "[vdso32]" : map.path);
	tell(self, stage__make_mmap(&self->stage, file->type, file->misc, &map, hit->record->evsel,
				    sample));
}

static void tell_name(struct lazy_state_stage *self, const struct record *record,
		      const struct sample *sample)
{
	struct stage *stage = &self->stage;
	const struct thread *real =
		threads__get(&stage->rewrite->machine->threads, sample->pid, sample->tid);
	struct thread *told = threads__get(&self->told, sample->pid, sample->tid);
	bool is_exec = u64_map__remove(&self->untold_execs, (u32)sample->tid);

	if (!is_exec && told->comm == real->comm && !(real->comm && is_late(self, sample)))
		return;
	told->comm = real->comm;
	stage__start_record(stage, RECORD_COMM, is_exec ? MISC_COMM_EXEC : 0);
	stage__put_integer(stage, (u32)sample->pid, sizeof(u32));
	stage__put_integer(stage, (u32)sample->tid, sizeof(u32));
	stage__put_string(stage, rewrite__thread(stage->rewrite, sample)->comm);
	tell(self, stage__end_record(stage, record->evsel, sample));
}

static void tell_thread(struct lazy_state_stage *self, const struct record *record,
			const struct sample *sample)
{
	u64 view = rewrite__thread(self->stage.rewrite, sample)->serial;

	if (view == self->told_view && !is_late(self, sample))
		return;
	self->told_view = view;
	if (self->hides_tasks)
		tell_name(self, record, sample);

	/* No sample is in a jitdump's mapping, but it is how a reader finds the dump. */
	const u64 *jitdump = u64_map__get(&self->jitdump_starts, (u32)sample->pid);

	if (jitdump && rewrite__process(self->stage.rewrite, sample->pid, sample->tid)->jitdump)
		tell_mapping(self, &(struct hit){ record, sample, CPUMODE_USER, *jitdump });
}

static void tell_cgroup(struct lazy_state_stage *self, const struct record *record,
			const struct sample *sample)
{
	const char *path = machine__cgroup(self->stage.rewrite->machine, sample->cgroup);

	if (!path ||
	    (u64_map__put(&self->told_cgroups, sample->cgroup, self) && !is_late(self, sample)))
		return;
	stage__start_record(&self->stage, RECORD_CGROUP, 0);
	stage__put_integer(&self->stage, sample->cgroup, sizeof(u64));
	stage__put_string(&self->stage, path);
	tell(self, stage__end_record(&self->stage, record->evsel, sample));
}

static void touch(struct stage *stage, const struct hit *hit)
{
	struct lazy_state_stage *self = (struct lazy_state_stage *)stage;

	if (hit->cpumode != CPUMODE_USER)
		return;
	tell_thread(self, hit->record, hit->sample);
	tell_mapping(self, hit);
}

static bool tell_what_it_needs(struct lazy_state_stage *self, const struct record *record)
{
	const struct sample *sample = stage__read_sample(&self->stage, &self->reader, record);

	if (!sample)
		return false;
	tell_thread(self, record, sample);
	if (self->hides_tasks && sample->cgroup)
		tell_cgroup(self, record, sample);
	return true;
}

/* A FORK or an EXIT makes a reader forget a thread. Returns whether it knew that one. */
static bool forget_thread(struct lazy_state_stage *self, s32 tid)
{
	bool is_known = u64_map__get(&self->told.by_tid, (u32)tid);

	threads__remove(&self->told, tid);
	u64_map__remove(&self->untold_execs, (u32)tid);
	return is_known;
}

/* Returns whether the record itself goes on. */
static bool examine(struct lazy_state_stage *self, const struct record *record)
{
	struct rewrite *rewrite = self->stage.rewrite;
	struct sample trailer;

	switch (record->type) {
	case RECORD_SAMPLE:
		return tell_what_it_needs(self, record);
	case RECORD_SWITCH:
	case RECORD_SWITCH_CPU_WIDE:
		record__fields(record, &trailer);
		tell_thread(self, record, &trailer);
		return true;
	case RECORD_MMAP:
	case RECORD_MMAP2:
		if (record__is_user_mmap(record))
			hold_mapping(self, record);
		return !record__is_user_mmap(record);
	case RECORD_COMM:
		if (self->hides_tasks && record->misc & MISC_COMM_EXEC)
			u64_map__put(&self->untold_execs, (u32)record__comm(record).tid, self);
		return !self->hides_tasks;
	case RECORD_FORK:
	case RECORD_EXIT:
		return forget_thread(self, record__task(record).tid) || !self->hides_tasks;
	case RECORD_CGROUP:
		return !self->hides_tasks;
	case RECORD_HEADER_BUILD_ID:
		if (self->hides_tasks)
			hold_build_id(self, record);
		return !self->hides_tasks;
	case RECORD_AUXTRACE_INFO:
		return error__set(
			rewrite->error,
			"%s: has AUX trace data, which %s cannot see into; first make samples of it with 'perf inject --itrace --strip'",
			rewrite->session->name, self->hides_tasks ? "a filter" : "-B");
	default:
		return true;
	}
}

static void take(struct stage *stage, const struct record *record)
{
	if (examine((struct lazy_state_stage *)stage, record))
		stage__pass(stage, record);
}

static void release(struct stage *stage)
{
	struct lazy_state_stage *self = (struct lazy_state_stage *)stage;

	threads__release(&self->told);
	bytes_map__release(&self->files);
	u64_map__release(&self->files_by_name);
	u64_map__release(&self->jitdump_starts);
	u64_map__release(&self->untold_execs);
	u64_map__release(&self->told_cgroups);
	bytes_map__release(&self->build_ids);
	arena__release(&self->arena);
}

struct stage *lazy_state_stage__new(struct rewrite *rewrite, bool hides_tasks)
{
	static const struct stage_ops ops = { .take = take, .touch = touch, .release = release };
	struct lazy_state_stage *self = stage__new(rewrite, &ops, sizeof(*self));

	self->hides_tasks = hides_tasks;
	return &self->stage;
}
