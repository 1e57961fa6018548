"""Unwinding and inline frames, on real programs and on other architectures' binaries."""

import platform
import re
import shutil

import pytest
from binaries import AARCH64, ALLOC, PPC64, RISCV, S390, X86_64, Elf, Jitdump, cfa, saved, undefined
from perfdata import CONTEXT_USER, Event, Recording
from programs import build, made_here, names, record, run, stacks

PRELUDE = """
#ifdef __cplusplus
extern "C"
#endif
void start_sampling(void);
#define KEEP __attribute__((noinline))
#define INLINE static inline __attribute__((always_inline))
volatile long sum;
"""
NESTED = (
    PRELUDE
    + """
INLINE void leaf(long i) { sum = sum * 31 + i; }
INLINE void twig(long i) { leaf(i); leaf(~i); }
KEEP void spin(void) { start_sampling(); for (long i = 0;; i++) twig(i); }
KEEP void caller(void) { volatile char room[300]; room[sum] = 0; spin(); sum++; }
int main(void) { caller(); return sum; }
"""
)
# Samples land in prologues, epilogues, PLT stubs, libc, the vdso and realigned frames.
BUSY = (
    PRELUDE
    + """
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
static int order(const void *a, const void *b) { return strcmp(a, b); }
KEEP void aligned(int n) {
    _Alignas(64) char fixed[64];
    char varying[n][8];
    struct timespec now;
    for (int i = 0; i < n; i++) snprintf(varying[i], 8, "%d", rand() % 999);
    qsort(varying, n, 8, order);
    for (int i = 0; i < 20; i++) clock_gettime(CLOCK_MONOTONIC, &now);
    sum += snprintf(fixed, 64, "%s", varying[0]);
}
int main(void) { start_sampling(); for (;;) aligned(5 + sum % 4); }
"""
)
RUST = """
extern "C" { fn start_sampling(); }
#[inline(never)]
fn spin() { unsafe { start_sampling(); loop { std::ptr::write_volatile(&mut 0, 1) } } }
fn main() { spin() }
"""


def last_stack(perfdig, recording, *options):
    """The first samples may come before the program has reached its loop."""
    return stacks(perfdig, *options, on=recording)[-1]


@pytest.mark.parametrize(
    "command",
    [
        "gcc -O2",
        "gcc -O2 -no-pie -Wl,-z,noseparate-code",
        "gcc -O2 -static",
        "gcc -O2 -g -fno-asynchronous-unwind-tables -gz",
        "gcc -O2 -m32",
        "clang -O2 -fuse-ld=lld",
    ],
)
@pytest.mark.native
def test_every_stack_reaches_the_entry_point(perfdig, tmp_path, command):
    recording = record(build(tmp_path, BUSY, command), samples=300)
    found = stacks(perfdig, "--no-inline", on=recording)
    cut = [stack for stack in found if "main" not in names(stack) or stack[-1].name != "_start"]
    if "-m32" in command:  # Its vdso is not at hand, and glibc's memcpy has faulty rules.
        assert len(cut) < 100
        cut = [stack for stack in cut if stack[0].file == "program"]
    assert len(found) == 300 and cut == []


def test_a_32_bit_system_call_unwinds_without_its_vdso(perfdig, tmp_path):
    source = PRELUDE + "int pause(void); int main(void) { start_sampling(); for (;;) pause(); }"
    stack = last_stack(perfdig, record(build(tmp_path, source, "gcc -O2 -m32")))
    assert names(stack)[1:3] == ["pause", "main"] and stack[-1].name == "_start"


def test_a_chain_at_the_kernels_limit_is_reported(perfdig):
    recording = Recording(Event(fields="ip tid time callchain"))
    for depth in 126, 127:
        recording.sample(ip=1, callchain=[CONTEXT_USER] + [1] * depth)
    assert "50% of samples have stacks that are cut" in perfdig("script", on=recording).err


def test_rust_stacks_reach_the_entry_point(perfdig, tmp_path):
    stack = names(last_stack(perfdig, record(build(tmp_path, RUST, "rustc -O -g"))))
    assert stack[-1] == "_start" and stack.index("program::spin") < stack.index("program::main")


