#include "util/object/demangle.h"

#include <ctype.h>
#include <setjmp.h>

/* Keeps out libiberty.h, whose allocators have the names of ours. */
#define LIBIBERTY_H
#include <libiberty/demangle.h>

#include "util/object/demangle_managed.h"

#define MAX_MANGLED_LENGTH (16 * KIB)
/* Back references let a short name stand for an exponentially long one. */
#define MAX_DEMANGLED_LENGTH (256 * KIB)

typedef int demangler_fn(const char *name, int options, demangle_callbackref emit, void *context);

struct output {
	struct text *text;
	jmp_buf too_long;
};

static void emit(const char *piece, size_t length, void *context)
{
	struct output *output = context;

	if (output->text->length + length > MAX_DEMANGLED_LENGTH)
		longjmp(output->too_long, 1);
	text__append(output->text, piece, length);
}

static bool run(demangler_fn *demangler, const char *name, struct text *text)
{
	struct output output = { .text = text };

	text->length = 0;
	if (setjmp(output.too_long))
		return false;
	return demangler(name, DMGL_PARAMS, emit, &output);
}

/* Where a Rust name ends and a suffix such as ".cold" may begin; NULL for other languages. */
static const char *end_of_rust_name(const char *name)
{
	enum {
		HASH_DIGITS = 16
	};

	if (name[1] == 'R')
		return strchrnul(name, '.');
	for (const char *at = name; (at = strstr(at, "17h"));) {
		at += strlen("17h");
		if (strspn(at, "0123456789abcdef") == HASH_DIGITS && at[HASH_DIGITS] == 'E')
			return at + HASH_DIGITS + 1;
	}
	return NULL;
}

/*
 * libiberty counts up to the number of lifetimes that "FG" or "DG" binds, however large, and even
 * where it prints nothing. The same letters are harmless in an identifier or a hash, and only
 * there can they be replaced without spoiling the name.
 */
static bool binds_too_many_lifetimes(const char *name, struct text *scratch)
{
	AUTO_FREE char *defused = xstrdup(name);

	for (char *at = defused + 1; (at = strchr(at, 'G')); at++)
		if (strchr("FD", at[-1]) && isalnum((u8)at[1]) && isalnum((u8)at[2]))
			*at = 'H';
	return strcmp(name, defused) != 0 && !run(rust_demangle_callback, defused, scratch);
}

static bool demangle_rust(const char *name, struct text *text)
{
	const char *suffix = end_of_rust_name(name);

	if (!suffix || (*suffix && *suffix != '.'))
		return false;

	AUTO_FREE char *bare = xstrndup(name, suffix - name);
	const char *link_time_tag = strstr(suffix, ".llvm.");

	if (binds_too_many_lifetimes(bare, text) || !run(rust_demangle_callback, bare, text))
		return false;
	text__append(text, suffix,
		     link_time_tag ? (size_t)(link_time_tag - suffix) : strlen(suffix));
	return true;
}

static bool demangle_any(const char *name, struct text *text)
{
	if (name[0] == '_')
		return demangle_rust(name, text) || run(cplus_demangle_v3_callback, name, text);
	return name[0] == 'L' ? demangle_java(name, text) : demangle_ocaml(name, text);
}

const char *demangle(const char *name, struct arena *arena)
{
	AUTO_TEXT struct text text = { 0 };

	if (strlen(name) > MAX_MANGLED_LENGTH || !demangle_any(name, &text) || !text.length)
		return name;
	return arena__string(arena, text.data, text.length);
}
