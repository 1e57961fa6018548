"""Builds and takes apart perf.data files, independently of the code under test."""

import ctypes
import struct
from dataclasses import dataclass, field

# Record types.
MMAP, LOST, COMM, EXIT, THROTTLE, UNTHROTTLE, FORK, READ, SAMPLE, MMAP2 = range(1, 11)
LOST_SAMPLES, SWITCH, SWITCH_CPU_WIDE, NAMESPACES, KSYMBOL, BPF_EVENT, CGROUP = range(13, 20)
TEXT_POKE, CALLCHAIN_DEFERRED = 20, 22
HEADER_ATTR, HEADER_TRACING_DATA, HEADER_BUILD_ID, FINISHED_ROUND = 64, 66, 67, 68
AUXTRACE, HEADER_FEATURE, COMPRESSED, COMPRESSED2 = 71, 80, 81, 83

# Header features.
TRACING_DATA, BUILD_ID, HOSTNAME, OSRELEASE, VERSION, ARCH, NRCPUS = range(1, 8)
CMDLINE, EVENT_DESC, PMU_MAPPINGS, GROUP_DESC, SAMPLE_TIME = 11, 12, 16, 17, 21
DIR_FORMAT, COMPRESSION, CLOCK_DATA = 24, 27, 29

KERNEL, USER = 1, 2
CONTEXT_KERNEL, CONTEXT_USER, CONTEXT_USER_DEFERRED = 2**64 - 128, 2**64 - 512, 2**64 - 640
HARDWARE, SOFTWARE, TRACEPOINT, HW_CACHE, RAW = range(5)

# Sample fields in file order, with their bits.
FIELDS = {
    "identifier": 16, "ip": 0, "tid": 1, "time": 2, "addr": 3, "id": 6, "stream_id": 9, "cpu": 7,
    "period": 8, "read": 4, "callchain": 5, "raw": 10, "branches": 11, "regs_user": 12,
    "stack": 13, "weight": 14, "weight_struct": 24, "data_src": 15, "transaction": 17,
    "regs_intr": 18, "phys_addr": 19, "cgroup": 21, "data_page_size": 22, "code_page_size": 23,
    "aux": 20,
}  # fmt: skip
TRAILER = ("tid", "time", "id", "stream_id", "cpu", "identifier")
FLAGS = {
    "disabled": 0, "inherit": 1, "exclude_kernel": 5, "mmap": 8, "comm": 9, "freq": 10, "task": 13,
    "sample_id_all": 18, "exclude_callchain_user": 22, "mmap2": 23, "use_clockid": 25,
    "context_switch": 26, "defer_callchain": 38,
}  # fmt: skip
BRANCH_FLAG_WIDTHS = (1, 1, 1, 1, 16, 4, 2, 4, 3, 1, 30)


def padded(data: bytes, alignment: int = 8) -> bytes:
    return data + bytes(-len(data) % alignment)


def c_string(text: str | bytes, alignment: int = 8) -> bytes:
    return padded((text.encode() if isinstance(text, str) else text) + b"\0", alignment)


def zstd_compress(data: bytes) -> bytes:
    library = ctypes.CDLL("libzstd.so.1")
    library.ZSTD_compress.restype = ctypes.c_size_t
    out = ctypes.create_string_buffer(2 * len(data) + 1024)
    sizes = ctypes.c_size_t(len(out)), ctypes.c_size_t(len(data))
    size = library.ZSTD_compress(out, sizes[0], data, sizes[1], 1)
    return out.raw[:size]


@dataclass
class Event:
    name: str = "cpu-clock"
    fields: str = "ip tid time period"
    type: int = SOFTWARE
    config: int = 0
    period: int = 1000
    flags: str = "sample_id_all"
    read_format: int = 0
    branch_type: int = 0
    regs_user: int = 0
    regs_intr: int = 0
    stack_size: int = 0
    clockid: int = 0
    extra_sample_bits: int = 0
    future: bytes = b""  # what follows the 144 known bytes of the attr
    ids: list[int] = field(default_factory=list)

    def has(self, name: str) -> bool:
        return name in self.fields.split()

    @property
    def sample_type(self) -> int:
        return sum(1 << FIELDS[name] for name in self.fields.split()) | self.extra_sample_bits


