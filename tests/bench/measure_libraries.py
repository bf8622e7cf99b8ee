"""Reading native libraries: one that is very large, and an environment with very many."""

import os
import sys
import zipfile
from pathlib import Path

from support import binaries

from .harness import MINOR


def measure_large_library(bench):
    """scripts/bench fetches the wheel, and an LLVM that reads compressed bundles."""
    tools = Path(os.environ["RTS_TOOL_CACHE"])
    (wheel,) = tools.glob("wheels/jax_rocm7_pjrt-0.10.2-*.whl")
    library = zipfile.ZipFile(wheel).extract("jax_plugins/xla_rocm7/xla_rocm_plugin.so", bench.folder)
    ours = [bench.program, "inspect", "--gpu", "gfx1151", library]
    times = bench.medians([ours, [tools / "llvm/bin/llvm-readobj", "--offloading", library]], 3)
    bench.compare("`inspect` of a 504 MB library / `llvm-readobj --offloading`", *times, 0.01)
    bench.row("Its peak memory, MiB", bench.peak(ours), 32, "")
    bench.row("The same from its wheel, MiB", bench.peak([bench.program, "inspect", wheel]), 32, "")


def measure_many_libraries(bench):
    """Each of 500 packages has four libraries, and one in ten of them is a torch extension with GPU code."""
    bench.seconds([sys.executable, "-m", "venv", "venv"])
    python, site = bench.folder / "venv/bin/python", bench.folder / f"venv/lib/python3.{MINOR}/site-packages"
    symbols = tuple(f"_ZN2at4_ops{'long_name_' * 8}{n}4callEv" for n in range(40_000))
    binaries.install(site, "torch", binaries.torch(gives=symbols), "2.13.0+rocm7.2")
    plain = binaries.library(needs=["libstdc++.so.6", "libm.so.6", "libgcc_s.so.1", "libc.so.6"], nvidia=bytes(50_000))
    bundles = binaries.row(*[binaries.bundle("gfx1100", "gfx1201", method="zstd", payload=20_000)] * 10)
    extension = binaries.library(amd=bundles, needs=["libamdhip64.so.7"], takes={"libtorch_cpu.so": symbols[:200]})
    for n in range(500):
        files = {f"package{n}/module{m}.py": b"" for m in range(40)}
        files |= {f"package{n}/_{name}.so": extension if n % 10 == 0 else plain for name in "abcd"}
        binaries.install(site, f"package{n}", files)
    doctor = [bench.program, "doctor", "--offline", "--gpu", "gfx1201", "--python", python]
    bench.compare(
        "`doctor` with 2,000 libraries / `pip check`", *bench.medians([doctor, [python, "-m", "pip", "check"]], 9), 0.5
    )
