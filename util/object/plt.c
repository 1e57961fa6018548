/* Names for the stubs through which a binary calls into others. They have no symbols. */
#include "util/base/cursor.h"
#include "util/object/demangle.h"
#include "util/object/elf_symbols.h"
#include "util/object/sort.h"

#define DEFAULT_STUB_SIZE 16
#define MIN_STUB_SIZE 8

struct stub {
	u64 slot;
	const struct elf_section *section;
	u64 at, size;
	bool is_relocated;
	const char *target; /* NULL if unknown */
};

struct plt_reader {
	const struct elf_file *binary;
	struct symbol_table *stubs, *symbols;
};

static const char *const stub_sections[] = { ".plt", ".plt.sec", ".plt.got", ".iplt" };
static const char *const relocation_sections[] = { ".rela.plt", ".rela.dyn", ".rela.iplt",
						   ".rel.plt",	".rel.dyn",  ".rel.iplt" };

static bool holds_stubs(const struct elf_section *section)
{
	for (size_t i = 0; section && i < ARRAY_SIZE(stub_sections); i++)
		if (!strcmp(section->name, stub_sections[i]))
			return section->header.sh_flags & SHF_EXECINSTR;
	return false;
}

const struct elf_section *plt__section_at(const struct elf_file *binary, u64 address)
{
	array_for_each(section, binary->sections)
		if (elf_section__holds(section, address) && holds_stubs(section))
			return section;
	return NULL;
}

static bool read_relocation(const struct elf_section *section, Elf_Data *data, int index,
			    GElf_Rela *relocation)
{
	GElf_Rel plain;

	if (section->header.sh_type == SHT_RELA)
		return gelf_getrela(data, index, relocation);
	if (!gelf_getrel(data, index, &plain))
		return false;
	*relocation = (GElf_Rela){ plain.r_offset, plain.r_info, 0 };
	return true;
}

/* A relocation without an addend keeps it in the slot. */
static u64 content_of_slot(const struct elf_file *binary, u64 slot)
{
	array_for_each(section, binary->sections) {
		if (!(section->header.sh_flags & SHF_WRITE) || !section->bytes.size ||
		    !elf_section__holds(section, slot))
			continue;

		struct cursor cursor = cursor__over(section->bytes, binary->swap);

		cursor__skip(&cursor, slot - section->header.sh_addr);
		return cursor__uint(&cursor, binary->is_32_bit ? sizeof(u32) : sizeof(u64));
	}
	return 0;
}

/* An indirect function has no name, and goes by that of its resolver. */
static const char *target_of(struct plt_reader *reader, const struct elf_section *section,
			     const GElf_Rela *relocation)
{
	const struct elf_file *binary = reader->binary;
	size_t index = GELF_R_SYM(relocation->r_info);
	struct symbol resolver;
	GElf_Sym symbol;

	if (index && section->header.sh_link < arrlenu(binary->sections)) {
		const struct elf_section *table = &binary->sections[section->header.sh_link];
		const char *name = gelf_getsym(elf_file__data(binary, table), index, &symbol)
					   ? elf_file__string(binary, table, symbol.st_name)
					   : "";

		if (*name)
			return reader->symbols->demangles ? demangle(name, &reader->stubs->names)
							  : name;
	}

	u64 address = section->header.sh_type == SHT_RELA
			      ? (u64)relocation->r_addend
			      : content_of_slot(binary, relocation->r_offset);

	address &= ~(u64)binary->arch->symbols.mode_bits;
	if (address && symbol_table__find(reader->symbols, address, &resolver) &&
	    resolver.start == address)
		return resolver.name;
	return NULL;
}

static void add(struct plt_reader *reader, const struct elf_section *section, u64 at, u64 size,
		const char *name)
{
	struct symbol_entry entry = {
		.start = section->header.sh_addr + at,
		.name = arena__strdup(&reader->stubs->names, name),
		.size = size,
	};

	symbol_table__add(reader->stubs, entry);
}

static void add_stub(struct plt_reader *reader, const struct stub *stub)
{
	u64 offset = stub->section->header.sh_offset + stub->at;
	AUTO_FREE char *name = stub->target ? xasprintf("%s@plt", stub->target)
					    : xasprintf("offset_%#" PRIx64 "@plt", offset);

	add(reader, stub->section, stub->at, stub->size, name);
}

static u64 usual_stub_size(const struct elf_file *binary, const struct elf_section *section)
{
	if (binary->arch->plt.entry_size)
		return binary->arch->plt.entry_size;
	if (section->header.sh_entsize >= MIN_STUB_SIZE)
		return section->header.sh_entsize;
	return section->header.sh_addralign == MIN_STUB_SIZE ? MIN_STUB_SIZE : DEFAULT_STUB_SIZE;
}

/* Of what begins at `at`, which is `usual` unless its code says otherwise. 0 at the end. */
static u64 size_at(const struct elf_file *binary, const struct elf_section *section, u64 at,
		   u64 usual)
{
	const struct arch_plt *plt = &binary->arch->plt;
	struct bytes rest = { section->bytes.data + at, section->bytes.size - at };
	u64 measured = plt->size_of_stub ? plt->size_of_stub(rest) : 0;

	return MIN(measured ?: usual, rest.size);
}

