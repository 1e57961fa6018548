#include "util/stat/cpu_map.h"

#include "util/format/env.h"

enum {
	ENCODING_LIST,
	ENCODING_MASK,
	ENCODING_RANGE
};

#define ENCODED_ANY_CPU 0xffff

static void read_list(s32 **cpus, struct cursor *body)
{
	for (u16 left = cursor__u16(body); left && !body->failed; left--) {
		u16 cpu = cursor__u16(body);

		arrput(*cpus, cpu == ENCODED_ANY_CPU ? ANY_CPU : cpu);
	}
}

static void read_mask(s32 **cpus, struct cursor *body)
{
	size_t words = cursor__u16(body), size = cursor__u16(body);

	if ((size != sizeof(u32) && size != sizeof(u64)) || words * size * 8 > MAX_CPUS) {
		cursor__fail(body);
		return;
	}
	cursor__skip(body, size - sizeof(u32)); /* padding before long words */
	for (size_t word = 0; word < words; word++)
		for (u64 bits = cursor__uint(body, size); bits; bits &= bits - 1)
			arrput(*cpus, word * size * 8 + __builtin_ctzll(bits));
}

static void read_range(s32 **cpus, struct cursor *body)
{
	if (cursor__u8(body))
		arrput(*cpus, ANY_CPU);
	cursor__skip(body, 1);

	s32 first = cursor__u16(body), last = cursor__u16(body);

	for (s32 cpu = first; cpu <= last && cpu != ENCODED_ANY_CPU; cpu++)
		arrput(*cpus, cpu);
}

bool cpu_map__read(s32 **cpus, struct cursor body)
{
	u16 encoding = cursor__u16(&body);

	array_clear(*cpus);
	if (encoding == ENCODING_LIST)
		read_list(cpus, &body);
	else if (encoding == ENCODING_MASK)
		read_mask(cpus, &body);
	else if (encoding == ENCODING_RANGE)
		read_range(cpus, &body);
	else
		cursor__fail(&body);
	if (body.failed || !arrlenu(*cpus)) {
		arrfree(*cpus);
		return !body.failed;
	}
	cpu_map__normalize(*cpus);
	return true;
}

static int compare_cpus(const void *a, const void *b)
{
	return COMPARE(*(const s32 *)a, *(const s32 *)b);
}

void cpu_map__normalize(s32 *cpus)
{
	size_t kept = 0;

	array_sort(cpus, compare_cpus);
	for (size_t i = 0; i < arrlenu(cpus); i++)
		if (!kept || cpus[i] != cpus[kept - 1])
			cpus[kept++] = cpus[i];
	if (cpus)
		stbds_header(cpus)->length = kept;
}

ssize_t cpu_map__find(const s32 *cpus, s32 cpu)
{
	const s32 *found =
		cpus ? bsearch(&cpu, cpus, arrlenu(cpus), sizeof(cpu), compare_cpus) : NULL;

	return found ? found - cpus : -1;
}
