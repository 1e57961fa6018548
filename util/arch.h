/*
 * What differs between architectures. Every one is compiled on every host, and the recording
 * chooses. Each has one constant table in its folder under arch/.
 */
#pragma once

#include "util/base/types.h"

/* How an architecture's PMU reports the cost of a sample. */
struct arch_weight {
	u64 sample_bit; /* SAMPLE_WEIGHT, or SAMPLE_WEIGHT_STRUCT with its two latencies */
	const char *latency_titles[2];
};

/* What makes an ELF symbol differ from the function that it names. */
struct arch_symbols {
	const char *mapping_letters; /* "$x" and the like mark code or data, and name nothing */
	u8 mode_bits;		     /* of a function's address, such as the Thumb bit */
	bool has_descriptors;	     /* a function's symbol may point into .opd */
};

struct plt_stub {
	struct bytes code;
	u64 address;
	u64 got; /* the address of the binary's GOT */
	bool is_32_bit;
};

struct arch_plt {
	u8 header_size, entry_size; /* 0: as the section's header says */
	/* Where linkers differ: the size of the header or stub that begins `code`, or 0. Optional.
	 */
	size_t (*size_of_stub)(struct bytes code);
	/* The GOT slot that it jumps through, or 0. Without this, stubs follow their relocations.
	 */
	u64 (*slot_of_stub)(const struct plt_stub *stub);
	/* The words that a lazy PLT has pushed before the instruction at `offset`. Optional. */
	unsigned int (*words_pushed)(u64 offset);
};

/* The relocations in a kernel module's DWARF. Both are 0 if it needs others too. */
struct arch_relocations {
	u32 absolute_32, absolute_64;
};

/* Unwinding names a register by its bit in a sample's register mask. */
#define NO_REGISTER 64

/* `count` registers whose DWARF numbers and bits both run on from these. */
struct register_run {
	u8 dwarf_number, bit, count;
};

/* Where code that keeps a chain of frames has its caller's. Offsets count from the CFA. */
struct frame_chain {
	enum {
		CHAIN_NONE,
		CHAIN_RECORD,	       /* the CFA is at a fixed distance from the frame pointer */
		CHAIN_FLOATING_RECORD, /* the record may be anywhere in its frame */
		CHAIN_BACK_POINTER,    /* the stack pointer points at the CFA */
	} kind;
	s8 cfa_offset, frame_pointer_at, return_address_at;
};

/* A calling convention, as far as unwinding needs it. */
struct arch_abi {
	u8 word_size;
	u8 pc, stack_pointer, frame_pointer;
	u8 link;       /* NO_REGISTER where a call pushes its return address */
	u8 cfa_bias;   /* the CFA less the caller's stack pointer */
	u64 code_mask; /* the bits of a return address that are no signature or mode */
	struct frame_chain chain;
	struct register_run registers[20];
	/*
	 * For code without rules: the words above the return address, if the next instruction shows
	 * that the frame pointer is still or again the caller's. Else -1. Optional.
	 */
	int (*words_outside_frame)(struct bytes code);
	/* What the vdso's system call stub has pushed while the kernel runs, from the top. */
	u8 stub_save_count, stub_saves[3];
};

/* What is wrong with the user part of the chains that the kernel walks. */
enum chain_flaw {
	CHAIN_IS_SOUND,
	CHAIN_ADDS_LINK,  /* the link register is always the second entry, needed or not */
	CHAIN_OMITS_LINK, /* the caller is missing while only the link register holds it */
};

struct arch {
	const char *name;
	u16 elf_machine;
	struct arch_weight weight;
	const char *register_names[64]; /* by bit of a register mask; NULL if unknown */
	struct arch_symbols symbols;
	struct arch_plt plt;
	struct arch_relocations relocations;
	const struct arch_abi *abi, *abi_32; /* of 64-bit and of 32-bit tasks; may be NULL */
	enum chain_flaw chain_flaw;
};

/* Both give a generic table for what they do not know, never NULL. */
const struct arch *arch__by_elf_machine(u32 elf_machine);
/* From uname's machine string, such as "x86_64" or "ppc64le"; may be NULL. */
const struct arch *arch__by_machine_name(const char *name);
