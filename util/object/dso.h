/*
 * A dso is anything that holds code: a binary, the kernel, a module, JIT code. It is read on first
 * use. The dso__ calls may come from any thread, and what they return lives as long as the store.
 *
 * An offset into a dso is a file offset, except for the kinds marked as absolute, whose offsets
 * are run-time addresses.
 */
#pragma once

#include <time.h>

#include "util/arch.h"
#include "util/base/build_id.h"
#include "util/base/error.h"
#include "util/base/notices.h"

enum dso_kind {
	DSO_NAMELESS, /* memory that has no symbols: the heap, a data mapping, a guest kernel */
	DSO_FILE,
	DSO_VDSO,
	DSO_JITDUMP,
	DSO_MODULE,   /* offsets count from the module's load address */
	DSO_KERNEL,   /* absolute */
	DSO_KSYMBOL,  /* absolute: one function that the kernel generated, such as a BPF program */
	DSO_PERF_MAP, /* absolute */
};

/* All that the recording says about a dso. Equal identities are one dso. Unknown parts are zero. */
struct dso_identity {
	enum dso_kind kind;
	const char *name; /* as script prints it: a path, "[vdso]", "[kernel.kallsyms]", "[ext4]" */
	struct build_id build_id;
	u32 device_major, device_minor;
	u64 inode, inode_generation;
	/* Module and ksymbol: the load address. Kernel: the run-time address of `anchor_symbol`. */
	u64 address;
	u64 size;		   /* ksymbol */
	const char *anchor_symbol; /* kernel: "_text" or "_stext"; may be NULL */
	bool is_32_bit;		   /* vdso: mapped by a 32-bit task */
	s32 pid; /* of the first process that mapped it; no part of what is equal */
};

struct dso {
	struct dso_identity identity;
	const char *short_name; /* report's name for it: the base name, "[ext4]", "[JIT] tid 12" */
	u32 index;		/* in order of creation */
	struct dso_content *content;
};

/* Where the user says that symbols are. The strings outlive the store. */
struct symbol_options {
	const char *symfs; /* "DIR" or "DIR,flat", as typed */
	const char *kallsyms, *vmlinux;
	const char *buildid_dir; /* NULL for ~/.debug */
	const char **debug_dirs; /* array */
	bool demangle, demangle_kernel;
};

/* What decides whether a file on this machine can be the recorded one. Any part may be unknown. */
struct recording_origin {
	const struct arch *arch;
	const char *hostname, *os_release;
	const char *directory;	 /* the folder that holds the recording, or that is the recording */
	struct timespec begun;	 /* when its file was created */
	struct timespec written; /* when the recording ended */
};

struct symbol {
	const char *name; /* demangled if wanted; may hold any bytes; one pointer a symbol */
	u64 start, end;	  /* offsets */
};

struct source_frame {
	const char *function; /* may be NULL */
	const char *file;     /* the full path; may be NULL */
	u32 line;
};

/* Why a dso has no symbols. */
enum dso_problem {
	DSO_USABLE,
	DSO_MISSING,
	DSO_CHANGED, /* the file at its path is not the recorded one */
	DSO_UNREADABLE,
	DSO_STRIPPED, /* usable, but with dynamic symbols at most */
};

struct dso_store;

/* Fails on an option that names something missing. The dso_store__ calls are the sequencer's. */
struct dso_store *dso_store__new(const struct symbol_options *options, struct error *error);
void dso_store__free(struct dso_store *store);
/* Once, before the first dso: a piped recording tells its origin only after it is opened. */
void dso_store__set_origin(struct dso_store *store, const struct recording_origin *origin);
/* Finds or adds, copying the strings. Touches no file. */
struct dso *dso_store__get(struct dso_store *store, const struct dso_identity *identity);
/* Adds hints about the kernel's symbols, if they were wanted and could not be had. */
void dso_store__explain(struct dso_store *store, struct notices *notices);

/* A hint that the dso will be asked about, for threads that would otherwise wait for another. */
void dso__expect(struct dso *dso);
bool dso__find_symbol(struct dso *dso, u64 offset, struct symbol *symbol);
/*
 * Appends to the array `*frames` the functions that are active at `offset`, innermost first: all
 * but the last are inlined. Appends nothing without debug information.
 */
void dso__source_frames(struct dso *dso, u64 offset, struct source_frame **frames);
/* The same without files and lines, which cost more to read than all the rest. */
void dso__inline_frames(struct dso *dso, u64 offset, struct source_frame **frames);
enum dso_problem dso__problem(struct dso *dso);
/* Whether the kernel's names come from a kallsyms table, in which an offset means nothing. */
bool dso__is_kallsyms(struct dso *dso);
/*
 * The recorded mapping of the kernel leaves out its .init code and its data. Returns the kernel of
 * `any`'s store if it has a symbol at such an address, else NULL.
 */
struct dso *dso__kernel_beyond_text(const struct dso *any, u64 address);
/* The recorded id, else that of the file if it is the recorded one. Reads no symbols. */
struct build_id dso__build_id(struct dso *dso);

/* A piece of JIT code that a jitdump says was at `address` from `time` on. */
struct jit_load {
	u64 time; /* on the recording's clock, unless dso__jit_loads() says otherwise */
	u64 address, size;
	u64 offset; /* into the dso, for dso__find_symbol() and the rest */
};

struct jit_loads {
	const struct jit_load *loads; /* by time, moves included */
	size_t count;
	bool in_cycles; /* the times are the architecture's counter, for TIME_CONV to convert */
};

struct jit_loads dso__jit_loads(struct dso *dso);

struct jit_line {
	u64 offset; /* into the function */
	const char *file;
	u32 line;
};

/* One function of a jitdump. The bytes are the dump's own. */
struct jit_code {
	u64 offset; /* of its start in the dso */
	u64 index;  /* the runtime's number for it */
	struct bytes code;
	struct bytes eh_frame, eh_frame_header; /* to follow the code, at a multiple of 8 */
	struct jit_line *lines;			/* array, for the caller to free */
};

/* The function that holds `offset`. */
bool dso__jit_code(struct dso *dso, u64 offset, struct jit_code *code);
