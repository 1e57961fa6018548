"""report's table and call graphs."""

import re
from functools import partial

import perfdata
import pytest
from perfdata import SOFTWARE, Event
from profiles import STACK_FIELDS, USER_TEXT, Stacks, inlining_recording, run_view
from programs import run
from tracing import WAKEUP, add_formats


@pytest.fixture
def report(perfdig):
    return partial(run_view, perfdig, "report")


@pytest.fixture
def rows(report):
    return lambda *arguments, **more: report("-q", "-g", "none", *arguments, **more).lines


def program() -> Stacks:
    stacks = Stacks()
    stacks.process("tool", pid=20)
    stacks.add_stack("main parse leaf", 400).add_stack("main walk walk leaf", 300, cpu=1)
    return stacks.add_stack("main parse", 200).add_stack("main sys_read", 100, pid=20)


def test_the_table(report):
    assert report("--stdio", "-n", "-g", "none", on=program()).out == (
        "# To display the perf.data header info, please use --header/--header-only options.\n"
        "#\n#\n# Total Lost Samples: 0\n#\n"
        "# Samples: 4  of event 'cpu-clock'\n# Event count (approx.): 1000\n#\n"
        "# Children      Self       Samples  Command  Shared Object      Symbol      \n"
        "# ........  ........  ............  .......  .................  ............\n#\n"
        "    90.00%     0.00%             0  app      app                [.] main\n"
        "    70.00%    70.00%             2  app      app                [.] leaf\n"
        "    60.00%    20.00%             1  app      app                [.] parse\n"
        "    30.00%     0.00%             0  app      app                [.] walk\n"
        "    10.00%    10.00%             1  tool     [kernel.kallsyms]  [k] sys_read\n"
        "    10.00%     0.00%             0  tool     app                [.] main\n\n\n"
    )


def test_a_graph_by_caller(report):
    assert report("-q", "-s", "dso", "--percent-limit", "15", on=program()).out == (
        "   100.00%    90.00%  app          \n"
        "            |\n"
        "            ---main\n"
        "               |          \n"
        "               |--60.00%--parse\n"
        "               |          |          \n"
        "               |           --40.00%--leaf\n"
        "               |          \n"
        "                --30.00%--walk\n"
        "                          walk\n"
        "                          leaf\n\n\n\n"
    )


@pytest.mark.parametrize(
    ("graph", "lines"),
    [
        ("graph", "|, |--40.00%--parse, | main, |, --30.00%--walk, walk, main"),
        ("graph,35", "|, --40.00%--parse, main"),
        ("graph,0,1,count", "|, --1--parse, main"),
        ("folded", "40.00% leaf;parse;main, 30.00% leaf;walk;walk;main"),
        ("folded,caller,period", "400 main;parse;leaf, 300 main;walk;walk;leaf"),
        ("flat, 35", "40.00%, leaf, parse, main"),
    ],
)
def test_graph_forms(report, graph, lines):
    shown = ("-q", "--no-children", "-s", "sym", "-S", "leaf")
    assert report(*shown, "-g", graph, on=program()).lines[1:] == lines.split(", ")
    assert report(*shown, f"--call-graph={graph}").lines[1:] == lines.split(", ")


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("-s pid", "90.00% 10:app, 10.00% 20:tool"),
        ("-s p", "90.00% 10:app, 10.00% 20:tool"),
        ("-s tgid,cpu", "60.00% 10:app 000, 30.00% 10:app 001, 10.00% 20:tool 000"),
        ("-F sample,period,comm", "3 900 app, 1 100 tool"),
        ("-F dso,overhead", "[kernel.kallsyms] 10.00%, app 90.00%"),
        ("-F overhead_sys,overhead_us", "10.00% 90.00%"),
        ("-F +period -s comm", "90.00% 900 app, 10.00% 100 tool"),
        ("-s comm -t ,", "90.00%,app, 10.00%,tool"),
        ("-s comm -t o", "90.00%oapp, 10.00%ot..l"),
        ("--percent-limit 50", "70.00% app app [.] leaf"),
        ("--comms tool", "10.00% [kernel.kallsyms] [k] sys_read"),
        ("--comms tool --percentage relative", "100.00% [kernel.kallsyms] [k] sys_read"),
        ("--dsos app --symbols parse", "20.00% app"),
        ("-C 1 -s sym", "100.00% [.] leaf"),
    ],
)
def test_keys_and_filters(rows, arguments, expected):
    assert rows("--no-children", *arguments.split(), on=program()) == expected.split(", ")


