"""Small C libraries and programs that take the place of a driver's or of Windows's."""

import subprocess
from pathlib import Path


def build(source, output, *options):
    """Compiles SOURCE.c into `output`, whose name says for which system and whether it is a library."""
    compiler = "x86_64-w64-mingw32-gcc-win32" if output.suffix in (".dll", ".exe") else "cc"
    kind = [] if output.suffix == ".exe" else ["-shared", "-fPIC"]
    output.parent.mkdir(parents=True, exist_ok=True)
    source = Path(__file__).with_name(f"{source}.c")
    subprocess.run([compiler, "-Wall", "-Werror", *kind, *options, source, "-o", output], check=True)
    return output