def test_a_stripped_binary_unwinds_and_is_reported(perfdig, tmp_path):
    program = build(tmp_path, NESTED, "gcc -O2")
    depth = len(last_stack(perfdig, record(program)))
    run(tmp_path, "strip", program)
    assert len(last_stack(perfdig, record(program))) == depth
    assert re.search(rf"{program} \(100%\).* stripped", perfdig("script").err)


def test_unwinding_passes_through_a_signal_handler(perfdig, tmp_path):
    source = NESTED.replace("int main", "void handler(int n) { spin(); }\nint unused")
    source += """#include <signal.h>
KEEP void crash(void) { *(volatile int *)sum = 0; }
int main(void) { signal(SIGSEGV, handler); crash(); return sum; }"""
    stack = names(last_stack(perfdig, record(build(tmp_path, source, "gcc -O1")), "--no-inline"))
    assert stack[:2] == ["spin", "handler"] and "main" in stack and stack[-1] == "_start"
    assert stack[3] == "crash" or platform.machine() != "x86_64"


def test_code_without_rules_is_walked_by_frame_pointers(perfdig, tmp_path):
    command = "gcc -O1 -fno-omit-frame-pointer -fno-asynchronous-unwind-tables -fno-unwind-tables"
    stack = names(last_stack(perfdig, record(build(tmp_path, NESTED, command))))
    assert stack[:3] == ["spin", "caller", "main"] and stack[-1] == "_start"


def test_a_librarys_entry_point_does_not_end_a_stack(perfdig):
    code = arm64()
    code.elf.rules, code.elf.library_entry = [], code.leaf
    code.elf.sections = [(".eh_frame", ALLOC, bytes(4))]
    registers = {29: STACK, 31: STACK, 32: code.leaf}
    assert code.names(perfdig, registers, {8: code.busy}, ip=code.leaf) == WHOLE[:2]


def test_a_missing_binary_leaves_the_sampled_address(perfdig, tmp_path):
    program = build(tmp_path, NESTED)
    recording = record(program)
    address = last_stack(perfdig, recording)[0].address
    program.unlink()
    assert last_stack(perfdig, recording) == [(address, "[unknown]", "program")]
    assert f"{program} (100%) is missing" in perfdig("script").err


def test_deep_stacks_are_whole_and_cut_ones_are_counted(perfdig, tmp_path):
    source = NESTED.replace("int main", "int unused")
    source += """KEEP void deep(int n) { if (n) deep(n - 1); else spin(); sum++; }
int main(void) { deep(199); }"""
    program = build(tmp_path, source, "gcc -O1")
    stack = names(last_stack(perfdig, record(program)))
    assert stack.count("deep") == 200 and stack[-1] == "_start"
    assert "dump" not in perfdig("script").err
    result = perfdig("script", on=record(program, dump_size=1024))
    assert "100% of" in result.err and "dump" in result.err and "--call-graph dwarf," in result.err


def separate(folder, program, *more):
    run(folder, "objcopy", "--only-keep-debug", *more, program, "program.dbg")
    run(folder, "objcopy", "--strip-all", "--add-gnu-debuglink=program.dbg", program)


def share_with_dwz(folder, program):
    shutil.copy(program, folder / "twin")
    run(folder, "dwz", "-m", "common", program, "twin")


def compress(kind):
    return lambda folder, program: separate(folder, program, f"--compress-debug-sections={kind}")


@pytest.mark.parametrize(
    "command, afterwards",
    [
        ("gcc -gdwarf-4", None),
        ("gcc -gdwarf-5 -ffunction-sections -Wl,--gc-sections", None),
        ("gcc -g -m32 -gz", None),
        ("g++ -g", share_with_dwz),
        ("gcc -g -gsplit-dwarf", None),
        ("clang++ -g -fuse-ld=lld", separate),
        ("clang -gdwarf-4 -gsplit-dwarf", None),
        ("gcc -g", compress("zstd")),
        ("gcc -g", compress("zlib-gnu")),
    ],
)
def test_inline_frames_and_their_lines(perfdig, tmp_path, command, afterwards):
    program = build(tmp_path, NESTED, f"{command} -O2")
    if afterwards:
        afterwards(tmp_path, program)
    shapes = {
        tuple((frame.name.split("(")[0], frame.file) for frame in stack)[: -len(stack) + end + 1]
        for stack in stacks(perfdig, on=record(program))[5:]
        for end in [names(stack).index("main")]
    }
    real = ("spin", "program"), ("caller", "program"), ("main", "program")
    inlined = ("leaf", "inlined"), ("twig", "inlined")
    assert inlined + real in shapes <= {inlined + real, inlined[1:] + real, real}
    text = perfdig("script", "-F", "ip,sym,srcline", "--full-source-path").out
    source = next(tmp_path.glob("program.c*"))
    assert f"{source}:10 (inlined)" in text and f"{source}:11 (inlined)" in text
    assert f"{source}:12\n" in text and f"{source}:13\n" in text


