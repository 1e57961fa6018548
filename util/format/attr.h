/* perf_event_attr: how an event was recorded. */
#pragma once

#include "util/base/text.h"
#include "util/format/constants.h"

#define ATTR_FIRST_SIZE 64
#define ATTR_KNOWN_SIZE 144
#define ATTR_MAX_SIZE 4096

/* The one-bit flags that change how a recording is read. attr_fields has them all. */
#define ATTR_EXCLUDE_USER BIT(4)
#define ATTR_EXCLUDE_KERNEL BIT(5)
#define ATTR_EXCLUDE_HV BIT(6)
#define ATTR_INHERIT BIT(1)
#define ATTR_FREQ BIT(10)
#define ATTR_PRECISE_SHIFT 15
#define ATTR_SAMPLE_ID_ALL BIT(18)
#define ATTR_EXCLUDE_HOST BIT(19)
#define ATTR_EXCLUDE_GUEST BIT(20)
#define ATTR_EXCLUDE_CALLCHAIN_USER BIT(22)
#define ATTR_USE_CLOCKID BIT(25)
#define ATTR_CONTEXT_SWITCH BIT(26)
#define ATTR_BUILD_ID BIT(34)
#define ATTR_DEFER_CALLCHAIN BIT(38)

/* Laid out as in the file, in the host's byte order. Fields past `size` are zero. */
struct attr {
	u32 type, size;
	u64 config;
	u64 sample_period; /* a frequency, with ATTR_FREQ */
	u64 sample_type, read_format;
	u64 flags; /* numbered as on a little-endian machine */
	u32 wakeup_events, bp_type;
	u64 config1, config2;
	u64 branch_sample_type, sample_regs_user;
	u32 sample_stack_user;
	s32 clockid;
	u64 sample_regs_intr;
	u32 aux_watermark;
	u16 sample_max_stack, reserved;
	u32 aux_sample_size;
	u32 aux_flags; /* numbered like `flags` */
	u64 sig_data, config3, config4;
	struct bytes future; /* what a newer perf wrote past ATTR_KNOWN_SIZE, in the file's order */
};

enum attr_style {
	ATTR_DECIMAL,
	ATTR_SIGNED,
	ATTR_HEX,
	ATTR_TYPE,
	ATTR_CONFIG,
	ATTR_SAMPLE_TYPE,
	ATTR_READ_FORMAT,
	ATTR_BRANCH_TYPE,
};

struct attr_field {
	const char *name;
	const char *perf_name; /* where perf names both members of a union */
	u8 offset, size;
	u8 first_bit, bits; /* of a bit-field; 0 bits for a whole member */
	enum attr_style style;
};

/* In file order, ending with a null name. Every bit of a known attr is in one field. */
extern const struct attr_field attr_fields[];

u64 attr__get(const struct attr *attr, const struct attr_field *field);

/* The size that an attr gives itself, or 0 if that is impossible or more than `bytes` holds. */
u32 attr__size_in(struct bytes bytes, bool swap);
/* `bytes` is the whole attr. `future` points into it. */
void attr__parse(struct attr *attr, struct bytes bytes, bool swap);
/* Appends attr->size bytes. */
void attr__write(const struct attr *attr, bool swap, struct text *out);
