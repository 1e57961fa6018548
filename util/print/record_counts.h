/* report --stats: how many records of each type a recording has. */
#pragma once

#include "util/session/session.h"

/* Reads the session to its end. */
void record_counts__print(struct session *session, struct text *out);
