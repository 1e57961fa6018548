#include "util/object/store.h"

struct dso_store *dso_store__new(const struct symbol_options *options, struct error *error)
{
	struct dso_store *store = xcalloc(1, sizeof(*store));

	elf_version(EV_CURRENT);
	if (search__init(&store->search, options, error))
		return store;
	dso_store__free(store);
	return NULL;
}

static void release_content(struct dso_content *content)
{
	if (!content->shares_binary)
		binary__free(content->binary);
	perf_map__free(content->perf_map);
	jitdump__free(content->jitdump);
	mapped__release(&content->jitdump_file);
}

void dso_store__free(struct dso_store *store)
{
	if (!store)
		return;
	array_for_each(entry, store->dsos.entries)
		release_content(((struct dso *)(*entry)->value)->content);
	array_for_each(entry, store->kallsyms_by_path.entries)
		kallsyms__free((*entry)->value);
	bytes_map__release(&store->kallsyms_by_path);
	array_for_each(entry, store->binaries.entries)
		binary__free((*entry)->value);
	bytes_map__release(&store->binaries);
	arrfree(store->expected);
	bytes_map__release(&store->dsos);
	arena__release(&store->arena);
	search__release(&store->search);
	free(store);
}

static const char *keep(struct dso_store *store, const char *string)
{
	return string ? arena__strdup(&store->arena, string) : NULL;
}

void dso_store__set_origin(struct dso_store *store, const struct recording_origin *origin)
{
	store->search.origin = (struct recording_origin){
		.arch = origin->arch,
		.hostname = keep(store, origin->hostname),
		.os_release = keep(store, origin->os_release),
		.directory = keep(store, origin->directory),
		.begun = origin->begun,
		.written = origin->written,
	};
}

/* "/lib/modules/6.1/snd-pcm.ko.xz" is "[snd_pcm]", as kallsyms tags it. */
static void name_module(struct text *name, const char *file)
{
	const char *end = strstr(file, ".ko");

	if (!end || *file == '[') {
		text__string(name, file);
		return;
	}
	text__char(name, '[');
	for (; file < end; file++)
		text__char(name, *file == '-' ? '_' : *file);
	text__char(name, ']');
}

static const char *short_name(struct dso_store *store, const struct dso_identity *identity)
{
	const char *file = basename(identity->name);
	AUTO_TEXT struct text name = { 0 };

	if (identity->kind == DSO_KERNEL && strstr(identity->name, "vmlinux"))
		return "[kernel.vmlinux]";
	if (identity->kind == DSO_MODULE)
		name_module(&name, file);
	else if (identity->kind == DSO_PERF_MAP && !strncmp(file, "perf-", strlen("perf-")))
		text__printf(&name, "[JIT] tid %ld", strtol(file + strlen("perf-"), NULL, 10));
	else
		return *file ? file : identity->name;
	return keep(store, text__c_string(&name));
}

static void write_key(struct text *key, const struct dso_identity *identity)
{
	const u64 numbers[] = {
		identity->kind,	 identity->device_major,     identity->device_minor,
		identity->inode, identity->inode_generation, identity->address,
		identity->size,	 identity->is_32_bit,
	};

	text__append(key, numbers, sizeof(numbers));
	text__append(key, identity->build_id.bytes, sizeof(identity->build_id.bytes));
	text__append(key, identity->name, strlen(identity->name) + 1);
	text__string(key, identity->anchor_symbol ?: "");
}

struct dso *dso_store__get(struct dso_store *store, const struct dso_identity *identity)
{
	AUTO_TEXT struct text key = { 0 };

	write_key(&key, identity);

	struct bytes_map_entry *entry = bytes_map__intern(&store->dsos, key.data, key.length);

	if (entry->value)
		return entry->value;

	struct dso *dso = entry->value = arena__alloc(&store->arena, sizeof(*dso));

	dso->identity = *identity;
	dso->identity.name = keep(store, identity->name);
	dso->identity.anchor_symbol = keep(store, identity->anchor_symbol);
	dso->short_name = short_name(store, &dso->identity);
	dso->index = entry->index;
	dso->content = arena__zalloc(&store->arena, sizeof(*dso->content));
	dso->content->store = store;
	if (identity->kind == DSO_KERNEL && !store->kernel)
		store->kernel = dso;
	return dso;
}

void dso_store__explain(struct dso_store *store, struct notices *notices)
{
	const struct symbol_options *options = &store->search.options;
	const char *cause =
		"no symbol table here is known to be the recorded kernel's; pass a copy of that machine's /proc/kallsyms with --kallsyms, or its vmlinux with -k";

	if (!store->lacks_kernel_symbols)
		return;
	if (store->met_masked_kallsyms)
		cause = "the addresses in kallsyms are hidden; read it as root, or with kernel.kptr_restrict=0 and kernel.perf_event_paranoid=1";
	else if (options->kallsyms)
		cause = "the file given with --kallsyms is not this kernel's symbol table";
	else if (options->vmlinux)
		cause = "the file given with -k is not the recorded kernel, or has no symbols";
	else if (options->symfs)
		cause = "--symfs turns this machine's kernel symbols off; add --kallsyms FILE (/proc/kallsyms, if it was recorded here)";
	notices__add(notices, "kernel functions are unnamed: %s", cause);
}
