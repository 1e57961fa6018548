"""Tracepoint formats and payloads for generated recordings."""

import struct
from dataclasses import dataclass

from perfdata import TRACEPOINT, TRACING_DATA, Event, Recording

COMMON = (("unsigned short", "common_type", "H"), ("unsigned char", "common_flags", "B"),
          ("unsigned char", "common_preempt_count", "B"), ("int", "common_pid", "i"))  # fmt: skip


@dataclass
class Tracepoint:
    name: str
    id: int
    fields: tuple[tuple[str, str, str], ...]  # C type, name, struct code
    print_format: str

    def event(self, fields: str = "identifier ip tid time cpu period raw", **more) -> Event:
        return Event(self.name, fields, TRACEPOINT, self.id, period=1, **more)

    def payload(self, recording: Recording, *values) -> bytes:
        codes = "".join(code for _, _, code in COMMON + self.fields)
        return recording.pack(codes, self.id, 0, 0, 0, *values)

    def format_text(self) -> bytes:
        text, offset = f"name: {self.name.split(':')[1]}\nID: {self.id}\nformat:\n", 0
        for group in (COMMON, self.fields):
            for c_type, name, code in group:
                size, signed = struct.calcsize("<" + code), int(code in "bhiq")
                text += (
                    f"\tfield:{c_type} {name};\toffset:{offset};\tsize:{size};\tsigned:{signed};\n"
                )
                offset += size
            text += "\n"
        return f"{text}print fmt: {self.print_format}\n".encode()


WAKEUP = Tracepoint(
    "sched:sched_wakeup", 300, (("char", "comm[16]", "16s"), ("pid_t", "pid", "i")),
    '"comm=%s pid=%d", REC->comm, REC->pid',
)  # fmt: skip


def add_formats(recording: Recording, *tracepoints: Tracepoint) -> None:
    def sized(code: str, content: bytes) -> bytes:
        return recording.pack(code, len(content)) + content

    page = b"\tfield: local_t commit;\toffset:8;\tsize:8;\tsigned:1;\n"
    data = b"\x17\x08Dtracing0.6\0" + recording.pack("BBI", recording.big_endian, 8, 4096)
    data += b"header_page\0" + sized("Q", page) + b"header_event\0" + sized("Q", b"")
    data += recording.pack("II", 0, len(tracepoints))
    for tracepoint in tracepoints:
        system = tracepoint.name.split(":")[0].encode()
        data += system + b"\0" + recording.pack("I", 1) + sized("Q", tracepoint.format_text())
    recording.features[TRACING_DATA] = data + sized("I", b"") + sized("I", b"") + sized("Q", b"")
