/* Names for the stubs through which a binary calls into others. They have no symbols. */
#include "util/object/demangle.h"
#include "util/object/elf_symbols.h"
#include "util/object/sort.h"

#define DEFAULT_STUB_SIZE 16
#define MIN_STUB_SIZE 8

struct relocation {
	u64 slot;
	const char *name; /* "" for an indirect function, which has a resolver instead */
	u64 resolver;
};

struct plt_reader {
	const struct elf_file *binary;
	struct symbol_table *stubs, *symbols;
};

static const struct elf_section *code_section(const struct elf_file *binary, const char *name)
{
	const struct elf_section *section = elf_file__section(binary, name);

	return section && (section->header.sh_flags & SHF_EXECINSTR) ? section : NULL;
}

const struct elf_section *plt__section_at(const struct elf_file *binary, u64 address)
{
	array_for_each(section, binary->sections)
		if ((section->header.sh_flags & SHF_EXECINSTR) &&
		    elf_section__holds(section, address))
			return !strncmp(section->name, ".plt", strlen(".plt")) ||
					       !strcmp(section->name, ".iplt")
				       ? section
				       : NULL;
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

/* Returns an array. */
static struct relocation *read_relocations(const struct elf_file *binary,
					   const struct elf_section *section, bool only_named)
{
	if (!section || section->header.sh_link >= arrlenu(binary->sections))
		return NULL;

	const struct elf_section *table = &binary->sections[section->header.sh_link];
	Elf_Data *data = elf_file__data(binary, section), *symbols = elf_file__data(binary, table);
	struct relocation *relocations = NULL;
	GElf_Rela raw;

	for (int i = 0; read_relocation(section, data, i, &raw); i++) {
		struct relocation relocation = { raw.r_offset, "", raw.r_addend };
		GElf_Sym symbol;

		if (GELF_R_SYM(raw.r_info) && gelf_getsym(symbols, GELF_R_SYM(raw.r_info), &symbol))
			relocation.name = elf_file__string(binary, table, symbol.st_name);
		else if (only_named)
			continue;
		arrput(relocations, relocation);
	}
	return relocations;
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

static const char *target_name(struct plt_reader *reader, const struct relocation *relocation)
{
	struct symbol resolver;

	if (*relocation->name)
		return reader->symbols->demangles
			       ? demangle(relocation->name, &reader->stubs->names)
			       : relocation->name;
	if (relocation->resolver &&
	    symbol_table__find(reader->symbols, relocation->resolver, &resolver) &&
	    resolver.start == relocation->resolver)
		return resolver.name;
	return NULL;
}

static void add_stub(struct plt_reader *reader, const struct elf_section *section, u64 at, u64 size,
		     const struct relocation *relocation)
{
	const char *target = relocation ? target_name(reader, relocation) : NULL;
	AUTO_FREE char *name =
		target ? xasprintf("%s@plt", target)
		       : xasprintf("offset_%#" PRIx64 "@plt", section->header.sh_offset + at);

	add(reader, section, at, size, name);
}

static u64 stub_size(const struct elf_file *binary, const struct elf_section *section)
{
	if (binary->arch->plt.entry_size)
		return binary->arch->plt.entry_size;
	if (section->header.sh_entsize >= MIN_STUB_SIZE)
		return section->header.sh_entsize;
	return section->header.sh_addralign == MIN_STUB_SIZE ? MIN_STUB_SIZE : DEFAULT_STUB_SIZE;
}

/* One stub a relocation, in .plt.sec if there is one, else in .plt after any header. */
static void add_ordinary_stubs(struct plt_reader *reader, const struct elf_section *plt)
{
	const struct elf_file *binary = reader->binary;
	const struct elf_section *section = code_section(binary, ".plt.sec") ?: plt;
	struct relocation *relocations = read_relocations(
		binary,
		elf_file__section(binary, ".rela.plt") ?: elf_file__section(binary, ".rel.plt"),
		false);
	u64 size = stub_size(binary, section), at = 0;

	if (section != plt) {
		add(reader, plt, 0, plt->bytes.size, ".plt");
	} else if (arrlenu(relocations) * size != plt->bytes.size) {
		at = MIN(binary->arch->plt.header_size ?: size, plt->bytes.size);
		add(reader, plt, 0, at, ".plt");
	}
	if (binary->arch->plt.in_slot_order)
		array_sort_by_key(relocations);
	for (size_t i = 0; i < arrlenu(relocations) && size <= section->bytes.size - at; i++) {
		add_stub(reader, section, at, size, &relocations[i]);
		at += size;
	}
	arrfree(relocations);
}

/* The stubs of .plt.got share the slots of data references, so only their code tells which. */
static void add_got_stubs(struct plt_reader *reader, const struct elf_section *section)
{
	const struct elf_file *binary = reader->binary;
	struct relocation *relocations =
		read_relocations(binary, elf_file__section(binary, ".rela.dyn"), true);
	u64 size = stub_size(binary, section);

	array_sort_by_key(relocations);
	for (u64 at = 0; size <= section->bytes.size - at; at += size) {
		struct bytes stub = { section->bytes.data + at, size };
		u64 slot = binary->arch->plt.slot_of_stub(stub, section->header.sh_addr + at);
		size_t count = array_count_up_to_key(relocations, slot);
		bool found = count && relocations[count - 1].slot == slot;

		add_stub(reader, section, at, size, found ? &relocations[count - 1] : NULL);
	}
	arrfree(relocations);
}

void plt__read(struct symbol_table *stubs, const struct elf_file *binary,
	       struct symbol_table *symbols)
{
	struct plt_reader reader = { binary, stubs, symbols };
	const struct elf_section *plt = code_section(binary, ".plt");
	const struct elf_section *got_stubs = code_section(binary, ".plt.got");

	if (plt)
		add_ordinary_stubs(&reader, plt);
	if (got_stubs && binary->arch->plt.slot_of_stub)
		add_got_stubs(&reader, got_stubs);
	symbol_table__finish(stubs, false);
}
