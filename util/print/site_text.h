/* A place in the code as script prints it. The text is made once for each site and style. */
#pragma once

#include "util/print/fields.h"
#include "util/unwind/resolver.h"

/* A style has the SHOW_ bits from SHOW_IP to SHOW_SRCLINE, and these. */
#define STYLE_FIELDS (SHOW_IP | SHOW_SYM | SHOW_SYMOFF | SHOW_DSO | SHOW_DSOFF | SHOW_SRCLINE)
#define STYLE_FRAME BIT(0)   /* a line of a stack, and not a part of the sample's line */
#define STYLE_INLINES BIT(1) /* with a line for each inlined function */
#define STYLE_FULL_PATHS BIT(2)
#define STYLE_BARE BIT(3) /* no space before the symbol */

#define ADDRESS_WIDTH 16

struct site_text {
	u64 address; /* the one that the text shows */
	u32 style, length;
	struct site_text *other_style;
	/* Where the later lines have their address, ending with 0. NULL if there is one line. */
	const u32 *later_places;
	char text[];
};

struct site_text *site_text__make(struct resolver *resolver, struct site *site, u64 address,
				  u32 style);
/* Corrects a copy of the text, for a process that has the site at another address. */
void site_text__readdress(const struct site_text *text, char *copy, u64 address);

static inline void site_text__print(struct resolver *resolver, struct site *site, u64 address,
				    u32 style, struct text *out)
{
	struct site_text *text = site->memo;

	if (unlikely(!text || text->style != style))
		text = site_text__make(resolver, site, address, style);

	char *copy = memcpy(text__reserve(out, text->length), text->text, text->length);

	out->length += text->length;
	if (text->address != address)
		site_text__readdress(text, copy, address);
}
