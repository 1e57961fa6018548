#include "builtin/common/input.h"
#include "builtin/common/messages.h"
#include "builtin/common/replay_options.h"
#include "util/base/spelling.h"
#include "util/rewrite/rewrite.h"

#define DEFAULT_LEVEL 1
/* Without these a reader could not tell the events apart. */
#define ID_FIELDS (SAMPLE_ID | SAMPLE_IDENTIFIER)

/* In the order of enum build_id_mode, from its second value on. */
static const char *const build_id_options[] = { "-b", "--buildid-all", "-B",
						"--mmap2-buildid-all" };

static bool drop_field(u64 *bits, const char *name, struct error *error)
{
	struct spelling spelling = { .typed = name };

	for (const struct sample_field *field = sample_fields;
	     field < sample_fields + SAMPLE_FIELD_COUNT; field++) {
		spelling__consider(&spelling, field->name);
		if (strcasecmp(field->name, name) != 0)
			continue;
		if (field->bit & ID_FIELDS)
			return error__set(
				error, "'%s' says which event a sample is of, and must stay", name);
		*bits |= field->bit == SAMPLE_WEIGHT ? SAMPLE_WEIGHT | SAMPLE_WEIGHT_STRUCT
						     : field->bit;
		return true;
	}
	if (spelling.closest)
		return error__set(error, "'%s' is not a sample field; did you mean '%s'?", name,
				  spelling.closest);
	return error__set(
		error,
		"'%s' is not a sample field, such as callchain, stack_user, regs_user, raw, branch_stack or addr",
		name);
}

static bool add_dropped_fields(void *bits, const char *list, struct error *error)
{
	struct selection names = { 0 };
	bool ok = selection__add_names(&names, list, error);

	array_for_each(name, names.names.entries)
		ok = ok && drop_field(bits, (*name)->key, error);
	selection__release(&names);
	return ok;
}

static bool add_known_build_ids(void *target, const char *list, struct error *error)
{
	struct selection *items = target;
	struct recorded_build_id known;
	bool ok = selection__add_names(items, list, error);

	array_for_each(item, items->names.entries)
		ok = ok && known_build_id__parse((*item)->key, &known, error);
	return ok;
}

static bool set_byte_order(void *target, const char *word, struct error *error)
{
	enum byte_order *order = target;

	*order = !strcmp(word, "big")	   ? ORDER_BIG
		 : !strcmp(word, "little") ? ORDER_LITTLE
					   : ORDER_AS_RECORDED;
	return *order || error__set(error, "'%s' is neither big nor little", word);
}

static bool set_level(void *level, const char *argument, struct error *error)
{
	char *end = "";
	long number = argument ? strtol(argument, &end, 10) : DEFAULT_LEVEL;

	if (*end || number < 1 || number > ZSTD_maxCLevel())
		return error__set(error, "'%s' is not a level from 1 to %d", argument,
				  ZSTD_maxCLevel());
	*(int *)level = number;
	return true;
}

static bool choose_build_id_mode(struct rewrite_options *options, const bool *given,
				 struct error *error)
{
	for (size_t i = 0; i < ARRAY_SIZE(build_id_options); i++) {
		enum build_id_mode mode = BUILD_IDS_LIST_HIT + i;

		if (!given[i])
			continue;
		/* perf's users add --buildid-all to -b. */
		if (options->build_ids && mode != BUILD_IDS_LIST_ALL)
			return error__set(
				error, "%s cannot be combined with %s", build_id_options[i],
				build_id_options[options->build_ids - BUILD_IDS_LIST_HIT]);
		options->build_ids = mode;
	}
	if (!options->build_ids && options->known_build_ids.is_given)
		options->build_ids = BUILD_IDS_LIST_HIT;
	return true;
}

static bool check_options(const struct rewrite_options *options, struct error *error)
{
	const struct edit_options *edits = &options->edits;
	u64 dropped = edits->dropped_fields;

	if (!*options->output)
		return error__set(error, "-o needs a file's name, or -");
	if (options->merges_sched_stat && options->weighs_off_cpu)
		return error__set(
			error, "-s and --off-cpu both set the period of sched_switch; choose one");
	if ((options->merges_sched_stat || options->weighs_off_cpu) && dropped & SAMPLE_PERIOD)
		return error__set(error, "--drop period would undo -s and --off-cpu");
	if (options->compression_level && options->decompresses)
		return error__set(error, "-z cannot be combined with --decompress");
	if (edits->converts_chains && dropped & SAMPLE_CALLCHAIN)
		return error__set(error, "--drop callchain would undo --convert-callchain");
	if (edits->allows_cut_stacks && !edits->converts_chains)
		return error__set(error, "--allow-cut-stacks goes with --convert-callchain");
	if (edits->attr_size % sizeof(u64))
		return error__set(
			error,
			"--attr-size must be a multiple of 8: 128 for perf 6.1, 136 for 6.12");
	return true;
}

