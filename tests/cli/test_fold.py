"""fold, and the aggregation that the other views share with it."""

import json
import random
from collections import Counter
from functools import partial

import perfdata
import pytest
from perfdata import HARDWARE, SOFTWARE, Event
from profiles import STACK_FIELDS, Pprof, Stacks, folded, inlining_recording, run_view
from tracing import Tracepoint, add_formats

MS = 10**6
SWITCH = Tracepoint(
    "sched:sched_switch", 301, (("pid_t", "prev_pid", "i"), ("pid_t", "next_pid", "i")),
    '"%d %d", REC->prev_pid, REC->next_pid',
)  # fmt: skip
KMALLOC = Tracepoint("kmem:kmalloc", 302, (("long", "bytes", "q"),), '"%ld", REC->bytes')


@pytest.fixture
def fold(perfdig):
    return partial(run_view, perfdig, "fold")


def two_events(first="cpu-clock", second="page-faults") -> Stacks:
    return Stacks(Event(first, STACK_FIELDS), Event(second, STACK_FIELDS, SOFTWARE, 2))


def test_equal_stacks_add_up_in_the_order_of_their_names(fold):
    stacks = Stacks().add_stack("main b", 5).add_stack("main a sys_read", 7).add_stack("main b", 1)
    stacks.add_stack("main", 2).add_stack("main ?", 3)
    assert fold(on=stacks).out == (
        "app;main 2\napp;main;[app] 3\napp;main;a;sys_read 7\napp;main;b 6\n"
    )
    assert folded(fold("--weight", "samples").out)["app;main;b"] == 2
    assert "app;main;a;sys_read_[k] 7" in fold("--annotate").lines


@pytest.mark.parametrize("big_endian", [False, True])
def test_random_stacks_match_a_model_at_any_thread_count(perfdig, fold, big_endian):
    chance, stacks, model = random.Random(6), Stacks(big_endian=big_endian), Counter()
    for _ in range(5000):
        names = [f"f{chance.randrange(2 + 9 * level)}" for level in range(chance.randint(1, 7))]
        period = chance.randrange(10**9)
        stacks.add_stack(names, period)
        model[";".join(["app", *names])] += period
    assert folded(fold(on=stacks).out) == model
    assert sum(map(int, perfdig("script", "-F", "period").lines)) == model.total()
    for view in ("fold", "report", "flamegraph", "pprof"):
        outputs = {run_view(perfdig, view, "--threads", n).data for n in (1, 2, 8)}
        assert len(outputs) == 1, view


@pytest.mark.parametrize(
    ("name", "frame"),
    [("pool 12 io", "pool 12 io"), ("a;b", "a:b"), (b"x\n\xff", "x\\n\\xff"), ("# x", "#_x")],
)
def test_a_thread_is_one_frame(fold, name, frame):
    stacks = Stacks()
    stacks.comm(name)
    assert fold(on=stacks.add_stack("main")).out == f"{frame};main 1000\n"


def test_names_stay_whole_and_distinct(fold):
    stacks = Stacks().add_stack("_Z2ovi", 1).add_stack("_Z2ovd", 2)
    stacks.add_stack("_RINvC1a1fAhj4_EB2_", 3).add_stack(["stub 12"], 4)
    assert folded(fold(on=stacks).out) == {
        "app;ov(int)": 1, "app;ov(double)": 2, "app;a::f::<[u8: 4]>": 3, "app;stub_12": 4,
    }  # fmt: skip


def test_one_event_at_a_time(fold):
    stacks = two_events()
    stacks.add_stack("fault", 1, stacks.events[1]).add_stack("tick", 9)
    result = fold(on=stacks)
    assert result.out == "app;tick 9\n"
    assert "leaves out 'page-faults' (1 sample)" in result.err
    assert fold("-e", "page-faults").out == "app;fault 1\n"
    assert "cannot be added up" in fold("-e", "page-faults,cpu-clock", status=1).err


def test_an_event_without_samples_is_passed_over(fold):
    stacks = two_events()
    assert fold(on=stacks.add_stack("fault", 1, stacks.events[1])).out == "app;fault 1\n"


def test_two_counters_of_one_event_do_not_count_twice(fold):
    stacks = two_events("cycles", "cycles:pp")
    stacks.add_stack("a", 5).add_stack("a", 5, stacks.events[1])
    assert fold(on=stacks).out == "app;a 5\n"


