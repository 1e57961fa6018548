/* Where a command writes. A file appears under its name only once it is complete. */
#pragma once

#include <sys/stat.h>

#include "util/base/error.h"

struct output_file {
	const char *name; /* for messages */
	int fd;
	bool is_file;	     /* else a stream: standard output, a pipe or a device */
	bool replaces_input; /* the destination is the file that is being read */
	char *path;	     /* of a file, with symbolic links followed */
	char *temporary;     /* the name that the file has meanwhile, if it has one */
};

/*
 * "-" is standard output. `input`, if not NULL, limits who may read the file. Release the target
 * either way.
 */
bool output_file__open(struct output_file *target, const char *path, const struct stat *input,
		       struct error *error);
/* Empties the file at `path`, and treats it as a stream. */
bool output_file__open_in_place(struct output_file *target, const char *path, struct error *error);
/* Puts a file in the destination's place, and blocks signals: nothing can spoil the run now. */
bool output_file__publish(struct output_file *target, struct error *error);
/* Leaves nothing of a file that was not published. */
void output_file__release(struct output_file *target);
