"""inject's stages: filters, build ids, scheduler samples, weights, JIT code and stack dumps."""

import random
import struct

import perfdata as p
import programs
import pytest
from binaries import Jitdump
from perfdata import Event, Recording, records_of
from rewritten import features_of, samples_of, text
from tracing import Tracepoint, add_formats

SHOWN = "-F", "comm,pid,tid,cpu,time,period,event,ip,sym,dso,dsoff"
SWITCH = Tracepoint(
    "sched:sched_switch", 301,
    (("pid_t", "prev_pid", "i"), ("int", "prev_state", "i"), ("pid_t", "next_pid", "i")),
    '"%d to %d", REC->prev_pid, REC->next_pid',
)  # fmt: skip
SLEEP = Tracepoint("sched:sched_stat_sleep", 302, (("pid_t", "pid", "i"),), '"%d", REC->pid')
GONE = Tracepoint("sched:sched_process_exit", 303, (("pid_t", "pid", "i"),), '"%d", REC->pid')
ALLOC = Tracepoint("kmem:kmalloc", 304, (("s64", "bytes_req", "q"),), '"%lld", REC->bytes_req')
SPIN = """
void start_sampling(void);
volatile long sink;
__attribute__((noinline)) void leaf(void) { for (;;) sink++; }
__attribute__((noinline)) void middle(void) { leaf(); sink++; }
int main(void) { start_sampling(); middle(); return sink; }
"""


def busy_machine(seed: int) -> Recording:
    """Processes that fork, start threads, exec, map over their mappings and exit at random."""
    chance = random.Random(seed)
    fields = "identifier ip tid time cpu period callchain"
    recording = Recording(Event("one", fields), Event("two", fields, config=2))
    recording.kernel_mmap(0xFFFF0000, 0x1000)
    tasks = [(10, 10)]
    for step in range(1, 600):
        time, (pid, tid) = 10**6 * step, chance.choice(tasks)
        where = {"pid": pid, "tid": tid, "time": time}
        action, unused = chance.randrange(12), chance.randrange(11, 30)
        if action == 0 and all(unused not in task for task in tasks):
            tasks.append((chance.choice([pid, unused]), unused))
            body = recording.pack("iiiiQ", tasks[-1][0], pid, unused, tid, time)
            recording.side(p.FORK, body, **where)
        elif action == 1:
            recording.comm(f"name{chance.randrange(3)}", is_exec=step % 2, **where)
        elif action == 2 and tid != 10:
            recording.exit(pid, tid, time)
            tasks.remove((pid, tid))
        elif action in (3, 4):
            start, size = chance.randrange(1, 9) << 12, chance.randrange(1, 5) << 12
            recording.mmap(f"/no/lib{step}", start, size, step << 12, pid=pid, time=time)
        else:
            chain = [p.CONTEXT_KERNEL, 0xFFFF0010, p.CONTEXT_USER]
            chain += [chance.randrange(1, 24) << 11 for _ in range(3)]
            event = chance.choice(recording.events)
            recording.sample(event, ip=chain[3], cpu=step % 3, callchain=chain, **where)
        if step % 50 == 0:
            recording.round()
    return recording


@pytest.mark.parametrize("seed", range(4))
def test_a_filter_keeps_what_script_shows_with_it(perfdig, seed):
    perfdig.save(busy_machine(seed))
    filters = "--pid 10", "--tid 15-25", "-c name1", "-C 1", "-e two", "--time 0.2,0.3", "-B"
    for option in map(str.split, filters):
        result = perfdig("inject", "-o", "out", *option)
        expected = text(perfdig, "perf.data", *SHOWN, *option * (option != ["-B"]))
        assert text(perfdig, "out", *SHOWN) == expected != ""
        assert f" in, {expected.count(chr(10) * 2)} out" in result.err


