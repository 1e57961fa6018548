#include "util/profile/profile.h"

#include "util/profile/events.h"

struct collection {
	struct profile *profile;
	struct scales scales;
	struct filter shown;
	u32 flags;
	u64 unweighed; /* samples whose field is missing or negative */
};

struct collector {
	struct catalog_cache cache;
	struct stack_table table;
	struct text text;
	u64 unweighed;
};

/* An item's note is this, or else the name of its process. */
static const char hidden_note;

void profile__init(struct profile *profile, const struct profile_options *options)
{
	*profile = (struct profile){ .options = options };
	catalog__init(&profile->catalog, options->detail, options->inlines);
}

void profile__release(struct profile *profile)
{
	catalog__release(&profile->catalog);
	arrfree(profile->events);
	bytes_map__release(&profile->event_keys);
	u64_map__release(&profile->first_names);
	stack_table__release(&profile->table);
}

static bool add_event(void *context, const struct evsel *evsel,
		      struct error *error __attribute__((unused)))
{
	struct collection *collection = context;

	scales__add_event(&collection->scales, evsel);
	return true;
}

static bool note_first_name(void *context, const struct record *record)
{
	struct profile *profile = ((struct collection *)context)->profile;

	if (record->type != RECORD_COMM)
		return false;

	struct comm_record comm = record__comm(record);
	AUTO_FREE char *placeholder = xasprintf(":%d", comm.tid);
	u32 key = catalog__add_string(&profile->catalog, placeholder, strlen(placeholder));
	uintptr_t name = catalog__add_string(&profile->catalog, comm.comm, strlen(comm.comm));

	if (name && !u64_map__get(&profile->first_names, key))
		u64_map__put(&profile->first_names, key, (void *)name);
	return false;
}

static const void *annotate(void *context, const struct record *record,
			    const struct replay_item *item,
			    struct arena *arena __attribute__((unused)))
{
	struct collection *collection = context;
	const struct profile_options *options = collection->profile->options;
	const struct threads *threads = &collection->scales.replay->machine->threads;

	if (options->shown &&
	    !filter__takes_sample(&collection->shown, record, item->evsel, item->thread))
		return &hidden_note;
	if (!(options->kept & KEEP_PROCESS_NAME))
		return NULL;

	const struct thread *leader = u64_map__get(&threads->by_tid, (u32)item->thread->pid);

	return leader ? leader->comm : NULL;
}

static inline bool weigh(struct collector *collector, const struct weighing *weighing,
			 const struct replay_item *item, const struct sample *sample, u64 *weight)
{
	switch (weighing->source) {
	case WEIGH_PERIOD:
		*weight = sample->period;
		return true;
	case WEIGH_WAIT: /* an item's own period is a counter's change, and no time */
		*weight = sample->period;
		return *weight && !item->period;
	case WEIGH_ONE:
		*weight = 1;
		return true;
	case WEIGH_COST:
		*weight = sample->weight;
		return true;
	case WEIGH_FIELD:
		if (item->evsel == item->record_evsel &&
		    trace_field__integer(weighing->field, sample->raw, weight) &&
		    (!weighing->field->is_signed || (s64)*weight >= 0))
			return true;
		collector->unweighed++;
		return false;
	default:
		return false;
	}
}

static inline u32 sampled_location(struct collector *collector, const struct replay_item *item,
				   const struct sample *sample)
{
	struct frame frame = { sample->ip, resolver__sample_site(collector->cache.resolver,
								 item->thread, sample) };

	return catalog_cache__location(&collector->cache, &frame, sample__cpumode(sample));
}

static inline void fill_owner(struct collector *collector, u64 kept, const struct replay_item *item,
			      const struct sample *sample, struct profile_stack *stack)
{
	struct stack_owner *owner = &stack->owner;

	if (kept & (KEEP_COMM | KEEP_PROCESS_NAME))
		owner->comm =
			catalog_cache__string(&collector->cache, item->note ?: item->thread->comm);
	owner->pid = kept & KEEP_PID ? sample->pid : 0;
	owner->tid = kept & KEEP_TID ? sample->tid : 0;
	owner->cpu = kept & KEEP_CPU ? sample->cpu : 0;
	for (size_t i = 0; unlikely(kept >= KEEP_COST(0)) && i < COST_COUNT; i++)
		owner->costs[i] = kept & KEEP_COST(i) ? stack->totals.costs[i] : 0;
}

