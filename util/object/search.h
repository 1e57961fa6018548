/* Where the files of a dso are, and whether they can be trusted to be the recorded ones. */
#pragma once

#include "util/object/dso.h"
#include "util/object/elf_file.h"

struct search {
	struct symbol_options options;
	struct recording_origin origin;
	char *root;   /* --symfs, or "" */
	bool is_flat; /* files lie right in the root, whatever their recorded folders */
	char *cache;  /* perf's build-id cache; may be NULL */
};

bool search__init(struct search *search, const struct symbol_options *options, struct error *error);
void search__release(struct search *search);

static inline bool search__has_symfs(const struct search *search)
{
	return search->options.symfs;
}

/* Both allocate. Where a recorded path is under --symfs. */
char *search__rooted(const struct search *search, const char *path);
/* A file in an id's folder of the build-id cache. NULL without a cache or an id. */
char *search__cached(const struct search *search, const struct build_id *id, const char *name);

/* Opens a file only if it has this id, which must not be empty. `path` may be NULL. */
struct elf_file *search__open_with_id(const char *path, const struct build_id *id);
/* Whether the id was read, as the recording ended, from a file that had replaced the mapped one. */
bool search__has_successors_id(const struct search *search, const struct dso_identity *identity);
/* The file that was mapped, or a copy. Says in `*problem` why there is none. */
struct elf_file *search__binary(const struct search *search, const struct dso_identity *identity,
				enum dso_problem *problem);
/* A separate file with DWARF, or at least a symbol table. `binary` may be NULL. */
struct elf_file *search__debug_file(const struct search *search, const char *recorded_path,
				    const struct build_id *id, const struct elf_file *binary);
/* The file into which dwz moved what several debug files share. */
struct elf_file *search__shared_debug_file(const struct search *search,
					   const struct elf_file *debug_file);
/* Opens a perf map or a jitdump. Returns -1 if there is none. */
int search__jit_file(const struct search *search, const struct dso_identity *identity,
		     struct stat *status);
