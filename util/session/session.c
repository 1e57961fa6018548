#include "util/session/session.h"

#include "util/session/metadata.h"
#include "util/trace/trace.h"

/* perf reads a directory's files in turns of this size, which decides the order of ties. */
#define TURN_SIZE (2 * MIB)
#define FETCH_DISTANCE (4 * KIB)

/* Memory for piped or decompressed records that wait for a round marker. */
#define MAX_WAITING_BYTES ((u64)8192 * MIB)

static struct reader *add_reader(struct session *session, const char *part)
{
	struct reader *reader = arraddnptr(session->readers, 1);

	reader__init(reader, &session->framing, &session->blocks, part);
	reader->may_end_midway = session->is_unfinished;
	session->readers_left++;
	return reader;
}

static struct reader *add_mapped_reader(struct session *session, const char *part,
					struct bytes bytes, u64 offset)
{
	struct reader *reader = add_reader(session, part);

	input__init_mapped(&reader->plain, &session->blocks, part, bytes, offset);
	session->total_bytes += offset + bytes.size;
	return reader;
}

static bool add_readers(struct session *session, struct error *error)
{
	const struct source *source = &session->source;

	arrsetcap(session->readers, 1 + arrlenu(source->parts));
	if (source->stream >= 0) {
		input__init_stream(&add_reader(session, "")->plain, &session->blocks,
				   source->stream, PIPE_HEADER_SIZE, &session->hooks);
		return true;
	}

	struct bytes data = { source->file.data + PIPE_HEADER_SIZE,
			      source->file.size - PIPE_HEADER_SIZE };
	u64 missing_bytes = 0;

	if (!source->header.is_pipe && !metadata__read_file(session, &data, &missing_bytes, error))
		return false;
	add_mapped_reader(session, "", data, data.data - source->file.data)->missing_bytes =
		missing_bytes;
	array_for_each(part, source->parts)
		add_mapped_reader(session, part->name, part->bytes, 0);
	return true;
}

static bool check_events(struct session *session, struct error *error)
{
	if (error__is_set(&session->failure))
		return error__set(error, "%s", session->failure.message);
	if (!evlist__count(&session->evlist))
		return error__set(error,
				  "describes no event before offset %" PRIu64
				  ", so no sample can be read; is it damaged or cut short?",
				  session->preamble_end);
	return true;
}

static bool load(struct session *session, struct error *error)
{
	if (!source__open(&session->source, session->options.path, error))
		return false;
	session->swap = session->env.swap = session->source.header.swap;
	session->framing = (struct framing){ &session->evlist, &session->damage, session->swap };
	session->order = (struct order){ .blocks = &session->blocks,
					 .evlist = &session->evlist,
					 .swap = session->swap };
	if (!add_readers(session, error))
		return false;
	metadata__read_preamble(session, &session->readers[0].plain);
	if (env__has(&session->env, FEATURE_DIR_FORMAT) && !session->source.is_directory)
		notices__add(
			&session->notices,
			"%s: this is one part of a directory recording; name the directory to read all its samples",
			session->name);
	return check_events(session, error) && metadata__complete(session, error);
}

struct session *session__open(const struct session_options *options, struct error *error)
{
	struct session *session = xcalloc_apart(1, sizeof(*session));

	session->options = *options;
	session->name = strcmp(options->path, "-") ? options->path : "standard input";
	if (load(session, error))
		return session;
	error__format_prefix(error, "%s", session->name);
	session__close(session);
	return NULL;
}

static void report_progress(struct session *session)
{
	u64 done = 0;

	array_for_each(reader, session->readers)
		done += reader->plain.end_offset;
	session->options.on_progress(done, session->total_bytes);
}

static void end_turn(struct session *session)
{
	session->readers[session->current_reader].turn_bytes = 0;
	do
		session->current_reader = (session->current_reader + 1) % arrlenu(session->readers);
	while (session->readers_left && !session->readers[session->current_reader].current);
	if (session->options.on_progress)
		report_progress(session);
	if (session->blocks.owned_bytes > MAX_WAITING_BYTES) {
		notices__add(
			&session->notices,
			"%s: more than 8 GiB of records wait to be sorted; some may be out of order",
			session->name);
		order__release_all(&session->order);
	}
}

/*
 * Each record's place depends on the size of the one before, so without this the scan would wait
 * for memory once a record. Returns how far it has fetched.
 */
static ALWAYS_INLINE const u8 *fetch_ahead(const u8 *fetched, const u8 *at, size_t size)
{
	if (unlikely(size >
		     KIB)) { /* stack dumps: mostly of one size, and only their start is needed */
		__builtin_prefetch(at + 8 * size);
		return at + size + FETCH_DISTANCE;
	}
	for (; fetched < at + size + FETCH_DISTANCE; fetched += CACHE_LINE_SIZE)
		__builtin_prefetch(fetched, 0, 2);
	return fetched;
}

/* Most of a recording is rows of samples, which go to the sorter without further ado. */
static void sort_samples(struct session *session, struct reader *reader)
{
	const struct framing framing = session->framing;
	struct input *input = reader->current;
	const u8 *at = input->at, *fetched = at + FETCH_DISTANCE;
	struct record record;

	while (framing__peek_sample(&framing, at, input->end, &record) &&
	       order__can_sort(&record)) {
		fetched = fetch_ahead(fetched, at, record.size);
		order__add(&session->order, &record, input->block);
		at += record.size;
	}
	reader->turn_bytes += at - input->at;
	input->at = at;
}

