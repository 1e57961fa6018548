/* --byte-order: reverses the integers that synthesis does not reach. No size changes. */
#pragma once

#include "util/format/env.h"
#include "util/format/record.h"

/* `copy` is a copy of the record, which has no trailer. False for a type of unknown layout. */
bool byte_order__reverse_record(const struct record *record, u8 *copy);
/* `copy` is a copy of the feature. False for one of unknown layout. */
bool byte_order__reverse_feature(const struct env *env, unsigned int feature, u8 *copy);
/* Points the sample's payload and stack dump at reversed copies, which it makes in the texts. */
void byte_order__reverse_contents(struct sample *sample, const struct evsel *evsel, bool swap,
				  struct text *raw, struct text *stack);