/* Returns the stack with its locations and text. */
static inline struct profile_stack *start_stack(struct replay_worker *worker, u64 kept,
						const struct replay_item *item,
						const struct sample *sample)
{
	const struct collection *collection = worker->context;
	struct collector *collector = worker->state;
	struct stack frames = { 0 };

	collector->text.length = 0;
	if (kept & KEEP_TEXT)
		collection->profile->options->describe(worker, item, sample, &collector->text);
	if (kept & KEEP_FRAMES && evsel__has_stacks(item->record_evsel))
		frames =
			resolver__stack(worker->resolver, item->thread, item->record_evsel, sample);

	struct profile_stack *stack = stack_table__start(
		&collector->table, frames.count ?: !!(kept & KEEP_FRAMES), collector->text.length);

	for (size_t i = 0; i < frames.count; i++)
		stack->locations[i] =
			catalog_cache__location(&collector->cache, &frames.frames[i],
						i ? CPUMODE_UNKNOWN : sample__cpumode(sample));
	if (frames.count < stack->depth)
		stack->locations[0] = sampled_location(collector, item, sample);
	if (kept & KEEP_PLACE)
		stack->place = sampled_location(collector, item, sample);
	if (stack->text_length)
		memcpy(&stack->locations[stack->depth], collector->text.data, stack->text_length);
	stack->flags = frames.is_cut ? STACK_CUT : 0;
	return stack;
}

static void take_sample(struct replay_worker *worker, const struct replay_item *item,
			const struct sample *sample, struct text *out __attribute__((unused)))
{
	const struct collection *collection = worker->context;
	const struct weighing *weighing = &collection->scales.by_evsel[item->evsel->index];
	bool is_hidden = item->note == &hidden_note;
	u64 kept = is_hidden ? 0 : collection->profile->options->kept, weight;
	struct collector *collector = worker->state;

	if (!weigh(collector, weighing, item, sample, &weight))
		return;
	collector->cache.catalog = &collection->profile->catalog;
	collector->cache.resolver = worker->resolver;

	struct profile_stack *stack = start_stack(worker, kept, item, sample);

	stack->totals = (struct stack_totals){
		weight, 1, { sample->weight, sample->latencies[0], sample->latencies[1] }
	};
	stack->flags |= collection->flags | (is_hidden ? STACK_HIDDEN : 0);
	stack->owner.event = weighing->event;
	fill_owner(collector, kept, item, sample, stack);
	stack_table__add(&collector->table);
}

static void add_to_event(struct profile *profile, const struct profile_stack *stack)
{
	struct profile_event *event = &profile->events[stack->owner.event];
	bool is_base = stack->flags & STACK_BASE;
	u64 *weight = is_base ? &event->base_weight : &event->weight;

	event->overflows |= __builtin_add_overflow(*weight, stack->totals.weight, weight);
	event->overflows |= *weight > INT64_MAX;
	*(is_base ? &event->base_samples : &event->samples) += stack->totals.samples;
}

static void finish_worker(struct replay_worker *worker)
{
	struct collection *collection = worker->context;
	struct collector *collector = worker->state;

	stack_table__flush(&collector->table);
	array_for_each(stack, collector->table.stacks)
		add_to_event(collection->profile, *stack);
	stack_table__merge(&collection->profile->table, &collector->table);
	collection->unweighed += collector->unweighed;
	catalog_cache__release(&collector->cache);
	text__release(&collector->text);
}

static void add_notices(const struct collection *collection, const struct replay *replay)
{
	struct session *session = replay->session;

	if (replay->throttles)
		notices__add(
			&session->notices,
			"%s: the kernel throttled sampling %" PRIu64
			" time%s, so the busiest stretches count for too little; a lower rate avoids that",
			session->name, replay->throttles, plural(replay->throttles));
	if (collection->unweighed)
		notices__add(&session->notices,
			     "%s: left out %" PRIu64 " sample%s whose '%s' is negative or missing",
			     session->name, collection->unweighed, plural(collection->unweighed),
			     collection->profile->options->weight);
}

static void add_time_span(struct profile *profile, const struct env *env)
{
	u64 start = env->clock.wall_ns + (env->first_sample_time - env->clock.clock_ns);

	if (env->last_sample_time <= env->first_sample_time)
		return;
	profile->duration_ns =
		MAX(profile->duration_ns, env->last_sample_time - env->first_sample_time);
	if (env->clock.known)
		profile->start_ns = MIN(profile->start_ns ?: start, start);
}

bool profile__add(struct profile *profile, struct replay *replay, u32 flags, struct error *error)
{
	const struct profile_options *options = profile->options;
	struct collection collection = { .profile = profile, .flags = flags };
	const struct replay_ops ops = {
		.add_event = add_event,
		.wants_record = options->notes_first_names ? note_first_name : NULL,
		.annotate = options->shown || options->kept & KEEP_PROCESS_NAME ? annotate : NULL,
		.sample = take_sample,
		.takes_any_order = true,
		.worker_state_size = sizeof(struct collector),
		.finish_worker = finish_worker,
	};

	profile->recordings++;
	replay->machine->keeps_exited_threads = true;

	bool ok = scales__init(&collection.scales, profile, replay, error) &&
		  (!options->shown ||
		   filter__init(&collection.shown, options->shown, replay->session, error)) &&
		  replay__run(replay, &ops, &collection, -1, error) &&
		  scales__finish(&collection.scales, error);

	catalog__settle(&profile->catalog);
	add_notices(&collection, replay);
	add_time_span(profile, &replay->session->env);
	filter__release(&collection.shown);
	scales__release(&collection.scales);
	return ok;
}
