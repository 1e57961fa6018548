/* The last stage: packs records into batches, which workers check, edit, compress and write. */
#include "util/base/pool.h"
#include "util/rewrite/stage.h"

/* Small enough to stay in a core's cache, and large enough to compress well. */
#define BATCH_SIZE (512 * KIB)

/* Sorting scatters records. Copies of small ones make rows again, for less than a row each costs.
 */
#define SMALL_RECORD 256

/* Records of one type and event that lie one after the other. */
struct row {
	const u8 *data;
	size_t size;
	u32 type;
	bool is_ready;		   /* to be written as it is */
	const struct evsel *evsel; /* NULL in a ready row, whose samples may be of any event */
	const struct edited_event *event;
	struct thread_view *thread; /* held, for samples whose chains are converted */
};

struct job {
	struct row *rows; /* array */
	struct arena copies;
	u64 session_mark;
	struct parcel parcel;
	u64 samples;
	struct bytes *malformed; /* array */
	struct error error;
};

struct worker {
	struct editing editing;
	struct compressor compressor;
};

struct output_stage {
	struct stage stage;
	struct pool *pool;
	struct job *job; /* being filled; NULL after a failure */
	size_t job_bytes;
	struct worker **workers;
	unsigned int threads;
	struct error failure; /* of the job that stopped the pool */
};

/* Leaves out the samples whose fields overrun them, and edits the others if they need it. */
static bool work_on_samples(const struct editor *editor, struct editing *editing, struct job *job,
			    const struct row *row)
{
	const u8 *at = row->data, *end = at + row->size, *unsent = at;
	const struct sample_layout *layout = &row->evsel->layout;
	struct parcel *parcel = &job->parcel;
	struct sample *sample = &editing->sample;
	struct record record;

	if (row->event->resynthesizes)
		sample__clear(sample);
	for (; at < end; at += record.size) {
		record__read_header(&record, at, layout->swap);
		record.evsel = row->evsel;
		if (unlikely(record.size < RECORD_HEADER_SIZE || record.size > end - at))
			return error__set(&job->error,
					  "the recording changed while it was being read");
		if (unlikely(!sample__parse_over(sample, layout, record__bytes(&record)))) {
			arrput(job->malformed, record__bytes(&record));
			parcel__add(parcel, RECORD_SAMPLE, (struct bytes){ unsent, at - unsent });
		} else if (!row->event->resynthesizes) {
			continue;
		} else if (!editor__edit_sample(editor, editing, row->event, &record, sample,
						row->thread, &parcel->owned, &job->error)) {
			return false;
		}
		unsent = at + record.size;
	}
	parcel__claim(parcel, RECORD_SAMPLE);
	parcel__add(parcel, RECORD_SAMPLE, (struct bytes){ unsent, end - unsent });
	return true;
}

/* The attr of a late event is made anew, and so is in the output's order already. */
static bool is_edited(const struct editor *editor, u32 type, const struct edited_event *event)
{
	return (editor->reverses || (event && event->has_new_trailer)) &&
	       type != RECORD_HEADER_ATTR;
}

static bool work_on_side_record(const struct editor *editor, struct job *job, const struct row *row)
{
	struct record record;

	record__read_header(&record, row->data, editor->session->swap);
	if (record.size < RECORD_HEADER_SIZE || record.size > row->size)
		return error__set(&job->error, "the recording changed while it was being read");
	record.evsel = row->evsel;
	record.payload_size = row->size - record.size;
	if (!editor__edit_side_record(editor, row->event, &record, &job->parcel.owned, &job->error))
		return false;
	parcel__claim(&job->parcel, row->type);
	return true;
}

static bool work_on_row(const struct editor *editor, struct editing *editing, struct job *job,
			const struct row *row)
{
	if (row->is_ready) {
		parcel__add(&job->parcel, row->type, (struct bytes){ row->data, row->size });
		return true;
	}
	return row->type == RECORD_SAMPLE ? work_on_samples(editor, editing, job, row)
					  : work_on_side_record(editor, job, row);
}

static void work(void *context, void *item, unsigned int index)
{
	struct output_stage *self = context;
	const struct rewrite *rewrite = self->stage.rewrite;
	const struct editor *editor = &rewrite->editor;
	struct worker *worker = self->workers[index] =
		self->workers[index] ?: xcalloc(1, sizeof(*worker));
	struct job *job = item;

	array_for_each(row, job->rows)
		if (!work_on_row(editor, &worker->editing, job, row)) {
			error__format_prefix(&job->error, "%s", rewrite->session->name);
			return;
		}
	if (rewrite->writer.compression_level)
		compressor__pack(&worker->compressor, &job->parcel,
				 rewrite->writer.compression_level, editor->swap, &job->error);
}

static bool commit(void *context, void *item)
{
	struct output_stage *self = context;
	struct job *job = item;

	if (!error__is_set(&job->error))
		return writer__put(&self->stage.rewrite->writer, &job->parcel, &self->failure);
	self->failure = job->error;
	return false;
}

static void clear_job(struct job *job)
{
	array_for_each(row, job->rows)
		thread_view__drop(row->thread);
	array_clear(job->rows);
	array_clear(job->malformed);
	arena__release(&job->copies);
	parcel__clear(&job->parcel);
	job->samples = 0;
}

static void recycle(void *context, void *item)
{
	struct rewrite *rewrite = ((struct stage *)context)->rewrite;
	struct job *job = item;

	rewrite->counts->samples_out += job->samples - arrlenu(job->malformed);
	rewrite->counts->dropped[DROPPED_MALFORMED] += arrlenu(job->malformed);
	array_for_each(record, job->malformed)
		session__reject_sample(rewrite->session, *record);
	session__release_mark(rewrite->session, job->session_mark);
	clear_job(job);
}

