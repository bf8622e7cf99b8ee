"""Downloading: an install beside uv's over two kinds of link, a second environment, and the memory that a large wheel takes."""

import io
import mmap
import subprocess
import threading
import time
import zipfile
from pathlib import Path

from support.hosts import NIGHTLY
from support.wheels import File, ordinary, therock

from .harness import ENTRIES, MINOR, Bench

NIGHT = "10.3.0a20261224"
MIB = 1 << 20


def padded(wheel: File, mebibytes: int, into: io.BufferedRandom | io.BytesIO) -> None:
    """Writes the wheel with one more entry, of that many zeros."""
    into.write(wheel.wheel())
    with zipfile.ZipFile(into, "a") as archive, archive.open(f"{wheel.stem}.libs/bulk", "w", force_zip64=True) as entry:
        for _ in range(mebibytes):
            entry.write(bytes(MIB))


def publish_large_set(bench: Bench) -> list[str]:
    """A real set is 1.8 GB, and unpacks to 5.8. This one has about 140 MB, in four wheels of real machine code."""
    compiler = subprocess.check_output(["cc", "-print-prog-name=cc1"], text=True).strip()
    bulk = io.BytesIO()
    with zipfile.ZipFile(bulk, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for number in range(4):
            archive.writestr(f"PART/{number}.so", Path(compiler).read_bytes()[: 24 * MIB])
    files = therock(NIGHT, pythons=(MINOR,))
    bench.hosts.publish(NIGHTLY, files + ordinary())
    for number, each in enumerate(each for each in files if each.name in ENTRIES):
        # Names of the same length keep the zip valid, so the code is compressed only once.
        content = io.BytesIO(bulk.getvalue().replace(b"PART/", b"lib%d/" % number))
        with zipfile.ZipFile(content, "a") as archive, zipfile.ZipFile(io.BytesIO(each.wheel())) as own:
            for name in own.namelist():
                archive.writestr(name, own.read(name))
        bench.hosts.paths[f"{NIGHTLY}/{each.filename}"] = content.getvalue()
    bench.hosts.latency = 0.03
    return [bench.program, "install", "--gpu", "gfx1201", "--index-url", bench.index, "--installer"]


def share_one_link(bench: Bench, rate: int) -> None:
    """Limits all connections together to that many bytes a second."""
    turn, free = threading.Lock(), [0.0]

    class Paced:
        def __init__(self, stream):
            self.stream = stream

        def __getattr__(self, name):
            return getattr(self.stream, name)

        def write(self, data):
            with turn:
                done = free[0] = max(free[0], time.monotonic() - 0.02) + len(data) / rate
            time.sleep(max(0, done - time.monotonic()))
            return self.stream.write(data)

    def pace(handler):
        handler.wfile = handler.wfile if isinstance(handler.wfile, Paced) else Paced(handler.wfile)

    bench.hosts.tricks["*"] = pace


def measure_install_beside_uv(bench: Bench) -> None:
    ours = [*publish_large_set(bench), "uv"]
    (bench.folder / "set.txt").write_bytes(subprocess.check_output(bench.ours, env=bench.env))

    def compare(link, target):
        times = [[], []]
        for _ in range(2):
            for own, command in zip(times, (ours, ["uv", "pip", "install", "-r", "set.txt"]), strict=True):
                bench.environment("env")
                own.append(bench.seconds(command, cold=True))
        bench.compare(f"`install` / uv given the set's URLs, {link}", *map(min, times), target)

    bench.hosts.rate = 3 * MIB
    compare("each connection limited", 0.5)
    bench.hosts.rate = 0
    share_one_link(bench, 25 * MIB)
    compare("the link full", 1.25)


def measure_second_environment(bench: Bench) -> None:
    install = publish_large_set(bench)
    for installer in ("pip", "uv"):
        for name in ("first", "second"):
            bench.hosts.log.clear()
            bench.environment(name, with_pip=installer == "pip")
            bench.seconds([*install, installer], cold=name == "first")
        fetched = sum(sent for _, _, sent, _ in bench.hosts.log) / MIB
        bench.row(f"MiB fetched for a second environment, with {installer}", fetched, 4, "")


def measure_download_memory(bench: Bench) -> None:
    files = therock(NIGHT, pythons=(MINOR,))
    bench.hosts.publish(NIGHTLY, files + ordinary())
    torch = next(each for each in files if each.name == "torch")
    torch.filler = ENTRIES["torch"]
    with (bench.folder / "large").open("w+b") as file:
        padded(torch, 2048, file)
        file.flush()
        bench.hosts.paths[f"{NIGHTLY}/{torch.filename}"] = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    command = [bench.program, "download", "wheels", "--gpu", "gfx1201", "--python", f"3.{MINOR}"]
    bench.row("peak memory for a 2 GiB wheel, in MiB", bench.peak([*command, "--index-url", bench.index]), 32, "")
