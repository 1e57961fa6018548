#pragma once

#include "util/session/session.h"

/* Prints a stat recording as perf script does: a line for each counter in each round. */
bool stat_script__run(struct session *session, int fd, struct error *error);