@pytest.mark.parametrize("flags", ["-gdwarf-5", "-gdwarf-3 -m32"])
def test_discarded_code_lends_neither_lines_nor_rules(perfdig, tmp_path, flags):
    """The linker leaves both at address 0, from where a long function's reach the real code."""
    unused = "void unused(void) { volatile char room[900]; " + "sum += room[sum];" * 2000 + "}"
    command = f"gcc -O1 {flags} -fno-asynchronous-unwind-tables -fno-unwind-tables"
    command += " -fPIE -pie -ffunction-sections -Wl,--gc-sections"
    program = build(tmp_path, NESTED.replace("long sum;", f"long sum; {unused}"), command)
    stack = names(last_stack(perfdig, record(program), "--no-inline"))
    assert stack[:3] == ["spin", "caller", "main"]
    lines = set(re.findall(r"program\.c:(\d+)", perfdig("script", "-F", "ip,sym,srcline").out))
    assert lines == {"10", "11", "12", "13", "14"}


def test_without_a_build_id_a_debug_link_needs_its_checksum(perfdig, tmp_path):
    program = build(tmp_path, NESTED, "gcc -O2 -g -Wl,--build-id=none")
    separate(tmp_path, program)
    recording = record(program, with_id=False)
    assert "spin" in names(last_stack(perfdig, recording))
    with open(tmp_path / "program.dbg", "ab") as debug_file:
        debug_file.write(b"changed")
    assert "spin" not in names(last_stack(perfdig, recording))


@pytest.mark.parametrize("command", ["gcc -O2 -g", "clang -O2 -g -fuse-ld=lld"])
def test_a_debug_file_alone_names_the_sampled_address(perfdig, tmp_path, command):
    program = build(tmp_path, NESTED, command)
    recording = record(program)
    run(tmp_path, "objcopy", "--only-keep-debug", program, "program.debug")
    program.unlink()
    assert names(last_stack(perfdig, recording, "--no-inline")) == ["spin"]


def names_at(perfdig, binary, offsets) -> list[str]:
    recording = made_here(Recording())
    recording.mmap(binary, 0x1000000, 0x1000000)
    for offset in offsets:
        recording.sample(ip=0x1000000 + offset)
    return [line.split()[1] for line in perfdig("script", "-F", "ip,sym", on=recording).lines]


@pytest.mark.parametrize(
    "command",
    [
        "gcc",
        "gcc -fcf-protection -Wl,-z,ibtplt",
        "gcc -no-pie",
        "gcc -m32",
        "gcc -m32 -no-pie -fno-pie",
        "gcc -m32 -Wl,-z,now",
        "gcc -fuse-ld=mold",
        "gcc -m32 -fuse-ld=mold",
        "clang -fuse-ld=lld",
    ],
)
def test_plt_stubs_have_the_names_that_objdump_gives(perfdig, tmp_path, command):
    if "ibtplt" in command and platform.machine() != "x86_64":
        pytest.skip("x86 only")
    program = build(tmp_path, BUSY, command)
    only = ["-j.plt"] * ("-m32 -fuse-ld=mold" in command)  # objdump misreads its .plt.got
    listing = run(tmp_path, "objdump", "-dF", *only, program)
    stubs = re.findall(r"^\w+ <(\w+)[@$]plt(?:got)?> \(File Offset: (\w+)\):$", listing, re.M)
    found = names_at(perfdig, program, [int(offset, 16) + 4 for _, offset in stubs])
    assert found == [f"{name}@plt" for name, _ in stubs] and "qsort@plt" in found


