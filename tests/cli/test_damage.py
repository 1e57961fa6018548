"""Damaged and foreign input, failed output, and the exit statuses."""

import gzip
import io
import os
import random
import signal
import struct
import subprocess
import tarfile

import perfdata
import pytest
from perfdata import CONTEXT_USER, Event, Recording
from tracing import WAKEUP, add_formats

NUMBERS = ("script", "-G", "-F", "period")
COMMANDS = ("script", "report", "fold", "inject -o out.data", "buildid-list")


def numbered(count: int, seed: int = 0) -> Recording:
    """Samples of varying size whose periods count from 1, with side records between them."""
    rng, recording = random.Random(seed), Recording(Event(fields="ip tid time period callchain"))
    for number in range(1, count + 1):
        chain = [CONTEXT_USER, *(rng.randrange(1, 1 << 47) for _ in range(rng.randrange(1, 12)))]
        recording.sample(ip=chain[1], time=number, period=number, callchain=chain)
        if rng.random() < 0.1:
            recording.comm(f"name{number}", time=number)
            recording.round()
    return recording


def sample_spans(recording: Recording, data: bytes) -> list[range]:
    spans, at = [], data.index(recording.records[0])
    for record in recording.records:
        if struct.unpack_from(">I" if recording.big_endian else "<I", record)[0] == perfdata.SAMPLE:
            spans.append(range(at, at + len(record)))
        at += len(record)
    return spans


def numbers(result) -> list[int]:
    return [int(line) for line in result.lines]


@pytest.mark.parametrize("container", ["file", "pipe", "killed", "streamed"])
def test_a_cut_anywhere_leaves_exactly_the_whole_samples(perfdig, container):
    recording, rng = numbered(40), random.Random(container)
    data = (
        recording.file(container == "killed")
        if container in ("file", "killed")
        else recording.pipe()
    )
    spans = sample_spans(recording, data)
    for cut in [spans[0].stop, *rng.sample(range(spans[0].stop, len(data)), 40)]:
        feed = {"stdin" if container == "streamed" else "on": data[:cut]}
        result = perfdig(*NUMBERS, status=None, **feed)
        assert numbers(result) == [n for n, span in enumerate(spans, 1) if span.stop <= cut]
        if container == "file" or (container != "killed" and any(cut in s[1:] for s in spans)):
            assert result.status == 3 and result.err.count("\n") == 1 and "at offset" in result.err
        elif container == "killed":
            assert result.status == 0


