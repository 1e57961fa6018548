"""The `perfdig` fixture: runs the program in an empty folder, with an empty home."""

import os
import shlex
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest
from perfdata import Recording

ROOT = Path(__file__).resolve().parents[2]


@dataclass
class Result:
    status: int
    data: bytes  # stdout
    err: str

    @property
    def out(self) -> str:
        return self.data.decode()

    @property
    def lines(self) -> list[str]:
        """The lines that are not blank, with their spacing made uniform."""
        return [" ".join(line.split()) for line in self.out.splitlines() if line.strip()]


class Perfdig:
    def __init__(self, folder: Path):
        self.folder = folder
        self.path = os.environ.get("PERFDIG", str(ROOT / "build/perfdig"))
        self.program = [*shlex.split(os.environ.get("RUN", "")), self.path]
        kept = {k: v for k, v in os.environ.items() if k == "PATH" or k.endswith("SAN_OPTIONS")}
        self.environment = kept | {"HOME": str(folder), "TZ": "UTC", "LC_ALL": "C"}

    def save(self, recording: Recording | bytes, name: str = "perf.data") -> Path:
        path = self.folder / name
        path.write_bytes(recording.file() if isinstance(recording, Recording) else recording)
        return path

    def __call__(self, *arguments, on=None, stdin=None, status=0, env=None, **more) -> Result:
        """Saves `on` as perf.data, pipes in the bytes `stdin`, and checks the exit status."""
        if on is not None:
            self.save(on)
        feed = {"stdin": subprocess.DEVNULL} if stdin is None else {"input": stdin}
        done = subprocess.run(
            [*self.program, *map(str, arguments)], cwd=self.folder, timeout=120,
            env=self.environment | (env or {}), stderr=subprocess.PIPE,
            **({"stdout": subprocess.PIPE} | feed | more),
        )  # fmt: skip
        result = Result(done.returncode, done.stdout, done.stderr.decode())
        assert "Sanitizer" not in result.err and "runtime error" not in result.err, result.err
        assert status is None or result.status == status, result.err
        return result


@pytest.fixture
def perfdig(tmp_path: Path) -> Perfdig:
    return Perfdig(tmp_path)
