#include "util/rewrite/editor.h"

#include "util/rewrite/byte_order.h"
#include "util/trace/trace.h"

#define DUMP_FIELDS (SAMPLE_STACK_USER | SAMPLE_REGS_USER)
#define WEIGHT_FIELDS (SAMPLE_WEIGHT | SAMPLE_WEIGHT_STRUCT)
#define ATTR_DEFER_OUTPUT BIT(39)

void editor__init(struct editor *editor, const struct session *session,
		  const struct edit_options *options)
{
	bool swap =
		options->byte_order ? swap_for(options->byte_order == ORDER_BIG) : session->swap;

	*editor = (struct editor){
		.session = session,
		.options = options,
		.swap = swap,
		.reverses = swap != session->swap,
		.clears_padding = options->dropped_fields,
	};
}

void editor__substitute_event(struct editor *editor, const struct evsel *evsel)
{
	u64_map__put(&editor->substitutes, evsel->index, (void *)evsel);
}

/* What only describes a field goes with it. */
static void drop_fields(struct attr *attr, u64 fields)
{
	attr->sample_type &= ~fields;
	if (fields & SAMPLE_CALLCHAIN)
		attr->flags &= ~(ATTR_DEFER_CALLCHAIN | ATTR_DEFER_OUTPUT);
	if (fields & SAMPLE_BRANCH_STACK)
		attr->branch_sample_type = 0;
	if (fields & SAMPLE_REGS_USER)
		attr->sample_regs_user = 0;
	if (fields & SAMPLE_STACK_USER)
		attr->sample_stack_user = 0;
	if (fields & SAMPLE_REGS_INTR)
		attr->sample_regs_intr = 0;
	if (fields & SAMPLE_AUX)
		attr->aux_sample_size = 0;
}

static const struct trace_field *find_weight_field(const struct evsel *evsel, const char *name)
{
	if (!name || !evsel->trace_event || !evsel__has(evsel, SAMPLE_RAW))
		return NULL;

	const struct trace_field *field = trace_event__field(evsel->trace_event, name);

	return field && !field->is_array && !field->is_string && !field->is_dynamic ? field : NULL;
}

static bool has_future(const struct attr *attr, size_t from)
{
	for (size_t i = MAX(from, ATTR_KNOWN_SIZE) - ATTR_KNOWN_SIZE; i < attr->future.size; i++)
		if (attr->future.data[i])
			return true;
	return false;
}

static bool resize_attr(struct attr *attr, u32 size, struct error *error)
{
	for (const struct attr_field *field = attr_fields; field->name; field++)
		if (field->offset + field->size > size && attr__get(attr, field))
			return error__set(
				error,
				"--attr-size %u would drop %s, which is not zero and needs %zu bytes",
				size, field->name,
				ALIGN_UP(field->offset + field->size, sizeof(u64)));
	if (has_future(attr, size))
		return error__set(
			error,
			"--attr-size %u would drop a field that is not zero, and newer than perfdig",
			size);
	attr->size = size;
	return true;
}

static bool check_reversible(const struct evsel *out, struct error *error)
{
	if (has_future(&out->attr, 0) || evsel__has(out, ~SAMPLE_KNOWN_BITS))
		return error__set(error,
				  "--byte-order cannot convert fields that are newer than perfdig");
	if (out->attr.type == EVENT_TRACEPOINT && evsel__has(out, SAMPLE_RAW) && !out->trace_event)
		return error__set(
			error,
			"--byte-order needs its tracepoint format; see --tracing-data-from, or use --drop raw");
	return true;
}

static bool edit_event(const struct editor *editor, const struct evsel *in,
		       struct edited_event *event, struct error *error)
{
	const struct edit_options *options = editor->options;
	struct attr *attr = &event->out.attr;

	*event = (struct edited_event){
		.out = *in,

		.converts_chains = options->converts_chains &&
				   (in->attr.sample_type & DUMP_FIELDS) == DUMP_FIELDS,
		.weight_field = find_weight_field(in, options->weight_field),
	};
	if (event->converts_chains) {
		drop_fields(attr, DUMP_FIELDS);
		attr->sample_type |= SAMPLE_CALLCHAIN;
		attr->flags &= ~ATTR_EXCLUDE_CALLCHAIN_USER;
	}
	drop_fields(attr, options->dropped_fields);
	if (event->weight_field && !(attr->sample_type & WEIGHT_FIELDS))
		attr->sample_type |= editor->session->arch->weight.sample_bit;
	sample_layout__init(&event->out.layout, attr, editor->swap);
	event->has_new_trailer = event->out.layout.trailer_count != in->layout.trailer_count;
	event->resynthesizes = options->resynthesizes || editor->reverses || event->weight_field ||
			       attr->sample_type != in->attr.sample_type ||
			       (editor->clears_padding && evsel__has(in, SAMPLE_STACK_USER));
	return (!options->attr_size || resize_attr(attr, options->attr_size, error)) &&
	       (!editor->reverses || check_reversible(&event->out, error));
}

