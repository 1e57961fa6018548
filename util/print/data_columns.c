#include "util/print/data_row.h"
#include "util/print/data_src.h"

void data_row__put_string(const struct data_row *row, const char *string, struct text *out)
{
	if (!string)
		text__string(out, row->is_csv ? "" : "null");
	else if (row->is_csv)
		escape__csv(out, string, strlen(string), ",");
	else
		escape__json_string(out, string);
}

void double_quotes(struct text *text, size_t start)
{
	size_t length = text->length - start;
	char *spare = text__reserve(text, 2 * length), *to = text->data + start;
	const char *from = memcpy(spare + length, to, length);

	for (size_t i = 0; i < length; i++) {
		to[0] = to[1] = from[i];
		to += 1 + (from[i] == '"');
	}
	text__advance_to(text, to);
}

static void put_address(const struct data_row *row, u64 value, struct text *out)
{
	if (row->is_csv) {
		text__string(out, "0x");
		text__hex(out, value, 0);
	} else {
		put_json_hex(out, value);
	}
}

#define WRITER(name, statement)                                              \
	static void put_##name(const struct data_row *row, struct text *out) \
	{                                                                    \
		statement;                                                   \
	}
#define UNSIGNED(name, member) WRITER(name, text__decimal(out, row->sample->member, 0))
#define SIGNED(name) WRITER(name, text__signed(out, row->sample->name, 0))
#define HEX(name) WRITER(name, put_address(row, row->sample->name, out))
#define STRING(name, value) WRITER(name, data_row__put_string(row, value, out))

/* Quoted words are the same in JSON and CSV. */
static const char *const modes[MISC_CPUMODE_MASK + 1] = {
	NULL, "\"kernel\"", "\"user\"", "\"hypervisor\"", "\"guest kernel\"", "\"guest user\"",
};

WRITER(event, text__append(out, row->event->data, row->event->length))
WRITER(comm, text__append(out, row->comm->data, row->comm->length))
WRITER(mode, text__string(out, modes[sample__cpumode(row->sample)] ?: row->is_csv ? "" : "null"))
STRING(cgroup, row->item->note)
SIGNED(pid)
SIGNED(tid)
SIGNED(cpu)
UNSIGNED(time, time)
UNSIGNED(period, period)
UNSIGNED(id, id)
UNSIGNED(stream_id, stream_id)
UNSIGNED(weight, weight)
UNSIGNED(ins_lat, latencies[0])
UNSIGNED(retire_lat, latencies[1])
UNSIGNED(data_page_size, data_page_size)
UNSIGNED(code_page_size, code_page_size)
UNSIGNED(stack_size, stack.size)
UNSIGNED(aux_size, aux.size)
HEX(ip)
HEX(addr)
HEX(phys_addr)
HEX(data_src)
HEX(transaction)
WRITER(truncated, text__string(out, row->stack.is_cut ? "true" : "false"))

static void put_wall_time(const struct data_row *row, struct text *out)
{
	const struct clock_reference *clock = &row->session->env.clock;

	text__decimal(out, clock->wall_ns + (row->sample->time - clock->clock_ns), 0);
}

static void put_memory_access(const struct data_row *row, struct text *out)
{
	AUTO_TEXT struct text words = { 0 };

	data_src__print(row->sample->data_src, &words);
	data_row__put_string(row, strchr(text__c_string(&words), '|') + 1, out);
}

static void put_registers(const struct data_row *row, const struct registers *registers, u64 mask,
			  struct text *out)
{
	if (!registers->abi) {
		text__string(out, "null");
		return;
	}
	text__string(out, registers->abi == REGISTERS_32_BIT ? "{\"bits\":32" : "{\"bits\":64");
	for (size_t i = 0; i < registers->values.count; i++, mask &= mask - 1) {
		const char *const *names = row->session->arch->register_names;
		int bit = __builtin_ctzll(mask);

		text__string(out, ",\"");
		/* The second half of a wide register has the name of the first. */
		if (names[bit] && !(bit && names[bit - 1] && !strcmp(names[bit], names[bit - 1])))
			text__string(out, names[bit]);
		else
			text__printf(out, "bit%d", bit);
		text__string(out, "\":");
		put_json_hex(out, words__at(&registers->values, i));
	}
	text__char(out, '}');
}

WRITER(user_registers, put_registers(row, &row->sample->user_registers,
				     row->item->record_evsel->attr.sample_regs_user, out))
WRITER(interrupt_registers, put_registers(row, &row->sample->interrupt_registers,
					  row->item->record_evsel->attr.sample_regs_intr, out))

static void put_counters(const struct data_row *row, struct text *out)
{
	u64 format = row->item->record_evsel->attr.read_format;

	text__char(out, '[');
	for (size_t i = 0; i < sample__counter_count(row->sample, format); i++) {
		struct counter_value counter = sample__counter(row->sample, format, i);
		const struct {
			u64 bit;
			const char *key;
			u64 value;
		} parts[] = {
			{ READ_ID, ",\"id\":", counter.id },
			{ READ_TIME_ENABLED, ",\"enabled_ns\":", counter.enabled },
			{ READ_TIME_RUNNING, ",\"running_ns\":", counter.running },
			{ READ_LOST, ",\"lost\":", counter.lost },
		};

		text__string(out, i ? ",{\"value\":" : "{\"value\":");
		text__decimal(out, counter.value, 0);
		for (size_t k = 0; k < ARRAY_SIZE(parts); k++) {
			if (format & parts[k].bit) {
				text__string(out, parts[k].key);
				text__decimal(out, parts[k].value, 0);
			}
		}
		text__char(out, '}');
	}
	text__char(out, ']');
}

