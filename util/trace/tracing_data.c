/* The container around the formats. A format itself is parsed when it is first asked for. */
#include <pthread.h>

#include "util/base/array.h"
#include "util/base/cursor.h"
#include "util/trace/convert.h"
#include "util/trace/event.h"

#define MAGIC "\027\010\104tracing"
#define MAX_NAME_LENGTH 1024

struct format {
	const char *name;
	struct bytes text;
	_Atomic bool parsed;
	struct trace_event *event;
};

struct tracing_data {
	struct trace_kernel kernel;
	struct u64_map formats; /* by id */
	bool has_task_names;
	size_t task_names_at; /* 0 if the tables before them are cut short */
	struct arena arena;
};

/* One walk serves reading and conversion: it also reverses each integer in `mirror`, if any. */
struct walk {
	struct cursor cursor;
	const u8 *start;
	u8 *mirror;
	struct tracing_data *data;
};

static u64 walk__integer(struct walk *walk, size_t size)
{
	size_t offset = walk->cursor.at - walk->start;
	u64 value = cursor__uint(&walk->cursor, size);

	if (walk->mirror && !walk->cursor.failed)
		store_uint(walk->mirror + offset, size, value, !walk->cursor.swap);
	return value;
}

static struct bytes walk__file(struct walk *walk, size_t size_of_size)
{
	return cursor__bytes(&walk->cursor, walk__integer(walk, size_of_size));
}

static char *copy_string(struct tracing_data *data, struct bytes text)
{
	return arena__string(&data->arena, (const char *)text.data, text.size);
}

/* Cuts off the next line, and returns what follows `label` in it. */
static char *labelled_line(char **text, const char *label)
{
	char *line = strsep(text, "\n");

	if (!*text || strncmp(line, label, strlen(label)))
		return NULL;
	line += strlen(label);
	return line + strspn(line, " \t");
}

static void add_format(struct tracing_data *data, const char *system, struct bytes file)
{
	char *text = copy_string(data, file);
	const char *name = labelled_line(&text, "name:");
	const char *id = name ? labelled_line(&text, "ID:") : NULL;

	if (!id || strlen(name) > MAX_NAME_LENGTH ||
	    strnlen(system, MAX_NAME_LENGTH + 1) > MAX_NAME_LENGTH)
		return;

	AUTO_FREE char *full_name = xasprintf("%s:%s", system, name);
	struct format *format = arena__zalloc(&data->arena, sizeof(*format));

	format->name = arena__strdup(&data->arena, full_name);
	format->text = (struct bytes){ (const u8 *)text, strlen(text) };
	u64_map__put(&data->formats, strtoull(id, NULL, 10), format);
}

static void walk__formats(struct walk *walk, const char *system)
{
	for (u32 left = walk__integer(walk, sizeof(u32)); left && !walk->cursor.failed; left--)
		add_format(walk->data, system, walk__file(walk, sizeof(u64)));
}

static void drop_suffix(char *string, const char *suffix)
{
	size_t length = strlen(string);

	if (length >= strlen(suffix) && !strcmp(string + length - strlen(suffix), suffix))
		string[length - strlen(suffix)] = '\0';
}

/* Each line is: 0xADDRESS : "TEXT" */
static void add_strings(struct tracing_data *data, struct bytes file)
{
	for (char *rest = copy_string(data, file), *line; (line = strsep(&rest, "\n"));) {
		char *text = strstr(line, ": ");

		if (!text)
			continue;
		text += strlen(": ");
		text += *text == '"';
		drop_suffix(text, "\"");
		drop_suffix(text, "\\n");
		u64_map__put(&data->kernel.strings, strtoull(line, NULL, 16), text);
	}
}

/* The header states the recorder's long. The kernel's is that of a ring buffer page's `commit`. */
static void take_long_size(struct tracing_data *data, struct bytes header_page)
{
	const char *commit = strstr(copy_string(data, header_page), "commit;");
	const char *size = commit ? strstr(commit, "size:") : NULL;

	if (size)
		data->kernel.long_size = strtoul(size + strlen("size:"), NULL, 10);
	if (data->kernel.long_size != sizeof(u32))
		data->kernel.long_size = sizeof(u64);
}

static struct bytes walk__named_file(struct walk *walk, const char *name)
{
	if (strcmp(cursor__string(&walk->cursor), name))
		cursor__fail(&walk->cursor);
	return walk__file(walk, sizeof(u64));
}