def test_addresses_without_names_stay_apart(rows):
    stacks = Stacks(Event()).add_stack("?", 2)
    stacks.sample(ip=0x1234, period=1, time=stacks.time)
    assert rows("-s", "dso,sym", on=stacks) == [
        "66.67% app [.] 0x0000000000001018", "33.33% [unknown] [.] 0x0000000000001234",
    ]  # fmt: skip


def test_inlined_functions_and_lines(perfdig):
    perfdig.save(inlining_recording(perfdig.folder))
    table = partial(perfdig, "report", "-q", "-g", "none")
    assert table("-s", "sym").lines == [
        "100.00% 100.00% [.] outer", "100.00% 0.00% [.] inner (inlined)", "100.00% 0.00% [.] main",
    ]  # fmt: skip
    assert len(table("-s", "sym", "--no-inline").lines) == 2
    assert table("-F", "sym,srcline,srcfile").lines == ["[.] outer app.c:2 app.c"]
    assert perfdig("report", "-q", "-F", "comm", "-g", "folded,address").lines[1] == (
        "100.00% inner app.c:2 (inlined);outer app.c:3;main app.c:4"
    )


TWO_HOSTS = """
static inline __attribute__((always_inline)) void inner(void) { asm volatile("here%=: nop" :); }
void one(void) { inner(); }
void two(void) { inner(); }
"""


def test_a_function_inlined_twice_has_one_row(perfdig):
    (perfdig.folder / "app.c").write_text(TWO_HOSTS)
    flags = ("-O1", "-g", "-shared", "-fPIC", "-Wl,--build-id=0x0102")
    run(perfdig.folder, "gcc", *flags, "app.c", "-o", "app")
    recording = perfdata.Recording(Event(fields=STACK_FIELDS))
    recording.mmap(perfdig.folder / "app", USER_TEXT, 1 << 24, build_id=bytes([1, 2]))
    for digits in re.findall(r"(\w+) t here", run(perfdig.folder, "nm", "app")):
        address = USER_TEXT + int(digits, 16)
        recording.sample(ip=address, callchain=[perfdata.CONTEXT_USER, address])
    assert perfdig("report", "-q", "-g", "none", "-s", "sym", on=recording).lines == [
        "100.00% 0.00% [.] inner (inlined)", "50.00% 50.00% [.] one", "50.00% 50.00% [.] two",
    ]  # fmt: skip


def test_a_filter_that_hides_every_row_gets_a_warning(report):
    assert "none that pass the filters" in report("-c", "nobody", on=program()).err
    assert "none that pass the filters" not in report("-c", "tool").err


def test_totals_that_overflow_are_refused(report):
    stacks = Stacks().add_stack("a", 2**63).add_stack("b", 2**63)
    assert "more than 63 bits" in report(on=stacks, status=1).err


@pytest.mark.parametrize(
    ("arch", "titles"),
    [
        ("x86_64", "Local INSTR Latency Local Retire Latency"),
        ("ppc64le", "Finish Cyc Dispatch Cyc"),
    ],
)
def test_weights_and_latencies(report, rows, arch, titles):
    stacks = Stacks(Event(fields="ip tid time period weight_struct"), arch=arch)
    for weight in (10, 10, 40):
        stacks.add_stack("f", weight_struct=weight | 3 << 32 | 5 << 48)
    lines = report("-s", "local_ins_lat,local_p_stage_cyc", on=stacks).lines
    assert f"# Overhead {titles}" in lines and lines[-1] == "100.00% 3 5"
    assert rows("-s", "local_weight,weight") == ["66.67% 10 20", "33.33% 40 40"]
    assert rows("-F", "weight1,ins_lat") == ["20.0 3.0"]