static enum exit_status inject(const struct input_options *input,
			       const struct rewrite_options *options)
{
	AUTO_TEXT struct text summary = { 0 };
	struct rewrite_counts counts = { 0 };
	struct error error = { 0 };
	struct session *session = input__open(input, &error);
	bool ok = session && rewrite__run(session, options, &counts, &error);
	enum exit_status status = input__finish(session, &error);

	rewrite_counts__describe(&counts, &summary);
	if (ok)
		messages__inform("%s", text__c_string(&summary));
	return status;
}

static enum exit_status run(int argc, char **argv)
{
	struct input_options input = { 0 };
	struct rewrite_options rewrite = { .output = "-" };
	struct edit_options *edits = &rewrite.edits;
	bool build_ids[ARRAY_SIZE(build_id_options)] = { 0 };
	const struct option_spec options[] = {
		INPUT_OPTIONS(&input),
		OPT_STRING('o', "output", &rewrite.output, "FILE",
			   "the new recording, or - (the default)"),
		THREADS_OPTION(&rewrite.threads),
		OPT_HEADING("Build ids"),
		OPT_FLAG('b', "build-ids", &build_ids[0],
			 "list those of the files that samples are in"),
		OPT_FLAG(0, "buildid-all", &build_ids[1], "list those of all mapped files"),
		OPT_FLAG('B', "mmap2-buildids", &build_ids[2],
			 "keep only the mappings that samples are in, each with its id"),
		OPT_FLAG(0, "mmap2-buildid-all", &build_ids[3], "put its id in every mapping"),
		OPT_CALLBACK(0, "known-build-ids", &rewrite.known_build_ids, "LIST",
			     add_known_build_ids,
			     "take these 'ID PATH' pairs instead of reading the files"),
		OPT_HEADING("Samples"),
		OPT_FLAG('s', "sched-stat", &rewrite.merges_sched_stat,
			 "merge sched_stat_* samples with sched_switch"),
		OPT_FLAG(0, "off-cpu", &rewrite.weighs_off_cpu,
			 "make a switch-out's period its time off the CPU"),
		OPT_FLAG('j', "jit", &rewrite.resolves_jit,
			 "turn the sampled code of jitdumps into ELF files"),
		OPT_FLAG(0, "convert-callchain", &edits->converts_chains,
			 "unwind stack dumps into plain chains"),
		OPT_FLAG(0, "allow-cut-stacks", &edits->allows_cut_stacks,
			 "do so even where a binary is missing"),
		OPT_STRING(0, "weight-from", &edits->weight_field, "FIELD",
			   "take the weight from this tracepoint field"),
		OPT_CALLBACK(0, "drop", &edits->dropped_fields, "LIST", add_dropped_fields,
			     "remove these fields, such as stack_user,regs_user,raw"),
		OPT_FLAG(0, "resynthesize", &edits->resynthesizes,
			 "parse and synthesize every sample, changing nothing"),
		OPT_HEADING("Format"),
		OPT_CALLBACK('z', "compression-level", &rewrite.compression_level, "[LEVEL]",
			     set_level, "compress with zstd (default level: 1)"),
		OPT_FLAG(0, "decompress", &rewrite.decompresses,
			 "do not compress, even if the input is compressed"),
		OPT_CALLBACK(0, "byte-order", &edits->byte_order, "big|little", set_byte_order,
			     "convert to this byte order"),
		OPT_NUMBER(0, "attr-size", &edits->attr_size, ATTR_FIRST_SIZE,
			   ATTR_MAX_SIZE - SECTION_SIZE,
			   "write attrs of this size, for an older perf"),
		TASK_FILTER_OPTIONS(&rewrite.filter),
		SYMBOL_SOURCE_OPTIONS(&rewrite.symbols),
		OPT_END,
	};
	struct error error = { 0 };

	options__parse(&inject_command, options, argc, argv);

	bool is_usable = choose_build_id_mode(&rewrite, build_ids, &error) &&
			 check_options(&rewrite, &error);
	enum exit_status status = is_usable ? inject(&input, &rewrite)
					    : options__refuse(&inject_command, "%s", error.message);

	filter_options__release(&rewrite.filter);
	selection__release(&rewrite.known_build_ids);
	arrfree(rewrite.symbols.debug_dirs);
	return status;
}

const struct command inject_command = {
	.name = "inject",
	.summary = "rewrite a recording: cut, shrink, convert or complete it",
	.run = run,
};
