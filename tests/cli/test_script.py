"""script's fields, filters and side records."""

import random

import perfdata
import pytest
from perfdata import CONTEXT_KERNEL, CONTEXT_USER, HARDWARE, KERNEL, Event, Recording
from tracing import WAKEUP, add_formats

TEXT = 0xFFFFFFFF81000000
NAMES = ("_text", "schedule", "vfs_read", "_etext")
KALLSYMS = "".join(f"{TEXT + 0x100 * place:x} T {name}\n" for place, name in enumerate(NAMES))
SECOND = 10**9


@pytest.fixture
def script(perfdig):
    """Runs script with the made-up kernel's symbols."""
    perfdig.save(KALLSYMS.encode(), "kallsyms")
    return lambda *arguments, **more: perfdig(
        "script", "--kallsyms", "kallsyms", *arguments, **more
    )


def two_tasks(fields="ip tid time cpu period") -> Recording:
    """Samples at seconds 1 to 4: `one` in schedule, `two` in /bin/two, then vfs_read for both."""
    recording = Recording(Event(fields=fields))
    recording.kernel_mmap(TEXT, 0x1000)
    recording.comm("one", pid=10)
    recording.comm("two", pid=20, tid=21)
    recording.mmap("/bin/two", 0x1000, 0x1000, 0x5000, pid=20)
    places = (TEXT + 0x110, 0x1234, TEXT + 0x200, TEXT + 0x208)
    for second, ip in enumerate(places, 1):
        task = {"pid": 10} if second % 2 else {"pid": 20, "tid": 21}
        chain = [CONTEXT_KERNEL, ip, TEXT + 0x250] if ip > TEXT else []
        recording.sample(
            ip=ip, time=second * SECOND + 1500, cpu=second, misc=KERNEL if ip > TEXT else 2,
            callchain=[*chain, CONTEXT_USER, 0x1234], **task,
        )  # fmt: skip
    return recording


def test_default_text(script):
    assert script(on=two_tasks()).out.splitlines()[:2] == [
        "             one      10 [001]     1.000001:       1000 cpu-clock:  ffffffff81000110 schedule+0x10 ([kernel.kallsyms])",  # noqa: E501
        "             two      21 [002]     2.000001:       1000 cpu-clock:              1234 [unknown] (/bin/two)",  # noqa: E501
    ]


def test_stack_text(script):
    assert script(on=two_tasks("ip tid time period callchain")).out.startswith(
        "one      10     1.000001:       1000 cpu-clock: \n"
        "\tffffffff81000110 schedule+0x10 ([kernel.kallsyms])\n"
        "\tffffffff81000250 vfs_read+0x50 ([kernel.kallsyms])\n"
        "\t            1234 [unknown] ([unknown])\n\n"
    )
    assert script("-G", "-F", "ip,sym").lines[0] == "ffffffff81000110 schedule"
    assert len(script("--max-stack", "1", "-F", "ip").lines) == 4


def test_stacks_are_not_cut_by_default(perfdig):
    recording = Recording(Event(fields="ip tid time callchain"))
    recording.sample(time=1, callchain=[CONTEXT_USER, *range(1, 1001)])
    assert len(perfdig("script", "-F", "ip", on=recording).lines) == 1000


@pytest.mark.parametrize(
    ("arguments", "second_line"),
    [
        ("-F comm,pid,tid", "two 20/21"),
        ("-F time --ns", "2.000001500:"),
        ("-F time --reltime", "1.000000:"),
        ("-F misc,ip,dsoff", "U 1234 (/bin/two+0x5234)"),
        ("-F -comm,-time,-cpu,-period,-event,-dso,+pid", "20/21 1234 [unknown]"),
        ("-F sw:cpu,event -F hw:comm", "[002] cpu-clock:"),
        ("-F comm -F+cpu", "two [002]"),
        ("--fie=tid --no-ns --force --no-itrace", "21"),
    ],
)
def test_field_choice(script, arguments, second_line):
    assert script(*arguments.split(), on=two_tasks()).lines[1] == second_line


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("-F tiem", 2, "did you mean 'time'"),
        ("-F insn", 2, "perf's field 'insn'"),
        ("-F comm,+pid", 2, "either fields, or changes"),
        ("-F soft:comm", 2, "'soft' is not one of"),
        ("-F addr", 1, "Record with -d"),
        ("-F tod", 1, "record with -k"),
        ("-F ip,symoff", 1, "needs 'sym'"),
        ("--reltime --deltatime", 2, "cannot be combined"),
        ("-D --pid 1", 2, "cannot be combined"),
        ("--itrace=i100", 2, "--itrace"),
        ("--xed", 2, "--xed"),
        ("-s script.py", 2, "'s'"),
        ("--time 5,1", 2, "not a range"),
        ("--time 200%", 2, "not a range"),
        ("--pid x", 2, "not a number"),
        ("--threads 0", 2, "from 1 to"),
        ("-e cycles", 1, "no event 'cycles'"),
        ("perf.data", 2, "named with -i"),
    ],
)
def test_what_cannot_be_done_is_refused(script, arguments, status, message):
    result = script(*arguments.split(), on=two_tasks(), status=status)
    assert message in result.err and not result.out


