/* Has libtraceevent parse a format, and keeps the fields and a print plan in place of its tree. */
#include <event-parse.h>

#include "util/base/array.h"
#include "util/trace/guard.h"
#include "util/trace/plan.h"

/* The largest formats of Linux 6 have about 20 KiB. */
#define MAX_FORMAT_SIZE (256 * KIB)

/* The format string is left out: the plan reads it, and the library overruns some. */
static struct tep_event *parse_with_library(struct tep_handle *library, struct text *fields,
					    const char *arguments)
{
	AUTO_FREE char *text = xasprintf("name: event\nID: 1\n%sprint fmt: \"\"%s",
					 text__c_string(fields), arguments);
	struct tep_event *parsed = NULL;

	tep_parse_format(library, &parsed, text, strlen(text), "system");
	return parsed;
}

static u32 element_size(const struct trace_kernel *kernel, const struct tep_format_field *field)
{
	const char *type = field->type;

	if (field->elementsize)
		return field->elementsize;
	if (field->flags & TEP_FIELD_IS_POINTER)
		return kernel->long_size;
	if (field->flags & TEP_FIELD_IS_DYNAMIC)
		type = strchrnul(type, ' ');
	type += *type == ' ';
	return trace_kernel__type(kernel, type, strcspn(type, "[")).size ?: 1;
}

static void add_fields(struct trace_event *event, const struct tep_format_field *list, bool common)
{
	for (const struct tep_format_field *from = list; from; from = from->next) {
		struct trace_field *field = &event->fields[event->field_count];
		struct bytes_map_entry *entry =
			bytes_map__intern(&event->by_name, from->name, strlen(from->name));

		*field = (struct trace_field){
			.name = entry->key,
			.type = arena__strdup(&event->arena, from->type),
			.offset = from->offset,
			.size = from->size,
			.element_size = element_size(event->kernel, from),
			.is_common = common,
			.is_signed = from->flags & TEP_FIELD_IS_SIGNED,
			.is_pointer = from->flags & TEP_FIELD_IS_POINTER,
			.is_string = from->flags & TEP_FIELD_IS_STRING,
			.is_array = from->flags & TEP_FIELD_IS_ARRAY,
			.is_dynamic = from->flags & TEP_FIELD_IS_DYNAMIC,
			.is_relative = from->flags & TEP_FIELD_IS_RELATIVE,
			.swap = swap_for(event->kernel->big_endian),
		};
		event->words[event->field_count++] = (struct field_words){
			.size = is_integer_size(field->element_size) ? field->element_size : 1,
		};
		entry->value = entry->value ?: field;
	}
}

static struct trace_event *new_event(const struct trace_kernel *kernel, const char *name,
				     const struct tep_format *format)
{
	struct trace_event *event = xcalloc(1, sizeof(*event));
	size_t count = format->nr_common + format->nr_fields;

	event->kernel = kernel;
	event->name = name;
	event->fields = arena__zalloc(&event->arena, (count + 1) * sizeof(*event->fields));
	event->words = arena__zalloc(&event->arena, (count + 1) * sizeof(*event->words));
	add_fields(event, format->common_fields, true);
	add_fields(event, format->fields, false);
	return event;
}

static bool plan_print_format(struct trace_event *event, struct tep_handle *library,
			      struct text *fields, const char *print)
{
	AUTO_TEXT struct text format_string = { 0 }, arguments = { 0 };

	if (!guard__print(event, print, &format_string, &arguments))
		return false;

	struct tep_event *parsed = parse_with_library(library, fields, text__c_string(&arguments));

	return parsed && !(parsed->flags & TEP_EVENT_FL_FAILED) &&
	       plan__compile(event, text__c_string(&format_string), parsed->print_fmt.args);
}

struct trace_event *trace_event__parse(const struct trace_kernel *kernel, const char *name,
				       struct bytes format)
{
	AUTO_TEXT struct text fields = { 0 };
	const char *print;

	if (format.size > MAX_FORMAT_SIZE ||
	    !guard__fields((const char *)format.data, &fields, &print))
		return NULL;

	struct tep_handle *library = tep_alloc();

	if (!library)
		return NULL;
	tep_set_loglevel(TEP_LOG_NONE);
	tep_set_long_size(library, kernel->long_size);

	/* The fields come first, by themselves, because the guard checks each use of one. */
	struct tep_event *parsed = parse_with_library(library, &fields, "");
	struct trace_event *event = parsed ? new_event(kernel, name, &parsed->format) : NULL;

	if (event && !plan_print_format(event, library, &fields, print))
		plan__list_fields(event);
	tep_free(library);
	return event;
}

void trace_event__free(struct trace_event *event)
{
	if (!event)
		return;
	arrfree(event->steps);
	bytes_map__release(&event->by_name);
	arena__release(&event->arena);
	free(event);
}
