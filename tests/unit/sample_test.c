/* Parsing and synthesis are inverses, for any sample type, architecture and byte order. */
#include <elf.h>

#include "tests/unit/test.h"
#include "util/arch.h"
#include "util/format/record.h"

#define ROUNDS 4000
#define MAX_WORDS 64
#define WEIGHT_BITS (SAMPLE_WEIGHT | SAMPLE_WEIGHT_STRUCT)

static const u16 machines[] = { EM_X86_64, EM_386,   EM_PPC64, EM_AARCH64, EM_ARM,
				EM_S390,   EM_RISCV, EM_MIPS,  EM_NONE };

/* A sample in the host's byte order, with only the fields that its attr selects. */
struct specimen {
	u64 seed;
	struct attr attr;
	struct sample sample;
	struct arena arena;
};

static struct words random_words(struct specimen *specimen, size_t count)
{
	u64 *words = arena__alloc(&specimen->arena, count * sizeof(u64));

	for (size_t i = 0; i < count; i++)
		words[i] = random_u64(&specimen->seed);
	return (struct words){ (const u8 *)words, count, false };
}

static struct bytes random_bytes(struct specimen *specimen, size_t size)
{
	return (struct bytes){ random_words(specimen, size / sizeof(u64) + 1).data, size };
}

static struct words random_read(struct specimen *specimen, size_t counters)
{
	u64 format = specimen->attr.read_format;
	size_t times = __builtin_popcountll(format & (READ_TIME_ENABLED | READ_TIME_RUNNING));
	size_t each = 1 + __builtin_popcountll(format & (READ_ID | READ_LOST));

	if (!(format & READ_GROUP))
		return random_words(specimen, times + each);

	struct words words = random_words(specimen, 1 + times + counters * each);

	store_u64((u8 *)words.data, counters, false);
	return words;
}

static void fill_branches(struct specimen *specimen, size_t count)
{
	struct sample *sample = &specimen->sample;

	sample->branches = random_words(specimen, count * WORDS_PER_BRANCH);
	if (specimen->attr.branch_sample_type & BRANCH_HW_INDEX)
		sample->branch_hw_index = random_u64(&specimen->seed);
	if (specimen->attr.branch_sample_type & BRANCH_COUNTERS)
		sample->branch_counters = random_words(specimen, count);
}

static void fill_field(struct specimen *specimen, const struct sample_field *field)
{
	struct sample *sample = &specimen->sample;
	void *member = (u8 *)sample + field->member;
	u64 word = random_u64(&specimen->seed);
	size_t count = random_below(&specimen->seed, MAX_WORDS);
	u64 mask = field->bit == SAMPLE_REGS_USER ? specimen->attr.sample_regs_user
						  : specimen->attr.sample_regs_intr;

	switch (field->kind) {
	case FIELD_WORD:
	case FIELD_PAIR:
		memcpy(member, &word, sizeof(word));
		break;
	case FIELD_READ:
		sample->read = random_read(specimen, count);
		break;
	case FIELD_CALLCHAIN:
		sample->callchain = random_words(specimen, count);
		break;
	case FIELD_RAW:
		sample->raw = random_bytes(specimen, count * sizeof(u64) + sizeof(u32));
		break;
	case FIELD_BRANCHES:
		fill_branches(specimen, count);
		break;
	case FIELD_REGISTERS:
		*(struct registers *)member = (struct registers){
			word % 3, random_words(specimen, word % 3 ? __builtin_popcountll(mask) : 0)
		};
		break;
	case FIELD_STACK:
		sample->stack_capacity = count * sizeof(u64);
		sample->stack = random_bytes(specimen, word % (sample->stack_capacity + 1));
		break;
	case FIELD_WEIGHT_STRUCT:
		sample->weight = (u32)word;
		sample->latencies[0] = word >> 32;
		sample->latencies[1] = word >> 48;
		break;
	case FIELD_AUX:
		sample->aux = random_bytes(specimen, count * sizeof(u64));
		break;
	}
}

