#include "util/session/metadata.h"

#include "util/format/event_names.h"
#include "util/trace/placeholder.h"
#include "util/trace/trace.h"

/* A system-wide recording lists every mapping before its first sample. */
#define MAX_PREAMBLE (512 * MIB)

static bool add_event(struct session *session, struct bytes attr_bytes, struct bytes ids)
{
	struct cursor cursor = cursor__over(ids, session->swap);
	struct attr attr;

	attr__parse(&attr, attr_bytes, session->swap);

	struct evsel *evsel = evlist__add(&session->evlist, &attr, session->swap);

	while (evsel && cursor__left(&cursor) >= sizeof(u64))
		evlist__add_id(&session->evlist, evsel, cursor__u64(&cursor));
	return evsel;
}

static bool read_attrs(struct session *session, struct error *error)
{
	const struct file_header *header = &session->source.header;
	struct bytes file = session->source.file, entries;
	u64 entry_size = header->attr_entry_size, id_bytes = 0;

	if (entry_size < ATTR_FIRST_SIZE + SECTION_SIZE || entry_size > ATTR_MAX_SIZE)
		return error__set(error,
				  "damaged at offset 16: %" PRIu64
				  " is no size for an event's description",
				  entry_size);
	if (!section__bytes(header->attrs, file, &entries) || entries.size < entry_size)
		return error__set(
			error,
			"its events are described at offset %" PRIu64 " (%" PRIu64
			" bytes), which is not in the file; without them no sample can be read",
			header->attrs.offset, header->attrs.size);
	for (size_t at = 0; entries.size - at >= entry_size; at += entry_size) {
		struct bytes attr = { entries.data + at, entry_size - SECTION_SIZE }, ids = { 0 };
		struct cursor after = cursor__over(
			(struct bytes){ attr.data + attr.size, SECTION_SIZE }, session->swap);

		/* Sections that overlap could make a small file hold any number of ids. */
		if (!section__bytes(section__take(&after), file, &ids) ||
		    (id_bytes += ids.size) > file.size) {
			damage__add(&session->damage, "", attr.data + attr.size - file.data, 0,
				    "an event's ids are not in the file");
			ids.size = 0;
		}
		attr.size = attr__size_in(attr, session->swap) ?: attr.size;
		if (!add_event(session, attr, ids))
			return error__set(error, "has more than %d events, which is the limit",
					  MAX_EVENTS);
	}
	return true;
}

static void lose_feature(struct session *session, unsigned int feature, u64 offset, const char *why)
{
	/* The features of a file that is cut short are all one loss. */
	if (!session->damage.lost_features)
		damage__add(&session->damage, "", offset, 0, "the header feature %s %s",
			    feature__name(feature) ?: "of an unknown kind", why);
	session->damage.lost_features = true;
}

static void add_feature(struct session *session, u64 feature, struct bytes bytes, u64 offset)
{
	if (feature < FEATURE_BITS && !env__add_feature(&session->env, feature, bytes))
		lose_feature(session, feature, offset, "is malformed");
}

static void read_features(struct session *session, u64 table_offset)
{
	struct bytes file = session->source.file, bytes;
	struct cursor table = cursor__over(file, session->swap);
	u64 total = 0;

	cursor__skip(&table, table_offset);
	for (unsigned int feature = 0; feature < FEATURE_BITS; feature++) {
		if (!file_header__has_feature(&session->source.header, feature))
			continue;

		struct section section = section__take(&table);

		if (table.failed || !section__bytes(section, file, &bytes) ||
		    (total += bytes.size) > file.size)
			lose_feature(session, feature,
				     MIN(section.offset ?: table_offset, file.size),
				     "is not in the file, which may be cut short");
		else if (section.offset < FILE_HEADER_SIZE)
			lose_feature(session, feature, table_offset, "has an impossible place");
		else
			add_feature(session, feature, bytes, section.offset);
	}
}

/* A feature table starts with a small offset, which read as a record's header has size 0. */
static bool record_starts_at(const struct session *session, u64 offset)
{
	struct record record;
	struct bytes header;

	if (!section__bytes((struct section){ offset, RECORD_HEADER_SIZE }, session->source.file,
			    &header))
		return false;
	record__read_header(&record, header.data, session->swap);
	return framing__is_plausible(&record) && record_layout__of(record.type);
}

bool metadata__read_file(struct session *session, struct bytes *data, u64 *missing_bytes,
			 struct error *error)
{
	struct section claimed = session->source.header.data;
	struct bytes file = session->source.file;

