"""Every container, byte order and version gives the same samples."""

import fcntl
import os
import random
import subprocess

import perfdata
import pytest
from perfdata import CONTEXT_KERNEL, CONTEXT_USER, CONTEXT_USER_DEFERRED, Event, Recording
from tracing import WAKEUP, add_formats

EXPECTED = [
    f"worker 10 [00{n % 2}] {n}.000000: 1000 cpu-clock: {n}000 [unknown] ([w])" for n in (1, 2, 3)
]


def three_samples(event=None, **options) -> Recording:
    recording = Recording(event or Event(fields="ip tid time cpu period"), **options)
    recording.comm("worker", time=1)
    recording.mmap("[w]", 0x1000, 0x9000, time=2)
    for second in (2, 1, 3):
        recording.sample(ip=second << 12, time=second * 10**9, cpu=second % 2)
    return recording


@pytest.mark.parametrize("big_endian", [False, True])
@pytest.mark.parametrize("compression", [None, perfdata.COMPRESSED, perfdata.COMPRESSED2])
@pytest.mark.parametrize("container", [Recording.file, Recording.pipe])
@pytest.mark.parametrize("piped", [False, True])
def test_every_container(perfdig, big_endian, compression, container, piped):
    recording = three_samples(big_endian=big_endian)
    if compression:
        recording.compress(compression, chunk_size=13)  # so that records span chunks
    data = container(recording)
    result = perfdig("script", stdin=data) if piped else perfdig("script", on=data)
    assert (result.lines, result.err) == (EXPECTED, "")


def test_standard_input_may_be_a_redirected_file(perfdig):
    with perfdig.save(three_samples(), "other.data").open("rb") as file:
        done = subprocess.run(
            [*perfdig.program, "script", "-i", "-"], stdin=file, capture_output=True
        )
    assert done.stdout.count(b"worker") == 3


@pytest.mark.parametrize("size", [64, 72, 80, 96, 104, 112, 120, 128, 136, 144, 152, 256])
def test_every_attr_size(perfdig, size):
    assert perfdig("script", on=three_samples(attr_size=size)).lines == EXPECTED
    assert f"size: {size}," in perfdig("evlist", "-v").out


@pytest.mark.parametrize("big_endian", [False, True])
def test_old_magic_and_32_bit_writer(perfdig, big_endian):
    data = b"PERFFILE" + three_samples(big_endian=big_endian).file(long_size=4)[8:]
    assert perfdig("script", on=data).lines == EXPECTED
    assert "# hostname : test" in perfdig("script", "--header-only").lines


def test_directory(perfdig):
    recording = three_samples()
    *start, a, b, c = recording.records
    (perfdig.folder / "perf.data").mkdir()
    recording.features[perfdata.DIR_FORMAT] = recording.pack("Q", 1)
    recording.records = [a, c]
    recording.compress()
    perfdig.save(b"".join(recording.records), "perf.data/data.0")
    perfdig.save(b, "perf.data/data.1")
    perfdig.save(b"", "perf.data/data.2")
    recording.records = start
    perfdig.save(recording, "perf.data/data")
    assert perfdig("script").lines == EXPECTED
    assert "name the directory" in perfdig("script", "-i", "perf.data/data").err


def test_what_a_newer_perf_adds_is_skipped_and_mentioned_once(perfdig):
    event = Event(fields="ip tid time cpu period", extra_sample_bits=1 << 40, future=b"\7")
    recording = three_samples(event, attr_size=160)
    recording.records[2:] = [
        recording.record(9, r[8:] + bytes(8), 2) for r in recording.records[2:]
    ]
    recording.records[3:3] = [recording.record(99, b"odd")] * 2 + [
        recording.record(32769, b"x" * 12)
    ]
    recording.features[77] = b"new"
    result = perfdig("script", on=recording)
    assert result.lines == EXPECTED
    assert result.err.count("\n") == 1
    for part in ("2 records of type 99", "1 record of type 32769", "feature 77", "0x10000000000"):
        assert part in result.err
    assert "PERIOD|0x10000000000" in perfdig("evlist", "-v").out
    assert "unknown_bytes: 07" in perfdig("evlist", "-v").out


