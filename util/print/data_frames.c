/* Places in the code as data. A site's text is made once, and only its address is added each time.
 */
#include "util/print/branch_names.h"
#include "util/print/data_row.h"

#define STYLE_INLINES BIT(0)
#define KEY_ROOM 16

struct site_data {
	struct site_data *other_style;
	u32 style;
	u32 count;  /* of the site's frames */
	u32 ends[]; /* of each one's text, which follows; then those of its symbol and dso */
};

static const char *text_of(const struct site_data *data)
{
	return (const char *)&data->ends[data->count + 2];
}

static void put_key(struct text *out, const char *key)
{
	text__string(out, ",\"");
	text__string(out, key);
	text__string(out, "\":");
}

static void put_name(struct text *out, const char *key, const char *name)
{
	put_key(out, key);
	if (name)
		escape__json_string(out, name);
	else
		text__string(out, "null");
}

static void put_number(struct text *out, const char *key, bool is_known, u64 number)
{
	put_key(out, key);
	if (is_known)
		text__decimal(out, number, 0);
	else
		text__string(out, "null");
}

/* All of a frame that follows its address, and a comma. */
static void put_frame(struct site *site, u64 fields, const struct source_frame *source,
		      bool is_inlined, struct text *out)
{
	const struct symbol *symbol = fields & (SHOW_SYM | SHOW_SYMOFF) ? site__symbol(site) : NULL;
	size_t start = out->length;

	text__repeat(out, '"', !!(fields & SHOW_IP));
	if (fields & SHOW_SYM)
		put_name(out, "sym", is_inlined ? source->function : symbol ? symbol->name : NULL);
	if (fields & SHOW_SYMOFF && !is_inlined)
		put_number(out, "symoff", symbol, symbol ? site->offset - symbol->start : 0);
	if (fields & SHOW_DSO && !is_inlined)
		put_name(out, "dso", site->dso_name);
	if (fields & SHOW_DSOFF && !is_inlined && site->dso) {
		put_key(out, "dsoff");
		put_json_hex(out, site->offset);
	}
	if (fields & SHOW_SRCLINE) {
		put_name(out, "file", source ? source->file : NULL);
		put_number(out, "line", source && source->file, source ? source->line : 0);
	}
	text__string(out, is_inlined ? ",\"inlined\":true" : "");
	if (!(fields & SHOW_IP)) {
		text__repeat(out, ',', out->length == start);
		text__c_string(out);
		out->data[start] = '{';
	}
	text__string(out, "},");
}

static COLD struct site_data *render(const struct data_row *row, struct site *site, u32 style)
{
	bool inlines = style & STYLE_INLINES && site__symbol(site);
	const struct source_frame *sources = NULL;
	AUTO_TEXT struct text text = { 0 };
	size_t known = 0;

	if (inlines || style & SHOW_SRCLINE)
		sources = resolver__sources(row->resolver, site, style & SHOW_SRCLINE, &known);

	size_t count = inlines && known ? known : 1;
	AUTO_FREE u32 *ends = xcalloc(count + 2, sizeof(u32));

	for (size_t i = 0; i < count; i++) {
		put_frame(site, style, known ? &sources[i] : NULL, i + 1 < count, &text);
		if (row->is_csv)
			double_quotes(&text, i ? ends[i - 1] : 0);
		ends[i] = text.length;
	}
	if (style & SHOW_SYM)
		data_row__put_string(row, site__symbol(site) ? site->symbol.name : NULL, &text);
	ends[count] = text.length;
	data_row__put_string(row, site->dso_name, &text);
	ends[count + 1] = text.length;

	size_t ends_size = (count + 2) * sizeof(u32);
	struct site_data *data =
		arena__alloc(&row->resolver->arena, sizeof(*data) + ends_size + text.length);

	*data = (struct site_data){ site->memo, style, count };
	memcpy(mempcpy(data->ends, ends, ends_size), text__c_string(&text), text.length);
	return site->memo = data;
}

static inline const struct site_data *data_of(const struct data_row *row, struct site *site)
{
	u32 style = (row->fields & FRAME_FIELDS) | (row->inlines ? STYLE_INLINES : 0);
	const struct site_data *data = site->memo;

	while (likely(data) && unlikely(data->style != style))
		data = data->other_style;
	return data ?: render(row, site, style);
}

