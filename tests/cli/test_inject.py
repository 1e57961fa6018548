"""inject: containers, formats, and never losing anything."""

import fcntl
import os
import pty
import random
import resource
import signal
import struct
import subprocess
import termios
import time

import perfdata as p
import pytest
from perfdata import Event, Recording, records_of
from rewritten import features_of, samples_of, text
from tracing import WAKEUP, add_formats

ALL_FIELDS = " ".join(name for name in p.FIELDS if name != "weight")


def plain(count=50, **more) -> Recording:
    recording = Recording(Event(fields="ip tid time cpu period callchain"), **more)
    recording.comm("work", time=1)
    recording.mmap("/no/such/program", 0x1000, 0x1000, time=2)
    for index in range(count):
        chain = [p.CONTEXT_USER, 0x1000 + index % 4096, 0x1800]
        recording.sample(ip=chain[1], time=10 + index, cpu=index % 3, callchain=chain)
        if index % 1000 == 20:
            recording.round()
    return recording


def rich(big_endian=False) -> Recording:
    """Every field, and one of most kinds of side record and feature."""
    event = Event(fields=ALL_FIELDS, read_format=4, regs_user=3, regs_intr=1, stack_size=32)
    traced = WAKEUP.event(fields="identifier ip tid time id stream_id cpu period raw")
    recording = Recording(event, traced, big_endian=big_endian)
    add_formats(recording, WAKEUP)
    recording.features[p.NRCPUS] = recording.pack("II", 4, 2)
    recording.features[p.CMDLINE] = recording.pack("I", 2) + recording.string("a") * 2
    recording.features[p.PMU_MAPPINGS] = recording.pack("II", 1, 4) + recording.string("cpu")
    recording.features[p.CLOCK_DATA] = recording.pack("IIQQ", 1, 1, 5 << 40, 6)
    recording.add_build_id("/bin/a", bytes(range(20)))
    recording.comm("work", time=1, cpu=1)
    recording.mmap("/bin/a", 0x1000, 0x1000, inode=(8, 1, 77), time=2)
    recording.mmap("/bin/b", 0x3000, 0x1000, build_id=bytes(range(20)), time=2)
    recording.fork(11, 10, time=3)
    recording.side(p.CGROUP, recording.words([9]) + p.c_string("/private"), time=3)
    recording.side(p.NAMESPACES, recording.pack("ii3Q", 10, 10, 1, 2, 3), time=3)
    recording.add(73, recording.pack("QQ16sQ16s", 2, 10, b"work", 11, b"child"))  # threads
    recording.add(74, recording.pack("4H", 0, 2, 1, 3))  # CPUs
    recording.add(78, recording.pack("QQd", 1, 100, 0.5))  # an event's scale
    recording.sample(
        ip=0x1010, time=5, addr=0xADD2, cpu=3, read=[7, 100], callchain=[p.CONTEXT_USER, 0x1010],
        raw=b"payload", branches=[(0x1001, 0x1002, 0x12345)], regs_user=[1, 2], cgroup=9,
        stack=recording.words([0x1122334455667788]), weight_struct=0x1000200000003,
        regs_intr=[4], aux=b"aux data",
    )  # fmt: skip
    recording.sample(traced, time=6, raw=WAKEUP.payload(recording, b"sleeper", 0x1234))
    return recording


def test_a_copy_has_the_same_records_and_features(perfdig):
    original = rich().file()
    result = perfdig("inject", "-o", "out", on=original)
    copy = (perfdig.folder / "out").read_bytes()
    assert records_of(copy) == records_of(original)
    kept = features_of(copy)
    assert all(kept[n] == body for n, body in features_of(original).items() if n != p.BUILD_ID)
    assert perfdig("buildid-list", "-i", "out").out == perfdig("buildid-list").out != ""
    assert result.err == "perfdig: 2 samples in, 2 out, 0 dropped\n"


@pytest.mark.parametrize("big_endian", [False, True])
def test_tracepoints_go_through_a_pipe_and_back(perfdig, big_endian):
    piped = perfdig("inject", on=rich(big_endian)).data
    assert len(piped) > 16 and piped[8:16].strip(b"\0") == b"\x10"
    perfdig("inject", "-o", "out", stdin=piped)
    assert "comm=sleeper pid=4660" in text(perfdig, "out")
    assert text(perfdig, "out") == text(perfdig, "perf.data")
    out = (perfdig.folder / "out").read_bytes()
    assert {p.TRACING_DATA, p.BUILD_ID, p.EVENT_DESC} <= features_of(out).keys()
    assert not {p.HEADER_ATTR, p.HEADER_TRACING_DATA} & {kind for kind, _ in records_of(out)}