static bool walk__all(struct walk *walk, struct error *error)
{
	struct trace_kernel *kernel = &walk->data->kernel;
	struct cursor *cursor = &walk->cursor;
	struct bytes magic = cursor__bytes(cursor, strlen(MAGIC));

	if (cursor->failed || memcmp(magic.data, MAGIC, magic.size))
		return error__set(error, "tracing data: it does not start with its magic");

	walk->data->has_task_names = strverscmp(cursor__string(cursor), "0.6") >= 0;
	kernel->big_endian = cursor__u8(cursor);
	if (walk->mirror && !cursor->failed)
		walk->mirror[cursor->at - 1 - walk->start] = !kernel->big_endian;
	cursor->swap = swap_for(kernel->big_endian);
	kernel->long_size = cursor__u8(cursor);
	walk__integer(walk, sizeof(u32)); /* the page size */
	take_long_size(walk->data, walk__named_file(walk, "header_page"));
	walk__named_file(walk, "header_event");
	if (cursor->failed)
		return error__set(error, "tracing data: its header is damaged or cut short");

	walk__formats(walk, "ftrace");
	for (u32 left = walk__integer(walk, sizeof(u32)); left && !cursor->failed; left--)
		walk__formats(walk, cursor__string(cursor));
	if (cursor->failed)
		return error__set(error, "tracing data: it ends within its formats");

	/* Old recordings hold kallsyms here. Like perf, we use the machine's symbols instead. */
	walk__file(walk, sizeof(u32));
	add_strings(walk->data, walk__file(walk, sizeof(u32)));
	walk->data->task_names_at = cursor->failed ? 0 : cursor->at - walk->start;
	if (walk->data->has_task_names)
		walk__file(walk, sizeof(u64));
	return true; /* the formats are of use even if these last tables are cut short */
}

static struct tracing_data *parse(struct bytes bytes, u8 *mirror, struct error *error)
{
	struct walk walk = {
		.cursor = cursor__over(bytes, false),
		.mirror = mirror,
		.data = xcalloc(1, sizeof(*walk.data)),
	};

	walk.start = walk.cursor.at;
	if (walk__all(&walk, error))
		return walk.data;
	tracing_data__free(walk.data);
	return NULL;
}

struct tracing_data *tracing_data__parse(struct bytes bytes, struct error *error)
{
	return parse(bytes, NULL, error);
}

bool tracing_data__convert(struct bytes bytes, bool big_endian, struct text *out,
			   struct error *error)
{
	u8 *copy = (u8 *)text__reserve(out, bytes.size);

	text__append(out, bytes.data, bytes.size);

	struct tracing_data *data = parse(bytes, copy, error);

	if (!data)
		return false;
	if (data->kernel.big_endian == big_endian)
		memcpy(copy, bytes.data, bytes.size);
	tracing_data__free(data);
	return true;
}

bool tracing_data__without_task_names(struct bytes bytes, struct text *out, struct error *error)
{
	struct tracing_data *data = parse(bytes, NULL, error);

	if (!data)
		return false;

	size_t kept = data->task_names_at;

	text__append(out, bytes.data, kept);
	if (kept && data->has_task_names)
		text__binary(out, 0, sizeof(u64), false);
	tracing_data__free(data);
	return kept || error__set(error, "tracing data: it ends within its last tables");
}

bool tracing_data__is_big_endian(const struct tracing_data *data)
{
	return data->kernel.big_endian;
}

void tracing_data__free(struct tracing_data *data)
{
	if (!data)
		return;
	u64_map_for_each(entry, &data->formats)
		trace_event__free(((struct format *)entry->value)->event);
	u64_map__release(&data->formats);
	u64_map__release(&data->kernel.strings);
	arena__release(&data->arena);
	free(data);
}

const struct trace_event *tracing_data__event(const struct tracing_data *data, u64 id)
{
	/* One for the process, because libtraceevent's parser keeps its state in statics. */
	static pthread_mutex_t parser_lock = PTHREAD_MUTEX_INITIALIZER;
	struct format *format = u64_map__get(&data->formats, id);

	if (!format)
		return NULL;
	if (!format->parsed) {
		pthread_mutex_lock(&parser_lock);
		if (!format->parsed)
			format->event =
				trace_event__parse(&data->kernel, format->name, format->text);
		format->parsed = true;
		pthread_mutex_unlock(&parser_lock);
	}
	return format->event;
}
