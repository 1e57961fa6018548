#include "util/object/search.h"

#include <errno.h>
#include <libdeflate.h>
#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "util/base/array.h"
#include "util/base/cursor.h"
#include "util/object/host.h"

#define SYSTEM_DEBUG_DIR "/usr/lib/debug"

static bool check_path(const char *option, const char *path, bool wants_folder, struct error *error)
{
	struct stat status;

	if (!path)
		return true;
	if (stat(path, &status) || access(path, wants_folder ? X_OK : R_OK))
		return error__set(error, "%s %s: %m", option, path);
	if (S_ISDIR(status.st_mode) != wants_folder)
		return error__set(error, "%s %s: %s", option, path,
				  strerror(wants_folder ? ENOTDIR : EISDIR));
	return true;
}

static bool cut_suffix(char *string, const char *suffix)
{
	size_t length = strlen(string), suffix_length = strlen(suffix);

	if (length < suffix_length || strcmp(string + length - suffix_length, suffix) != 0)
		return false;
	string[length - suffix_length] = '\0';
	return true;
}

bool search__init(struct search *search, const struct symbol_options *options, struct error *error)
{
	const char *home = options->symfs ? NULL : getenv("HOME");

	*search = (struct search){ .options = *options, .root = xstrdup(options->symfs ?: "") };
	search->is_flat =
		!cut_suffix(search->root, ",hierarchy") && cut_suffix(search->root, ",flat");
	if (options->buildid_dir)
		search->cache = xstrdup(options->buildid_dir);
	else if (options->symfs || home)
		search->cache = xasprintf("%s/.debug", home ?: search->root);
	array_for_each(folder, options->debug_dirs)
		if (!check_path("--debug-dir", *folder, true, error))
			return false;
	return check_path("--symfs", options->symfs ? search->root : NULL, true, error) &&
	       check_path("--kallsyms", options->kallsyms, false, error) &&
	       check_path("--vmlinux", options->vmlinux, false, error);
}

void search__release(struct search *search)
{
	free(search->root);
	free(search->cache);
}

char *search__rooted(const struct search *search, const char *path)
{
	if (search->is_flat)
		return xasprintf("%s/%s", search->root, basename(path));
	return xasprintf("%s%s%s", search->root, *search->root && *path != '/' ? "/" : "", path);
}

static char *path_by_id(const char *folder, const struct build_id *id, const char *suffix)
{
	char text[BUILD_ID_TEXT_SIZE];

	build_id__format(id, text);
	return xasprintf("%s/.build-id/%.2s/%s%s", folder, text, text + 2, suffix);
}

char *search__cached(const struct search *search, const struct build_id *id, const char *name)
{
	if (!search->cache || !id->size)
		return NULL;

	AUTO_FREE char *folder = path_by_id(search->cache, id, "");

	return xasprintf("%s/%s", folder, name);
}

struct elf_file *search__open_with_id(const char *path, const struct build_id *id)
{
	struct elf_file *file = path && id->size ? elf_file__open(path) : NULL;

	if (file && file->build_id.size && build_id__equal(&file->build_id, id))
		return file;
	elf_file__free(file);
	return NULL;
}

/* Lists of candidates are arrays of allocated paths. */
static void free_paths(char ***paths)
{
	array_for_each(path, *paths)
		free(*path);
	arrfree(*paths);
}

#define AUTO_PATHS __attribute__((cleanup(free_paths)))

/* The places that are named after a build id, or after a file in one of the user's folders. */
static void add_copies(const struct search *search, const struct build_id *id, const char *name,
		       const char *suffix, char ***paths)
{
	if (!id->size)
		return;

	AUTO_FREE char *system = xasprintf("%s" SYSTEM_DEBUG_DIR, search->root);
	char text[BUILD_ID_TEXT_SIZE];

	build_id__format(id, text);
	array_for_each(folder, search->options.debug_dirs) {
		arrput(*paths, path_by_id(*folder, id, suffix));
		arrput(*paths,
		       xasprintf("%s/%s/%s", *folder, text, *suffix ? "debuginfo" : "executable"));
		arrput(*paths, xasprintf("%s/%s%s", *folder, basename(name), suffix));
	}
	arrput(*paths, path_by_id(system, id, suffix));
	if (search->cache)
		arrput(*paths, search__cached(search, id, *suffix ? "debug" : "elf"));
}

static bool is_on_recorded_device(const struct dso_identity *identity, const struct stat *status)
{
	return major(status->st_dev) == identity->device_major &&
	       minor(status->st_dev) == identity->device_minor;
}

static bool is_same_inode(const struct dso_identity *identity, int fd, const struct stat *status)
{
	/* btrfs and overlayfs show a made-up device to stat(), and the real one to a recording. */
	bool is_same_device = !major(status->st_dev) || is_on_recorded_device(identity, status);
	union {
		long as_declared;
		u32 as_written;
	} generation = { 0 };

	if (!is_same_device || status->st_ino != identity->inode)
		return false;
	/* perf writes 0 when it does not know the generation, and perf inject --jit writes 1. */
	return identity->inode_generation <= 1 || ioctl(fd, FS_IOC_GETVERSION, &generation) ||
	       generation.as_written == (u32)identity->inode_generation;
}

