"""Times perfdig beside its peers and the floor, and prints the table in Markdown.

Exits 1 if perfdig fails, if its output depends on the number of threads, or if its script text
strays from perf's. A missed speed target is shown, and is no failure.
"""

import argparse
import fnmatch
import itertools
import math
import shutil
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from cases import CASES, PLAIN, Case
from workloads import Workloads

PEER_TIME_LIMIT = 120
# The share of samples that may differ from perf's; Documentation/compatibility.md has the reasons.
MOST_UNLIKE = {"Other callers": 0.05, "Other line or leaf": 0.001}
VERDICTS = ("Same", "Longer stack", *MOST_UNLIKE)
PERF_INVENTS_CALLERS = {"rust"}
SINKS = {"null": ">/dev/null", "pipe": "| cat >/dev/null", "file": ">sink.out"}


@dataclass
class Measure:
    seconds: float
    megabytes: float
    who: str = ""


@dataclass
class Bench:
    workloads: Workloads
    perfdig: Path
    floor: Path
    perfs: list[str]
    samply: str | None
    stackcollapse: str | None
    failed: bool = False

    def shell(self, line: str) -> subprocess.Popen[bytes]:
        return subprocess.Popen(
            ["bash", "-o", "pipefail", "-c", line], cwd=self.workloads.folder,
            env=self.workloads.environment, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )  # fmt: skip

    def output(self, line: str) -> str:
        return self.shell(line).communicate()[0].decode().strip()

    def command(self, program: str, case: Case, arguments: str = "") -> str:
        """The case's command line up to its output. PROGRAM marks where a wrapper can go."""
        path = self.workloads.path(case.workload)
        line = f"PROGRAM {program} {arguments or case.arguments}".replace("OUT", "view.out")
        return f"cat {path} | {line} -i -" if case.piped_in else f"{line} -i {path}"

    def run_once(self, line: str, wrapper: str) -> float:
        for leftover in ("sink.out", "view.out", "view.out.old"):
            (self.workloads.folder / leftover).unlink(missing_ok=True)
        start = time.perf_counter()
        child = self.shell(line.replace("PROGRAM", wrapper))
        child.communicate()
        return time.perf_counter() - start if child.returncode == 0 else math.inf

    def measure(self, line: str, who: str = "") -> Measure:
        """The best of 2 to 11 runs, the first of which takes the peak memory."""
        first = self.run_once(line, f"timeout {PEER_TIME_LIMIT} /usr/bin/time -f %M -o peak.out")
        if first == math.inf:
            return Measure(first, 0, who)
        peak = int((self.workloads.folder / "peak.out").read_text().split()[-1]) / 1024
        second = self.run_once(line, "")  # the first may have met a cold page cache
        more = [self.run_once(line, "") for _ in range(min(9, int(1.5 / second)))]
        return Measure(min(first, second, *more), peak, who)

    def peer_lines(self, case: Case) -> dict[str, str]:
        sink, newest = SINKS[case.sink], self.perfs[-1]
        match case.peer:
            case "samply" if self.samply:
                path = self.workloads.path(case.workload)
                return {"samply": f"PROGRAM {self.samply} import --save-only -o view.out {path}"}
            case "stackcollapse" if self.stackcollapse:
                script = self.command(newest, case, PLAIN)
                return {"perf + stackcollapse": f"{script} | perl {self.stackcollapse} {sink}"}
            case "text":
                return {"its own text": f"{self.command(str(self.perfdig), case, PLAIN)} {sink}"}
        perfs = {"perf": self.perfs, "newest": [newest], "system": ["perf"]}.get(case.peer, [])
        versions = (self.output(f"{perf} --version").split()[-1].split(".") for perf in perfs)
        names = (f"perf {version[0]}.{version[1]}" for version in versions)
        lines = (f"{self.command(perf, case)} {sink}" for perf in perfs)
        return dict(zip(names, lines, strict=True))

    def measure_floor(self, case: Case, ours: str) -> Measure:
        to_file = "OUT" in case.arguments
        count = "&& wc -c <view.out" if to_file else "2>&1 | wc -c"
        size = self.output(f"{ours.replace('PROGRAM', '')} {count}") or "0"
        path, sink = self.workloads.path(case.workload), SINKS["file" if to_file else case.sink]
        source = (
            f"cat {path} | PROGRAM {self.floor} -"
            if case.piped_in
            else f"PROGRAM {self.floor} {path}"
        )
        return self.measure(f"{source} {size} {sink}")

    def row(self, case: Case) -> list[str]:
        ours = self.command(str(self.perfdig), case)
        all_threads = self.measure(f"{ours} {SINKS[case.sink]}")
        one_thread = self.measure(
            f"{ours.replace('PROGRAM', 'PROGRAM taskset -c 0')} {SINKS[case.sink]}"
        )
        floor = self.measure_floor(case, ours)
        peers = [self.measure(line, who) for who, line in self.peer_lines(case).items()]
        peer = min(
            (p for p in peers if p.seconds < math.inf), key=lambda p: p.seconds, default=None
        )
        speedup = peer.seconds / all_threads.seconds if peer else 0
        over_floor = all_threads.seconds / floor.seconds
        self.failed |= all_threads.seconds == math.inf
        targets = [f"{case.times_peer:g}x"] * bool(case.times_peer and peer)
        targets += [f"{case.times_floor:g} floors"] * bool(case.times_floor)
        met = 0 < case.times_peer <= speedup or over_floor <= case.times_floor
        route = ["piped in"] * case.piped_in + [f"to a {case.sink}"] * (case.sink != "null")
        size = self.workloads.path(case.workload).stat().st_size / 1e6
        peer_cells = peer and (
            peer.who,
            milliseconds(peer),
            f"{peer.megabytes:.0f}",
            f"{speedup:.1f}x",
        )
        return [
            ", ".join([f"`{case.arguments}`", *route]),
            f"{case.workload}, {size:.{0 if size >= 10 else 1}f} MB",
            milliseconds(one_thread), milliseconds(all_threads), f"{all_threads.megabytes:.0f}",
            milliseconds(floor),
            *(peer_cells or [""] * 4),
            f"{' or '.join(targets)}: {'met' if met else '**missed**'}" if targets else "",
        ]  # fmt: skip

    def check_output(self, case: Case) -> str:
        ours = self.command(str(self.perfdig), case).replace("PROGRAM", "")
        digests = {self.output(f"{ours} --threads {count} | md5sum") for count in (1, 2, 8)}
        theirs = self.command(self.perfs[-1], case).replace("PROGRAM", "")
        verdicts: Counter[str] = Counter()
        with self.shell(ours) as first, self.shell(theirs) as second:
            for a, b in itertools.zip_longest(samples(first), samples(second), fillvalue=b""):
                verdicts[compare(a, b)] += 1
        total = verdicts.total()
        unlike = {kind for kind, share in MOST_UNLIKE.items() if verdicts[kind] > share * total}
        if case.workload in PERF_INVENTS_CALLERS:
            unlike.discard("Other callers")
        self.failed |= len(digests) != 1 or not total or bool(unlike)
        counts = " | ".join(f"{verdicts[kind]:,}" for kind in VERDICTS)
        return f"| {case.workload} | {'yes' if len(digests) == 1 else '**no**'} | {counts} |"


