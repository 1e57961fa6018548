#include "util/unwind/resolver.h"

#define MAX_SITE_BYTES (48 * MIB)
#define SMALLEST_PAGE 4096
#define SITE_AND_MEMO_SIZE 320

static void forget_sites(struct resolver *resolver)
{
	u64_map__release(&resolver->sites);
	arena__release(&resolver->arena);
	resolver->unmapped =
		(struct site){ .has_symbol = true, .has_sources = true, .has_lines = true };
}

struct resolver *resolver__new(const struct arch *arch, size_t max_stack)
{
	struct resolver *resolver = xcalloc_apart(1, sizeof(*resolver));

	arrsetcap(resolver->frames, 1); /* so that even an empty stack points somewhere */
	resolver->arch = arch;
	resolver->max_stack = max_stack;
	resolver->repairs_chains = unwind__repairs_chains(arch);
	forget_sites(resolver);
	return resolver;
}

void resolver__free(struct resolver *resolver)
{
	if (!resolver)
		return;
	forget_sites(resolver);
	shortfall__release(&resolver->shortfall);
	text__release(&resolver->scratch);
	arrfree(resolver->frames);
	arrfree(resolver->user_frames);
	arrfree(resolver->source_frames);
	free(resolver);
}

void resolver__trim(struct resolver *resolver)
{
	if (resolver->arena.allocated <= MAX_SITE_BYTES)
		return;
	forget_sites(resolver);
	memset(resolver->recent, 0, sizeof(resolver->recent));
}

static u64 key_of(const struct mapping *mapping, u64 address)
{
	return (address + mapping->to_offset) ^ (u64)mapping->dso->index << 40;
}

/* Two steps, each a few samples apart: the table's slot, then the site and the memo behind it. */
void resolver__look_ahead(struct resolver *resolver, const struct thread_view *thread,
			  enum cpumode cpumode, u64 address)
{
	const struct u64_map *sites = &resolver->sites;
	const struct mapping *mapping = thread_view__find(thread, cpumode, address);
	const u8 *site = u64_map__get(sites, resolver->coming_keys[0]);
	u64 key = mapping ? key_of(mapping, address) : 0;

	for (size_t at = 0; site && at < SITE_AND_MEMO_SIZE; at += CACHE_LINE_SIZE)
		__builtin_prefetch(site + at);
	resolver->coming_keys[0] = resolver->coming_keys[1];
	resolver->coming_keys[1] = key;
	u64_map__prefetch(sites, key);
}

struct site *resolver__find_site(struct resolver *resolver, const struct thread_view *thread,
				 enum cpumode cpumode, u64 address, bool is_return)
{
	/* A call can be the last thing in its mapping, as it often is in JIT code. */
	const struct mapping *mapping =
		is_return ? thread_view__find(thread, cpumode, address - 1) : NULL;
	struct mapping beyond_text = { 0 };

	/* Code without frame pointers fills chains with stray words, so one search must mostly do.
	 */
	if (!mapping && (!is_return || address % SMALLEST_PAGE == 0))
		mapping = thread_view__find(thread, cpumode, address);
	is_return = is_return && mapping && address > mapping->start;
	if (!mapping && cpumode == CPUMODE_KERNEL && thread->kernel) {
		beyond_text.dso = dso__kernel_beyond_text(thread->kernel->mapping.dso, address);
		if (beyond_text.dso) {
			beyond_text.name = beyond_text.dso->identity.name;
			mapping = &beyond_text;
		}
	}
	if (!mapping)
		return &resolver->unmapped;

	u64 offset = address + mapping->to_offset, key = key_of(mapping, address);
	struct site *first = u64_map__get(&resolver->sites, key), *site = first;

	while (site && (site->dso != mapping->dso || site->offset != offset ||
			site->is_return != is_return))
		site = site->same_key;
	if (site)
		return site;
	dso__expect(mapping->dso);
	site = arena__alloc(&resolver->arena, sizeof(*site));
	*site = (struct site){
		.dso = mapping->dso,
		.dso_name = mapping->name,
		.offset = offset,
		.is_return = is_return,
		.same_key = first,
	};
	u64_map__put(&resolver->sites, key, site);
	return site;
}

struct site *resolver__any_site(struct resolver *resolver, const struct thread_view *thread,
				enum cpumode cpumode, u64 address)
{
	struct site *site = resolver__site(resolver, thread, cpumode, address, false);

	if (site->dso || (cpumode != CPUMODE_USER && cpumode != CPUMODE_KERNEL))
		return site;
	return resolver__site(resolver, thread,
			      cpumode == CPUMODE_USER ? CPUMODE_KERNEL : CPUMODE_USER, address,
			      false);
}

static bool is_in_kernel(const struct site *site)
{
	enum dso_kind kind = site->dso->identity.kind;

	return kind == DSO_KERNEL || kind == DSO_MODULE || kind == DSO_KSYMBOL;
}

/*
 * A return address belongs to the call before it. But a chain does not mark the places that an
 * interrupt stopped, or a signal trampoline: those show as the very start of a function.
 */
static void look_up_symbol(struct site *site)
{
	struct symbol caller;

	site->has_symbol = true;
	if (!dso__find_symbol(site->dso, site->offset, &site->symbol))
		site->symbol = (struct symbol){ 0 };
	if (!site->is_return ||
	    (site->symbol.name && (site->symbol.start < site->offset || is_in_kernel(site))))
		return;
	if (dso__find_symbol(site->dso, site->offset - 1, &caller))
		site->symbol = caller;
}

const struct symbol *site__symbol(struct site *site)
{
	if (!site->has_symbol) {
		look_up_symbol(site);
		site->is_unnamed = !site->symbol.name;
	}
	return site->symbol.name ? &site->symbol : NULL;
}

const struct source_frame *resolver__sources(struct resolver *resolver, struct site *site,
					     bool with_lines, size_t *count)
{
	if (!site->has_sources || with_lines > site->has_lines) {
		const struct symbol *symbol = site__symbol(site);
		bool follows_call = site->is_return && (!symbol || symbol->start < site->offset);

		array_clear(resolver->source_frames);
		(with_lines ? dso__source_frames : dso__inline_frames)(
			site->dso, site->offset - follows_call, &resolver->source_frames);
		site->source_count = arrlenu(resolver->source_frames);
		site->sources = arena__copy(&resolver->arena, resolver->source_frames,
					    site->source_count * sizeof(*site->sources));
		site->has_sources = true;
		site->has_lines = with_lines;
	}
	*count = site->source_count;
	return site->sources;
}
