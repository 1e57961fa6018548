"""The dispatcher, and the commands that it hands to perf."""

import shutil

import pytest


def test_help_and_version(perfdig):
    assert perfdig("help").out == perfdig("-h").out == perfdig("--help").out
    assert "evlist list the events of a recording" in perfdig("help").lines
    assert perfdig("help", "script").out == perfdig("script", "-h").out
    assert perfdig("help", "stat", "report").out.startswith("usage: perfdig stat-report")
    assert perfdig("--version").out.startswith("perfdig version ")
    assert perfdig(status=2).err.startswith("usage: ")


@pytest.mark.parametrize(
    ("typed", "meant"), [("scirpt", "script"), ("flame", "flamegraph"), ("recrod", "record")]
)
def test_a_mistyped_command_gets_a_suggestion(perfdig, typed, meant):
    assert f"did you mean '{meant}'?" in perfdig(typed, status=2).err


def test_an_unknown_word_is_a_usage_error(perfdig):
    assert "see 'perfdig help'" in perfdig("xyzzy", status=2).err
    assert "ambiguous" in perfdig("script", "--show", status=2).err


def add_program(perfdig, folder: str, body: str) -> str:
    (perfdig.folder / folder).mkdir()
    perfdig.save(f"#!/bin/sh\n{body}\n".encode(), f"{folder}/perf").chmod(0o755)
    return str(perfdig.folder / folder)


@pytest.mark.parametrize(
    "command",
    [
        "record -F 997 --call-graph dwarf,64000 -g -o x -- ls",
        "top",
        "stat record ls",
        "stat -e cycles git report",
        "stat -- report",
    ],
)
def test_perfs_commands_go_to_perf(perfdig, command):
    path = add_program(perfdig, "real", 'echo "$@"; exit 7')
    assert perfdig(*command.split(), env={"PATH": path}, status=7).lines == [command]


@pytest.mark.native
def test_a_workload_may_use_perf_too(perfdig):
    path = add_program(perfdig, "real", 'echo "$1"; shift; "$@"; exit')
    assert perfdig("stat", perfdig.path, "list", env={"PATH": path}).lines == ["stat", "list"]


def test_a_missing_perf_is_named(perfdig):
    assert "no perf on PATH" in perfdig("record", env={"PATH": "/nonexistent"}, status=1).err


@pytest.mark.native
@pytest.mark.parametrize("disguise", ["link", "copy", "exec", "child"])
def test_perfdig_installed_as_perf_does_not_call_itself(perfdig, disguise):
    fake = add_program(perfdig, "fake", f'{"exec" * (disguise == "exec")} {perfdig.path} "$@"')
    if disguise in ("link", "copy"):
        (perfdig.folder / "fake/perf").unlink()
        (shutil.copy if disguise == "copy" else lambda a, b: b.symlink_to(a))(
            perfdig.path, perfdig.folder / "fake/perf"
        )
    real = add_program(perfdig, "real", "echo real")
    assert perfdig("record", env={"PATH": f"{fake}:{real}"}).lines == ["real"]
    assert "no perf on PATH" in perfdig("record", env={"PATH": fake}, status=1).err
