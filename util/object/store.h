/* What the store and its dsos hold, for this folder alone. */
#pragma once

#include "util/object/binary.h"
#include "util/object/jitdump.h"
#include "util/object/kallsyms.h"
#include "util/object/once.h"
#include "util/object/perf_map.h"

struct dso_store {
	struct search search;
	struct bytes_map dsos; /* by identity */
	struct arena arena;
	_Atomic(struct dso *) kernel; /* the first one */

	pthread_mutex_t lock;
	struct bytes_map binaries; /* by recorded and actual path */
	struct dso *
		*expected; /* array: the files that have been hit, and that nobody has read ahead */

	pthread_mutex_t kallsyms_lock;
	struct bytes_map kallsyms_by_path; /* NULL for a file that cannot be read */
	atomic_bool met_masked_kallsyms, lacks_kernel_symbols;
};

/* A dso has at most one of the sources. */
struct dso_content {
	struct dso_store *store;
	atomic_bool is_expected;
	struct once opened;
	enum dso_problem problem;
	u64 slide; /* kernel and module: an offset, less the address that the source has for it */

	struct binary *binary;
	bool shares_binary;	       /* it is the store's */
	struct symbol_table *kallsyms; /* the store's */
	struct perf_map *perf_map;
	struct jitdump *jitdump;
	struct mapped jitdump_file;
};

/* These choose the source, and set `problem` if there is none. */
void kernel__open(struct dso *dso);
void module__open(struct dso *dso);