def test_aux_data_is_skipped_with_one_notice(perfdig):
    recording = three_samples()
    aux = (
        recording.record(perfdata.AUXTRACE, recording.words([100_000, 0, 0, 0, 0]))
        + b"\xff" * 100_000
    )
    recording.records[3:3] = [aux, aux]
    for result in (perfdig("script", on=recording), perfdig("script", stdin=recording.pipe())):
        assert result.lines == EXPECTED
        assert result.err.count("\n") == 1 and "200000 bytes of AUX" in result.err


def test_killed_recorder(perfdig):
    result = perfdig("script", on=three_samples().file(killed=True) + b"\x09\0\0\0\2\0\x30\0half")
    assert result.lines == EXPECTED
    assert "killed" in result.err


def test_a_recording_without_samples_is_not_a_killed_one(perfdig):
    result = perfdig("script", on=Recording())
    assert (result.out, result.err) == ("", "")


def wakeups(**options) -> Recording:
    recording = Recording(WAKEUP.event(), **options)
    add_formats(recording, WAKEUP)
    recording.sample(time=10**9, cpu=4095, raw=WAKEUP.payload(recording, b"cat", 77))
    return recording


@pytest.mark.parametrize("big_endian", [False, True])
def test_piped_tracepoints_are_named_by_their_formats_and_keep_their_cpu(perfdig, big_endian):
    result = perfdig("script", stdin=wakeups(big_endian=big_endian).pipe(names=False))
    assert result.lines == [":10 10 [4095] 1.000000: sched:sched_wakeup: comm=cat pid=77"]


def test_only_the_recording_labels_ids(perfdig):
    assert "config: 0x12c (sched:sched_wakeup)," in perfdig("evlist", "-v", on=wakeups()).out
    recording = Recording(Event("x", type=perfdata.TRACEPOINT, config=300), Event("y", type=8))
    assert [line.split(", {")[0] for line in perfdig("evlist", "-v", on=recording).lines[:2]] == [
        "x: type: 2 (PERF_TYPE_TRACEPOINT), size: 128, config: 0x12c",
        "y: type: 8, size: 128, config: 0",
    ]


@pytest.mark.parametrize(
    ("arch", "big_endian", "names"),
    [
        ("s390x", True, "R0 R2"),
        ("ppc64le", False, "r0 r2"),
        ("aarch64", False, "x0 x2"),
        ("i686", False, "AX CX"),
    ],
)
def test_the_recording_chooses_the_architecture(perfdig, arch, big_endian, names):
    event = Event(fields="ip tid time regs_intr", regs_intr=0b101)
    recording = Recording(event, arch=arch, big_endian=big_endian)
    recording.mmap("/bin/w", 0x1000, 0x1000, time=1)
    recording.sample(time=2, regs_intr=[7, 9])
    mapping, sample = perfdig("script", "-F", "iregs", "--show-mmap-events", on=recording).lines
    assert mapping.endswith("r-xp /bin/w")
    assert sample == "ABI:2 {}:0x7 {}:0x9".format(*names.split())


def perf_order(rounds: list[list[int]]) -> list[int]:
    """The places of the times in the order that perf's round algorithm delivers them."""
    delivered, queue, highest, limit, place = [], [], 0, 0, 0
    for times in rounds:
        for time in times:
            if time:
                highest = max(highest, time) if queue else time
                queue.append((time, place))
            else:
                delivered.append(place)
            place += 1
        if queue:
            delivered += [at for time, at in sorted(queue) if time <= limit]
            queue, limit = [entry for entry in queue if entry[0] > limit], highest
    return delivered + [at for _, at in sorted(queue)]


