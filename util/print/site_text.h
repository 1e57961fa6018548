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
	u64 address; /* the one that the text has now */
	u32 style, length;
	struct site_text *other_style;
	u32 *address_places; /* offsets into the text, ending with UINT32_MAX */
	char text[];
};

struct site_text *site_text__make(struct resolver *resolver, struct site *site, u32 style);
void site_text__set_address(struct site_text *text, u64 address);

static inline void site_text__print(struct resolver *resolver, struct site *site, u64 address,
				    u32 style, struct text *out)
{
	struct site_text *text = site->memo;

	if (unlikely(!text || text->style != style))
		text = site_text__make(resolver, site, style);
	if (text->address != address)
		site_text__set_address(text, address);
	text__append(out, text->text, text->length);
}
