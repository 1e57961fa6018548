/* What inject is asked to do. A zeroed struct with an output asks for a plain copy. */
#pragma once

#include "util/replay/filter.h"

enum build_id_mode {
	BUILD_IDS_AS_RECORDED,
	BUILD_IDS_LIST_HIT,
	BUILD_IDS_LIST_ALL,
	BUILD_IDS_IN_HIT_MAPPINGS, /* and the other mappings go */
	BUILD_IDS_IN_ALL_MAPPINGS,
};

enum byte_order {
	ORDER_AS_RECORDED,
	ORDER_LITTLE,
	ORDER_BIG
};

/* Changes that need nothing but the record at hand, so that any thread can make them. */
struct edit_options {
	u64 dropped_fields; /* sample_type bits */
	const char *weight_field;
	bool resynthesizes;
	bool converts_chains, allows_cut_stacks;
	enum byte_order byte_order;
	u64 attr_size; /* 0 for the recorded one */
};

struct rewrite_options {
	const char *output; /* "-" for standard output */
	struct filter_options filter;
	struct symbol_options symbols;
	struct edit_options edits;
	enum build_id_mode build_ids;
	struct selection known_build_ids; /* each is "ID PATH" */
	bool merges_sched_stat, weighs_off_cpu, resolves_jit;
	int compression_level; /* 0 for that of the input */
	bool decompresses;
	u64 threads; /* 0 for the CPUs available */
};

/* Splits an item of `known_build_ids`. The path points into it. */
bool known_build_id__parse(const char *item, struct recorded_build_id *known, struct error *error);
