"""write_corpus.py NAME FOLDER: writes the seeds of NAME_seeds.py, one a file."""

import importlib
import sys
from pathlib import Path

name, folder = sys.argv[1], Path(sys.argv[2])
folder.mkdir(parents=True, exist_ok=True)
for number, seed in enumerate(importlib.import_module(f"{name}_seeds").seeds()):
    (folder / f"seed-{number}").write_bytes(seed)