@pytest.mark.parametrize("option", [("--pid", 11), ("--comms", "wanted")])
@pytest.mark.parametrize("output", ["-", "out"])
def test_a_filter_leaves_nothing_of_other_processes(perfdig, option, output):
    event = Event(fields="ip tid time callchain regs_user stack cgroup", regs_user=1, stack_size=8)
    recording = Recording(event)
    add_formats(recording, SWITCH)
    names = b"10 secret-task\n"
    table = recording.words([len(names)]) + names
    recording.features[p.TRACING_DATA] = recording.features[p.TRACING_DATA][:-8] + table
    recording.features[p.CMDLINE] = recording.pack("I", 1) + recording.string("secret-command")
    recording.add_build_id("/secret-parent", b"secret-id".ljust(20, b"."))
    recording.add_build_id("/wanted", b"wanted-id".ljust(20, b"."))
    for number, path in (1, "/secret-cgroup"), (2, "/wanted-cgroup"):
        recording.side(p.CGROUP, recording.words([number]) + p.c_string(path), time=1)
    recording.comm("secret-parent", time=1)
    recording.mmap("/secret-parent", 0x1000, 0x1000, time=2)
    recording.sample(ip=0x1000, time=3, regs_user=[1], stack=b"secret!!", cgroup=1)
    recording.fork(11, 10, time=4)
    recording.comm("wanted", pid=11, is_exec=True, time=5)
    recording.mmap("/wanted", 0x5000, 0x1000, pid=11, time=6)
    recording.mmap("/for-unwinding", 0x7000, 0x1000, pid=11, time=6)
    recording.sample(ip=0x5000, pid=11, time=7, regs_user=[1], stack=b"its dump", cgroup=2)
    recording.comm("secret-successor", pid=11, is_exec=True, time=8)
    recording.mmap("/secret-successor", 0x5000, 0x1000, pid=11, time=9)
    result = perfdig("inject", "-o", output, *option, on=recording)
    out = result.data or (perfdig.folder / output).read_bytes()
    assert b"secret" not in out
    assert all(kept in out for kept in (b"wanted-id", b"/wanted-cgroup", b"/for-unwinding"))
    assert result.err.endswith("2 samples in, 1 out, 1 dropped: 1 outside the filter\n")


def test_a_cut_file_knows_its_new_span(perfdig):
    perfdig("inject", "-o", "out", "--time", "0.1,0.2", on=busy_machine(0))
    out = (perfdig.folder / "out").read_bytes()
    times = [struct.unpack_from("<Q", sample, 32)[0] for sample in samples_of(out)]
    assert struct.unpack("<QQ", features_of(out)[p.SAMPLE_TIME]) == (times[0], times[-1])


@pytest.mark.parametrize("option", [("--time", "3,"), ("-e", "member"), ("-C", "1")])
def test_the_periods_of_a_group_survive_a_filter(perfdig, option):
    fields = "identifier ip tid time cpu period read"
    events = Event("leader", fields, read_format=12), Event("member", fields, read_format=12)
    recording = Recording(*events)
    for step in range(1, 8):
        counters = [2, step * step, 100, 5 * (step % 5), 101]  # the second starts again
        recording.sample(time=step * 10**9, cpu=step % 2, read=counters)
    perfdig("inject", "-o", "out", *option, on=recording)
    assert text(perfdig, "out", *SHOWN) == text(perfdig, "perf.data", *SHOWN, *option) != ""


def test_a_deferred_chain_follows_its_sample(perfdig):
    event = Event(fields="ip tid time callchain", flags="sample_id_all defer_callchain")
    recording = Recording(event)
    for pid in 10, 11:
        recording.mmap(f"/lib{pid}", 0x1000, 0x1000, pid=pid, time=pid)
        recording.sample(pid=pid, time=10 * pid, callchain=[p.CONTEXT_USER_DEFERRED, pid])
        rest = recording.words([pid, 1, 0x1234])
        recording.side(p.CALLCHAIN_DEFERRED, rest, pid=pid, time=10 * pid + 1)

    def chains(*options) -> int:
        out = perfdig("inject", *options, on=recording).data
        return sum(kind == p.CALLCHAIN_DEFERRED for kind, _ in records_of(out))

    assert (chains(), chains("--pid", 11), chains("--drop", "callchain")) == (2, 1, 0)
    perfdig("inject", "--pid", 11, "-o", "out")
    assert "1234 [unknown] (/lib11)" in text(perfdig, "out")


