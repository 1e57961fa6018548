#include "tests/unit/test.h"

#include <event-parse.h>

#include "util/base/alloc.h"
#include "util/trace/convert.h"

#define EVENT_ID 7
#define KERNEL_STRING 0x1234
#define FUNCTION 0x8000

enum {
	BYTE = 8,
	HALF = 10,
	WORD = 12,
	WIDE = 16,
	COMM = 24,
	WORDS = 40,
	PATH = 56,
	BLOB = 60
};
enum {
	MAC = 64,
	IPV4 = 72,
	IPV6 = 76,
	SOCKADDR = 92,
	NEAR = 120,
	TAIL = 124,
	PAYLOAD_SIZE = 188
};

static const char fields[] = "format:\n"
			     "\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n"
			     "\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;\n\n"
			     "\tfield:u8 byte;\toffset:8;\tsize:1;\tsigned:0;\n"
			     "\tfield:short half;\toffset:10;\tsize:2;\tsigned:1;\n"
			     "\tfield:int word;\toffset:12;\tsize:4;\tsigned:1;\n"
			     "\tfield:unsigned long wide;\toffset:16;\tsize:8;\tsigned:0;\n"
			     "\tfield:char comm[16];\toffset:24;\tsize:16;\tsigned:0;\n"
			     "\tfield:u32 words[4];\toffset:40;\tsize:16;\tsigned:0;\n"
			     "\tfield:__data_loc char[] path;\toffset:56;\tsize:4;\tsigned:0;\n"
			     "\tfield:__data_loc u8[] blob;\toffset:60;\tsize:4;\tsigned:0;\n"
			     "\tfield:u8 mac[6];\toffset:64;\tsize:6;\tsigned:0;\n"
			     "\tfield:__be32 ipv4;\toffset:72;\tsize:4;\tsigned:0;\n"
			     "\tfield:u8 ipv6[16];\toffset:76;\tsize:16;\tsigned:0;\n"
			     "\tfield:u8 sockaddr[28];\toffset:92;\tsize:28;\tsigned:0;\n"
			     "\tfield:__rel_loc char[] near;\toffset:120;\tsize:4;\tsigned:0;\n\n";

struct kernel {
	bool big_endian;
	u8 long_size;
};

static const struct kernel native = { HOST_IS_BIG_ENDIAN, 8 }, foreign = { !HOST_IS_BIG_ENDIAN, 8 };

static char *format_with(const char *print)
{
	return xasprintf("name: probe\nID: %d\n%sprint fmt: %s\n", EVENT_ID, fields, print);
}

static void add_file(struct text *out, const char *content, size_t size_of_size, bool swap)
{
	text__binary(out, strlen(content), size_of_size, swap);
	text__string(out, content);
}

static struct text tracing_data_with(struct kernel kernel, const char *format)
{
	bool swap = swap_for(kernel.big_endian);
	struct text out = { 0 };

	text__printf(&out, "\027\010\104tracing0.6%c%c%c", 0, (int)kernel.big_endian,
		     kernel.long_size);
	text__binary(&out, 4096, sizeof(u32), swap);
	text__printf(&out, "header_page%c", 0);
	add_file(&out, "", sizeof(u64), swap);
	text__printf(&out, "header_event%c", 0);
	add_file(&out, "", sizeof(u64), swap);
	text__binary(&out, 0, sizeof(u32), swap);
	text__binary(&out, 1, sizeof(u32), swap);
	text__printf(&out, "test%c", 0);
	text__binary(&out, 1, sizeof(u32), swap);
	add_file(&out, format, sizeof(u64), swap);
	add_file(&out, "", sizeof(u32), swap);
	add_file(&out, "0x1234 : \"idle\\n\"\n", sizeof(u32), swap);
	add_file(&out, "1 init\n", sizeof(u64), swap);
	return out;
}

static struct tracing_data *parse_format(struct kernel kernel, const char *format)
{
	AUTO_TEXT struct text bytes = tracing_data_with(kernel, format);
	struct error error = { 0 };
	struct tracing_data *data = tracing_data__parse(text__bytes(&bytes), &error);

	assert_non_null(data);
	return data;
}

static struct tracing_data *parse_print(struct kernel kernel, const char *print)
{
	AUTO_FREE char *format = format_with(print);

	return parse_format(kernel, format);
}