/* One stub a relocation, after any header. */
static void add_stubs_by_order(struct plt_reader *reader)
{
	const struct elf_file *binary = reader->binary;
	const struct elf_section *plt = elf_file__section(binary, ".plt");
	const struct elf_section *relocations =
		elf_file__section(binary, ".rela.plt") ?: elf_file__section(binary, ".rel.plt");

	if (!holds_stubs(plt))
		return;

	Elf_Data *data = relocations ? elf_file__data(binary, relocations) : NULL;
	u64 usual = usual_stub_size(binary, plt), size = size_at(binary, plt, 0, usual);
	struct stub stub = { .section = plt };
	GElf_Rela relocation;
	int count = 0;

	while (data && read_relocation(relocations, data, count, &relocation))
		count++;
	if (count * size != plt->bytes.size) {
		stub.at = size_at(binary, plt, 0, binary->arch->plt.header_size ?: usual);
		add(reader, plt, 0, stub.at, ".plt");
	}
	for (int i = 0; i < count && (stub.size = size_at(binary, plt, stub.at, usual)); i++) {
		read_relocation(relocations, data, i, &relocation);
		stub.target = target_of(reader, relocations, &relocation);
		add_stub(reader, &stub);
		stub.at += stub.size;
	}
}

static bool has_32_bit_code(const struct elf_file *binary)
{
	return binary->header.e_machine != binary->arch->elf_machine;
}

/* Returns an array, sorted by slot. */
static struct stub *decode_stubs(const struct elf_file *binary, const char *got_name)
{
	const struct elf_section *got = elf_file__section(binary, got_name);
	struct plt_stub code = { .got = got ? got->header.sh_addr : 0,
				 .is_32_bit = has_32_bit_code(binary) };
	struct stub *stubs = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(stub_sections); i++) {
		const struct elf_section *section = elf_file__section(binary, stub_sections[i]);

		if (!holds_stubs(section))
			continue;

		struct stub stub = { .section = section };
		u64 usual = usual_stub_size(binary, section);

		for (; (stub.size = size_at(binary, section, stub.at, usual));
		     stub.at += stub.size) {
			code.code = (struct bytes){ section->bytes.data + stub.at, stub.size };
			code.address = section->header.sh_addr + stub.at;
			stub.slot = binary->arch->plt.slot_of_stub(&code);
			arrput(stubs, stub);
		}
	}
	array_sort_by_key(stubs);
	return stubs;
}

/* Returns how many of the stubs the section relocates. */
static size_t name_targets(struct plt_reader *reader, const char *section_name, struct stub *stubs)
{
	const struct elf_section *section = elf_file__section(reader->binary, section_name);

	if (!section)
		return 0;

	Elf_Data *data = elf_file__data(reader->binary, section);
	GElf_Rela relocation;
	size_t found = 0;

	for (int i = 0; read_relocation(section, data, i, &relocation); i++) {
		size_t count = array_count_up_to_key(stubs, relocation.r_offset);

		if (!count || stubs[count - 1].slot != relocation.r_offset)
			continue;
		stubs[count - 1].is_relocated = true;
		stubs[count - 1].target = target_of(reader, section, &relocation);
		found++;
	}
	return found;
}

/* Returns an array. 32-bit stubs count from the GOT, and linkers differ on where that begins. */
static struct stub *find_stubs(struct plt_reader *reader)
{
	static const char *const got_names[] = { ".got.plt", ".got" };
	const struct elf_file *binary = reader->binary;
	size_t tries = has_32_bit_code(binary) ? ARRAY_SIZE(got_names) : 1, most = 0;
	struct stub *best = NULL;

	for (size_t i = 0; i < tries; i++) {
		struct stub *stubs = decode_stubs(binary, got_names[i]);
		size_t found = 0;

		for (size_t j = 0; j < ARRAY_SIZE(relocation_sections); j++)
			found += name_targets(reader, relocation_sections[j], stubs);
		if (best && found <= most) {
			arrfree(stubs);
			continue;
		}
		arrfree(best);
		best = stubs;
		most = found;
	}
	return best;
}

/* What comes before the first stub of .plt serves lazy binding, and may be all of it. */
static u64 lazy_code_size(const struct elf_section *plt, const struct stub *stubs)
{
	u64 size = plt->bytes.size;

	array_for_each(stub, stubs)
		if (stub->section == plt && stub->is_relocated)
			size = MIN(size, stub->at);
	return size;
}

/* Linkers lay out stubs in many ways, but each jumps through a slot that a relocation fills. */
static void add_stubs_by_slot(struct plt_reader *reader)
{
	const struct elf_section *plt = elf_file__section(reader->binary, ".plt");
	struct stub *stubs = find_stubs(reader);
	u64 lazy_size = plt ? lazy_code_size(plt, stubs) : 0;

	if (lazy_size)
		add(reader, plt, 0, lazy_size, ".plt");
	array_for_each(stub, stubs)
		if (stub->at >= lazy_size || stub->section != plt)
			add_stub(reader, stub);
	arrfree(stubs);
}

void plt__read(struct symbol_table *stubs, const struct elf_file *binary,
	       struct symbol_table *symbols)
{
	struct plt_reader reader = { binary, stubs, symbols };

	if (binary->arch->plt.slot_of_stub)
		add_stubs_by_slot(&reader);
	else
		add_stubs_by_order(&reader);
	symbol_table__finish(stubs, false);
}