static void note_user_record(struct session *session, const struct record *record, u64 end_offset)
{
	if (!record_layout__of(record->type)) {
		uintptr_t count = (uintptr_t)u64_map__get(&session->unknown_records, record->type);

		u64_map__put(&session->unknown_records, record->type, (void *)(count + 1));
	} else if (record->type == RECORD_AUXTRACE) {
		session->aux_bytes += record->payload_size;
	} else if (end_offset > session->preamble_end || session->current_reader) {
		metadata__apply_late(session, record, end_offset - record->size);
	}
}

/* Reads on, and returns true with a record that is to be delivered at once. */
static bool read_on(struct session *session, struct record *record)
{
	struct reader *reader = &session->readers[session->current_reader];
	/* Without sample_id_all only samples have times, and sorting would part them from the rest.
	 */
	bool sorts = !session->in_file_order &&
		     session->evlist.evsels[0]->attr.flags & ATTR_SAMPLE_ID_ALL;

	if (session->evlist.ambiguous && !session->is_stat)
		return error__set(
			&session->failure,
			"has several events, but its samples have no id in a common place to tell them apart");
	if (reader->turn_bytes >= TURN_SIZE) {
		end_turn(session);
		return false;
	}
	if (sorts)
		sort_samples(session, reader);
	if (!reader__next(reader, record)) {
		reader__release(reader);
		reader->current = NULL;
		session->readers_left--;
		end_turn(session);
		return false;
	}
	reader->turn_bytes += record->size + record->payload_size;
	if (record->type >= RECORD_KERNEL_END)
		note_user_record(session, record, input__offset(&reader->plain));
	if (!sorts)
		return true;
	if (order__can_sort(record)) {
		order__add(&session->order, record, reader->current->block);
		return false;
	}
	if (record->type != RECORD_FINISHED_ROUND)
		return true;
	/* A directory's files are written side by side, so their markers promise nothing. */
	if (!session->source.parts) {
		order__finish_round(&session->order);
		session->round_marker = *record;
	}
	return false;
}

static __attribute__((noinline)) bool refill(struct session *session, struct record *record)
{
	while (!error__is_set(&session->failure)) {
		if (session->round_marker.data) {
			*record = session->round_marker;
			session->round_marker.data = NULL;
			return true;
		}
		if (!session->readers_left) {
			order__release_all(&session->order);
			return order__next(&session->order, record);
		}
		if (!session->holds_records)
			session__release_mark(session, session__mark(session));
		if (read_on(session, record) || order__next(&session->order, record))
			return true;
	}
	return false;
}

bool session__next(struct session *session, struct record *record)
{
	if (unlikely(!session->holds_records && session->blocks.retired.first))
		session__release_mark(session, session__mark(session));
	return order__next(&session->order, record) || refill(session, record);
}

u64 session__mark(struct session *session)
{
	return ++session->blocks.mark;
}

void session__release_mark(struct session *session, u64 mark)
{
	blocks__release_until(&session->blocks, mark);
}

struct place session__place(const struct session *session, const u8 *record)
{
	return blocks__place(&session->blocks, record);
}

void session__reject_sample(struct session *session, struct bytes record)
{
	/* Only the first place is named, so only it is looked for. */
	struct place place = session->damage.places ? (struct place){ .part = "" }
						    : session__place(session, record.data);

	damage__add(&session->damage, place.part, place.offset, record.size,
		    "a sample whose fields overrun it");
}

static int compare_keys(const void *a, const void *b)
{
	return COMPARE(((const struct u64_map_entry *)a)->key,
		       ((const struct u64_map_entry *)b)->key);
}

static void mention_unknown(struct session *session)
{
	AUTO_TEXT struct text list = { 0 };
	struct u64_map_entry *types = NULL;

	u64_map_for_each(entry, &session->unknown_records)
		arrput(types, *entry);
	array_sort(types, compare_keys);
	array_for_each(type, types)
		text__printf(&list, ", %zu record%s of type %" PRIu64, (size_t)type->value,
			     plural((size_t)type->value), type->key);
	arrfree(types);
	for (unsigned int feature = FEATURE_KNOWN_END; feature < FEATURE_BITS; feature++)
		if (env__has(&session->env, feature))
			text__printf(&list, ", header feature %u", feature);

	u64 sample_bits = evlist__sample_type(&session->evlist) & ~SAMPLE_KNOWN_BITS;

	if (sample_bits)
		text__printf(&list, ", sample fields %#" PRIx64, sample_bits);
	if (list.length)
		notices__add(&session->notices, "%s: skipped what perfdig does not know: %s",
			     session->name, text__c_string(&list) + strlen(", "));
}

void session__finish(struct session *session)
{
	if (session->is_unfinished)
		notices__add(
			&session->notices,
			"%s: its recorder was killed or is still running; every whole record is read, but event names, build ids and tracepoint formats were never written",
			session->name);
	if (!session->copies_unknown) {
		mention_unknown(session);
		if (session->aux_bytes)
			notices__add(
				&session->notices,
				"%s: skipped %" PRIu64
				" bytes of AUX trace data, which 'perf inject --itrace' can turn into samples",
				session->name, session->aux_bytes);
	}
	damage__describe(&session->damage, session->name, &session->notices);
}

void session__close(struct session *session)
{
	if (!session)
		return;
	array_for_each(reader, session->readers)
		reader__release(reader);
	arrfree(session->readers);
	order__release(&session->order);
	blocks__release(&session->blocks);
	u64_map__release(&session->unknown_records);
	notices__release(&session->notices);
	if (session->tracing_data)
		tracing_data__free(session->tracing_data);
	evlist__release(&session->evlist);
	env__release(&session->env);
	source__release(&session->source);
	free(session);
}
