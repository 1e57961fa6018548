/* Fills a session's events and features: from a file's sections, or from a pipe's records. */
#pragma once

#include "util/session/session.h"

/* Reads a file's attrs and features, and sets `*data` to the bytes that hold its records. */
bool metadata__read_file(struct session *session, struct bytes *data, u64 *missing_bytes,
			 struct error *error);
/* Applies the header records that lead the input, without taking them from it. */
void metadata__read_preamble(struct session *session, struct input *input);
/* Names and groups the events, and chooses the architecture. */
bool metadata__complete(struct session *session, struct error *error);
/* Applies a header record that comes later: it may add, but changes nothing that is in use. */
void metadata__apply_late(struct session *session, const struct record *record, u64 offset);
