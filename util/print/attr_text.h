/* An event's attr in words. */
#pragma once

#include "util/format/env.h"
#include "util/format/evlist.h"

/* Whether the field says anything: type and config always do, the others unless they are zero. */
bool attr_text__is_shown(const struct attr *attr, const struct attr_field *field);
/* The value as perf evlist -v prints it. */
void attr_text__value(const struct evsel *evsel, const struct env *env,
		      const struct attr_field *field, struct text *out);
/* What a type or config stands for, unescaped. Appends nothing for other fields, or if unknown. */
void attr_text__label(const struct evsel *evsel, const struct env *env,
		      const struct attr_field *field, struct text *out);
/* The names of a mask's bits, and the unknown ones in hex. False if the field is no such mask. */
bool attr_text__bits(const struct attr_field *field, u64 mask, const char *separator,
		     struct text *out);
/* The bytes that a newer perf wrote past the known fields, in hex. False if they are all zero. */
bool attr_text__future(const struct attr *attr, struct text *out);
/* Every shown field, each as ", NAME" `equals` "VALUE"; `lead` replaces the first comma. */
void attr_text__all(const struct evsel *evsel, const struct env *env, char lead, const char *equals,
		    struct text *out);