@pytest.mark.parametrize(
    ("arguments", "cpus"),
    [
        (["-c", "two,nobody"], "24"),
        (["-c", "nobody, two"], "24"),
        (["--pid", "10"], "13"),
        (["--tid", "21", "--tid", "99"], "24"),
        (["-C", "1,3-4"], "134"),
        (["--dsos", "two"], "2"),
        (["--dsos", "/bin/two,[kernel.kallsyms]"], "1234"),
        (["-S", "vfs_read,f<a, b>(int, int)"], "34"),
        (["-S", f"0x{TEXT + 0x100:x}"], "1"),
        (["-S", "0x1230", "--addr-range", "8"], "2"),
        (["--time", "2,3.0000015"], "23"),
        (["--time", ",1.5 3.5,"], "14"),
        (["--time", "50%/2"], "34"),
        (["--time", "0%-10%,90%-100%"], "14"),
        (["-e", "cpu-clock", "-c", "one", "--time", "2,"], "3"),
        (["-c", "file://names"], "13"),
    ],
)
def test_filters(perfdig, script, arguments, cpus):
    perfdig.save(b"\xef\xbb\xbfone\r\nthree\r\n", "names")
    assert script("-F", "cpu", *arguments, on=two_tasks()).lines == [f"[00{cpu}]" for cpu in cpus]


def test_deltatime_counts_from_the_last_line_shown(script):
    assert script("-F", "time", "--deltatime", "-c", "one", on=two_tasks()).lines == [
        "0.000000:",
        "2.000000:",
    ]


def test_names_stay_text(perfdig):
    recording = Recording()
    recording.comm(b"a\nb\x1b[2J\xff", time=1)
    recording.mmap(b"/bin/\r\x07", 0, 0x1000, time=1)
    recording.sample(time=2)
    recording.events[0].name = "clock\x1b"
    recording.features[perfdata.HOSTNAME] = recording.string("host\n\x1b")
    assert perfdig("script", "-F", "comm,event,ip,dso", on=recording).lines == [
        r"a\nb\x1b[2J\xff clock\x1b: 0 (/bin/\r\x07)"
    ]
    commands = (
        "script --header --show-task-events --show-mmap-events",
        "script -D",
        "evlist -v",
        "buildid-list",
    )
    for command in commands:
        assert all(line.isprintable() for line in perfdig(*command.split()).out.split("\n"))


def test_forks_exits_and_overlapping_mappings(perfdig):
    recording = Recording()
    recording.comm("parent", time=1)
    recording.mmap("/a", 0x1000, 0x3000, time=2)
    recording.fork(11, 10, time=3)
    recording.mmap("/b", 0x2000, 0x1000, time=4)
    for pid, ip in ((10, 0x1000), (10, 0x2000), (10, 0x3000), (11, 0x2000)):
        recording.sample(pid=pid, ip=ip, time=5)
    recording.exit(11, time=6)
    recording.sample(pid=11, ip=0x2000, time=7)
    assert perfdig("script", "-F", "comm,ip,dsoff", on=recording).lines == [
        "parent 1000 (/a+0x0)", "parent 2000 (/b+0x0)", "parent 3000 (/a+0x2000)",
        "parent 2000 (/a+0x1000)", ":11 2000 ([unknown])",
    ]  # fmt: skip


def test_bpf_symbols_come_and_go(perfdig):
    recording = Recording()
    for time, flags in ((1, 0), (3, 1)):
        body = recording.pack("QIHH", TEXT, 64, 1, flags) + perfdata.c_string("bpf_prog_1_f")
        recording.side(perfdata.KSYMBOL, body, KERNEL, time=time)
        recording.sample(ip=TEXT + 8, time=time + 1, misc=KERNEL)
    assert perfdig("script", "-F", "ip,sym,symoff", on=recording).lines == [
        "ffffffff81000008 bpf_prog_1_f+0x8",
        "ffffffff81000008 [unknown]",
    ]


def test_memory_fields(perfdig):
    fields = (
        "ip tid time addr weight_struct data_src phys_addr cgroup data_page_size code_page_size"
    )
    recording = Recording(Event("loads", fields, perfdata.RAW))
    recording.side(perfdata.CGROUP, recording.words([5]) + perfdata.c_string("/web"), time=1)
    recording.sample(
        time=2, addr=0xABC, weight_struct=9 << 48 | 8 << 32 | 7, data_src=0x11868100242,
        phys_addr=0xDEF, cgroup=5, data_page_size=4096, code_page_size=2 << 20,
    )  # fmt: skip
    assert perfdig(
        "script", "-F", "-comm,-tid,-time,-period,-event,-ip,+cgroup", on=recording
    ).lines == [
        "abc 11868100242 |OP LOAD|LVL LFB/MAB hit|SNP None|TLB L1 or L2 hit|LCK No|BLK N/A 7 8 9 /web def 4K 2M"  # noqa: E501
    ]


