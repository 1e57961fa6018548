#include "util/base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <poll.h>
#include <unistd.h>

#include "util/base/alloc.h"

int file__open_regular(const char *path, struct stat *status)
{
	if (stat(path, status))
		return -1;
	if (S_ISREG(status->st_mode)) {
		int fd = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);

		/* The path may have been replaced since the first look. */
		if (fd < 0 || (!fstat(fd, status) && S_ISREG(status->st_mode)))
			return fd;
		close(fd);
	}
	errno = S_ISDIR(status->st_mode) ? EISDIR : EINVAL;
	return -1;
}

bool file__is_same(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

bool file__is_at(const char *path, const struct stat *file)
{
	struct stat status;

	return !(strcmp(path, "-") ? stat(path, &status) : fstat(STDIN_FILENO, &status)) &&
	       file__is_same(&status, file);
}

char *file__folder(const char *path)
{
	AUTO_FREE char *scratch = xstrdup(path);

	return xstrdup(dirname(scratch));
}

/* Whether a failed read or write should be tried again. A parent can hand down a non-blocking pipe.
 */
static bool can_retry(int fd, short events)
{
	if (errno != EAGAIN)
		return errno == EINTR;
	poll(&(struct pollfd){ .fd = fd, .events = events }, 1, -1);
	return true;
}

ssize_t file__read_fully(int fd, void *bytes, size_t size)
{
	size_t done = 0;

	for (ssize_t count = 1; count && done < size; done += MAX(count, 0)) {
		count = read(fd, (char *)bytes + done, size - done);
		if (count < 0 && !can_retry(fd, POLLIN))
			return -1;
	}
	return done;
}

bool file__read_all(int fd, size_t limit, struct text *content)
{
	const ssize_t step = 64 * KIB;

	for (size_t total = 0; total <= limit; total += step) {
		ssize_t count = file__read_fully(fd, text__reserve(content, step), step);

		content->length += MAX(count, 0);
		if (count < step)
			return count >= 0;
	}
	errno = EFBIG;
	return false;
}

bool file__write_all(int fd, const void *bytes, size_t size)
{
	for (size_t done = 0; done < size;) {
		ssize_t count = write(fd, (const char *)bytes + done, size - done);

		if (count < 0 && !can_retry(fd, POLLOUT))
			return false;
		done += MAX(count, 0);
	}
	return true;
}
