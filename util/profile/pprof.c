/*
 * Protocol buffers that follow one another are one message, and gzip members one stream. So the
 * tables and each run of samples are packed and compressed on their own, in parallel.
 */
#include "util/profile/pprof.h"

#define ZLIB_CONST
#include <zlib.h>

#include "util/profile/call_tree.h"
#include "util/profile/pprof_tables.h"

#define NODES_PER_PIECE 8192
#define GZIP_WINDOW_BITS (16 + MAX_WBITS)
#define MEMORY_LEVEL 8

/* A path is a task's number and then location ids, outermost first. Its tag is its sample type. */
struct writer {
	struct pprof_tables tables;
	struct path *paths; /* array */
	struct call_tree tree;
};

struct scratch {
	struct text packed;
	u64 *locations; /* array */
	s64 *values;	/* array */
};

static void pack(const Pprof__Profile *message, struct text *out)
{
	u8 *start = (u8 *)text__reserve(out, pprof__profile__get_packed_size(message));

	out->length += pprof__profile__pack(message, start);
}

static void pack_sample(const struct writer *writer, const struct call_node *node,
			struct scratch *scratch)
{
	const u32 *labels = node->paths->labels;
	struct pprof_task *task = &writer->tables.tasks[labels[0]];
	Pprof__Profile message = PPROF__PROFILE__INIT;
	Pprof__Sample sample = PPROF__SAMPLE__INIT, *samples[] = { &sample };

	sample.n_location_ids = node->end - 1;
	arrsetlen(scratch->locations, sample.n_location_ids);
	for (size_t i = 0; i < sample.n_location_ids; i++)
		scratch->locations[i] = labels[node->end - 1 - i];
	sample.location_ids = scratch->locations;
	sample.n_values = writer->tables.message.n_sample_types;
	arrsetlen(scratch->values, sample.n_values);
	sample.values = memset(scratch->values, 0, sample.n_values * sizeof(s64));
	for (size_t i = 0; i < node->ending; i++)
		sample.values[node->paths[i].tag] += node->paths[i].weight;
	sample.n_labels = task->count;
	sample.labels = task->labels;
	message.n_samples = 1;
	message.samples = samples;
	pack(&message, &scratch->packed);
}

static void *allocate(void *context __attribute__((unused)), unsigned int count, unsigned int size)
{
	return xcalloc(count, size);
}

static void put_gzip_member(struct bytes bytes, struct text *out)
{
	z_stream stream = { .next_in = bytes.data, .zalloc = allocate };
	int status;

	deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW_BITS, MEMORY_LEVEL,
		     Z_DEFAULT_STRATEGY);
	do {
		size_t left = bytes.size - stream.total_in;

		stream.avail_in = MIN(left, MIB);
		stream.avail_out = MIB;
		stream.next_out = (u8 *)text__reserve(out, MIB);
		status = deflate(&stream, left > MIB ? Z_NO_FLUSH : Z_FINISH);
		text__advance_to(out, (char *)stream.next_out);
	} while (status == Z_OK);
	deflateEnd(&stream);
}

static void make_piece(const void *context, size_t piece, void *memory, struct text *out)
{
	const struct writer *writer = context;
	const struct call_node *nodes = writer->tree.nodes;
	struct scratch *scratch = memory;

	scratch->packed.length = 0;
	if (!piece)
		pack(&writer->tables.message, &scratch->packed);
	else
		for (size_t i = (piece - 1) * NODES_PER_PIECE;
		     i < MIN(piece * NODES_PER_PIECE, arrlenu(nodes)); i++)
			if (nodes[i].ending)
				pack_sample(writer, &nodes[i], scratch);
	if (scratch->packed.length)
		put_gzip_member(text__bytes(&scratch->packed), out);
}

static void release_scratch(void *memory)
{
	struct scratch *scratch = memory;

	text__release(&scratch->packed);
	arrfree(scratch->locations);
	arrfree(scratch->values);
}

static void add_path(struct writer *writer, const struct profile_stack *stack, u32 task)
{
	struct pprof_tables *tables = &writer->tables;
	u32 *labels = arena__alloc(&tables->arena, (stack->depth + 2) * sizeof(u32)), length = 0;

	labels[length++] = task;
	if (stack->flags & STACK_CUT)
		labels[length++] = tables->truncated_id;
	for (size_t i = stack->depth; i--;)
		labels[length++] = tables->id_of_location[stack->locations[i]];
	arrput(writer->paths,
	       ((struct path){ labels, length, tables->value_of_event[stack->owner.event],
			       stack->totals.weight, 0 }));
}

bool pprof__write(const struct profile *profile, const struct destination *destination,
		  struct error *error)
{
	struct writer writer = { 0 };

	pprof_tables__init(&writer.tables, profile);
	for (size_t i = 0; i < profile__stack_count(profile); i++) {
		const struct profile_stack *stack = profile__stack(profile, i);

		add_path(&writer, stack, writer.tables.task_of_stack[i]);
	}
	writer.tree.label_count = MAX(writer.tables.truncated_id + 1, writer.tables.task_count);
	call_tree__build(&writer.tree, writer.paths, arrlenu(writer.paths));

	const struct pieces pieces = { 1 + howmany(arrlenu(writer.tree.nodes), NODES_PER_PIECE),
				       make_piece, sizeof(struct scratch), release_scratch,
				       &writer };
	bool ok = destination__write_pieces(destination, &pieces, error);

	call_tree__release(&writer.tree);
	arrfree(writer.paths);
	pprof_tables__release(&writer.tables);
	return ok;
}
