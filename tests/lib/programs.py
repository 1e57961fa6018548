"""Compiles real programs, and turns the samples that they take of themselves into recordings."""

import os
import platform
import re
import shutil
import struct
import subprocess
from pathlib import Path
from typing import NamedTuple

import pytest
from perfdata import HOSTNAME, OSRELEASE, Event, Recording

SAMPLER = Path(__file__).with_name("sampler.c")


class Frame(NamedTuple):
    address: int
    name: str
    file: str  # or "inlined"


def run(folder: Path, *command) -> str:
    """Skips the test if the tool is not installed."""
    if not shutil.which(command[0]):
        pytest.skip(f"needs {command[0]}")
    done = subprocess.run(list(map(str, command)), cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def build(folder: Path, source: str, command: str = "gcc -O2 -g", name: str = "program") -> Path:
    """The program must call start_sampling(), and then never end."""
    if platform.machine() not in ("x86_64", "aarch64"):
        pytest.skip("the sampler does not know this architecture")
    compiler, *flags = command.split()
    for linker in "lld", "mold":
        if f"-fuse-ld={linker}" in flags and not shutil.which(f"ld.{linker}"):
            pytest.skip(f"needs {linker}")
    width = [flag for flag in flags if flag == "-m32"]
    if width and not Path("/usr/lib32/libc.so").exists():
        pytest.skip("needs gcc-multilib")
    suffix = "rs" if compiler == "rustc" else "cpp" if "++" in compiler else "c"
    (folder / f"{name}.{suffix}").write_text(source)
    run(folder, "gcc", "-O1", "-D_GNU_SOURCE", *width, "-c", SAMPLER)
    sampler = "-Clink-arg=sampler.o" if compiler == "rustc" else "sampler.o"
    run(folder, compiler, *flags, f"{name}.{suffix}", sampler, "-o", name)
    return folder / name


def build_id_of(path: Path) -> bytes:
    notes = run(path.parent, "readelf", "-n", path)
    return bytes.fromhex(re.search(r"Build ID: (\w+)", notes)[1])


def made_here(recording: Recording) -> Recording:
    recording.features[HOSTNAME] = recording.string(platform.node())
    recording.features[OSRELEASE] = recording.string(platform.release())
    return recording


def record(program: Path, samples=40, dump_size=16384, with_id=True) -> Recording:
    settings = {"SAMPLES": str(samples), "DUMP_SIZE": str(dump_size)}
    data = subprocess.run([program], env=settings, capture_output=True, timeout=60).stdout
    at, taken = 0, []
    while mask := struct.unpack_from("Q", data, at)[0]:
        *registers, size = struct.unpack_from(f"{mask.bit_count() + 1}Q", data, at + 8)
        at += 8 * len(registers) + 16 + size
        taken.append((mask, registers, data[at - size : at]))
    fields = "ip tid time period callchain regs_user stack"
    flags = "sample_id_all exclude_callchain_user"
    event = Event(fields=fields, flags=flags, regs_user=taken[0][0], stack_size=dump_size)
    recording = made_here(Recording(event, arch=platform.machine()))
    recording.comm(program.name)
    for line in data[at + 8 :].decode().splitlines():
        span, access, offset, device, inode, *path = line.split()
        start, end = (int(number, 16) for number in span.split("-"))
        identity = {"inode": (*(int(number, 16) for number in device.split(":")), int(inode))}
        if with_id and path == [str(program)] and "x" in access:
            identity = {"build_id": build_id_of(program)}
        if path and "x" in access:
            recording.mmap(path[0], start, end - start, int(offset, 16), **identity)
    abi = program.read_bytes()[4]
    for time, (_, registers, stack) in enumerate(taken, 1):
        ip = registers[-1 if platform.machine() == "aarch64" else 8]
        recording.sample(ip=ip, time=time, regs_user=registers, abi=abi, stack=stack)
    return recording


def stacks(perfdig, *options, **more) -> list[list[Frame]]:
    """Each sample's frames, innermost first."""
    return stacks_in(perfdig("script", "-F", "ip,sym,dso", *options, **more).out)


def stacks_in(text: str) -> list[list[Frame]]:
    line = re.compile(r"^\s*([0-9a-f]+) (.*) \((.*)\)$", re.M)
    samples = (line.findall(sample) for sample in text.split("\n\n"))
    return [[Frame(int(a, 16), n, os.path.basename(f)) for a, n, f in s] for s in samples if s]


def names(stack: list[Frame]) -> list[str]:
    return [frame.name for frame in stack]
