/* What a list option selects: "a,b", where an item file://PATH stands for that file's lines. */
#pragma once

#include "util/base/bytes_map.h"
#include "util/base/error.h"

struct number_range {
	s64 first, last;
};

struct selection {
	bool is_given;
	struct bytes_map names;
	struct number_range *numbers; /* array, sorted and apart */
};

/* All add to the selection. Names may hold commas inside brackets, as C++ symbols do. */
bool selection__add_names(struct selection *selection, const char *list, struct error *error);
/* Names that may also hold commas between slashes. */
bool selection__add_events(struct selection *selection, const char *list, struct error *error);
/* Numbers, and ranges such as 0-3. */
bool selection__add_numbers(struct selection *selection, const char *list, struct error *error);
void selection__release(struct selection *selection);

/* A selection that was not given has everything. */
bool selection__has_name(const struct selection *selection, const char *name);
bool selection__has_number(const struct selection *selection, s64 number);
