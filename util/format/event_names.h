/* What an attr's type and config are called. */
#pragma once

#include "util/format/attr.h"
#include "util/format/env.h"

/* The name that perf list gives the event, for recordings that do not store one. */
void attr__default_name(const struct attr *attr, const struct env *env, struct text *out);

/* The kernel's constant, or the recording machine's PMU. NULL if unknown. */
const char *attr__type_label(const struct attr *attr, const struct env *env);
/* The kernel's constants, such as PERF_COUNT_SW_CPU_CLOCK. Appends nothing if unknown. */
void attr__config_label(const struct attr *attr, const struct env *env, struct text *out);
