/* The values that are made from a run of bytes: arrays, masks and addresses. */
#include <arpa/inet.h>
#include <ctype.h>

#include "util/base/escape.h"
#include "util/trace/plan.h"

/* As Linux numbers and lays them out, on every architecture. */
enum {
	FAMILY_IPV4 = 2,
	FAMILY_IPV6 = 10,
	SOCKADDR_PORT = 2,
	SOCKADDR_IPV4 = 4,
	SOCKADDR_IPV6 = 8,
	SOCKADDR_IPV4_SIZE = 16,
	SOCKADDR_IPV6_SIZE = 28,
	IPV4_SIZE = 4,
	IPV6_SIZE = 16,
	MAC_SIZE = 6,
	UUID_SIZE = 16,
};

static void print_hex_bytes(struct text *out, const u8 *bytes, size_t count, const char *separator)
{
	size_t gap = strlen(separator);
	char *at = text__reserve(out, count * (2 + gap) + NUMBER_ROOM);

	for (size_t i = 0; i < count; i++) {
		for (size_t j = 0; i && j < gap; j++)
			*at++ = separator[j];
		*at++ = "0123456789abcdef"[bytes[i] >> 4];
		*at++ = "0123456789abcdef"[bytes[i] & 0xf];
	}
	text__advance_to(out, at);
}

static void print_array(struct text *out, struct bytes bytes, u64 count, u64 size, bool swap)
{
	if (!is_integer_size(size))
		size = 1;
	text__char(out, '{');
	for (size_t i = 0; i < MIN(count, bytes.size / size); i++) {
		text__string(out, i ? ",0x" : "0x");
		text__hex(out, load_uint(bytes.data + i * size, size, swap), 0);
	}
	text__char(out, '}');
}

/* A mask is an array of the kernel's longs, the least significant first. */
static u8 mask_byte(const struct trace_kernel *kernel, struct bytes mask, size_t index)
{
	if (kernel->big_endian)
		index ^= kernel->long_size - 1;
	return index < mask.size ? mask.data[index] : 0;
}

static void print_bitmask(struct text *out, const struct trace_kernel *kernel, struct bytes mask)
{
	for (size_t index = mask.size; index--;) {
		print_hex_bytes(out, &(u8){ mask_byte(kernel, mask, index) }, 1, "");
		if (index && index % sizeof(u32) == 0)
			text__char(out, ',');
	}
}

static void print_cpu_list(struct text *out, const struct trace_kernel *kernel, struct bytes mask)
{
	const char *separator = "";

	for (size_t first = 0, end; first < 8 * mask.size; first = end + 1) {
		for (end = first; mask_byte(kernel, mask, end / 8) >> end % 8 & 1;)
			end++;
		if (end == first)
			continue;
		text__string(out, separator);
		text__decimal(out, first, 0);
		if (end - 1 > first) {
			text__char(out, '-');
			text__decimal(out, end - 1, 0);
		}
		separator = ",";
	}
}

static void print_mac(struct text *out, const char *extension, struct bytes bytes)
{
	u8 ordered[MAC_SIZE];

	if (bytes.size != MAC_SIZE) {
		text__string(out, "INVALIDMAC");
		return;
	}
	for (size_t i = 0; i < MAC_SIZE; i++)
		ordered[i] = bytes.data[extension[1] == 'R' ? MAC_SIZE - 1 - i : i];
	print_hex_bytes(out, ordered, MAC_SIZE,
			extension[0] == 'm'   ? ""
			: extension[1] == 'F' ? "-"
					      : ":");
}

static void print_uuid(struct text *out, const char *extension, struct bytes bytes)
{
	static const u8 group_sizes[] = { 4, 2, 2, 2, 6 };
	const size_t integer_groups = 3;
	size_t start = out->length;

	if (bytes.size != UUID_SIZE) {
		text__string(out, "INVALIDUUID");
		return;
	}
	for (size_t group = 0; group < ARRAY_SIZE(group_sizes); group++) {
		bool reversed = group < integer_groups && tolower(extension[1]) == 'l';
		size_t size = group_sizes[group];

		text__repeat(out, '-', group > 0);
		for (size_t i = 0; i < size; i++)
			print_hex_bytes(out, &bytes.data[reversed ? size - 1 - i : i], 1, "");
		bytes.data += size;
	}
	for (size_t i = start; isupper(extension[1]) && i < out->length; i++)
		out->data[i] = toupper(out->data[i]);
}

