"""Commands that skip the merging of samples must agree with script, which sorts them all."""

import random
from collections import Counter

import perfdata as p
import pytest
from binaries import Jitdump
from perfdata import Event, Recording
from profiles import folded
from rewritten import text

SHOWN = "-F", "comm,tid,time,period,ip,sym,dso"
CPUS, ROUNDS, STEPS = 3, 12, 60
LIBRARIES = 400


def scattered(seed: int, late=False) -> Recording:
    """Tasks that keep changing names and mappings, recorded CPU by CPU, with many equal times."""
    chance = random.Random(seed)
    recording = Recording(Event(fields="ip tid time period callchain"))
    libraries, clocks = iter(range(LIBRARIES)), [1] * CPUS
    for _ in range(ROUNDS):
        for cpu in range(CPUS):
            for _ in range(chance.randrange(STEPS)):
                clocks[cpu] += chance.randrange(3)
                where = {"pid": chance.randrange(10, 13), "time": 1000 * clocks[cpu]}
                action, address = chance.randrange(10), chance.randrange(1, 4) << 12
                if action == 0:
                    recording.comm(f"name{chance.randrange(9)}", **where)
                elif action in (1, 2):
                    recording.mmap(f"/no/lib{next(libraries)}", address, 0x1000, **where)
                elif action == 3:
                    recording.side(p.SWITCH, b"", **where)
                else:
                    chain, period = [p.CONTEXT_USER, address + 8], chance.randrange(1, 10**6)
                    recording.sample(ip=chain[1], callchain=chain, period=period, **where)
        if not late:  # or else CPUs lag by more than a round
            clocks = [max(clocks) - chance.randrange(4) for _ in clocks]
        recording.round()
    return recording


def sorted_samples(perfdig) -> list[tuple[str, int, str]]:
    rows = map(str.split, perfdig("script", "-G", *SHOWN).lines)
    return [(row[0], int(row[3]), row[6].strip("()")) for row in rows]


@pytest.mark.parametrize("seed", range(6))
def test_build_ids_are_those_of_the_mappings_at_each_samples_time(perfdig, seed):
    perfdig.save(scattered(seed))
    known = ",".join(f"{number + 1:040x} /no/lib{number}" for number in range(LIBRARIES))
    samples = sorted_samples(perfdig)
    hit = {path for _, _, path in samples} - {"[unknown]"}
    assert len(hit) > 20
    for output in "out", "-":
        result = perfdig("inject", "-b", "--known-build-ids", known, "-o", output)
        assert result.err.endswith(f" {len(samples)} samples in, {len(samples)} out, 0 dropped\n")
        if result.data:
            perfdig.save(result.data, "out")
        listed = perfdig("buildid-list", "-H", "-i", "out").lines
        assert {line.split()[1] for line in listed} == hit
        assert result.data or perfdig("buildid-list", "-i", "out").lines == listed
        for shown in SHOWN, (*SHOWN, "--show-switch-events", "--show-mmap-events"):
            assert text(perfdig, "out", *shown) == text(perfdig, "perf.data", *shown)


@pytest.mark.parametrize("seed", range(6))
def test_a_profile_has_each_samples_name_and_mapping_of_its_time(perfdig, seed):
    perfdig.save(scattered(seed, late=seed % 2))
    expected: Counter[str] = Counter()
    for comm, period, path in sorted_samples(perfdig):
        expected[f"{comm};[{path.strip('[]').rpartition('/')[2]}]"] += period
    assert folded(perfdig("fold").out) == expected


def test_a_profile_has_the_jit_code_of_each_samples_time(perfdig):
    dump = Jitdump().load(10, "first", 0x1000, index=1).load(20, "second", 0x1000, index=2)
    recording = Recording(Event(flags="sample_id_all use_clockid", clockid=1))
    recording.comm("vm", time=1)
    recording.mmap(perfdig.save(bytes(dump.data), "jit-10.dump"), 0x9000, 0x1000, time=1)
    for time in 12, 25, 14, 16:
        recording.sample(ip=0x1008, time=time, period=1)
    assert folded(perfdig("fold", on=recording).out) == {"vm;first": 3, "vm;second": 1}


def test_a_profile_takes_counter_readings_in_time_order(perfdig):
    recording = Recording(Event(fields="identifier ip tid time period read", read_format=4))
    for time, pid in (1, 10), (4, 10), (2, 11), (3, 11):
        recording.sample(time=time, pid=pid, read=[time * time, 100])
    stacks = folded(perfdig("fold", on=recording).out)
    assert stacks == {":10;[unknown]": 1 + 7, ":11;[unknown]": 3 + 5}
