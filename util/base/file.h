#pragma once

#include <sys/stat.h>

#include "util/base/error.h"
#include "util/base/text.h"

/*
 * Opens a path that a recording names: read-only, without blocking, and only if it is a regular
 * file, since merely opening a device can have effects. Returns -1 with errno set otherwise.
 */
int file__open_regular(const char *path, struct stat *status);

bool file__is_same(const struct stat *a, const struct stat *b);

/* Whether `path`, where - is stdin, leads to `file`. */
bool file__is_at(const char *path, const struct stat *file);

/* dirname() as a string to free. */
char *file__folder(const char *path);

/* Appends all that `fd` still holds. Fails with errno EFBIG past `limit` bytes. */
bool file__read_all(int fd, size_t limit, struct text *content);

/* Reads `size` bytes, or fewer at the end. Returns -1 with errno set on failure. */
ssize_t file__read_fully(int fd, void *bytes, size_t size);

/* Fails with errno set. */
bool file__write_all(int fd, const void *bytes, size_t size);
