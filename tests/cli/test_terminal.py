"""The pager, the progress bar and colour, on a pseudo-terminal."""

import contextlib
import fcntl
import os
import pty
import subprocess
import termios
import time

from perfdata import Event, Recording


def samples(count: int) -> Recording:
    recording = Recording()
    recording.sample(time=1)
    recording.records *= count
    return recording


def at_terminal(perfdig, *arguments, env=None, feed=None, **streams) -> str:
    """What the screen is sent. `feed` may write to the program's stdin."""
    screen, terminal = pty.openpty()
    with subprocess.Popen(
        [*perfdig.program, *arguments], cwd=perfdig.folder, start_new_session=True,
        env=perfdig.environment | {"TERM": "xterm"} | (env or {}),
        preexec_fn=lambda: fcntl.ioctl(terminal, termios.TIOCSCTTY, 0),
        **({"stdin": terminal, "stdout": terminal, "stderr": terminal} | streams),
    ) as child:  # fmt: skip
        os.close(terminal)
        if feed:
            feed(child.stdin)
        shown = b""
        with contextlib.suppress(OSError):  # EIO, once the other end is closed
            while chunk := os.read(screen, 65536):
                shown += chunk
    os.close(screen)
    return shown.decode()


def test_long_output_goes_through_the_pager(perfdig):
    perfdig.save(samples(3))
    pager = {"PAGER": "sleep 0.1; sed s/^/$LESS/"}
    assert at_terminal(perfdig, "script", env=pager).count("FRSX") == 3
    assert "FRSX" not in at_terminal(perfdig, "--no-pager", "script", env=pager)
    assert "FRSX" not in at_terminal(perfdig, "script", env=pager | {"PERFDIG_PAGER": ""})
    assert "FRSX" not in perfdig("script", env=pager).out


def test_leaving_the_pager_ends_the_run_quietly(perfdig):
    perfdig.save(samples(100_000))
    assert at_terminal(perfdig, "script", env={"PAGER": "head -n 1"}).count("\n") == 1


def test_colour_only_at_a_terminal_and_without_no_color(perfdig):
    assert "\x1b[31merror:\x1b[m" in at_terminal(perfdig, "script")
    assert "\x1b" not in at_terminal(perfdig, "script", env={"NO_COLOR": "1"})
    assert "\x1b" not in at_terminal(perfdig, "script", env={"TERM": "dumb"})
    assert "\x1b" not in perfdig("script", env={"TERM": "xterm"}, status=1).err
    perfdig.save(Recording())
    perfdig.save(Recording(Event(period=5)), "other.data")
    assert "\x1b[32m+ sample_period: 5" in at_terminal(
        perfdig, "evlist", "--diff", "other.data", env={"PAGER": "cat -"}
    )


def test_progress_appears_after_a_second_and_is_erased(perfdig):
    recording = samples(100_000)

    def feed_slowly(stdin):
        stdin.write(recording.pipe())
        time.sleep(1.5)
        stdin.write(b"".join(recording.records))
        stdin.close()

    streams = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL}
    shown = at_terminal(perfdig, "script", feed=feed_slowly, **streams)
    assert "MiB read" in shown and shown.endswith("\r\x1b[K")


def test_a_terminal_is_not_read_as_a_recording(perfdig):
    assert "is a terminal" in at_terminal(perfdig, "script", "-i", "-")