def test_a_pipe_names_its_events_as_perf_reads_them(perfdig):
    piped = perfdig("inject", on=Recording(Event(name="my-name"))).data
    assert any(kind == 78 and b"my-name\0" in data for kind, data in records_of(piped))


def test_an_event_that_a_pipe_adds_late_is_kept(perfdig):
    first, late = (Event(name, "identifier ip tid time") for name in ("first", "late"))
    late.config, late.ids = 2, [7]
    recording = Recording(first)
    recording.sample(time=1)
    recording.add(p.HEADER_ATTR, recording.attr(late) + recording.words(late.ids))
    recording.sample(late, time=2)
    for order in "big", "little":
        piped = perfdig("inject", "--byte-order", order, stdin=recording.pipe()).data
        perfdig("inject", "-o", "out", stdin=piped)
        assert text(perfdig, "out", "-F", "event").split() == ["first:", "page-faults:"]


def test_a_directory_becomes_one_file_without_its_round_markers(perfdig):
    folder = perfdig.folder / "threads"
    folder.mkdir()
    head = plain(0)
    head.features[p.DIR_FORMAT] = head.words([1])
    (folder / "data").write_bytes(head.file())
    for part in range(2):
        recording = plain(0)
        recording.records.clear()
        for index in range(5):
            recording.sample(ip=0x1000, time=1000 * (10 + 2 * index + part))
            recording.round()
        (folder / f"data.{part}").write_bytes(b"".join(recording.records))
    assert "10 samples in, 10 out" in perfdig("inject", "-i", folder, "-o", "out").err
    assert text(perfdig, "out") == text(perfdig, folder)
    assert p.DIR_FORMAT not in features_of((perfdig.folder / "out").read_bytes())
    assert (
        "part of the input" in perfdig("inject", "-i", folder, "-o", folder / "data", status=1).err
    )
    for member in (folder / "data", folder / "data.1"):
        before = member.read_bytes()
        assert "part of the input" in perfdig("inject", "-i", folder, "-o", member, status=1).err
        for view in ("fold", "flamegraph", "pprof"):
            assert "would replace" in perfdig(view, "-i", folder, "-o", member, status=2).err
        assert member.read_bytes() == before


def test_aux_data_is_copied_and_indexed(perfdig):
    recording = plain(3)
    recording.add(p.AUXTRACE, recording.pack("QQQIIII", 16, 0, 0, 0, 10, 0, 0))
    recording.records[-1] += b"sixteen bytes..."
    perfdig("inject", "-o", "out", "-z", on=recording)
    out = (perfdig.folder / "out").read_bytes()
    count, offset, size = struct.unpack("<3Q", features_of(out)[18])
    assert (count, out[offset : offset + size + 16]) == (1, recording.records[-1])


@pytest.mark.parametrize("big_endian", [False, True])
def test_resynthesis_changes_nothing(perfdig, big_endian):
    recording = rich(big_endian)
    out = perfdig("inject", "--resynthesize", on=recording).data
    assert samples_of(out) == samples_of(recording.file())


@pytest.mark.parametrize("to_big", [False, True])
def test_the_other_byte_order_is_what_such_a_machine_writes(perfdig, to_big):
    perfdig("inject", "-o", "expected", on=rich(to_big))
    perfdig(
        "inject", "-o", "out", "--byte-order", "big" if to_big else "little", on=rich(not to_big)
    )
    assert (perfdig.folder / "out").read_bytes() == (perfdig.folder / "expected").read_bytes()


def test_an_unknown_record_is_copied_but_not_converted(perfdig):
    recording = plain(1)
    recording.add(200, b"whatever")
    assert (200, recording.records[-1]) in records_of(perfdig("inject", on=recording).data)
    assert "type 200" in perfdig("inject", "--byte-order", "big", "-o", "out", status=1).err


