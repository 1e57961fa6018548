#include "util/profile/rows.h"

#define PREFETCH_DISTANCE 4
#define PREFETCHED_FRAMES 3

/* A frame's place, and the row that it had for the last task. Zero stands for none. */
struct frame_memo {
	u32 place, task, row;
};

static const char *file_of(const struct catalog *catalog, const struct profile_frame *frame,
			   bool full_path)
{
	const char *path = catalog__string(catalog, frame->file);

	return full_path ? path : basename(path);
}

void frame__source_line(const struct catalog *catalog, const struct profile_frame *frame,
			bool full_path, struct text *out)
{
	if (frame->file)
		text__printf(out, "%s:%u", file_of(catalog, frame, full_path), frame->line);
	else if (frame->name)
		text__printf(out, "%s+%" PRIu64, catalog__string(catalog, frame->name),
			     frame->offset - frame->start);
	else if (frame->binary)
		text__printf(
			out, "%s[%" PRIx64 "]",
			catalog__string(catalog, catalog__binary(catalog, frame->binary)->name),
			frame->offset);
	else
		text__string(out, "??:0");
}

/* A sample's own row has the function that was compiled, and the line that was inlined into it. */
static u32 place_of(struct rows *rows, const struct profile_frame *function,
		    const struct profile_frame *source)
{
	struct catalog *catalog = &rows->profile->catalog;
	const struct row_keys *keys = &rows->keys;
	struct row_place place = { 0 };

	if (keys->dso || keys->symbol)
		place.binary_name = catalog__binary(catalog, function->binary)->name;
	if (keys->symbol) {
		/* An inlined function has one row for all its hosts. */
		place.start = function->is_inlined ? 0 : function->start;
		place.name = function->name;
		place.kind = function->kind;
		place.is_inlined = function->is_inlined;
	}
	if (keys->source_line) {
		AUTO_TEXT struct text line = { 0 };

		frame__source_line(catalog, source, keys->full_source_paths, &line);
		place.source_line = catalog__add_string(catalog, line.data, line.length);
	}
	if (keys->source_file) {
		const char *file =
			source->file ? file_of(catalog, source, keys->full_source_paths) : "??";

		place.source_file = catalog__add_string(catalog, file, strlen(file));
	}
	return bytes_map__intern(&rows->places, &place, sizeof(place))->index + 1;
}

/*
 * Most rows of a long table have a task or a place of their own. So each of those holds the number
 * of its first row, plus one, and only the remaining rows need the hash table.
 */
static u32 find_row(struct rows *rows, u32 task_number, u32 place_number)
{
	struct bytes_map_entry *task = rows->tasks.entries[task_number - 1];
	struct bytes_map_entry *place = rows->places.entries[place_number - 1];
	struct row row = { .task = (const void *)task->key, .place = (const void *)place->key };
	void *added = (void *)(uintptr_t)(arrlenu(rows->all) + 1);

	if (task->value && place->value) {
		u64 key = (u64)task_number << 32 | place_number;
		u32 of_task = (uintptr_t)task->value - 1, of_place = (uintptr_t)place->value - 1;

		if (rows->all[of_task].place == row.place)
			return of_task;
		if (rows->all[of_place].task == row.task)
			return of_place;

		uintptr_t known = (uintptr_t)u64_map__get(&rows->by_key, key);

		if (known)
			return known - 1;
		u64_map__put(&rows->by_key, key, added);
	}
	task->value = task->value ?: added;
	place->value = place->value ?: added;
	arrput(rows->all, row);
	return arrlenu(rows->all) - 1;
}

static inline void hit(struct rows *rows, struct frame_memo *memo, u32 task, u32 position)
{
	if (memo->task != task) {
		memo->task = task;
		memo->row = find_row(rows, task, memo->place);
	}
	if (rows->all[memo->row].last_visit == rows->visits)
		return; /* recursion counts once */
	rows->all[memo->row].last_visit = rows->visits;
	arrput(rows->hits, ((struct row_hit){ memo->row, position }));
}

static const struct profile_frame *sampled_frame(const struct profile *profile, u32 place,
						 bool innermost)
{
	static const struct profile_frame nowhere;

	if (!(profile->options->kept & KEEP_PLACE))
		return &nowhere;

	struct location location = catalog__location(&profile->catalog, place);

	return catalog__frame(&profile->catalog,
			      location.first + (innermost ? 0 : location.count - 1));
}

static void list_frames(struct rows *rows, const struct profile_stack *stack)
{
	bool reverses = rows->keys.callers_first;

	array_clear(rows->frames);
	for (size_t i = 0; i < stack->depth; i++) {
		struct location location =
			catalog__location(&rows->profile->catalog,
					  stack->locations[reverses ? stack->depth - 1 - i : i]);
		u32 *frames = arraddnptr(rows->frames, location.count);

		for (size_t k = 0; k < location.count; k++)
			frames[k] = location.first + (reverses ? location.count - 1 - k : k);
	}
}

static u32 task_of(struct rows *rows, const struct profile_stack *stack)
{
	if (rows->last_task && !stack->text_length &&
	    !memcmp(&rows->last_owner, &stack->owner, sizeof(stack->owner)))
		return rows->last_task;

	struct row_task task = { .owner = stack->owner };

	task.owner.comm = profile__settled_comm(rows->profile, task.owner.comm);
	if (stack->text_length)
		task.text = catalog__add_string(&rows->profile->catalog, profile_stack__text(stack),
						stack->text_length);

	u32 number = bytes_map__intern(&rows->tasks, &task, sizeof(task))->index + 1;

	rows->last_owner = stack->owner;
	rows->last_task = task.text ? 0 : number;
	return number;
}

