"""python -m bench PROGRAM [WORD...]: runs each function measure_* of each file measure_*.py here.

With words, runs only the functions whose name, or whose file's name, holds one. Exits 1 if a target is missed.
"""

import importlib
import sys
import tempfile
import time
from pathlib import Path

from .harness import Bench


def measures(words):
    for path in sorted(Path(__file__).parent.glob("measure_*.py")):
        for name, function in vars(importlib.import_module(f"bench.{path.stem}")).items():
            if name.startswith("measure_") and (not words or any(word in f"{path.stem} {name}" for word in words)):
                yield function


def main(program, *words):
    chosen, missed = list(measures(words)), False
    if not chosen:
        return f"no measure is named {' or '.join(words)}"
    print("| Measure | Result | At most | Medians |\n|---|---|---|---|")
    for measure in chosen:
        with tempfile.TemporaryDirectory() as folder:
            bench = Bench(str(Path(program).resolve()), Path(folder))
            start = time.monotonic()
            measure(bench)
            print(f"{measure.__name__} took {time.monotonic() - start:.0f} s", file=sys.stderr)
            bench.hosts.shutdown()
            missed |= bench.missed
    return missed


sys.exit(main(*sys.argv[1:]))