static bool is_before(struct timespec a, struct timespec b)
{
	return (COMPARE(a.tv_sec, b.tv_sec) ?: COMPARE(a.tv_nsec, b.tv_nsec)) < 0;
}

/* A mapping has an id or an inode, so an identity with both has its id from the header. */
bool search__has_successors_id(const struct search *search, const struct dso_identity *identity)
{
	const struct recording_origin *origin = &search->origin;
	struct stat status;

	if (!identity->build_id.size || !identity->inode || !origin->begun.tv_sec ||
	    host__differs_from(origin))
		return false;

	int fd = file__open_regular(identity->name, &status);

	if (fd < 0)
		return false;

	bool is_successor = !is_before(status.st_ctim, origin->begun) &&
			    !is_before(origin->written, status.st_ctim) &&
			    is_on_recorded_device(identity, &status) &&
			    !is_same_inode(identity, fd, &status);

	close(fd);

	struct elf_file *with_that_id =
		is_successor ? search__open_with_id(identity->name, &identity->build_id) : NULL;

	is_successor = with_that_id;
	elf_file__free(with_that_id);
	return is_successor;
}

static bool is_recorded_file(const struct search *search, const struct dso_identity *identity,
			     const struct elf_file *file, int fd, const struct stat *status)
{
	const struct recording_origin *origin = &search->origin;

	if (identity->build_id.size)
		return file->build_id.size && build_id__equal(&file->build_id, &identity->build_id);
	if (search__has_symfs(search))
		return true;
	if (origin->written.tv_sec && status->st_mtime > origin->written.tv_sec)
		return false;
	return identity->inode ? is_same_inode(identity, fd, status) : !host__differs_from(origin);
}

/* Allocates. Where the process that mapped the file sees it; NULL unless that is still running. */
static char *path_in_process(const struct search *search, const struct dso_identity *identity)
{
	struct live_process process;

	if (search__has_symfs(search) || identity->name[0] != '/' ||
	    !host__find_process(&search->origin, identity->pid, &process))
		return NULL;
	if (identity->kind == DSO_PERF_MAP)
		return xasprintf("%s/tmp/perf-%d.map", process.root, process.own_pid);
	return xasprintf("%s%s", process.root, identity->name);
}

/* Takes the path. */
static struct elf_file *open_at_path(const struct search *search,
				     const struct dso_identity *identity, char *allocated_path,
				     enum dso_problem *problem)
{
	AUTO_FREE char *path = allocated_path;
	struct stat status;

	if (identity->build_id.size)
		cut_suffix(path, " (deleted)");

	int fd = file__open_regular(path, &status);

	if (fd < 0) {
		*problem = errno == ENOENT || errno == ENOTDIR ? DSO_MISSING : DSO_UNREADABLE;
		return NULL;
	}

	struct elf_file *file = elf_file__new(mapped__file(fd, &status), path);

	*problem = file ? DSO_USABLE : DSO_UNREADABLE;
	if (file && !is_recorded_file(search, identity, file, fd, &status)) {
		*problem = DSO_CHANGED;
		elf_file__free(file);
		file = NULL;
	}
	close(fd);
	return file;
}

/* In a container the path leads elsewhere, so only an id or an inode can vouch for the file. */
static struct elf_file *open_in_process(const struct search *search,
					const struct dso_identity *identity)
{
	char *path = identity->build_id.size || identity->inode ? path_in_process(search, identity)
								: NULL;
	enum dso_problem ignored;

	return path ? open_at_path(search, identity, path, &ignored) : NULL;
}

struct elf_file *search__binary(const struct search *search, const struct dso_identity *identity,
				enum dso_problem *problem)
{
	const struct build_id *id = &identity->build_id;
	struct elf_file *file = NULL;
	AUTO_PATHS char **paths = NULL;

	*problem = DSO_MISSING;
	if (identity->name[0] != '[')
		file = open_at_path(search, identity, search__rooted(search, identity->name),
				    problem);
	if (file)
		return file;
	add_copies(search, id, identity->name, "", &paths);
	if (search->cache && id->size) {
		arrput(paths, search__cached(search, id, "vdso"));
		arrput(paths, path_by_id(search->cache, id, "")); /* before perf 4.8 */
	}
	for (size_t i = 0; i < arrlenu(paths) && !file; i++)
		file = search__open_with_id(paths[i], id);
	file = file ?: open_in_process(search, identity);
	if (file)
		*problem = DSO_USABLE;
	return file;
}

/* What .gnu_debuglink says: a file's name and its checksum. */
struct debug_link {
	const char *name;
	u32 checksum;
};