static struct frame_memo *memo_of_frame(struct rows *rows, u32 number)
{
	struct frame_memo *memo = &rows->of_frame[number];

	if (!memo->place) {
		const struct profile_frame *frame = catalog__frame(&rows->profile->catalog, number);

		memo->place = place_of(rows, frame, frame);
	}
	return memo;
}

static struct frame_memo *memo_of_sample(struct rows *rows, const struct profile_stack *stack)
{
	const struct profile *profile = rows->profile;

	if (profile->options->kept & KEEP_PLACE) {
		struct location location = catalog__location(&profile->catalog, stack->place);

		if (location.count == 1)
			return memo_of_frame(rows, location.first);
	}

	struct frame_memo *memo = &rows->of_location[stack->place];

	if (!memo->place)
		memo->place = place_of(rows, sampled_frame(profile, stack->place, false),
				       sampled_frame(profile, stack->place, true));
	return memo;
}

/* Without symbols, nearly every stack has addresses of its own. Each step needs the one before. */
static ALWAYS_INLINE void prefetch_ahead(const struct rows *rows, size_t index)
{
	const struct profile *profile = rows->profile;
	const struct location *locations = profile->catalog.locations;

	if (profile__stack_count(profile) - index <= 4 * PREFETCH_DISTANCE)
		return;
	__builtin_prefetch(profile__stack(profile, index + 4 * PREFETCH_DISTANCE)->locations);

	const struct profile_stack *far = profile__stack(profile, index + 3 * PREFETCH_DISTANCE);
	const struct profile_stack *middle = profile__stack(profile, index + 2 * PREFETCH_DISTANCE);
	const struct profile_stack *near = profile__stack(profile, index + PREFETCH_DISTANCE);

	if (near->text_length)
		bytes_map__prefetch(&profile->catalog.strings, profile_stack__text(near),
				    near->text_length);
	for (size_t i = 0; i < MIN(far->depth, PREFETCHED_FRAMES); i++)
		__builtin_prefetch(&locations[far->locations[i]]);
	for (size_t i = 0; i < MIN(middle->depth, PREFETCHED_FRAMES); i++)
		__builtin_prefetch(&rows->of_frame[locations[middle->locations[i]].first]);
	for (size_t i = 0; i < MIN(near->depth, PREFETCHED_FRAMES); i++) {
		u32 frame = locations[near->locations[i]].first;
		const struct frame_memo *memo = &rows->of_frame[frame];

		if (memo->task) {
			__builtin_prefetch(&rows->all[memo->row].own);
			__builtin_prefetch(&rows->all[memo->row].last_visit);
		} else {
			__builtin_prefetch(catalog__frame(&profile->catalog, frame));
		}
	}
}

const struct profile_stack *rows__visit(struct rows *rows, size_t index)
{
	const struct profile *profile = rows->profile;
	const struct profile_stack *stack = profile__stack(profile, index);

	prefetch_ahead(rows, index);
	if (stack->flags & STACK_HIDDEN)
		return NULL;

	u32 task = task_of(rows, stack);

	rows->visits++;
	array_clear(rows->hits);
	hit(rows, memo_of_sample(rows, stack), task, 0);
	list_frames(rows, stack);
	for (size_t i = 0; rows->keys.children && i < arrlenu(rows->frames); i++)
		hit(rows, memo_of_frame(rows, rows->frames[i]), task, i);
	return stack;
}

static void add_stack(struct rows *rows, const struct profile_stack *stack)
{
	enum frame_kind kind = sampled_frame(rows->profile, stack->place, false)->kind;
	u64 weight = stack->totals.weight;
	struct row *own = &rows->all[rows->hits[0].row];

	stack_totals__add(&own->own, &stack->totals);
	own->kernel_weight += kind == FRAME_KERNEL ? weight : 0;
	own->user_weight += kind == FRAME_USER || kind == FRAME_JIT ? weight : 0;
	array_for_each(hit, rows->hits) {
		struct row *row = &rows->all[hit->row];

		row->children_weight += weight;
		row->longest_chain = MAX(row->longest_chain, arrlenu(rows->frames) - hit->position);
	}
}

void rows__gather(struct rows *rows, struct profile *profile, const struct row_keys *keys)
{
	const struct catalog *catalog = &profile->catalog;

	*rows = (struct rows){
		.profile = profile,
		.keys = *keys,
		.of_frame = xcalloc_apart(arrlenu(catalog->frames) + 1, sizeof(struct frame_memo)),
		.of_location =
			xcalloc_apart(arrlenu(catalog->locations) + 1, sizeof(struct frame_memo)),
	};
	for (size_t i = 0; i < profile__stack_count(profile); i++) {
		const struct profile_stack *stack = rows__visit(rows, i);

		if (stack)
			add_stack(rows, stack);
	}
}

void rows__release(struct rows *rows)
{
	arrfree(rows->all);
	bytes_map__release(&rows->tasks);
	bytes_map__release(&rows->places);
	u64_map__release(&rows->by_key);
	free(rows->of_frame);
	free(rows->of_location);
	arrfree(rows->frames);
	arrfree(rows->hits);
}
