/* Chooses where the kernel's and its modules' symbols come from. */
#include <fcntl.h>
#include <unistd.h>

#include "util/object/host.h"
#include "util/object/module_file.h"
#include "util/object/store.h"

/* A module's first function follows its load address, after at most some stubs. */
#define MAX_MODULE_CODE_GAP (16 * KIB)

/* In the order of use: a saved table costs a tenth of what the running kernel's does. */
enum kallsyms_source {
	FROM_OPTION,
	FROM_RECORDING,
	FROM_CACHE,
	FROM_HOST,
	KALLSYMS_SOURCES
};

static struct kallsyms *read_kallsyms(struct dso_store *store, const char *path, bool is_users)
{
	pthread_mutex_lock(&store->kallsyms_lock);

	struct bytes_map_entry *entry =
		bytes_map__find(&store->kallsyms_by_path, path, strlen(path));

	if (!entry) {
		struct stat status;
		/* The user may name a pipe. */
		int fd = is_users ? open(path, O_RDONLY | O_CLOEXEC)
				  : file__open_regular(path, &status);

		entry = bytes_map__intern(&store->kallsyms_by_path, path, strlen(path));
		if (fd >= 0) {
			entry->value = kallsyms__read(fd, store->search.options.demangle_kernel);
			close(fd);
		}
	}
	pthread_mutex_unlock(&store->kallsyms_lock);
	return entry->value;
}

/* Allocates. NULL if that source cannot be the recorded kernel's. */
static char *kallsyms_path(const struct search *search, const struct build_id *id,
			   enum kallsyms_source source)
{
	if (search->options.kallsyms)
		return source == FROM_OPTION ? xstrdup(search->options.kallsyms) : NULL;
	if (source == FROM_RECORDING && search->origin.directory)
		return xasprintf("%s/kcore_dir/kallsyms", search->origin.directory);
	if (source == FROM_CACHE)
		return search__cached(search, id, "kallsyms");
	if (source == FROM_HOST && !search__has_symfs(search) &&
	    host__runs_kernel(&search->origin, id))
		return xstrdup(RUNNING_KALLSYMS);
	return NULL;
}

static struct kallsyms *find_kallsyms(struct dso_store *store, const struct build_id *id,
				      enum kallsyms_source source)
{
	AUTO_FREE char *path = kallsyms_path(&store->search, id, source);
	struct kallsyms *kallsyms = path ? read_kallsyms(store, path, source == FROM_OPTION) : NULL;

	if (kallsyms && kallsyms->is_masked)
		store->met_masked_kallsyms = true;
	return kallsyms && arrlenu(kallsyms->kernel.entries) ? kallsyms : NULL;
}

static bool has_anchor(const struct dso_identity *kernel)
{
	return kernel->anchor_symbol && kernel->address;
}

/* The kernel moves at each boot, so a table from another needs the anchor and a build id. */
static bool use_kallsyms(struct dso_content *content, const struct dso_identity *kernel,
			 enum kallsyms_source source)
{

	if (!has_anchor(kernel) &&
	    (source == FROM_CACHE ||
	     (source == FROM_HOST && !host__booted_before(&content->store->search.origin))))
		return false;

	struct kallsyms *kallsyms = find_kallsyms(content->store, &kernel->build_id, source);

	if (!kallsyms)
		return false;

	u64 anchor = has_anchor(kernel)
			     ? symbol_table__address_of(&kallsyms->kernel, kernel->anchor_symbol)
			     : 0;
	u64 slide = anchor ? kernel->address - anchor : 0;

	if (has_anchor(kernel) && !anchor && source != FROM_OPTION)
		return false;
	if (slide && source != FROM_OPTION && (source == FROM_RECORDING || !kernel->build_id.size))
		return false;
	content->kallsyms = &kallsyms->kernel;
	content->slide = slide;
	return true;
}

/* Takes the file. */
static bool use_vmlinux(struct dso *dso, struct elf_file *file)
{
	const struct dso_identity *kernel = &dso->identity;
	const struct search *search = &dso->content->store->search;

	if (!file)
		return false;

	struct binary *binary = binary__new(search, kernel->name, &file->build_id, file,
					    search->options.demangle_kernel);
	u64 anchor = has_anchor(kernel) ? binary__address_of(binary, kernel->anchor_symbol) : 0;

	if (binary__is_stripped(binary) || (has_anchor(kernel) && !anchor)) {
		binary__free(binary);
		return false;
	}
	dso->content->binary = binary;
	dso->content->slide = anchor ? kernel->address - anchor : 0;
	return true;
}

