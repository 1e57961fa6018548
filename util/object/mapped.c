#include "util/object/mapped.h"

#include <sys/mman.h>
#include <unistd.h>

#define HUGE_PAGE_SIZE (2 * MIB)

static struct mapped map(int fd, size_t size, int flags)
{
	void *data = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_NORESERVE | flags,
			  fd, 0);

	return data == MAP_FAILED ? (struct mapped){ 0 } : (struct mapped){ data, size };
}

struct mapped mapped__file(int fd, const struct stat *status)
{
	return map(fd, status->st_size, 0);
}

struct mapped mapped__path(const char *path)
{
	struct stat status;
	int fd = file__open_regular(path, &status);

	if (fd < 0)
		return (struct mapped){ 0 };

	struct mapped mapped = mapped__file(fd, &status);

	close(fd);
	return mapped;
}

struct mapped mapped__blank(size_t size)
{
	struct mapped mapped = map(-1, size, MAP_ANONYMOUS);

	if (mapped.data && size >= HUGE_PAGE_SIZE)
		madvise(mapped.data, size, MADV_HUGEPAGE);
	return mapped;
}

void mapped__release(struct mapped *mapped)
{
	if (mapped->data)
		munmap(mapped->data, mapped->size);
	*mapped = (struct mapped){ 0 };
}
