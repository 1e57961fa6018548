/*
 * Turns a sample into frames. Each worker has its own resolver, whose caches need no lock:
 * (address space, address) leads to a site, and sites are kept by (dso, offset), so that processes
 * share whatever has been worked out about one.
 */
#pragma once

#include "util/base/hash.h"
#include "util/format/evlist.h"
#include "util/machine/thread_view.h"
#include "util/unwind/shortfall.h"

#define RECENT_SITE_BITS 13
/* With more sites than this, they no longer stay in the core's cache. */
#define MANY_SITES 8192

struct frame {
	u64 address;
	struct site *site;
};

struct stack {
	const struct frame *frames; /* innermost first; valid until the resolver's next stack */
	size_t count;
	bool is_cut; /* the outer callers are known to be missing */
};

struct recent_site {
	u64 address, tag;
	struct site *site;
};

struct resolver {
	struct recent_site recent[1 << RECENT_SITE_BITS];
	struct u64_map sites;
	u64 coming_keys[2]; /* of the sites whose slots are being prefetched, oldest first */
	struct site unmapped;
	struct arena arena;
	const struct arch *arch;
	size_t max_stack;
	bool repairs_chains;
	struct frame *frames;		    /* array */
	struct unwound_frame *user_frames;  /* array */
	struct source_frame *source_frames; /* array */
	struct text scratch;		    /* for the consumer */
	/* What the current sample has been resolved to. */
	size_t frame_count;
	struct site *sample_site;
	struct shortfall shortfall;
};

/* `max_stack` limits the frames of a stack, inlined ones aside. */
struct resolver *resolver__new(const struct arch *arch, size_t max_stack);
void resolver__free(struct resolver *resolver);
/* Forgets all sites if they have grown too many. Call it between batches. */
void resolver__trim(struct resolver *resolver);

struct site *resolver__find_site(struct resolver *resolver, const struct thread_view *thread,
				 enum cpumode cpumode, u64 address, bool is_return);

/* Prefetches the site of a sample that is a few samples away, if there are MANY_SITES. */
void resolver__look_ahead(struct resolver *resolver, const struct thread_view *thread,
			  enum cpumode cpumode, u64 address);

static inline struct site *resolver__site(struct resolver *resolver,
					  const struct thread_view *thread, enum cpumode cpumode,
					  u64 address, bool is_return)
{
	u64 serial = cpumode == CPUMODE_KERNEL ? thread->kernel_serial : thread->space_serial;
	u64 tag = serial << 4 | cpumode << 1 | is_return;
	struct recent_site *recent =
		&resolver->recent[hash_u64(address ^ tag << 32) >> (64 - RECENT_SITE_BITS)];

	if (unlikely(recent->address != address || recent->tag != tag))
		*recent = (struct recent_site){ address, tag,
						resolver__find_site(resolver, thread, cpumode,
								    address, is_return) };
	return recent->site;
}

static inline struct site *resolver__sample_site(struct resolver *resolver,
						 const struct thread_view *thread,
						 const struct sample *sample)
{
	return resolver->sample_site =
		       resolver__site(resolver, thread, sample__cpumode(sample), sample->ip, false);
}

/* Call it after each sample has been used: only then is it known which names were wanted. */
static inline void resolver__finish_sample(struct resolver *resolver)
{
	const struct dso *noted = NULL;

	for (size_t i = 0; i < resolver->frame_count; i++) {
		struct site *site = resolver->frames[i].site;

		if (unlikely(site->is_unnamed) && site->dso != noted) {
			shortfall__note_unnamed(&resolver->shortfall, site->dso);
			noted = site->dso;
		}
	}
	if (resolver->sample_site && unlikely(resolver->sample_site->is_unnamed))
		shortfall__note_unnamed(&resolver->shortfall, resolver->sample_site->dso);
	resolver->shortfall.samples++;
	resolver->frame_count = 0;
	resolver->sample_site = NULL;
}

/* For a data or branch address, which may be on the other side of the kernel's border. */
struct site *resolver__any_site(struct resolver *resolver, const struct thread_view *thread,
				enum cpumode cpumode, u64 address);

/*
 * The sample's chain, LBR call stack and unwound dump, whichever it has. `evsel` is the one that
 * wrote the record.
 */
struct stack resolver__stack(struct resolver *resolver, const struct thread_view *thread,
			     const struct evsel *evsel, const struct sample *sample);

/* NULL if the site has no name. */
const struct symbol *site__symbol(struct site *site);
/* See dso__source_frames(). Files and lines cost much more than functions. */
const struct source_frame *resolver__sources(struct resolver *resolver, struct site *site,
					     bool with_lines, size_t *count);
