#include "util/object/cfi.h"

#include <dwarf.h>
#include <fnmatch.h>

#include "util/base/bytes_map.h"
#include "util/object/cfi_guard.h"
#include "util/object/debug_image.h"
#include "util/object/elf_symbols.h"

/* The dynamic loader's entry code is a few dozen instructions. */
#define MAX_ENTRY_CODE_SIZE 256

struct cfi {
	const struct elf_file *file;
	const struct arch_abi *abi;
	Dwarf_CFI *handle;
	struct debug_image image; /* of .debug_frame */
	Dwarf *dwarf;
	struct u64_map by_address; /* the row bounds that libdw reports cannot be trusted */
	struct bytes_map rules;
};

struct draft {
	struct frame_rule head;
	struct text spills, others, ops;
};

static struct cfi *cfi__new(const struct elf_file *file)
{
	struct cfi *cfi = xcalloc(1, sizeof(*cfi));
	const struct arch *arch = file->arch;

	cfi->file = file;
	cfi->abi =
		file->header.e_machine == arch->elf_machine && arch->abi ? arch->abi : arch->abi_32;
	return cfi;
}

struct cfi *cfi__from_eh_frame(const struct elf_file *file)
{
	struct cfi *cfi = cfi__new(file);

	if (file->has_code && cfi_guard__accepts_eh_frame(file))
		cfi->handle = dwarf_getcfi_elf(file->elf);
	return cfi;
}

struct cfi *cfi__from_debug_frame(const struct elf_file *file)
{
	struct debug_image image = debug_image__copy_of(file, (const char *[]){ "frame", NULL });

	if (!image.file)
		return NULL;

	struct cfi *cfi = cfi__new(file);

	cfi->image = image;
	cfi->dwarf = debug_image__open(&image);
	if (cfi_guard__prepare_debug_frame(image.unpacked))
		cfi->handle = dwarf_getcfi(cfi->dwarf);
	return cfi;
}

void cfi__free(struct cfi *cfi)
{
	if (!cfi)
		return;
	if (!cfi->dwarf)
		dwarf_cfi_end(cfi->handle);
	debug_image__close(cfi->dwarf);
	debug_image__release(&cfi->image);
	u64_map__release(&cfi->by_address);
	bytes_map__release(&cfi->rules);
	free(cfi);
}

static u8 register_of(const struct arch_abi *abi, u64 dwarf_number)
{
	for (const struct register_run *run = abi->registers; run->count; run++)
		if (dwarf_number - run->dwarf_number < run->count)
			return run->bit + (dwarf_number - run->dwarf_number);
	return NO_REGISTER;
}

/* A branch counts bytes from its own end. Past every operation is the expression's end. */
static u64 branch_target(const Dwarf_Op *ops, size_t count, const Dwarf_Op *branch)
{
	u64 offset = branch->offset + 1 + sizeof(s16) + (s16)branch->number;
	size_t index = 0;

	while (index < count &&
	       (ops[index].offset != offset || ops[index].atom == DW_OP_call_frame_cfa))
		index++;
	return index;
}

static struct frame_op compile_op(const struct arch_abi *abi, const Dwarf_Op *ops, size_t count,
				  const Dwarf_Op *op)
{
	switch (op->atom) {
	case DW_OP_call_frame_cfa:
		return (struct frame_op){ 0, DW_OP_bregx, REGISTER_CFA };
	case DW_OP_regx:
		return (struct frame_op){ 0, DW_OP_bregx, register_of(abi, op->number) };
	case DW_OP_bregx:
		return (struct frame_op){ op->number2, DW_OP_bregx, register_of(abi, op->number) };
	case DW_OP_breg0 ... DW_OP_breg31:
		return (struct frame_op){ op->number, DW_OP_bregx,
					  register_of(abi, op->atom - DW_OP_breg0) };
	case DW_OP_skip:
	case DW_OP_bra:
		return (struct frame_op){ branch_target(ops, count, op), op->atom, 0 };
	default:
		return (struct frame_op){ op->number, op->atom, 0 };
	}
}

/* Nearly every expression is a register plus a constant, which needs no interpreter. */
static struct value_rule compile_value(const struct arch_abi *abi, struct draft *draft, u8 target,
				       const Dwarf_Op *ops, size_t count)
{
	bool is_value = count && ops[count - 1].atom == DW_OP_stack_value;
	struct value_rule rule = { .target = target, .base = NO_REGISTER };

	count -= is_value;
	if (!count || count > MAX_EXPRESSION_LENGTH)
		return rule;
	rule.is_saved = !is_value && target != REGISTER_CFA && ops[0].atom != DW_OP_regx;

	struct frame_op first = compile_op(abi, ops, count, ops);
	bool has_addend = count == 2 && ops[1].atom == DW_OP_plus_uconst;
	s64 offset = first.operand + (has_addend ? ops[1].number : 0);

	if (first.atom == DW_OP_bregx && (count == 1 || has_addend) && offset == (s32)offset) {
		rule.base = first.base;
		rule.offset = offset;
		return rule;
	}
	rule.op_count = count;
	rule.offset = draft->head.op_count;
	draft->head.op_count += count;
	for (size_t i = 0; i < count; i++) {
		struct frame_op op = compile_op(abi, ops, count, &ops[i]);

		text__append(&draft->ops, &op, sizeof(op));
	}
	return rule;
}