static void release_job(void *context __attribute__((unused)), void *item)
{
	struct job *job = item;

	clear_job(job);
	arrfree(job->rows);
	arrfree(job->malformed);
	parcel__release(&job->parcel);
}

static void report_failure(struct output_stage *self)
{
	self->job = NULL;
	if (!error__is_set(self->stage.rewrite->error))
		*self->stage.rewrite->error = self->failure;
}

static void submit(struct output_stage *self)
{
	if (!self->job)
		return;
	self->job->session_mark = session__mark(self->stage.rewrite->session);
	self->job_bytes = 0;
	pool__submit(self->pool);
	self->job = pool__next_job(self->pool);
	if (!self->job)
		report_failure(self);
}

static void flush(void *context)
{
	struct output_stage *self = context;

	submit(self);
	if (!pool__drain(self->pool))
		report_failure(self);
}

void output_stage__count_input(struct stage *stage, size_t size)
{
	struct output_stage *self = (struct output_stage *)stage;

	self->job_bytes += size;
	if (unlikely(self->job_bytes >= BATCH_SIZE))
		submit(self);
}

static struct thread_view *hold_thread(struct rewrite *rewrite, const struct record *record)
{
	const struct sample_layout *layout = &record->evsel->layout;
	struct cursor task = cursor__over(record__bytes(record), record->swap);

	cursor__skip(&task, layout->tid_at);

	s32 pid = layout->tid_at ? (s32)cursor__u32(&task) : -1;
	s32 tid = layout->tid_at ? (s32)cursor__u32(&task) : -1;

	return thread_view__share(machine__view(rewrite->machine, pid, tid, record->time));
}

static inline bool continues(const struct row *last, const struct row *row)
{
	return last->data + last->size == row->data && last->type == RECORD_SAMPLE &&
	       row->type == RECORD_SAMPLE && last->evsel == row->evsel && !row->thread;
}

static ALWAYS_INLINE void add_row(struct job *job, struct row row)
{
	if (arrlenu(job->rows) && continues(&arrlast(job->rows), &row))
		arrlast(job->rows).size += row.size;
	else
		arrput(job->rows, row);
}

static void take_row(struct stage *stage, const struct sample_row *samples)
{
	struct job *job = ((struct output_stage *)stage)->job;

	if (!job)
		return;
	job->samples += samples->samples;
	add_row(job, (struct row){ samples->bytes.data, samples->bytes.size, RECORD_SAMPLE,
				   .is_ready = true });
}

static void take(struct stage *stage, const struct record *record)
{
	struct output_stage *self = (struct output_stage *)stage;
	struct rewrite *rewrite = stage->rewrite;
	const struct editor *editor = &rewrite->editor;
	struct job *job = self->job;

	if (unlikely(!job || editor__drops(editor, record)))
		return;

	const struct edited_event *event =
		record->evsel ? editor->events[record->evsel->index] : NULL;
	struct row row = { record->data, record->size + record->payload_size, record->type,
			   .event = event };
	bool lasts = record->data == rewrite->lasting_record;

	if (record->type == RECORD_SAMPLE && event) {
		job->samples++;
		row.is_ready = rewrite->checks_samples && !event->resynthesizes;
		row.thread = event->converts_chains ? hold_thread(rewrite, record) : NULL;
	} else {
		row.is_ready = !is_edited(editor, record->type, event);
	}
	row.evsel = row.is_ready ? NULL : record->evsel;
	if (!lasts || (rewrite->checks_samples && row.size <= SMALL_RECORD))
		row.data = arena__copy(&job->copies, row.data, row.size);
	self->job_bytes += lasts ? 0 : row.size;
	add_row(job, row);
}

static void finish(struct stage *stage)
{
	struct output_stage *self = (struct output_stage *)stage;
	struct rewrite_counts *counts = stage->rewrite->counts;

	flush(self);
	for (unsigned int i = 0; i < self->threads; i++) {
		if (!self->workers[i])
			continue;
		counts->saturated_weights += self->workers[i]->editing.saturated_weights;
		counts->cut_stacks += self->workers[i]->editing.cut_stacks;
	}
}

static void release(struct stage *stage)
{
	struct output_stage *self = (struct output_stage *)stage;

	stage->rewrite->session->hooks = (struct input_hooks){ 0 };
	pool__free(self->pool);
	for (unsigned int i = 0; i < self->threads; i++) {
		if (!self->workers[i])
			continue;
		editing__release(&self->workers[i]->editing);
		compressor__release(&self->workers[i]->compressor);
		free(self->workers[i]);
	}
	free(self->workers);
}

struct stage *output_stage__new(struct rewrite *rewrite)
{
	static const struct stage_ops ops = {
		.take = take, .take_row = take_row, .finish = finish, .release = release
	};
	static const struct pool_ops pool_ops = { sizeof(struct job), work, commit, recycle,
						  release_job };
	struct output_stage *self = stage__new(rewrite, &ops, sizeof(*self));

	self->threads = rewrite->options->threads ?: pool__default_threads();
	self->workers = xcalloc(self->threads, sizeof(*self->workers));
	self->pool = pool__new(&pool_ops, self, self->threads);
	self->job = pool__next_job(self->pool);
	rewrite->session->holds_records = true;
	if (!rewrite->writer.target.is_file) /* someone may be waiting at the other end */
		rewrite->session->hooks = (struct input_hooks){ flush, self };
	return &self->stage;
}
