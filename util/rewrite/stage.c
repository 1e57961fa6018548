#include "util/rewrite/stage.h"

#include <limits.h>

void *stage__new(struct rewrite *rewrite, const struct stage_ops *ops, size_t size)
{
	struct stage *stage = xcalloc(1, size);

	*stage = (struct stage){ .ops = ops, .rewrite = rewrite };
	return stage;
}

void stage__free_chain(struct stage *stage)
{
	if (!stage)
		return;
	/* The last one stops the workers, which may be using what the others own. */
	stage__free_chain(stage->next);
	if (stage->ops->release)
		stage->ops->release(stage);
	text__release(&stage->made);
	free(stage);
}

void stage__start_record(struct stage *stage, u32 type, u16 misc)
{
	stage->made.length = 0;
	record__start(&stage->made, type, misc, stage->rewrite->session->swap);
}

void stage__put_integer(struct stage *stage, u64 value, size_t size)
{
	text__binary(&stage->made, value, size, stage->rewrite->session->swap);
}

/* The kernel's strings are no longer, and this keeps the record within its size. */
void stage__put_string(struct stage *stage, const char *string)
{
	text__append(&stage->made, string, strnlen(string, PATH_MAX));
	text__repeat(&stage->made, '\0', sizeof(u64) - stage->made.length % sizeof(u64));
}

static struct record made_record(struct stage *stage, const struct evsel *evsel, u64 time)
{
	struct record record;

	record__read_header(&record, (const u8 *)stage->made.data, stage->rewrite->session->swap);
	record.evsel = evsel;
	record.time = time;
	return record;
}

struct record stage__end_record(struct stage *stage, const struct evsel *evsel,
				const struct sample *moment)
{
	sample__synthesize_trailer(moment, &evsel->layout, &stage->made);
	record__finish(&stage->made, 0, stage->rewrite->session->swap);
	return made_record(stage, evsel, moment->time);
}

static void put_file_identity(struct stage *stage, const struct mmap_record *map)
{
	if (map->build_id.size) {
		stage__put_integer(stage, map->build_id.size, sizeof(u8));
		text__repeat(&stage->made, '\0', 3);
		text__append(&stage->made, map->build_id.bytes, BUILD_ID_MAX_SIZE);
	} else {
		stage__put_integer(stage, map->device_major, sizeof(u32));
		stage__put_integer(stage, map->device_minor, sizeof(u32));
		stage__put_integer(stage, map->inode, sizeof(u64));
		stage__put_integer(stage, map->inode_generation, sizeof(u64));
	}
}

struct record stage__make_mmap(struct stage *stage, u32 type, u16 misc,
			       const struct mmap_record *map, const struct evsel *evsel,
			       const struct sample *moment)
{
	misc = map->build_id.size ? misc | MISC_MMAP_BUILD_ID : misc & ~MISC_MMAP_BUILD_ID;
	stage__start_record(stage, type, misc);
	stage__put_integer(stage, (u32)map->pid, sizeof(u32));
	stage__put_integer(stage, (u32)map->tid, sizeof(u32));
	stage__put_integer(stage, map->start, sizeof(u64));
	stage__put_integer(stage, map->size, sizeof(u64));
	stage__put_integer(stage, map->pgoff, sizeof(u64));
	if (type == RECORD_MMAP2) {
		put_file_identity(stage, map);
		stage__put_integer(stage, map->protection, sizeof(u32));
		stage__put_integer(stage, map->flags, sizeof(u32));
	}
	stage__put_string(stage, map->path);
	return stage__end_record(stage, evsel, moment);
}

struct record stage__make_build_id(struct stage *stage, const struct recorded_build_id *recorded)
{
	stage->made.length = 0;
	recorded_build_id__put(recorded, stage->rewrite->session->swap, &stage->made);
	return made_record(stage, NULL, 0);
}

bool stage__make_sample(struct stage *stage, const struct evsel *evsel, const struct sample *sample,
			struct record *record)
{
	stage->made.length = 0;
	if (!sample__synthesize(sample, &evsel->layout, &stage->made))
		return false;
	*record = made_record(stage, evsel, sample->time);
	return true;
}

bool record__fields(const struct record *record, struct sample *fields)
{
	if (record->type != RECORD_SAMPLE) {
		sample__parse_trailer(fields, &record->evsel->layout, record__bytes(record));
		return true;
	}
	if (!sample__parse(fields, &record->evsel->layout, record__bytes(record)))
		return false;
	if (unlikely(record->evsel->is_off_cpu))
		sample__unpack_off_cpu(fields, record->swap);
	return true;
}

const struct sample *stage__reject_sample(struct stage *stage, const struct record *record)
{
	session__reject_sample(stage->rewrite->session, record__bytes(record));
	stage->rewrite->counts->dropped[DROPPED_MALFORMED]++;
	return NULL;
}