static void print_ipv4(struct text *out, const u8 *address, bool padded, bool reversed)
{
	char *at = text__reserve(out, IPV4_SIZE * 4 + NUMBER_ROOM);

	for (size_t i = 0; i < IPV4_SIZE; i++) {
		u8 part = address[reversed ? IPV4_SIZE - 1 - i : i];

		at = put_decimal_digits(at, part, padded ? 3 : decimal_length(part));
		*at++ = '.';
	}
	text__advance_to(out, at - 1);
}

static void print_ipv6(struct text *out, const char *extension, const u8 *address)
{
	char compressed[INET6_ADDRSTRLEN];

	if (extension[0] == 'I' && strchr(extension, 'c')) {
		text__string(out, inet_ntop(AF_INET6, address, compressed, sizeof(compressed)));
		return;
	}
	for (size_t at = 0; at < IPV6_SIZE; at += 2) {
		text__repeat(out, ':', at && extension[0] == 'I');
		print_hex_bytes(out, address + at, 2, "");
	}
}

static void print_sockaddr(struct text *out, const char *extension, struct bytes bytes, bool swap)
{
	u16 family = bytes.size >= sizeof(u16) ? load_u16(bytes.data, swap) : 0;
	bool has_port = strchr(extension, 'p');

	if (family == FAMILY_IPV4 && bytes.size >= SOCKADDR_IPV4_SIZE) {
		print_ipv4(out, bytes.data + SOCKADDR_IPV4, extension[0] == 'i',
			   strchr(extension, 'l'));
	} else if (family == FAMILY_IPV6 && bytes.size >= SOCKADDR_IPV6_SIZE) {
		text__repeat(out, '[', has_port);
		print_ipv6(out, extension, bytes.data + SOCKADDR_IPV6);
		text__repeat(out, ']', has_port);
	} else {
		text__string(out, family == FAMILY_IPV4	  ? "INVALIDIPv4"
				  : family == FAMILY_IPV6 ? "INVALIDIPv6"
							  : "");
		return;
	}
	if (has_port) {
		text__char(out, ':');
		text__decimal(out, load_u16(bytes.data + SOCKADDR_PORT, swap_for(true)), 0);
	}
}

static void print_ip(struct text *out, const struct trace_kernel *kernel, const char *extension,
		     struct bytes bytes)
{
	if (extension[1] == 'S')
		print_sockaddr(out, extension, bytes, swap_for(kernel->big_endian));
	else if (extension[1] == '4' && bytes.size == IPV4_SIZE)
		print_ipv4(out, bytes.data, extension[0] == 'i',
			   extension[2] == 'l' || (extension[2] == 'h' && !kernel->big_endian));
	else if (extension[1] == '6' && bytes.size == IPV6_SIZE)
		print_ipv6(out, extension, bytes.data);
	else if (extension[1])
		text__printf(out, "INVALIDIPv%c", extension[1]);
}

static void print_raw_array(struct text *out, const struct trace_field *field, struct bytes bytes)
{
	size_t length = strnlen((const char *)bytes.data, bytes.size);
	bool is_text = field->is_string;

	for (size_t i = 0; is_text && i < length; i++)
		is_text = isprint(bytes.data[i]) || isspace(bytes.data[i]);
	if (is_text) {
		escape__terminal(out, (const char *)bytes.data, length);
		return;
	}
	text__string(out, "ARRAY[");
	print_hex_bytes(out, bytes.data, field->size ? bytes.size : 0, ", ");
	text__char(out, ']');
}

void value__print_bytes(const struct value *value, const struct conversion *conversion,
			const struct trace_kernel *kernel, struct bytes payload, struct text *out)
{
	struct bytes bytes;

	if (!trace_field__bytes(value->field, payload, &bytes))
		return;
	switch (value->kind) {
	case VALUE_HEX_BYTES:
		print_hex_bytes(out, bytes.data,
				MIN(bytes.size, (u32)number__value(&value->number, payload)),
				(const char *)value->text.data);
		break;
	case VALUE_ARRAY:
		print_array(out, bytes, (u32)number__value(&value->number, payload),
			    number__value(value->element_size, payload), value->field->swap);
		break;
	case VALUE_BITMASK:
		print_bitmask(out, kernel, bytes);
		break;
	case VALUE_CPU_LIST:
		print_cpu_list(out, kernel, bytes);
		break;
	case VALUE_MAC:
		print_mac(out, conversion->extension, bytes);
		break;
	case VALUE_IP:
		print_ip(out, kernel, conversion->extension, bytes);
		break;
	case VALUE_UUID:
		print_uuid(out, conversion->extension, bytes);
		break;
	default:
		print_raw_array(out, value->field, bytes);
	}
}
