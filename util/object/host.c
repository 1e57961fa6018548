#include "util/object/host.h"

#include <link.h>
#include <sys/auxv.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "util/base/alloc.h"

#define MAX_KERNEL_NOTES_SIZE (64 * KIB)
/* Only per-CPU variables come before the start of the text. */
#define KALLSYMS_START_SIZE (64 * KIB)

static bool differs(const char *recorded, const char *actual)
{
	return recorded && *recorded && strcmp(recorded, actual) != 0;
}

bool host__differs_from(const struct recording_origin *origin)
{
	struct utsname host;

	return uname(&host) || differs(origin->hostname, host.nodename);
}

static struct build_id running_kernel_id(void)
{
	AUTO_TEXT struct text notes = { 0 };
	struct stat status;
	int fd = file__open_regular("/sys/kernel/notes", &status);

	if (fd >= 0) {
		file__read_all(fd, MAX_KERNEL_NOTES_SIZE, &notes);
		close(fd);
	}
	return build_id__from_notes(text__bytes(&notes), false);
}

bool host__runs_kernel(const struct recording_origin *origin, const struct build_id *kernel_id)
{
	struct build_id running = running_kernel_id();
	struct utsname host;

	if (kernel_id->size)
		return build_id__equal(kernel_id, &running);
	return !uname(&host) && !differs(origin->hostname, host.nodename) && origin->os_release &&
	       !strcmp(origin->os_release, host.release);
}

struct build_id host__id_of_kernel(const struct recording_origin *origin,
				   const struct dso_identity *kernel)
{
	struct stat status;
	int fd = host__runs_kernel(origin, &kernel->build_id)
			 ? file__open_regular(RUNNING_KALLSYMS, &status)
			 : -1;

	if (fd < 0)
		return (struct build_id){ 0 };

	AUTO_FREE char *line =
		xasprintf("%" PRIx64 " T %s\n", kernel->address, kernel->anchor_symbol);
	AUTO_FREE char *start = xmalloc(KALLSYMS_START_SIZE);
	ssize_t size = file__read_fully(fd, start, KALLSYMS_START_SIZE);

	close(fd);
	return memmem(start, MAX(size, 0), line, strlen(line)) ? running_kernel_id()
							       : (struct build_id){ 0 };
}

bool host__booted_before(const struct recording_origin *origin)
{
	struct timespec uptime;

	return !host__differs_from(origin) && !clock_gettime(CLOCK_BOOTTIME, &uptime) &&
	       time(NULL) - uptime.tv_sec <= origin->written;
}

struct elf_file *host__vdso(void)
{
	const ElfW(Ehdr) *header = (const void *)getauxval(AT_SYSINFO_EHDR);

	if (!header)
		return NULL;

	/* The section headers come last. */
	struct mapped copy = mapped__blank(header->e_shoff + header->e_shnum * header->e_shentsize);

	if (!copy.data)
		return NULL;
	memcpy(copy.data, header, copy.size);
	return elf_file__new(copy, "[vdso]");
}