static void add_value(struct draft *draft, struct value_rule rule)
{
	bool is_spill = rule.base == REGISTER_CFA && rule.is_saved;

	text__append(is_spill ? &draft->spills : &draft->others, &rule, sizeof(rule));
	draft->head.spill_count += is_spill;
	draft->head.count++;
}

/* libdw calls a register undefined if nothing mentions it. Like libgcc, keep its value. */
static void compile_register(const struct arch_abi *abi, struct draft *draft, Dwarf_Frame *frame,
			     int number, bool is_return_column)
{
	Dwarf_Op room[3], *ops;
	size_t count;

	if (dwarf_frame_register(frame, number, room, &ops, &count))
		return;
	if (!count) {
		draft->head.is_outermost |= is_return_column && ops;
		return;
	}

	struct value_rule rule = compile_value(abi, draft, register_of(abi, number), ops, count);
	bool is_default = rule.target == abi->stack_pointer && rule.base == REGISTER_CFA &&
			  !rule.is_saved && rule.offset == -abi->cfa_bias;

	if (!is_default)
		add_value(draft, rule);
}

static const struct frame_rule *publish(struct cfi *cfi, struct draft *draft)
{
	struct text *parts[] = { &draft->spills, &draft->others, &draft->ops };
	AUTO_TEXT struct text whole = { 0 };

	text__append(&whole, &draft->head, sizeof(draft->head));
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++) {
		text__append(&whole, parts[i]->data, parts[i]->length);
		text__release(parts[i]);
	}
	return (const void *)bytes_map__intern(&cfi->rules, whole.data, whole.length)->key;
}

static const struct frame_rule *compile(struct cfi *cfi, Dwarf_Frame *frame)
{
	const struct arch_abi *abi = cfi->abi;
	struct draft draft = { 0 };
	int return_column = dwarf_frame_info(frame, NULL, NULL, &draft.head.is_signal_frame);
	Dwarf_Op *ops;
	size_t count;

	draft.head.return_register = register_of(abi, return_column);
	if (draft.head.return_register == NO_REGISTER || dwarf_frame_cfa(frame, &ops, &count))
		return NULL;
	draft.head.cfa = compile_value(abi, &draft, REGISTER_CFA, ops, count);
	for (const struct register_run *run = abi->registers; run->count; run++)
		for (int number = run->dwarf_number; number < run->dwarf_number + run->count;
		     number++)
			compile_register(abi, &draft, frame, number, number == return_column);
	return publish(cfi, &draft);
}

const struct frame_rule *cfi__rule_at(struct cfi *cfi, u64 address)
{
	if (!cfi || !cfi->handle || !cfi->abi)
		return NULL;

	const struct frame_rule *rule = u64_map__get(&cfi->by_address, address);
	Dwarf_Frame *frame;

	if (rule || dwarf_cfi_addrframe(cfi->handle, address, &frame))
		return rule;
	rule = compile(cfi, frame);
	free(frame);
	if (rule)
		u64_map__put(&cfi->by_address, address, (void *)rule);
	return rule;
}

/* A stub leaves everything as the call did, but for what lazy binding pushes. */
static const struct frame_rule *stub_rule(struct cfi *cfi, const struct elf_section *section,
					  u64 address)
{
	const struct arch_abi *abi = cfi->abi;
	const struct arch_plt *plt = &cfi->file->arch->plt;
	struct draft draft = {
		.head.return_register = abi->link,
		.head.cfa = { REGISTER_CFA, abi->stack_pointer, .offset = abi->cfa_bias },
	};

	if (abi->link == NO_REGISTER) {
		draft.head.return_register = abi->pc;
		draft.head.cfa.offset = abi->word_size;
		add_value(&draft,
			  (struct value_rule){ abi->pc, REGISTER_CFA, true, 0, -abi->word_size });
	}
	if (plt->words_pushed && !strcmp(section->name, ".plt"))
		draft.head.cfa.offset +=
			plt->words_pushed(address - section->header.sh_addr) * abi->word_size;
	return publish(cfi, &draft);
}

/* Libraries can have an entry point too, at which no thread ever starts. */
static bool starts_processes(const struct elf_file *file, const char *path)
{
	return file->header.e_type == ET_EXEC || elf_file__section(file, ".interp") ||
	       !fnmatch("ld[-.6]*", basename(path), 0);
}

const struct frame_rule *cfi__implied_rule(struct cfi *cfi, const char *path, u64 address)
{
	static const struct frame_rule outermost = { .is_outermost = true };
	const struct elf_section *stubs = plt__section_at(cfi->file, address);
	u64 entry = cfi->file->header.e_entry;

	if (!cfi->abi)
		return NULL;
	if (stubs)
		return stub_rule(cfi, stubs, address);
	if (entry && address - entry < MAX_ENTRY_CODE_SIZE && cfi->handle &&
	    starts_processes(cfi->file, path) && !cfi__rule_at(cfi, entry))
		return &outermost;
	return NULL;
}