def test_the_halves_of_a_hybrid_cpu_add_up(fold):
    pmus = ("cpu_atom", "cpu_core")
    stacks = Stacks(*(Event(f"{pmu}/cycles/P", STACK_FIELDS, HARDWARE) for pmu in pmus * 2))
    described = b"".join(stacks.string(pmu) + stacks.string("0") for pmu in pmus)
    stacks.features[30] = stacks.pack("I", 2) + described
    stacks.add_stack("a", 5).add_stack("a", 6, stacks.events[1])
    assert fold("-e", "cpu_core/cycles/", on=stacks).out == "app;a 6\n"
    stacks.add_stack("a", 5, stacks.events[2])  # a second counter of the same
    assert fold(on=stacks).out == "app;a 11\n"
    assert fold("-e", "cycles").out == "app;a 11\n"


@pytest.mark.parametrize(
    ("first", "second", "typed"),
    [
        ("cycles:u", "cycles", "cycles"),
        ("cycles:uP", "cycles:P", "cycles"),
        ("cycles:P", "cycles:uP", "cycles:u"),
        ("cycles", "cpu/event=0x3c,umask=1/u", "cpu/event=0x3c,umask=1/u"),
        ("cycles", "cpu/event=0x3c,umask=1/u", "cpu/event=0x3c,umask=1/"),
    ],
)
def test_every_event_can_be_chosen(fold, first, second, typed):
    stacks = two_events(first, second)
    stacks.add_stack("a", 5).add_stack("b", 6, stacks.events[1])
    assert fold("-e", typed, on=stacks).out == "app;b 6\n"


def test_without_stacks_there_is_one_frame_and_a_hint(fold):
    result = fold(on=Stacks(Event()).add_stack("main leaf"))
    assert result.out == "app;leaf 1000\n"
    assert "record with -g" in result.err


def sleeps(flags: str) -> Stacks:
    stacks = Stacks(SWITCH.event(STACK_FIELDS + " raw", flags=flags))
    add_formats(stacks, SWITCH)
    for name, length in [("nap", MS)] * 50 + [("slumber", 400 * MS)]:
        stacks.add_stack(["main", name], 1, raw=SWITCH.payload(stacks, 10, 0))
        stacks.time += length
        if "context_switch" in flags:
            stacks.side(perfdata.SWITCH, b"", time=stacks.time)
    return stacks


def test_switch_stacks_are_weighed_by_time(perfdig, fold):
    by_time = {"app;main;nap": 50 * MS, "app;main;slumber": 400 * MS}
    assert folded(fold(on=sleeps("sample_id_all context_switch")).out) == by_time
    assert folded(fold("--off-cpu").out) == by_time
    assert folded(fold("--weight", "samples").out) == {"app;main;nap": 50, "app;main;slumber": 1}
    report = partial(run_view, perfdig, "report", "-q", "-g", "none", "-F", "period,sym")
    assert report("--off-cpu").lines[0] == "400000000 [.] slumber"
    assert "weighed by count" in report().err


def test_a_switch_that_leads_a_group_is_weighed_by_time_too(perfdig):
    fields = STACK_FIELDS + " read raw"
    switch = SWITCH.event(fields, flags="sample_id_all context_switch")
    stacks = Stacks(switch, Event("faults", fields, SOFTWARE, 2, period=0))
    add_formats(stacks, SWITCH)
    for event in stacks.events:
        event.read_format = 12
    for count, (name, pid) in enumerate([("slumber", 10), ("nap", 20)], 1):
        stacks.process("app", pid)
        read = [2, count, switch.ids[0], 7 * count * count, stacks.events[1].ids[0]]
        stacks.add_stack(
            name, 1, pid=pid, time=count * MS, read=read, raw=SWITCH.payload(stacks, pid, 0)
        )
    stacks.side(perfdata.SWITCH, b"", pid=20, time=3 * MS)
    stacks.side(perfdata.SWITCH, b"", pid=10, time=9 * MS)
    samples = Pprof(run_view(perfdig, "pprof", on=stacks).data).samples
    assert {name: values for name, values, _ in samples} == {
        "slumber": [8 * MS, 7],
        "nap": [MS, 21],
    }


@pytest.mark.parametrize("period", [1, 10])
def test_skipped_switches_get_a_warning(fold, period):
    stacks = Stacks(
        Event("cs", STACK_FIELDS, SOFTWARE, 3, 4000, "sample_id_all freq context_switch")
    )
    stacks.add_stack("nap", period).side(perfdata.SWITCH, b"", time=stacks.time + MS)
    result = fold("--off-cpu", on=stacks)
    assert result.out == f"app;nap {MS}\n"
    assert ("record with -c 1" in result.err) == (period > 1)


def test_switch_stacks_that_cannot_be_timed_are_not_counted_instead(fold):
    result = fold(on=sleeps("sample_id_all"), status=1)
    assert not result.out
    assert "--switch-events" in result.err and "--weight samples" in result.err


