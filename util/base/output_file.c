#include "util/base/output_file.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

#include "util/base/alloc.h"
#include "util/base/file.h"

#define PIPE_CAPACITY (1 * MIB)
#define OWNER_ACCESS (S_IRUSR | S_IWUSR)
#define GROUP_ACCESS (S_IRGRP | S_IWGRP)
#define OTHER_ACCESS (S_IROTH | S_IWOTH)

static bool open_stream(struct output_file *target, int fd, struct error *error)
{
	target->fd = fd;
	if (fd < 0)
		return error__set(error, "%m");
	fcntl(fd, F_SETPIPE_SZ, PIPE_CAPACITY);
	return true;
}

static char *temporary_name(const char *path)
{
	AUTO_FREE char *folder = file__folder(path);
	u64 chance = getpid();

	(void)!getrandom(&chance, sizeof(chance), GRND_NONBLOCK);
	return xasprintf("%s/.perfdig-%016" PRIx64, folder, chance);
}

/* Without /proc, a nameless file could never be given a name. */
static int open_nameless(const char *path, mode_t mode)
{
	AUTO_FREE char *folder = file__folder(path);

	return access("/proc/self/fd", X_OK) ? -1
					     : open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, mode);
}

/* Whoever is in another group than the input's counts as one of its others, and the reverse. */
static mode_t mode_within(const struct stat *limit, gid_t group)
{
	mode_t mode = limit->st_mode & (GROUP_ACCESS | OTHER_ACCESS);
	mode_t both = mode >> 3 & mode;

	if (!S_ISREG(limit->st_mode))
		return OWNER_ACCESS;
	return OWNER_ACCESS | (group == limit->st_gid ? mode : both << 3 | both);
}

static mode_t current_umask(void)
{
	mode_t mask = umask(S_IRWXG | S_IRWXO);

	umask(mask);
	return mask;
}

/* `old` is the file that is replaced, or NULL. */
static bool open_file(struct output_file *target, const struct stat *input, const struct stat *old)
{
	struct stat made;

	/* Renaming would get past a write protection. */
	if (old && faccessat(AT_FDCWD, target->path, W_OK, AT_EACCESS))
		return false;
	/* A nameless file goes with the process, however that ends. NFS has none. */
	target->fd = open_nameless(target->path, OWNER_ACCESS);
	if (target->fd < 0) {
		target->temporary = temporary_name(target->path);
		target->fd = open(target->temporary, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC,
				  OWNER_ACCESS);
	}
	if (target->fd < 0)
		return false;
	if (input && target->replaces_input) /* only root can give a file away */
		(void)!fchown(target->fd, input->st_uid, input->st_gid);
	if (fstat(target->fd, &made))
		return false;

	mode_t allowed = old ? mode_within(old, made.st_gid) : ~current_umask();

	fchmod(target->fd, (input ? mode_within(input, made.st_gid) : DEFFILEMODE) & allowed);
	return true;
}

static bool open_any(struct output_file *target, const char *path, const struct stat *input,
		     struct error *error)
{
	struct stat old;

	if (!strcmp(path, "-"))
		return open_stream(target, fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0), error);

	bool exists = !stat(path, &old);

	if (!exists && errno != ENOENT)
		return error__set(error, "%m");
	if (exists && !S_ISREG(old.st_mode))
		return open_stream(target, open(path, O_WRONLY | O_NOCTTY | O_CLOEXEC), error);
	target->is_file = true;
	target->replaces_input = exists && input && file__is_same(&old, input);
	target->path = exists ? realpath(path, NULL) : xstrdup(path);
	return (target->path && open_file(target, input, exists ? &old : NULL)) ||
	       error__set(error, "%m");
}

bool output_file__open(struct output_file *target, const char *path, const struct stat *input,
		       struct error *error)
{
	struct stat opened;

	*target = (struct output_file){ .name = strcmp(path, "-") ? path : "standard output",
					.fd = -1 };
	if (!open_any(target, path, input, error))
		return error__prefix(error, "%s", target->name);
	if (input && S_ISREG(input->st_mode) && !fstat(target->fd, &opened) &&
	    file__is_same(&opened, input))
		return error__set(error,
				  "standard output is the input; use -o to replace a recording");
	return true;
}

bool output_file__open_in_place(struct output_file *target, const char *path, struct error *error)
{
	int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_NOCTTY | O_CLOEXEC, DEFFILEMODE);

	*target = (struct output_file){ .name = path };
	return open_stream(target, fd, error) || error__prefix(error, "%s", path);
}

static bool put_in_place(struct output_file *target)
{
	AUTO_FREE char *handle = xasprintf("/proc/self/fd/%d", target->fd);

	if (!target->temporary) {
		target->temporary = temporary_name(target->path);
		if (linkat(AT_FDCWD, handle, AT_FDCWD, target->temporary, AT_SYMLINK_FOLLOW))
			return false;
	}

	bool is_closed = !close(target->fd); /* NFS reports a full disk only here */

	target->fd = -1;
	if (!is_closed || rename(target->temporary, target->path))
		return false;
	free(target->temporary);
	target->temporary = NULL;
	return true;
}

bool output_file__publish(struct output_file *target, struct error *error)
{
	sigset_t all;

	if (!target->is_file)
		return true;
	/* The only copy must not give way to one that a power cut could still undo. */
	if (target->replaces_input && fsync(target->fd))
		return error__set(error, "%s: cannot write: %m", target->name);
	/* From here on the run counts as done: a late signal must not make it look otherwise. */
	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, NULL);
	return put_in_place(target) || error__set(error, "%s: cannot write: %m", target->name);
}

void output_file__release(struct output_file *target)
{
	if (target->fd >= 0)
		close(target->fd);
	if (target->temporary)
		unlink(target->temporary);
	free(target->temporary);
	free(target->path);
}