def test_aux_data_cannot_be_filtered(perfdig):
    recording = Recording()
    recording.add(70, bytes(8))
    assert "AUX" in perfdig("inject", "--pid", 1, "-o", "out", on=recording, status=1).err


@pytest.fixture
def libraries(perfdig) -> Recording:
    """The sample is in `own`, and its caller in `caller`. Nothing is in `idle`."""
    recording = programs.made_here(Recording(Event(fields="ip tid time callchain")))
    (perfdig.folder / "empty.c").write_text("")
    for number, name in enumerate(["own", "caller", "idle"], 1):
        flags = "-shared", "-nostdlib", f"-Wl,--build-id=0x{f'{number:02}' * 20}"
        programs.run(perfdig.folder, "gcc", *flags, "empty.c", "-o", name)
        recording.mmap(perfdig.folder / name, number << 12, 0x1000, time=number)
    recording.sample(ip=0x1008, time=9, callchain=[p.CONTEXT_USER, 0x1008, 0x2008])
    return recording


def listed(perfdig, *options, **more) -> list[str]:
    perfdig("inject", "-o", "out", *options, **more)
    lines = perfdig("buildid-list", "-i", "out").lines
    return sorted(line[:2] + line.rpartition("/")[2] for line in lines)


def test_build_ids_are_listed_for_hits_or_for_all(perfdig, libraries):
    assert listed(perfdig, "-b", on=libraries) == ["01own", "02caller"]
    assert listed(perfdig, "--buildid-all") == ["01own", "02caller", "03idle"]
    known = f"{'ab' * 20} {perfdig.folder}/own"
    assert listed(perfdig, "-b", "--known-build-ids", known) == ["02caller", "abown"]
    libraries.compress()
    assert listed(perfdig, "-b", stdin=libraries.pipe()) == ["01own", "02caller"]


def test_a_missing_file_gets_no_id_but_a_warning(perfdig, libraries):
    (perfdig.folder / "own").unlink()
    assert listed(perfdig, "-b", on=libraries) == ["02caller"]
    assert "/own" in perfdig("inject", "-b").err


@pytest.mark.parametrize(("option", "ids"), [("-B", [1, 2]), ("--mmap2-buildid-all", [1, 2, 3])])
def test_build_ids_go_into_the_mappings(perfdig, libraries, option, ids):
    out = perfdig("inject", option, on=libraries).data
    mappings = [data for kind, data in records_of(out) if kind == p.MMAP2]
    assert [data[40:64] for data in mappings] == [b"\x14\0\0\0" + bytes([n]) * 20 for n in ids]
    assert all(data[5] & 0x40 for data in mappings)


def scheduler(*tracepoints, fields="identifier ip tid time raw", big_endian=False, **more):
    events = [tracepoint.event(fields, **more) for tracepoint in tracepoints]
    recording = Recording(*events, big_endian=big_endian)
    add_formats(recording, *tracepoints)
    return recording


def switch(recording, time, leaving, coming, state=1, **more) -> None:
    payload = SWITCH.payload(recording, leaving, state, coming)
    recording.sample(pid=leaving, time=time, raw=payload, **more)


def periods(perfdig, *options, **more) -> list[tuple[int, ...]]:
    """Each sample's tid, time in nanoseconds and period."""
    perfdig("inject", "-o", "out", *options, **more)
    lines = text(perfdig, "out", "-F", "tid,time,period", "--ns").replace("0.", "").splitlines()
    return [tuple(int(word.strip(":")) for word in line.split()) for line in lines]