def test_switches_that_inject_has_timed_keep_their_time(perfdig, fold):
    stacks = Stacks(SWITCH.event(STACK_FIELDS + " raw"))
    add_formats(stacks, SWITCH)
    stacks.add_stack("nap", 5 * MS, raw=SWITCH.payload(stacks, 10, 0))
    assert fold(on=stacks).out == "app;nap 5000000\n"
    graph = run_view(perfdig, "flamegraph", "--weight", "period")
    assert "nap (5.00 ms" in graph.out and "by count" not in graph.err


def test_a_field_as_the_weight(fold):
    stacks = Stacks(Event(fields=STACK_FIELDS), KMALLOC.event(STACK_FIELDS + " raw"))
    add_formats(stacks, KMALLOC)
    stacks.add_stack("tick")
    for size in (64, 4096, -1):
        stacks.add_stack("grow", 1, stacks.events[1], raw=KMALLOC.payload(stacks, size))
    result = fold("--weight", "bytes", on=stacks)
    assert result.out == "app;grow 4160\n"
    assert "left out 1 sample whose 'bytes' is negative" in result.err
    assert "period, samples, bytes" in fold("--weight", "size", status=1).err


def test_totals_that_overflow_are_refused(fold):
    stacks = Stacks().add_stack("a", 2**63).add_stack("a", 2**63)
    assert "more than 63 bits" in fold(on=stacks, status=1).err


@pytest.mark.parametrize(
    ("by", "roots"),
    [
        ("comm", {"app;f": 1, "worker;f": 2}),
        ("process", {"app-10;f": 3}),
        ("thread", {"app-10/10;f": 1, "worker-10/11;f": 2}),
        ("none", {"f": 3}),
    ],
)
def test_tasks(fold, by, roots):
    stacks = Stacks()
    stacks.comm("worker", tid=11)
    stacks.add_stack("f", 1).add_stack("f", 2, tid=11)
    assert folded(fold("--by", by, on=stacks).out) == roots


def test_recordings_merge(perfdig, fold):
    first = Stacks(Event("cycles:P", STACK_FIELDS, HARDWARE)).add_stack("a", 1).add_stack("b", 2)
    second = Stacks(Event("cycles:ppp", STACK_FIELDS, HARDWARE), big_endian=True)
    second.names = first.names
    perfdig.save(second.add_stack("b", 4), "second.data")
    merged = "app;a 1\napp;b 6\n"
    assert fold("-i", "perf.data", "-i", "second.data", on=first).out == merged
    assert fold("second.data", "-", stdin=first.pipe()).out == merged
    assert not fold("perf.data", "missing.data", status=1).out


def test_cut_stacks_hang_under_a_root(fold):
    stacks = Stacks().add_stack("a b c").add_stack("b c")
    assert fold("--max-stack", 2, on=stacks).lines == ["app;[truncated];b;c 1000", "app;b;c 1000"]


def test_filters_apply(fold):
    stacks = Stacks().add_stack("main a").add_stack("main b")
    assert fold("-S", "b", on=stacks).out == "app;main;b 1000\n"
    assert "no samples" in fold("-S", "c").err


def test_a_damaged_recording_gives_what_it_has(perfdig, fold):
    stacks = Stacks().add_stack("a").add_stack("b")
    stacks.save_symbols(perfdig.folder)
    assert fold(stdin=stacks.pipe()[:-9], status=3).out == "app;a 1000\n"


@pytest.mark.parametrize("view", ["fold", "flamegraph", "pprof"])
def test_an_output_file_is_whole_or_untouched(perfdig, view):
    expected = run_view(perfdig, view, on=Stacks().add_stack("a")).data
    run_view(perfdig, view, "-o", "out")
    run_view(perfdig, view, "-o", "out", "-i", "missing.data", status=1)
    assert (perfdig.folder / "out").read_bytes() == expected
    assert "would replace" in run_view(perfdig, view, "-o", "perf.data", status=2).err
    with open("/dev/full", "wb") as full:
        assert "No space" in run_view(perfdig, view, stdout=full, status=1).err


def test_inlined_frames_are_those_of_script(perfdig):
    rows = map(json.loads, perfdig("script", "--json", on=inlining_recording(perfdig.folder)).lines)
    model = Counter()
    for row in rows:
        names = [f["sym"] + "_[i]" * f.get("inlined", False) for f in reversed(row["frames"])]
        model[";".join(names)] += row["period"]
    assert model == {"main;outer;inner_[i]": 1000}
    assert folded(perfdig("fold", "--by", "none", "--annotate").out) == model
    assert perfdig("fold", "--by", "none", "--no-inline").out == "main;outer 1000\n"
