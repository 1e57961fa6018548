#include "util/trace/placeholder.h"

#define SYSTEM "lost_format"
#define ANY_PAGE_SIZE 4096

static void put_name(struct text *out, const char *name)
{
	text__append(out, name, strlen(name) + 1);
}

static void put_file(struct text *out, const char *content, bool swap)
{
	text__binary(out, strlen(content), sizeof(u64), swap);
	text__string(out, content);
}

static void put_format(struct text *out, u64 id, bool swap)
{
	AUTO_TEXT struct text format = { 0 };

	text__printf(&format,
		     "name: id_%" PRIu64 "\nID: %" PRIu64 "\nformat:\n"
		     "\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n\n\n"
		     "print fmt: \"?\"\n",
		     id, id);
	put_file(out, text__c_string(&format), swap);
}

void tracing_data__write_placeholders(const u64 *ids, size_t count, bool swap, struct text *out)
{
	put_name(out, "\027\010\104tracing0.5");
	text__char(out, swap != HOST_IS_BIG_ENDIAN);
	text__char(out, sizeof(u64));
	text__binary(out, ANY_PAGE_SIZE, sizeof(u32), swap);
	put_name(out, "header_page");
	put_file(out,
		 "\tfield: u64 timestamp;\toffset:0;\tsize:8;\tsigned:0;\n"
		 "\tfield: local_t commit;\toffset:8;\tsize:8;\tsigned:1;\n"
		 "\tfield: char data;\toffset:16;\tsize:4080;\tsigned:1;\n",
		 swap);
	put_name(out, "header_event");
	put_file(out, "", swap);
	text__binary(out, 0, sizeof(u32), swap); /* ftrace's own formats */
	text__binary(out, 1, sizeof(u32), swap); /* systems */
	put_name(out, SYSTEM);
	text__binary(out, count, sizeof(u32), swap);
	for (size_t i = 0; i < count; i++)
		put_format(out, ids[i], swap);
	text__repeat(out, '\0', 2 * sizeof(u32)); /* no symbols and no strings */
}

bool trace_event__is_placeholder(const struct trace_event *event)
{
	return !strncmp(trace_event__name(event), SYSTEM ":", strlen(SYSTEM ":"));
}