bool editor__add_events(struct editor *editor, struct description *description, struct error *error)
{
	const struct session *session = editor->session;

	for (size_t i = arrlenu(editor->events); i < evlist__count(&session->evlist); i++) {
		const struct evsel *evsel =
			u64_map__get(&editor->substitutes, i) ?: session->evlist.evsels[i];
		struct edited_event *event = xmalloc(sizeof(*event));

		arrput(editor->events, event);
		arrput(description->evsels, &event->out);
		if (!edit_event(editor, evsel, event, error))
			return error__prefix(error, "%s: the event %s", session->name, evsel->name);
		editor->edits_samples |= event->resynthesizes;
	}
	return true;
}

bool editor__check_use(const struct editor *editor, struct error *error)
{
	const char *name = editor->session->name, *field = editor->options->weight_field;
	bool converts = false, weighs = false;

	array_for_each(event, editor->events) {
		converts |= (*event)->converts_chains;
		weighs |= !!(*event)->weight_field;
	}
	if (editor->options->converts_chains && !converts)
		return error__set(
			error,
			"%s: has no stack dumps to convert; they come from 'perf record --call-graph dwarf'",
			name);
	if (field && !weighs)
		return error__set(
			error,
			"%s: no tracepoint has an integer field '%s'; 'perfdig evlist --trace-fields' lists them",
			name, field);
	return true;
}

void editor__release(struct editor *editor)
{
	array_for_each(event, editor->events)
		free(*event);
	arrfree(editor->events);
	u64_map__release(&editor->substitutes);
}

static void set_weight(struct editing *editing, const struct edited_event *event,
		       struct sample *sample)
{
	u64 most = evsel__has(&event->out, SAMPLE_WEIGHT_STRUCT) ? UINT32_MAX : UINT64_MAX;
	u64 value;

	if (!trace_field__integer(event->weight_field, sample->raw, &value))
		value = 0;
	sample->weight = event->weight_field->is_signed && (s64)value < 0 ? 0 : MIN(value, most);
	editing->saturated_weights += sample->weight != value;
}

bool editor__edit_sample(const struct editor *editor, struct editing *editing,
			 const struct edited_event *event, const struct record *record,
			 struct sample *sample, const struct thread_view *thread, struct text *out,
			 struct error *error)
{
	if (event->converts_chains &&
	    !editing__convert_chain(editing, editor, record->evsel, sample, thread, error))
		return false;
	if (event->weight_field)
		set_weight(editing, event, sample);
	if (editor->reverses)
		byte_order__reverse_contents(sample, &event->out, record->swap, &editing->raw,
					     &editing->stack);
	return sample__synthesize(sample, &event->out.layout, out) ||
	       error__set(
		       error,
		       "a sample of %s would grow past the 64 KiB that a record can hold; --drop a field",
		       event->out.name);
}

bool editor__edit_side_record(const struct editor *editor, const struct edited_event *event,
			      const struct record *record, struct text *out, struct error *error)
{
	size_t trailer_size = event ? sample_layout__trailer_size(&record->evsel->layout) : 0;
	struct record bare = *record;
	struct sample trailer;

	if (trailer_size > (size_t)record->size - RECORD_HEADER_SIZE)
		trailer_size = 0;
	bare.size -= trailer_size;

	size_t start = record__start(out, record->type, record->misc, editor->swap);

	text__append(out, record->data + RECORD_HEADER_SIZE, bare.size - RECORD_HEADER_SIZE);
	if (editor->reverses && !byte_order__reverse_record(&bare, (u8 *)out->data + start))
		return error__set(error, "--byte-order cannot convert records of type %u",
				  record->type);
	if (trailer_size) {
		sample__parse_trailer(&trailer, &record->evsel->layout, record__bytes(record));
		sample__synthesize_trailer(&trailer, &event->out.layout, out);
	}
	store_u16(out->data + start + RECORD_HEADER_SIZE - sizeof(u16), out->length - start,
		  editor->swap);
	text__append(out, record__payload(record).data, record->payload_size);
	return true;
}

void editing__release(struct editing *editing)
{
	resolver__free(editing->resolver);
	text__release(&editing->chain);
	text__release(&editing->raw);
	text__release(&editing->stack);
}