@pytest.mark.parametrize("seed", range(10))
def test_order_is_that_of_perf(perfdig, seed):
    rng, recording, rounds = random.Random(seed), Recording(), []
    for start in range(0, 400, 10):
        times = [max(0, start + rng.randint(-25, 25)) for _ in range(rng.choice([0, 1, 30]))]
        rounds.append(sorted(times[:15]) + times[15:])
        for time in rounds[-1]:
            recording.sample(time=time, ip=sum(r[0] == 9 for r in recording.records))
        recording.round()
    shown = [int(line, 16) for line in perfdig("script", "-F", "ip", on=recording).lines]
    assert shown == perf_order(rounds)


def test_leader_sampled_group_gives_each_counter_its_change(perfdig):
    fields = "ip tid time id read"
    leader, member = Event("a", fields, read_format=12), Event("b", fields, read_format=12)
    recording = Recording(leader, member)
    for time, (first, second) in enumerate([(100, 5), (250, 5), (300, 9)], 1):
        recording.sample(time=time, read=[2, first, leader.ids[0], second, member.ids[0]])
    lines = perfdig("script", "-F", "period,event", on=recording).lines
    assert lines == ["100 a:", "5 b:", "150 a:", "50 a:", "4 b:"]


def test_deferred_chains_are_merged(perfdig):
    recording = Recording(
        Event(fields="ip tid time callchain", flags="sample_id_all defer_callchain")
    )
    for time, pid, cookie in ((1, 10, 7), (2, 11, 8), (3, 10, 6)):
        recording.sample(
            pid=pid, time=time, callchain=[CONTEXT_KERNEL, time, CONTEXT_USER_DEFERRED, cookie]
        )
    recording.side(perfdata.CALLCHAIN_DEFERRED, recording.words([7, 2, 0xA, 0xB]), time=4)
    recording.sample(time=5, callchain=[CONTEXT_USER, 5])
    stacks = perfdig("script", "-F", "ip", on=recording).out.split("\n\n")
    assert [stack.split() for stack in stacks] == [["1", "a", "b"], ["3"], ["5"], ["2"], []]


def test_off_cpu_samples_are_unpacked(perfdig):
    recording = Recording(Event("offcpu-time", "ip tid time period raw", config=10))
    recording.comm("sleeper", pid=44, time=1)
    inner = recording.pack("ii", 44, 44) + recording.words([5000, 3, CONTEXT_USER, 0xA, 0xB, 0])
    recording.sample(pid=0, time=2, raw=inner)
    assert perfdig("script", "-F", "comm,period,ip", on=recording).lines == [
        "sleeper 5000",
        "a",
        "b",
    ]


def test_events_that_cannot_be_told_apart_are_refused(perfdig):
    recording = Recording(Event("a"), Event("b"))
    recording.sample(time=1)
    assert "tell them apart" in perfdig("script", on=recording, status=1).err
    assert perfdig("evlist").lines == ["a", "b"]


def test_a_live_pipe_is_printed_without_waiting_for_its_end(perfdig):
    recording = three_samples()
    recording.round()
    recording.sample(time=9 * 10**9)
    recording.round()
    command = [*perfdig.program, "script", "-i", "-"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
        child.stdin.write(recording.pipe())
        child.stdin.flush()
        assert b"worker" in child.stdout.readline()
        child.stdin.close()
        assert child.wait() == 0


def test_a_non_blocking_pipe_loses_nothing(perfdig):
    recording = Recording()
    for time in range(1, 50_000):
        recording.sample(time=time)
    read_end, write_end = os.pipe()
    fcntl.fcntl(write_end, fcntl.F_SETFL, os.O_NONBLOCK)
    command = [*perfdig.program, "script", "-i", perfdig.save(recording)]
    with subprocess.Popen(command, stdout=write_end) as child, open(read_end, "rb") as output:
        os.close(write_end)
        assert output.read().count(b"\n") == 49_999
    assert child.returncode == 0