class Recording:
    """Add records in file order, then ask for the bytes in one of the containers."""

    def __init__(self, *events: Event, big_endian=False, arch="x86_64", attr_size=128):
        self.events = list(events) or [Event()]
        for index, event in enumerate(self.events):
            event.ids = event.ids or [100 + index]
        self.big_endian = big_endian
        self.attr_size = attr_size
        self.records: list[bytes] = []
        self.features = {HOSTNAME: self.string("test"), ARCH: self.string(arch)}

    def pack(self, layout: str, *values) -> bytes:
        return struct.pack((">" if self.big_endian else "<") + layout, *values)

    def words(self, values) -> bytes:
        return self.pack(f"{len(values)}Q", *values)

    def string(self, text: str | bytes) -> bytes:
        data = c_string(text, 64)
        return self.pack("I", len(data)) + data

    def record(self, kind: int, body: bytes = b"", misc: int = 0) -> bytes:
        return self.pack("IHH", kind, misc, 8 + len(body)) + body

    def add(self, kind: int, body: bytes = b"", misc: int = 0) -> None:
        self.records.append(self.record(kind, body, misc))

    def branch(self, source: int, target: int, flags: int = 0) -> bytes:
        if self.big_endian:
            mirrored = 0
            for width in BRANCH_FLAG_WIDTHS:
                mirrored, flags = mirrored << width | flags & (1 << width) - 1, flags >> width
            flags = mirrored
        return self.words([source, target, flags])

    def encode_field(self, event: Event, name: str, values: dict) -> bytes:
        value = values.get(name)
        match name:
            case "tid":
                return self.pack("ii", values["pid"], values["pid"] if value is None else value)
            case "cpu":
                return self.pack("II", value or 0, 0)
            case "id" | "identifier":
                return self.pack("Q", values.get("id", event.ids[0]))
            case "period":
                return self.pack("Q", event.period if value is None else value)
            case "read":
                return self.words(value)
            case "callchain":
                return self.words([len(value or []), *(value or [])])
            case "raw":
                data = padded(bytes(4) + (value or b""))[4:]
                return self.pack("I", len(data)) + data
            case "branches":
                head = [len(value or [])] + [0] * bool(event.branch_type & 1 << 17)
                entries = b"".join(self.branch(*entry) for entry in value or [])
                return self.words(head) + entries + self.words(values.get("branch_counters", []))
            case "regs_user" | "regs_intr":
                return self.words([values.get("abi", 2), *value] if value else [0])
            case "stack" if value:
                dump = value.ljust(event.stack_size, b"\0")
                return self.pack("Q", len(dump)) + dump + self.pack("Q", len(value))
            case "aux":
                return self.pack("Q", len(value or b"")) + (value or b"")
        return self.pack("Q", value or 0)

    def sample(self, event: Event | None = None, *, misc=USER, pid=10, tail=b"", **values) -> None:
        """Takes the sample's fields by their names in FIELDS; the tid defaults to the pid."""
        event = event or self.events[0]
        values["pid"] = pid
        body = b"".join(self.encode_field(event, n, values) for n in FIELDS if event.has(n))
        self.add(SAMPLE, body + tail, misc)

    def side(self, kind: int, body: bytes, misc: int = 0, event=None, pid=10, **values) -> None:
        """Adds a kernel record other than a sample, with its trailer."""
        event = event or self.events[0]
        values["pid"] = pid
        if "sample_id_all" in event.flags:
            body += b"".join(self.encode_field(event, n, values) for n in TRAILER if event.has(n))
        self.add(kind, body, misc)

    def comm(self, name: str | bytes, pid=10, tid=None, is_exec=False, **trailer) -> None:
        body = self.pack("ii", pid, tid or pid) + c_string(name)
        self.side(COMM, body, is_exec << 13, pid=pid, tid=tid, **trailer)

    def mmap(self, path, start, size, pgoff=0, *, pid=10, misc=USER, prot=5, **more) -> None:
        """Adds an MMAP2. `more` may have `build_id`, `inode=(major, minor, number)`, `time`."""
        if build_id := more.pop("build_id", None):
            identity, misc = self.pack("B3x20s", len(build_id), build_id), misc | 1 << 14
        else:
            identity = self.pack("IIQQ", *more.pop("inode", (0, 0, 0)), 0)
        body = self.pack("iiQQQ", pid, pid, start, size, pgoff) + identity
        name = c_string(path if isinstance(path, bytes) else str(path))
        self.side(MMAP2, body + self.pack("II", prot, 2) + name, misc, pid=pid, **more)

    def kernel_mmap(self, start: int, size: int, **more) -> None:
        self.mmap("[kernel.kallsyms]_text", start, size, start, pid=-1, misc=KERNEL, **more)

    def fork(self, pid, parent, tid=None, time=0, kind=FORK, misc=0) -> None:
        body = self.pack("iiiiQ", pid, parent, tid or pid, parent, time)
        self.side(kind, body, misc, pid=pid, tid=tid, time=time)

    def exit(self, pid, tid=None, time=0) -> None:
        self.fork(pid, pid, tid, time, EXIT)

    def round(self) -> None:
        self.add(FINISHED_ROUND)

    def add_build_id(self, path: str, build_id: bytes, misc=USER) -> None:
        body = self.pack("i20sB3x", -1, build_id, len(build_id)) + c_string(path, 64)
        entry = self.record(0, body, misc | 1 << 15)
        self.features[BUILD_ID] = self.features.get(BUILD_ID, b"") + entry

    def compress(self, kind: int = COMPRESSED2, chunk_size: int = 60000) -> None:
        """Replaces the records with chunks of one zstd stream."""
        stream, self.records = zstd_compress(b"".join(self.records)), []
        for at in range(0, len(stream), chunk_size):
            chunk = stream[at : at + chunk_size]
            sized = self.pack("Q", len(chunk)) + padded(chunk)
            self.add(kind, sized if kind == COMPRESSED2 else chunk)
        self.features[COMPRESSION] = self.pack("5I", 1, 1, 1, 1, 1 << 24)

    def attr(self, event: Event) -> bytes:
        bits = [FLAGS[name] for name in event.flags.split()]
        flags = sum(1 << (63 - bit if self.big_endian else bit) for bit in bits)
        known = self.pack(
            "IIQQQQQ24xQQIiQ40x", event.type, self.attr_size, event.config, event.period,
            event.sample_type, event.read_format, flags, event.branch_type, event.regs_user,
            event.stack_size, event.clockid, event.regs_intr,
        )  # fmt: skip
        return (known + event.future).ljust(self.attr_size, b"\0")[: self.attr_size]

    def all_features(self) -> dict[int, bytes]:
        described = self.pack("II", len(self.events), self.attr_size)
        described += b"".join(
            self.attr(e) + self.pack("I", len(e.ids)) + self.string(e.name) + self.words(e.ids)
            for e in self.events
        )
        return dict(sorted(({EVENT_DESC: described} | self.features).items()))

    def magic(self) -> bytes:
        return b"2ELIFREP" if self.big_endian else b"PERFILE2"

    def file(self, killed=False, long_size=8) -> bytes:
        """The file-mode container; `killed` leaves it as a killed recorder does."""
        ids, attrs = bytearray(), bytearray()
        for event in self.events:
            attrs += self.attr(event) + self.words([104 + len(ids), 8 * len(event.ids)])
            ids += self.words(event.ids)
        data, features = b"".join(self.records), self.all_features()
        data_at = 104 + len(ids) + len(attrs)
        bitmap, bits = sum(1 << number for number in features), 8 * long_size
        longs = [bitmap >> at & (1 << bits) - 1 for at in range(0, 256, bits)]
        sections = [104 + len(ids), len(attrs), data_at, 0 if killed else len(data), 0, 0]
        header = self.magic() + self.words([104, self.attr_size + 16, *sections])
        header += self.pack("4Q" if long_size == 8 else "8I", *longs)
        table, at = b"", data_at + len(data) + 16 * len(features)
        for body in features.values():
            table, at = table + self.words([at, len(body)]), at + len(body)
        tail = b"" if killed else table + b"".join(features.values())
        return header + bytes(ids) + bytes(attrs) + data + tail

    def pipe(self, names=True) -> bytes:
        """The pipe-mode container; without `names`, as perf wrote it before Linux 4.14."""
        out = [self.magic(), self.pack("Q", 16)]
        out += [self.record(HEADER_ATTR, self.attr(e) + self.words(e.ids)) for e in self.events]
        for number, body in self.all_features().items():
            if number == TRACING_DATA:
                size = self.pack("II", len(padded(body)), 0)
                out += [self.record(HEADER_TRACING_DATA, size), padded(body)]
            elif names:
                out.append(self.record(HEADER_FEATURE, self.pack("Q", number) + body))
        return b"".join(out + self.records)


def records_of(data: bytes) -> list[tuple[int, bytes]]:
    """The (type, whole record) pairs of a sound recording in either container."""
    order = "<" if data[:8] == b"PERFILE2" else ">"
    is_pipe = struct.unpack_from(order + "Q", data, 8)[0] == 16
    at, size = (16, len(data) - 16) if is_pipe else struct.unpack_from(order + "QQ", data, 40)
    end, records = at + size, []
    while at < end:
        kind, _, length = struct.unpack_from(order + "IHH", data, at)
        if kind in (HEADER_TRACING_DATA, AUXTRACE):
            length += struct.unpack_from(order + ("Q" if kind == AUXTRACE else "I"), data, at + 8)[
                0
            ]
        records.append((kind, data[at : at + length]))
        at += length
    return records