static void fill_payload(u8 payload[PAYLOAD_SIZE], struct kernel kernel, u64 *seed)
{
	static const size_t strings[] = { COMM, TAIL, TAIL + 32 };
	bool swap = swap_for(kernel.big_endian);

	for (size_t i = 0; i < PAYLOAD_SIZE; i++)
		payload[i] = random_below(seed, 3) ? random_u64(seed) : 0;
	store_u16(payload, EVENT_ID, swap);
	store_u32(payload + WORD, random_u64(seed) >> random_below(seed, 64), swap);
	store_u64(payload + WIDE, random_u64(seed) >> random_below(seed, 64), swap);
	store_u32(payload + PATH, 16 << 16 | TAIL, swap);
	store_u32(payload + BLOB, 16 << 16 | (TAIL + 16), swap);
	store_u32(payload + NEAR, 16 << 16 | 32, swap);
	store_u16(payload + SOCKADDR, random_below(seed, 2) ? 2 : 10, swap);
	payload[IPV6] = payload[SOCKADDR + 8] = 0x20;
	for (size_t i = 0; i < ARRAY_SIZE(strings); i++) {
		for (size_t at = 0; at < 15; at++)
			payload[strings[i] + at] = ' ' + random_below(seed, 95);
		payload[strings[i] + 15] = payload[strings[i] + random_below(seed, 16)] = '\0';
	}
}

static bool find_function(void *context __attribute__((unused)), u64 address, const char **name,
			  u64 *start, const char **module)
{
	*name = "schedule";
	*start = FUNCTION;
	*module = NULL;
	return address >= FUNCTION && address < FUNCTION + 0x100;
}

static char *print(const struct tracing_data *data, const u8 *payload, size_t size)
{
	const struct trace_symbolizer symbolizer = { .find = find_function };
	struct text out = { 0 };

	trace_event__print(tracing_data__event(data, EVENT_ID), (struct bytes){ payload, size },
			   &symbolizer, &out);
	text__c_string(&out);
	return out.data;
}

static char *resolve_function(void *context, unsigned long long *address, char **module)
{
	const char *name;
	u64 start;

	if (!find_function(context, *address, &name, &start, (const char **)module))
		return NULL;
	*address = start;
	return (char *)name;
}

static void assert_prints_as_library(struct kernel kernel, const char *print_format, size_t rounds,
				     u64 *seed)
{
	AUTO_FREE char *format = format_with(print_format);
	struct tracing_data *data = parse_format(kernel, format);
	struct tep_handle *library = tep_alloc();
	u8 payload[PAYLOAD_SIZE] __attribute__((aligned(8)));
	struct tep_record record = { .data = payload, .size = sizeof(payload) };
	struct trace_seq theirs;

	tep_set_long_size(library, kernel.long_size);
	tep_set_file_bigendian(library, kernel.big_endian);
	tep_set_local_bigendian(library, HOST_IS_BIG_ENDIAN);
	tep_set_function_resolver(library, resolve_function, NULL);
	assert_int_equal(tep_parse_event(library, format, strlen(format), "test"), 0);
	trace_seq_init(&theirs);
	while (rounds--) {
		fill_payload(payload, kernel, seed);
		trace_seq_reset(&theirs);
		tep_print_event(library, &theirs, &record, "%s", TEP_PRINT_INFO);
		trace_seq_terminate(&theirs);

		AUTO_FREE char *ours = print(data, payload, sizeof(payload));

		if (strcmp(ours, theirs.buffer))
			fail_msg("%s\ngives '%s'\n  not '%s'", print_format, ours, theirs.buffer);
	}
	trace_seq_destroy(&theirs);
	tep_free(library);
	tracing_data__free(data);
}

#define FLAG_TABLE \
	"{ 3, \"BOTH\" }, { 1 << 0, \"A\" }, { (u8)(2 | 0), \"B\" }, { 0x10, \"a longer name\" }"

