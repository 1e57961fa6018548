#include "util/print/line.h"

#include "util/base/escape.h"
#include "util/print/data_src.h"
#include "util/print/units.h"

#define COMM_WIDTH 16
#define TASK_ID_WIDTH 7
#define SECONDS_WIDTH 5
#define VALUE_WIDTH 16

static void pad_left(struct text *out, size_t start, size_t width)
{
	size_t length = out->length - start;

	if (length >= width)
		return;
	text__repeat(out, ' ', width - length);
	memmove(out->data + start + width - length, out->data + start, length);
	memset(out->data + start, ' ', width - length);
}

static void pad_right(struct text *out, size_t start, size_t width)
{
	text__repeat(out, ' ', width - MIN(out->length - start, width));
}

static COLD void render_task(const struct line *line, struct task_text *slot)
{
	const struct thread_view *thread = line->item->thread;
	const struct sample *sample = line->sample;
	u64 fields = line->format->fields;
	struct text *out = line->out;
	size_t start = out->length;

	if (fields & SHOW_COMM) {
		escape__terminal_string(out, thread ? thread->comm : ":-1");
		pad_left(out, start, line->format->shows_stack ? 0 : COMM_WIDTH);
		text__char(out, ' ');
	}
	if (fields & SHOW_PID && fields & SHOW_TID)
		text__printf(out, "%*d/%-*d ", TASK_ID_WIDTH, sample->pid, TASK_ID_WIDTH,
			     sample->tid);
	else if (fields & (SHOW_PID | SHOW_TID))
		text__printf(out, "%*d ", TASK_ID_WIDTH,
			     fields & SHOW_PID ? sample->pid : sample->tid);
	if (out->length - start > TASK_TEXT_SIZE)
		return;
	*slot = (struct task_text){ thread ? thread->serial : 0, sample->pid,	      sample->tid,
				    line->format->task_style,	 out->length - start, "" };
	memcpy(slot->text, text__c_string(out) + start, slot->length);
}

static ALWAYS_INLINE void put_task(const struct line *line)
{
	struct line_cache *cache = line->worker->state;
	const struct sample *sample = line->sample;
	u64 serial = line->item->thread ? line->item->thread->serial : 0;
	struct task_text *slot = &cache->tasks[(u32)sample->tid % TASK_TEXT_SLOTS];

	if (unlikely(slot->view_serial != serial || slot->style != line->format->task_style ||
		     slot->pid != sample->pid || slot->tid != sample->tid)) {
		render_task(line, slot);
		return;
	}
	memcpy(text__reserve(line->out, TASK_TEXT_SIZE), slot->text, TASK_TEXT_SIZE);
	line->out->length += slot->length;
}

static inline char *put_cpu(char *at, s32 cpu)
{
	u32 magnitude = cpu < 0 ? -(u32)cpu : (u32)cpu;

	*at++ = '[';
	if (unlikely(cpu < 0))
		*at++ = '-';
	at = put_decimal_digits(at, magnitude, MAX(decimal_length(magnitude), 3U - (cpu < 0)));
	return mempcpy(at, "] ", 2);
}

static void put_misc(struct text *out, u16 misc, u32 record_type)
{
	static const char *const modes[] = { "", "K", "U", "H", "G", "g", "", "" };
	size_t start = out->length;

	text__string(out, modes[misc & MISC_CPUMODE_MASK]);
	if ((record_type == RECORD_MMAP || record_type == RECORD_MMAP2) && misc & MISC_MMAP_DATA)
		text__char(out, 'M');
	if (record_type == RECORD_COMM && misc & MISC_COMM_EXEC)
		text__char(out, 'E');
	if ((record_type == RECORD_SWITCH || record_type == RECORD_SWITCH_CPU_WIDE) &&
	    misc & MISC_SWITCH_OUT)
		text__string(out, misc & MISC_SWITCH_PREEMPTED ? "Sp" : "S");
	pad_right(out, start, 6);
}

static inline char *put_fraction(char *at, u32 nanoseconds, bool in_full)
{
	*at++ = '.';
	return in_full ? put_decimal_digits(at, nanoseconds, 9)
		       : put_decimal_digits(at, nanoseconds / 1000, 6);
}

