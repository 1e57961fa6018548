/* Text on its way to a file descriptor. */
#pragma once

#include "util/base/file.h"
#include "util/session/session.h"

struct stat_sink {
	struct text text;
	int fd;
	bool failed; /* text is dropped from then on */
	struct error *error;
};

static inline void stat_sink__flush(void *context)
{
	struct stat_sink *sink = context;

	if (!sink->failed && !file__write_all(sink->fd, sink->text.data, sink->text.length)) {
		error__format(sink->error, "cannot write the output: %m");
		sink->failed = true;
	}
	sink->text.length = 0;
}

static inline void stat_sink__flush_if_full(struct stat_sink *sink)
{
	if (unlikely(sink->text.length >= 128 * KIB))
		stat_sink__flush(sink);
}

/* Each round of a live pipe is shown as it comes. */
static inline void stat_sink__open(struct stat_sink *sink, struct session *session, int fd,
				   struct error *error)
{
	*sink = (struct stat_sink){ .fd = fd, .error = error };
	session->hooks = (struct input_hooks){ stat_sink__flush, sink };
}

/* False if anything has failed. */
static inline bool stat_sink__close(struct stat_sink *sink, struct session *session)
{
	stat_sink__flush(sink);
	text__release(&sink->text);
	session->hooks = (struct input_hooks){ 0 };
	return !error__is_set(sink->error);
}
