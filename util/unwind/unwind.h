/* Walks a user stack from a sample's registers and stack dump.  */
#pragma once

#include "util/unwind/site.h"

/* The sampled task, as far as unwinding needs it. */
struct unwind_task {
	const struct arch *arch;
	bool swap;	     /* the registers and the dump are not in the host's byte order */
	bool is_32_bit;	     /* by the registers' ABI word */
	u64 register_mask;   /* the attr's sample_regs_user */
	const u8 *registers; /* a u64 for each bit of the mask; NULL if there are none */
	struct bytes stack;  /* the filled part of the dump, which starts at the stack pointer */
	bool stack_is_full;  /* the dump had no room for more */
	/* The site of a user address. */
	struct site *(*locate)(void *context, u64 address);
	void *context;
};

/* Why a walk ended. */
enum unwind_end {
	UNWIND_COMPLETE,      /* at the thread's entry point */
	UNWIND_FRAME_LIMIT,   /* at the caller's limit */
	UNWIND_DUMP_ENDED,    /* the stack was deeper than the dump */
	UNWIND_NO_BINARY,     /* the last frame's dso is missing or changed */
	UNWIND_NO_RULE,	      /* nothing says where the last frame's caller is */
	UNWIND_STRAYED,	      /* the last frame's rule leads out of all mapped code */
	UNWIND_NO_REGISTERS,  /* the recording lacks a register that was needed */
	UNWIND_STACK_MISSING, /* the kernel could not copy the stack, or it goes on elsewhere */
	UNWIND_ENDS
};

struct unwound_frame {
	u64 address;
	struct site *site; /* set by a walk: of the address, or of the call before it */
	bool is_return; /* follows a call; false for the sampled address and after a signal frame */
};

/* Appends to the array `*frames`, the sampled address first, `limit` frames at most. */
enum unwind_end unwind__walk(const struct unwind_task *task, size_t limit,
			     struct unwound_frame **frames);

/*
 * Corrects the user part of a chain that the kernel walked by frame pointers, in the array
 * `*frames`: powerpc's spare link-register entry goes, and arm64's skipped caller comes back.
 * Needed only where unwind__repairs_chains() says so.
 */
void unwind__repair_chain(const struct unwind_task *task, struct unwound_frame **frames);
bool unwind__repairs_chains(const struct arch *arch);

static inline const struct arch_abi *unwind_task__abi(const struct unwind_task *task)
{
	return task->is_32_bit ? task->arch->abi_32 : task->arch->abi;
}
