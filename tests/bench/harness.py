"""What every measure gets: the program, a scratch folder, hosts on loopback, and ways to time and report."""

import os
import shutil
import statistics
import subprocess
import sys
import threading
import time
from datetime import date, timedelta
from venv import EnvBuilder

from support.hosts import NIGHTLY, Hosts
from support.wheels import LINUX, WINDOWS, ordinary, therock

ENTRIES = {"torch": 12000, "rocm-sdk-core": 2000, "triton": 400, "rocm-sdk-libraries": 300}
ROOTS = ["torch[device-gfx1201]", "torchvision[device-gfx1201]", "torchaudio"]
MINOR = sys.version_info.minor


def nights(count):
    return [f"10.3.0a{date(2026, 12, 24) - timedelta(days=n):%Y%m%d}" for n in range(count)]


class Bench:
    """`ours` selects a set from the nightly index, and `uv` resolves the same with `uv pip compile`."""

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

    def environment(self, name, with_pip=False):
        """Makes that venv anew, activates it for the commands to come, and returns its Python."""
        prefix = self.folder / name
        EnvBuilder(symlinks=True, clear=True).create(prefix)
        if with_pip:
            self.add_pip(prefix)
        self.env |= {"VIRTUAL_ENV": str(prefix), "PATH": f"{prefix / 'bin'}:{os.environ['PATH']}"}
        return prefix / "bin/python"

    def add_pip(self, prefix):
        """ensurepip takes seconds, so it runs once, and its files are linked."""
        template, site = self.folder / "with-pip", f"lib/python3.{MINOR}/site-packages"
        if not template.exists():
            EnvBuilder(symlinks=True, with_pip=True).create(template)
        shutil.copytree(template / site, prefix / site, copy_function=os.link, dirs_exist_ok=True)
        (prefix / "bin/pip").write_text((template / "bin/pip").read_text().replace(str(template), str(prefix)))
        (prefix / "bin/pip").chmod(0o755)

    def seconds(self, command, cold=False, status=0):
        """`command` is a list of words, or a function that prepares a run and returns them."""
        command = command() if callable(command) else command
        if cold:
            shutil.rmtree(self.folder / "cache", ignore_errors=True)
        start = time.perf_counter()
        done = subprocess.run(command, cwd=self.folder, env=self.env, capture_output=True)
        took = time.perf_counter() - start
        assert done.returncode == status, done
        return took

    def medians(self, commands, rounds, cold=False, statuses=None):
        """The commands take turns, after one round that is not counted."""
        runs = list(zip(commands, statuses or [0] * len(commands), strict=True))
        times = [[self.seconds(command, cold, status) for command, status in runs] for _ in range(rounds + 1)][1:]
        return [statistics.median(column) for column in zip(*times, strict=True)]

    def peak(self, command):
        """The most memory that a cold run holds, in MiB."""
        self.seconds(["/usr/bin/time", "-o", "peak", "-f", "%M", *command], cold=True)
        return int((self.folder / "peak").read_text()) / 1024

    def instructions(self, command):
        """How many instructions a run takes, as Cachegrind counts them."""
        counts = self.folder / f"counts-{threading.get_ident()}"
        self.seconds(["valgrind", "--tool=cachegrind", "--cache-sim=no", f"--cachegrind-out-file={counts}", *command])
        return int(counts.read_text().rpartition("summary:")[2])

    def row(self, measure, figure, target, detail):
        """Prints a row of the table. The figure must not exceed the target."""
        self.missed |= figure > target
        print(f"| {measure} | {figure:.3g}{' MISSED' * (figure > target)} | {target} | {detail} |", flush=True)

    def compare(self, measure, ours, theirs, target):
        self.row(measure, ours / theirs, target, f"{ours * 1000:.1f} ms, {theirs * 1000:.1f} ms")