@pytest.mark.parametrize("big_endian", [False, True])
def test_branch_fields(script, big_endian):
    event = Event("cycles", "ip tid time branches", HARDWARE, branch_type=1 << 19 | 1 << 17 | 8)
    recording = Recording(event, big_endian=big_endian)
    recording.kernel_mmap(TEXT, 0x1000)
    recording.mmap("/a", 0x1000, 0x1000)
    branches = [(0x1010, TEXT + 0x104, 7 << 20 | 12 << 4 | 2), (0x1020, 0x1030, 1)]
    recording.sample(time=1, branches=branches, branch_counters=[0b1101, 0])
    assert script("-F", "brstack", on=recording).lines == [
        "0x1010/0xffffffff81000104/P/-/-/12/SYSCALL/- 0x1020/0x1030/M/-/-/0//-"
    ]
    assert script("-F", "brstackoff").out.startswith(" 0x10/0x104/P/")
    assert script("-F", "brstacksym").out.startswith("[unknown]/schedule+0x4/P/")
    counted = script("-F", "brcntr").lines
    assert (counted[1], counted[-1]) == ("# cycles = A", "# br_cntr: ABBB+ -")


def test_lbr_call_stack(perfdig):
    recording = Recording(
        Event("cycles", "ip tid time callchain branches", HARDWARE, branch_type=1 << 11)
    )
    recording.sample(ip=1, time=1, callchain=[CONTEXT_USER, 1, 0xBAD], branches=[(2, 9), (3, 9)])
    assert perfdig("script", "-F", "ip", on=recording).lines == ["1", "2", "3"]


def test_time_of_day(perfdig):
    recording = Recording()
    recording.features[perfdata.CLOCK_DATA] = recording.pack(
        "IIQQ", 1, 1, 86400 * SECOND, 5 * SECOND
    )
    recording.sample(time=4 * SECOND + 7000)
    assert perfdig("script", "-F", "tod", on=recording).lines == ["1970-01-01 23:59:59.000007"]


def test_bpf_output(perfdig):
    recording = Recording(Event("bpf-output", "ip tid time raw", config=10))
    recording.sample(time=1, raw=b"hello, bpf")
    assert perfdig("script", "-F", "bpf-output", on=recording).lines == [
        "BPF output: 0000: 68 65 6c 6c 6f 2c 20 62 hello, b",
        "0008: 70 66 00 00 pf..",
        'BPF string: "hello, bpf"',
    ]


def test_side_records(perfdig):
    recording = Recording()
    recording.comm("sh", is_exec=True, time=1)
    recording.fork(11, 10, time=2)
    recording.side(perfdata.SWITCH, b"", 3 << 13, time=3)
    recording.side(perfdata.LOST, recording.words([100, 12]), time=4)
    recording.side(perfdata.TEXT_POKE, recording.pack("QHH4s", TEXT, 1, 2, b"\x90\xeb\x01"), time=5)
    recording.exit(11, time=6)
    shown = [f"--show-{kind}-events" for kind in ("task", "switch", "lost", "text-poke")]
    result = perfdig("script", "-F", "comm,misc", *shown, on=recording)
    assert result.lines == [
        "sh E PERF_RECORD_COMM exec: sh:10/10",
        "sh PERF_RECORD_FORK(11:11):(10:10)",
        "sh Sp PERF_RECORD_SWITCH OUT preempt",
        "sh PERF_RECORD_LOST lost 12",
        "sh PERF_RECORD_TEXT_POKE ffffffff81000000 old len 1 new len 2",
        "Old bytes: 90",
        "New bytes: eb 01",
        "sh PERF_RECORD_EXIT(11:11):(11:11)",
    ]
    assert "lost 12 records" in result.err


def test_dump_lists_each_record_with_its_offset(perfdig):
    recording = Recording(WAKEUP.event())
    add_formats(recording, WAKEUP)
    recording.side(perfdata.THROTTLE, recording.words([1, 2, 3]), time=9)
    recording.sample(ip=0xABC, time=5, raw=b"\x01\x02\x03\x04")
    lines = perfdig("script", "-D", on=recording).lines
    assert (
        lines[0]
        == f"{recording.file().index(recording.records[0]):#x} [0x40] misc 0: PERF_RECORD_THROTTLE"
    )
    assert lines[8].endswith("PERF_RECORD_SAMPLE sched:sched_wakeup")
    assert {"stream_id: 3", "time: 9", "ip: 0xabc", "tid: 10/10", "raw: 01020304"} <= set(lines)


