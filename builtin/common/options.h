/*
 * A command describes its options once, in a table that drives getopt_long(), its help text and
 * shell completion. Long options may be shortened, and a flag also has a --no- form.
 */
#pragma once

#include "builtin/builtin.h"
#include "util/base/error.h"

enum option_kind {
	OPTION_END,
	OPTION_HEADING,
	OPTION_FLAG,   /* bool */
	OPTION_STRING, /* const char * */
	OPTION_LIST,   /* array of const char *, one for each time that the option is given */
	OPTION_NUMBER, /* u64 */
	OPTION_CALLBACK,
};

struct option_spec {
	enum option_kind kind;
	char letter; /* 0 for none */
	const char *name;
	void *target;
	const char *argument; /* its name in the help; NULL for none, "[X]" if it is optional */
	const char *help;
	u64 least, most;
	/* `argument` is NULL if there is none. Failing is a usage error. */
	bool (*callback)(void *target, const char *argument, struct error *error);
};

#define OPTION_SPEC(kind_, type, letter_, name_, target_, argument_, help_) \
	.kind = (kind_), .letter = (letter_), .name = (name_),              \
	.target = 1 ? (target_) : (type *)0, .argument = (argument_), .help = (help_)

#define OPT_HEADING(text)                              \
	{                                              \
		.kind = OPTION_HEADING, .help = (text) \
	}
/* The help describes `name`. If that starts with "no-", giving it clears the target. */
#define OPT_FLAG(letter, name, target, help)                                     \
	{                                                                        \
		OPTION_SPEC(OPTION_FLAG, bool, letter, name, target, NULL, help) \
	}
#define OPT_STRING(letter, name, target, argument, help)                                       \
	{                                                                                      \
		OPTION_SPEC(OPTION_STRING, const char *, letter, name, target, argument, help) \
	}
#define OPT_LIST(letter, name, target, argument, help)                                        \
	{                                                                                     \
		OPTION_SPEC(OPTION_LIST, const char **, letter, name, target, argument, help) \
	}
#define OPT_NUMBER(letter, name, target, least_, most_, help)                     \
	{                                                                         \
		OPTION_SPEC(OPTION_NUMBER, u64, letter, name, target, "N", help), \
			.least = (least_), .most = (most_)                        \
	}
#define OPT_CALLBACK(letter, name, target, argument, function, help)                      \
	{                                                                                 \
		OPTION_SPEC(OPTION_CALLBACK, void, letter, name, target, argument, help), \
			.callback = (function)                                            \
	}
#define OPT_END                    \
	{                          \
		.kind = OPTION_END \
	}

/*
 * Exits after -h, --list-opts or a usage error. Returns the index in argv of the first argument
 * that is no option, which only a command with `arguments` may have.
 */
int options__parse(const struct command *command, const struct option_spec *specs, int argc,
		   char **argv);

/* Says what is wrong with the command line, and where the help is. Returns EXIT_USAGE. */
enum exit_status options__refuse(const struct command *command, const char *format, ...)
	PRINTF_LIKE(2);
