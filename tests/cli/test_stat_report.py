"""stat report, and script on stat recordings. Expected figures are worked out in the tests."""

import csv
import json
import random
import resource
import subprocess
from time import monotonic, sleep

import pytest
import statdata
from perfdata import GROUP_DESC, Recording, c_string
from statdata import CPUS, FACTOR, INTERVAL, LEVEL, MODE, SCALE, STAT_CONFIG, UNIT, StatRecording

MS, SECOND = 10**6, 10**9


def table(perfdig, recording, *options) -> list[str]:
    """The rows, without title, headings and elapsed time."""
    lines = perfdig("stat-report", "-o", "-", *options, on=recording).lines
    return [
        x for x in lines if not x.startswith(("# time", "# summary", "Perf")) and "elapsed" not in x
    ]


def objects(perfdig, recording, *options) -> list[dict]:
    return list(map(json.loads, perfdig("stat-report", "-j", *options, on=recording).lines))


def one_round(counts: dict[str, int], **more) -> StatRecording:
    recording = StatRecording(*counts, **more)
    for event, value in enumerate(counts.values()):
        recording.count(event, value)
    recording.end_round(SECOND, final=True)
    return recording


def machine(**more) -> StatRecording:
    """Two sockets of two dies of two cores of two CPUs. CPU n has counted 2 ** n."""
    recording = StatRecording("page-faults", cpus=range(16), **more)
    recording.machine(2, 2, 2, 2)
    for cpu in range(16):
        recording.count(0, 1 << cpu, cpu=cpu)
    recording.end_round(SECOND, final=True)
    return recording


def intervals(**more) -> StatRecording:
    """Two CPUs; the last interval is half as long as the others."""
    recording = StatRecording("cpu-clock", "page-faults", cpus=[0, 1], interval=100, **more)
    recording.machine(1, 1, 2, 1)
    for time, faults in ((100 * MS, 10), (200 * MS, 70), (250 * MS, 75)):
        for cpu in (0, 1):
            recording.count(0, time, time, cpu=cpu)
            recording.count(1, faults * (cpu + 1), time, cpu=cpu)
        recording.end_round(time)
    recording.count(0, 251 * MS, 251 * MS, cpu=0)  # perf reads once more as it ends
    return recording


def test_table_is_perfs_and_goes_to_stderr(perfdig):
    recording = one_round({"task-clock": 500 * MS, "page-faults": 1234})
    recording.features[27] = bytes(20)  # the zeroed feature for which perf 7.2 refuses the file
    result = perfdig("stat", "report", on=recording)
    assert result.out == ""
    assert result.err.split("\n") == [
        "",
        " Performance counter stats for 'perf stat record true':",
        "",
        f"{'500.00':>18} msec {'task-clock':32} #    0.500 {'CPUs utilized':26}",
        f"{'1234':>18}      {'page-faults':32} #    2.468 {'K/sec':26}",
        "",
        "       1.000000000 seconds time elapsed",
        "",
        "",
    ]


@pytest.mark.parametrize("big_endian", [False, True])
@pytest.mark.parametrize("container", ["file", "pipe", "zstd"])
def test_intervals_show_what_happened_within_them(perfdig, container, big_endian):
    recording = intervals(big_endian=big_endian)
    if container == "zstd":
        recording.records, setup = recording.records[5:], recording.records[:5]
        recording.compress(chunk_size=50)
        recording.records[:0] = setup
    data = recording.pipe(names=False) if container == "pipe" else recording.file()
    result = perfdig("stat-report", "-x,", "-i", "-", stdin=data)
    assert result.err == ""
    assert result.lines == [
        "0.100000000,200.00,msec,cpu-clock,200000000,100.00,2.000,CPUs utilized",
        "0.100000000,30,,page-faults,200000000,100.00,150.000,/sec",
        "0.200000000,200.00,msec,cpu-clock,200000000,100.00,2.000,CPUs utilized",
        "0.200000000,180,,page-faults,200000000,100.00,900.000,/sec",
        "0.250000000,100.00,msec,cpu-clock,100000000,100.00,2.000,CPUs utilized",
        "0.250000000,15,,page-faults,100000000,100.00,150.000,/sec",
    ]


def test_each_aggregate_has_its_own_metrics_and_its_cpus_counted_once(perfdig):
    assert table(perfdig, intervals(mode="core"))[-4:] == [
        "0.250000000 S0-D0-C0 1 50.00 msec cpu-clock # 1.000 CPUs utilized",
        "0.250000000 S0-D0-C0 1 5 page-faults # 100.000 /sec",
        "0.250000000 S0-D0-C1 1 50.00 msec cpu-clock # 1.000 CPUs utilized",
        "0.250000000 S0-D0-C1 1 10 page-faults # 200.000 /sec",
    ]