	if (!read_attrs(session, error))
		return false;
	if (claimed.offset > file.size || claimed.offset < PIPE_HEADER_SIZE)
		return error__set(
			error, "its records start at offset %" PRIu64 ", which is not in the file",
			claimed.offset);

	u64 rest = file.size - claimed.offset;

	*data = (struct bytes){ file.data + claimed.offset, rest };
	if (!claimed.size && (rest < SECTION_SIZE || record_starts_at(session, claimed.offset))) {
		session->is_unfinished = true;
	} else if (claimed.size > rest) {
		*missing_bytes = claimed.size - rest;
		damage__add(&session->damage, "", file.size, *missing_bytes,
			    "the file is cut short");
		session->damage.lost_features = true;
	} else if (record_starts_at(session, claimed.offset + claimed.size)) {
		damage__add(&session->damage, "", claimed.offset + claimed.size, 0,
			    "records go on past the end that the header gives");
		session->damage.lost_features = true;
	} else {
		data->size = claimed.size;
		read_features(session, claimed.offset + claimed.size);
	}
	return true;
}

static void apply_attr(struct session *session, const struct record *record, u64 offset)
{
	struct cursor body = record__body(record);
	struct cursor ahead = body;
	struct bytes attr =
		cursor__bytes(&body, attr__size_in(cursor__rest(&ahead), session->swap));

	if (!attr.size)
		damage__add(&session->damage, "", offset, record->size,
			    "an event's description has an impossible size");
	else if (!add_event(session, attr, cursor__rest(&body)))
		error__format(&session->failure, "has more than %d events, which is the limit",
			      MAX_EVENTS);
}

static void apply_event_update(struct session *session, const struct record *record)
{
	struct cursor body = record__body(record);
	u64 kind = cursor__u64(&body);
	struct evsel *evsel = u64_map__get(&session->evlist.by_id, cursor__u64(&body));

	if (kind != UPDATE_NAME || !evsel)
		return;

	const char *name = cursor__string(&body);

	if (!body.failed)
		evsel->name = arena__strdup(&session->evlist.arena, name);
}

static void apply_header_record(struct session *session, const struct record *record, u64 offset)
{
	struct cursor body = record__body(record);
	u64 feature;

	switch (record->type) {
	case RECORD_HEADER_ATTR:
		apply_attr(session, record, offset);
		break;
	case RECORD_HEADER_TRACING_DATA:
		add_feature(session, FEATURE_TRACING_DATA, record__tracing_data(record), offset);
		break;
	case RECORD_HEADER_BUILD_ID:
		env__add_build_ids(&session->env, record__bytes(record));
		break;
	case RECORD_HEADER_FEATURE:
		feature = cursor__u64(&body);
		if (cursor__left(&body)) /* an empty one ends the list */
			add_feature(session, feature, cursor__rest(&body), offset);
		break;
	case RECORD_EVENT_UPDATE:
		apply_event_update(session, record);
		break;
	case RECORD_STAT_CONFIG:
		session->is_stat = true;
		break;
	}
}

static bool ends_preamble(u32 type)
{
	return type == RECORD_SAMPLE || type == RECORD_STAT || type == RECORD_FINISHED_INIT ||
	       type == RECORD_FINISHED_ROUND || type == RECORD_AUXTRACE ||
	       type == RECORD_COMPRESSED || type == RECORD_COMPRESSED2;
}

/* Brings the record `ahead` bytes into the input to hand. */
static bool peek(struct input *input, size_t ahead, bool swap, struct record *record)
{
	if (!input__need(input, ahead + RECORD_HEADER_SIZE))
		return false;
	record__read_header(record, input->at + ahead, swap);
	if (!framing__is_plausible(record) || ends_preamble(record->type) ||
	    !input__need(input, ahead + record->size))
		return false;
	record->data = input->at + ahead;
	record->payload_size = record__claimed_payload(record);
	if (!input__need(input, ahead + record->size + record->payload_size))
		return false;
	record->data = input->at + ahead;
	return true;
}

void metadata__read_preamble(struct session *session, struct input *input)
{
	struct record record;
	size_t ahead = 0;

	while (ahead < MAX_PREAMBLE && peek(input, ahead, session->swap, &record)) {
		if (record.type >= RECORD_USER_START && record__has_its_fields(&record))
			apply_header_record(session, &record, input__offset(input) + ahead);
		ahead += record.size + record.payload_size;
	}
	session->preamble_end = input__offset(input) + ahead;
}

