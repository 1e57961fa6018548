/*
 * --jit: writes each sampled function of a jitdump to an ELF file beside the dump, and maps that
 * just before the sample. The machine knows which function is where at each moment.
 */
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "util/base/file.h"
#include "util/rewrite/jit_elf.h"
#include "util/rewrite/stage.h"

struct jit_file {
	const char *path;
	struct build_id build_id;
	u64 offset; /* of the function in the dump */
	const struct dso *dso;
};

struct jit_stage {
	struct stage stage;
	struct bytes_map files; /* by dump and offset */
	u64 dumps;
	u64 told_time; /* of the latest mapping */
};

static bool is_32_bit(u16 machine)
{
	return machine == EM_386 || machine == EM_ARM || machine == EM_PPC;
}

/* The folder may be shared, as /tmp is: whatever has the name already is never written through. */
static bool write_file(const char *path, const char *dump_path, const struct text *content)
{
	struct stat dump;

	if (stat(dump_path, &dump) || (unlink(path) && errno != ENOENT))
		return false;

	int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
		      dump.st_mode & (S_IRUSR | S_IWUSR | S_IROTH |
				      (dump.st_mode & S_IROTH ? S_IRGRP : 0)));
	bool ok = fd >= 0 && file__write_all(fd, content->data, content->length);

	return fd >= 0 && !close(fd) && ok;
}

/* From DIR/jit-PID.dump to DIR/jitted-PID-INDEX.so. */
static char *path_of(const char *dump_path, u64 index)
{
	const char *name = basename(dump_path);

	return xasprintf("%.*sjitted-%lu-%" PRIu64 ".so", (int)(name - dump_path), dump_path,
			 strtoul(name + strlen("jit-"), NULL, 10), index);
}

static struct jit_file *make_file(struct jit_stage *self, struct dso *dump,
				  const struct jit_code *code, const char *name)
{
	struct rewrite *rewrite = self->stage.rewrite;
	const struct session *session = rewrite->session;
	u16 machine = session->env.elf_machine ?: session->arch->elf_machine;
	struct jit_elf elf = {
		code, name, machine, is_32_bit(machine), session->swap, { { 0 }, 0 }
	};
	AUTO_FREE char *path = path_of(dump->identity.name, code->index);
	AUTO_TEXT struct text content = { 0 };

	elf.build_id = jit_elf__compute_id(&elf);
	jit_elf__write(&elf, &content);
	if (!write_file(path, dump->identity.name, &content)) {
		error__format(
			rewrite->error,
			"%s: cannot write it beside its jitdump: %m; perfdig's own commands need no --jit",
			path);
		return NULL;
	}

	struct recorded_build_id listed = { path, elf.build_id, -1, CPUMODE_USER };
	struct record record = stage__make_build_id(&self->stage, &listed);

	stage__pass(&self->stage, &record); /* by which perf archive finds it */

	struct jit_file file = { arena__strdup(&self->files.arena, path), elf.build_id,
				 code->offset, NULL };

	return arena__copy(&self->files.arena, &file, sizeof(file));
}

static struct jit_file *file_for(struct jit_stage *self, struct dso *dump, u64 offset)
{
	struct symbol symbol;
	struct jit_code code = { 0 };

	if (!dso__find_symbol(dump, offset, &symbol))
		return NULL;

	const u64 key[] = { dump->index, symbol.start };
	struct bytes_map_entry *entry = bytes_map__intern(&self->files, key, sizeof(key));

	if (!entry->value && dso__jit_code(dump, offset, &code))
		entry->value = make_file(self, dump, &code, symbol.name);
	arrfree(code.lines);
	return entry->value;
}

static void map_file(struct jit_stage *self, const struct hit *hit, struct jit_file *file,
		     const struct mapping *code, u64 to_offset)
{
	struct machine *machine = self->stage.rewrite->machine;
	struct mmap_record map = {
		.pid = hit->sample->pid,
		.tid = hit->sample->tid,
		.start = code->start,
		.size = code->end - code->start,
		.pgoff = code->start + to_offset,
		.build_id = file->build_id,
		.protection = MMAP_READ | MMAP_EXEC,
		.flags = MMAP_SHARED,
		.path = file->path,
	};
	struct record record = stage__make_mmap(&self->stage, RECORD_MMAP2, CPUMODE_USER, &map,
						hit->record->evsel, hit->sample);

	self->told_time = MAX(self->told_time, record.time);
	file->dso = machine__mapping_of(machine, &record).dso;
	machine__apply(machine, &record);
	stage__pass(&self->stage, &record);
}

static void touch(struct stage *stage, const struct hit *hit)
{
	struct jit_stage *self = (struct jit_stage *)stage;
	const struct thread_view *thread = rewrite__thread(stage->rewrite, hit->sample);
	const struct mapping *code =
		hit->cpumode == CPUMODE_USER ? maps__find(thread->jit, hit->address) : NULL;

	if (!code || !code->dso || error__is_set(stage->rewrite->error))
		return;

	struct jit_file *file = file_for(self, code->dso, hit->address + code->to_offset);

	if (!file)
		return;

	/* The machine's own mappings are those of the output's reader, who sorts by time. */
	const struct mapping *told = maps__find(thread->user, hit->address);
	u64 to_offset = code->to_offset - file->offset + JIT_ELF_CODE_OFFSET;

	if (!told || told->dso != file->dso || told->to_offset != to_offset ||
	    told->start > code->start || told->end < code->end ||
	    hit->sample->time < self->told_time)
		map_file(self, hit, file, code, to_offset);
}

/* A dump that has been turned into files is no longer mapped, so nobody does that twice. */
static void take(struct stage *stage, const struct record *record)
{
	struct jit_stage *self = (struct jit_stage *)stage;
	struct rewrite *rewrite = stage->rewrite;
	struct dso *dso = record__is_user_mmap(record)
				  ? machine__mapping_of(rewrite->machine, record).dso
				  : NULL;

	if (dso && dso->identity.kind == DSO_JITDUMP) {
		self->dumps++;
		if (dso__problem(dso) == DSO_USABLE)
			return;
		notices__add(&rewrite->session->notices,
			     "%s: the jitdump is missing or unreadable, so its code stays unnamed",
			     dso->identity.name);
	}
	stage__pass(stage, record);
}

static void finish(struct stage *stage)
{
	struct session *session = stage->rewrite->session;

	if (!((struct jit_stage *)stage)->dumps)
		notices__add(&session->notices,
			     "%s: no process mapped a jit-PID.dump, so --jit had nothing to do",
			     session->name);
}

static void release(struct stage *stage)
{
	bytes_map__release(&((struct jit_stage *)stage)->files);
}

struct stage *jit_stage__new(struct rewrite *rewrite)
{
	static const struct stage_ops ops = {
		.take = take, .touch = touch, .finish = finish, .release = release
	};

	return stage__new(rewrite, &ops, sizeof(struct jit_stage));
}
