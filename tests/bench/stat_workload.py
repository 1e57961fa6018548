"""A large recording of `perf stat record -a -I 1000`: 256 CPUs and 20 events, half multiplexed."""

import random
import struct
from pathlib import Path

from statdata import KINDS, STAT, StatRecording

CPUS = 256
SECOND = 10**9
EVENTS = ["cpu-clock", "page-faults", "context-switches", "cpu-migrations"]
EVENTS += [name for name in KINDS if name not in EVENTS and name != "task-clock"][:16]


def generate(path: Path, intervals: int = 1000) -> None:
    recording = StatRecording(*EVENTS, cpus=range(CPUS), interval=1000, encoding="range")
    recording.machine(sockets=2, dies=4, cores=16, threads=2)
    for index, event in enumerate(recording.events):
        event.ids += [1000 + index * CPUS + cpu for cpu in range(1, CPUS)]

    chance = random.Random(1).random
    pack = struct.Struct("<IHHQiIQQQ").pack
    values, running = [0] * (CPUS * len(EVENTS)), [0] * (CPUS * len(EVENTS))
    for interval in range(1, intervals + 1):
        now, counts = interval * SECOND + int(chance() * 10**6), []
        for cpu in range(CPUS):  # perf reads all of one CPU's counters together
            for index, event in enumerate(recording.events):
                at = cpu * len(EVENTS) + index
                rate = SECOND if index == 0 else (SECOND if index >= 4 else 10**4) * chance()
                values[at] += int(rate)
                running[at] = (
                    now if index < 10 else running[at] + int(SECOND * (0.2 + chance() / 2))
                )
                counts.append(
                    pack(STAT, 0, 48, event.ids[cpu], cpu, 0, values[at], now, running[at])
                )
        recording.records.append(b"".join(counts))
        recording.end_round(now)
    path.write_bytes(recording.file())
