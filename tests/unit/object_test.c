#include <elf.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "tests/unit/test.h"
#include "util/base/file.h"
#include "util/object/demangle.h"
#include "util/object/kallsyms.h"
#include "util/object/perf_map.h"
#include "util/object/sort.h"

static int file_with(const char *content)
{
	int fd = memfd_create("test", 0);

	assert_true(file__write_all(fd, content, strlen(content)));
	lseek(fd, 0, SEEK_SET);
	return fd;
}

static const char *name_at(struct symbol_table *table, u64 address)
{
	struct symbol symbol;

	return symbol_table__find(table, address, &symbol) ? symbol.name : "none";
}

TEST(sorting_is_stable_for_any_spread_of_keys)
{
	u64 seed = 1;

	for (int round = 0; round < 60; round++) {
		u64 mask = random_u64(&seed), sum = 0;
		struct range *records = NULL;

		mask &= round % 2 ? random_u64(&seed) << round : UINT64_MAX;
		for (u64 i = 0, count = random_below(&seed, 4000); i < count; i++) {
			arrput(records, ((struct range){ random_u64(&seed) & mask, 0, i }));
			sum += records[i].start * i;
		}
		array_sort_by_key(records);
		for (size_t i = 0; i < arrlenu(records); i++) {
			sum -= records[i].start * records[i].item;
			assert_true(!i ||
				    (COMPARE(records[i].start, records[i - 1].start)
					     ?: COMPARE(records[i].item, records[i - 1].item)) > 0);
		}
		assert_int_equal(sum, 0);
		arrfree(records);
	}
}

TEST(the_highest_range_wins_as_if_painted_last)
{
	enum {
		SPACE = 200
	};
	u64 seed = 2;

	for (int round = 0; round < 300; round++) {
		struct range_table table = { 0 };
		u64 painted[SPACE] = { 0 };

		for (u64 item = 1, count = random_below(&seed, 40); item <= count; item++) {
			u64 start = random_below(&seed, SPACE), end = random_below(&seed, SPACE);

			range_table__add(&table, start, end, item);
			for (; start < end; start++)
				painted[start] = item;
		}
		range_table__finish(&table);
		for (u64 address = 0; address < SPACE; address++) {
			const struct range *range = range_table__find(&table, address);

			assert_int_equal(range ? range->item : 0, painted[address]);
		}
		range_table__release(&table);
	}
}

TEST(aliases_are_ranked_as_perf_ranks_them)
{
	/* Each is preferred to those before it. */
	static const struct symbol_entry ranked[] = {
		{ 16, "label", 8, STT_NOTYPE, STB_GLOBAL, 0, false },
		{ 16, "weak", 8, STT_FUNC, STB_WEAK, 0, false },
		{ 16, "local", 8, STT_FUNC, STB_LOCAL, 0, false },
		{ 16, "__very_private", 8, STT_FUNC, STB_GLOBAL, 0, false },
		{ 16, "_Z1fv", 8, STT_FUNC, STB_GLOBAL, 0, false },
		{ 16, "SyS_read", 8, STT_FUNC, STB_GLOBAL, 0, false },
		{ 16, "sys_read", 8, STT_FUNC, STB_GLOBAL, 0, false },
	};
	struct arena arena = { 0 };

	for (size_t better = 1; better < ARRAY_SIZE(ranked); better++) {
		for (size_t order = 0; order < 2 * better; order++) {
			struct symbol_table table = { 0 };

			symbol_table__add(&table, ranked[order % 2 ? better : order / 2]);
			symbol_table__add(&table, ranked[order % 2 ? order / 2 : better]);
			symbol_table__finish(&table, true);
			assert_string_equal(name_at(&table, 20),
					    demangle(ranked[better].name, &arena));
			symbol_table__release(&table);
		}
	}
	arena__release(&arena);
}

TEST(symbols_nest_and_sizeless_ones_reach_the_next)
{
	struct symbol_table table = { 0 };

	symbol_table__add(&table, (struct symbol_entry){ .start = 0x400, .name = "last" });
	symbol_table__add(&table, (struct symbol_entry){ 0x100, "outer", .size = 0x100 });
	symbol_table__add(&table, (struct symbol_entry){ 0x110, "inner", 0x10, .type = STT_FUNC });
	symbol_table__add(&table, (struct symbol_entry){ .start = 0x180, .name = "label" });
	symbol_table__add(&table, (struct symbol_entry){ .start = 0x300, .name = "sizeless" });
	symbol_table__finish(&table, false);
	assert_string_equal(name_at(&table, 0xff), "none");
	assert_string_equal(name_at(&table, 0x11f), "inner");
	assert_string_equal(name_at(&table, 0x120), "outer");
	assert_string_equal(name_at(&table, 0x1ff), "outer");
	assert_string_equal(name_at(&table, 0x3ff), "sizeless");
	assert_string_equal(name_at(&table, 0x1fff), "last");
	assert_string_equal(name_at(&table, 0x2000), "none");
	symbol_table__release(&table);
}

