/* The records of one file or stream in the order written, with compressed ones unpacked. */
#pragma once

#include "util/session/framing.h"

struct reader {
	struct input *current; /* `unpacked` while a chunk lasts, else `plain` */
	struct input plain, unpacked;
	const struct framing *framing;
	u64 missing_bytes;   /* that the header promises but the file lacks */
	bool may_end_midway; /* a killed recorder's last record need not be whole */
	bool saw_compressed;
	bool chunks_lost; /* chunks continue one stream, so the later ones are useless */
	u64 damage_at_last_chunk;
	u64 turn_bytes; /* read in this turn, among a directory's files */
};

/* The caller then sets up `plain`. A reader must not move. */
void reader__init(struct reader *reader, const struct framing *framing, struct blocks *blocks,
		  const char *part);
/* The record lies in reader->current->block. False at the end, once. */
bool reader__next(struct reader *reader, struct record *record);
void reader__release(struct reader *reader);
