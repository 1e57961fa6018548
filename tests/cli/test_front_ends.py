"""The command lines that perf's front ends run, and the lines that they look for."""

import re

import pytest
from perfdata import CONTEXT_USER, HARDWARE, Event, Recording


def profiled() -> Recording:
    event = Event("cycles", "ip tid time cpu period callchain branches", HARDWARE, branch_type=8)
    recording = Recording(event)
    recording.comm("app", is_exec=True, time=1)
    recording.mmap("/bin/app", 0x1000, 0x1000, build_id=b"\x11" * 20, time=2)
    recording.sample(
        ip=0x1010,
        time=3000,
        callchain=[CONTEXT_USER, 0x1010, 0x1020],
        branches=[(0x1030, 0x1008, 2)],
    )
    return recording


FRAME = r"\t +1010 \[unknown\] \(/bin/app\)\n"
BRANCH = r" 0x1030/0x1008/P/-/-/0//- \n"
MAPPING = r"PERF_RECORD_MMAP2 10/10: \[0x1000\(0x1000\) @ 0 <1{40}>\]: r-xp /bin/app\n"


@pytest.mark.parametrize(
    ("command", "pattern"),
    [
        ("script --force -i perf.data", r"^app +10 \[000\] +0.000003: +1000 cycles: \n" + FRAME),
        ("script --force --no-inline -i perf.data", FRAME),
        (
            "script -F comm,pid,tid,cpu,time,event,ip,sym,dso,trace",
            r"^app +10/10 +\[000\] +0.000003: cycles: \n" + FRAME,
        ),
        ("script -F+srcline", FRAME + r"  app\[10\]\n"),
        ("script -F +pid", r"^app +10/10 "),
        ("script --header", r"^# ========\n(#.*\n)+app "),
        ("script --show-mmap-events -F comm,pid", r"^ +app +10 " + MAPPING),
        (
            "script --show-mmap-events -F ip,brstack --pid 10,11",
            MAPPING + r"\n\t +1010\n\t +1020\n" + BRANCH,
        ),
        (
            "script --show-task-events -F pid,time,ip,brstack -F -sym",
            r"^ +10 +0.000000: PERF_RECORD_COMM exec: app:10/10\n",
        ),
        ("script -F pid,ip,brstack -f -i perf.data", BRANCH),
        ("script --show-mmap-events --no-itrace -f -i perf.data", MAPPING),
        ("script --show-task-events --no-itrace -f -i perf.data", "PERF_RECORD_COMM exec"),
        ("buildid-list -f -i perf.data", r"^1{40} /bin/app\n$"),
    ],
)
def test_command_line(perfdig, command, pattern):
    assert re.search(pattern, perfdig(*command.split(), on=profiled()).out)


def test_bolt_learns_at_once_that_there_are_no_addresses(perfdig):
    result = perfdig("script", "-F", "pid,event,addr,ip", "-f", on=profiled(), status=1)
    # perf2bolt tells this failure from others by perf's words.
    assert re.search(
        r"Samples for '.*' event do not have ADDR attribute set\. Cannot print 'addr' field\.",
        result.err,
    )
    assert not result.out


def test_aperf_injects_and_then_prints(perfdig):
    perfdig("inject", "-j", "-i", perfdig.save(profiled()), "-o", "jitted.data")
    assert perfdig("script", "-f", "-i", "jitted.data").out == perfdig("script").out