static void put_time_of_day(const struct line *line)
{
	const struct clock_reference *clock = &line->format->session->env.clock;
	struct line_cache *cache = line->worker->state;
	u64 now = clock->wall_ns + (line->sample->time - clock->clock_ns);
	time_t second = now / NSEC_PER_SEC;
	struct tm parts;

	if (cache->date_second != second || !cache->date[0]) {
		cache->date_second = second;
		if (localtime_r(&second, &parts))
			strftime(cache->date, sizeof(cache->date), "%F %T", &parts);
	}
	text__string(line->out, cache->date);
	text__advance_to(line->out, put_fraction(text__reserve(line->out, NUMBER_ROOM),
						 now % NSEC_PER_SEC, line->format->nanoseconds));
	text__char(line->out, ' ');
}

static COLD char *put_negative_seconds(char *at, u64 seconds)
{
	at = put_padding(at, decimal_length(seconds) + 1, SECONDS_WIDTH);
	*at++ = '-';
	return put_decimal(at, seconds, 0);
}

static ALWAYS_INLINE void put_start(const struct line *line, u32 record_type)
{
	const struct line_note *note = line->item->note;
	const struct sample *sample = line->sample;
	u64 fields = line->format->fields;
	struct text *out = line->out;

	put_task(line);
	if (fields & SHOW_CPU)
		text__advance_to(out, put_cpu(text__reserve(out, NUMBER_ROOM), sample->cpu));
	if (unlikely(fields & SHOW_MISC))
		put_misc(out, sample->misc, record_type);
	if (unlikely(fields & SHOW_TOD))
		put_time_of_day(line);
	if (fields & SHOW_TIME) {
		u64 time = note ? note->time : sample->time;
		char *at = text__reserve(out, 2 * NUMBER_ROOM);

		if (unlikely(note && note->time_is_negative))
			at = put_negative_seconds(at, time / NSEC_PER_SEC);
		else
			at = put_decimal(at, time / NSEC_PER_SEC, SECONDS_WIDTH);
		text__advance_to(out, mempcpy(put_fraction(at, time % NSEC_PER_SEC,
							   line->format->nanoseconds),
					      ": ", 2));
	}
}

void line__start(const struct line *line, u32 record_type)
{
	put_start(line, record_type);
}

/* Only a fault's or a branch's address is worth naming. */
static void put_data_address(const struct line *line)
{
	const struct evsel *evsel = line->item->evsel;
	const struct sample *sample = line->sample;
	struct resolver *resolver = line->worker->resolver;

	text__hex(line->out, sample->addr, ADDRESS_WIDTH);
	if (line->format->is_branch_trace ||
	    evsel__is(evsel, EVENT_SOFTWARE, SOFTWARE_PAGE_FAULTS) ||
	    evsel__is(evsel, EVENT_SOFTWARE, SOFTWARE_MINOR_FAULTS) ||
	    evsel__is(evsel, EVENT_SOFTWARE, SOFTWARE_MAJOR_FAULTS))
		site_text__print(
			resolver,
			resolver__any_site(resolver, line->item->thread, sample__cpumode(sample),
					   sample->addr),
			0, line->format->fields & (SHOW_SYM | SHOW_SYMOFF | SHOW_DSO | SHOW_DSOFF),
			line->out);
}

#define FIELDS_BEFORE_PLACE \
	(SHOW_ADDR | SHOW_DATA_SRC | SHOW_WEIGHT | SHOW_INS_LAT | SHOW_RETIRE_LAT | SHOW_CGROUP)

static void put_before_place(const struct line *line)
{
	const struct line_note *note = line->item->note;
	const struct sample *sample = line->sample;
	u64 fields = line->format->fields;
	struct text *out = line->out;

	if (fields & SHOW_ADDR)
		put_data_address(line);
	if (fields & SHOW_DATA_SRC) {
		size_t start = out->length;

		data_src__print(sample->data_src, out);
		pad_right(out, start, note ? note->data_src_width : 0);
	}
	if (fields & SHOW_WEIGHT)
		text__decimal(out, sample->weight, VALUE_WIDTH);
	if (fields & SHOW_INS_LAT)
		text__decimal(out, sample->latencies[0], VALUE_WIDTH);
	if (fields & SHOW_RETIRE_LAT)
		text__decimal(out, sample->latencies[1], VALUE_WIDTH);
	if (fields & SHOW_CGROUP) {
		text__char(out, ' ');
		escape__terminal_string(out, note && note->cgroup ? note->cgroup : "unknown");
	}
}

