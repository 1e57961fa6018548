"""Generated recordings: what this machine cannot record, and shapes that could go quadratic.

Each takes a scale: 1 is the usual size of such a recording, and 10 is ten times that.
"""

import random
from collections.abc import Callable

from perfdata import CONTEXT_USER, HARDWARE, Event, Recording

CODE, CODE_SIZE = 0x400000, 0x100000
ROUND = 10_000


def started(*events: Event) -> Recording:
    recording = Recording(*events)
    recording.comm("shape", time=1)
    recording.mmap("/nonexistent/shape", CODE, CODE_SIZE, time=1)
    return recording


def end_round(recording: Recording, step: int, every: int = ROUND) -> None:
    if step % every == 0:
        recording.round()


def branch_stacks(scale: int) -> Recording:
    event = Event("cycles", "ip tid time period branches", HARDWARE, branch_type=8)
    recording, rng = started(event), random.Random(1)
    pool = [
        (
            CODE + rng.randrange(CODE_SIZE),
            CODE + rng.randrange(CODE_SIZE),
            rng.randrange(50) << 4 | 2,
        )
        for _ in range(2000)
    ]
    for step in range(2, 15_000 * scale):
        first = rng.randrange(len(pool) - 32)
        recording.sample(ip=pool[first][1], time=step, branches=pool[first : first + 32])
        end_round(recording, step, 600)
    return recording


def many_processes(scale: int) -> Recording:
    recording = started(Event())
    for library in range(200):
        recording.mmap(f"/nonexistent/lib{library}.so", (library + 16) << 24, 1 << 20, time=1)
    for pid in range(100, 100 + 10_000 * scale):
        recording.fork(pid, 10, time=pid)
        recording.mmap(f"/nonexistent/tool{pid}", 1 << 40, 1 << 20, pid=pid, time=pid)
        for step in range(5):
            recording.sample(ip=(1 << 40) + step, pid=pid, time=pid)
        end_round(recording, pid, 1000)
    return recording


def jit_mappings(scale: int) -> Recording:
    recording, rng = started(Event()), random.Random(2)
    for step in range(2, 100_000 * scale):
        recording.mmap(f"/nonexistent/jitted-{step}.so", (1 << 32) + step * 256, 200, time=step)
        recording.sample(ip=(1 << 32) + rng.randint(2, step) * 256, time=step)
        end_round(recording, step)
    return recording


def many_events(scale: int) -> Recording:
    fields = "identifier ip tid time period"
    events = [Event(f"event{number}", fields, HARDWARE) for number in range(400 * scale)]
    recording, rng = started(*events), random.Random(3)
    for step in range(2, 50_000 * scale):
        recording.sample(rng.choice(events), ip=CODE + step % 4096, time=step)
        end_round(recording, step)
    return recording


def no_rounds(scale: int) -> Recording:
    """64 CPUs' buffers in turn, and never a marker."""
    recording = started(Event(fields="ip tid time cpu period"))
    for turn in range(8 * scale):
        for cpu in range(64):
            for step in range(turn * 200, turn * 200 + 200):
                recording.sample(ip=CODE + step % 4096, time=2 + step * 64 + cpu, cpu=cpu)
    return recording


def deep_stacks(scale: int) -> Recording:
    recording, rng = started(Event(fields="ip tid time period callchain")), random.Random(4)
    chain = [CODE + 16 * rng.randrange(500) for _ in range(800 * scale)]
    for step in range(2, 1000):
        stack = chain[rng.randrange(100) :]
        recording.sample(ip=stack[0], time=step, callchain=[CONTEXT_USER, *stack])
        end_round(recording, step, 10)
    return recording


AWKWARD: dict[str, Callable[[int], Recording]] = {
    "processes": many_processes,
    "jit-mappings": jit_mappings,
    "events": many_events,
    "no-rounds": no_rounds,
    "deep-stacks": deep_stacks,
}
