#include "util/base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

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

bool file__read_all(int fd, size_t limit, struct text *content)
{
	for (size_t total = 0; total <= limit;) {
		char *out = text__reserve(content, 64 * KIB);
		ssize_t count = read(fd, out, content->capacity - content->length);

		if (count == 0)
			return true;
		if (count < 0 && errno != EINTR)
			return false;
		content->length += MAX(count, 0);
		total += MAX(count, 0);
	}
	errno = EFBIG;
	return false;
}

bool file__write_all(int fd, const void *bytes, size_t size)
{
	for (size_t done = 0; done < size;) {
		ssize_t count = write(fd, (const char *)bytes + done, size - done);

		if (count >= 0)
			done += count;
		else if (errno == EAGAIN) /* a parent can hand down a non-blocking pipe */
			poll(&(struct pollfd){ .fd = fd, .events = POLLOUT }, 1, -1);
		else if (errno != EINTR)
			return false;
	}
	return true;
}
