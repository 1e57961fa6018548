"""Builds small ELF files for any architecture, and jitdump files, without a toolchain."""

import struct
from dataclasses import dataclass, field

X86_64, PPC64, S390, ARM, AARCH64, RISCV = 62, 21, 22, 40, 183, 243
NOTYPE, OBJECT, FUNC = range(3)
LOCAL, GLOBAL, WEAK = range(3)
PROGBITS, SYMTAB, STRTAB, NOTE = 1, 2, 3, 7
ALLOC, CODE = 2, 6
TEXT_OFFSET, TEXT_SIZE = 0x1000, 0x1000


def uleb(value: int) -> bytes:
    return bytes([value]) if value < 0x80 else bytes([value & 0x7F | 0x80]) + uleb(value >> 7)


def cfa(register: int, offset: int) -> bytes:
    return b"\x0c" + uleb(register) + uleb(offset)


def saved(register: int, offset: int) -> bytes:
    """The register is in memory at the CFA plus `offset`, from -512 to 504."""
    return b"\x11" + uleb(register) + bytes([offset // -8 & 0x7F])


def undefined(register: int) -> bytes:
    return b"\x07" + uleb(register)


@dataclass
class Elf:
    """A 64-bit file whose code is at TEXT_OFFSET. Symbols and rules count from there."""

    machine: int = X86_64
    big_endian: bool = False
    base: int = 0x400000
    build_id: bytes = b""
    is_module: bool = False
    library_entry: int = 0
    return_column: int = 16
    symbols: list = field(default_factory=list)
    rules: list = field(default_factory=list)
    sections: list = field(default_factory=list)  # (name, flags, content), numbered from 2

    def pack(self, layout: str, *values) -> bytes:
        return struct.pack((">" if self.big_endian else "<") + layout, *values)

    def symbol(self, name, at, size=0x100, kind=FUNC, binding=GLOBAL, section=1, rule=None):
        self.symbols.append((name, at, size, binding << 4 | kind, section))
        if rule is not None:
            self.rules.append((at, size, rule))
        return self

    def address(self, at: int) -> int:
        return self.base + TEXT_OFFSET + at

    def debug_frame(self) -> bytes:
        def entry(body: bytes) -> bytes:
            body += bytes(-(len(body) + 4) % 8)
            return self.pack("I", len(body)) + body

        common = entry(b"\xff\xff\xff\xff\x01\0\x01\x78" + bytes([self.return_column]))
        return common + b"".join(
            entry(self.pack("IQQ", 0, self.address(at), size) + rule)
            for at, size, rule in self.rules
        )

    def symbol_table(self) -> tuple[bytes, bytes]:
        table, names = bytes(24), b"\0"
        for name, at, size, info, section in self.symbols:
            value = at if self.is_module else self.address(at + (section - 1) * TEXT_SIZE)
            table += self.pack("IBBHQQ", len(names), info, 0, section, value, size)
            names += name.encode() + b"\0"
        return table, names

    def image(self) -> bytes:
        table, names = self.symbol_table()
        note = self.pack("III", 4, len(self.build_id), 3) + b"GNU\0" + self.build_id
        sections = [(".text", PROGBITS, CODE, bytes(TEXT_SIZE))]
        sections += [(name, PROGBITS, flags, content) for name, flags, content in self.sections]
        sections += [(".note.gnu.build-id", NOTE, 0, note)] * bool(self.build_id)
        sections += [(".debug_frame", PROGBITS, 0, self.debug_frame())] * bool(self.rules)
        sections += [(".symtab", SYMTAB, 0, table)] * bool(self.symbols)
        titles = "".join(f"{section[0]}\0" for section in sections)
        sections.append(("", STRTAB, 0, names + titles.encode() + b"\0"))
        body, headers, title_at = b"", bytes(64), len(names)
        for name, kind, flags, content in sections:
            at = TEXT_OFFSET + len(body)
            address = self.base + at if flags and not self.is_module else 0
            layout = (address, at, len(content), len(sections), 0, 8, 24 * (kind == SYMTAB))
            headers += self.pack("IIQQQQIIQQ", title_at, kind, flags, *layout)
            body += content + bytes(-len(content) % 8)
            title_at += len(name) + 1
        size = TEXT_OFFSET + len(body)
        head = b"\x7fELF\x02" + bytes([1 + self.big_endian, 1]) + bytes(9)
        file_type = 1 if self.is_module else 3 if self.library_entry else 2
        head += self.pack("HHIQQQI", file_type, self.machine, 1, self.library_entry, 64, size, 0)
        head += self.pack("6H", 64, 56, not self.is_module, 64, len(sections) + 1, len(sections))
        head += self.pack("II6Q", 1, 5, 0, self.base, self.base, size, size, 0x1000)
        return head.ljust(TEXT_OFFSET, b"\0") + body + headers

    def save(self, path):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(self.image())
        return path


class Jitdump:
    def __init__(self, order="<", machine=X86_64):
        self.order = order
        self.data = struct.pack(order + "6I2Q", 0x4A695444, 1, 40, machine, 0, 10, 0, 0)

    def add(self, kind: int, time: int, layout: str, *values, tail=b""):
        body = struct.pack(self.order + layout, *values) + tail
        self.data += struct.pack(self.order + "IIQ", kind, 16 + len(body), time) + body
        return self

    def load(self, time: int, name: str, address: int, size=0x100, index=0):
        tail = name.encode() + b"\0" + bytes(size)
        return self.add(0, time, "II4Q", 10, 10, address, address, size, index, tail=tail)

    def move(self, time: int, old: int, new: int, size=0x100, index=0):
        return self.add(1, time, "II5Q", 10, 10, new, old, new, size, index)

    def unwinding(self, rule: bytes, size=0x100):
        """For the next load, whose size must be a multiple of 8."""
        common = b"\0\0\0\0\x01zR\0\x01\x78\x10\x01\x1b\0\0\0"
        body = (
            struct.pack(self.order + "IiIx", 24, -size - 28, size)
            + rule
            + bytes(-len(rule) % 4 + 3)
        )
        frame = b"".join(struct.pack(self.order + "I", len(e)) + e for e in (common, body, b""))
        return self.add(4, 0, "3Q", len(frame), 0, len(frame), tail=frame)

    def lines(self, address: int, rows: list[tuple[int, bytes, int]]):
        tail = b"".join(
            struct.pack(self.order + "QII", address + at, line, 0) + file + b"\0"
            for at, file, line in rows
        )
        return self.add(2, 0, "QQ", address, len(rows), tail=tail)
