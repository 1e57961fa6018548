"""Recordings made from stacks of names, and readers for what the profile views write."""

import gzip
import re
from collections import defaultdict
from pathlib import Path

from binaries import TEXT_SIZE, Elf
from perfdata import CONTEXT_KERNEL, CONTEXT_USER, KERNEL, USER, Event, Recording
from programs import run

KERNEL_TEXT, USER_TEXT, SLOT = 0xFFFFFFFF81000000, 0x7000_0000, 0x10
STACK_FIELDS = "identifier ip tid time cpu period callchain"
SYMBOL_OPTIONS = ("--symfs", "symbols", "--kallsyms", "symbols/kallsyms")


class Stacks(Recording):
    """Names that start with `sys_` are the kernel's, and the others are in /bin/app."""

    def __init__(self, *events: Event, **more):
        super().__init__(*(events or [Event(fields=STACK_FIELDS)]), **more)
        self.names: dict[str, int] = {}
        self.time = 10**9
        self.kernel_mmap(KERNEL_TEXT, 1 << 24)
        self.process("app")

    def process(self, name: str | bytes, pid=10) -> None:
        self.comm(name, pid=pid)
        self.mmap("/bin/app", USER_TEXT, 1 << 24, 0x1000, pid=pid)

    def address(self, name: str) -> int:
        at = SLOT * self.names.setdefault(name, len(self.names) + 1) + 8
        return at + (KERNEL_TEXT if name.startswith("sys_") else USER_TEXT)

    def add_stack(self, stack: str | list[str], /, period=1000, event=None, **more) -> "Stacks":
        """Takes the names outermost first."""
        addresses = [self.address(n) for n in (stack.split() if isinstance(stack, str) else stack)]
        kernel = [a for a in reversed(addresses) if a >= KERNEL_TEXT]
        user = [a for a in reversed(addresses) if a < KERNEL_TEXT]
        chain = [CONTEXT_KERNEL, *kernel] * bool(kernel) + [CONTEXT_USER, *user] * bool(user)
        self.time = more.pop("time", self.time + 1000)
        self.sample(
            event, ip=addresses[-1], callchain=chain, period=period, time=self.time,
            misc=KERNEL if kernel else USER, **more,
        )  # fmt: skip
        return self

    def save_symbols(self, folder: Path) -> None:
        program, lines = Elf(build_id=bytes(range(20))), [f"{KERNEL_TEXT:x} T _text"]
        for name, slot in self.names.items():
            if name.startswith("sys_"):
                lines.append(f"{KERNEL_TEXT + SLOT * slot:x} T {name}")
            elif name != "?":
                program.symbol(name, SLOT * slot, SLOT)
        program.save(folder / "symbols/bin/app")
        lines.append(f"{KERNEL_TEXT + TEXT_SIZE:x} T _etext")
        (folder / "symbols/kallsyms").write_text("\n".join(lines) + "\n")


INLINING = """volatile int sink;
static inline __attribute__((always_inline)) void inner(void) { asm volatile("here: nop"); }
__attribute__((noinline)) void outer(void) { inner(); sink++; }
int main(void) { outer(); asm volatile("nop\\nback: nop"); }
"""


def inlining_recording(folder: Path) -> Recording:
    """One sample in `inner`, on line 2, which is inlined into `outer`, which `main` calls."""
    (folder / "app.c").write_text(INLINING)
    run(
        folder,
        "gcc",
        "-O1",
        "-g",
        "-shared",
        "-fPIC",
        "app.c",
        "-Wl,--build-id=0x0102",
        "-o",
        "app",
    )
    symbols = dict(re.findall(r"(\w+) t (here|back)", run(folder, "nm", "-n", "app")))
    here, back = (USER_TEXT + int(address, 16) for address in symbols)
    recording = Recording(Event(fields=STACK_FIELDS))
    recording.comm("app")
    recording.mmap(folder / "app", USER_TEXT, 1 << 24, build_id=bytes([1, 2]))
    recording.sample(ip=here, callchain=[CONTEXT_USER, here, back])
    return recording


def run_view(perfdig, command: str, *arguments, on: Stacks | None = None, **more):
    if on is not None:
        on.save_symbols(perfdig.folder)
    return perfdig(command, *SYMBOL_OPTIONS, *arguments, on=on, **more)


def folded(text: str) -> dict[str, int]:
    pairs = [line.rpartition(" ") for line in text.splitlines()]
    stacks = {stack: int(weight) for stack, _, weight in pairs}
    assert len(stacks) == len(pairs), "a stack has two lines"
    return stacks


def varints(data: bytes, start: int = 0):
    """Yields each number with the offset after it."""
    value = shift = 0
    for at in range(start, len(data)):
        value, shift = value | (data[at] & 0x7F) << shift, shift + 7
        if data[at] < 0x80:
            yield value, at + 1
            value = shift = 0


def message(data: bytes) -> dict[int, list]:
    """A protocol buffer's numbers and byte strings, by field."""
    fields, at = defaultdict(list), 0
    while at < len(data):
        tag, at = next(varints(data, at))
        value, at = next(varints(data, at))
        if tag & 7:
            value, at = data[at : at + value], at + value
        fields[tag >> 3].append(value)
    return fields


class Pprof:
    def __init__(self, data: bytes):
        top = message(gzip.decompress(data))
        strings = [string.decode() for string in top[6]]
        assert strings[0] == ""

        def number(fields, tag):
            return (fields[tag] or [0])[0]

        def text(fields, *tags):
            return tuple(strings[number(fields, tag)] for tag in tags)

        def packed(fields, tag):
            return [value for value, _ in varints(fields[tag][0])]

        functions = {f[1][0]: text(f, 2, 4) for f in map(message, top[5])}
        locations = {
            location[1][0]: [
                (*functions[line[1][0]], number(line, 2)) for line in map(message, location[4])
            ]
            for location in map(message, top[4])
        }
        self.types = [text(kind, 1, 2) for kind in map(message, top[1])]
        self.mappings = [text(mapping, 5, 6) for mapping in map(message, top[3])]
        self.lines = {line for lines in locations.values() for line in lines}
        self.samples = [
            (
                " ".join(line[0] for at in packed(sample, 1) for line in locations[at] or ["?"]),
                packed(sample, 2),
                dict(text(label, 1, 2) for label in map(message, sample[3])),
            )
            for sample in map(message, top[2])
        ]