static void read_event_names(struct session *session)
{
	struct cursor cursor = env__feature(&session->env, FEATURE_EVENT_DESC);
	u32 count = cursor__u32(&cursor), attr_size = cursor__u32(&cursor);

	for (size_t i = 0; i < MIN(count, evlist__count(&session->evlist)); i++) {
		struct evsel *evsel = session->evlist.evsels[i];

		cursor__skip(&cursor, attr_size);

		u64 id_count = cursor__u32(&cursor);
		const char *name = feature__take_string(&cursor);

		cursor__skip(&cursor, id_count * sizeof(u64));
		if (!cursor.failed && !evsel->name && *name)
			evsel->name = name;
	}
}

static void read_groups(struct session *session)
{
	struct cursor cursor = env__feature(&session->env, FEATURE_GROUP_DESC);
	struct evsel **evsels = session->evlist.evsels;
	u64 first_free = 0;

	feature_for_each(&cursor) {
		const char *name = feature__take_string(&cursor);
		u64 first = cursor__u32(&cursor), size = cursor__u32(&cursor);

		if (cursor.failed || !size || first < first_free || first + size > arrlenu(evsels))
			return;
		evsels[first]->group_size = size;
		evsels[first]->group_name = strcmp(name, "{anon_group}") ? name : NULL;
		for (u64 i = 0; i < size; i++)
			evsels[first + i]->leader = evsels[first];
		first_free = first + size;
	}
}

static bool borrow_tracing_data(struct session *session, struct error *error)
{
	struct session_options options = { .path = session->options.tracing_data_from };
	struct session *lender = session__open(&options, error);

	if (!lender)
		return error__prefix(error, "--tracing-data-from");

	bool has_formats = lender->tracing_data;

	if (has_formats) {
		session->env.features[FEATURE_TRACING_DATA] = (struct bytes){ 0 };
		env__add_feature(&session->env, FEATURE_TRACING_DATA,
				 lender->env.features[FEATURE_TRACING_DATA]);
	}
	session__close(lender);
	return has_formats ||
	       error__set(error, "--tracing-data-from: %s has no tracepoint formats", options.path);
}

static void read_tracing_data(struct session *session)
{
	struct bytes *bytes = &session->env.features[FEATURE_TRACING_DATA];
	struct error error = { 0 };

	if (!bytes->size)
		return;
	session->tracing_data = tracing_data__parse(*bytes, &error);
	if (session->tracing_data)
		return;
	*bytes = (struct bytes){ 0 };
	error__format_prefix(&error, "is malformed");
	lose_feature(session, FEATURE_TRACING_DATA,
		     session->source.header.data.offset + session->source.header.data.size,
		     error.message);
}

static void complete_event(struct session *session, struct evsel *evsel)
{
	if (evsel->attr.type == EVENT_TRACEPOINT && session->tracing_data)
		evsel->trace_event = tracing_data__event(session->tracing_data, evsel->attr.config);
	if (evsel->trace_event && trace_event__is_placeholder(evsel->trace_event))
		evsel->trace_event = NULL;
	if (!evsel->name && evsel->trace_event)
		evsel->name = trace_event__name(evsel->trace_event);
	if (!evsel->name) {
		AUTO_TEXT struct text name = { 0 };

		attr__default_name(&evsel->attr, &session->env, &name);
		evsel->name = arena__string(&session->evlist.arena, name.data, name.length);
	}
	evsel->is_off_cpu = evsel__is(evsel, EVENT_SOFTWARE, SOFTWARE_BPF_OUTPUT) &&
			    evsel__has(evsel, SAMPLE_RAW) && !strcmp(evsel->name, "offcpu-time");
}

bool metadata__complete(struct session *session, struct error *error)
{
	const struct env *env = &session->env;

	if (session->options.tracing_data_from && !borrow_tracing_data(session, error))
		return false;
	read_tracing_data(session);
	read_event_names(session);
	read_groups(session);
	array_for_each(evsel, session->evlist.evsels)
		complete_event(session, *evsel);
	session->arch = env->elf_machine ? arch__by_elf_machine(env->elf_machine)
					 : arch__by_machine_name(env->machine_name);
	session->is_stat |=
		env__has(env, FEATURE_STAT) && !(evlist__sample_type(&session->evlist) & SAMPLE_IP);
	return true;
}

void metadata__apply_late(struct session *session, const struct record *record, u64 offset)
{
	size_t known = evlist__count(&session->evlist);

	if (record->type == RECORD_HEADER_ATTR || record->type == RECORD_HEADER_BUILD_ID)
		apply_header_record(session, record, offset);
	if (evlist__count(&session->evlist) > known)
		complete_event(session, session->evlist.evsels[known]);
}
