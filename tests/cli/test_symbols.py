"""Where names come from, and that they never come from the wrong file."""

import gzip
import lzma
import os
import re
import subprocess
import time
from pathlib import Path

import pytest
from binaries import (
    AARCH64,
    ALLOC,
    ARM,
    CODE,
    LOCAL,
    NOTYPE,
    PPC64,
    TEXT_OFFSET,
    Elf,
    Jitdump,
)
from perfdata import (
    CONTEXT_KERNEL,
    FORK,
    KERNEL,
    MMAP,
    OSRELEASE,
    USER,
    Event,
    Recording,
    c_string,
    zstd_compress,
)
from programs import build_id_of, made_here, run

ID, OTHER_ID = bytes(range(1, 21)), bytes(range(2, 22))
ID_PATH = f".build-id/{ID.hex()[:2]}/{ID.hex()[2:]}"
START, KERNEL_START, MODULE_START = 0x7F0000000000, 0xFFFFFFFF9A000000, 0xFFFFFFFFC0100000
KALLSYMS = f"""ffffffff81000000 T _text
ffffffff81000100 T schedule
ffffffff81000200 T _etext
ffffffff83000000 T start_kernel
{MODULE_START:x} t tagged\t[snd_pcm]
"""


def named(perfdig, recording, *options) -> list[str]:
    result = perfdig("script", "-F", "ip,sym", *options, on=recording)
    return [line.split(" ", 1)[1] for line in result.lines]


def sampled_in(path, *places, arch="x86_64", **identity) -> Recording:
    recording = made_here(Recording(arch=arch))
    recording.mmap(path, START, 0x10000, **identity)
    for at in places or [4]:
        recording.sample(ip=START + TEXT_OFFSET + at)
    return recording


def inode_of(path: Path) -> tuple[int, int, int]:
    status = path.stat()
    return os.major(status.st_dev), os.minor(status.st_dev), status.st_ino


def write(path: Path, content: str | bytes) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def test_only_mangled_names_are_demangled(perfdig, tmp_path):
    binary = Elf().symbol("f", 0).symbol("_Z2ovd", 0x100).save(tmp_path / "a")
    recording = sampled_in(binary, 4, 0x104, 0x204)
    assert named(perfdig, recording) == ["f", "ov(double)", "[unknown]"]
    assert named(perfdig, recording, "--no-demangle")[1] == "_Z2ovd"


def test_a_rebuilt_binary_is_not_used_and_is_reported(perfdig, tmp_path):
    binary = Elf(build_id=OTHER_ID).symbol("rebuilt", 0).save(tmp_path / "a")
    result = perfdig("script", on=sampled_in(binary, build_id=ID))
    assert "rebuilt+" not in result.out and "[unknown]" in result.out
    assert f"{binary} (100%) has changed" in result.err
    assert named(perfdig, sampled_in(binary, build_id=OTHER_ID)) == ["rebuilt"]


def test_the_generation_that_perf_inject_makes_up_is_ignored(perfdig, tmp_path):
    binary = Elf().symbol("f", 0).save(tmp_path / "jitted-10-1.so")
    recording = sampled_in(binary, inode=inode_of(binary))
    unknown, made_up = (recording.words([binary.stat().st_ino, number]) for number in (0, 1))
    assert unknown in recording.records[0]
    recording.records[0] = recording.records[0].replace(unknown, made_up)
    assert named(perfdig, recording) == ["f"]


def test_a_missing_binary_is_reported_with_its_share(perfdig, tmp_path):
    recording = sampled_in(Elf().symbol("f", 0).save(tmp_path / "a"), 1, 2, 3)
    recording.mmap("/gone", 0x1000, 0x1000, build_id=ID)
    recording.sample(ip=0x1004)
    assert "/gone (25%) is missing" in perfdig("script", on=recording).err


def test_without_a_build_id_the_inode_and_date_decide(perfdig, tmp_path):
    binary = Elf().symbol("f", 0).save(tmp_path / "a")
    major, minor, number = inode_of(binary)
    assert named(perfdig, sampled_in(binary, inode=(major, minor, number))) == ["f"]
    assert named(perfdig, sampled_in(binary, inode=(major, minor, number + 1))) == ["[unknown]"]
    os.utime(binary, (time.time() + 60,) * 2)
    assert named(perfdig, sampled_in(binary, inode=(major, minor, number))) == ["[unknown]"]


