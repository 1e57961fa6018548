import subprocess
import tempfile
from pathlib import Path

from binaries import Elf, cfa, saved

SOURCE = b"int g(int); static int h(int x) { return g(x) + 1; } int f(int x) { return h(h(x)); }"
FLAGS = "-O2 -shared -fPIC -nostdlib -Wl,-z,noseparate-code,-z,norelro -x c -"


def compiled(flags: str) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        command = f"gcc {flags} {FLAGS} -o seed".split()
        subprocess.run(command, input=SOURCE, cwd=folder, check=True)
        return Path(folder, "seed").read_bytes()


def seeds() -> list[bytes]:
    written = Elf(big_endian=True).symbol("f", 0, rule=cfa(7, 8) + saved(16, -8))
    return [written.image(), *map(compiled, ("-gdwarf-4", "-gdwarf-5", "-g -gz", "-g -c"))]
