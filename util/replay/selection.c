#include "util/replay/selection.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "util/base/array.h"
#include "util/base/file.h"

#define FILE_PREFIX "file://"
#define MAX_LIST_FILE (256 * MIB)

typedef bool add_item_fn(struct selection *selection, const char *item, struct error *error);

static bool add_name(struct selection *selection, const char *item,
		     struct error *error __attribute__((unused)))
{
	bytes_map__intern(&selection->names, item, strlen(item));
	return true;
}

static bool add_number(struct selection *selection, const char *item, struct error *error)
{
	struct number_range range;
	char *end;

	errno = 0;
	range.first = range.last = strtoll(item, &end, 10);
	if (end > item && end[0] == '-' && end[1])
		range.last = strtoll(end + 1, &end, 10);
	if (end == item || errno || end[strspn(end, " \t")] || range.first > range.last)
		return error__set(error, "'%s' is not a number or a range such as 0-3", item);
	arrput(selection->numbers, range);
	return true;
}

static bool add_lines(struct selection *selection, const char *path, add_item_fn *add,
		      struct error *error)
{
	static const char byte_order_mark[] = "\xef\xbb\xbf";
	AUTO_TEXT struct text content = { 0 };
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	bool ok = (fd >= 0 && file__read_all(fd, MAX_LIST_FILE, &content)) ||
		  error__set(error, "%s: %m", path);
	char *rest;

	if (fd >= 0)
		close(fd);

	size_t skipped = strncmp(text__c_string(&content), byte_order_mark, 3) ? 0 : 3;

	for (char *line = strtok_r(content.data + skipped, "\r\n", &rest); ok && line;
	     line = strtok_r(NULL, "\r\n", &rest))
		ok = add(selection, line, error) || error__prefix(error, "%s", path);
	return ok;
}

/* Up to the first comma outside brackets, or the first of all if they do not close. */
static size_t item_length(const char *list)
{
	size_t length = 0, depth = 0;

	for (; list[length] && (list[length] != ',' || depth); length++) {
		if (list[length] == '(' || list[length] == '<')
			depth++;
		else if ((list[length] == ')' || list[length] == '>') && depth)
			depth--;
	}
	return depth ? strcspn(list, ",") : length;
}

/* The commas between the slashes of "cpu/event=0x3c,umask=1/" belong to the event. */
static size_t event_length(const char *list)
{
	size_t slash = strcspn(list, ",:/");
	const char *end = list[slash] == '/' ? strchr(list + slash + 1, '/') : NULL;

	return end ? end - list + strcspn(end, ",") : item_length(list);
}

static bool add_list(struct selection *selection, const char *list, size_t (*measure)(const char *),
		     add_item_fn *add, struct error *error)
{
	selection->is_given = true;
	if (!*list || (*list == ',' && !list[strspn(list, ", ")]))
		return error__set(error, "the list is empty");
	/* Spaces after a comma are skipped, but the first name may start with one. */
	while (*(list += *list == ',' ? strspn(list, ", ") : 0)) {
		AUTO_FREE char *item = xstrndup(list, measure(list));
		bool is_file = !strncmp(item, FILE_PREFIX, strlen(FILE_PREFIX));

		if (is_file ? !add_lines(selection, item + strlen(FILE_PREFIX), add, error)
			    : !add(selection, item, error))
			return false;
		list += strlen(item);
	}
	return true;
}

bool selection__add_names(struct selection *selection, const char *list, struct error *error)
{
	return add_list(selection, list, item_length, add_name, error);
}

bool selection__add_events(struct selection *selection, const char *list, struct error *error)
{
	return add_list(selection, list, event_length, add_name, error);
}

static int compare_starts(const void *a, const void *b)
{
	return COMPARE(((const struct number_range *)a)->first,
		       ((const struct number_range *)b)->first);
}

bool selection__add_numbers(struct selection *selection, const char *list, struct error *error)
{
	bool ok = add_list(selection, list, item_length, add_number, error);
	struct number_range *ranges = selection->numbers;
	size_t kept = 0;

	array_sort(ranges, compare_starts);
	array_for_each(range, ranges) {
		if (kept && range->first <= ranges[kept - 1].last)
			ranges[kept - 1].last = MAX(ranges[kept - 1].last, range->last);
		else
			ranges[kept++] = *range;
	}
	arrsetlen(selection->numbers, kept);
	return ok;
}

void selection__release(struct selection *selection)
{
	bytes_map__release(&selection->names);
	arrfree(selection->numbers);
}

bool selection__has_name(const struct selection *selection, const char *name)
{
	return !selection->is_given || bytes_map__find(&selection->names, name, strlen(name));
}

static int compare_to_range(const void *number, const void *range)
{
	const struct number_range *bounds = range;

	return (*(const s64 *)number > bounds->last) - (*(const s64 *)number < bounds->first);
}

bool selection__has_number(const struct selection *selection, s64 number)
{
	if (!selection->numbers)
		return !selection->is_given;
	return bsearch(&number, selection->numbers, arrlenu(selection->numbers),
		       sizeof(*selection->numbers), compare_to_range);
}