def test_one_file_under_two_identities_is_trusted_only_under_the_right_one(perfdig, tmp_path):
    binary = Elf(build_id=ID).symbol("f", 0).save(tmp_path / "a")
    recording = sampled_in(binary, inode=inode_of(binary))
    for build_id in ID, OTHER_ID:
        recording.mmap(binary, START, 0x10000, build_id=build_id)
        recording.sample(ip=START + TEXT_OFFSET)
    assert named(perfdig, recording) == ["f", "f", "[unknown]"]


def test_a_listed_id_does_not_vouch_for_a_file_replaced_while_recording(perfdig, tmp_path):
    (tmp_path / "perf.data").touch()
    if run(tmp_path, "stat", "-c%W", "perf.data").strip() == "0":
        pytest.skip("the file system keeps no creation times")
    path = Elf(build_id=ID).symbol("second", 0).save(tmp_path / "a")
    major, minor, inode = inode_of(path)
    recording = sampled_in(path, inode=(major, minor, inode + 1))
    recording.mmap(path, START, 0x10000, inode=(major, minor, inode))
    recording.sample(ip=START + TEXT_OFFSET)
    recording.add_build_id(str(path), ID)
    assert named(perfdig, recording) == ["[unknown]", "second"]
    assert "has changed" in perfdig("script").err


@pytest.mark.parametrize(("new_id", "is_later"), [(ID, True), (OTHER_ID, False)])
def test_a_rebuilt_file_that_did_not_give_the_id_spoils_nothing(
    perfdig, tmp_path, new_id, is_later
):
    (tmp_path / "perf.data").touch()
    Elf(build_id=ID).symbol("first", 0).save(tmp_path / ".debug" / ID_PATH / "elf")
    path = (
        Elf(build_id=new_id).symbol("first" if new_id == ID else "second", 0).save(tmp_path / "a")
    )
    major, minor, inode = inode_of(path)
    recording = sampled_in(path, inode=(major, minor, inode + 1))
    recording.add_build_id(str(path), ID)
    saved, changed = perfdig.save(recording), path.stat().st_ctime_ns
    os.utime(saved, ns=(changed, changed - 1 if is_later else changed + 1))
    assert perfdig("script", "-F", "ip,sym").lines[0].split()[1] == "first"


def test_another_machines_path_proves_nothing(perfdig, tmp_path):
    recording = Recording()
    recording.mmap(Elf().symbol("f", 0).save(tmp_path / "a"), START, 0x10000)
    recording.sample(ip=START + TEXT_OFFSET)
    assert named(perfdig, recording) == ["[unknown]"]
    assert named(perfdig, recording, "--symfs", "/") == ["f"]


@pytest.mark.parametrize(
    "place, options",
    [
        ("root/opt/a", "--symfs root"),
        ("root/a", "--symfs root,flat"),
        (f"root/usr/lib/debug/{ID_PATH}.debug", "--symfs root"),
        ("root/usr/lib/debug/opt/a.debug", "--symfs root"),
        (f".debug/{ID_PATH}/elf", ""),
        (f"cache/{ID_PATH}/debug", "--buildid-dir cache"),
        (f"two/{ID_PATH}.debug", "--debug-dir . --debug-dir two"),
        (f"two/{ID.hex()}/debuginfo", "--debug-dir two"),
        ("two/a", "--debug-dir two"),
    ],
)
def test_copies_are_found_and_checked(perfdig, tmp_path, place, options):
    for build_id, name in (ID, "f"), (OTHER_ID, "[unknown]"):
        Elf(build_id=build_id).symbol("f", 0).save(tmp_path / place)
        assert named(perfdig, sampled_in("/opt/a", build_id=ID), *options.split()) == [name]


@pytest.mark.parametrize("option", ["--symfs", "--debug-dir", "--kallsyms", "-k"])
def test_a_mistyped_path_is_an_error(perfdig, option):
    assert "typo" in perfdig("script", option, "typo", on=sampled_in("/a"), status=1).err