/* The library reads these correctly in either byte order. */
static const char *const usual_formats[] = {
	"\"no arguments, \\\"100%%\\\", and a literal that is longer than one block\"",
	"\"%d %u %x %X %o %i\", REC->word, REC->word, REC->word, REC->word, REC->word, REC->byte",
	"\"%hhd %hd %hu %ld %llu %Lx %zu\", REC->wide, REC->wide, REC->wide, REC->wide, REC->wide, "
	"REC->wide, REC->wide",
	"\"%3d|%03d|%-6d|%012d|%020ld|%25lu\", REC->word, REC->word, REC->word, REC->word, "
	"REC->wide, REC->wide",
	"\"%08lx|%016llx|%9x|%#x|%#010x|%.3x|%#o|%-1d\", REC->wide, REC->wide, REC->word, REC->byte, "
	"REC->word, REC->byte, REC->byte, REC->word",
	"\"%*d|%.*s|%-12s|%20s|%.3s\", REC->byte & 15, REC->word, REC->byte & 7, REC->comm, "
	"REC->comm, __get_str(path), __get_str(path)",
	"\"%s \" \"%s %s\", REC->comm, __get_str(path), __get_rel_str(near)",
	"\"%p %ps %pS\", REC->wide, (void *)REC->byte, 0x7f80 + REC->byte",
	"\"%s\", REC->byte ? __print_flags(REC->byte & 0x33, \"|\", " FLAG_TABLE ") : \"none\"",
	"\"%-8s|\", __print_symbolic(REC->byte & 3, " FLAG_TABLE ", { NET_TX_SOFTIRQ, \"TX\" })",
	"\"%x %x %d\", REC->words[0], REC->words[(REC->byte & 3)], __get_dynamic_array_len(blob)",
	"\"%s %s\", __print_hex(REC->mac, 6), __print_hex_str(__get_dynamic_array(blob), "
	"(REC->byte & 7))",
	"\"%*phC %*ph\", 5, __get_dynamic_array(blob), 99, __get_dynamic_array(blob)",
	"\"%pM %pMF %pmR %pU %pUL\", REC->mac, REC->mac, REC->mac, REC->ipv6, REC->ipv6",
	"\"%pI4 %pi4 %pI4l %pI6 %pi6 %pI6c\", REC->ipv4, REC->ipv4, REC->ipv4, REC->ipv6, REC->ipv6, "
	"REC->ipv6",
};

/* The library forgets to swap these. */
static const char *const native_formats[] = {
	"\"%pISpc %pIS\", REC->sockaddr, REC->sockaddr",
	"\"%s\", REC->wide",
#if !HOST_IS_BIG_ENDIAN
	"\"%s %s\", __get_bitmask(blob), __get_cpumask(blob)",
#endif
};

TEST(plans_print_what_the_library_prints)
{
	u64 seed = 1;

	for (size_t i = 0; i < ARRAY_SIZE(usual_formats); i++) {
		assert_prints_as_library(native, usual_formats[i], 500, &seed);
		assert_prints_as_library(foreign, usual_formats[i], 500, &seed);
	}
	for (size_t i = 0; i < ARRAY_SIZE(native_formats); i++)
		assert_prints_as_library(native, native_formats[i], 500, &seed);
}

static void assert_prints(struct kernel kernel, const char *format, const u8 *payload,
			  const char *expected)
{
	struct tracing_data *data = parse_print(kernel, format);
	AUTO_FREE char *text = print(data, payload, PAYLOAD_SIZE);

	assert_string_equal(text, expected);
	tracing_data__free(data);
}

TEST(what_older_libraries_lack_or_get_wrong)
{
	u8 payload[PAYLOAD_SIZE] = { [BYTE] = 6, [TAIL] = 1, 2, 3, 4 };

	store_u32(payload + BLOB, 4 << 16 | TAIL, false);
	store_u32(payload + WORD, -5, false);
	store_u64(payload + WIDE, KERNEL_STRING, true);
	assert_prints(native, "\"%c%c%c\", 'a', REC->byte ? ',' : 'x', '\\0'", payload, "a,");
	assert_prints(native, "\"%d %d\", sizeof(u16), REC->byte / sizeof(REC->half)", payload,
		      "2 3");
	assert_prints(native, "\"%d %d %d\", 1 / 0, REC->byte % HZ, REC->byte ^ 3", payload,
		      "0 0 5");
	assert_prints(native, "\"%d\", __builtin_expect(!!(REC->byte > 2), 0) ? 8 : 9", payload,
		      "8");
	assert_prints(native, "\"%s\", __print_dynamic_array(blob, 1)", payload,
		      "{0x1,0x2,0x3,0x4}");
	assert_prints(native,
		      "\"%d %d\", __get_str(blob)[1], ((u8 *)__get_dynamic_array(blob))[1 + 1]",
		      payload, "2 3");
	assert_prints(native, "\"%d\", REC->half ? 1 : REC->mac[2]", payload, "0");
	assert_prints((struct kernel){ true, 8 }, "\"%s\", __print_array(REC->words, 1 + 1, 2)",
		      (u8[PAYLOAD_SIZE]){ [WORDS] = 1, 2, 3, 4 }, "{0x102,0x304}");
	assert_prints(foreign, "\"%s\", REC->wide", payload, "idle");
	assert_prints((struct kernel){ HOST_IS_BIG_ENDIAN, 4 }, "\"%ld\", REC->word", payload,
		      "-5");
}

