/* What a recording says about itself, laid out for a file or for a pipe. */
#pragma once

#include "util/base/notices.h"
#include "util/format/env.h"
#include "util/format/header.h"
#include "util/format/record.h"

struct description {
	bool swap;
	const struct evsel **evsels; /* array */
	bool lacks_names;	     /* those of the events are not to be written */
	/* In the output's byte order; data is NULL for an absent one. */
	struct bytes features[FEATURE_BITS];
	struct arena arena;
};

/* Keeps a copy. */
void description__set_feature(struct description *description, unsigned int feature,
			      struct bytes bytes);
void description__set_string(struct description *description, unsigned int feature,
			     const char *string);
/* Sets EVENT_DESC from the events as they are now. */
void description__name_events(struct description *description);
void description__release(struct description *description);

/* Appends the events' ids and attrs, for `offset` in the file, and says in `header` where. */
void description__put_file_events(const struct description *description, u64 offset,
				  struct file_header *header, struct text *out);
/* Appends the feature table and the features, for `offset`, and lists them in `header`. */
void description__put_file_features(const struct description *description, u64 offset,
				    struct file_header *header, struct text *out);
void file_header__put(const struct file_header *header, struct text *out);

/* Appends a pipe's header and leading records. A feature too large for a record is left out. */
bool description__put_pipe_start(const struct description *description, struct text *out,
				 struct notices *notices, struct error *error);
bool evsel__put_attr_record(const struct evsel *evsel, bool swap, struct text *out,
			    struct error *error);

/* Appends a HEADER_BUILD_ID record, which is an entry of the BUILD_ID feature too. */
void recorded_build_id__put(const struct recorded_build_id *recorded, bool swap, struct text *out);