def test_a_cut_compressed_file_keeps_its_earlier_chunks(perfdig):
    recording = numbered(8000)
    recording.compress(chunk_size=20_000)
    data = recording.file()
    kept = numbers(perfdig(*NUMBERS, on=data[: len(data) * 2 // 3], status=3))
    assert len(kept) > 2000 and kept == list(range(1, len(kept) + 1))


def test_nothing_is_decoded_past_a_lost_chunk(perfdig):
    recording = numbered(20_000)
    recording.compress(chunk_size=20_000)
    recording.records[10] = bytes(len(recording.records[10]))
    kept = numbers(perfdig(*NUMBERS, on=recording, status=3))
    assert 0 < len(kept) < 10_000 and kept == list(range(1, len(kept) + 1))


@pytest.mark.parametrize("seed", range(12))
def test_reading_resumes_after_a_stretch_of_zeros(perfdig, seed):
    recording, rng = numbered(1500, seed), random.Random(seed)
    data = bytearray(recording.pipe() if seed % 2 else recording.file())
    spans = sample_spans(recording, data)
    start = rng.randrange(spans[0].start, spans[-100].start) // 8 * 8
    data[start : start + 4096] = bytes(4096)
    result = perfdig(*NUMBERS, status=3, **{"stdin" if seed % 2 else "on": bytes(data)})
    whole = [n for n, s in enumerate(spans, 1) if s.stop <= start or s.start >= start + 4096]
    assert numbers(result) == whole
    assert result.err.count("\n") == 1 and "bytes of records lost" in result.err


@pytest.mark.parametrize("size", [0, 4, 16, 0x108, 0xFFF8])
def test_a_wrong_size_costs_only_its_own_record(perfdig, size):
    recording = numbered(100)
    data = bytearray(recording.file())
    at = sample_spans(recording, data)[49].start
    struct.pack_into("<H", data, at + 6, size)
    result = perfdig(*NUMBERS, on=bytes(data), status=3)
    assert numbers(result) == [n for n in range(1, 101) if n != 50]
    assert f"at offset {at}:" in result.err


def test_a_sample_that_overruns_itself_is_left_out(perfdig):
    recording = numbered(3)
    data = bytearray(recording.file())
    at = sample_spans(recording, data)[1].start
    struct.pack_into("<Q", data, at + 40, 1 << 61)
    result = perfdig(*NUMBERS, on=bytes(data), status=3)
    assert (
        numbers(result) == [1, 3] and f"at offset {at}: a sample whose fields overrun" in result.err
    )


def test_records_inside_a_stack_dump_are_not_taken_for_real(perfdig):
    recording = Recording(Event(fields="ip tid time period stack", stack_size=1024))
    for _ in range(8):
        recording.sample(time=5, period=666)
    decoys, recording.records = b"".join(recording.records), []
    for number in (1, 2, 3):
        recording.sample(time=number, period=number, stack=decoys)
    data = recording.file()
    second = sample_spans(recording, data)[1].start
    assert numbers(
        perfdig(*NUMBERS, on=data[:second] + bytes(8) + data[second + 8 :], status=3)
    ) == [1, 3]
    assert numbers(perfdig(*NUMBERS, on=data[: second + 48 + len(decoys)], status=3)) == [1]


def test_a_header_that_claims_too_little_loses_no_record(perfdig):
    recording = numbered(10)
    data = bytearray(recording.file())
    struct.pack_into("<Q", data, 48, len(recording.records[0]))
    assert numbers(perfdig(*NUMBERS, on=bytes(data), status=3)) == list(range(1, 11))


def test_lost_formats_give_raw_bytes_or_are_borrowed(perfdig):
    recording = Recording(WAKEUP.event())
    add_formats(recording, WAKEUP)
    recording.sample(time=1, raw=WAKEUP.payload(recording, b"cat", 7))
    perfdig.save(recording, "whole.data")
    cut = recording.file()[: len(recording.file(killed=True)) + 20]
    arguments = ("script", "-F", "event,trace")
    assert "id=0x12c: raw: 2c 01 00" in perfdig(*arguments, on=cut, status=3).out
    borrowed = perfdig(*arguments, "--tracing-data-from", "whole.data", status=3)
    assert borrowed.lines == ["sched:sched_wakeup: comm=cat pid=7"]
    assert (
        "no tracepoint formats"
        in perfdig("script", "--tracing-data-from", "perf.data", status=1).err
    )


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_says_when_its_output_is_partial(perfdig, command):
    data = numbered(100).file()
    assert "damaged at offset" in perfdig(*command.split(), on=data[: len(data) // 2], status=3).err


def tar_archive() -> bytes:
    with io.BytesIO() as out:
        with tarfile.open(fileobj=out, mode="w") as archive:
            archive.addfile(tarfile.TarInfo("perf.data"))
        return out.getvalue()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        (gzip.compress(Recording().file(), mtime=0), "zcat FILE |"),
        (perfdata.zstd_compress(Recording().file()), "zstdcat FILE |"),
        (tar_archive(), "tar archive"),
        (b"sh 1 2.0: 1 cycles:\n\tffff main (/bin/sh)\n", "text, such as perf script prints"),
        (b"\x7fELF\2\1\1" + bytes(57), "ELF binary"),
        (Recording().file()[:50], "inside its header"),
        (Recording().file()[:110], "not in the file"),
        (Recording().pipe()[:30], "describes no event"),
        (bytes(range(1, 100)), "not a perf recording"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_not_a_recording_is_named(perfdig, content, message):
    from_file, piped = (
        perfdig("script", on=content, status=1),
        perfdig("evlist", stdin=content, status=1),
    )
    assert "perf.data: " in from_file.err and message in from_file.err
    assert "standard input: " in piped.err and message in piped.err


def test_missing_input(perfdig):
    assert "run 'perf record' first" in perfdig("script", status=1).err
    assert "without a file named 'data'" in perfdig("script", "-i", ".", status=1).err


def test_unreadable_input(perfdig):
    perfdig.save(Recording()).chmod(0)
    if os.geteuid() == 0:  # root reads anything, unless it gives that up
        perfdig.program[:0] = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"]
    assert "use sudo, or chown it" in perfdig("script", status=1).err


def test_too_many_events_are_refused(perfdig):
    recording = Recording(attr_size=64)
    attr = recording.record(perfdata.HEADER_ATTR, recording.attr(recording.events[0]))
    assert (
        "more than 65536 events"
        in perfdig("evlist", stdin=recording.pipe() + attr * 65536, status=1).err
    )


@pytest.mark.parametrize(
    "command", ["script", "script -D", "evlist", "report", "fold", "inject", "help"]
)
def test_a_failed_write_is_a_failure(perfdig, command):
    with open("/dev/full", "wb") as full:
        result = perfdig(*command.split(), on=numbered(5000), stdout=full, status=1)
    assert "No space left" in result.err


def stalled_script(perfdig) -> subprocess.Popen:
    """A run that has begun to print, and has far more to read than its output pipe holds."""
    recording = numbered(500)
    recording.records *= 300
    command = [*perfdig.program, "script", "--show-round-events", "-i", perfdig.save(recording)]
    child = subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, restore_signals=False
    )
    child.stdout.readline()
    return child


def test_a_closed_pipe_ends_the_run_quietly(perfdig):
    with stalled_script(perfdig) as child:
        child.stdout.close()
        assert (child.stderr.read(), child.wait()) == (b"", -signal.SIGPIPE)


@pytest.mark.parametrize(("size", "status"), [(1000, 1), (10**8, 0)])
def test_a_file_that_changes_size_causes_no_crash(perfdig, size, status):
    with stalled_script(perfdig) as child:
        os.truncate(perfdig.folder / "perf.data", size)
        errors = child.communicate()[1]
    assert child.returncode == status and (b"shrank" in errors) == bool(status)
