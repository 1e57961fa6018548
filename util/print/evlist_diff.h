/* How the events of two recordings differ. */
#pragma once

#include "util/session/session.h"

/*
 * Pairs events by name, and then those left over in order. For each pair that differs, appends a
 * heading and a "- " and a "+ " line for each field: ours, then theirs. Masks show only the bits
 * that differ.
 */
void evlist_diff__print(const struct session *ours, const struct session *theirs, struct text *out);