@pytest.mark.parametrize(
    "target, flags, size",
    [
        ("aarch64", [], 16),
        ("aarch64", ["-zpac-plt"], 24),
        ("aarch64", ["-zforce-bti"], 24),
        ("armv7", [], 16),
    ],
)
def test_arm_plt_stubs_are_measured(perfdig, tmp_path, target, flags, size):
    (tmp_path / "a.c").write_text("void a(void), b(void), c(void); void f(void) { a(); b(); c(); }")
    run(tmp_path, "clang", f"--target={target}-linux", "-fPIC", "-c", "a.c")
    run(tmp_path, "ld.lld", "-shared", *flags, "a.o", "-o", "a.so")
    sections = run(tmp_path, "readelf", "-SW", "a.so")
    start = int(re.search(r" \.plt +PROGBITS +\w+ (\w+)", sections)[1], 16) + 32
    found = names_at(perfdig, tmp_path / "a.so", range(start - 4, start + 3 * size, 4))
    assert found == [".plt"] + [f"{name}@plt" for name in "abc" for _ in range(size // 4)]


def test_a_caller_is_looked_up_before_its_return_address(perfdig, tmp_path):
    source = PRELUDE + """
KEEP void busy(void) { start_sampling(); while (sum >= 0) sum++; }
INLINE void after(void) { sum = 7; }
int main(void) { busy(); after(); return 0; }"""  # fmt: skip
    unwound = record(build(tmp_path, source, "gcc -O1 -g"))
    busy, main = last_stack(perfdig, unwound)[:2]
    recording = made_here(Recording(Event(fields="ip tid time period callchain")))
    recording.records = unwound.records[:-40]
    recording.sample(ip=busy.address, callchain=[CONTEXT_USER, busy.address, main.address + 1])
    assert names(last_stack(perfdig, recording)) == ["busy", "main"]


class Foreign:
    """_start calls main, main calls busy, and busy calls leaf, which has no frame."""

    def __init__(self, machine, arch, stack_pointer, link, frame, bias=0, big_endian=False):
        self.arch = arch
        self.elf = Elf(machine, big_endian, return_column=link)
        self.elf.symbol("_start", 0, rule=cfa(stack_pointer, bias) + undefined(link))
        self.elf.symbol("main", 0x100, rule=frame).symbol("busy", 0x200, rule=frame)
        self.elf.symbol("leaf", 0x300, rule=cfa(stack_pointer, bias))
        self.start, self.main, self.busy, self.leaf = (
            self.elf.address(at + 8) for at in range(0, 0x400, 0x100)
        )

    def names(self, perfdig, registers: dict, words=None, chain=(), ip=0) -> list[str]:
        event = Event(fields="ip tid time callchain regs_user" + " stack" * bool(words))
        event.regs_user, event.stack_size = sum(1 << bit for bit in registers), 1024
        event.flags += " exclude_callchain_user" * bool(words)
        recording = made_here(Recording(event, big_endian=self.elf.big_endian, arch=self.arch))
        recording.mmap(self.elf.save(perfdig.folder / "a"), self.elf.base, 0x10000)
        recording.mmap("[heap]", HEAP, 0x1000, prot=3)
        recording.sample(
            ip=ip or chain[0],
            callchain=chain and [CONTEXT_USER, *chain],
            regs_user=[registers[bit] for bit in sorted(registers)],
            stack=words and recording.words([words.get(at, 0) for at in range(0, 1024, 8)]),
        )
        return names(last_stack(perfdig, recording))


HEAP, STACK = 0x70000000, 0x7FFF0000
WHOLE = ["leaf", "busy", "main", "_start"]


def arm64() -> Foreign:
    return Foreign(AARCH64, "aarch64", 31, 30, cfa(31, 32) + saved(29, -32) + saved(30, -24))


def powerpc() -> Foreign:
    return Foreign(PPC64, "ppc64le", 1, 65, cfa(1, 32) + saved(65, 16))


def test_s390_unwinds_from_a_big_endian_dump(perfdig):
    code = Foreign(S390, "s390x", 15, 14, cfa(15, 320) + saved(14, -48), 160, big_endian=True)
    registers = {14: code.busy, 15: STACK, 33: code.leaf}
    assert code.names(perfdig, registers, {272: code.main, 432: code.start}, ip=code.leaf) == WHOLE


def test_powerpc_unwinds(perfdig):
    code = powerpc()
    registers = {1: STACK, 32: code.leaf, 36: code.busy}
    assert code.names(perfdig, registers, {48: code.main, 80: code.start}, ip=code.leaf) == WHOLE


def test_riscv_unwinds(perfdig):
    code = Foreign(RISCV, "riscv64", 2, 1, cfa(2, 32) + saved(1, -8))
    registers = {0: code.leaf, 1: code.busy, 2: STACK}
    assert code.names(perfdig, registers, {24: code.main, 56: code.start}, ip=code.leaf) == WHOLE


def test_arm64_unwinds_past_signed_return_addresses(perfdig):
    negate_ra_state = b"\x2d"
    frame = negate_ra_state + cfa(31, 32) + saved(29, -32) + saved(30, -24)
    code = Foreign(AARCH64, "aarch64", 31, 30, frame)
    registers = {30: code.busy, 31: STACK, 32: code.leaf}
    words = {8: code.main | 0x2A << 48, 40: code.start}
    assert code.names(perfdig, registers, words, ip=code.leaf) == WHOLE


def test_powerpc_chains_lose_a_stale_link_register(perfdig):
    code = powerpc()
    callers = [code.busy, code.main, code.start]
    assert code.names(perfdig, {1: STACK}, chain=[code.leaf, *callers]) == WHOLE
    assert code.names(perfdig, {1: STACK}, chain=[code.busy + 8, *callers]) == WHOLE[1:]


@pytest.mark.parametrize("link", [0, HEAP + 8])
def test_arm64_chains_gain_no_caller_from_an_unset_link_register(perfdig, link):
    code = arm64()
    assert code.names(perfdig, {30: link}, chain=[code.leaf]) == ["leaf"]


def test_arm64_chains_regain_the_caller_of_a_leaf(perfdig):
    code = arm64()
    callers = [code.main, code.start]
    assert code.names(perfdig, {30: code.busy}, chain=[code.leaf, *callers]) == WHOLE
    assert code.names(perfdig, {30: code.busy}, chain=[code.busy + 8, *callers]) == WHOLE[1:]


@pytest.mark.parametrize("machine", [X86_64, 0])
def test_jit_code_unwinds_by_its_own_rules_or_by_frame_pointers(perfdig, tmp_path, machine):
    dump = (
        Jitdump(machine=machine).unwinding(cfa(7, 24) + saved(16, -8)).load(0, "described", 0x1000)
    )
    (tmp_path / "jit-10.dump").write_bytes(
        dump.load(0, "chained", 0x2000).load(0, "top", 0x3000).data
    )
    flags = "sample_id_all exclude_callchain_user use_clockid"
    event = Event(fields="ip tid time callchain regs_user stack", flags=flags, clockid=1)
    event.regs_user, event.stack_size = 0x1C0, 64
    recording = Recording(event)
    recording.mmap(tmp_path / "jit-10.dump", 0x100000, 0x1000)
    stack = recording.words([0, 0, 0x2008, 0, 0, 0x3008])
    recording.sample(ip=0x1008, time=1, regs_user=[STACK + 32, STACK, 0x1008], stack=stack)
    assert names(last_stack(perfdig, recording)) == ["described", "chained", "top"]


@pytest.mark.parametrize("costly", [saved(10**8, -8), b"\x0a" * 100])
def test_rules_that_would_exhaust_memory_are_not_used(perfdig, costly):
    code = Foreign(AARCH64, "aarch64", 31, 30, cfa(31, 0) + costly)
    registers = {30: code.busy, 31: STACK, 32: code.leaf}
    assert code.names(perfdig, registers, {0: 1}, ip=code.leaf) == ["leaf"]


def test_rules_that_make_no_progress_end_the_walk(perfdig):
    code = Foreign(AARCH64, "aarch64", 31, 30, cfa(31, 0))
    registers = {30: code.busy, 31: STACK, 32: code.leaf}
    assert code.names(perfdig, registers, {0: 1}, ip=code.leaf) == WHOLE[:2]


@pytest.mark.parametrize("stray", [0x1234, HEAP + 8])
def test_a_word_that_points_at_no_code_is_no_caller(perfdig, stray):
    code = arm64()
    registers = {30: code.busy, 31: STACK, 32: code.leaf}
    assert code.names(perfdig, registers, {8: stray}, ip=code.leaf) == WHOLE[:2]
    assert "100% of samples have stacks that are cut where the unwind" in perfdig("script").err
