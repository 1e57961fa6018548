"""Seeds for session_fuzz.c: each container, with most kinds of record, field and feature."""

from pathlib import Path

import perfdata
from perfdata import CONTEXT_KERNEL, CONTEXT_USER_DEFERRED, FIELDS, Event, Recording
from tracing import WAKEUP, add_formats

DEMO = Path(__file__).resolve().parents[1] / "fixtures/demo"


def varied(big_endian: bool) -> Recording:
    everything = Event(
        "all", " ".join(name for name in FIELDS if name != "weight"), read_format=31,
        branch_type=1 << 19 | 1 << 17, regs_user=0x1C0, regs_intr=3, stack_size=16,
        flags="sample_id_all defer_callchain",
    )  # fmt: skip
    wakeup = WAKEUP.event()
    recording = Recording(everything, wakeup, big_endian=big_endian)
    add_formats(recording, WAKEUP)
    recording.add_build_id("/a", bytes(20))
    recording.features[25] = recording.pack("IIIQ104xI84x8x", 1, 192, 8, 0, 1)
    recording.features[26] = recording.pack(
        "III4x5I4I", 1, 0, 40, 24, 0, 12, 12, 4, 0, 12 << 24, 0, 0
    )
    recording.kernel_mmap(1 << 63, 4096)
    recording.comm("a", time=1)
    recording.mmap("/a", 4096, 4096, time=2)
    recording.fork(11, 10, time=3)
    recording.side(perfdata.KSYMBOL, recording.pack("QIHH8s", 1 << 62, 9, 1, 0, b"bpf"), time=3)
    recording.side(perfdata.CGROUP, recording.pack("Q8s", 1, b"/"), time=3)
    recording.side(perfdata.NAMESPACES, recording.words([10, 1, 2, 3]), time=3)
    recording.sample(
        time=5,
        read=[1, 0, 0, 7, 100, 0],
        callchain=[CONTEXT_KERNEL, 1 << 63, CONTEXT_USER_DEFERRED, 4],
        branches=[(4100, 4104, 2)],
        branch_counters=[1],
        regs_user=[1, 2, 4200],
        stack=b"stack",
        aux=bytes(8),
    )
    recording.side(perfdata.CALLCHAIN_DEFERRED, recording.words([4, 1, 4100]), time=6)
    recording.round()
    recording.sample(wakeup, time=4, raw=WAKEUP.payload(recording, b"b", 1))
    recording.exit(11, time=7)
    return recording


def seeds() -> list[bytes]:
    compressed = varied(False)
    compressed.compress(chunk_size=100)
    recordings = (varied(False), varied(True), compressed)
    made = [
        form(recording) for recording in recordings for form in (Recording.file, Recording.pipe)
    ]
    return [*made, (DEMO / "counts.data").read_bytes(), (DEMO / "primes.data").read_bytes()[:4000]]
