"""Seeds for stat_fuzz.c: small recordings in each container, encoding and byte order."""

from statdata import CPUS, StatRecording


def recording(**more) -> StatRecording:
    made = StatRecording("cpu-clock", "cycles", "instructions", "user_time", interval=10, **more)
    made.machine(1, 1, 2, 1)
    made.update(made.events[1], CPUS, made.cpu_map([0]))
    made.events[3].ids = [0]
    for time in (1000, 2000, 3000):
        for event in range(4):
            for cpu in more.get("cpus", [-1]):
                made.count(event, time * (event + 1), time, time // 2, cpu=cpu)
        made.end_round(time)
    made.events[3].ids = []
    return made


def seeds() -> list[bytes]:
    recordings = [
        recording(cpus=[0, 1], mode="cache", encoding="range"),
        recording(cpus=[0, 1], mode="node", encoding="mask64", big_endian=True),
        recording(cpus=[0, 1], mode="cpu", encoding="mask32", version="5.4"),
        recording(threads=[(1, "init"), (2, "kthreadd")], mode="thread"),
    ]
    return [data for made in recordings for data in (made.file(), made.pipe(names=False))]
