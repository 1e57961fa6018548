"""Seeds for trace_fuzz.c: each kind of print argument, and tracing data around one."""

import struct

FIELDS = (
    "format:\n"
    "field:int p; offset:0; size:4; signed:1;\n\n"
    "field:unsigned long n; offset:8; size:8;\n"
    "field:u8 a[16]; offset:16; size:16;\n"
    "field:__data_loc char[] s; offset:4; size:4;\n\n"
)
PAYLOAD = struct.pack("<IHHQ16s", 1, 32, 28, 3, b"name") + b"\2\0" + bytes(range(65, 91))
PRINTS = (
    r'"%d %-4u %#06lx %c\n", REC->p, (REC)->n / 2 % 3, (u8)~REC->n << 1, REC->p ? ' + "'y' : 'n'",
    '"%s %.*s %s", REC->a, REC->p, __get_str(s), REC->n',
    '"%s", REC->n & (1 | 2) ? __print_flags(REC->n, "|", { 1 << 1, "A" }, { -1, 0 }) : "-"',
    '"%s", __print_symbolic(REC->p + 1, { (u8)(~1 & 3), "A" }, { B, ((void *)0) })',
    '"%s %s", __print_hex(REC->a, sizeof(int) * 2), __print_dynamic_array(s, 2)',
    '"%s", __print_array(__get_dynamic_array(s), __get_dynamic_array_len(s), REC->p)',
    '"%s %s", __get_bitmask(s), __get_cpumask(s)',
    '"%d", __builtin_expect(!REC->a[REC->p], 0) || ((u16 *)__get_dynamic_array(s))[1] >= -2',
    '"%pS %pM %pUl %pI4h %pI6c", REC->n, REC->a, REC->a, REC->p, REC->a',
    '"%pISpc %*phD", __get_sockaddr(s), 3, __get_dynamic_array(s)',
)


def tracing_data(event: bytes) -> bytes:
    def sized(code: str, content: bytes) -> bytes:
        return struct.pack("<" + code, len(content)) + content

    return b"".join(
        (
            b"\x17\x08Dtracing0.6\0\0\x08" + struct.pack("<I", 4096),
            b"header_page\0" + sized("Q", b"commit; size:8;"),
            b"header_event\0" + sized("Q", b""),
            struct.pack("<II2sI", 0, 1, b"a", 1) + sized("Q", b"name: b\nID: 1\n" + event),
            sized("I", b"") + sized("I", b'0x3 : "text"\n') + sized("Q", b""),
        )
    )


def seeds() -> list[bytes]:
    formats = [f"{FIELDS}print fmt: {text}\n".encode() for text in PRINTS]
    return [tracing_data(formats[1]), *(b"\0" + text + b"\0" + PAYLOAD for text in formats)]
