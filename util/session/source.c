#include "util/session/source.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "util/base/array.h"
#include "util/base/file.h"
#include "util/session/foreign.h"

#define PIPE_CAPACITY (1 * MIB)

static bool map_file(int fd, struct bytes *bytes, struct error *error)
{
	struct stat status;

	if (fstat(fd, &status))
		return error__set(error, "%m");
	if (!status.st_size)
		return true;

	void *data = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);

	if (data == MAP_FAILED)
		return error__set(error, "cannot map it: %m");
	*bytes = (struct bytes){ data, status.st_size };
	return true;
}

static void unmap_file(struct bytes bytes)
{
	if (bytes.size)
		munmap((void *)bytes.data, bytes.size);
}

static bool open_mapped(struct source *source, int fd, struct error *error)
{
	if (!map_file(fd, &source->file, error))
		return false;
	if (!file_header__recognize(&source->header, source->file))
		return foreign__explain(source->file, error);
	return file_header__parse(&source->header, source->file, error);
}

static bool copy_stream(int from, int to, struct bytes start)
{
	AUTO_FREE u8 *buffer = xmalloc(PIPE_CAPACITY);
	ssize_t count = start.size;

	memcpy(buffer, start.data, start.size);
	while (count > 0 && file__write_all(to, buffer, count))
		count = file__read_fully(from, buffer, PIPE_CAPACITY);
	return !count;
}

static bool spool(struct source *source, int fd, struct bytes start, struct error *error)
{
	const char *folder = getenv("TMPDIR") ?: "/tmp";
	AUTO_FREE char *path = xasprintf("%s/perfdig-XXXXXX", folder);
	int copy = mkostemp(path, O_CLOEXEC);
	bool ok = copy >= 0 && !unlink(path) && copy_stream(fd, copy, start);

	if (!ok)
		error__format(error,
			      "cannot copy the piped file to %s (set TMPDIR, or use -i FILE): %m",
			      folder);
	ok = ok && open_mapped(source, copy, error);
	if (copy >= 0)
		close(copy);
	return ok;
}

static bool open_stream(struct source *source, int fd, struct error *error)
{
	u8 start[FOREIGN_SAMPLE_SIZE];

	if (isatty(fd))
		return error__set(error, "is a terminal; name a recording with -i");
	fcntl(fd, F_SETPIPE_SZ, PIPE_CAPACITY);

	ssize_t count = file__read_fully(fd, start, PIPE_HEADER_SIZE);

	if (count < 0)
		return error__set(error, "%m");
	if (!file_header__recognize(&source->header, (struct bytes){ start, count })) {
		ssize_t more = file__read_fully(fd, start + count, sizeof(start) - count);

		return foreign__explain((struct bytes){ start, count + MAX(more, 0) }, error);
	}
	if (!source->header.is_pipe)
		return spool(source, fd, (struct bytes){ start, count }, error);
	source->stream = fcntl(fd, F_DUPFD_CLOEXEC, 0);
	return source->stream >= 0 || error__set(error, "%m");
}

static int is_part(const struct dirent *entry)
{
	return !strncmp(entry->d_name, "data.", strlen("data."));
}

static bool open_part(struct source *source, const char *name, struct error *error)
{
	AUTO_FREE char *path = xasprintf("%s/%s", source->directory, name);
	struct source_part part = { 0 };
	struct stat status;
	int fd = file__open_regular(path, &status);

	if (fd < 0)
		return error__set(error, "%s: %m", name);

	bool ok = map_file(fd, &part.bytes, error) || error__prefix(error, "%s", name);

	close(fd);
	part.name = xstrdup(name);
	arrput(source->parts, part);
	return ok;
}

static bool open_directory(struct source *source, struct error *error)
{
	AUTO_FREE char *path = xasprintf("%s/data", source->directory);
	int fd = file__open_regular(path, &source->status);

	if (fd < 0 && errno == EACCES)
		return error__set(error, "data: %m");
	if (fd < 0)
		return error__set(
			error,
			"a directory without a file named 'data', so not a recording; name the recording inside it");

	bool ok = open_mapped(source, fd, error);

	close(fd);

	AUTO_FREE struct dirent **entries = NULL;
	int count = scandir(source->directory, &entries, is_part, versionsort);

	if (ok && count < 0)
		return error__set(error, "%m");
	/* The order matters only for ties. perf's is the file system's, and ours is fixed. */
	for (int i = count - 1; i >= 0; i--) {
		ok = ok && open_part(source, entries[i]->d_name, error);
		free(entries[i]);
	}
	return ok;
}

static int is_head_or_part(const struct dirent *entry)
{
	return !strcmp(entry->d_name, "data") || is_part(entry);
}

bool source__includes(const char *path, const struct stat *file)
{
	AUTO_FREE struct dirent **entries = NULL;
	int count = scandir(path, &entries, is_head_or_part, NULL);
	bool found = file__is_at(path, file);

	for (int i = 0; i < count; i++) {
		AUTO_FREE char *member = xasprintf("%s/%s", path, entries[i]->d_name);

		found |= file__is_at(member, file);
		free(entries[i]);
	}
	return found;
}

static bool explain_open_failure(const char *path, struct error *error)
{
	if (errno == EACCES)
		return error__set(
			error,
			"%m; perf record leaves a file that only its owner can read: use sudo, or chown it");
	if (errno == ENOENT && !strcmp(path, "perf.data"))
		return error__set(error,
				  "%m; run 'perf record' first, or name a recording with -i");
	return error__set(error, "%m");
}

bool source__open(struct source *source, const char *path, struct error *error)
{
	bool is_stdin = !strcmp(path, "-");
	int fd = is_stdin ? STDIN_FILENO : open(path, O_RDONLY | O_NOCTTY | O_CLOEXEC);
	bool ok;

	*source = (struct source){ .stream = -1 };
	if (fd < 0 || fstat(fd, &source->status))
		return explain_open_failure(path, error);

	source->is_directory = S_ISDIR(source->status.st_mode);
	source->directory = source->is_directory ? xstrdup(path) : file__folder(path);
	if (source->is_directory)
		ok = open_directory(source, error);
	else if (S_ISREG(source->status.st_mode) && lseek(fd, 0, SEEK_CUR) == 0)
		ok = open_mapped(source, fd, error);
	else
		ok = open_stream(source, fd, error);
	if (!is_stdin)
		close(fd);
	return ok;
}

void source__release(struct source *source)
{
	array_for_each(part, source->parts) {
		unmap_file(part->bytes);
		free(part->name);
	}
	arrfree(source->parts);
	unmap_file(source->file);
	free(source->directory);
	if (source->stream >= 0)
		close(source->stream);
}