TEST(text_stays_on_one_line_and_off_the_terminal)
{
	u8 payload[PAYLOAD_SIZE] = { [BYTE] = 033 };

	memcpy(payload + COMM,
	       "caf\xc3\xa9\n\033[2J\xff"
	       "12345",
	       16);
	assert_prints(native, "\"\033%s\\n\\t%c\\n\", REC->comm, REC->byte", payload,
		      "\\x1bcaf\xc3\xa9\\n\\x1b[2J\\xff12345\\n\t\\x1b");
}

TEST(formats_that_would_hurt_the_library_list_their_fields)
{
	AUTO_TEXT struct text deep = { 0 }, chain = { 0 };
	u8 payload[PAYLOAD_SIZE] = { [BYTE] = 6 };

	text__string(&deep, "\"%d\", ");
	text__repeat(&deep, '(', 100000);
	text__string(&chain, "\"%d\", 1");
	for (int i = 0; i < 50000; i++)
		text__string(&chain, "+1");

	const char *const formats[] = {
		text__c_string(&deep),
		text__c_string(&chain),
		"\"%s\", __print_flags(REC->absent, \"|\", { 1, \"A\" })",
		"\"%s\", __print_symbolic(REC->byte, { 1 * 2, \"A\" })",
		"\"%d\", REC->words[1][1]",
		"\"%d\", sizeof(",
		"\"%d\", unknown(1)",
		"\"%d\", 1 +",
		"\"%d %d\", 1",
		"\"%s\", \"\\\\\"",
		"\"unfinished\\",
	};

	for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
		struct tracing_data *data = parse_print(native, formats[i]);
		AUTO_FREE char *text = print(data, payload, sizeof(payload));
		const char expected[] = "[FAILED TO PARSE] byte=6 half= 0 word=0 wide=0x0 comm= "
					"words=ARRAY[00, 00,";

		assert_memory_equal(text, expected, strlen(expected));
		tracing_data__free(data);
	}
}

TEST(a_format_with_broken_fields_is_absent)
{
	static const char *const declarations[] = {
		"char name[",
		"__attribute__((user)) name;\toffset:0;\tsize:1;\n",
		"int name;\toffset:4294967295;\tsize:4;\n",
	};

	for (size_t i = 0; i < ARRAY_SIZE(declarations); i++) {
		AUTO_FREE char *format = xasprintf("name: a\nID: %d\nformat:\n\tfield:%s", EVENT_ID,
						   declarations[i]);
		struct tracing_data *data = parse_format(native, format);

		assert_null(tracing_data__event(data, EVENT_ID));
		tracing_data__free(data);
	}
}

/* What lies past a short payload must make no difference. */
TEST(nothing_is_read_outside_the_payload)
{
	u8 payload[PAYLOAD_SIZE], other[PAYLOAD_SIZE];
	u64 seed = 3;

	for (size_t i = 0; i < ARRAY_SIZE(usual_formats); i++) {
		struct tracing_data *data = parse_print(native, usual_formats[i]);

		for (size_t size = 0; size < PAYLOAD_SIZE; size++) {
			fill_payload(payload, native, &seed);
			fill_payload(other, foreign, &seed);
			memcpy(other, payload, size);

			AUTO_FREE char *first = print(data, payload, size);
			AUTO_FREE char *second = print(data, other, size);

			assert_string_equal(first, second);
		}
		tracing_data__free(data);
	}
}

TEST(fields_give_their_values)
{
	struct tracing_data *data = parse_print(foreign, "\"\"");
	const struct trace_event *event = tracing_data__event(data, EVENT_ID);
	u8 bytes[PAYLOAD_SIZE] = { [TAIL + 2] = 'h', 'i' };
	struct bytes payload = { bytes, sizeof(bytes) }, string;
	u64 value;

	store_u16(bytes + HALF, -2, true);
	store_u32(bytes + NEAR, 8 << 16 | 2, true);
	store_u32(bytes + PATH, 100 << 16 | TAIL, true);
	assert_string_equal(trace_event__name(event), "test:probe");
	assert_null(tracing_data__event(data, EVENT_ID + 1));
	assert_null(trace_event__field(event, "absent"));
	assert_true(trace_field__integer(trace_event__field(event, "half"), payload, &value));
	assert_int_equal(value, -2);
	assert_true(trace_field__string(trace_event__field(event, "near"), payload, &string));
	assert_int_equal(string.size, 2);
	assert_memory_equal(string.data, "hi", 2);
	assert_false(trace_field__string(trace_event__field(event, "path"), payload, &string));
	assert_false(trace_field__integer(trace_event__field(event, "comm"), payload, &value));
	payload.size = HALF + 1;
	assert_false(trace_field__integer(trace_event__field(event, "half"), payload, &value));
	tracing_data__free(data);
}

