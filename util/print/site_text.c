#include "util/print/site_text.h"

#include "util/base/escape.h"

struct draft {
	struct site *site;
	u32 style;
	struct text text;
	u64 address;
	u32 *later_places; /* array */
};

static void put_symbol(struct draft *draft, const char *inlined_name)
{
	const struct symbol *symbol = site__symbol(draft->site);

	text__repeat(&draft->text, ' ', !(draft->style & STYLE_BARE));
	escape__terminal_string(&draft->text, inlined_name ?: symbol ? symbol->name : "[unknown]");
	if (symbol && draft->style & SHOW_SYMOFF) {
		text__string(&draft->text, "+0x");
		text__hex(&draft->text, draft->site->offset - symbol->start, 0);
	}
}

static void put_dso(struct draft *draft)
{
	const struct site *site = draft->site;
	bool shows_offset = draft->style & SHOW_DSOFF && site->dso &&
			    site->dso->identity.kind != DSO_PERF_MAP &&
			    site->dso->identity.kind != DSO_KSYMBOL && !dso__is_kallsyms(site->dso);

	text__string(&draft->text, " (");
	escape__terminal_string(&draft->text, shows_offset ? site->dso->identity.name : site->dso_name ?: "[unknown]");
	if (shows_offset) {
		text__string(&draft->text, "+0x");
		text__hex(&draft->text, site->offset, 0);
	}
	text__char(&draft->text, ')');
}

static void put_source_line(struct draft *draft, const struct source_frame *source)
{
	const struct site *site = draft->site;

	if (!site->dso)
		return;
	text__string(&draft->text, "\n  ");
	if (source && source->file) {
		escape__terminal_string(&draft->text, draft->style & STYLE_FULL_PATHS
							      ? source->file
							      : basename(source->file));
		text__printf(&draft->text, ":%u", source->line);
	} else {
		escape__terminal_string(&draft->text, site->dso->short_name);
		text__printf(&draft->text, "[%" PRIx64 "]", site->offset);
	}
}

static void put_function(struct draft *draft, const struct source_frame *source, bool is_inlined)
{
	text__repeat(&draft->text, '\t', !!(draft->style & STYLE_FRAME));
	if (draft->style & SHOW_IP) {
		if (draft->text.length > 1)
			arrput(draft->later_places, draft->text.length);
		text__hex(&draft->text, draft->address, ADDRESS_WIDTH);
	}
	if (draft->style & SHOW_SYM)
		put_symbol(draft, is_inlined ? source->function ?: "??" : NULL);
	if (draft->style & SHOW_DSO && !is_inlined)
		put_dso(draft);
	if (draft->style & SHOW_SRCLINE)
		put_source_line(draft, source);
	if (is_inlined)
		text__string(&draft->text, " (inlined)");
	text__repeat(&draft->text, '\n', !!(draft->style & STYLE_FRAME));
}

static struct site_text *render(struct resolver *resolver, struct site *site, u64 address,
				u32 style)
{
	struct draft draft = {
		.site = site, .style = style, .address = address, .text = resolver->scratch
	};
	bool shows_inlines = style & STYLE_INLINES && site__symbol(site);
	const struct source_frame *sources = NULL;
	size_t count = 0, at = 0;

	if (shows_inlines || style & SHOW_SRCLINE)
		sources = resolver__sources(resolver, site, style & SHOW_SRCLINE, &count);
	for (; shows_inlines && at + 1 < count; at++)
		put_function(&draft, &sources[at], true);
	put_function(&draft, count ? &sources[at] : NULL, false);

	struct site_text *text = arena__alloc(&resolver->arena, sizeof(*text) + draft.text.length);

	*text = (struct site_text){ .address = address,
				    .style = style,
				    .length = draft.text.length };
	memcpy(text->text, text__c_string(&draft.text), draft.text.length);
	if (draft.later_places) {
		arrput(draft.later_places, 0);
		text->later_places = arena__copy(&resolver->arena, draft.later_places,
						 arrlenu(draft.later_places) * sizeof(u32));
	}
	resolver->scratch = draft.text;
	resolver->scratch.length = 0;
	arrfree(draft.later_places);
	return text;
}

struct site_text *site_text__make(struct resolver *resolver, struct site *site, u64 address,
				  u32 style)
{
	struct site_text **link = (struct site_text **)&site->memo;

	while (*link && (*link)->style != style)
		link = &(*link)->other_style;
	if (!*link)
		*link = render(resolver, site, address, style);
	return *link;
}

void site_text__readdress(const struct site_text *text, char *copy, u64 address)
{
	char *first = copy + !!(text->style & STYLE_FRAME);

	if (!(text->style & SHOW_IP))
		return;
	put_hex_word(first, address);
	for (const u32 *place = text->later_places; place && *place; place++)
		memcpy(copy + *place, first, ADDRESS_WIDTH);
}
