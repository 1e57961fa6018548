"""script --json and --csv."""

import csv
import io
import json
import re
import shutil
import subprocess
from functools import partial
from pathlib import Path

import perfdata
import pytest
from perfdata import FIELDS, Event
from profiles import STACK_FIELDS, SYMBOL_OPTIONS, Stacks, inlining_recording, run_view
from tracing import WAKEUP, Tracepoint, add_formats

MANUAL = (Path(__file__).resolve().parents[2] / "Documentation/json.md").read_text()
TYPED = Tracepoint(
    "test:typed", 310,
    (
        ("short", "delta", "h"), ("u64", "size", "Q"), ("void *", "ptr", "Q"),
        ("unsigned long", "call_site", "Q"), ("char", "name[8]", "8s"), ("u16", "ports[2]", "4s"),
    ),
    '"%d", REC->delta',
)  # fmt: skip


@pytest.fixture
def script(perfdig):
    return partial(run_view, perfdig, "script")


@pytest.fixture
def objects(script):
    def run(*arguments, **more):
        return [json.loads(row) for row in script("--json", *arguments, **more).data.splitlines()]

    return run


@pytest.fixture
def table(script):
    def run(*arguments, **more):
        return list(csv.DictReader(io.StringIO(script("--csv", *arguments, **more).out)))

    return run


def test_a_sample(objects):
    assert objects(on=Stacks().add_stack("main ? sys_read", 5, cpu=3)) == [
        {
            "event": "cpu-clock", "time_ns": 1000001000, "comm": "app", "pid": 10, "tid": 10,
            "cpu": 3, "period": 5, "mode": "kernel", "ip": "0xffffffff81000038", "sym": "sys_read",
            "dso": "[kernel.kallsyms]", "id": 100, "truncated": False,
            "frames": [
                {"ip": "0xffffffff81000038", "sym": "sys_read", "symoff": 8, "dso": "[kernel.kallsyms]"},  # noqa: E501
                {"ip": "0x70000028", "sym": None, "symoff": None, "dso": "/bin/app"},
                {"ip": "0x70000018", "sym": "main", "symoff": 8, "dso": "/bin/app"},
            ],
        }
    ]  # fmt: skip
    assert objects("--max-stack", 1)[0]["truncated"] is True
    assert len(objects("-G")[0]["frames"]) == 1


def test_fields_select(objects, script):
    assert objects("-F", "tid,sym", on=Stacks(Event()).add_stack("f")) == [
        {"tid": 10, "sym": "f", "frames": [{"sym": "f"}]}
    ]
    row = objects("-F", "-comm,+dsoff")[0]
    assert "comm" not in row and row["cpu"] is None and row["frames"][0]["dsoff"] == "0x1018"
    assert "--sample-cpu" in script("--json", "-F", "+cpu", status=1).err


def test_inlined_frames_and_lines(perfdig):
    output = perfdig("script", "--json", "-F", "ip,srcline", on=inlining_recording(perfdig.folder))
    frames = json.loads(output.out)["frames"]
    assert [(f["line"], f.get("inlined")) for f in frames] == [(2, True), (3, None), (4, None)]
    assert frames[0]["file"] == str(perfdig.folder / "app.c")


def everything(big_endian=False) -> Stacks:
    fields = " ".join(name for name in FIELDS if name != "weight")
    event = Event(fields=fields, regs_user=3, regs_intr=4, stack_size=16, read_format=3)
    stacks = Stacks(event, big_endian=big_endian)
    stacks.features[perfdata.CLOCK_DATA] = stacks.pack("IIQQ", 1, 1, 5 * 10**9, 10**9)
    stacks.side(perfdata.CGROUP, stacks.words([9]) + perfdata.c_string("/web"))
    return stacks.add_stack(
        "f", addr=2**64 - 1, stream_id=4, read=[7, 8, 9], raw=b"\x01\xab\0\0", regs_user=[1, 2],
        branches=[(stacks.address("f"), 0x20, 1 | 6 << 4)], stack=bytes(8), regs_intr=[3], cgroup=9,
        weight_struct=1 | 2 << 32 | 3 << 48, data_src=0x42, transaction=6, phys_addr=0x1000,
        data_page_size=4096, code_page_size=8192, aux=bytes(8),
    )  # fmt: skip


@pytest.mark.parametrize("big_endian", [False, True])
def test_every_recorded_field(objects, big_endian):
    row = objects(on=everything(big_endian))[0]
    expected = {
        "wall_time_ns": 5000001000, "addr": "0xffffffffffffffff", "stream_id": 4, "cgroup": "/web",
        "counters": [{"value": 7, "enabled_ns": 8, "running_ns": 9}], "raw": "0x01ab0000",
        "uregs": {"bits": 64, "AX": "0x1", "BX": "0x2"}, "iregs": {"bits": 64, "CX": "0x3"},
        "branches": [{"from": "0x70000018", "to": "0x20", "cycles": 6, "mispredicted": True}],
        "weight": 1, "ins_lat": 2, "retire_lat": 3, "data_src": "0x42", "transaction": "0x6",
        "phys_addr": "0x1000", "data_page_size": 4096, "code_page_size": 8192, "stack_size": 8,
        "aux_size": 8,
    }  # fmt: skip
    assert {key: row[key] for key in expected} == expected