@pytest.mark.parametrize("size", [64, 136, 160])
def test_the_attr_size_is_kept(perfdig, size):
    perfdig("inject", "-o", "out", on=plain(attr_size=size))
    assert f"size: {size}," in perfdig("evlist", "-v", "-i", "out").out


def test_an_attr_shrinks_only_if_nothing_is_lost(perfdig):
    perfdig("inject", "-o", "out", "--attr-size", 104, on=rich())
    assert "size: 104," in perfdig("evlist", "-v", "-i", "out").out
    assert text(perfdig, "out") == text(perfdig, "perf.data")
    assert "sample_regs_intr" in perfdig("inject", "--attr-size", 96, status=1).err
    perfdig("inject", "--attr-size", 96, "--drop", "regs_intr")
    newer = Recording(Event(future=b"\1"), attr_size=152)
    assert "newer" in perfdig("inject", "--attr-size", 144, on=newer, status=1).err


def test_compression_is_undone_exactly_at_any_thread_count(perfdig):
    recording = Recording(Event(fields="ip tid time raw"))
    chance = random.Random(1)
    for index in range(600):
        recording.sample(time=index + 1, raw=chance.randbytes(5000) if index % 2 else bytes(900))
        if index % 100 == 7:
            recording.round()
    outputs = {perfdig("inject", "-z=3", "--threads", n, on=recording).data for n in (1, 2, 8)}
    (packed,) = outputs
    assert not samples_of(packed) and len(packed) < 0.9 * len(recording.file())
    assert not samples_of(perfdig("inject", stdin=packed).data)
    perfdig("inject", "--decompress", "-o", "out", stdin=packed)
    out = (perfdig.folder / "out").read_bytes()
    assert [data for kind, data in records_of(out) if kind != 78] == recording.records
    assert p.COMPRESSION not in features_of(out)


def test_dropped_fields_leave_nothing_behind(perfdig):
    fields = "raw,addr,aux,cgroup,stack_user,regs_user,branch_stack,callchain,cpu"
    out = perfdig("inject", "--drop", fields, on=rich()).data
    for secret in b"payload", b"sleeper", b"aux data", b"/private", b"\xd2\xad", b"\x88\x77\x66":
        assert secret in rich().file() and secret not in out
    attrs = perfdig("evlist", "-v", stdin=out).out
    assert not any(word in attrs for word in ("RAW", "sample_regs_user", "sample_stack_user"))
    shown = "-F", "comm,tid,time,ip,dso", "-G", "--show-mmap-events"
    assert perfdig("script", *shown, stdin=out).lines == perfdig("script", *shown).lines


@pytest.mark.parametrize("option", [("--drop", "addr"), ("--pid", 10), ("--resynthesize",)])
def test_the_unused_part_of_a_stack_dump_is_cleared(perfdig, option):
    recording = Recording(Event(fields="ip tid time stack", stack_size=32))
    recording.sample(time=1, stack=b"the task")
    stale = recording.file().replace(b"the task" + bytes(8), b"the taskleftover")
    out = perfdig("inject", *option, on=stale).data
    assert samples_of(out) == samples_of(recording.file()) != samples_of(stale)


def test_a_killed_recorders_file_comes_out_finished(perfdig):
    assert "killed" in perfdig("inject", "-o", "out", on=plain().file(killed=True)[:-5]).err
    finished = perfdig("script", "-G", "-F", "time", "-i", "out")
    assert (len(finished.lines), finished.err) == (49, "")


def test_a_recording_without_records_does_not_look_killed(perfdig):
    perfdig("inject", "-o", "out", stdin=Recording().pipe())
    assert struct.unpack_from("<Q", (perfdig.folder / "out").read_bytes(), 48)[0]


@pytest.mark.parametrize("option", [(), ("-b",), ("--resynthesize",), ("--pid", 10)])
def test_a_damaged_file_comes_out_sound(perfdig, option):
    recording = plain()
    overrun = bytearray(recording.records[9])
    overrun[48] = 200  # the length of its chain
    recording.records[9] = bytes(overrun)
    damaged = recording.file()[:-400]
    expected = perfdig("script", on=damaged, status=3).out
    result = perfdig("inject", "-o", "out", *option, status=3)
    assert result.err.endswith("1 dropped: 1 malformed\n")
    assert text(perfdig, "out") == expected != ""
    assert "is damaged" in perfdig("inject", "-o", "perf.data", status=1).err
    assert (perfdig.folder / "perf.data").read_bytes() == damaged


