/* Opens what the user named as the input: a file, a directory, a pipe or standard input. */
#pragma once

#include <sys/stat.h>

#include "util/format/header.h"

/* One of the data.N files that `perf record --threads` writes. */
struct source_part {
	char *name;
	struct bytes bytes;
};

struct source {
	struct file_header header;
	struct bytes file; /* all of it, mapped; empty for a stream */
	int stream;	   /* a pipe-mode recording that cannot be mapped, past its header; or -1 */
	struct source_part *parts; /* array */
	bool is_directory;
	char *directory;    /* the recording, or the folder that holds it */
	struct stat status; /* of the file, or of the directory's `data` */
};

/*
 * "-" is standard input. A file-mode recording has its event names at the end, so one that comes
 * through a pipe is first copied to a nameless temporary file. Release the source either way.
 */
bool source__open(struct source *source, const char *path, struct error *error);
void source__release(struct source *source);

/* Whether `file` is the recording at `path`, or one of the files of a directory recording. */
bool source__includes(const char *path, const struct stat *file);
