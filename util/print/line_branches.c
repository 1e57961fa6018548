/* The brstack fields. */
#include "util/base/escape.h"
#include "util/print/branch_names.h"
#include "util/print/line.h"

#define MAX_COUNTER_WIDTH 8

/* The kernel's code counts from the start of its mapping. */
static u64 offset_of(const struct line *line, const struct site *site, u64 address)
{
	if (!site->dso)
		return address;
	if (site->dso->identity.kind != DSO_KERNEL && site->dso->identity.kind != DSO_KSYMBOL)
		return site->offset;
	return address - thread_view__find(line->item->thread, CPUMODE_KERNEL, address)->start;
}

static inline void put_end(const struct line *line, u64 address, bool is_source)
{
	struct resolver *resolver = line->worker->resolver;
	u64 fields = line->format->fields;
	u32 style = fields & (SHOW_DSO | SHOW_DSOFF);
	struct text *out = line->out;
	struct site *site = NULL;

	if (style || !(fields & SHOW_BRSTACK))
		site = resolver__any_site(resolver, line->item->thread,
					  sample__cpumode(line->sample), address);
	if (fields & SHOW_BRSTACK || !(fields & SHOW_BRSTACKSYM)) {
		char *at = text__reserve(out, NUMBER_ROOM);

		*at = ' ';
		at = mempcpy(at + is_source, "0x", 2);
		text__advance_to(
			out,
			put_hex(at,
				fields & SHOW_BRSTACK ? address : offset_of(line, site, address),
				0));
	} else {
		style |= STYLE_BARE | SHOW_SYM | SHOW_SYMOFF;
	}
	if (style)
		site_text__print(resolver, site, 0, style, out);
}

static inline void put_flags(struct text *out, const struct branch *branch)
{
	bool not_taken = branch__flag(branch, BRANCH_NOT_TAKEN);
	const char *speculation = branch__speculation_name(branch);
	char *at = text__reserve(out, 3 * NUMBER_ROOM);

	*at++ = '/';
	if (branch__flag(branch, BRANCH_PREDICTED))
		*at++ = 'P';
	else
		*at++ = branch__flag(branch, BRANCH_MISPREDICTED) || not_taken ? 'M' : '-';
	if (not_taken)
		*at++ = 'N';
	*at++ = '/';
	*at++ = branch__flag(branch, BRANCH_IN_TRANSACTION) ? 'X' : '-';
	*at++ = '/';
	*at++ = branch__flag(branch, BRANCH_ABORT) ? 'A' : '-';
	*at++ = '/';
	at = put_decimal(at, branch__flag(branch, BRANCH_CYCLES), 0);
	*at++ = '/';
	if (branch__flag(branch, BRANCH_TYPE))
		at = stpcpy(at, branch__type_name(branch));
	*at++ = '/';
	if (speculation)
		at = stpcpy(at, speculation);
	else
		*at++ = '-';
	*at++ = ' ';
	text__advance_to(out, at);
}

static bool counts_branches(const struct evsel *evsel)
{
	return evsel->attr.branch_sample_type & BRANCH_COUNTERS;
}

void branch_counters__legend(const struct evlist *evlist, struct text *out)
{
	char letter = 'A';

	text__string(out, "# Branch counter abbr list:\n");
	array_for_each(evsel, evlist->evsels) {
		if ((*evsel)->leader == *evsel)
			letter = 'A';
		if (!counts_branches(*evsel) || letter > 'Z')
			continue;
		text__string(out, "# ");
		escape__terminal_string(out, (*evsel)->name);
		text__printf(out, " = %c\n", letter++);
	}
	text__string(
		out,
		"# '-' No event occurs\n# '+' Event occurrences may be lost due to branch counter saturated\n");
}

/* A word has a small counter for each counting event of the group, the first in its low bits. */
static void put_counters(const struct line *line)
{
	const struct words *words = &line->sample->branch_counters;
	unsigned long width =
		strtoul(env__capability(&line->format->session->env, "branch_counter_width") ?: "2",
			NULL, 10);

	width = MIN(MAX(width, 1), MAX_COUNTER_WIDTH);
	for (size_t i = 0; i < words->count; i++) {
		u64 word = words__at(words, i), full = BIT(width) - 1;

		text__string(line->out, i ? " " : "\t# br_cntr: ");
		text__repeat(line->out, '-', !word);
		for (char letter = 'A'; word && letter <= 'Z'; letter++, word >>= width) {
			text__repeat(line->out, letter, word & full);
			text__repeat(line->out, '+', (word & full) == full);
		}
	}
}

void line__branches(const struct line *line)
{
	u64 fields = line->format->fields;
	size_t count = fields & (SHOW_BRSTACK | SHOW_BRSTACKSYM | SHOW_BRSTACKOFF)
			       ? sample__branch_count(line->sample)
			       : 0;

	for (size_t i = 0; i < count; i++) {
		struct branch branch = sample__branch(line->sample, i);

		put_end(line, branch.from, true);
		text__char(line->out, '/');
		put_end(line, branch.to, false);
		put_flags(line->out, &branch);
	}
	if (fields & SHOW_BRCNTR)
		put_counters(line);
}
