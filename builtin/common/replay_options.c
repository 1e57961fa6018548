#include "builtin/common/replay_options.h"

bool option__add_names(void *selection, const char *list, struct error *error)
{
	return selection__add_names(selection, list, error);
}

bool option__add_events(void *selection, const char *list, struct error *error)
{
	return selection__add_events(selection, list, error);
}

bool option__add_numbers(void *selection, const char *list, struct error *error)
{
	return selection__add_numbers(selection, list, error);
}

bool option__set_time(void *time, const char *ranges, struct error *error)
{
	struct time_range *parsed = NULL;
	bool ok = time_ranges__parse(ranges, NULL, &parsed, error);

	arrfree(parsed);
	*(const char **)time = ranges;
	return ok;
}

bool option__accept(void *unused __attribute__((unused)), const char *none __attribute__((unused)),
		    struct error *error __attribute__((unused)))
{
	return true;
}
