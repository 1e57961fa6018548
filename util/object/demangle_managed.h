/* The names of two runtimes that libiberty does not know. Both append, and return false for others.
 */
#pragma once

#include "util/base/text.h"

/* `camlList__map_42` is `List.map_42`. */
bool demangle_ocaml(const char *name, struct text *out);
/* A class, a method and its descriptor, as perf's JVMTI agent joins them: `La/B;f(I)V` is
 * `a.B.f(int)`. */
bool demangle_java(const char *name, struct text *out);
