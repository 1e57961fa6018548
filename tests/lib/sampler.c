/*
 * Lets a program sample itself, as `perf record --call-graph dwarf` would but without privileges.
 * Writes to stdout the register mask, the samples, and /proc/self/maps; then exits.
 */
#include <fcntl.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/time.h>
#include <ucontext.h>
#include <unistd.h>

#define INTERVAL_MICROSECONDS 300

void start_sampling(void);

static unsigned long samples_left, dump_size;

static void put(const void *bytes, size_t size)
{
	if (write(STDOUT_FILENO, bytes, size) != (ssize_t)size)
		_exit(1);
}

static void put_word(uint64_t word)
{
	put(&word, sizeof(word));
}

/* In the order of perf's register mask. Returns the stack pointer. */
static uintptr_t put_registers(const mcontext_t *machine)
{
#ifdef __aarch64__
	put_word(0x1ffffffff);
	put(machine->regs, sizeof(machine->regs));
	put_word(machine->sp);
	put_word(machine->pc);
	return machine->sp;
#else
#ifdef __x86_64__
	static const int order[] = { REG_RAX, REG_RBX, REG_RCX, REG_RDX, REG_RSI, REG_RDI,
				     REG_RBP, REG_RSP, REG_RIP, REG_R8,	 REG_R9,  REG_R10,
				     REG_R11, REG_R12, REG_R13, REG_R14, REG_R15 };

	put_word(0xff01ff);
#else
	static const int order[] = { REG_EAX, REG_EBX, REG_ECX, REG_EDX, REG_ESI,
				     REG_EDI, REG_EBP, REG_ESP, REG_EIP };

	put_word(0x1ff);
#endif
	for (size_t i = 0; i < sizeof(order) / sizeof(*order); i++)
		put_word((uintptr_t)machine->gregs[order[i]]);
	return machine->gregs[order[7]];
#endif
}

static void finish(void)
{
	int maps = open("/proc/self/maps", O_RDONLY);
	char buffer[4096];

	put_word(0);
	for (ssize_t count; (count = read(maps, buffer, sizeof(buffer))) > 0;)
		put(buffer, count);
	_exit(0);
}

static void arm_timer(void)
{
	setitimer(ITIMER_REAL, &(struct itimerval){ .it_value.tv_usec = INTERVAL_MICROSECONDS },
		  NULL);
}

static void take_sample(int signal, siginfo_t *info, void *context)
{
	uintptr_t stack = put_registers(&((ucontext_t *)context)->uc_mcontext);
	size_t size = ((uintptr_t)environ - stack) & ~(uintptr_t)7;

	(void)signal;
	(void)info;
	size = size < dump_size ? size : dump_size;
	put_word(size);
	put((void *)stack, size);
	if (!--samples_left)
		finish();
	arm_timer();
}

void start_sampling(void)
{
	struct sigaction action = { .sa_sigaction = take_sample, .sa_flags = SA_SIGINFO };

	samples_left = strtoul(getenv("SAMPLES") ?: "1", NULL, 10);
	dump_size = strtoul(getenv("DUMP_SIZE") ?: "8192", NULL, 10);
	sigaction(SIGALRM, &action, NULL);
	arm_timer();
}