def test_a_fifo_is_never_opened(perfdig, tmp_path):
    os.mkfifo(tmp_path / "a")
    assert named(perfdig, sampled_in(tmp_path / "a")) == ["[unknown]"]


def test_mini_debug_info(perfdig, tmp_path):
    packed = lzma.compress(Elf().symbol("hidden", 0).image(), preset=0)
    binary = Elf(sections=[(".gnu_debugdata", 0, packed)]).save(tmp_path / "a")
    assert named(perfdig, sampled_in(binary)) == ["hidden"]


def test_architectures_fix_their_symbols(perfdig, tmp_path):
    thumb = Elf(ARM).symbol("before", 0).symbol("thumb", 0x101)
    marked = Elf(AARCH64).symbol("marked", 0).symbol("$x", 0x10, 0, NOTYPE, LOCAL)
    described = Elf(PPC64, big_endian=True).symbol("described", 0, section=2)
    described.sections = [(".opd", ALLOC, described.pack("Q", described.address(0x200)))]
    for elf, at, name in (thumb, 0x100, "thumb"), (marked, 20, "marked"), (described, 0x200, ""):
        assert named(perfdig, sampled_in(elf.save(tmp_path / "a"), at)) == [name or "described"]


def kernel_recording(address=KERNEL_START + 0x110, **identity) -> Recording:
    recording = Recording()
    recording.kernel_mmap(KERNEL_START, 0x1000000, **identity)
    recording.sample(ip=address, misc=KERNEL)
    return recording


def running_kernel() -> tuple[int, bytes]:
    """Its address and its notes."""
    try:
        symbols, notes = Path("/proc/kallsyms").read_text(), Path("/sys/kernel/notes").read_bytes()
    except OSError:
        symbols, notes = "", b""
    text = re.search(r"^(0*[1-9a-f]\w+) T _text$", symbols, re.MULTILINE)
    if not text or os.environ.get("RUN"):
        pytest.skip("the running kernel is hidden")
    return int(text[1], 16), notes


def test_kallsyms_from_another_boot_is_relocated(perfdig, tmp_path):
    given = write(tmp_path / "kallsyms", KALLSYMS)
    assert named(perfdig, kernel_recording(), "--kallsyms", given) == ["schedule"]
    write(tmp_path / ".debug" / ID_PATH / "kallsyms", KALLSYMS)
    assert named(perfdig, kernel_recording(build_id=ID)) == ["schedule"]


def test_the_kernel_reaches_as_far_as_its_symbols(perfdig, tmp_path):
    recording = kernel_recording(KERNEL_START + 0x2000010)
    recording.sample(ip=KERNEL_START + 0x2010000, misc=KERNEL)
    options = "-F", "ip,sym,dso,dsoff", "--kallsyms", write(tmp_path / "kallsyms", KALLSYMS)
    found = [line.split(" ", 1)[1] for line in perfdig("script", *options, on=recording).lines]
    assert found == ["start_kernel ([kernel.kallsyms])", "[unknown] ([unknown])"]


def test_vmlinux_is_relocated_and_checked(perfdig, tmp_path):
    vmlinux = Elf(base=0xFFFFFFFF81000000, build_id=ID).symbol("_text", 0).symbol("idle", 0x100)
    vmlinux.save(tmp_path / "vmlinux")
    assert named(perfdig, kernel_recording(build_id=ID), "-k", "vmlinux") == ["idle"]
    assert named(perfdig, kernel_recording(build_id=OTHER_ID), "-k", "vmlinux") == ["[unknown]"]


@pytest.mark.parametrize("identity", [{}, {"build_id": ID}])
def test_another_kernel_does_not_get_the_running_ones_names(perfdig, identity):
    recording = made_here(kernel_recording(**identity))
    if not identity:
        recording.features[OSRELEASE] = recording.string("2.6.0-other")
    result = perfdig("script", on=recording)
    assert "[unknown]" in result.out and "--kallsyms" in result.err