static ALWAYS_INLINE void put_place(const struct line *line)
{
	struct resolver *resolver = line->worker->resolver;
	const struct replay_item *item = line->item;
	const struct sample *sample = line->sample;
	u32 style = line->format->site_style;

	if (!line->format->shows_stack) {
		text__char(line->out, ' ');
		site_text__print(resolver, resolver__sample_site(resolver, item->thread, sample),
				 sample->ip, style, line->out);
		return;
	}

	struct stack stack = resolver__stack(resolver, item->thread, item->record_evsel, sample);

	text__char(line->out, '\n');
	for (const struct frame *frame = stack.frames; frame < stack.frames + stack.count; frame++)
		site_text__print(resolver, frame->site, frame->address, style, line->out);
}

static void put_registers(const struct line *line, const struct registers *registers, u64 mask)
{
	const struct arch *arch = line->format->session->arch;
	struct text *out = line->out;

	if (!registers->abi)
		return;
	text__string(out, " ABI:");
	text__decimal(out, registers->abi, 0);
	text__char(out, ' ');
	for (size_t i = 0; i < registers->values.count; i++, mask &= mask - 1) {
		const char *name = arch->register_names[__builtin_ctzll(mask)] ?: "unknown";

		text__repeat(out, ' ', 5 - MIN(strlen(name), 5));
		text__string(out, name);
		text__string(out, ":0x");
		text__hex(out, words__at(&registers->values, i), 0);
		text__char(out, ' ');
	}
}

static void put_page_size(struct text *out, u64 size)
{
	text__char(out, ' ');
	if (size)
		units__bytes(size, out);
	else
		text__string(out, "N/A");
}

#define BRANCH_FIELDS (SHOW_BRSTACK | SHOW_BRSTACKSYM | SHOW_BRSTACKOFF | SHOW_BRCNTR)
#define FIELDS_AFTER_PLACE                                                            \
	(SHOW_IREGS | SHOW_UREGS | BRANCH_FIELDS | SHOW_BPF_OUTPUT | SHOW_PHYS_ADDR | \
	 SHOW_DATA_PAGE_SIZE | SHOW_CODE_PAGE_SIZE)

static void put_after_place(const struct line *line)
{
	const struct attr *attr = &line->item->record_evsel->attr;
	const struct sample *sample = line->sample;
	u64 fields = line->format->fields;

	if (fields & SHOW_IREGS)
		put_registers(line, &sample->interrupt_registers, attr->sample_regs_intr);
	if (fields & SHOW_UREGS)
		put_registers(line, &sample->user_registers, attr->sample_regs_user);
	if (fields & BRANCH_FIELDS)
		line__branches(line);
	if (fields & SHOW_BPF_OUTPUT)
		line__bpf_output(line);
	if (fields & SHOW_PHYS_ADDR)
		text__hex(line->out, sample->phys_addr, ADDRESS_WIDTH);
	if (fields & SHOW_DATA_PAGE_SIZE)
		put_page_size(line->out, sample->data_page_size);
	if (fields & SHOW_CODE_PAGE_SIZE)
		put_page_size(line->out, sample->code_page_size);
}

void line__sample(const struct line *line)
{
	const struct line_format *format = line->format;
	u64 fields = format->fields;
	struct text *out = line->out;

	put_start(line, RECORD_SAMPLE);
	if (fields & SHOW_PERIOD) {
		text__decimal(out, line->sample->period, 10);
		text__char(out, ' ');
	}
	text__append(out, format->event_label.data, format->event_label.size);
	if (fields & SHOW_TRACE)
		line__payload(line);
	if (unlikely(fields & FIELDS_BEFORE_PLACE) && !format->is_branch_trace)
		put_before_place(line);
	if (fields & SHOW_IP)
		put_place(line);
	if (unlikely(format->is_branch_trace) && fields & SHOW_ADDR) {
		text__string(out, " => ");
		put_data_address(line);
	}
	if (unlikely(fields & FIELDS_AFTER_PLACE))
		put_after_place(line);
	text__char(out, '\n');
}