static void specimen__init(struct specimen *specimen, u64 round)
{
	*specimen = (struct specimen){ .seed = round << 32 };

	u64 *seed = &specimen->seed;
	const struct arch *arch =
		arch__by_elf_machine(machines[random_below(seed, ARRAY_SIZE(machines))]);
	struct attr *attr = &specimen->attr;

	attr->sample_type =
		random_u64(seed) & SAMPLE_KNOWN_BITS & (~WEIGHT_BITS | arch->weight.sample_bit);
	attr->read_format = random_below(seed, READ_LOST << 1);
	attr->branch_sample_type = random_u64(seed);
	attr->sample_regs_user = random_u64(seed);
	attr->sample_regs_intr = random_u64(seed);
	attr->sample_period = random_u64(seed);
	attr->flags = ATTR_SAMPLE_ID_ALL;
	sample__clear(&specimen->sample);
	specimen->sample.misc = random_u64(seed);
	specimen->sample.period = attr->sample_period;
	for (size_t i = 0; i < SAMPLE_FIELD_COUNT; i++)
		if (attr->sample_type & sample_fields[i].bit)
			fill_field(specimen, &sample_fields[i]);
}

static void assert_words_equal(struct words a, struct words b)
{
	assert_int_equal(a.count, b.count);
	for (size_t i = 0; i < a.count; i++)
		assert_int_equal(words__at(&a, i), words__at(&b, i));
}

static void assert_bytes_equal(struct bytes a, struct bytes b)
{
	assert_int_equal(a.size, b.size);
	if (a.size)
		assert_memory_equal(a.data, b.data, a.size);
}

#define SAME(member) assert_int_equal(a->member, b->member)

static void assert_trailers_equal(const struct sample *a, const struct sample *b)
{
	SAME(pid), SAME(tid), SAME(time), SAME(id), SAME(stream_id), SAME(cpu), SAME(cpu_padding);
}

static void assert_samples_equal(const struct sample *a, const struct sample *b)
{
	assert_trailers_equal(a, b);
	SAME(misc), SAME(ip), SAME(addr), SAME(period), SAME(weight), SAME(latencies[0]),
		SAME(latencies[1]);
	SAME(data_src), SAME(transaction), SAME(phys_addr), SAME(cgroup), SAME(data_page_size),
		SAME(code_page_size);
	SAME(stack_capacity), SAME(branch_hw_index), SAME(branches.count), SAME(user_registers.abi),
		SAME(interrupt_registers.abi);
	assert_words_equal(a->read, b->read);
	assert_words_equal(a->callchain, b->callchain);
	assert_words_equal(a->branch_counters, b->branch_counters);
	assert_words_equal(a->user_registers.values, b->user_registers.values);
	assert_words_equal(a->interrupt_registers.values, b->interrupt_registers.values);
	assert_bytes_equal(a->raw, b->raw);
	assert_bytes_equal(a->stack, b->stack);
	assert_bytes_equal(a->aux, b->aux);
	assert_bytes_equal(a->future, b->future);
	for (size_t i = 0; i < sample__branch_count(a); i++) {
		struct branch ours = sample__branch(a, i), theirs = sample__branch(b, i);

		assert_memory_equal(&ours, &theirs, sizeof(ours));
	}
}

static void synthesize(const struct sample *sample, const struct attr *attr, bool swap,
		       struct text *out)
{
	struct sample_layout layout;

	sample_layout__init(&layout, attr, swap);
	assert_true(sample__synthesize(sample, &layout, out));
}

static bool parse(struct sample *sample, const struct attr *attr, bool swap, struct bytes record)
{
	struct sample_layout layout;

	sample_layout__init(&layout, attr, swap);
	return sample__parse(sample, &layout, record);
}

TEST(any_sample_survives_synthesis_in_either_order)
{
	for (u64 round = 0; round < ROUNDS; round++) {
		AUTO_TEXT struct text record = { 0 }, again = { 0 }, direct = { 0 },
				      converted = { 0 };
		bool swap = round % 2;
		struct specimen specimen;
		struct sample parsed;

		specimen__init(&specimen, round);
		synthesize(&specimen.sample, &specimen.attr, swap, &record);
		assert_int_equal(record.length % sizeof(u64), 0);
		assert_int_equal(load_u16(record.data + 6, swap), record.length);
		assert_true(parse(&parsed, &specimen.attr, swap, text__bytes(&record)));
		assert_samples_equal(&specimen.sample, &parsed);

		synthesize(&parsed, &specimen.attr, swap, &again);
		assert_bytes_equal(text__bytes(&record), text__bytes(&again));
		synthesize(&specimen.sample, &specimen.attr, !swap, &direct);
		synthesize(&parsed, &specimen.attr, !swap, &converted);
		assert_bytes_equal(text__bytes(&direct), text__bytes(&converted));
		arena__release(&specimen.arena);
	}
}

