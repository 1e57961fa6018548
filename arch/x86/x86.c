#include "arch/arches.h"
#include "util/base/endian.h"

enum {
	AX,
	BX,
	CX,
	DX,
	SI,
	DI,
	BP,
	SP,
	IP,
	R8 = 16
};

static int words_outside_frame(struct bytes code)
{
	static const struct {
		const char *bytes;
		int words;
	} instructions[] = {
		{ "\xc3", 0 },		   /* ret */
		{ "\xf3\x0f\x1e", 0 },	   /* endbr */
		{ "\x55\x48\x89\xe5", 0 }, /* push %rbp; mov %rsp,%rbp */
		{ "\x48\x89\xe5", 1 },
		{ "\x55\x89\xe5", 0 }, /* push %ebp; mov %esp,%ebp */
		{ "\x89\xe5", 1 },
		{ "\x8b\x1c\x24\xc3", 0 }, /* mov (%esp),%ebx; ret */
	};

	for (size_t i = 0; i < ARRAY_SIZE(instructions); i++) {
		size_t size = strlen(instructions[i].bytes);

		if (size <= code.size && !memcmp(code.data, instructions[i].bytes, size))
			return instructions[i].words;
	}
	return -1;
}

static const struct arch_abi abi_64 = {
	.word_size = 8,
	.pc = IP,
	.stack_pointer = SP,
	.frame_pointer = BP,
	.link = NO_REGISTER,
	.code_mask = UINT64_MAX,
	.chain = { CHAIN_RECORD, 16, -16, -8 },
	.words_outside_frame = words_outside_frame,
	.registers = { { 0, AX, 1 },
		       { 1, DX, 1 },
		       { 2, CX, 1 },
		       { 3, BX, 1 },
		       { 4, SI, 4 },
		       { 8, R8, 8 },
		       { 16, IP, 1 } },
};

static const struct arch_abi abi_32 = {
	.word_size = 4,
	.pc = IP,
	.stack_pointer = SP,
	.frame_pointer = BP,
	.link = NO_REGISTER,
	.code_mask = UINT32_MAX,
	.chain = { CHAIN_RECORD, 8, -8, -4 },
	.words_outside_frame = words_outside_frame,
	.stub_save_count = 3,
	.stub_saves = { BP, DX, CX },
	.registers = { { 0, AX, 1 },
		       { 1, CX, 2 },
		       { 3, BX, 1 },
		       { 4, SP, 1 },
		       { 5, BP, 1 },
		       { 6, SI, 2 },
		       { 8, IP, 1 } },
};

enum {
	JUMP_SIZE = 6,
	THROUGH_ADDRESS = 0x25, /* which counts from the next instruction in 64-bit code */
	THROUGH_EBX = 0xa3	/* which points at the GOT */
};

static bool is_jump_through_slot(struct bytes code, size_t at)
{
	return at + JUMP_SIZE <= code.size && code.data[at] == 0xff &&
	       (code.data[at + 1] == THROUGH_ADDRESS || code.data[at + 1] == THROUGH_EBX);
}

/* A stub that begins with its jump is short, unless it goes on to push its index. */
static size_t size_of_stub(struct bytes code)
{
	enum {
		SHORT_SIZE = 8,
		PUSH = 0x68
	};
	bool is_short = code.size >= SHORT_SIZE && is_jump_through_slot(code, 0) &&
			code.data[JUMP_SIZE] != PUSH;

	return is_short ? SHORT_SIZE : 0;
}

/* The jump may follow an endbr, a bnd prefix, or mold's load of the index. */
static u64 slot_of_stub(const struct plt_stub *stub)
{
	for (size_t at = 0; at < stub->code.size; at++) {
		if (!is_jump_through_slot(stub->code, at))
			continue;

		const u8 *jump = stub->code.data + at;
		s32 operand = load_u32(jump + 2, swap_for(false));

		if (!stub->is_32_bit)
			return stub->address + at + JUMP_SIZE + operand;
		return (u32)(operand + (jump[1] == THROUGH_EBX ? stub->got : 0));
	}
	return 0;
}

/* An entry pushes its index and jumps to the header, which pushes the link map. */
static unsigned int words_pushed(u64 offset)
{
	enum {
		ENTRY_SIZE = 16,
		AFTER_HEADER_PUSH = 6,
		AFTER_ENTRY_PUSH = 11
	};

	if (offset < ENTRY_SIZE)
		return offset < AFTER_HEADER_PUSH ? 1 : 2;
	return offset % ENTRY_SIZE >= AFTER_ENTRY_PUSH;
}

const struct arch arch_x86 = {
	.name = "x86",
	.elf_machine = EM_X86_64,
	.weight = { SAMPLE_WEIGHT_STRUCT, { "INSTR Latency", "Retire Latency" } },
	.register_names = { "AX",    "BX",    "CX",    "DX",	      "SI",    "DI",	"BP",
			    "SP",    "IP",    "FLAGS", "CS",	      "SS",    "DS",	"ES",
			    "FS",    "GS",    "R8",    "R9",	      "R10",   "R11",	"R12",
			    "R13",   "R14",   "R15",   [32] = "XMM0", "XMM0",  "XMM1",	"XMM1",
			    "XMM2",  "XMM2",  "XMM3",  "XMM3",	      "XMM4",  "XMM4",	"XMM5",
			    "XMM5",  "XMM6",  "XMM6",  "XMM7",	      "XMM7",  "XMM8",	"XMM8",
			    "XMM9",  "XMM9",  "XMM10", "XMM10",	      "XMM11", "XMM11", "XMM12",
			    "XMM12", "XMM13", "XMM13", "XMM14",	      "XMM14", "XMM15", "XMM15" },
	.plt = { .size_of_stub = size_of_stub,
		 .slot_of_stub = slot_of_stub,
		 .words_pushed = words_pushed },
	.relocations = { R_X86_64_32, R_X86_64_64 },
	.abi = &abi_64,
	.abi_32 = &abi_32,
};
