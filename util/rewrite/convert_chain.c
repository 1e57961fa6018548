/* --convert-callchain: unwinds a sample's stack dump into its chain. */
#include "util/rewrite/editor.h"

/* With the rest of a sample, this many frames fit a record. A dump of 64 KiB rarely holds more. */
#define MAX_FRAMES 7000

/* The entries before the user part, or SIZE_MAX if the kernel has walked that already. */
static size_t kernel_entries(const struct words *chain)
{
	for (size_t i = 0; i < chain->count; i++)
		if (words__at(chain, i) == CONTEXT_USER)
			return i + 1 < chain->count ? SIZE_MAX : i;
	return chain->count;
}

/* With the binary, the dump might yet give the right callers. */
static const struct dso *find_lacking_binary(struct stack stack)
{
	for (size_t i = 0; i < stack.count; i++) {
		struct site *site = stack.frames[i].site;

		if (!site->dso || site->memo)
			continue;

		enum dso_kind kind = site->dso->identity.kind;
		enum dso_problem problem =
			kind == DSO_FILE || kind == DSO_VDSO ? dso__problem(site->dso) : DSO_USABLE;

		if (problem != DSO_USABLE && problem != DSO_STRIPPED)
			return site->dso;
		site->memo = site; /* no need to ask again */
	}
	return NULL;
}

static struct stack unwind(struct editing *editing, const struct editor *editor,
			   const struct evsel *evsel, const struct sample *sample,
			   const struct thread_view *thread)
{
	struct sample dump_alone = *sample;

	editing->resolver = editing->resolver ?: resolver__new(editor->session->arch, MAX_FRAMES);
	resolver__trim(editing->resolver);
	dump_alone.callchain.count = 0;
	return resolver__stack(editing->resolver, thread, evsel, &dump_alone);
}

bool editing__convert_chain(struct editing *editing, const struct editor *editor,
			    const struct evsel *evsel, struct sample *sample,
			    const struct thread_view *thread, struct error *error)
{
	size_t kept = kernel_entries(&sample->callchain);
	struct text *chain = &editing->chain;
	bool swap = evsel->layout.swap;

	if (kept == SIZE_MAX || !sample->user_registers.values.count)
		return true;

	struct stack stack = unwind(editing, editor, evsel, sample, thread);
	const struct dso *lacking = editor->options->allows_cut_stacks || !sample->stack.size
					    ? NULL
					    : find_lacking_binary(stack);

	if (lacking)
		return error__set(
			error,
			"%s is missing or is not the recorded file, so stack dumps cannot be unwound and would be lost; supply it with --symfs or --debug-dir, or give --allow-cut-stacks",
			lacking->identity.name);
	editing->cut_stacks += stack.is_cut;
	chain->length = 0;
	text__append(chain, sample->callchain.data, kept * sizeof(u64));
	text__binary(chain, CONTEXT_USER, sizeof(u64), swap);
	/* A frame that looks like a marker could only be garbage, and would hide those before it.
	 */
	for (size_t i = 0; i < stack.count && stack.frames[i].address < CONTEXT_LOWEST; i++)
		text__binary(chain, stack.frames[i].address, sizeof(u64), swap);
	sample->callchain =
		(struct words){ (const u8 *)chain->data, chain->length / sizeof(u64), swap };
	return true;
}