@pytest.mark.parametrize("big_endian", [False, True])
def test_sched_stat_samples_become_their_tasks_switches(perfdig, big_endian):
    fields = "identifier ip tid time period raw"
    recording = scheduler(SWITCH, SLEEP, GONE, fields=fields, big_endian=big_endian)
    _, sleep, gone = recording.events
    recording.mmap("/no/program", 0x1000, 0x1000, time=1)
    switch(recording, 10, 10, 11, ip=0x1000)
    for time, event, pid in (50, sleep, 10), (60, sleep, 12), (70, gone, 10), (80, sleep, 10):
        recording.sample(event, pid=11, time=time, period=40, raw=SLEEP.payload(recording, pid))
    assert periods(perfdig, "-s", on=recording) == [(10, 50, 40)]
    assert "sched:sched_switch: 10 to 11" in text(perfdig, "out")
    assert "5 samples in, 1 out, 4 dropped" in perfdig("inject", "-s").err
    known = "--known-build-ids", f"{'ab' * 20} /no/program"
    assert periods(perfdig, "-b", "-s", *known) == [(10, 50, 40)]
    assert listed(perfdig, "-b", "-s", *known) == ["abprogram"]


def test_a_merged_switch_has_the_waits_period_and_not_its_counters(perfdig):
    recording = scheduler(
        SWITCH, SLEEP, fields="identifier tid time period read raw", read_format=4
    )
    switch(recording, 10, 10, 11, read=[1, 100])
    payload = SLEEP.payload(recording, 10)
    recording.sample(recording.events[1], time=50, period=40, read=[40, 101], raw=payload)
    assert periods(perfdig, "-s", on=recording) == [(10, 50, 40)]


def test_sched_stat_needs_its_events(perfdig):
    error = perfdig("inject", "-s", "-o", "out", on=scheduler(SWITCH), status=1).err
    assert "sched_stat_*" in error and "--off-cpu" in error
    assert not (perfdig.folder / "out").exists()


def test_off_cpu_time_comes_from_sched_switch_alone(perfdig):
    recording = scheduler(SWITCH)
    recording.comm("sleeper", time=1)
    recording.mmap("/no/program", 0x1000, 0x1000, time=1)
    for step in (100, 10, 11), (130, 11, 0), (200, 0, 11), (210, 11, 0), (500, 0, 10):
        switch(recording, *step, ip=0x1000)
        recording.round()
    switch(recording, 600, 10, 0, state=0x10, ip=0x1000)
    expected = [(10, 100, 400), (11, 130, 70), (0, 200, 0), (11, 210, 390), (0, 500, 0)]
    assert periods(perfdig, "--off-cpu", on=recording) == [*expected, (10, 600, 0)]
    assert periods(perfdig, "--off-cpu", "-i", "out") == [*expected, (10, 600, 0)]
    assert periods(perfdig, "--off-cpu", "--pid", 10) == [(10, 100, 400), (10, 600, 0)]
    assert text(perfdig, "out", "-F", "comm,ip,dso").count("sleeper") == 2


def test_off_cpu_time_comes_from_switch_records(perfdig):
    event = Event("cs", "ip tid time", config=3, flags="sample_id_all context_switch")
    recording = Recording(event)
    recording.mmap("/no/program", 0x1000, 0x1000, time=1)
    recording.sample(ip=0x1000, time=100)
    recording.sample(ip=0x1000, tid=11, time=110)
    recording.side(p.SWITCH, b"", 1 << 13, time=111)
    recording.side(p.SWITCH, b"", tid=11, time=150)
    recording.side(p.SWITCH, b"", time=400)
    assert periods(perfdig, "--off-cpu", on=recording) == [(10, 100, 300), (11, 110, 40)]
    # The longer wait goes out last, but is read first, and must find its mapping all the same.
    perfdig("inject", "--off-cpu", "--pid", 10, "-o", "out")
    assert text(perfdig, "out").count("/no/program") == 2


def test_off_cpu_time_is_not_guessed(perfdig):
    assert "sched_switch" in perfdig("inject", "--off-cpu", on=Recording(), status=1).err
    recording = scheduler(SWITCH)
    for time in 100, 200:
        switch(recording, time, 10, 0)
    error = perfdig("inject", "--off-cpu", "-o", "out", on=recording, status=1).err
    assert "--switch-events" in error and not (perfdig.folder / "out").exists()


