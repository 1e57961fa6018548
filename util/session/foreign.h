/* Says what a file is, when it is not a recording, and what to do with it. */
#pragma once

#include "util/base/error.h"

#define FOREIGN_SAMPLE_SIZE 512

/* `start` is the file's first FOREIGN_SAMPLE_SIZE bytes or more, if it has them. Returns false. */
bool foreign__explain(struct bytes start, struct error *error);