TEST(only_mangled_names_are_demangled)
{
	static const char *const cases[][2] = {
		{ "f", "f" },
		{ "_start", "_start" },
		{ "_Z", "_Z" },
		{ "_RESET", "_RESET" },
		{ "_ZN2ns2ovEd", "ns::ov(double)" },
		{ "_Z2ovi.cold", "ov(int) [clone .cold]" },
		{ "_ZN4core3ptr13drop$LT$T$GT$17h0123456789abcdefE", "core::ptr::drop<T>" },
		{ "_ZN1a1b17h0123456789abcdefE.llvm.123", "a::b" },
		{ "_ZN1a1b17h0123456789abcdefE.cold", "a::b.cold" },
		{ "_RNvCs1234_5crate4work", "crate::work" },
		{ "_RNvCsaFGabc_5crate6CFGREG", "crate::CFGREG" },
		{ "_RINvC1a1bFG0_EuE", "a::b::<for<'a, 'b> fn()>" },
		{ "_RNvMINvC1a1bFGzzzzzzzzzz_EuEu1f", "_RNvMINvC1a1bFGzzzzzzzzzz_EuEu1f" },
		{ "caml_alloc_small", "caml_alloc_small" },
		{ "camlShop__Cart__total_271", "Shop.Cart.total_271" },
		{ "camlShop__$2b$3e_9$4$00", "Shop.+>_9$4$00" },
		{ "Lshop/Cart$Line;total(I[[DZ)J",
		  "shop.Cart$Line.total(int, double[][], boolean)" },
		{ "LMain;main([Ljava/lang/String;I)V", "Main.main(java.lang.String[], int)" },
		{ "LMain;<init>()V", "Main<init>()" },
		{ "Lock", "Lock" },
		{ "LMain;cut(I[", "LMain;cut(I[" },
		{ "LMain;odd(Q)V", "LMain;odd(Q)V" },
	};
	struct arena arena = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		assert_string_equal(demangle(cases[i][0], &arena), cases[i][1]);
	arena__release(&arena);
}

TEST(a_name_that_doubles_at_each_step_stays_mangled)
{
	AUTO_TEXT struct text name = { 0 };
	struct arena arena = { 0 };

	text__string(&name, "_Z1f1AIiiE");
	for (const char *digit = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"; *digit; digit++)
		text__printf(&name, "S_IS%c_S%c_E", *digit, *digit);
	assert_ptr_equal(demangle(text__c_string(&name), &arena), name.data);
	name.length = strlen("_Z1f1AIiiES_IS0_S0_E");
	assert_string_equal(demangle(text__c_string(&name), &arena),
			    "f(A<int, int>, A<A<int, int>, A<int, int> >)");
	arena__release(&arena);
}

TEST(kallsyms_keeps_code_and_data_by_module)
{
	int fd = file_with("1000 T _text\n1000 T start\r\n1100 r constant\n1180 t .L7\nnoise\n"
			   "9040 t second\t[one]\n9000 t first\t[one]\n1200 d last");
	struct kallsyms *kallsyms = kallsyms__read(fd, false);

	assert_string_equal(name_at(&kallsyms->kernel, 0x11ff), "start");
	assert_string_equal(name_at(&kallsyms->kernel, 0x1200), "last");
	assert_string_equal(name_at(&kallsyms->kernel, 0x9000), "none");
	assert_int_equal(symbol_table__address_of(&kallsyms->kernel, "_text"), 0x1000);
	assert_int_equal(kallsyms__module(kallsyms, "[one]")->code_start, 0x9000);
	assert_string_equal(name_at(&kallsyms__module(kallsyms, "[one]")->symbols, 0x903f),
			    "first");
	assert_null(kallsyms__module(kallsyms, "[two]"));
	assert_false(kallsyms->is_masked);
	kallsyms__free(kallsyms);
	close(fd);
}

TEST(lines_survive_the_edges_of_the_buffer)
{
	AUTO_TEXT struct text text = { 0 };
	struct symbol symbol;
	char name[32];

	for (int i = 1; i < 20000; i++) {
		text__printf(&text, "%x 10 function %d\n", 16 * i, i);
		if (i == 7000) {
			for (int piece = 0; piece < 30000; piece++)
				text__string(&text, "10 10 ");
			text__string(&text, "overlong\n");
		}
	}

	int fd = file_with(text__c_string(&text));
	struct perf_map *map = perf_map__read(fd);

	for (int i = 1; i < 20000; i++) {
		snprintf(name, sizeof(name), "function %d", i);
		assert_true(perf_map__find(map, 16 * i + 15, &symbol));
		assert_string_equal(symbol.name, name);
	}
	perf_map__free(map);
	close(fd);
}

RUN_TESTS(cmocka_unit_test(sorting_is_stable_for_any_spread_of_keys),
	  cmocka_unit_test(the_highest_range_wins_as_if_painted_last),
	  cmocka_unit_test(aliases_are_ranked_as_perf_ranks_them),
	  cmocka_unit_test(symbols_nest_and_sizeless_ones_reach_the_next),
	  cmocka_unit_test(only_mangled_names_are_demangled),
	  cmocka_unit_test(a_name_that_doubles_at_each_step_stays_mangled),
	  cmocka_unit_test(kallsyms_keeps_code_and_data_by_module),
	  cmocka_unit_test(lines_survive_the_edges_of_the_buffer))