def test_each_event_has_a_table(report):
    stacks = Stacks(Event(fields=STACK_FIELDS), Event("faults", STACK_FIELDS, SOFTWARE, 2))
    stacks.add_stack("b", 1, stacks.events[1]).add_stack("a", 9)
    options = ("--no-group", "--no-branch-stack", "--no-call-graph", "-F", "overhead,sym")
    lines = report(*options, on=stacks).lines
    assert [line for line in lines if "%" in line or "of event" in line] == [
        "# Samples: 1 of event 'cpu-clock'", "100.00% [.] a",
        "# Samples: 1 of event 'faults'", "100.00% [.] b",
    ]  # fmt: skip


def test_tracepoints_go_by_their_text(rows):
    stacks = Stacks(WAKEUP.event())
    add_formats(stacks, WAKEUP)
    for pid in (7, 8, 7, 7):
        stacks.add_stack("sys_wake", 1, raw=WAKEUP.payload(stacks, b"sleeper", pid))
    assert rows(on=stacks) == ["75.00% comm=sleeper pid=7", "25.00% comm=sleeper pid=8"]


def test_thread_names(rows):
    """A name is never cut, outlasts its thread, and goes back to the samples before it."""
    stacks = Stacks(Event()).add_stack("f", 1, pid=30)
    stacks.comm("long-launcher", pid=30, time=stacks.time + 1)
    stacks.add_stack("f", 2, pid=30).comm(b"x\x1b", pid=30, time=stacks.time + 1)
    stacks.exit(30, time=stacks.time + 2)
    stacks.add_stack("f", 1, pid=30)
    assert rows("-F", "period,comm", on=stacks) == ["3 long-launcher", "1 x\\x1b"]


def test_losses_throttling_and_stats(report):
    stacks = Stacks().add_stack("f")
    stacks.side(perfdata.LOST_SAMPLES, stacks.words([7]))
    stacks.side(perfdata.THROTTLE, stacks.words([0, 100, 100]))
    result = report(on=stacks)
    assert "# Total Lost Samples: 7" in result.lines
    assert "throttled sampling 1 time," in result.err
    assert report("--stats").lines == [
        "Aggregated stats:", "TOTAL events: 6", "COMM events: 1 (16.7%)",
        "THROTTLE events: 1 (16.7%)", "SAMPLE events: 1 (16.7%)", "MMAP2 events: 2 (33.3%)",
        "LOST_SAMPLES events: 1 (16.7%)", "cpu-clock stats:", "SAMPLE events: 1",
        "LOST_SAMPLES events: 7",
    ]  # fmt: skip


def test_the_header(perfdig, report):
    header = report("--header-only", on=program()).out
    assert header == perfdig("script", "--header-only").out
    assert report("--header").out.startswith(header + "#\n# Total Lost")


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ("--group", "--group"), ("--branch-stack", "--branch-stack"), ("--tui", "--tui"),
        ("--hierarchy", "--hierarchy"), ("-g fractal", "'fractal'"), ("-s parent", "'parent'"),
        ("-F symbl", "did you mean 'symbol'"), ("--percent-limit nan", "'nan'"), ("-s ,", "empty"),
    ],
)  # fmt: skip
def test_refusals(perfdig, arguments, named):
    assert named in perfdig("report", *arguments.split(), status=2).err


def test_a_cpu_that_was_not_recorded(report):
    assert "--sample-cpu" in report("-s", "cpu", on=Stacks(Event()), status=1).err