def test_a_recording_without_an_id_gets_the_running_kernels(perfdig, tmp_path):
    start, notes = running_kernel()
    digits = re.search(rb"GNU\0(.{20})", notes, re.DOTALL)[1].hex()
    write(tmp_path / ".debug/.build-id" / digits[:2] / digits[2:] / "kallsyms", KALLSYMS)
    for slide, name in (0, "schedule"), (1 << 21, "[unknown]"):
        recording = made_here(Recording())
        recording.kernel_mmap(start + slide, 0x1000000)
        recording.sample(ip=start + slide + 0x110, misc=KERNEL)
        assert named(perfdig, recording) == [name]


def test_symfs_hints_at_kallsyms(perfdig):
    result = perfdig("script", "--symfs", ".", on=made_here(kernel_recording()))
    assert "[unknown]" in result.out and "--symfs" in result.err and "--kallsyms" in result.err


def test_hidden_addresses_name_nothing(perfdig, tmp_path):
    write(tmp_path / "kallsyms", "0000000000000000 T _text\n0000000000000000 T schedule\n")
    result = perfdig("script", "--kallsyms", "kallsyms", on=kernel_recording())
    assert "[unknown]" in result.out and "kptr_restrict" in result.err


def module_recording(path, start=MODULE_START, at=4, **identity) -> Recording:
    recording = Recording()
    recording.kernel_mmap(KERNEL_START, 0x1000000)
    recording.mmap(path, start, 0x4000, pid=-1, misc=KERNEL, **identity)
    recording.sample(ip=start + at, misc=KERNEL)
    return recording


def test_module_tags_count_only_at_the_recorded_address(perfdig, tmp_path):
    options = "--kallsyms", write(tmp_path / "kallsyms", KALLSYMS)
    path = "/lib/modules/0/snd-pcm.ko.xz"
    assert named(perfdig, module_recording(path), *options) == ["tagged"]
    assert named(perfdig, module_recording(path, MODULE_START + 0x1000), *options) == ["[unknown]"]


@pytest.mark.parametrize("pack", [bytes, gzip.compress, lzma.compress, zstd_compress])
def test_a_module_is_laid_out_as_the_kernel_does(perfdig, tmp_path, pack):
    module = Elf(is_module=True, build_id=ID).symbol("hot", 0)
    module.sections = [(name, CODE, bytes(0x100)) for name in (".init.text", ".text.unlikely")]
    module.symbol("init", 0, section=2).symbol("cold", 0, section=3)
    path = write(tmp_path / "m.ko", pack(module.image()))
    for at, name in (4, "hot"), (0x1004, "cold"):
        assert named(perfdig, module_recording(path, at=at, build_id=ID)) == [name]


@pytest.mark.parametrize("flags", ["-gdwarf-4", "-gdwarf-5 -gz"])
def test_a_module_has_inline_frames_and_lines(perfdig, tmp_path, flags):
    source = """volatile int sum;
__attribute__((section(".init.text"))) void init(void) { sum = 1; }
static inline void inner(void) { for (;;) sum++; }
void outer(void) { inner(); }"""
    write(tmp_path / "m.c", source)
    run(tmp_path, "gcc", "-O2", "-c", *flags.split(), "m.c")
    run(tmp_path, "ld", "-r", "--build-id", "m.o", "-o", "m.ko")
    recording = Recording(Event(fields="ip tid time callchain"))
    path = tmp_path / "m.ko"
    recording.mmap(path, MODULE_START, 0x1000, pid=-1, misc=KERNEL, build_id=build_id_of(path))
    recording.sample(ip=MODULE_START + 8, misc=KERNEL, callchain=[CONTEXT_KERNEL, MODULE_START + 8])
    lines = perfdig("script", "-F", "ip,sym,srcline", on=recording).lines
    place = f"{MODULE_START + 8:x}"
    assert lines == [f"{place} inner", "m.c:3 (inlined)", f"{place} outer", "m.c:4"]


def test_a_neighbours_kcore_folder_is_not_used(perfdig, tmp_path):
    write(tmp_path / "kcore_dir/kallsyms", KALLSYMS)
    assert named(perfdig, kernel_recording(build_id=ID)) == ["[unknown]"]
    write(tmp_path / "kcore_dir/kallsyms", KALLSYMS.replace("ffffffff81", "ffffffff9a"))
    assert named(perfdig, kernel_recording(build_id=ID)) == ["schedule"]


