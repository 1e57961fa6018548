#pragma once

#include "util/format/branch.h"

/* "COND", "CALL" and so on; "" if the hardware does not say. */
const char *branch__type_name(const struct branch *branch);
/* NULL if the hardware does not say. */
const char *branch__speculation_name(const struct branch *branch);
