/* Plays a process's jitdump into its address space, as far as the samples have come. */
#include "util/machine/machine.h"

#define LINUX_CLOCK_MONOTONIC 1

/* A jitdump's times are CLOCK_MONOTONIC or cycles, and perf's own clock is neither. */
static bool shares_clock(const struct machine *machine, const struct jit_loads *loads)
{
	const struct attr *attr = &machine->session->evlist.evsels[0]->attr;

	if (loads->in_cycles)
		return machine->time_conversion.multiplier;
	return attr->flags & ATTR_USE_CLOCKID && attr->clockid == LINUX_CLOCK_MONOTONIC;
}

/* Without times, only an address that was used once has a certain name. */
static void hide_reused_code(struct machine *machine, const struct process *process,
			     struct mapping *code)
{
	if (!maps__overlap(process->jit, code->start, code->end))
		return;
	code->dso = NULL;
	if (!machine->lacked_jit_clock)
		notices__add(
			&machine->session->notices,
			"%s: JIT code at addresses that were used twice stays unnamed, since the recording has another clock than %s; record with -k mono",
			machine->session->name, code->name);
	machine->lacked_jit_clock = true;
}

void machine__load_jit_code(struct machine *machine, struct process *process, u64 time)
{
	if (!process->jitdump)
		return;

	struct jit_loads loads = dso__jit_loads(process->jitdump);
	bool is_timed = shares_clock(machine, &loads);

	process->next_jit_time = NO_JIT_LOAD;
	for (; process->jit_loads_done < loads.count; process->jit_loads_done++) {
		const struct jit_load *load = &loads.loads[process->jit_loads_done];
		u64 load_time = loads.in_cycles ? time_conversion__apply(&machine->time_conversion,
									 load->time)
						: load->time;
		struct mapping code = {
			.start = load->address,
			.end = load->address + load->size,
			.to_offset = load->offset - load->address,
			.dso = process->jitdump,
			.name = process->jitdump->identity.name,
		};

		if (!is_timed) {
			hide_reused_code(machine, process, &code);
		} else if (load_time > time) {
			process->next_jit_time = load_time;
			break;
		}
		maps__insert(&process->jit, &code);
	}
	threads__space_changed(&machine->threads, process);
}