def test_the_last_entry_of_a_perf_map_wins(perfdig, tmp_path):
    entries = "1000 100 old\r\n1000 80 new one\r\n0x1040 0x10 newest\r\n"
    write(tmp_path / "tmp/perf-10.map", entries)
    recording = Recording()
    recording.mmap("//anon", 0x1000, 0x1000)
    for address in 0x1000, 0x1040, 0x1050, 0x1080, 0x1100:
        recording.sample(ip=address)
    found = named(perfdig, recording, "--symfs", ".")
    assert found == ["new one", "newest", "new one", "old", "[unknown]"]


@pytest.mark.parametrize("order", "<>")
def test_a_jitdump_is_read_in_place_and_by_time(perfdig, tmp_path, order):
    dump = Jitdump(order).lines(0x1000, [(0, b"a.js", 3), (8, b"\xff", 4)])
    dump.load(10, "first", 0x1000, index=1).load(20, "second", 0x1000, index=2)
    dump.move(30, 0x1000, 0x1800, index=2).load(40, "cut short", 0x1000)
    path = write(tmp_path / "jit-10.dump", dump.data[:-8])
    recording = Recording(Event(flags="sample_id_all use_clockid", clockid=1))
    recording.mmap(path, START, 0x1000, time=1)
    recording.mmap("//anon", 0x1000, 0x1000, time=2)
    for when, address in (5, 0x1008), (15, 0x1008), (25, 0x1008), (26, 0x1808), (45, 0x1808):
        recording.sample(ip=address, time=when)
    assert named(perfdig, recording) == ["[unknown]", "first", "second", "[unknown]", "second"]
    assert "a.js:4" in perfdig("script", "-F", "ip,sym,srcline").lines
    assert sorted(os.listdir(tmp_path)) == ["jit-10.dump", "perf.data"]


def test_threads_share_their_mappings_after_the_leader_has_exited(perfdig, tmp_path):
    library = Elf().symbol("loaded", 0).save(tmp_path / "a")
    recording = made_here(Recording())
    recording.fork(10, 10, tid=11)
    recording.exit(10)
    recording.side(FORK, recording.pack("iiiiQ", 10, 10, 12, 11, 0), tid=12)
    mapped = recording.pack("iiQQQ", 10, 12, START, 0x10000, 0) + c_string(str(library))
    recording.side(MMAP, mapped, USER, tid=12)
    recording.sample(ip=START + TEXT_OFFSET, tid=11)
    assert named(perfdig, recording) == ["loaded"]


@pytest.fixture
def contained(tmp_path):
    """The pid of a process that is number 1 in its container, and has a /tmp of its own."""
    script = "mount -t tmpfs none /tmp && echo ready && exec cat"
    command = ["unshare", "--map-root-user", "--mount", "--pid", "--fork", "sh", "-c", script]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as outer:
        if not outer.stdout.readline():
            pytest.skip("needs user namespaces")
        yield int(run(tmp_path, "pgrep", "-P", outer.pid))


@pytest.mark.native
def test_a_running_containers_files_are_found(perfdig, contained):
    inside = Path(f"/proc/{contained}/root/tmp")
    Elf(build_id=ID).symbol("compiled", 0).save(inside / "contained")
    write(inside / "perf-1.map", "1000 100 mapped\n")
    write(inside / "jit-1.dump", Jitdump().load(0, "dumped", 0x2000).data)
    recording = made_here(Recording())
    recording.mmap("/tmp/contained", START, 0x10000, pid=contained, build_id=ID)
    recording.mmap("/tmp/jit-1.dump", 0x8000, 0x1000, pid=contained)
    recording.mmap("//anon", 0x1000, 0x2000, pid=contained)
    for address in START + TEXT_OFFSET, 0x1000, 0x2000:
        recording.sample(ip=address, pid=contained)
    assert named(perfdig, recording) == ["compiled", "mapped", "dumped"]
    os.utime(perfdig.folder / "perf.data", (time.time() - 60,) * 2)  # The pid was another's.
    assert named(perfdig, None) == ["[unknown]"] * 3
