/*
 * Writes a recording: in the file format if the target is a file, else in the pipe format. Build
 * ids and added events come as records, and go where the format keeps them.
 */
#pragma once

#include <sys/uio.h>

#include "util/base/output_file.h"
#include "util/session/writer_header.h"
#include "util/session/writer_parcel.h"

struct writer {
	struct output_file target;
	/* Fill it before the start. A file takes events and features until the finish. */
	struct description description;
	int compression_level; /* of the parcels; 0 for none */

	struct file_header header;
	size_t events_at_start;
	u64 offset;
	struct iovec *parts; /* array */
	struct text build_ids, aux_index;
	bool has_aux;
};

/* Release the writer either way. */
bool writer__open(struct writer *writer, const char *path, const struct stat *input,
		  struct error *error);
bool writer__start(struct writer *writer, struct notices *notices, struct error *error);
/* In order, on any thread. */
bool writer__put(struct writer *writer, const struct parcel *parcel, struct error *error);
/* Completes a file, and puts it in place. */
bool writer__finish(struct writer *writer, struct error *error);
void writer__release(struct writer *writer);
