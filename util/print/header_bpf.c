/* The BPF programs that were loaded during a recording, named as the kernel names them. */
#include "util/base/array.h"
#include "util/print/header_lines.h"

/* Offsets in the kernel's struct bpf_prog_info. Its pointers become offsets into the data after it.
 */
enum {
	INFO_ID = 4,
	INFO_NAME = 64,
	INFO_FUNCTION_COUNT = 104,
	INFO_ADDRESSES = 112,
	INFO_SIZES = 120,
	INFO_BTF_ID = 128,
	INFO_FUNCTION_ENTRY_SIZE = 132,
	INFO_FUNCTIONS = 136,
	INFO_FUNCTION_ENTRY_COUNT = 144,
	INFO_TAGS = 184,
};

#define NAME_SIZE 16
#define TAG_SIZE 8

/* A BTF blob, with the name of each type by its id. */
struct btf {
	struct bytes strings;
	u32 *name_offsets; /* array */
};

struct program {
	struct bytes info, data;
	bool swap;
	const struct btf *btf; /* may be NULL */
};

static struct cursor cursor_at(struct bytes bytes, u64 offset, bool swap)
{
	struct cursor cursor = cursor__over(bytes, swap);

	cursor__skip(&cursor, offset);
	return cursor;
}

static u64 read_at(struct bytes bytes, u64 offset, size_t size, bool swap)
{
	struct cursor cursor = cursor_at(bytes, offset, swap);

	return cursor__uint(&cursor, size);
}

static struct btf *parse_btf(struct bytes blob, bool swap)
{
	/* By kind: the bytes that follow a type, once and for each of its members. */
	static const u8 fixed[32] = { [1] = 4, [3] = 12, [14] = 4, [17] = 4 };
	static const u8 per_member[32] = {
		[4] = 12, [5] = 12, [6] = 8, [13] = 8, [15] = 12, [19] = 12
	};
	struct btf *btf = xcalloc(1, sizeof(*btf));
	u64 header_size = read_at(blob, 4, sizeof(u32), swap);
	struct cursor types =
		cursor_at(blob, header_size + read_at(blob, 8, sizeof(u32), swap), swap);
	struct cursor strings =
		cursor_at(blob, header_size + read_at(blob, 16, sizeof(u32), swap), swap);

	types = cursor__over(cursor__bytes(&types, read_at(blob, 12, sizeof(u32), swap)), swap);
	btf->strings = cursor__rest(&strings);
	arrput(btf->name_offsets, 0); /* void */
	while (cursor__left(&types)) {
		u32 name_offset = cursor__u32(&types), info = cursor__u32(&types),
		    kind = info >> 24 & 31;

		arrput(btf->name_offsets, name_offset);
		cursor__skip(&types,
			     sizeof(u32) + fixed[kind] + per_member[kind] * (info & 0xffff));
	}
	return btf;
}

static u64 info_field(const struct program *program, size_t offset, size_t size)
{
	return read_at(program->info, offset, size, program->swap);
}

/* An element of the array that a field points to. */
static struct cursor element(const struct program *program, size_t field, u64 index, u64 size)
{
	return cursor_at(program->data, info_field(program, field, sizeof(u64)) + index * size,
			 program->swap);
}

static void put_function_name(const struct program *program, u32 index, u32 count, struct text *out)
{
	const struct btf *btf = program->btf;
	struct cursor own = cursor_at(program->info, INFO_NAME, false);
	struct bytes own_name = cursor__bytes(&own, NAME_SIZE);

	if (btf && index < info_field(program, INFO_FUNCTION_ENTRY_COUNT, sizeof(u32))) {
		struct cursor entry =
			element(program, INFO_FUNCTIONS, index,
				info_field(program, INFO_FUNCTION_ENTRY_SIZE, sizeof(u32)));

		cursor__skip(&entry, sizeof(u32));

		u32 type = cursor__u32(&entry);
		struct cursor name = cursor_at(
			btf->strings,
			type < arrlenu(btf->name_offsets) ? btf->name_offsets[type] : 0, false);

		text__printf(out, "_%.512s", cursor__string(&name));
	} else if (count > 1) {
		text__string(out, "_F");
	} else if (own_name.size && own_name.data[0]) {
		text__printf(out, "_%.*s", NAME_SIZE, own_name.data);
	}
}

static void put_function(const struct program *program, u32 index, u32 count, struct text *out)
{
	struct cursor tag = element(program, INFO_TAGS, index, TAG_SIZE);
	struct cursor address = element(program, INFO_ADDRESSES, index, sizeof(u64));
	struct cursor size = element(program, INFO_SIZES, index, sizeof(u32));
	AUTO_TEXT struct text name = { 0 };

	tag.swap = swap_for(true);
	put_function_name(program, index, count, &name);
	text__printf(out, "bpf_prog_%016" PRIx64, cursor__u64(&tag));
	escape__terminal(out, name.data, name.length);
	text__printf(out, " addr 0x%" PRIx64 " size %u\n", cursor__u64(&address),
		     cursor__u32(&size));
}

static void put_program(const struct program *program, struct text *out)
{
	u32 count = MIN(info_field(program, INFO_FUNCTION_COUNT, sizeof(u32)),
			program->data.size / sizeof(u64));

	text__printf(out, "# bpf_prog_info %" PRIu64 ":%c",
		     info_field(program, INFO_ID, sizeof(u32)), count == 1 ? ' ' : '\n');
	for (u32 i = 0; i < count; i++) {
		if (count > 1)
			text__printf(out, "# \tsub_prog %u: ", i);
		put_function(program, i, count, out);
	}
}

void header_lines__bpf_programs(const struct env *env, struct text *out)
{
	struct cursor blobs = env__feature(env, FEATURE_BPF_BTF),
		      programs = env__feature(env, FEATURE_BPF_PROG_INFO);
	struct u64_map btfs = { 0 };
	size_t start = out->length;

	feature_for_each(&blobs) {
		u32 id = cursor__u32(&blobs);
		struct bytes blob = cursor__bytes(&blobs, cursor__u32(&blobs));

		if (id && !u64_map__get(&btfs, id))
			u64_map__put(&btfs, id, parse_btf(blob, env->swap));
	}
	feature_for_each(&programs) {
		u32 info_size = cursor__u32(&programs), data_size = cursor__u32(&programs);
		struct program program = { .swap = env->swap };

		cursor__skip(&programs, sizeof(u64)); /* which arrays the data has */
		program.info = cursor__bytes(&programs, info_size);
		program.data = cursor__bytes(&programs, data_size);
		program.btf = u64_map__get(&btfs, info_field(&program, INFO_BTF_ID, sizeof(u32)));
		if (!programs.failed)
			put_program(&program, out);
	}
	if (out->length == start)
		header_line(out, "bpf_prog_info empty");
	u64_map_for_each(entry, &btfs) {
		arrfree(((struct btf *)entry->value)->name_offsets);
		free(entry->value);
	}
	u64_map__release(&btfs);
}

void header_lines__bpf_types(const struct env *env, struct text *out)
{
	struct cursor blobs = env__feature(env, FEATURE_BPF_BTF);
	size_t start = out->length;

	feature_for_each(&blobs) {
		header_line(out, "btf info of id %u", cursor__u32(&blobs));
		cursor__skip(&blobs, cursor__u32(&blobs));
	}
	if (out->length == start)
		header_line(out, "btf info empty");
}
