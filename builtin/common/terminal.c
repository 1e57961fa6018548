#include "builtin/common/terminal.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "util/base/file.h"

#define BAR_WIDTH 30
#define FIRST_DRAW_NS NSEC_PER_SEC
#define REDRAW_NS (NSEC_PER_SEC / 10)

static bool pager_forbidden;
static pid_t pager;
static bool is_paged[STDERR_FILENO + 1];
static u64 next_draw_time;
static bool bar_is_shown;

void terminal__forbid_pager(void)
{
	pager_forbidden = true;
}

/* The shell must not get the terminal back while the pager still has it. */
static void wait_for_pager(void)
{
	close(STDOUT_FILENO);
	if (is_paged[STDERR_FILENO])
		close(STDERR_FILENO);
	while (waitpid(pager, NULL, 0) < 0 && errno == EINTR)
		continue;
}

static void wait_for_pager_and_die(int signal_number)
{
	/* Other threads are still writing, and must find a file rather than an error. */
	int nowhere = open("/dev/null", O_WRONLY);

	for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++)
		if (is_paged[fd])
			dup2(nowhere, fd);
	waitpid(pager, NULL, 0);
	signal(signal_number, SIG_DFL);
	raise(signal_number);
}

static bool spawn_pager(const char *command, int input)
{
	char *arguments[] = { "sh", "-c", (char *)command, NULL };
	posix_spawn_file_actions_t actions;

	setenv("LESS", "FRSX", false);
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);

	int failure = posix_spawn(&pager, "/bin/sh", &actions, NULL, arguments, environ);

	posix_spawn_file_actions_destroy(&actions);
	return !failure;
}

void terminal__start_pager(void)
{
	static const int fatal_signals[] = { SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM };
	const char *command = getenv("PERFDIG_PAGER") ?: getenv("PAGER") ?: "command -v less >/dev/null && exec less; exec cat";
	int ends[2];

	if (pager_forbidden || pager || !isatty(STDOUT_FILENO) || !*command ||
	    !strcmp(command, "cat") || pipe2(ends, O_CLOEXEC))
		return;
	if (spawn_pager(command, ends[0])) {
		for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++)
			is_paged[fd] = isatty(fd) && dup2(ends[1], fd) >= 0;
		for (size_t i = 0; i < ARRAY_SIZE(fatal_signals); i++)
			signal(fatal_signals[i], wait_for_pager_and_die);
		atexit(wait_for_pager);
	}
	close(ends[0]);
	close(ends[1]);
}

static bool is_dumb(void)
{
	return !strcmp(getenv("TERM") ?: "dumb", "dumb");
}

void terminal__show_progress(u64 done, u64 total)
{
	AUTO_TEXT struct text line = { 0 };
	struct timespec clock;

	clock_gettime(CLOCK_MONOTONIC, &clock);

	u64 now = clock.tv_sec * NSEC_PER_SEC + clock.tv_nsec;

	next_draw_time = next_draw_time ?: now + FIRST_DRAW_NS;
	if (now < next_draw_time)
		return;
	next_draw_time = now + REDRAW_NS;
	/* Output on the same screen shows progress by itself, and a background job keeps quiet. */
	if (is_dumb() || isatty(STDOUT_FILENO) || pager || tcgetpgrp(STDERR_FILENO) != getpgrp())
		return;
	text__char(&line, '\r');
	if (total) {
		size_t filled = BAR_WIDTH * MIN(done, total) / total;

		text__char(&line, '[');
		text__repeat(&line, '#', filled);
		text__repeat(&line, ' ', BAR_WIDTH - filled);
		text__printf(&line, "] %3" PRIu64 "%%  ", 100 * MIN(done, total) / total);
	}
	text__printf(&line, "%" PRIu64 " MiB read", done / MIB);
	file__write_all(STDERR_FILENO, line.data, line.length);
	bar_is_shown = true;
}

void terminal__clear_progress(void)
{
	static const char erase_line[] = "\r\033[K";

	if (bar_is_shown)
		file__write_all(STDERR_FILENO, erase_line, strlen(erase_line));
	bar_is_shown = false;
}

void terminal__paint(int fd, enum colour colour, const char *words, struct text *out)
{
	if ((is_paged[fd] || isatty(fd)) && !is_dumb() && !*(getenv("NO_COLOR") ?: ""))
		text__printf(out, "\033[%dm%s\033[m", colour, words);
	else
		text__string(out, words);
}
