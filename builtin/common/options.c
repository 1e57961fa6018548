#include "builtin/common/options.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <stdarg.h>
#include <stdio.h>

#include "builtin/common/messages.h"
#include "builtin/common/output.h"
#include "util/base/arena.h"
#include "util/base/array.h"

#define HELP_COLUMN 30

/* What getopt_long() returns for a long option: FIRST_SPEC + 2 * index, plus 1 for the opposite. */
enum {
	LIST_OPTIONS = 256,
	FIRST_SPEC
};

struct getopt_tables {
	struct text letters;
	struct option *words; /* array */
	struct arena names;
};

static bool is_negative(const char *name)
{
	return !strncmp(name, "no-", strlen("no-"));
}

static bool is_optional(const struct option_spec *spec)
{
	return spec->argument && spec->argument[0] == '[' && !strchr(spec->argument, ']')[1];
}

static void add_word(struct getopt_tables *tables, const char *name, int argument, int code)
{
	arrput(tables->words, ((struct option){ name, argument, NULL, code }));
}

static void build_tables(struct getopt_tables *tables, const struct option_spec *specs)
{
	text__char(&tables->letters, 'h');
	for (const struct option_spec *spec = specs; spec->kind; spec++) {
		int argument = is_optional(spec) ? optional_argument : spec->argument != NULL;
		int code = FIRST_SPEC + 2 * (spec - specs);

		if (spec->kind == OPTION_HEADING)
			continue;
		if (spec->letter) {
			text__char(&tables->letters, spec->letter);
			text__repeat(&tables->letters, ':', argument);
		}
		add_word(tables, spec->name, argument, code);
		if (spec->kind == OPTION_FLAG) {
			AUTO_FREE char *negated = xasprintf("no-%s", spec->name);
			const char *opposite =
				is_negative(spec->name) ? spec->name + strlen("no-") : negated;

			add_word(tables, arena__strdup(&tables->names, opposite), no_argument,
				 code + 1);
		}
	}
	add_word(tables, "help", no_argument, 'h');
	add_word(tables, "list-opts", no_argument, LIST_OPTIONS);
	add_word(tables, NULL, 0, 0);
}

static void put_option_help(struct text *out, const struct option_spec *spec)
{
	size_t start = out->length;

	if (spec->letter)
		text__printf(out, "  -%c, --%s", spec->letter, spec->name);
	else
		text__printf(out, "      --%s", spec->name);
	if (is_optional(spec))
		text__printf(out, "[=%s", spec->argument + 1);
	else if (spec->argument)
		text__printf(out, " %s", spec->argument);
	if (out->length - start + 2 > HELP_COLUMN) {
		text__char(out, '\n');
		start = out->length;
	}
	text__repeat(out, ' ', HELP_COLUMN - (out->length - start));
	text__printf(out, "%s\n", spec->help);
}

static void put_help(struct text *out, const struct command *command,
		     const struct option_spec *specs)
{
	text__printf(out, "usage: perfdig %s [OPTIONS]%s%s\n\n%c%s.\n", command->name,
		     command->arguments ? " " : "", command->arguments ?: "",
		     toupper(command->summary[0]), command->summary + 1);
	for (const struct option_spec *spec = specs; spec->kind; spec++) {
		if (spec == specs || spec->kind == OPTION_HEADING)
			text__char(out, '\n');
		if (spec->kind == OPTION_HEADING)
			text__printf(out, "%s:\n", spec->help);
		else
			put_option_help(out, spec);
	}
	text__printf(out, "\nThe manual has more: man perfdig-%s\n", command->name);
}

static bool parse_number(const struct option_spec *spec, const char *argument, struct error *error)
{
	char *end;

	errno = 0;

	u64 number = strtoull(argument, &end, 10);

	if (!isdigit((u8)argument[0]) || *end || errno || number < spec->least ||
	    number > spec->most)
		return error__set(error, "'%s' is not a number from %" PRIu64 " to %" PRIu64,
				  argument, spec->least, spec->most);
	*(u64 *)spec->target = number;
	return true;
}

static bool apply(const struct option_spec *spec, bool opposite, const char *argument,
		  struct error *error)
{
	/* getopt leaves the sign of -z=3 in the argument. */
	if (argument && is_optional(spec) && argument[0] == '=')
		argument++;
	switch (spec->kind) {
	case OPTION_FLAG:
		*(bool *)spec->target = opposite == is_negative(spec->name);
		return true;
	case OPTION_STRING:
		*(const char **)spec->target = argument ?: "";
		return true;
	case OPTION_LIST:
		arrput(*(const char ***)spec->target, argument);
		return true;
	case OPTION_NUMBER:
		return parse_number(spec, argument ?: "", error);
	default:
		return spec->callback(spec->target, argument, error);
	}
}

static enum exit_status point_to_help(const struct command *command)
{
	fprintf(stderr, "'perfdig help %s' lists the options that it supports.\n", command->name);
	return EXIT_USAGE;
}

enum exit_status options__refuse(const struct command *command, const char *format, ...)
{
	va_list arguments;
	struct error error;

	va_start(arguments, format);
	vsnprintf(error.message, sizeof(error.message), format, arguments);
	va_end(arguments);
	messages__fail(&error);
	return point_to_help(command);
}

/* Where a word can mean nothing else, it is the optional value of the option before it. */
static const char *take_value(const struct command *command, const struct option_spec *spec,
			      char **argv)
{
	if (optarg || !is_optional(spec) || command->arguments || !argv[optind] ||
	    *argv[optind] == '-')
		return optarg;
	return argv[optind++];
}

static void handle(const struct command *command, const struct option_spec *specs,
		   const struct getopt_tables *tables, int code, char **argv)
{
	const struct option_spec *spec = specs;
	struct text out = { 0 };
	struct error error = { 0 };

	if (code == '?') /* getopt has named the option */
		exit(point_to_help(command));
	if (code == 'h' || code == LIST_OPTIONS) {
		if (code == 'h')
			put_help(&out, command, specs);
		for (const struct option *word = tables->words;
		     code != 'h' && word->val != LIST_OPTIONS; word++)
			text__printf(&out, "--%s\n", word->name);
		exit(output__print(&out, &error) ? EXIT_COMPLETE : messages__fail(&error));
	}
	if (code >= FIRST_SPEC)
		spec += (code - FIRST_SPEC) / 2;
	else
		while (spec->letter != code)
			spec++;
	if (!apply(spec, code >= FIRST_SPEC && (code - FIRST_SPEC) % 2,
		   take_value(command, spec, argv), &error))
		exit(options__refuse(command, "--%s: %s", spec->name, error.message));
}

int options__parse(const struct command *command, const struct option_spec *specs, int argc,
		   char **argv)
{
	AUTO_FREE char *program = xasprintf("perfdig %s", command->name);
	struct getopt_tables tables = { 0 };
	char *name = argv[0];
	int code;

	build_tables(&tables, specs);
	argv[0] = program; /* for getopt's messages */
	while ((code = getopt_long(argc, argv, text__c_string(&tables.letters), tables.words,
				   NULL)) != -1)
		handle(command, specs, &tables, code, argv);
	argv[0] = name;
	text__release(&tables.letters);
	arrfree(tables.words);
	arena__release(&tables.names);
	if (optind < argc && !command->arguments)
		exit(options__refuse(command,
				     "unexpected argument '%s'; a recording is named with -i",
				     argv[optind]));
	return optind;
}