static void put_part(const struct site_data *data, size_t part, struct text *out)
{
	text__append(out, text_of(data) + data->ends[part - 1],
		     data->ends[part] - data->ends[part - 1]);
}

void data_row__put_symbol(const struct data_row *row, struct text *out)
{
	const struct site_data *data = data_of(row, row->site);

	put_part(data, data->count, out);
}

void data_row__put_dso(const struct data_row *row, struct text *out)
{
	const struct site_data *data = data_of(row, row->site);

	put_part(data, data->count + 1, out);
}

void data_row__put_frames(const struct data_row *row, struct text *out)
{
	static const char keys[2][KEY_ROOM] = { "{\"ip\":\"0x", "{\"\"ip\"\":\"\"0x" };
	const char *key = keys[row->is_csv];
	size_t key_size = row->is_csv ? strlen(keys[1]) : strlen(keys[0]);

	if (row->is_csv)
		text__char(out, '"');
	text__char(out, '[');
	for (const struct frame *frame = row->stack.frames;
	     frame < row->stack.frames + row->stack.count; frame++) {
		const struct site_data *data = data_of(row, frame->site);

		for (u32 i = 0, start = 0; i < data->count; start = data->ends[i++]) {
			size_t size = data->ends[i] - start;
			char *at = text__reserve(out, KEY_ROOM + NUMBER_ROOM + size);

			if (likely(row->fields & SHOW_IP))
				at = put_hex((char *)memcpy(at, key, KEY_ROOM) + key_size,
					     frame->address, 0);
			text__advance_to(out, mempcpy(at, text_of(data) + start, size));
		}
	}
	out->length -= !!row->stack.count;
	text__char(out, ']');
	if (row->is_csv)
		text__char(out, '"');
}

static void put_branch_place(const struct data_row *row, u64 address, const char *const keys[3],
			     struct text *out)
{
	struct site *site = resolver__any_site(row->resolver, row->item->thread,
					       sample__cpumode(row->sample), address);

	if (row->fields & SHOW_BRSTACKSYM)
		put_name(out, keys[0], site__symbol(site) ? site->symbol.name : NULL);
	if (row->fields & SHOW_BRSTACKOFF) {
		put_name(out, keys[1], site->dso_name);
		put_key(out, keys[2]);
		put_json_hex(out, site->dso ? site->offset : address);
	}
}

static void put_branch_flags(const struct branch *branch, struct text *out)
{
	static const char *const flags[] = {
		[BRANCH_MISPREDICTED] = ",\"mispredicted\":true",
		[BRANCH_PREDICTED] = ",\"predicted\":true",
		[BRANCH_IN_TRANSACTION] = ",\"in_transaction\":true",
		[BRANCH_ABORT] = ",\"abort\":true",
		[BRANCH_NOT_TAKEN] = ",\"not_taken\":true",
	};

	put_number(out, "cycles", true, branch__flag(branch, BRANCH_CYCLES));
	for (size_t flag = 0; flag < ARRAY_SIZE(flags); flag++)
		if (flags[flag] && branch__flag(branch, flag))
			text__string(out, flags[flag]);
	if (branch__flag(branch, BRANCH_TYPE))
		put_name(out, "type", branch__type_name(branch));
	if (branch__speculation_name(branch))
		put_name(out, "speculation", branch__speculation_name(branch));
}

void data_row__put_branches(const struct data_row *row, struct text *out)
{
	static const char *const from_keys[] = { "from_sym", "from_dso", "from_dsoff" };
	static const char *const to_keys[] = { "to_sym", "to_dso", "to_dsoff" };
	const struct words *counters = &row->sample->branch_counters;

	text__char(out, '[');
	for (size_t i = 0; i < sample__branch_count(row->sample); i++) {
		struct branch branch = sample__branch(row->sample, i);

		text__string(out, i ? ",{\"from\":" : "{\"from\":");
		put_json_hex(out, branch.from);
		put_key(out, "to");
		put_json_hex(out, branch.to);
		put_branch_flags(&branch, out);
		if (row->fields & (SHOW_BRSTACKSYM | SHOW_BRSTACKOFF)) {
			put_branch_place(row, branch.from, from_keys, out);
			put_branch_place(row, branch.to, to_keys, out);
		}
		if (row->fields & SHOW_BRCNTR && i < counters->count) {
			put_key(out, "counters");
			put_json_hex(out, words__at(counters, i));
		}
		text__char(out, '}');
	}
	text__char(out, ']');
}