def compare(ours: bytes, perfs: bytes) -> str:
    if ours == perfs:
        return "Same"
    if perfs and ours.startswith(perfs):
        return "Longer stack"
    same_leaf = ours.split(b"\n", 2)[:2] == perfs.split(b"\n", 2)[:2]
    return "Other callers" if same_leaf else "Other line or leaf"


def samples(script: subprocess.Popen[bytes]) -> Iterator[bytes]:
    """Each sample's line, with its frames."""
    sample: list[bytes] = []
    for line in script.stdout or ():
        if sample and line[0] not in b"\t\n":
            yield b"".join(sample)
            sample = []
        if line != b"\n":
            sample.append(line)
    if sample:
        yield b"".join(sample)


def milliseconds(measure: Measure) -> str:
    value = measure.seconds * 1000
    return "failed" if value == math.inf else f"{value:,.{0 if value >= 10 else 1}f}"


def print_tables(bench: Bench, cases: list[Case]) -> None:
    for group, members in itertools.groupby(cases, lambda case: case.group):
        print(f"\n### {group}\n")
        print(
            "| Command | Input | 1 CPU | All | MiB | Floor | Peer | Peer | MiB | Ratio | Target |"
        )
        print("|---|---|--:|--:|--:|--:|---|--:|--:|--:|---|")
        for case in members:
            print(f"| {' | '.join(bench.row(case))} |", flush=True)
    checked = [
        c for c in cases if c.group == "script" and c.arguments == PLAIN and "." not in c.workload
    ]
    if checked:
        print("\n### agreement\n")
        print(f"| Input | Equal at 1, 2 and 8 threads | {' | '.join(VERDICTS)} |")
        print("|---|---|--:|--:|--:|--:|")
    for case in checked:
        print(bench.check_output(case), flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--folder", type=Path, required=True, help="keeps the recordings")
    parser.add_argument("--perf", action="append", required=True, help="oldest first")
    parser.add_argument("--samply", default=shutil.which("samply"))
    parser.add_argument("--stackcollapse", default=shutil.which("stackcollapse-perf.pl"))
    parser.add_argument("patterns", nargs="*", default=["*"], metavar="GROUP/WORKLOAD/COMMAND")
    options = parser.parse_args()
    build, folder = options.build.resolve(), options.folder.resolve()
    folder.mkdir(parents=True, exist_ok=True)
    bench = Bench(
        Workloads(folder, options.perf[0], build / "tests/bench"), build / "perfdig",
        build / "tests/bench/floor", options.perf, options.samply, options.stackcollapse,
    )  # fmt: skip
    cases = [c for c in CASES if any(fnmatch.fnmatch(c.name, p) for p in options.patterns)]
    for case in cases:
        bench.workloads.path(case.workload)
    print_tables(bench, cases)
    return int(bench.failed or not cases)


if __name__ == "__main__":
    sys.exit(main())
