/* What perfdig says on stderr. Messages quote names from recordings, so they are escaped here. */
#pragma once

#include "builtin/builtin.h"
#include "util/base/error.h"
#include "util/base/notices.h"

/* Returns EXIT_FAILED. */
enum exit_status messages__fail(const struct error *error);
/* Prints and empties the list. */
void messages__warn(struct notices *notices);
/* A line that reports neither a fault nor a doubt. */
void messages__inform(const char *format, ...) PRINTF_LIKE(1);