def test_csv_has_what_json_has_and_the_manual_has_every_key(objects, table):
    fields = ("-F", "+brstacksym,+brstackoff,+dsoff,+srcline")
    row, cells = objects(*fields, on=everything())[0], table(*fields)[0]
    assert row["branches"][0]["from_sym"] == "f"
    assert list(row) == list(cells)
    for key, value in row.items():
        assert (cells[key] if isinstance(value, str) else json.loads(cells[key])) == value
    keys = {*row, *row["frames"][0], *row["branches"][0], *row["counters"][0]}
    assert keys <= set(re.findall(r"`(\w+)`", MANUAL))


@pytest.mark.parametrize("big_endian", [False, True])
def test_tracepoint_fields_are_typed(objects, table, big_endian):
    stacks = Stacks(TYPED.event(), Event(fields=STACK_FIELDS), big_endian=big_endian)
    add_formats(stacks, TYPED)
    payload = TYPED.payload(stacks, -2, 2**64 - 1, 0x10, 0x20, b'a"\n', stacks.pack("HH", 80, 443))
    stacks.add_stack("f", raw=payload).add_stack("f", raw=payload[:10])
    whole, short, tick = objects(on=stacks.add_stack("f", event=stacks.events[1]))
    assert whole["trace"] == {
        "delta": -2, "size": 2**64 - 1, "ptr": "0x10", "call_site": "0x20", "name": 'a"\n',
        "ports": [80, 443],
    }  # fmt: skip
    assert short["trace"] == dict.fromkeys(whole["trace"]) | {"delta": -2}
    assert "trace" not in tick
    assert [row["trace"] and json.loads(row["trace"]) for row in table()] == [
        whole["trace"], short["trace"], "",
    ]  # fmt: skip


def test_a_tracepoint_without_its_format_shows_its_bytes(objects):
    assert objects(on=Stacks(TYPED.event()).add_stack("f", raw=b"abcd"))[0]["raw"] == "0x61626364"


@pytest.mark.parametrize(
    ("name", "in_json", "in_csv"),
    [
        (b'a,"b"\\', 'a,"b"\\', 'a,"b"\\'),
        (b"\n\x1b\xff\xc3\xa9", "\n\x1b\\xffé", "\\n\\x1b\\xffé"),
        *((f"{sign}1+1".encode(), f"{sign}1+1", f"'{sign}1+1") for sign in "=+-@"),
    ],
)
def test_any_name_stays_text(objects, table, name, in_json, in_csv):
    stacks, function = Stacks(), name.decode(errors="ignore")
    stacks.comm(name)
    assert objects(on=stacks.add_stack([function]))[0]["comm"] == in_json
    row = table()[0]
    assert row["comm"] == in_csv and row["sym"] == in_csv.replace("\\xff", "")
    assert json.loads(row["frames"])[0]["sym"] == function


@pytest.mark.parametrize("other", ["--csv", "--header", "-D", "--reltime", "--show-task-events"])
def test_options_of_the_text_are_refused(perfdig, other):
    assert "cannot be combined" in perfdig("script", "--json", other, status=2).err


@pytest.mark.parametrize(
    ("tool", "expected"),
    [("jq", ["2 sleeper", "1 other"]), ("sqlite3", ["main|3", "sys_wake|3", "notify|2"])],
)
def test_the_manuals_examples(perfdig, tool, expected):
    if not shutil.which(tool):
        pytest.skip(f"needs {tool}")
    stacks = Stacks(WAKEUP.event(STACK_FIELDS + " raw"))
    add_formats(stacks, WAKEUP)
    for woken, callers in ((b"sleeper", "main notify"),) * 2 + ((b"other", "main"),):
        stacks.add_stack(f"{callers} sys_wake", 1, raw=WAKEUP.payload(stacks, woken, 7))
    stacks.save_symbols(perfdig.folder)
    perfdig.save(stacks)
    (example,) = (code for code in re.findall(r"```sh\n(.*?)```", MANUAL, re.S) if tool in code)
    alias = f'perfdig() {{ {" ".join(perfdig.program)} "$@" {" ".join(SYMBOL_OPTIONS)}; }}\n'
    output = subprocess.check_output(
        ["sh", "-ec", alias + example], cwd=perfdig.folder, env=perfdig.environment, text=True,
        stdin=subprocess.DEVNULL,
    )  # fmt: skip
    assert [line.strip() for line in output.splitlines()] == expected
