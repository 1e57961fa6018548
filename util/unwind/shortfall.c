#include "util/unwind/shortfall.h"

#include "util/base/array.h"
#include "util/base/bytes_map.h"
#include "util/base/escape.h"
#include "util/object/frame_rule.h"

#define MIN_PERCENT 1
#define MAX_FILES_NAMED 4
#define MAX_DUMP_SIZE 65528

struct dso_tally {
	struct dso *dso;
	u64 unnamed, without_rule;
	u64 last_sample; /* counts from 1 */
};

enum cause {
	NO_CAUSE,
	CHANGED,
	MISSING,
	UNREADABLE,
	STRIPPED,
	NO_JIT_NAMES,
	NO_RULES,
	CAUSES
};

static const struct {
	const char *one, *many, *rest;
} wordings[] = {
	[CHANGED] = { "has", "have",
		      "changed since the recording, so names and callers are lost; put the recorded build under --symfs DIR or --debug-dir DIR" },
	[MISSING] = { "is", "are",
		      "missing, so names and callers are lost; put a copy under --symfs DIR or --debug-dir DIR" },
	[UNREADABLE] = { "is", "are", "unreadable or not ELF, so names and callers are lost" },
	[STRIPPED] = { "is", "are",
		       "stripped, so some frames are unnamed; install the debug package, or name its folder with --debug-dir DIR" },
	[NO_JIT_NAMES] = { "is", "are",
			   "missing, so JIT code is unnamed; have the runtime write a perf map or a jitdump (node --perf-prof, python -X perf)" },
	[NO_RULES] = { "lacks", "lack",
		       "unwind rules where stacks end early; build with -fasynchronous-unwind-tables or -fno-omit-frame-pointer" },
};

static struct dso_tally *tally_of(struct shortfall *shortfall, struct dso *dso)
{
	struct dso_tally *tally = u64_map__get(&shortfall->by_dso, dso->index);

	if (!tally) {
		tally = xcalloc(1, sizeof(*tally));
		tally->dso = dso;
		u64_map__put(&shortfall->by_dso, dso->index, tally);
	}
	return tally;
}

void shortfall__note_unnamed(struct shortfall *shortfall, struct dso *dso)
{
	struct dso_tally *tally = tally_of(shortfall, dso);

	tally->unnamed += tally->last_sample <= shortfall->samples;
	tally->last_sample = shortfall->samples + 1;
}

void shortfall__note_end(struct shortfall *shortfall, enum unwind_end end, struct dso *dso,
			 u64 dump_size)
{
	shortfall->ends[end]++;
	if (end == UNWIND_DUMP_ENDED)
		shortfall->dump_size = MAX(shortfall->dump_size, dump_size);
	else if (end == UNWIND_NO_BINARY && dso)
		shortfall__note_unnamed(shortfall, dso);
	else if (end == UNWIND_NO_RULE && dso)
		tally_of(shortfall, dso)->without_rule++;
}

void shortfall__merge(struct shortfall *total, const struct shortfall *part)
{
	total->samples += part->samples;
	total->at_kernel_limit += part->at_kernel_limit;
	total->dump_size = MAX(total->dump_size, part->dump_size);
	total->kernel_limit = MAX(total->kernel_limit, part->kernel_limit);
	for (size_t end = 0; end < UNWIND_ENDS; end++)
		total->ends[end] += part->ends[end];
	u64_map_for_each(entry, &part->by_dso) {
		const struct dso_tally *from = entry->value;
		struct dso_tally *to = tally_of(total, from->dso);

		to->unnamed += from->unnamed;
		to->without_rule += from->without_rule;
	}
}

void shortfall__release(struct shortfall *shortfall)
{
	u64_map_for_each(entry, &shortfall->by_dso)
		free(entry->value);
	u64_map__release(&shortfall->by_dso);
}

static enum cause cause_of_unnamed(struct dso *dso)
{
	static const enum cause causes[] = {
		[DSO_MISSING] = MISSING,
		[DSO_CHANGED] = CHANGED,
		[DSO_UNREADABLE] = UNREADABLE,
		[DSO_STRIPPED] = STRIPPED,
	};
	enum dso_kind kind = dso->identity.kind;
	enum cause cause = causes[dso__problem(dso)];

	/* The store explains the kernel, and no package has the vdso's inner names. */
	if (kind == DSO_KERNEL || (kind == DSO_VDSO && cause == STRIPPED))
		return NO_CAUSE;
	if (kind == DSO_FILE && cause != CHANGED && cause != UNREADABLE && !dso__has_code(dso))
		return MISSING;
	return cause && (kind == DSO_PERF_MAP || kind == DSO_JITDUMP) ? NO_JIT_NAMES : cause;
}

static bool matters(const struct shortfall *shortfall, u64 count)
{
	return count && count * 100 >= shortfall->samples * MIN_PERCENT;
}

static void put_share(struct text *line, const struct shortfall *shortfall, u64 count)
{
	if (matters(shortfall, count))
		text__printf(line, "%" PRIu64 "%%", MIN(count * 100 / shortfall->samples, 100));
	else
		text__printf(line, "under %d%%", MIN_PERCENT);
}

