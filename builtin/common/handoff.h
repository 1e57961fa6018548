/* Commands that only Linux perf has, such as record, go to the perf on PATH. */
#pragma once

#include "builtin/builtin.h"
#include "util/base/types.h"

/* Ends with NULL. */
extern const char *const perf_commands[];

/* argv[0] is the command's name. Returns only if there is no perf to run. */
enum exit_status handoff__run(char **argv);
