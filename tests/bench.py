"""The benchmark behind docs/performance.md. Exits 1 if a target is missed."""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import zipfile
from datetime import date, timedelta
from io import BytesIO
from pathlib import Path

from support.hosts import NIGHTLY, Hosts
from support.machines import RAPHAEL, RX_9070, sysroot
from support.wheels import LINUX, WINDOWS, File, ordinary, therock

ENTRIES = {"torch": 12000, "rocm-sdk-core": 2000, "triton": 400, "rocm-sdk-libraries": 300}
ROOTS = ["torch[device-gfx1201]", "torchvision[device-gfx1201]", "torchaudio"]
MINOR = sys.version_info.minor


def nights(count):
    return [f"10.3.0a{date(2026, 12, 24) - timedelta(days=n):%Y%m%d}" for n in range(count)]


class Bench:
    def __init__(self, program, folder):
        self.program, self.folder, self.hosts, self.missed = program, folder, Hosts(), False
        self.index = self.hosts.url(NIGHTLY)
        self.env = {"PATH": os.environ["PATH"], "XDG_CACHE_HOME": str(folder / "cache"), "PIP_CONFIG_FILE": os.devnull}
        self.env |= {
            "PIP_INDEX_URL": self.index,
            "UV_DEFAULT_INDEX": self.index,
            "https_proxy": self.hosts.origin,
            "UV_NO_CONFIG": "1",
            "PIP_DISABLE_PIP_VERSION_CHECK": "1",
        }
        self.ours = [
            program,
            "--gpu",
            "gfx1201",
            "--python",
            f"3.{MINOR}",
            "--strict",
            "--format",
            "requirements",
            "--index-url",
            self.index,
        ]
        (folder / "roots.in").write_text("\n".join(ROOTS))
        self.uv = [
            shutil.which("uv"),
            "pip",
            "compile",
            "-q",
            "roots.in",
            "--python",
            sys.executable,
            "--prerelease",
            "allow",
            "--default-index",
            self.index,
        ]

    def publish(self, count, heavy=False, without=()):
        """Each night has 3 torch lines for 5 Pythons and 2 systems: 30 links on each large page."""
        pythons = range(MINOR - 1, MINOR + 4)
        files = [
            f
            for night in nights(count)
            for f in therock(night, ["2.13", "2.14", "2.15"], pythons=pythons, platforms=(LINUX, WINDOWS))
        ]
        for each in files:
            each.filler = ENTRIES.get(each.name, 0) * heavy
        self.hosts.publish(NIGHTLY, files + ordinary(), without=without)

    def seconds(self, command, cold=False):
        if cold:
            shutil.rmtree(self.folder / "cache", ignore_errors=True)
        start = time.perf_counter()
        done = subprocess.run(command, cwd=self.folder, env=self.env, capture_output=True)
        took = time.perf_counter() - start
        assert done.returncode == 0, done
        return took

    def medians(self, commands, rounds, cold=False):
        """The commands take turns, after one round that is not counted."""
        times = [[self.seconds(command, cold) for command in commands] for _ in range(rounds + 1)][1:]
        return [statistics.median(column) for column in zip(*times, strict=True)]

    def peak(self, command):
        self.seconds(["/usr/bin/time", "-o", "peak", "-f", "%M", *command], cold=True)
        return int((self.folder / "peak").read_text()) / 1024

    def row(self, measure, figure, target, detail):
        self.missed |= figure > target
        print(f"| {measure} | {figure:.3g}{' MISSED' * (figure > target)} | {target} | {detail} |", flush=True)

    def compare(self, measure, ours, theirs, target):
        self.row(measure, ours / theirs, target, f"{ours * 1000:.1f} ms, {theirs * 1000:.1f} ms")

    def selection(self):
        self.publish(200, heavy=True)
        self.hosts.latency = 0.03
        ours, uv = self.medians([self.ours, self.uv], 7, cold=True)
        self.compare("cold selection / `uv pip compile`", ours, uv, 0.33)
        pip = self.seconds(
            [sys.executable, "-m", "pip", "install", "--dry-run", "--ignore-installed", *ROOTS], cold=True
        )
        self.compare("cold selection / `pip install --dry-run`", ours, pip, 0.33)
        self.row("peak memory, cold, in MiB", self.peak(self.ours), 24, "")
        self.seconds(self.uv)
        self.compare(
            "from the cache / `uv pip compile --offline`",
            *self.medians([[*self.ours, "--offline"], [*self.uv, "--offline"]], 40),
            0.2,
        )
        self.hosts.latency = 0

    def broken_nights(self):
        self.publish(200, without=[f"rocm_sdk_libraries-{night}-*" for night in nights(30)])
        self.hosts.log.clear()
        self.seconds(self.ours, cold=True)
        self.row("requests to get past 30 broken nights", len(self.hosts.log), 80, "")

    def growth(self):
        def links(count):
            self.publish(count)
            return self.ours

        def paste(count):
            rows = "".join(
                f"Collecting package{n}>=1.0 (from other)\n  Downloading package{n}-1.0-py3-none-any.whl (9 kB)\nstep {n} on the 7900 XTX is fine\n"
                for n in range(count * 40)
            )
            (self.folder / "paste.txt").write_text(rows + "torch==2.13.0+rocm7.2\n")
            return [self.program, "doctor", "--offline", "paste.txt"]

        for what, prepare in (("links", links), ("paste", paste)):
            small, large = (
                (self.medians([command], 7, cold=True)[0], self.peak(command)) for command in map(prepare, (100, 1000))
            )
            self.compare(f"ten times the {what}: time", large[0], small[0], 10)
            self.row(
                f"ten times the {what}: memory", large[1] / small[1], 10, f"{large[1]:.1f} MiB, {small[1]:.1f} MiB"
            )

    def awkward_pastes(self):
        """Text that makes a reader look along the line, or back at what it has kept."""
        units = ["Linux", "HIP_PATH=/opt/rocm", "torch 2.9.1+rocm6.4", "gfx1100 RX 7800 XT", "1.0+", "(a)", "[1;"]
        units += ["> 10:00:00", "a friend", "kernel 6.8 to"]
        sizes, pairs = (100_000, 1_000_000), []
        for unit in [unit + gap for unit in units for gap in " \n"]:
            for size in sizes:
                (self.folder / f"{size}.txt").write_text("gfx1100\n" + unit * (size // len(unit)))
            pairs.append(self.medians([[self.program, "doctor", "--offline", f"{size}.txt"] for size in sizes], 5))
        small, large = max(pairs, key=lambda pair: pair[1] / pair[0])
        self.compare("ten times an awkward paste: time, at worst", large, small, 10)

    def local(self):
        root = sysroot(self.folder / "root", RX_9070, RAPHAEL)
        self.compare(
            "`detect` / an empty process",
            *self.medians([[self.program, "detect", "--sysroot", root], ["/bin/true"]], 300),
            4,
        )
        self.publish(1, heavy=True)
        self.seconds([sys.executable, "-m", "venv", "venv"])
        python = self.folder / "venv/bin/python"
        machine = ["--python", python, "--gpu", "gfx1201", "--index-url", self.index]
        self.seconds([self.program, "install", *machine, "--installer", "uv"])
        for n in range(500):
            wheel = File(f"package{n}", "1.0", requires=[f"package{n // 2}>=1.0", "pytest; extra == 'test'"])
            zipfile.ZipFile(BytesIO(wheel.content())).extractall(
                self.folder / f"venv/lib/python3.{MINOR}/site-packages"
            )
        install, doctor, pip = self.medians(
            [[self.program, "install", *machine], [self.program, "doctor", *machine], [python, "-m", "pip", "check"]], 9
        )
        self.compare("`install` with nothing to do / `pip check`", install, pip, 0.2)
        self.compare("`doctor` / `pip check`", doctor, pip, 0.2)


def main():
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(sys.argv[1], Path(folder))
        print("| Measure | Result | At most | Medians |\n|---|---|---|---|")
        for part in (bench.selection, bench.broken_nights, bench.growth, bench.awkward_pastes, bench.local):
            part()
    return bench.missed


if __name__ == "__main__":
    sys.exit(main())
