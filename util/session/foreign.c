#include "util/session/foreign.h"

#include <string.h>

#define SIGNATURE(offset, magic, advice)                 \
	{                                                \
		offset, magic, sizeof(magic) - 1, advice \
	}
#define UNPACK(format, program)                                                                  \
	"a file compressed with " format ", not a recording; unpack it, or pipe it in: " program \
	" FILE | perfdig COMMAND"

static const struct {
	size_t offset;
	const char *magic;
	size_t size;
	const char *advice;
} signatures[] = {
	SIGNATURE(0, "\x1f\x8b", UNPACK("gzip", "zcat")),
	SIGNATURE(0, "\xfd\x37zXZ", UNPACK("xz", "xzcat")),
	SIGNATURE(0, "\x28\xb5\x2f\xfd", UNPACK("zstd", "zstdcat")),
	SIGNATURE(0, "BZh", UNPACK("bzip2", "bzcat")),
	SIGNATURE(0, "\x04\x22\x4d\x18", UNPACK("lz4", "lz4cat")),
	SIGNATURE(0, "PK\x03\x04", "a zip archive, not a recording; unzip it first"),
	SIGNATURE(0, "7z\xbc\xaf", "a 7z archive, not a recording; unpack it first"),
	SIGNATURE(257, "ustar", "a tar archive, not a recording; unpack it first"),
	SIGNATURE(0, "\177ELF",
		  "an ELF binary, not a recording; record it with 'perf record' first"),
	SIGNATURE(0, "DTiJ", "a jitdump, not a recording; name the recording, which refers to it"),
	SIGNATURE(0, "\x17\x08\x44tracing",
		  "a trace-cmd recording, not one of perf's; read it with trace-cmd"),
	SIGNATURE(0, "PERFILE2", "cut short inside its header; nothing can be recovered"),
	SIGNATURE(0, "2ELIFREP", "cut short inside its header; nothing can be recovered"),
	SIGNATURE(0, "\0\0\0\0\0\0\0\0",
		  "starts with zeros where a recording has its header; nothing can be recovered"),
};

static bool is_text(struct bytes start)
{
	for (size_t i = 0; i < MIN(start.size, FOREIGN_SAMPLE_SIZE); i++)
		if (start.data[i] < '\t')
			return false;
	return true;
}

bool foreign__explain(struct bytes start, struct error *error)
{
	if (!start.size)
		return error__set(error, "empty; did 'perf record' fail?");
	for (size_t i = 0; i < ARRAY_SIZE(signatures); i++)
		if (start.size >= signatures[i].offset + signatures[i].size &&
		    !memcmp(start.data + signatures[i].offset, signatures[i].magic,
			    signatures[i].size))
			return error__set(error, "%s", signatures[i].advice);
	if (is_text(start))
		return error__set(
			error,
			"text, such as perf script prints, not a recording; name the file that 'perf record' wrote");
	return error__set(error, "not a perf recording: it does not start with PERFILE2");
}
