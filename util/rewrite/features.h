/* Which of the input's header features the output has. */
#pragma once

#include "util/rewrite/stage.h"

/* Fills in the writer's features and its compression. */
bool rewrite__carry_features(struct rewrite *rewrite);
