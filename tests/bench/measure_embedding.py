"""The Python package and the C library beside the program, each on a selection from the cache."""

import shutil
import subprocess
import sys
from pathlib import Path

from .harness import MINOR

ROOT = Path(__file__).resolve().parents[2]

# Prints the median seconds of a call to the package, and of running the program from the same Python.
CALLS = """
import statistics, subprocess, sys, timeit
import rocm_torch_select
index, python = sys.argv[1:]
program = [rocm_torch_select.find_program(), "--gpu", "gfx1201", "--python", python, "--index-url", index]
for call in (
    lambda: rocm_torch_select.select(gpu="gfx1201", python=python, index_url=index),
    lambda: subprocess.run(program, capture_output=True, check=True),
):
    print(statistics.median(timeit.repeat(call, number=1, repeat=60)))
"""


def measure_python_package(bench):
    bench.publish(200)
    site = bench.folder / "site"
    shutil.copytree(ROOT / "plugins/python/rocm_torch_select", site / "rocm_torch_select")
    (site / "bin").mkdir()
    (site / "bin/rocm-torch-select").symlink_to(bench.program)
    times = subprocess.check_output([sys.executable, "-c", CALLS, bench.index, f"3.{MINOR}"], cwd=site, env=bench.env)
    bench.compare("the Python package's `select()` / the program", *map(float, times.split()), 1.5)


def measure_c_library(bench):
    """The library and the program beside it come from one ordinary build."""
    build = ROOT / "build"
    subprocess.run(["cmake", "-S", ROOT, "-B", build], check=True, capture_output=True)
    subprocess.run(
        ["cmake", "--build", build, "--parallel", "--target", "shared", "rocm-torch-select"],
        check=True,
        capture_output=True,
    )
    library = [f"-I{ROOT}/api", f"-L{build}", f"-Wl,-rpath,{build}", "-lrocm_torch_select"]
    bench.seconds(["cc", "-O2", ROOT / "examples/c/choose.c", *library, "-o", "choose"])
    bench.publish(200)
    options = {"gpu": "gfx1201", "python": f"3.{MINOR}", "index-url": bench.index}
    example = ["./choose", *(word for pair in options.items() for word in pair)]
    program = [build / "rocm-torch-select", *(f"--{name}={value}" for name, value in options.items())]
    bench.compare("a C program that selects / the program", *bench.medians([example, program], 60), 1.2)