static void assert_converts(const char *print_format, u64 *seed)
{
	AUTO_FREE char *format = format_with(print_format);
	AUTO_TEXT struct text before = tracing_data_with(native, format), after = { 0 };
	AUTO_TEXT struct text expected = tracing_data_with(foreign, format);
	struct tracing_data *ours = parse_format(native, format);
	struct tracing_data *theirs = parse_format(foreign, format);
	u8 payload[PAYLOAD_SIZE], swapped[PAYLOAD_SIZE], again[PAYLOAD_SIZE];
	struct error error = { 0 };

	assert_true(
		tracing_data__convert(text__bytes(&before), foreign.big_endian, &after, &error));
	assert_int_equal(after.length, expected.length);
	assert_memory_equal(after.data, expected.data, expected.length);
	fill_payload(payload, native, seed);
	trace_event__swap_payload(tracing_data__event(ours, EVENT_ID),
				  (struct bytes){ payload, PAYLOAD_SIZE }, swapped);
	trace_event__swap_payload(tracing_data__event(theirs, EVENT_ID),
				  (struct bytes){ swapped, PAYLOAD_SIZE }, again);
	assert_memory_equal(payload, again, PAYLOAD_SIZE);

	AUTO_FREE char *first = print(ours, payload, PAYLOAD_SIZE);
	AUTO_FREE char *second = print(theirs, swapped, PAYLOAD_SIZE);

	assert_string_equal(first, second);
	tracing_data__free(ours);
	tracing_data__free(theirs);
}

TEST(the_other_byte_order_prints_the_same)
{
	u64 seed = 4;

	for (size_t i = 0; i < ARRAY_SIZE(usual_formats); i++)
		assert_converts(usual_formats[i], &seed);
	for (size_t i = 0; i < ARRAY_SIZE(native_formats); i++)
		assert_converts(native_formats[i], &seed);
}

TEST(task_names_can_be_left_out)
{
	AUTO_FREE char *format = format_with("\"\"");
	AUTO_TEXT struct text before = tracing_data_with(foreign, format), after = { 0 };
	size_t kept = before.length - strlen("1 init\n") - sizeof(u64);
	struct error error = { 0 };

	assert_true(tracing_data__without_task_names(text__bytes(&before), &after, &error));
	assert_int_equal(after.length, kept + sizeof(u64));
	assert_memory_equal(after.data, before.data, kept);
	assert_int_equal(load_u64(after.data + kept, false), 0);
}

TEST(tracing_data_that_is_cut_short_is_an_error)
{
	AUTO_FREE char *format = format_with("\"\"");
	AUTO_TEXT struct text bytes = tracing_data_with(native, format);
	const char *last = memmem(bytes.data, bytes.length, "print fmt", strlen("print fmt"));

	for (size_t size = 0; size < (size_t)(last - bytes.data); size++) {
		struct error error = { 0 };

		assert_null(tracing_data__parse((struct bytes){ (u8 *)bytes.data, size }, &error));
		assert_non_null(strstr(error.message, "tracing data: "));
	}
}

RUN_TESTS(cmocka_unit_test(plans_print_what_the_library_prints),

	  cmocka_unit_test(what_older_libraries_lack_or_get_wrong),
	  cmocka_unit_test(text_stays_on_one_line_and_off_the_terminal),
	  cmocka_unit_test(formats_that_would_hurt_the_library_list_their_fields),
	  cmocka_unit_test(a_format_with_broken_fields_is_absent),
	  cmocka_unit_test(nothing_is_read_outside_the_payload),
	  cmocka_unit_test(fields_give_their_values),
	  cmocka_unit_test(the_other_byte_order_prints_the_same),
	  cmocka_unit_test(task_names_can_be_left_out),
	  cmocka_unit_test(tracing_data_that_is_cut_short_is_an_error))