static struct elf_file *open_given_vmlinux(const char *path, const struct build_id *id)
{
	return id->size ? search__open_with_id(path, id) : elf_file__open(path);
}

static struct elf_file *find_vmlinux(const struct search *search, const struct dso_identity *kernel)
{
	static const char *const places[][2] = {
		{ "/usr/lib/debug/boot/vmlinux-", "" },
		{ "/usr/lib/debug/lib/modules/", "/vmlinux" },
		{ "/lib/modules/", "/build/vmlinux" },
		{ "/boot/vmlinux-", "" },
	};
	const struct build_id *id = &kernel->build_id;

	if (!id->size || !has_anchor(kernel))
		return NULL;

	struct elf_file *file = search__debug_file(search, "vmlinux", id, NULL);

	for (size_t i = 0; i < ARRAY_SIZE(places) && !file && search->origin.os_release; i++) {
		AUTO_FREE char *place =
			xasprintf("%s%s%s", places[i][0], search->origin.os_release, places[i][1]);
		AUTO_FREE char *path = search__rooted(search, place);

		file = search__open_with_id(path, id);
	}
	return file;
}

static bool choose_kernel_source(struct dso *dso)
{
	const struct search *search = &dso->content->store->search;
	struct dso_identity kernel = dso->identity;

	if (search->options.kallsyms)
		return use_kallsyms(dso->content, &kernel, FROM_OPTION);
	if (search->options.vmlinux)
		return use_vmlinux(dso,
				   open_given_vmlinux(search->options.vmlinux, &kernel.build_id));
	if (!kernel.build_id.size && has_anchor(&kernel) && !search__has_symfs(search))
		kernel.build_id = host__id_of_kernel(&search->origin, &kernel);
	/* Only a vmlinux has inline frames and lines. */
	if (use_vmlinux(dso, find_vmlinux(search, &kernel)))
		return true;
	for (enum kallsyms_source source = FROM_RECORDING; source < KALLSYMS_SOURCES; source++)
		if (use_kallsyms(dso->content, &kernel, source))
			return true;
	return false;
}

void kernel__open(struct dso *dso)
{
	if (choose_kernel_source(dso))
		return;
	dso->content->problem = DSO_MISSING;
	dso->content->store->lacks_kernel_symbols = true;
}

/* A table knows a module only as it was loaded then, so the addresses must agree. */
static bool use_module_tags(struct dso *dso, enum kallsyms_source source)
{
	struct dso_content *content = dso->content;
	const struct dso *kernel = content->store->kernel;
	struct build_id kernel_id = kernel ? kernel->identity.build_id : (struct build_id){ 0 };
	struct kallsyms *kallsyms = find_kallsyms(content->store, &kernel_id, source);
	struct kallsyms_module *module =
		kallsyms ? kallsyms__module(kallsyms, dso->short_name) : NULL;

	if (!module)
		return false;

	/* A module's .init code, which a table may still list, can lie below the rest. */
	struct symbol first;
	u64 address = dso->identity.address;

	if (module->code_start - address >= MAX_MODULE_CODE_GAP &&
	    !(symbol_table__find(&module->symbols, address, &first) && first.start == address))
		return false;
	content->kallsyms = &module->symbols;
	content->slide = -address;
	return true;
}

static bool use_module_file(struct dso *dso)
{
	const struct dso_identity *module = &dso->identity;
	struct dso_content *content = dso->content;
	const struct search *search = &content->store->search;

	content->binary = binary__new(search, module->name, &module->build_id,
				      search__binary(search, module, &content->problem),
				      search->options.demangle_kernel);
	content->slide = -MODULE_BASE;
	return content->binary;
}

void module__open(struct dso *dso)
{
	bool found = false;

	/* A build id is better proof than an address, at which a rebuilt module may load again. */
	if (dso->identity.build_id.size && use_module_file(dso)) {
		if (!binary__is_stripped(dso->content->binary)) {
			dso->content->problem = DSO_USABLE;
			return;
		}
		binary__free(dso->content->binary);
		dso->content->binary = NULL;
	}
	for (enum kallsyms_source source = 0; source < KALLSYMS_SOURCES && !found; source++)
		found = use_module_tags(dso, source);
	if (found || use_module_file(dso))
		dso->content->problem = DSO_USABLE;
}
