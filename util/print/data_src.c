#include "util/print/data_src.h"

#define PART(word, shift, bits) ((unsigned int)((word) >> (shift) & (BIT(bits) - 1)))
#define NAMES(...) ((const char *const[]){ __VA_ARGS__, NULL })

/* In the level and TLB parts. */
enum {
	NOT_AVAILABLE = 1,
	HIT = 2,
	MISS = 4,
	FIRST_PLACE_SHIFT = 3
};
enum {
	LEVEL_NUMBER_NOT_AVAILABLE = 15
};

/* Names each set bit, with "or" between them. Returns false if there is none. */
static bool put_any_of(struct text *out, unsigned int bits, const char *const *names)
{
	bool any = false;

	for (; *names; names++, bits >>= 1) {
		if (!(bits & 1))
			continue;
		text__string(out, any ? " or " : "");
		text__string(out, *names);
		any = true;
	}
	return any;
}

static void put_operation(struct text *out, unsigned int operation)
{
	text__string(out, operation ? NAMES("N/A", "LOAD", "STORE", "PFETCH",
					    "EXEC")[__builtin_ctz(operation)]
				    : "No");
}

static void put_numbered_level(struct text *out, u64 word)
{
	static const char *const hops[8] = { "", "core, same node ", "node, same socket ",
					     "socket, same board ", "board " };
	static const char *const levels[] = {
		NULL,	"L1",	    "L2",  "L3",  "L4",	       "L2 MHB",  "Memory-side Cache",
		NULL,	"Uncached", "CXL", "I/O", "Any cache", "LFB/MAB", "RAM",
		"PMEM",
	};
	unsigned int number = PART(word, 33, 4);

	text__string(out, PART(word, 37, 1) ? "Remote " : "");
	text__string(out, hops[PART(word, 43, 3)] ?: "");
	if (levels[number])
		text__string(out, levels[number]);
	else
		text__printf(out, "Unknown level %u", number);
}

/* Newer kernels give the level a number, and older ones a bit. */
static void put_level(struct text *out, u64 word)
{
	unsigned int bits = PART(word, 5, 14), number = PART(word, 33, 4);

	if (number && number != LEVEL_NUMBER_NOT_AVAILABLE) {
		put_numbered_level(out, word);
	} else if (!put_any_of(out, bits >> FIRST_PLACE_SHIFT,
			       NAMES("L1", "LFB/MAB", "L2", "L3", "Local RAM", "Remote RAM (1 hop)",
				     "Remote RAM (2 hops)", "Remote Cache (1 hop)",
				     "Remote Cache (2 hops)", "I/O", "Uncached"))) {
		text__string(out, "N/A");
		return;
	}
	text__string(out, bits & HIT ? " hit" : bits & MISS ? " miss" : " ");
}

static void put_tlb(struct text *out, unsigned int bits)
{
	if (!put_any_of(out, bits & ~(HIT | MISS),
			NAMES("N/A", "", "", "L1", "L2", "Walker", "Fault")))
		text__string(out, "N/A");
	text__string(out, bits & HIT ? " hit" : "");
	text__string(out, bits & MISS ? " miss" : "");
}

void data_src__print(u64 word, struct text *out)
{
	unsigned int snoop = PART(word, 19, 5) | PART(word, 38, 2) << 5;
	unsigned int lock = PART(word, 24, 2), blocked = PART(word, 40, 3);

	text__hex(out, word, 16);
	text__string(out, " |OP ");
	put_operation(out, PART(word, 0, 5));
	text__string(out, "|LVL ");
	put_level(out, word);
	text__string(out, "|SNP ");
	if (!put_any_of(out, snoop, NAMES("N/A", "None", "Hit", "Miss", "HitM", "Fwd", "Peer")))
		text__string(out, "N/A");
	text__string(out, "|TLB ");
	put_tlb(out, PART(word, 26, 7));
	text__string(out, "|LCK ");
	text__string(out, lock & NOT_AVAILABLE ? "N/A" : lock ? "Yes" : "No");
	text__string(out, "|BLK ");
	text__string(out, blocked & NOT_AVAILABLE
				  ? " N/A"
				  : NAMES(" N/A", " Data", " Addr", " Data Addr")[blocked >> 1]);
}