def test_header(perfdig):
    recording = two_tasks()
    recording.features[perfdata.CMDLINE] = (
        recording.pack("I", 2) + recording.string("perf") + recording.string("it's")
    )
    recording.features[13] = (
        recording.pack("I", 1) + recording.string("0-1") + recording.pack("I", 0)
    )
    brief = perfdig("script", "--header", on=recording).lines
    assert {"# cmdline : perf it\\'s", "# CPU_TOPOLOGY info available, use -I to display"} <= set(
        brief
    )
    assert not brief[-1].startswith("#")
    full = perfdig("script", "--header-only", "-I").lines
    assert "# sibling sockets : 0-1" in full and full[-1] == "#"
    assert "# hostname : test" in perfdig("script", "--header", stdin=recording.pipe()).lines


def test_output_is_the_same_at_any_thread_count(perfdig):
    rng, recording = random.Random(1), Recording(Event(fields="ip tid time period callchain"))
    for time in range(1, 40_000):
        pid = rng.randrange(10, 30)
        if time % 50 == 0:
            recording.mmap(f"/lib{time}", rng.randrange(16) << 12, 0x3000, pid=pid, time=time)
            recording.comm(f"name{time}", pid=pid + 1, time=time)
            recording.fork(pid + 2, pid, time=time)
        recording.sample(pid=pid, time=time, callchain=[rng.randrange(1 << 16) for _ in range(5)])
        if time % 3000 == 0:
            recording.round()
    perfdig.save(recording)
    arguments = ("script", "--deltatime", "--show-mmap-events", "-F", "+dsoff")
    results = [perfdig(*arguments, "--threads", count) for count in (1, 2, 8)]
    results.append(perfdig(*arguments, stdin=recording.file()))
    assert results[0].out.count("cpu-clock") == 39_999
    assert all(result.data == results[0].data for result in results)


def overtaken_sample() -> Recording:
    """One CPU's counter, read by a sample that waits for its chain and then by another task's."""
    event = Event(fields="ip tid time id read callchain", read_format=4)
    event.flags += " defer_callchain"
    recording = Recording(event)
    recording.sample(time=SECOND, read=[100, 100], callchain=[perfdata.CONTEXT_USER_DEFERRED, 7])
    recording.sample(pid=20, time=3 * SECOND + 5000, read=[130, 100], callchain=[CONTEXT_USER, 1])
    recording.side(perfdata.CALLCHAIN_DEFERRED, recording.words([7, 1, 2]), time=4 * SECOND)
    return recording


def test_an_overtaken_sample_keeps_its_share_of_a_counter(script):
    assert script("-F", "tid,period", on=overtaken_sample()).lines == ["20 30", "10 100"]


@pytest.mark.parametrize("option", ["--reltime", "--deltatime"])
def test_an_earlier_line_has_a_negative_time(script, option):
    shown = script("-F", "time", option, on=overtaken_sample())
    assert shown.out == "    0.000000: \n   -2.000005: \n"


def test_a_new_thread_with_an_old_id_counts_from_zero(script):
    recording = Recording(Event(fields="ip tid time id read", read_format=4, flags="inherit"))
    for time, value in enumerate([500, 900, 30, 70], 1):
        recording.sample(time=time, read=[value, 100])
    assert script("-F", "period", on=recording).lines == ["500", "400", "30", "40"]


def test_a_sample_that_waits_for_its_chain_outlasts_its_thread(script):
    event = Event(fields="ip tid time callchain", flags="sample_id_all defer_callchain")
    recording = Recording(event)
    recording.comm("app")
    recording.mmap("/bin/app", 0x1000, 0x1000)
    recording.sample(time=1, callchain=[perfdata.CONTEXT_USER_DEFERRED, 7])
    recording.exit(10, time=2)
    recording.side(perfdata.CALLCHAIN_DEFERRED, recording.words([7, 1, 0x1234]), time=3)
    assert script("-F", "comm,ip,dso", on=recording).lines == ["app", "1234 (/bin/app)"]


def test_the_outer_shares_take_samples_beyond_the_span_in_the_header(script):
    recording = two_tasks()
    recording.features[perfdata.SAMPLE_TIME] = recording.words([2 * SECOND, 3 * SECOND])
    shares = [script("-F", "cpu", "--time", f"25%/{n}", on=recording).lines for n in (1, 4)]
    assert shares == [["[001]", "[002]"], ["[003]", "[004]"]]


@pytest.mark.parametrize("ranges", ["2, 3", "2 ,3", "2 3"])
def test_a_stray_space_does_not_select_all_times(script, ranges):
    assert "not a range" in script("--time", ranges, on=two_tasks(), status=2).err
