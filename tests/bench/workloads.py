"""Records the benchmark's inputs, once each, into a folder."""

import os
import shlex
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import shapes
import stat_workload

ROOT = Path(__file__).resolve().parents[2]
PROGRAMS = Path(__file__).resolve().parent / "programs"

BUILDS = {
    "templates": "g++ -O2 -g -fno-omit-frame-pointer -pthread {p}/templates.cpp -o {out}",
    "words": "rustc -O -g {p}/words.rs -o {out}",
}
MIXED_TRACEPOINTS = (
    "-e sched:sched_switch,sched:sched_wakeup,raw_syscalls:*,kmem:kmalloc,kmem:kfree"
)
MANY_TRACEPOINTS = "-e 'sched:*,kmem:*,irq:*,timer:*,filemap:*,signal:*,task:*,ext4:*,exceptions:*'"
PARALLEL_BUILD = f"make -s -j8 -C {ROOT} BUILD=$PWD/scratch CFLAGS=-O1 >/dev/null; rm -r scratch"
SYSTEM_CALLS = "for i in $(seq {}); do find /usr/include -name '*.h' | xargs cat | wc -l; done"

# Name: the options of perf record, and a shell command.
RECORDED = {
    "small": ("-e cpu-clock -F 4000 -g", "./templates 0.2"),
    "flat": ("-e cpu-clock -c 12000", "./templates 30"),
    "chains": ("-e cpu-clock -c 25000 -g", "./templates 8"),
    "zstd": ("-e cpu-clock -c 25000 -g -z", "./templates 8"),
    "build": ("-e cpu-clock -c 25000 -g", PARALLEL_BUILD),
    "tracepoints": (MIXED_TRACEPOINTS, SYSTEM_CALLS.format(8)),
    "dwarf": ("-e cpu-clock -F 8000 --call-graph dwarf", "./templates 4.5"),
    "rust": ("-e cpu-clock -F 8000 --call-graph dwarf", "./words 4"),
    "node": ("-e cpu-clock -c 25000 -g", f"node --perf-basic-prof {PROGRAMS}/trees.js 6"),
    "python": (
        "-e cpu-clock -F 4000 --call-graph dwarf,16384",
        f"{sys.executable} {PROGRAMS}/parse.py 3",
    ),
    "system-wide": (
        "-e cpu-clock -c 25000 -g -a",
        f"./templates 5 & {SYSTEM_CALLS.format(20)}; wait",
    ),
    "many-tracepoints": (MANY_TRACEPOINTS, SYSTEM_CALLS.format(10)),
    "switches": (
        "-e sched:sched_switch,sched:sched_stat_runtime -g -a",
        f"{sys.executable} {PROGRAMS}/ping_pong.py 150000",
    ),
}


@dataclass
class Workloads:
    folder: Path
    recorder: str  # the oldest perf, since none reads a newer one's files
    tools: Path  # where `repeat` is

    @property
    def environment(self) -> dict[str, str]:
        """With its own home, so that perf's build-id cache stays in the folder."""
        return os.environ | {"HOME": str(self.folder), "DEBUGINFOD_URLS": "", "LC_ALL": "C"}

    def shell(self, command: str) -> None:
        subprocess.run(
            command, shell=True, check=True, cwd=self.folder, env=self.environment,
            stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL,
        )  # fmt: skip

    def record(self, name: str, out: Path) -> None:
        options, command = RECORDED[name]
        for program, build in BUILDS.items():
            if f"./{program}" in command and not (self.folder / program).exists():
                line = build.format(p=PROGRAMS, out=self.folder / program)
                subprocess.run(line, shell=True, check=True)
        out.unlink(missing_ok=True)
        recorder = "perf" if name == "small" else self.recorder  # the system's perf is its peer
        self.shell(f"{recorder} record -q {options} -o {out} -- sh -c {shlex.quote(command)}")

    def make(self, name: str, out: Path) -> None:
        base, _, form = name.partition(".")
        if base in shapes.AWKWARD:
            out.write_bytes(shapes.AWKWARD[base](10 if form == "x10" else 1).file())
        elif base == "stat":
            stat_workload.generate(out, 10_000 if form == "x10" else 1000)
        elif form == "x10":
            self.shell(f"{self.tools}/repeat {self.path(base)} 10 >{out}")
        elif form == "pipe":
            self.shell(f"{self.recorder} inject -i {self.path(base)} >{out}")
        elif base == "branches":
            out.write_bytes(shapes.branch_stacks(10).file())
        else:
            self.record(base, out)

    def path(self, name: str) -> Path:
        """NAME, NAME.x10 (ten times as long) or NAME.pipe (in pipe mode)."""
        path = self.folder / f"{name}.data"
        if not path.exists():
            print(f"making {path.name}", file=sys.stderr, flush=True)
            self.make(name, path.with_suffix(".new"))
            path.with_suffix(".new").rename(path)
        return path
