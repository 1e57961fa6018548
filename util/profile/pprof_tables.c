#include "util/profile/pprof_tables.h"

#include "util/base/escape.h"

/* Processes map a file at many addresses, so each gets a range of its own, made up. */
#define MAPPING_SPACING BIT(36)

enum word {
	WORD_COMM,
	WORD_PID,
	WORD_TID,
	WORD_COUNT,
	WORD_BYTES,
	WORD_NANOSECONDS,
	WORD_TRUNCATED,
	WORDS
};

static const char *const words[WORDS] = { "comm",  "pid",	  "tid",	"count",
					  "bytes", "nanoseconds", "[truncated]" };

struct builder {
	struct pprof_tables *tables;
	const struct profile *profile;
	const struct catalog *catalog;
	/* Indexes into the string table. */
	u32 *strings, *event_names, words[WORDS];
	u32 *mapping_of_binary, *function_of_frame;
};

#define NEW_ARRAY(tables, count, type) \
	((type *)arena__zalloc(&(tables)->arena, ((count) + 1) * sizeof(type)))
#define NEW_MESSAGE(tables, name)                                                          \
	({                                                                                 \
		void *message_ = arena__alloc(&(tables)->arena,                            \
					      pprof__##name##__descriptor.sizeof_message); \
		pprof__##name##__init(message_);                                           \
		message_;                                                                  \
	})

/* Protocol buffers take nothing but UTF-8. */
static u32 add_string(struct labels *strings, const char *string)
{
	escape__terminal_string(&strings->draft, string);
	return labels__add(strings);
}

static u32 add_id(struct labels *strings, s32 id)
{
	text__signed(&strings->draft, id, 0);
	return labels__add(strings);
}

/* Returns the tickets of each task's strings, MAX_TASK_LABELS a task. */
static u32 *find_tasks(struct builder *builder)
{
	struct pprof_tables *tables = builder->tables;
	const struct profile *profile = builder->profile;
	size_t count = profile__stack_count(profile);
	u64 kept = profile->options->kept;
	struct labels tasks = { 0 };

	tables->task_of_stack = NEW_ARRAY(tables, count, u32);
	for (size_t i = 0; i < count; i++) {
		const struct stack_owner *owner = &profile__stack(profile, i)->owner;

		text__string(&tasks.draft, catalog__string(builder->catalog, owner->comm));
		text__char(&tasks.draft, '\0');
		labels__put_number(&tasks, (u32)owner->pid, sizeof(u32));
		labels__put_number(&tasks, (u32)owner->tid, sizeof(u32));
		tables->task_of_stack[i] = labels__add(&tasks);
	}
	labels__sort(&tasks);
	labels__rank(&tasks, tables->task_of_stack, count);
	tables->task_count = labels__count(&tasks);
	labels__release(&tasks);

	u32 *tickets = NEW_ARRAY(tables, tables->task_count * MAX_TASK_LABELS, u32);
	AUTO_FREE bool *is_done = xcalloc(tables->task_count + 1, sizeof(bool));

	for (size_t i = 0; i < count; i++) {
		const struct stack_owner *owner = &profile__stack(profile, i)->owner;
		u32 task = tables->task_of_stack[i], *own = &tickets[task * MAX_TASK_LABELS];

		if (is_done[task])
			continue;
		is_done[task] = true;
		own[WORD_COMM] = builder->strings[owner->comm];
		own[WORD_PID] = kept & KEEP_PID ? add_id(&tables->strings, owner->pid) : 0;
		own[WORD_TID] = kept & KEEP_TID ? add_id(&tables->strings, owner->tid) : 0;
	}
	return tickets;
}

static void label_tasks(struct builder *builder, const u32 *tickets)
{
	struct pprof_tables *tables = builder->tables;

	tables->tasks = NEW_ARRAY(tables, tables->task_count, struct pprof_task);
	for (size_t i = 0; i < tables->task_count * MAX_TASK_LABELS; i++) {
		struct pprof_task *task = &tables->tasks[i / MAX_TASK_LABELS];

		if (!tickets[i])
			continue;

		Pprof__Label *label = NEW_MESSAGE(tables, label);

		label->key = builder->words[i % MAX_TASK_LABELS];
		label->text = tables->strings.ranks[tickets[i]];
		task->labels[task->count++] = label;
	}
}

/* The empty string has ticket 0, and sorts first, as the format wants it. */
static void make_strings_and_tasks(struct builder *builder)
{
	struct pprof_tables *tables = builder->tables;
	struct labels *strings = &tables->strings;
	size_t count = arrlenu(builder->catalog->strings.entries);
	size_t event_count = arrlenu(builder->profile->events);

	builder->strings = NEW_ARRAY(tables, count, u32);
	builder->event_names = NEW_ARRAY(tables, event_count, u32);
	for (size_t i = 0; i < count; i++)
		builder->strings[i] = add_string(strings, catalog__string(builder->catalog, i));
	for (size_t i = 0; i < event_count; i++)
		builder->event_names[i] = add_string(strings, builder->profile->events[i].name);
	for (size_t i = 0; i < WORDS; i++)
		builder->words[i] = add_string(strings, words[i]);

	const u32 *task_tickets = find_tasks(builder);

	labels__sort(strings);
	labels__rank(strings, builder->strings, count);
	for (size_t i = 0; i < event_count; i++)
		builder->event_names[i] = strings->ranks[builder->event_names[i]];
	for (size_t i = 0; i < WORDS; i++)
		builder->words[i] = strings->ranks[builder->words[i]];
	label_tasks(builder, task_tickets);
	tables->message.n_strings = labels__count(strings);
	tables->message.strings = NEW_ARRAY(tables, labels__count(strings), char *);
	for (size_t i = 0; i < labels__count(strings); i++)
		tables->message.strings[i] = strings->sorted[i]->key;
}

static void make_sample_types(struct builder *builder)
{
	struct pprof_tables *tables = builder->tables;
	const struct profile *profile = builder->profile;
	Pprof__Profile *message = &tables->message;
	size_t count = arrlenu(profile->events);
	bool is_empty = !profile__stack_count(profile);

	tables->value_of_event = NEW_ARRAY(tables, count, u32);
	message->sample_types = NEW_ARRAY(tables, count, Pprof__ValueType *);
	for (size_t i = 0; i < count; i++) {
		enum weight_unit unit = profile->events[i].unit;
		bool is_bytes = unit == UNIT_FIELD && strstr(profile->options->weight, "bytes");

		if (!profile->events[i].samples && !is_empty)
			continue;

		Pprof__ValueType *type = NEW_MESSAGE(tables, value_type);

		type->type = builder->event_names[i];
		type->unit = builder->words[unit == UNIT_NANOSECONDS ? WORD_NANOSECONDS
					    : is_bytes		     ? WORD_BYTES
								     : WORD_COUNT];
		if (!message->n_sample_types) {
			message->default_sample_type = type->type;
			message->period_type = type;
			message->period =
				profile->events[i].weight / MAX(profile->events[i].samples, 1);
		}
		tables->value_of_event[i] = message->n_sample_types;
		message->sample_types[message->n_sample_types++] = type;
	}
}

static bool is_library(const char *path)
{
	return path[0] != '/' || strstr(basename(path), ".so") || strstr(basename(path), ".ko");
}

static u64 *count_samples_by_binary(const struct builder *builder)
{
	const struct catalog *catalog = builder->catalog;
	u64 *samples = NEW_ARRAY(builder->tables, arrlenu(catalog->binaries.entries), u64);

	for (size_t i = 0; i < profile__stack_count(builder->profile); i++) {
		const struct profile_stack *stack = profile__stack(builder->profile, i);
		struct location sampled = catalog__location(catalog, stack->locations[0]);

		samples[catalog__frame(catalog, sampled.first)->binary] += stack->totals.samples;
	}
	return samples;
}

/* pprof names the profile after the first mapping, so that is the busiest program's. */
static void make_mappings(struct builder *builder)
{
	struct pprof_tables *tables = builder->tables;
	Pprof__Profile *message = &tables->message;
	size_t count = arrlenu(builder->catalog->binaries.entries);
	const u64 *samples = count_samples_by_binary(builder);
	struct labels keys = { 0 };

	builder->mapping_of_binary = NEW_ARRAY(tables, count, u32);
	labels__add(&keys); /* for the unknown binary, which has no mapping */
	for (size_t i = 1; i < count; i++) {
		const struct profile_binary *binary = catalog__binary(builder->catalog, i);

		labels__put_number(&keys, binary->is_absolute, 1);
		labels__put_number(&keys,
				   is_library(catalog__string(builder->catalog, binary->path)), 1);
		labels__put_number(&keys, ~samples[i], sizeof(u64));
		labels__put_number(&keys, builder->strings[binary->path], sizeof(u32));
		labels__put_number(&keys, builder->strings[binary->build_id], sizeof(u32));
		builder->mapping_of_binary[i] = labels__add(&keys);
	}
	labels__sort(&keys);
	labels__rank(&keys, builder->mapping_of_binary, count);
	message->n_mappings = labels__count(&keys) - 1;
	message->mappings = NEW_ARRAY(tables, message->n_mappings, Pprof__Mapping *);
	for (size_t i = 1; i < count; i++) {
		const struct profile_binary *binary = catalog__binary(builder->catalog, i);
		Pprof__Mapping *mapping = NEW_MESSAGE(tables, mapping);

		mapping->id = builder->mapping_of_binary[i];
		mapping->start = binary->is_absolute ? UINT64_MAX : mapping->id * MAPPING_SPACING;
		mapping->file = builder->strings[binary->path];
		mapping->build_id = builder->strings[binary->build_id];
		message->mappings[mapping->id - 1] = mapping;
	}
	labels__release(&keys);
}

static void add_function(struct pprof_tables *tables, u32 id, u32 name, u32 file)
{
	Pprof__Function *function = NEW_MESSAGE(tables, function);

	function->id = id;
	function->name = name;
	function->file = file;
	tables->message.functions[id - 1] = function;
}

/* The last function is the root of cut stacks. */
static void make_functions(struct builder *builder)
{
	struct pprof_tables *tables = builder->tables;
	Pprof__Profile *message = &tables->message;
	size_t count = arrlenu(builder->catalog->frames);
	struct labels keys = { 0 };

	builder->function_of_frame = NEW_ARRAY(tables, count, u32);
	labels__add(&keys); /* for the frames without a name */
	for (size_t i = 0; i < count; i++) {
		const struct profile_frame *frame = catalog__frame(builder->catalog, i);

		if (!frame->name)
			continue;
		labels__put_number(&keys, builder->strings[frame->name], sizeof(u32));
		labels__put_number(&keys, builder->strings[frame->file], sizeof(u32));
		builder->function_of_frame[i] = labels__add(&keys);
	}
	labels__sort(&keys);
	labels__rank(&keys, builder->function_of_frame, count);
	message->n_functions = labels__count(&keys);
	message->functions = NEW_ARRAY(tables, message->n_functions, Pprof__Function *);
	for (size_t i = 0; i < count; i++) {
		const struct profile_frame *frame = catalog__frame(builder->catalog, i);
		u32 id = builder->function_of_frame[i];

		if (id && !message->functions[id - 1])
			add_function(tables, id, builder->strings[frame->name],
				     builder->strings[frame->file]);
	}
	add_function(tables, message->n_functions, builder->words[WORD_TRUNCATED], 0);
	labels__release(&keys);
}

static Pprof__Location *add_location(struct pprof_tables *tables, u32 id, size_t most_lines)
{
	Pprof__Location *location = NEW_MESSAGE(tables, location);

	location->id = id;
	location->lines = NEW_ARRAY(tables, most_lines, Pprof__Line *);
	return tables->message.locations[id - 1] = location;
}

static void add_line(struct pprof_tables *tables, Pprof__Location *location, u32 function,
		     u32 number)
{
	Pprof__Line *line = NEW_MESSAGE(tables, line);

	line->function_id = function;
	line->line = number;
	location->lines[location->n_lines++] = line;
}

/* The has_ flags keep pprof from looking for the binary, and so from replacing the names. */
static void place_in_mapping(struct builder *builder, Pprof__Location *location,
			     const struct profile_frame *frame)
{
	Pprof__Mapping *mapping = builder->tables->message.mappings[location->mapping_id - 1];

	if (catalog__binary(builder->catalog, frame->binary)->is_absolute)
		mapping->start = MIN(mapping->start, location->address);
	else
		location->address += mapping->start;
	mapping->limit = MAX(mapping->limit, location->address + 1);
	mapping->has_functions |= !!frame->name;
	mapping->has_files |= !!frame->file;
	mapping->has_lines |= !!frame->line;
	mapping->has_inline_frames |= location->n_lines > 1;
}

static void describe_location(struct builder *builder, u32 id, struct location source)
{
	Pprof__Location *location = add_location(builder->tables, id, source.count);
	const struct profile_frame *frame = catalog__frame(builder->catalog, source.first);

	for (size_t i = 0; frame->name && i < source.count; i++)
		if (builder->function_of_frame[source.first + i])
			add_line(builder->tables, location,
				 builder->function_of_frame[source.first + i],
				 catalog__frame(builder->catalog, source.first + i)->line);
	location->mapping_id = builder->mapping_of_binary[frame->binary];
	location->address = frame->offset;
	if (location->mapping_id)
		place_in_mapping(builder, location, frame);
}

static void make_locations(struct builder *builder)
{
	struct pprof_tables *tables = builder->tables;
	Pprof__Profile *message = &tables->message;
	size_t count = arrlenu(builder->catalog->locations);
	struct labels keys = { 0 };

	tables->id_of_location = NEW_ARRAY(tables, count, u32);
	labels__add(&keys); /* ids start at 1 */
	for (size_t i = 0; i < count; i++) {
		struct location location = catalog__location(builder->catalog, i);

		for (size_t k = 0; k < location.count; k++) {
			const struct profile_frame *frame =
				catalog__frame(builder->catalog, location.first + k);

			labels__put_number(&keys, builder->mapping_of_binary[frame->binary],
					   sizeof(u32));
			labels__put_number(&keys, frame->offset, sizeof(u64));
			labels__put_number(&keys, builder->function_of_frame[location.first + k],
					   sizeof(u32));
			labels__put_number(&keys, frame->line, sizeof(u32));
		}
		tables->id_of_location[i] = labels__add(&keys);
	}
	labels__sort(&keys);
	labels__rank(&keys, tables->id_of_location, count);
	message->n_locations = tables->truncated_id = labels__count(&keys);
	message->locations = NEW_ARRAY(tables, message->n_locations, Pprof__Location *);
	for (size_t i = 0; i < count; i++)
		if (!message->locations[tables->id_of_location[i] - 1])
			describe_location(builder, tables->id_of_location[i],
					  catalog__location(builder->catalog, i));
	add_line(tables, add_location(tables, tables->truncated_id, 1), message->n_functions, 0);
	labels__release(&keys);
}

void pprof_tables__init(struct pprof_tables *tables, const struct profile *profile)
{
	struct builder builder = { tables, profile, &profile->catalog, .strings = NULL };

	*tables = (struct pprof_tables){ .message = PPROF__PROFILE__INIT };
	tables->message.start_ns = profile->start_ns;
	tables->message.duration_ns = profile->duration_ns;
	make_strings_and_tasks(&builder);
	make_sample_types(&builder);
	make_mappings(&builder);
	make_functions(&builder);
	make_locations(&builder);
}

void pprof_tables__release(struct pprof_tables *tables)
{
	labels__release(&tables->strings);
	arena__release(&tables->arena);
}
