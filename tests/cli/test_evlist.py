"""evlist and buildid-list."""

import json

import perfdata
import pytest
from perfdata import CONTEXT_USER, HARDWARE, HW_CACHE, Event, Recording
from tracing import WAKEUP, add_formats


def grouped() -> Recording:
    cycles = Event(
        "cycles", "identifier ip", HARDWARE, period=99, flags="freq", branch_type=9 | 1 << 50
    )
    recording = Recording(cycles, Event(fields="identifier ip"), WAKEUP.event())
    add_formats(recording, WAKEUP)
    group = recording.string("{anon_group}") + recording.pack("II", 0, 2)
    recording.features[perfdata.GROUP_DESC] = recording.pack("I", 1) + group
    return recording


def test_forms(perfdig):
    assert perfdig("evlist", on=grouped()).lines == [
        "cycles", "cpu-clock", "sched:sched_wakeup",
        "# Tip: use 'perf evlist --trace-fields' to show fields for tracepoint events",
        "# Tip: use 'perf evlist -g' to show group information",
    ]  # fmt: skip
    assert perfdig("evlist", "-g").lines[:2] == ["{cycles,cpu-clock}", "sched:sched_wakeup"]
    assert perfdig("evlist", "-F").lines[:2] == [
        "cycles: sample_freq=99",
        "cpu-clock: sample_period=1000",
    ]
    assert perfdig("evlist", "--trace-fields").lines[1:3] == [
        "cpu-clock: (not a tracepoint)",
        "sched:sched_wakeup: trace_fields: comm,pid",
    ]
    assert perfdig("evlist", "-v").lines[0] == (
        "cycles: type: 0 (PERF_TYPE_HARDWARE), size: 128, config: 0 (PERF_COUNT_HW_CPU_CYCLES), "
        "{ sample_period, sample_freq }: 99, sample_type: IP|IDENTIFIER, freq: 1, "
        "branch_sample_type: USER|ANY|0x4000000000000"
    )
    assert "cannot be combined" in perfdig("evlist", "-g", "-v", status=2).err


def test_json(perfdig):
    recording = grouped()
    recording.events[1].name = 'a"\n'
    cycles, clock, wakeup = json.loads(perfdig("evlist", "--json", on=recording).out)
    assert cycles["attr"] == {
        "type": 0, "type_name": "PERF_TYPE_HARDWARE", "size": 128, "config": "0x0",
        "config_name": "PERF_COUNT_HW_CPU_CYCLES", "sample_freq": 99, "freq": 1,
        "sample_type": ["IP", "IDENTIFIER"],
        "branch_sample_type": ["USER", "ANY", "0x4000000000000"],
    }  # fmt: skip
    assert (clock["name"], clock["ids"], clock["group_leader"]) == ('a"\n', [101], 0)
    assert wakeup["trace_fields"] == ["comm", "pid"] and "group_leader" not in wakeup


def test_diff(perfdig):
    perfdig.save(Recording(Event("a", "ip tid"), Event("b"), Event("c")))
    theirs = Recording(Event("b"), Event("a", "ip cpu", period=5), big_endian=True)
    assert perfdig("evlist", "--diff", perfdig.save(theirs, "other.data")).lines == [
        "event a:", "- sample_period: 1000", "+ sample_period: 5", "- sample_type: TID",
        "+ sample_type: CPU", "- event c",
    ]  # fmt: skip
    assert perfdig("evlist", "--diff", "perf.data").out == ""
    assert "absent.data" in perfdig("evlist", "--diff", "absent.data", status=1).err


@pytest.mark.parametrize(
    ("event", "name"),
    [
        (Event(type=HARDWARE, config=1, flags="exclude_kernel"), "instructions:uh"),
        (Event(type=HW_CACHE, config=0x10102), "LLC-store-misses"),
        (Event(type=perfdata.RAW, config=0xC4), "raw 0xc4"),
        (Event(config=2), "page-faults"),
    ],
)
def test_events_without_a_stored_name(perfdig, event, name):
    assert perfdig("evlist", stdin=Recording(event).pipe(names=False)).lines == [name]


def test_a_name_for_no_event_renames_none(perfdig):
    recording = Recording(Event(config=1))
    recording.add(78, recording.words([2, 0]) + perfdata.c_string("duration_time"))
    assert perfdig("evlist", stdin=recording.pipe(names=False)).lines == ["task-clock"]


def test_buildid_list(perfdig):
    recording = Recording(Event(fields="ip tid time callchain"))
    for place, path in enumerate(("/unused", "/leaf", "/caller")):
        recording.mmap(path, place << 12, 0x1000, build_id=bytes([place]) * 20, time=1)
    recording.sample(ip=0x1010, time=2, callchain=[CONTEXT_USER, 0x1010, 0x2010])
    hit = ["02" * 20 + " /caller", "01" * 20 + " /leaf"]
    assert perfdig("buildid-list", on=recording).lines == hit
    recording.add_build_id("/unused", b"\xab" * 16)
    assert perfdig("buildid-list", on=recording).lines == ["ab" * 16 + " /unused"]
    assert perfdig("buildid-list", "--with-hits").lines == hit