def test_lost_formats_get_placeholders_and_can_be_borrowed_later(perfdig):
    perfdig.save(rich(), "whole")
    perfdig("inject", "-o", "out", on=rich().file(killed=True))
    assert b"name: id_300\nID: 300" in features_of((perfdig.folder / "out").read_bytes())[1]
    assert text(perfdig, "out") == text(perfdig, "perf.data")
    assert "sched:sched_wakeup: comm=sleeper" in text(
        perfdig, "out", "--tracing-data-from", "whole"
    )


def test_what_old_perfs_wrote_and_new_ones_refuse_is_mended(perfdig):
    recording = plain(1)
    recording.features[p.OSRELEASE] = b""
    recording.add(74, recording.pack("6H", 0, 4, 0, 1, 2, 3))
    perfdig("inject", "-o", "out", on=recording)
    out = (perfdig.folder / "out").read_bytes()
    assert p.OSRELEASE not in features_of(out) and len(records_of(out)[-1][1]) == 24


def test_the_input_can_be_the_output_even_through_a_link(perfdig):
    perfdig.save(plain())
    expected = text(perfdig, "perf.data")
    (perfdig.folder / "link").symlink_to("perf.data")
    for name in "perf.data", "link":
        perfdig("inject", "-i", "perf.data", "-o", name, "-z")
        assert text(perfdig, "perf.data") == expected
    assert sorted(os.listdir(perfdig.folder)) == ["link", "perf.data"]
    assert (perfdig.folder / "link").is_symlink()
    with open(perfdig.folder / "perf.data", "ab") as itself:
        assert "is the input" in perfdig("inject", stdout=itself, status=1).err


@pytest.mark.parametrize("mode", [0o600, 0o640, 0o644])
def test_the_output_is_no_more_readable_than_the_input(perfdig, mode):
    perfdig.save(plain()).chmod(mode)
    perfdig("inject", "-o", "out", umask=0o022)
    perfdig("inject", "-o", "piped", stdin=plain().pipe(), umask=0)
    assert (perfdig.folder / "out").stat().st_mode & 0o777 == mode
    assert (perfdig.folder / "piped").stat().st_mode & 0o777 == 0o600


def test_a_full_disk_leaves_the_destination_alone(perfdig):
    def limit_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20000, 20000))

    old = perfdig.save(b"precious", "out")
    result = perfdig("inject", "-o", "out", on=plain(2000), preexec_fn=limit_size, status=1)
    assert "out: cannot write" in result.err and "samples in" not in result.err
    assert old.read_bytes() == b"precious"
    assert sorted(os.listdir(perfdig.folder)) == ["out", "perf.data"]
    assert "cannot write" in perfdig("inject", "-o", "/dev/full", status=1).err


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_leaves_the_destination_alone(perfdig, number):
    old = perfdig.save(b"precious", "out")
    with subprocess.Popen(
        [*perfdig.program, "inject", "-o", old], stdin=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as child:  # fmt: skip
        child.stdin.write(plain(20000).pipe())
        child.stdin.flush()
        while any(fcntl.ioctl(child.stdin, termios.FIONREAD, bytes(4))) and child.poll() is None:
            time.sleep(0.01)
        child.send_signal(number)
        assert child.wait() == -number
    assert old.read_bytes() == b"precious" and os.listdir(perfdig.folder) == ["out"]


def test_a_terminal_gets_no_recording(perfdig):
    ours, theirs = pty.openpty()
    assert "is a terminal" in perfdig("inject", on=plain(), stdout=theirs, status=1).err
    os.close(ours)
    os.close(theirs)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--itrace", "--itrace"), ("--aslr", "--aslr"), ("--drop stack_usr", "stack_user"),
        ("--drop id", "must stay"), ("-z=99", "level"), ("-z --decompress", "--decompress"),
        ("-b -B", "-B"), ("-s --off-cpu", "choose one"), ("--attr-size 100", "multiple of 8"),
        ("--byte-order middle", "middle"), ("--known-build-ids xyz", "xyz"),
    ],
)  # fmt: skip
def test_usage_errors_name_the_fault(perfdig, options, words):
    assert words in perfdig("inject", *options.split(), on=plain(), status=2).err