TEST(a_sample_that_lacks_any_of_its_bytes_is_refused)
{
	for (u64 round = 0; round < ROUNDS; round++) {
		AUTO_TEXT struct text record = { 0 };
		struct specimen specimen;
		struct sample parsed;

		specimen__init(&specimen, round);
		synthesize(&specimen.sample, &specimen.attr, round % 2, &record);

		size_t size = RECORD_HEADER_SIZE +
			      random_below(&specimen.seed, record.length - RECORD_HEADER_SIZE);
		AUTO_FREE u8 *cut = xmemdup(record.data, size);

		assert_false(
			parse(&parsed, &specimen.attr, round % 2, (struct bytes){ cut, size }));
		arena__release(&specimen.arena);
	}
}

TEST(any_trailer_survives_synthesis_in_either_order)
{
	for (u64 round = 0; round < ROUNDS; round++) {
		AUTO_TEXT struct text record = { 0 };
		struct sample_layout layout;
		struct specimen specimen;
		struct sample parsed;

		specimen__init(&specimen, round);
		sample_layout__init(&layout, &specimen.attr, round % 2);
		record__start(&record, RECORD_SWITCH, 0, layout.swap);
		sample__synthesize_trailer(&specimen.sample, &layout, &record);
		assert_int_equal(record.length,
				 RECORD_HEADER_SIZE + sample_layout__trailer_size(&layout));
		sample__parse_trailer(&parsed, &layout, text__bytes(&record));
		assert_trailers_equal(&specimen.sample, &parsed);
		arena__release(&specimen.arena);
	}
}

static void assert_body(const struct sample *sample, u64 sample_type, bool big_endian,
			const char *body)
{
	AUTO_TEXT struct text record = { 0 };

	synthesize(sample, &(struct attr){ .sample_type = sample_type }, swap_for(big_endian),
		   &record);
	assert_int_equal(record.length, RECORD_HEADER_SIZE + sizeof(u64));
	assert_memory_equal(record.data + RECORD_HEADER_SIZE, body, sizeof(u64));
}

/* A round trip cannot tell which half of a word is which. */
TEST(the_parts_of_a_word_have_their_places)
{
	struct sample sample = {
		.pid = 1, .tid = 2, .cpu = 3, .weight = 0x0100000004, .latencies = { 5, 6 }
	};

	assert_body(&sample, SAMPLE_TID, false, "\1\0\0\0\2\0\0\0");
	assert_body(&sample, SAMPLE_TID, true, "\0\0\0\1\0\0\0\2");
	assert_body(&sample, SAMPLE_CPU, true, "\0\0\0\3\0\0\0\0");
	assert_body(&sample, SAMPLE_WEIGHT, false, "\4\0\0\0\1\0\0\0");
	assert_body(&sample, SAMPLE_WEIGHT_STRUCT, false, "\4\0\0\0\5\0\6\0");
	assert_body(&sample, SAMPLE_WEIGHT_STRUCT, true, "\0\6\0\5\0\0\0\4");
}

TEST(the_architecture_chooses_the_weight_and_its_names)
{
	for (size_t i = 0; i < ARRAY_SIZE(machines); i++) {
		const struct arch_weight *weight = &arch__by_elf_machine(machines[i])->weight;
		bool has_parts = machines[i] == EM_X86_64 || machines[i] == EM_386 ||
				 machines[i] == EM_PPC64;

		assert_int_equal(weight->sample_bit,
				 has_parts ? SAMPLE_WEIGHT_STRUCT : SAMPLE_WEIGHT);
	}
	assert_string_equal(arch__by_elf_machine(EM_X86_64)->weight.latency_titles[1],
			    "Retire Latency");
	assert_string_equal(arch__by_elf_machine(EM_PPC64)->weight.latency_titles[1],
			    "Dispatch Cyc");
}

TEST(a_sample_too_large_for_a_record_appends_nothing)
{
	AUTO_TEXT struct text record = { 0 };
	struct attr attr = { .sample_type = SAMPLE_STACK_USER };
	struct sample_layout layout;

	sample_layout__init(&layout, &attr, false);
	assert_false(sample__synthesize(&(struct sample){ .stack_capacity = RECORD_MAX_SIZE },
					&layout, &record));
	assert_int_equal(record.length, 0);
}

RUN_TESTS(cmocka_unit_test(any_sample_survives_synthesis_in_either_order),
	  cmocka_unit_test(a_sample_that_lacks_any_of_its_bytes_is_refused),
	  cmocka_unit_test(any_trailer_survives_synthesis_in_either_order),
	  cmocka_unit_test(the_parts_of_a_word_have_their_places),
	  cmocka_unit_test(the_architecture_chooses_the_weight_and_its_names),
	  cmocka_unit_test(a_sample_too_large_for_a_record_appends_nothing))
