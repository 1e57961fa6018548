/* Adds build ids: to the header's list, or to the records of the mappings. */
#include <ctype.h>

#include "util/rewrite/stage.h"

struct build_ids_stage {
	struct stage stage;
	enum build_id_mode mode;
	struct bytes_map known;	 /* path to the struct build_id that the user gave */
	struct bytes_map listed; /* paths; the value is set */
	struct u64_map seen;	 /* by dso index */
	u64 files_without_id;
	const char *first_without_id;
};

static unsigned int hex_value(char digit)
{
	return isdigit((u8)digit) ? digit - '0' : tolower((u8)digit) - 'a' + 10;
}

bool known_build_id__parse(const char *item, struct recorded_build_id *known, struct error *error)
{
	const char *digits = item + strspn(item, " \t");
	size_t length = strspn(digits, "0123456789abcdefABCDEF");
	size_t gap = strspn(digits + length, " \t");

	*known = (struct recorded_build_id){ .path = digits + length + gap };
	if (!length || length % 2 || length > 2 * BUILD_ID_MAX_SIZE || !gap || !*known->path)
		return error__set(error, "'%s' is not a build id in hex, a space and a path", item);
	for (; known->id.size < length / 2; digits += 2)
		known->id.bytes[known->id.size++] =
			hex_value(digits[0]) << 4 | hex_value(digits[1]);
	return true;
}

static const struct build_id *known_id(const struct build_ids_stage *self, const char *path)
{
	const struct bytes_map_entry *entry = bytes_map__find(&self->known, path, strlen(path));

	return entry ? entry->value : NULL;
}

static bool is_first_sight(struct build_ids_stage *self, struct dso *dso)
{
	return !u64_map__put(&self->seen, dso->index, dso);
}

static struct build_id id_of(struct build_ids_stage *self, struct dso *dso, bool is_first)
{
	const struct build_id *known = known_id(self, dso->identity.name);
	struct build_id id = known ? *known : dso__build_id(dso);

	if (is_first && !id.size && dso->identity.kind == DSO_FILE &&
	    (dso__problem(dso) == DSO_MISSING || dso__problem(dso) == DSO_CHANGED) &&
	    !self->files_without_id++)
		self->first_without_id = dso->identity.name;
	return id;
}

/* Returns whether the path is new to the list. */
static bool claim_path(struct build_ids_stage *self, const char *path)
{
	struct bytes_map_entry *entry = bytes_map__intern(&self->listed, path, strlen(path));
	bool is_new = !entry->value;

	entry->value = self;
	return is_new;
}

static void list_dso(struct build_ids_stage *self, struct dso *dso)
{
	if (!dso || !is_first_sight(self, dso))
		return;

	enum dso_kind kind = dso->identity.kind;
	struct recorded_build_id entry = {
		.path = dso->identity.is_32_bit ? "[vdso32]" : dso->identity.name,
		.id = id_of(self, dso, true),
		.machine_pid = -1,
		.cpumode = kind == DSO_KERNEL || kind == DSO_MODULE ? CPUMODE_KERNEL : CPUMODE_USER,
	};

	if (entry.id.size && claim_path(self, entry.path)) {
		struct record record = stage__make_build_id(&self->stage, &entry);

		stage__pass(&self->stage, &record);
	}
}

static void touch(struct stage *stage, const struct hit *hit)
{
	struct build_ids_stage *self = (struct build_ids_stage *)stage;
	const struct thread_view *thread = rewrite__thread(stage->rewrite, hit->sample);
	const struct mapping *mapping = maps__find(
		hit->cpumode == CPUMODE_USER ? thread->user : thread->kernel, hit->address);

	if (mapping && self->mode == BUILD_IDS_LIST_HIT)
		list_dso(self, mapping->dso);
}

static void take_mapping(struct build_ids_stage *self, const struct record *record)
{
	struct dso *dso = machine__mapping_of(self->stage.rewrite->machine, record).dso;
	struct mmap_record map = record__mmap(record);
	struct sample trailer;

	if (self->mode == BUILD_IDS_LIST_ALL)
		list_dso(self, dso);
	if (self->mode != BUILD_IDS_LIST_ALL && dso)
		map.build_id = id_of(self, dso, is_first_sight(self, dso));
	if (self->mode == BUILD_IDS_LIST_ALL || !map.build_id.size) {
		stage__pass(&self->stage, record);
		return;
	}
	record__fields(record, &trailer);

	struct record rewritten = stage__make_mmap(&self->stage, RECORD_MMAP2, record->misc, &map,
						   record->evsel, &trailer);

	stage__pass(&self->stage, &rewritten);
}

/* What was listed stays, unless the user knows better. */
static void take_listed_id(struct build_ids_stage *self, const struct record *record)
{
	struct env parsed = { .swap = record->swap };

	env__add_build_ids(&parsed, record__bytes(record));
	array_for_each(entry, parsed.build_ids) {
		const struct build_id *known = known_id(self, entry->path);

		entry->id = known ? *known : entry->id;
		claim_path(self, entry->path);

		struct record listed = stage__make_build_id(&self->stage, entry);

		stage__pass(&self->stage, &listed);
	}
	env__release(&parsed);
}

static void take(struct stage *stage, const struct record *record)
{
	struct build_ids_stage *self = (struct build_ids_stage *)stage;

	/* Samples do not show what a hardware trace went through. */
	if (record->type == RECORD_AUXTRACE_INFO && self->mode == BUILD_IDS_LIST_HIT)
		self->mode = BUILD_IDS_LIST_ALL;
	if (record__is_mmap(record) && self->mode != BUILD_IDS_LIST_HIT)
		take_mapping(self, record);
	else if (record->type == RECORD_HEADER_BUILD_ID)
		take_listed_id(self, record);
	else
		stage__pass(stage, record);
}

static void finish(struct stage *stage)
{
	struct build_ids_stage *self = (struct build_ids_stage *)stage;

	if (self->files_without_id)
		notices__add(
			&stage->rewrite->session->notices,
			"no build id for %" PRIu64
			" missing or changed file%s, such as %s; see --symfs and --known-build-ids",
			self->files_without_id, plural(self->files_without_id),
			self->first_without_id);
}

static void release(struct stage *stage)
{
	struct build_ids_stage *self = (struct build_ids_stage *)stage;

	bytes_map__release(&self->known);
	bytes_map__release(&self->listed);
	u64_map__release(&self->seen);
}

struct stage *build_ids_stage__new(struct rewrite *rewrite)
{
	static const struct stage_ops ops = {
		.take = take, .touch = touch, .finish = finish, .release = release
	};
	struct build_ids_stage *self = stage__new(rewrite, &ops, sizeof(*self));
	struct recorded_build_id known;

	self->mode = rewrite->options->build_ids;
	array_for_each(item, rewrite->options->known_build_ids.names.entries)
		if (known_build_id__parse((*item)->key, &known, rewrite->error))
			bytes_map__intern(&self->known, known.path, strlen(known.path))->value =
				arena__copy(&self->known.arena, &known.id, sizeof(known.id));
	return &self->stage;
}