def test_summary(perfdig):
    rows = [x for x in table(perfdig, intervals(), "--summary") if "faults" in x]
    assert rows[3:] == [
        "total 225 page-faults # 450.000 /sec",
        "mean 75.00 page-faults",
        "min 15 page-faults",
        "max 180 page-faults",
    ]
    assert objects(perfdig, intervals(), "--summary", "-A")[-1] == {
        "summary": "max", "cpu": 1, "counter-value": 120, "unit": "", "event": "page-faults",
    }  # fmt: skip
    assert "no intervals" in perfdig("stat-report", "--summary", on=machine()).err


@pytest.mark.parametrize(
    ("option", "size", "labels"),
    [
        ("-A", 1, ["CPU0", "CPU15"]),
        ("--per-core", 2, ["S0-D0-C0 2", "S1-D1-C1 2"]),
        ("--per-cache=L2", 2, ["S0-D0-L2-ID0 2", "S1-D1-L2-ID14 2"]),
        ("--per-cache", 4, ["S0-D0-L3-ID0 4", "S1-D1-L3-ID12 4"]),
        ("--per-die", 4, ["S0-D0 4", "S1-D1 4"]),
        ("--per-socket", 8, ["S0 8", "S1 8"]),
        ("--per-node", 8, ["N0 8", "N1 8"]),
        ("--global", 16, ["", ""]),
    ],
)
def test_overrides_follow_the_recorded_topology(perfdig, option, size, labels):
    rows = [row.split() for row in table(perfdig, machine(mode="die"), option)]
    assert [int(row[-2]) for row in rows] == [(1 << size) - 1 << at for at in range(0, 16, size)]
    assert [" ".join(row[:-2]) for row in (rows[0], rows[-1])] == labels


def test_clusters_are_cores_that_share_an_l2(perfdig):
    recording = machine()
    caches = (
        recording.pack("4I", 2, 64, 1, 1) + b"".join(map(recording.string, ("Unified", "2M", cpus)))
        for cpus in ("0-3", "4,5,6-7", "8-11", "12-15")
    )
    recording.features[statdata.CACHE] = recording.pack("II", 1, 4) + b"".join(caches)
    assert table(perfdig, recording, "--per-cluster")[1] == "S0-D1-CLS4 4 240 page-faults"


@pytest.mark.parametrize(
    ("version", "terms", "command", "first_row"),
    [
        ("4.19.0", {MODE: 3}, "", "S0-D0-C0 "),
        ("6.1.187", {MODE: 3}, "", "S0-D0 "),
        ("6.1.187", {MODE: 4}, "", "S0-D0-C0 "),
        ("6.1.187", {MODE: 7}, "", "N0 "),
        ("6.8.12", {MODE: 5, LEVEL: 5}, "", "S0-D0-C0 "),
        ("6.12.1", {MODE: 5, LEVEL: 2}, "", "S0-D0-L2-ID0 "),
        ("7.2.0", {MODE: 6, LEVEL: 5}, "", "S0-D0-C0 "),
        ("5.14.0", {MODE: 5, LEVEL: 5}, "--per-core", "S0-D0-C0 "),
        ("5.14.0", {MODE: 5, LEVEL: 5}, "--per-cache", "S0-D0-L3-ID0 "),
    ],
)
def test_modes_are_read_as_their_writer_numbered_them(perfdig, version, terms, command, first_row):
    recording = machine(version=version, terms=terms)
    recording.command("perf", "stat", "record", command)
    assert table(perfdig, recording)[0].startswith(first_row)


def test_an_override_that_the_data_cannot_support_says_why(perfdig):
    tasks = one_round({"page-faults": 1}, threads=[(7, "a")])
    for recording, option, reason in (
        (tasks, "-A", "record with -a"),
        (tasks, "--per-socket", "record with -a"),
        (machine(), "--per-thread", "whole CPUs"),
        (machine(), "--per-cluster", "records no clusters"),
        (machine(), "--per-cache=L1", "no such cache for CPU 0"),
        (machine().pipe(names=False), "--per-core", "no topology"),
    ):
        assert reason in perfdig("stat-report", option, on=recording, status=1).err


def test_a_recorded_mode_without_topology_gives_cpus_and_a_warning(perfdig):
    result = perfdig("stat-report", "-x,", on=machine(mode="core").pipe(names=False))
    assert result.lines[3].startswith("CPU3,8,")
    assert "showing per-cpu counts instead" in result.err


