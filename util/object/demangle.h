#pragma once

#include "util/base/arena.h"

/* A mangled name as its source spells it, in `arena`. Any other name is returned as it is. */
const char *demangle(const char *name, struct arena *arena);
