"""pprof's output, read by a decoder of the tests' own and by Google's pprof."""

import os
import re
import shutil
import subprocess
from functools import partial
from pathlib import Path

import pytest
from perfdata import SOFTWARE, Event, Recording
from profiles import STACK_FIELDS, Pprof, Stacks, inlining_recording, run_view

GO_PATH = Path("/usr/share/gocode")


@pytest.fixture
def pprof(perfdig):
    return lambda *arguments, **more: Pprof(run_view(perfdig, "pprof", *arguments, **more).data)


def two_events() -> Stacks:
    stacks = Stacks(Event(fields=STACK_FIELDS), Event("page-faults", STACK_FIELDS, SOFTWARE, 2))
    stacks.add_stack("main a sys_read", 700).add_stack("main _Z2ovi", 200).add_stack("main ?", 100)
    return stacks.add_stack("main _Z2ovi", 3, stacks.events[1])


def test_each_event_is_a_sample_type(pprof):
    profile = pprof(on=two_events())
    assert profile.types == [("cpu-clock", "nanoseconds"), ("page-faults", "count")]
    assert sorted(sample[:2] for sample in profile.samples) == [
        ("? main", [100, 0]), ("ov(int) main", [200, 3]), ("sys_read a main", [700, 0]),
    ]  # fmt: skip
    assert profile.mappings[0] == ("/bin/app", bytes(range(20)).hex())
    assert pprof("-e", "page-faults").types == [("page-faults", "count")]


def test_labels_and_cut_stacks(pprof):
    stacks = Stacks()
    stacks.comm(b"bad\xff", tid=11)
    stacks.add_stack("a b", tid=11)
    assert pprof("--by", "thread", "--max-stack", 1, on=stacks).samples == [
        ("b [truncated]", [1000], {"comm": "bad\\xff", "pid": "10", "tid": "11"})
    ]
    assert pprof("--by", "none").samples == [("b a", [1000], {})]


def test_lines_and_inlined_functions(perfdig):
    profile = Pprof(perfdig("pprof", on=inlining_recording(perfdig.folder)).data)
    source = str(perfdig.folder / "app.c")
    assert profile.samples[0][0] == "inner outer main"
    assert {("inner", source, 2), ("outer", source, 3), ("main", source, 4)} <= profile.lines


def test_no_samples_make_an_empty_profile(pprof):
    profile = pprof(on=Stacks())
    assert profile.types == [("cpu-clock", "nanoseconds")] and not profile.samples


@pytest.fixture(scope="module")
def google_pprof(tmp_path_factory) -> Path:
    source = GO_PATH / "src/github.com/google/pprof"
    if not shutil.which("go") or not source.is_dir():
        pytest.skip("needs golang-go and golang-github-google-pprof-dev")
    folder = tmp_path_factory.mktemp("pprof")
    settings = {"GO111MODULE": "off", "GOPATH": str(GO_PATH), "GOCACHE": str(folder / "cache")}
    command = ["go", "build", "-o", folder / "pprof"]
    subprocess.run(command, cwd=source, env=os.environ | settings, check=True)
    return folder / "pprof"


def test_googles_pprof_shows_the_same_totals(perfdig, google_pprof):
    run_view(perfdig, "pprof", "-o", "out.pb.gz", on=two_events())
    top = partial(subprocess.check_output, cwd=perfdig.folder, env=perfdig.environment, text=True)
    command = [google_pprof, "-symbolize=none", "-top"]
    time = top([*command, "-unit=ns", "out.pb.gz"])
    assert "of 1000ns total" in time
    assert re.findall(r"^ *(\d+)\S* +\S+ +\S+ +(\d+)ns +\S+ +(.*)$", time, re.M) == [
        ("700", "700", "sys_read"), ("200", "200", "ov(int)"), ("100", "100", "[app]"),
        ("0", "700", "a"), ("0", "1000", "main"),
    ]  # fmt: skip
    assert "of 3 total" in top([*command, "-sample_index=page-faults", "out.pb.gz"])


def test_the_busiest_program_names_the_profile(perfdig):
    recording = Recording()
    for pid, (path, samples) in enumerate([("/bin/dash", 1), ("/bin/node", 2), ("/lib.so", 3)], 1):
        recording.mmap(path, 0x1000, 0x1000, pid=pid)
        for _ in range(samples):
            recording.sample(pid=pid, ip=0x1234, time=1)
    mappings = Pprof(perfdig("pprof", on=recording).data).mappings
    assert [path for path, _ in mappings] == ["/bin/node", "/bin/dash", "/lib.so"]