def test_threads_and_their_names_stay_text(perfdig):
    recording = StatRecording("page-faults", threads=[(7, "a\x1b[2J"), (8, '=x,"y')], mode="thread")
    recording.count(0, 3, thread=0)
    recording.count(0, 0, 0, thread=1)
    recording.end_round(SECOND, final=True)
    assert table(perfdig, recording) == [
        "a\\x1b[2J-7 3 page-faults",
        '=x,"y-8 <not counted> page-faults',
    ]
    assert [row["thread"] for row in objects(perfdig, recording)] == ["a\x1b[2J-7", '=x,"y-8']
    rows = list(csv.reader(perfdig("stat-report", "-x,").lines))
    assert rows[1][:2] == ["'=x,\"y-8", "<not counted>"]


@pytest.mark.parametrize("big_endian", [False, True])
@pytest.mark.parametrize("encoding", ["list", "mask32", "mask64", "range"])
def test_cpu_map_encodings(perfdig, encoding, big_endian):
    cpus = [31, 32, 33] if encoding == "range" else [1, 33, 70]
    more = {"cpus": cpus, "encoding": encoding, "big_endian": big_endian}
    recording = StatRecording("cycles", mode="cpu", **more)
    recording.end_round(SECOND, final=True)
    assert table(perfdig, recording) == [f"CPU{cpu} <not supported> cycles" for cpu in cpus]


def test_old_perfs_wrote_the_index_of_a_cpu(perfdig):
    recording = StatRecording("page-faults", cpus=[1, 2], terms={MODE: 0}, version="5.4.0")
    recording.count(0, 10, cpu=0)
    recording.count(0, 20, cpu=1)
    recording.end_round(SECOND, final=True)
    assert table(perfdig, recording) == ["CPU1 10 page-faults", "CPU2 20 page-faults"]


def test_event_updates_and_the_same_event_on_several_pmus(perfdig):
    recording = StatRecording("reads", "reads", cpus=range(4))
    recording.machine(2, 1, 2, 1)
    recording.events[1].type += 1
    for event in recording.events:
        recording.update(event, UNIT, c_string("MiB"))
        recording.update(event, FACTOR, recording.pack("d", 0.25))
        recording.update(event, CPUS, recording.cpu_map([0, 2]))
    for event in (0, 1):
        recording.count(event, 10 + event, cpu=0)
        recording.count(event, 20, cpu=2)
    recording.end_round(SECOND, final=True)
    assert table(perfdig, recording, "--per-core") == [
        "S0-D0-C0 2 5.25 MiB reads",
        "S1-D0-C0 2 10.00 MiB reads",
    ]
    assert len(table(perfdig, recording, "-A")) == 4


