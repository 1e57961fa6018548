"""What the benchmark measures, and the target of each row."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Case:
    group: str
    workload: str
    arguments: str
    # "perf": the fastest one given; "newest": the only one that does this work; "system": the
    # one on PATH; "samply"; "stackcollapse"; "text": perfdig's own script; or "" for none.
    peer: str = "perf"
    times_peer: float = 0  # the target, as a speed-up over the peer
    times_floor: float = 0  # or as a multiple of the floor; meeting either will do
    piped_in: bool = False
    sink: str = "null"  # or "pipe", "file"

    @property
    def name(self) -> str:
        return f"{self.group}/{self.workload}/{self.arguments}"


PLAIN = "script --no-inline"
MAIN = ("flat", "chains", "zstd", "build", "tracepoints", "dwarf")
UNTUNED = ("rust", "node", "python", "system-wide", "many-tracepoints")
WITH_INLINES = ("chains", "zstd", "build", "dwarf", "rust", "python")
STACKS = ("chains", "dwarf")
VIEWS = ("fold", "flamegraph -o OUT", "pprof -o OUT")
PERF_INJECT_MODES = ("", "-b", "--buildid-all", "-B", "--mmap2-buildid-all")
OWN_INJECT_MODES = (
    "--resynthesize", "--time 10%-60%", "--drop callchain", "--byte-order big", "-z",
    "--attr-size 128",
)  # fmt: skip
SMALL_COMMANDS = ("evlist -v", "buildid-list", PLAIN, "script", "report --stdio", "inject -b")

CASES = [
    *(Case("script", name, PLAIN, times_peer=20) for name in MAIN + UNTUNED),
    *(Case("script", name, "script", "newest", 20) for name in WITH_INLINES),
    Case("script", "branches", "script -F ip,brstack", times_peer=20),
    *(Case("script", f"{name}.pipe", PLAIN, times_peer=20, piped_in=True) for name in MAIN[:2]),
    *(Case("script", f"{name}.x10", PLAIN, times_peer=20) for name in ("flat", "chains")),
    *(
        Case("sinks", name, PLAIN, times_floor=1.5, sink=sink)
        for name in ("flat", "chains", "tracepoints", "dwarf")
        for sink in ("pipe", "file")
    ),
    *(
        Case("forms", name, f"{PLAIN} {form}", "text", 0.5)
        for name in (*STACKS, "tracepoints")
        for form in ("--json", "--csv")
    ),
    *(Case("report", name, "report --stdio --no-inline", times_peer=20) for name in MAIN),
    *(Case("views", name, f"{v} --no-inline", "samply", 4) for name in STACKS for v in VIEWS),
    *(Case("views", name, "fold --no-inline", "stackcollapse", 100) for name in STACKS),
    *(
        Case("inject", name, f"inject {mode}".strip(), "newest", 10, 1.5)
        for name in ("chains", "zstd")
        for mode in PERF_INJECT_MODES
    ),
    *(
        Case("inject", name, mode, "newest", 10, 1.5)
        for name in ("flat", "tracepoints", "dwarf")
        for mode in ("inject", "inject -b")
    ),
    Case("inject", "chains.pipe", "inject -b", "newest", 10, 1.5, piped_in=True),
    Case("inject", "chains", "inject -o OUT", "newest", 10, 1.5),
    Case("inject", "switches", "inject -s", "newest", 10, 1.5),
    Case("inject", "dwarf", "inject --convert-callchain -o OUT", "newest", 10, 1.5),
    *(Case("inject", "chains", f"inject {mode}", "") for mode in OWN_INJECT_MODES),
    Case("inject", "zstd", "inject --decompress", ""),
    Case("inject", "switches", "inject --off-cpu", ""),
    Case("inject", "switches", "inject --weight-from runtime", ""),
    *(Case("stat", "stat", f"stat {form}", times_peer=10) for form in ("report", "report -A")),
    *(Case("stat", "stat", f"stat {form} report", times_peer=10) for form in ("-x,", "-j")),
    Case("stat", "stat.x10", "stat report", ""),
    *(Case("small", "small", command, "system", 2) for command in SMALL_COMMANDS),
    *(
        Case("shapes", f"{name}{size}", PLAIN, "")
        for name in ("processes", "jit-mappings", "events", "no-rounds", "deep-stacks")
        for size in ("", ".x10")
    ),
]