static struct debug_link read_debug_link(const struct elf_file *binary)
{
	const struct elf_section *section =
		binary ? elf_file__section(binary, ".gnu_debuglink") : NULL;

	if (!section)
		return (struct debug_link){ 0 };

	struct cursor cursor = cursor__over(section->bytes, binary->swap);
	struct debug_link link = { .name = cursor__string(&cursor) };

	cursor__skip(&cursor, -(strlen(link.name) + 1) % sizeof(u32));
	link.checksum = cursor__u32(&cursor);
	return cursor.failed ? (struct debug_link){ 0 } : link;
}

static char *folder_of(const char *path)
{
	return xstrndup(path, basename(path) - path);
}

static void add_named_debug_files(const struct search *search, const char *path, const char *name,
				  char ***paths)
{
	AUTO_FREE char *folder = folder_of(path);
	const char *without_usr =
		strncmp(folder, "/usr/", strlen("/usr/")) ? folder : folder + strlen("/usr");
	const char *places[][2] = {
		{ folder, "" },
		{ folder, ".debug/" },
		{ SYSTEM_DEBUG_DIR, folder },
		{ SYSTEM_DEBUG_DIR, without_usr },
	};

	for (size_t i = 0; i < ARRAY_SIZE(places); i++) {
		AUTO_FREE char *place = xasprintf("%s%s%s", places[i][0], places[i][1], name);

		arrput(*paths, search__rooted(search, place));
	}
	array_for_each(debug_dir, search->options.debug_dirs)
		arrput(*paths, xasprintf("%s/%s", *debug_dir, name));
}

static struct elf_file *open_debug_file(const char *path, const struct build_id *id,
					struct debug_link link)
{
	if (id->size)
		return search__open_with_id(path, id);

	struct elf_file *file = elf_file__open(path);

	if (file && libdeflate_crc32(0, file->image.data, file->image.size) == link.checksum)
		return file;
	elf_file__free(file);
	return NULL;
}

struct elf_file *search__debug_file(const struct search *search, const char *recorded_path,
				    const struct build_id *id, const struct elf_file *binary)
{
	struct debug_link link = read_debug_link(binary);
	struct elf_file *best = NULL;
	AUTO_PATHS char **paths = NULL;

	add_copies(search, id, recorded_path, ".debug", &paths);
	if (link.name)
		add_named_debug_files(search, recorded_path, link.name, &paths);
	if (id->size && recorded_path[0] != '[') {
		AUTO_FREE char *suffixed = xasprintf("%s.debug", basename(recorded_path));

		add_named_debug_files(search, recorded_path, suffixed, &paths);
		add_named_debug_files(search, recorded_path, basename(recorded_path), &paths);
		add_copies(search, id, recorded_path, "", &paths);
	}
	array_for_each(path, paths) {
		if (binary && !strcmp(*path, binary->path))
			continue;

		struct elf_file *file = open_debug_file(*path, id, link);

		if (file && elf_file__has_dwarf(file)) {
			elf_file__free(best);
			return file;
		}
		if (file && !best && elf_file__section_of_type(file, SHT_SYMTAB))
			best = file;
		else
			elf_file__free(file);
	}
	return best;
}

struct elf_file *search__shared_debug_file(const struct search *search,
					   const struct elf_file *debug_file)
{
	const struct elf_section *link = elf_file__section(debug_file, ".gnu_debugaltlink");

	if (!link)
		return NULL;

	struct cursor cursor = cursor__over(link->bytes, false);
	const char *name = cursor__string(&cursor);
	struct build_id id = build_id__from(cursor__rest(&cursor));
	AUTO_FREE char *real_path = realpath(debug_file->path, NULL);
	AUTO_FREE char *folder = folder_of(real_path ?: debug_file->path);
	AUTO_PATHS char **paths = NULL;
	struct elf_file *file = NULL;

	arrput(paths,
	       *name == '/' ? search__rooted(search, name) : xasprintf("%s%s", folder, name));
	add_named_debug_files(search, folder, basename(name), &paths);
	add_copies(search, &id, name, ".debug", &paths);
	for (size_t i = 0; i < arrlenu(paths) && !file; i++)
		file = search__open_with_id(paths[i], &id);
	return file;
}

int search__jit_file(const struct search *search, const struct dso_identity *identity,
		     struct stat *status)
{
	const char *recorded_path = identity->name;
	char *in_process = path_in_process(search, identity);
	AUTO_PATHS char **paths = NULL;
	int fd = -1;

	if (in_process)
		arrput(paths, in_process);
	arrput(paths, search__rooted(search, recorded_path));
	if (search__has_symfs(search) && !host__differs_from(&search->origin))
		arrput(paths, xstrdup(recorded_path));
	if (search->origin.directory)
		arrput(paths,
		       xasprintf("%s/%s", search->origin.directory, basename(recorded_path)));
	for (size_t i = 0; i < arrlenu(paths) && fd < 0; i++)
		fd = file__open_regular(paths[i], status);
	return fd;
}
