#pragma once

#include "util/base/text.h"

/* Where a memory access was served from: the word in hex, and its parts in words. */
void data_src__print(u64 word, struct text *out);
