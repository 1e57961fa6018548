/* A set of CPUs: an array of their numbers, ascending. */
#pragma once

#include "util/base/array.h"
#include "util/base/cursor.h"

/* A counter that follows its task from CPU to CPU. */
#define ANY_CPU (-1)

/* Replaces `*cpus` with a map in any of perf's three encodings. False if it is malformed. */
bool cpu_map__read(s32 **cpus, struct cursor body);
/* Sorts, and drops repeats. */
void cpu_map__normalize(s32 *cpus);
/* The index of a CPU, or -1. */
ssize_t cpu_map__find(const s32 *cpus, s32 cpu);
