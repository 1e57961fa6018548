/* script -D: every record in file order, with its place and its fields. */
#pragma once

#include "util/session/session.h"

bool record_dump__run(struct session *session, int fd, struct error *error);