/* A list of files is a map from each one's name to its count of samples. */
static void count_file(struct bytes_map *files, const struct dso *dso, u64 count)
{
	const char *name = dso->identity.name;

	if (!count)
		return;

	struct bytes_map_entry *file = bytes_map__intern(files, name, strlen(name));

	file->value = (void *)((uintptr_t)file->value + count);
}

static int compare_files(const void *left, const void *right)
{
	const struct bytes_map_entry *const *a = left, *const *b = right;

	return COMPARE((uintptr_t)(*b)->value, (uintptr_t)(*a)->value)
		       ?: strcmp((*a)->key, (*b)->key);
}

static void explain_files(const struct shortfall *shortfall, enum cause cause,
			  struct bytes_map_entry **files, struct text *line)
{
	size_t count = arrlenu(files);
	u64 total = 0;

	array_for_each(file, files)
		total += (uintptr_t)(*file)->value;
	if (!count || (cause != CHANGED && !matters(shortfall, total)))
		return;
	array_sort(files, compare_files);
	text__string(line, "by share of samples, ");
	for (size_t i = 0; i < MIN(count, MAX_FILES_NAMED); i++) {
		text__string(line, !i ? "" : i + 1 < count ? ", " : " and ");
		escape__terminal_string(line, files[i]->key);
		text__string(line, " (");
		put_share(line, shortfall, (uintptr_t)files[i]->value);
		text__char(line, ')');
	}
	if (count > MAX_FILES_NAMED)
		text__printf(line, " and %zu more", count - MAX_FILES_NAMED);
	text__printf(line, " %s %s", count == 1 ? wordings[cause].one : wordings[cause].many,
		     wordings[cause].rest);
}

/* Begins a line about `count` samples, if they matter. */
static bool put_subject(const struct shortfall *shortfall, u64 count, struct text *line)
{
	if (!matters(shortfall, count))
		return false;
	put_share(line, shortfall, count);
	text__string(line, " of samples have stacks that are cut ");
	return true;
}

static void flush_line(struct text *line, const char *recording, struct notices *notices)
{
	if (line->length)
		notices__add(notices, "%s: %s", recording, text__c_string(line));
	line->length = 0;
}

static void explain_cuts(const struct shortfall *shortfall, const char *recording,
			 struct notices *notices)
{
	AUTO_TEXT struct text line = { 0 };

	if (put_subject(shortfall, shortfall->ends[UNWIND_DUMP_ENDED], &line)) {
		text__printf(&line, "at the end of the %" PRIu64 "-byte dump; ",
			     shortfall->dump_size);
		if (shortfall->dump_size < MAX_DUMP_SIZE - KIB) /* the kernel trims the largest */
			text__printf(&line, "record with a larger one, up to --call-graph dwarf,%d",
				     MAX_DUMP_SIZE);
		else
			text__string(&line,
				     "none can be larger, so record with frame pointers (-g)");
	}
	flush_line(&line, recording, notices);
	if (put_subject(shortfall, shortfall->ends[UNWIND_STACK_MISSING], &line))
		text__string(
			&line,
			"where the kernel could not copy the stack, as during exec, a page fault on the stack, or on a second stack");
	flush_line(&line, recording, notices);
	if (put_subject(shortfall, shortfall->ends[UNWIND_STRAYED], &line))
		text__string(
			&line,
			"where the unwind rules lead out of all mapped code, as when Go changes stacks or a mapping was lost; record with frame pointers (-g)");
	flush_line(&line, recording, notices);
	if (put_subject(shortfall, shortfall->ends[UNWIND_NO_REGISTERS], &line))
		text__string(&line, "for lack of a register; record without --user-regs");
	flush_line(&line, recording, notices);
	if (put_subject(shortfall, shortfall->at_kernel_limit, &line))
		text__printf(&line,
			     "at the kernel's limit of %" PRIu64
			     " frames; raise kernel.perf_event_max_stack, and record again",
			     shortfall->kernel_limit);
	flush_line(&line, recording, notices);
}

void shortfall__explain(const struct shortfall *shortfall, const char *recording,
			struct notices *notices)
{
	struct bytes_map files[CAUSES] = { 0 };
	AUTO_TEXT struct text line = { 0 };

	u64_map_for_each(entry, &shortfall->by_dso) {
		const struct dso_tally *tally = entry->value;

		if (tally->unnamed)
			count_file(&files[cause_of_unnamed(tally->dso)], tally->dso,
				   tally->unnamed);
		if (tally->dso->identity.kind != DSO_VDSO) /* it has rules, if it is at hand */
			count_file(&files[NO_RULES], tally->dso, tally->without_rule);
	}
	for (enum cause cause = 0; cause < CAUSES; cause++) {
		if (cause != NO_CAUSE)
			explain_files(shortfall, cause, files[cause].entries, &line);
		flush_line(&line, recording, notices);
		bytes_map__release(&files[cause]);
	}
	explain_cuts(shortfall, recording, notices);
}
