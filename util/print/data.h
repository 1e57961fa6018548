/* Prints a recording's samples as JSON Lines or CSV. Documentation/json.md has the keys. */
#pragma once

#include "util/print/script.h"

bool data__run(struct replay *replay, const struct script_options *options, bool is_csv, int fd,
	       struct error *error);