#define BRANCH_FIELDS (SHOW_BRSTACK | SHOW_BRSTACKSYM | SHOW_BRSTACKOFF | SHOW_BRCNTR)

const struct data_column data_columns[] = {
	{ "event", SHOW_EVENT, 0, COLUMN_ALWAYS, put_event },
	{ "time_ns", SHOW_TIME, SAMPLE_TIME, COLUMN_ALWAYS, put_time },
	{ "comm", SHOW_COMM, SAMPLE_TID, COLUMN_ALWAYS, put_comm },
	{ "pid", SHOW_PID, SAMPLE_TID, COLUMN_ALWAYS, put_pid },
	{ "tid", SHOW_TID, SAMPLE_TID, COLUMN_ALWAYS, put_tid },
	{ "cpu", SHOW_CPU, SAMPLE_CPU, COLUMN_ALWAYS, put_cpu },
	{ "period", SHOW_PERIOD, 0, COLUMN_ALWAYS, put_period },
	{ "wall_time_ns", SHOW_TOD, SAMPLE_TIME, COLUMN_PLAIN, put_wall_time },
	{ "mode", SHOW_MISC, 0, COLUMN_PLAIN, put_mode },
	{ "ip", SHOW_IP, SAMPLE_IP, COLUMN_PLAIN, put_ip },
	{ "sym", SHOW_SYM, SAMPLE_IP, COLUMN_PLAIN, data_row__put_symbol },
	{ "dso", SHOW_DSO, SAMPLE_IP, COLUMN_PLAIN, data_row__put_dso },
	{ "id", 0, SAMPLE_ID | SAMPLE_IDENTIFIER, COLUMN_PLAIN, put_id },
	{ "stream_id", 0, SAMPLE_STREAM_ID, COLUMN_PLAIN, put_stream_id },
	{ "addr", SHOW_ADDR, SAMPLE_ADDR, COLUMN_PLAIN, put_addr },
	{ "phys_addr", SHOW_PHYS_ADDR, SAMPLE_PHYS_ADDR, COLUMN_PLAIN, put_phys_addr },
	{ "data_src", SHOW_DATA_SRC, SAMPLE_DATA_SRC, COLUMN_PLAIN, put_data_src },
	{ "data_src_text", SHOW_DATA_SRC, SAMPLE_DATA_SRC, COLUMN_PLAIN, put_memory_access },
	{ "weight", SHOW_WEIGHT, SAMPLE_WEIGHT | SAMPLE_WEIGHT_STRUCT, COLUMN_PLAIN, put_weight },
	{ "ins_lat", SHOW_INS_LAT, SAMPLE_WEIGHT_STRUCT, COLUMN_PLAIN, put_ins_lat },
	{ "retire_lat", SHOW_RETIRE_LAT, SAMPLE_WEIGHT_STRUCT, COLUMN_PLAIN, put_retire_lat },
	{ "transaction", 0, SAMPLE_TRANSACTION, COLUMN_PLAIN, put_transaction },
	{ "cgroup", SHOW_CGROUP, SAMPLE_CGROUP, COLUMN_PLAIN, put_cgroup },
	{ "data_page_size", SHOW_DATA_PAGE_SIZE, SAMPLE_DATA_PAGE_SIZE, COLUMN_PLAIN,
	  put_data_page_size },
	{ "code_page_size", SHOW_CODE_PAGE_SIZE, SAMPLE_CODE_PAGE_SIZE, COLUMN_PLAIN,
	  put_code_page_size },
	{ "stack_size", 0, SAMPLE_STACK_USER, COLUMN_PLAIN, put_stack_size },
	{ "aux_size", 0, SAMPLE_AUX, COLUMN_PLAIN, put_aux_size },
	{ "raw", SHOW_BPF_OUTPUT, SAMPLE_RAW, COLUMN_PLAIN, data_row__put_raw },
	{ "trace", SHOW_TRACE, SAMPLE_RAW, COLUMN_NESTED, data_row__put_trace },
	{ "counters", 0, SAMPLE_READ, COLUMN_NESTED, put_counters },
	{ "uregs", SHOW_UREGS, SAMPLE_REGS_USER, COLUMN_NESTED, put_user_registers },
	{ "iregs", SHOW_IREGS, SAMPLE_REGS_INTR, COLUMN_NESTED, put_interrupt_registers },
	{ "branches", BRANCH_FIELDS, SAMPLE_BRANCH_STACK, COLUMN_NESTED, data_row__put_branches },
	{ "truncated", FRAME_FIELDS, SAMPLE_CALLCHAIN, COLUMN_PLAIN, put_truncated },
	{ "frames", FRAME_FIELDS, 0, COLUMN_PLAIN, data_row__put_frames },
	{ 0 },
};
