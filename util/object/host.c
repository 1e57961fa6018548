#include "util/object/host.h"

#include <link.h>
#include <stdio.h>
#include <sys/auxv.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "util/base/alloc.h"

#define MAX_KERNEL_FILE_SIZE (64 * KIB)
/* Only per-CPU variables come before the start of the text. */
#define KALLSYMS_START_SIZE (64 * KIB)
#define FIELDS_FROM_NAME_TO_START 20 /* in /proc/PID/stat */
#define ROUNDING_SECONDS 1

static bool differs(const char *recorded, const char *actual)
{
	return recorded && *recorded && strcmp(recorded, actual) != 0;
}

bool host__differs_from(const struct recording_origin *origin)
{
	struct utsname host;

	return uname(&host) || differs(origin->hostname, host.nodename);
}

/* Appends nothing if the file cannot be read. */
static void read_kernel_file(const char *path, struct text *content)
{
	struct stat status;
	int fd = file__open_regular(path, &status);

	if (fd < 0)
		return;
	file__read_all(fd, MAX_KERNEL_FILE_SIZE, content);
	close(fd);
}

static struct build_id running_kernel_id(void)
{
	AUTO_TEXT struct text notes = { 0 };

	read_kernel_file("/sys/kernel/notes", &notes);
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

static bool was_recorded_after(const struct recording_origin *origin, time_t since_boot)
{
	struct timespec uptime;

	return !clock_gettime(CLOCK_BOOTTIME, &uptime) &&
	       time(NULL) - uptime.tv_sec + since_boot <= origin->written.tv_sec;
}

bool host__booted_before(const struct recording_origin *origin)
{
	return !host__differs_from(origin) && was_recorded_after(origin, 0);
}

static const char *read_process_file(s32 pid, const char *name, struct text *content)
{
	AUTO_FREE char *path = xasprintf("/proc/%d/%s", pid, name);

	read_kernel_file(path, content);
	return text__c_string(content);
}

/* A process that began after the recording merely has the same pid. */
static bool ran_during(const struct recording_origin *origin, s32 pid)
{
	AUTO_TEXT struct text stat = { 0 };
	const char *field = strrchr(read_process_file(pid, "stat", &stat), ')');

	for (int i = 0; field && i < FIELDS_FROM_NAME_TO_START; i++)
		field = strchr(field + 1, ' ');
	if (!field)
		return false;

	time_t start = strtoull(field, NULL, 10) / sysconf(_SC_CLK_TCK);

	return !origin->written.tv_sec || was_recorded_after(origin, start - ROUNDING_SECONDS);
}

bool host__find_process(const struct recording_origin *origin, s32 pid,
			struct live_process *process)
{
	if (host__differs_from(origin) || !ran_during(origin, pid))
		return false;

	AUTO_TEXT struct text status = { 0 };
	const char *pids = strstr(read_process_file(pid, "status", &status), "\nNStgid:");
	/* The line ends with the pid in the innermost namespace. */
	const char *last = pids ? memrchr(pids, '\t', strcspn(pids + 1, "\n")) : NULL;

	process->own_pid = last ? strtol(last, NULL, 10) : pid;
	snprintf(process->root, sizeof(process->root), "/proc/%d/root", pid);
	return true;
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