@pytest.mark.parametrize(
    ("version", "terms", "expected"),
    [
        ("6.12.0", {LEVEL: 5}, 300 * 4 + 200),
        ("6.1.0", {SCALE: 1}, 500 * 2000 // 1250),
        ("6.12.0", {SCALE: 0}, 500),
    ],
)
def test_multiplexed_counters_are_scaled_as_the_live_run_did(perfdig, version, terms, expected):
    recording = StatRecording("cycles", cpus=[0, 1], terms=terms, version=version)
    recording.count(0, 300, 1000, 250, cpu=0)
    recording.count(0, 200, 1000, 1000, cpu=1)
    recording.end_round(SECOND, final=True)
    assert table(perfdig, recording) == [f"{expected} cycles (62.50%)"]


def test_hardware_metrics(perfdig):
    counts = {
        "task-clock": 2 * SECOND, "cycles": 5 * 10**9, "instructions": 4 * 10**9,
        "stalled-cycles-frontend": 10**9, "stalled-cycles-backend": 2 * 10**9,
        "branches": 8 * 10**8, "branch-misses": 10**7, "cache-references": 4000,
        "cache-misses": 1000, "L1-dcache-loads": 6 * 10**9, "L1-dcache-load-misses": 6 * 10**7,
        "LLC-loads": 200, "LLC-load-misses": 3, "dTLB-load-misses": 9, "instructions:u": 5,
    }  # fmt: skip
    assert [row.partition("# ")[2] for row in table(perfdig, one_round(counts))] == [
        "2.000 CPUs utilized", "2.500 GHz", "0.80 insn per cycle", "0.50 stalled cycles per insn",
        "20.00% frontend cycles idle", "40.00% backend cycles idle", "400.000 M/sec",
        "1.25% of all branches", "2.000 K/sec", "25.00% of all cache refs", "3.000 G/sec",
        "1.00% of all L1-dcache accesses", "100.000 /sec", "1.50% of all LL-cache accesses", "", "",
    ]  # fmt: skip
    assert {len(row) for row in csv.reader(perfdig("stat-report", "-x,").lines)} == {7}


def test_a_metric_prefers_its_own_group(perfdig):
    recording = StatRecording("cycles", "cycles", "instructions")
    recording.features[GROUP_DESC] = (
        recording.pack("I", 1) + recording.string("{anon_group}") + recording.pack("II", 1, 2)
    )
    for event, value in enumerate((100, 400, 200)):
        recording.count(event, value)
    recording.end_round(SECOND, final=True)
    assert table(perfdig, recording)[2] == "200 instructions # 0.50 insn per cycle"


def test_random_rounds_in_any_order_add_up(perfdig):
    chance = random.Random(1)
    recording = StatRecording("cycles", "branches", cpus=range(8), interval=10, mode="socket")
    recording.machine(2, 1, 2, 2)
    counters = [(event, cpu) for event in (0, 1) for cpu in range(8)]
    totals, expected = dict.fromkeys(counters, (0, 0, 0)), []
    for number in range(1, 60):
        if chance.random() < 0.3:
            chance.shuffle(counters)
        sums = [[0, 0], [0, 0]]
        for event, cpu in counters:
            change = chance.randrange(10**9), 1024, chance.choice([128, 512, 1024])
            totals[event, cpu] = tuple(map(sum, zip(totals[event, cpu], change, strict=True)))
            recording.count(event, *totals[event, cpu], cpu=cpu)
            sums[cpu // 4][event] += change[0] * 1024 // change[2]
        recording.end_round(number * 10 * MS)
        expected += sums[0] + sums[1]
    assert [row["counter-value"] for row in objects(perfdig, recording)] == expected


def test_json_has_numbers_and_flags_go_on_either_side(perfdig):
    assert objects(perfdig, intervals(), "--per-socket")[0] == {
        "interval": 0.1, "socket": "S0", "aggregate-number": 2, "counter-value": 200.0,
        "unit": "msec", "event": "cpu-clock", "event-runtime": 200 * MS, "pcnt-running": 100.0,
        "metric-value": 2.0, "metric-unit": "CPUs utilized",
    }  # fmt: skip
    assert perfdig("stat", "-x", ";", "report").out == perfdig("stat", "report", "-x;").out != ""
    assert perfdig("stat", "-j", "report").out == perfdig("stat-report", "-j").out != ""


def test_events_that_perf_measures_itself_have_no_id(perfdig):
    recording = StatRecording("page-faults", "duration_time", "user_time", cpus=[0, 1])
    for event in recording.events[1:]:
        event.ids = [0]
    for event, cpu, value in ((0, 0, 5), (1, 0, 900), (2, 0, 30), (2, 1, 40)):
        recording.count(event, value, cpu=cpu)
    recording.end_round(SECOND, final=True)
    for event in recording.events[1:]:
        event.ids = []
    assert table(perfdig, recording) == ["5 page-faults", "900 duration_time", "70 user_time"]


def test_config_in_words_and_an_unknown_term(perfdig):
    recording = machine(terms={MODE: 5, INTERVAL: 250, 99: 1, SCALE: 0, LEVEL: 2})
    result = perfdig("stat-report", "--config", on=recording)
    assert result.lines == [
        "aggregation: per cache", "interval: 250 ms", "scale: off", "cache level: L2",
    ]  # fmt: skip
    assert result.err.count("unknown stat config term 99") == 1


def test_output_file(perfdig):
    data = perfdig.save(machine()).read_bytes()
    (perfdig.folder / "out").write_text("old" * 1000)
    assert perfdig("stat-report", "-x,", "-o", "out").err == ""
    assert (perfdig.folder / "out").read_text() == "65535,,page-faults,16000,100.00,,\n"
    assert "recording itself" in perfdig("stat-report", "-o", "./perf.data", status=1).err
    with (perfdig.folder / "perf.data").open("rb") as redirected:
        for command, status in ("stat-report", 1), ("fold", 2):
            arguments = [*perfdig.program, command, "-i", "-", "-o", "perf.data"]
            done = subprocess.run(
                arguments, cwd=perfdig.folder, stdin=redirected, capture_output=True
            )
            assert done.returncode == status and b"recording" in done.stderr
    assert (perfdig.folder / "perf.data").read_bytes() == data
    assert "No space left" in perfdig("stat-report", "-o", "/dev/full", status=1).err


def test_a_full_disk_leaves_the_output_file_alone(perfdig):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (10, 10))

    out = perfdig.save(b"old", "out")
    perfdig("stat-report", "-o", "out", on=machine(), status=1, preexec_fn=limit_files)
    assert out.read_bytes() == b"old"


def test_the_rows_of_a_live_recording_survive_an_interrupt(perfdig):
    command = [*perfdig.program, "stat-report", "-x,", "-i", "-", "-o", "out"]
    out = perfdig.save(b"", "out")
    recording = StatRecording("cycles", interval=1000)
    recording.count(0, 7)
    recording.end_round(SECOND)
    with subprocess.Popen(command, cwd=perfdig.folder, stdin=subprocess.PIPE) as process:
        process.stdin.write(recording.pipe())
        process.stdin.flush()
        deadline = monotonic() + 60
        while not out.read_bytes() and monotonic() < deadline:
            sleep(0.01)
        process.terminate()
    assert ",7,,cycles," in out.read_text()


@pytest.mark.parametrize(
    "options", ["-A --per-core", "-x, -j", "--per-cache=L9", "--config -j", "--field-separator="]
)
def test_usage_errors(perfdig, options):
    perfdig("stat-report", *options.split(), on=machine(), status=2)


def test_a_sampling_file_is_sent_to_the_right_command(perfdig):
    recording = Recording()
    recording.sample(ip=1, time=1)
    assert "perfdig report" in perfdig("stat-report", on=recording, status=1).err


def test_script_prints_each_counter(perfdig):
    result = perfdig("script", on=intervals())
    assert result.lines[0] == "CPU THREAD VAL ENA RUN TIME EVENT"
    assert result.out.splitlines()[8] == (
        "  1       -1             120       100000000       100000000       200000000 page-faults"
    )
    assert len(result.lines) == 13


def test_counts_that_fit_nothing_are_damage(perfdig):
    recording = StatRecording("page-faults", "cycles", cpus=[0, 1])
    recording.add(STAT_CONFIG, recording.words([1 << 60]))
    recording.count(0, 5, cpu=0)
    recording.count(0, 6, cpu=77)
    recording.count(0, 7, cpu=1, thread=3)
    recording.end_round(SECOND, final=True)
    result = perfdig("stat-report", "-x,", on=recording, status=3)
    assert result.lines[0].startswith("5,,page-faults")
    assert "shorter than its terms" in result.err


def test_a_run_without_its_last_round_still_gives_its_counts(perfdig):
    recording = machine()
    recording.records.pop()
    result = perfdig("stat-report", "-x,", on=recording)
    assert result.lines[0].startswith("65535,") and "counts may be missing" in result.err


def test_empty_rounds_cannot_multiply_a_huge_map(perfdig):
    recording = StatRecording("cycles", "branches", cpus=range(60000), encoding="range", mode="cpu")
    for time in range(1, 20000):
        recording.end_round(time)
    result = perfdig("stat-report", "-x,", "-o", "/dev/null", on=recording, status=1)
    assert "hardly any counts" in result.err


@pytest.mark.parametrize("options", [[], ["--byte-order", "big"]])
def test_inject_keeps_the_config_and_the_counts(perfdig, options):
    def views(*arguments) -> list[list[str]]:
        forms = (["--config"], ["--per-core"])
        return [perfdig("stat-report", "-o", "-", *form, *arguments).lines for form in forms]

    perfdig.save(machine())
    perfdig("inject", "-o", "copy.data", *options)
    assert views("-i", "copy.data") == views()


@pytest.mark.parametrize(
    ("last", "rows"), [((2, "kthreadd"), 1), ((90, "perf"), 1), ((90, "other"), 3)]
)
def test_a_whole_machine_shows_only_the_threads_that_ran(perfdig, last, rows):
    threads = [(1, "init"), (30, "init"), last]
    recording = StatRecording("context-switches", threads=threads, mode="thread")
    for thread, count in enumerate([0, 5, 0]):
        recording.count(0, count, count, thread=thread)
    recording.end_round(1000, final=True)
    shown = perfdig("stat", "report", "-x", " ", on=recording).out.splitlines()
    assert len(shown) == rows
    assert {row[1] for row in csv.reader(shown, delimiter=" ")} <= {"5", "<not counted>"}


def test_the_cache_level_may_be_a_word_of_its_own(perfdig):
    apart = perfdig("stat", "report", "--per-cache", "L2", "-x,", on=machine()).out
    assert "-L2-" in apart and apart == perfdig("stat", "report", "--per-cache=L2", "-x,").out
