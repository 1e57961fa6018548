/* Records other than samples, as script's --show-*-events print them. */
#pragma once

#include "util/format/record.h"

/*
 * From "PERF_RECORD_" on, without the last newline. `place` names the address of a TEXT_POKE.
 * Returns false if it had nothing to say beyond the type.
 */
bool record_text__print(const struct record *record, struct bytes place, struct text *out);
