/* A sample's raw bytes: a tracepoint's fields, or what a BPF program put out. */
#include "util/print/line.h"
#include "util/trace/trace.h"

#define BPF_BYTES_PER_ROW 8

static bool name_kernel_address(void *context, u64 address, const char **name, u64 *start,
				const char **module)
{
	const struct line *line = context;
	struct site *site = resolver__site(line->worker->resolver, line->item->thread,
					   CPUMODE_KERNEL, address, false);
	const struct symbol *symbol = site__symbol(site);

	if (!symbol)
		return false;
	*name = symbol->name;
	*start = address - (site->offset - symbol->start);
	*module = site->dso->identity.kind == DSO_MODULE ? site->dso->short_name : NULL;
	return true;
}

static void put_hex_bytes(struct text *out, const u8 *bytes, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		text__char(out, ' ');
		text__advance_to(out, put_hex_digits(text__reserve(out, NUMBER_ROOM), bytes[i], 2));
	}
}

void line__payload(const struct line *line)
{
	const struct trace_event *event = line->item->evsel->trace_event;
	struct trace_symbolizer symbolizer = { name_kernel_address, (void *)line };
	struct bytes payload = line->sample->raw;

	/* The other members of a leader-sampled group have no payload of their own. */
	if (!payload.size || line->item->evsel != line->item->record_evsel)
		return;
	if (likely(event)) {
		trace_event__print(event, payload, &symbolizer, line->out);
	} else {
		text__string(line->out, "raw:");
		put_hex_bytes(line->out, payload.data, payload.size);
	}
}

static bool is_printable(u8 byte)
{
	return byte >= ' ' && byte <= '~';
}

/* Printable characters, and then only NULs. */
static bool is_string(struct bytes bytes)
{
	size_t length = 0, end;

	while (length < bytes.size && is_printable(bytes.data[length]))
		length++;
	for (end = length; end < bytes.size && !bytes.data[end];)
		end++;
	return end == bytes.size && length < end;
}

void line__bpf_output(const struct line *line)
{
	struct bytes raw = line->sample->raw;
	struct text *out = line->out;

	text__char(out, '\n');
	for (size_t at = 0; at < raw.size; at += BPF_BYTES_PER_ROW) {
		size_t count = MIN(raw.size - at, BPF_BYTES_PER_ROW),
		       missing = BPF_BYTES_PER_ROW - count;

		text__printf(out, "%17s %04zx:", at ? "" : "BPF output:", at);
		put_hex_bytes(out, raw.data + at, count);
		text__repeat(out, ' ', 3 * missing + 2);
		for (size_t i = at; i < at + count; i++)
			text__char(out, is_printable(raw.data[i]) ? raw.data[i] : '.');
		text__repeat(out, ' ', missing);
		text__char(out, '\n');
	}
	if (is_string(raw))
		text__printf(out, "%17s \"%s\"\n", "BPF string:", raw.data);
}
