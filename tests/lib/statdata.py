"""Builds the recordings of perf stat record."""

from collections.abc import Sequence

from perfdata import (
    CMDLINE,
    HARDWARE,
    HW_CACHE,
    NRCPUS,
    SOFTWARE,
    VERSION,
    Event,
    Recording,
    c_string,
    padded,
)

THREAD_MAP, CPU_MAP, STAT_CONFIG, STAT, STAT_ROUND, EVENT_UPDATE = range(73, 79)
CPU_TOPOLOGY, NUMA_TOPOLOGY, STAT_FEATURE, CACHE = 13, 14, 19, 20
MODE, INTERVAL, SCALE, LEVEL = range(4)
UNIT, FACTOR, NAME, CPUS = range(4)
ANY_CPU = -1

# As perf 6.9 and later number them.
MODES = ("cpu", "global", "socket", "die", "cluster", "cache", "core", "thread", "unset", "node")

_HARDWARE = (
    "cycles instructions cache-references cache-misses branches branch-misses bus-cycles "
    "stalled-cycles-frontend stalled-cycles-backend ref-cycles"
)
_SOFTWARE = "cpu-clock task-clock page-faults context-switches cpu-migrations"
_CACHES = "L1-dcache L1-icache LLC dTLB iTLB"
KINDS = (
    {name: (HARDWARE, config) for config, name in enumerate(_HARDWARE.split())}
    | {name: (SOFTWARE, config) for config, name in enumerate(_SOFTWARE.split())}
    | {f"{name}-loads": (HW_CACHE, n) for n, name in enumerate(_CACHES.split())}
    | {f"{name}-load-misses": (HW_CACHE, n | 1 << 16) for n, name in enumerate(_CACHES.split())}
)


def counter(name: str) -> Event:
    """An event by its name in perf list; `:u` excludes the kernel, and other names are raw."""
    kind, config = KINDS.get(name.removesuffix(":u"), (20, 1))
    flags = "disabled inherit" + " exclude_kernel" * name.endswith(":u")
    return Event(name, "identifier", kind, config, period=0, flags=flags, read_format=3)


class StatRecording(Recording):
    """Starts with the maps and the config. Then add counts, and a round after each set of them."""

    def __init__(
        self,
        *names: str,
        cpus: Sequence[int] = (ANY_CPU,),
        threads: Sequence[tuple[int, str]] = ((-1, ""),),
        mode: str = "global",
        interval: int = 0,
        terms: dict[int, int] | None = None,
        encoding: str = "list",
        version: str = "6.12.0",
        big_endian: bool = False,
    ):
        super().__init__(*map(counter, names), big_endian=big_endian)
        self.features |= {STAT_FEATURE: b"", VERSION: self.string(version)}
        self.command("perf", "stat", "record", "true")
        for event in self.events:
            if event.name.endswith("-clock"):
                self.update(event, UNIT, c_string("msec"))
                self.update(event, FACTOR, self.pack("d", 1e-6))
        entries = b"".join(self.pack("q16s", pid, name.encode()) for pid, name in threads)
        self.add(THREAD_MAP, self.pack("Q", len(threads)) + entries)
        self.add(CPU_MAP, self.cpu_map(cpus, encoding))
        terms = terms or {MODE: MODES.index(mode), INTERVAL: interval, SCALE: 1, LEVEL: 5}
        self.add(
            STAT_CONFIG, self.words([len(terms), *(n for term in terms.items() for n in term)])
        )

    def strings(self, texts: Sequence[str]) -> bytes:
        return self.pack("I", len(texts)) + b"".join(map(self.string, texts))

    def command(self, *words: str) -> None:
        self.features[CMDLINE] = self.strings(words)

    def cpu_map(self, cpus: Sequence[int], encoding: str = "list") -> bytes:
        if encoding == "list":
            return padded(self.pack(f"HH{len(cpus)}h", 0, len(cpus), *cpus))
        if encoding == "range":
            real = [cpu for cpu in cpus if cpu != ANY_CPU]
            return self.pack("HBxHH", 2, ANY_CPU in cpus, real[0], real[-1])
        bits, mask = int(encoding.removeprefix("mask")), sum(1 << cpu for cpu in cpus)
        words = [mask >> at & (1 << bits) - 1 for at in range(0, max(cpus) + 1, bits)]
        layout = f"HHH{len(words)}I" if bits == 32 else f"HHH4x{len(words)}Q"
        return padded(self.pack(layout, 1, len(words), bits // 8, *words))

    def update(self, event: Event, kind: int, body: bytes) -> None:
        self.add(EVENT_UPDATE, self.words([kind, event.ids[0]]) + body)

    def machine(self, sockets: int, dies: int, cores: int, threads: int) -> None:
        """Numbers the CPUs in order. Each socket is a node, each die has an L3, each core an L2."""
        count = sockets * dies * cores * threads

        def sets(size: int) -> list[str]:
            return [f"{first}-{first + size - 1}" for first in range(0, count, size)]

        die, socket = cores * threads, dies * cores * threads
        places = [n for cpu in range(count) for n in (cpu % die // threads, cpu // socket)]
        self.features[NRCPUS] = self.pack("II", count, count)
        self.features[CPU_TOPOLOGY] = (
            self.strings(sets(socket))
            + self.strings(sets(threads))
            + self.pack(f"{2 * count}I", *places)
            + self.strings(sets(die))
            + self.pack(f"{count}I", *(cpu % socket // die for cpu in range(count)))
        )
        self.features[NUMA_TOPOLOGY] = self.pack("I", sockets) + b"".join(
            self.pack("IQQ", node, 1 << 20, 1 << 19) + self.string(cpus)
            for node, cpus in enumerate(sets(socket))
        )
        caches = [(2, cpus) for cpus in sets(threads)] + [(3, cpus) for cpus in sets(die)]
        self.features[CACHE] = self.pack("II", 1, len(caches)) + b"".join(
            self.pack("4I", level, 64, 512, 8) + b"".join(map(self.string, ("Unified", "1M", cpus)))
            for level, cpus in caches
        )

    def count(
        self,
        event: int,
        value: int,
        enabled: int = 1000,
        running: int | None = None,
        *,
        cpu: int = ANY_CPU,
        thread: int = 0,
    ) -> None:
        """The totals so far of the event with that index."""
        times = enabled, enabled if running is None else running
        self.add(STAT, self.pack("QiIQQQ", self.events[event].ids[0], cpu, thread, value, *times))

    def end_round(self, time: int, final: bool = False) -> None:
        self.add(STAT_ROUND, self.words([final, time]))