@pytest.mark.parametrize(
    ("arch", "bit", "most", "saturated"),
    [("x86_64", "WEIGHT_STRUCT", 2**32 - 1, "2 values"), ("s390x", "WEIGHT,", 2**40, "1 value")],
)
def test_the_weight_comes_from_a_field(perfdig, arch, bit, most, saturated):
    recording = scheduler(ALLOC, big_endian=arch == "s390x")
    recording.features[p.ARCH] = recording.string(arch)
    for time, size in enumerate([96, 2**40, -1], 1):
        recording.sample(time=time, raw=ALLOC.payload(recording, size))
    result = perfdig("inject", "--weight-from", "bytes_req", "--drop", "raw", on=recording)
    assert saturated in result.err and bit in perfdig("evlist", "-v", stdin=result.data).out
    assert perfdig("script", "-F", "weight", stdin=result.data).lines == ["96", str(most), "0"]
    assert "'size'" in perfdig("inject", "--weight-from", "size", status=1).err


@pytest.mark.parametrize("option", [(), ("--pid", 10), ("-B",)])
def test_sampled_jit_code_becomes_elf_files(perfdig, option):
    dump = Jitdump("<").lines(0x1000, [(0, b"a.js", 3), (8, b"\xff", 400)])
    dump.load(10, "first", 0x1000, index=1).load(20, "second", 0x1000, index=2)
    dump.move(30, 0x1000, 0x1800, index=2).load(40, "unsampled", 0x1400, index=3)
    path = perfdig.save(bytes(dump.data), "jit-10.dump")
    recording = Recording(Event(flags="sample_id_all use_clockid", clockid=1))
    recording.mmap(path, 0x9000, 0x1000, time=1)
    for time, address in (15, 0x1008), (17, 0x1000), (25, 0x1008), (45, 0x1808):
        recording.mmap("//anon", 0x1000, 0x1000, time=time - 1)
        recording.sample(ip=address, time=time)
    victim = perfdig.save(b"precious", "victim")
    (perfdig.folder / "jitted-10-1.so").symlink_to(victim)
    shown = "-F", "ip,sym,symoff"
    expected = perfdig("script", *shown, on=recording).lines
    assert expected == ["1008 first+0x8", "1000 first+0x0", "1008 second+0x8", "1808 second+0x8"]
    perfdig("inject", "--pid", 10, "-o", "cut")
    assert perfdig("script", "-i", "cut", *shown).lines == expected
    perfdig("inject", "--jit", "-o", "out", *option)
    path.unlink()
    assert perfdig("script", "-i", "out", *shown).lines == expected
    sources = perfdig("script", "-i", "out", "-F", "ip,sym,srcline").lines
    assert (sources[1], sources[3]) == ("a.js:400", "a.js:3")
    assert sorted(file.name for file in perfdig.folder.glob("jitted*")) == [
        "jitted-10-1.so", "jitted-10-2.so",
    ]  # fmt: skip
    assert victim.read_bytes() == b"precious"
    assert "jitdump is missing" in perfdig("inject", "--jit").err


def test_stack_dumps_become_chains_unless_they_would_be_lost(perfdig):
    program = programs.build(perfdig.folder, SPIN, "gcc -O1 -g")
    recording = programs.record(program, samples=10)
    expected = programs.stacks(perfdig, "--no-inline", on=recording)
    assert programs.names(expected[-1])[:3] == ["leaf", "middle", "main"]
    piped = perfdig("inject", "--convert-callchain", stdin=recording.pipe()).data
    assert programs.stacks(perfdig, "--no-inline", stdin=piped) == expected
    assert len(piped) < len(recording.pipe()) / 10
    assert "no stack dumps" in perfdig("inject", "--convert-callchain", stdin=piped, status=1).err
    program.unlink()
    error = perfdig("inject", "--convert-callchain", "-o", "out", status=1).err
    assert str(program) in error and not (perfdig.folder / "out").exists()
    perfdig("inject", "--convert-callchain", "--allow-cut-stacks", "-o", "out")
    assert programs.stacks(perfdig, "-i", "out")[-1][0].address == expected[-1][0].address
