"""The fixtures of the end-to-end tests: the program in a scratch home, beside hosts on loopback."""

import contextlib
import io
import json
import os
import platform
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
import tarfile
import tempfile
import zipfile
from pathlib import Path
from venv import EnvBuilder

import pytest
from support import stand_ins
from support.hosts import DEFAULT, STABLE, Hosts

ROOT = Path(__file__).resolve().parent.parent
PROGRAM = Path(os.environ.get("RTS_PROGRAM", ROOT / "build/rocm-torch-select")).resolve()
TOOLS = Path(
    os.environ.get("RTS_TOOL_CACHE")
    or Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "rocm-torch-select-tools"
)
ON_WINDOWS = sys.platform == "win32"  # only tests/e2e/test_any_system.py runs there
FOREIGN = re.compile(
    r"(PIP|UV|PDM|POETRY|PIXI|HIP|HSA|ROCR|ROCM|CUDA|CONDA|XDG)_|VIRTUAL_ENV|LD_LIBRARY_PATH|(NO|FORCE)_COLOR"
    r"|.*_proxy$|.*_CA_BUNDLE|SSL_CERT_",
    re.I,
)


def pytest_addoption(parser):
    parser.addoption("--slow", action="store_true", help="also run the tests marked slow")
    parser.addoption("--rewrite", action="store_true", help="write the `expected` files of tests/cases anew")


def pytest_collection_modifyitems(config, items):
    """Leaves out the slow tests, unless --slow or -m is given or the test is named as FILE::TEST."""
    if config.getoption("--slow") or config.getoption("-m") or any("::" in each for each in config.args):
        return
    config.hook.pytest_deselected(items=[each for each in items if each.get_closest_marker("slow")])
    items[:] = [each for each in items if not each.get_closest_marker("slow")]


def slow(*values):
    """One slow row of a parametrize list: ["uv", slow("pip")]."""
    return pytest.param(*values, marks=pytest.mark.slow)


def conda_tool(path):
    """A program that scripts/test gets from conda-forge, if it can."""
    if os.environ.get("RTS_WITHOUT_CONDA"):
        pytest.skip(f"{path} needs micromamba")
    return TOOLS / path


class Outcome:
    def __init__(self, done):
        self.status = done.returncode
        self.out, self.err = done.stdout.decode(errors="replace"), done.stderr.decode(errors="replace")

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def plan(self):
        return self.json["plan"]

    @property
    def versions(self):
        return {each["name"]: each["version"] for each in self.plan["packages"]}

    @property
    def selected(self):
        return [gpu["gfx"] for gpu in self.json["gpus"] if gpu["selected"]]

    def codes(self, *severities):
        return [each["code"] for each in self.json["findings"] if not severities or each["severity"] in severities]


class Shell:
    """Runs commands in the test's folder. `status` is the exit code to assert; None takes any."""

    def __init__(self, folder, hosts):
        self.folder, self.hosts, self.program = folder, hosts, [PROGRAM]
        self.env = {name: value for name, value in os.environ.items() if not FOREIGN.match(name)} | {
            "ROCM_TORCH_SELECT_MIRROR": hosts.origin,
            "https_proxy": hosts.origin,
            "PIP_INDEX_URL": hosts.url(DEFAULT),
            "UV_DEFAULT_INDEX": hosts.url(DEFAULT),
            "PIP_DISABLE_PIP_VERSION_CHECK": "1",
            "UV_PYTHON_DOWNLOADS": "never",
            **{
                f"XDG_{kind}": str(folder / kind.lower())
                for kind in ("CACHE_HOME", "CONFIG_HOME", "CONFIG_DIRS", "DATA_HOME")
            },
        }

    def command(self, *argv, status=0, stdin=b"", cwd=None, **env):
        stdin = stdin.encode() if isinstance(stdin, str) else stdin
        variables = {name: str(value) for name, value in (self.env | env).items() if value is not None}
        argv = [str(each) for each in argv]
        done = subprocess.run(
            argv, input=stdin, capture_output=True, cwd=cwd or self.folder, env=variables, timeout=600
        )
        outcome = Outcome(done)
        assert "Sanitizer" not in outcome.err and ": runtime error: " not in outcome.err, outcome.err
        assert status in (None, outcome.status), f"exit {outcome.status}\n{outcome.out[-3000:]}\n{outcome.err[-3000:]}"
        return outcome

    def run(self, words, *more, **settings):
        """The program: `words` is split as a shell would, and `more` is passed as it is."""
        return self.command(*self.program, *shlex.split(words), *more, **settings)

    def ask(self, words, *more, **settings):
        return self.run(f"--format json {words}", *more, **settings)

    def file(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path


class Venv:
    def __init__(self, prefix, shell):
        self.prefix, self.shell = prefix, shell
        self.python = prefix / ("Scripts/python.exe" if ON_WINDOWS else "bin/python")
        self.site = next(prefix.glob("Lib/site-packages" if ON_WINDOWS else "lib/python3*/site-packages"))

    def pip(self, *words, **settings):
        return self.shell.command(self.python, "-m", "pip", *words, **settings)

    def uv(self, verb, *words, **settings):
        return self.shell.command("uv", "pip", verb, "--python", self.python, *words, **settings)

    def add_pip(self, files):
        """Its files are hard links that all tests share: remove them if need be, but do not edit them."""
        shutil.copytree(files, self.site, copy_function=os.link, dirs_exist_ok=True)
        script = self.python.with_name("pip")
        script.write_text(f'#!/bin/sh\nexec {shlex.quote(str(self.python))} -m pip "$@"\n')
        script.chmod(0o755)
        return self

    def unpack(self, *files):
        """Writes each `support.wheels.File` into site-packages, with no installer."""
        for each in files:
            zipfile.ZipFile(io.BytesIO(each.wheel())).extractall(self.site)

    def preinstall(self, versions, index=STABLE):
        """Writes exactly these {name: version} from an index of the hosts, with no installer and no request."""
        hosts = self.shell.hosts
        suits = rf"(-(py3|cp3{sys.version_info.minor})-\w+-(any|\w*linux\w+)\.whl|\.tar\.gz)"
        for name, version in versions.items():
            pattern = re.escape(f"{index}/{name.replace('-', '_')}-{version}") + suits
            path = next((each for each in hosts.paths if re.fullmatch(pattern, each)), None)
            assert path, f"{index} has no {name} {version}"
            data = io.BytesIO(hosts.body(path))
            if path.endswith(".tar.gz"):  # a made-up sdist holds the wheel that it builds
                sdist = tarfile.open(fileobj=data)
                data = sdist.extractfile(next(each for each in sdist if each.name.endswith(".whl")))
            zipfile.ZipFile(data).extractall(self.site)

    def installed(self):
        """The ROCm-specific distributions; one from the default index is marked as an impostor."""
        found = {}
        for folder in self.site.glob("*.dist-info"):
            name, version = folder.name.removesuffix(".dist-info").split("-")
            if re.search("torch|triton|rocm", name) and name != "rocm_torch_select":
                impostor = (folder / "STAMP").exists() and (folder / "STAMP").read_text() == "impostor"
                found[name.replace("_", "-")] = version + " (impostor)" * impostor
        return found


@pytest.fixture
def hosts():
    server = Hosts()
    server.publish_usual()
    yield server
    server.shutdown()
    server.server_close()
    assert not [path for path, *_ in server.log if path.startswith("CONNECT")], "a request left the mirror"


@pytest.fixture
def shell(tmp_path, hosts):
    """The Python that runs the tests is first on PATH, so a test that names no other could install into it."""
    own = Path(sysconfig.get_path("purelib"))
    before = set(own.glob("*.dist-info"))
    yield Shell(tmp_path, hosts)
    assert set(own.glob("*.dist-info")) == before, f"the tests' own environment has changed: delete {sys.prefix}"


def make_bare_venv(prefix, shell):
    EnvBuilder(symlinks=not ON_WINDOWS).create(prefix)
    return Venv(prefix, shell)


@pytest.fixture
def bare_venv(shell):
    """Without pip, so the program installs with uv. At a path that needs quoting."""
    return make_bare_venv(shell.folder / "an env", shell)


@pytest.fixture(scope="session")
def pip_files(tmp_path_factory):
    """The site-packages of a new venv. ensurepip takes seconds, so its result is kept in the tool cache."""
    kept = Path(os.environ.get("RTS_TEST_PIP_FILES") or TOOLS / f"ensurepip-{platform.python_version()}")
    if not kept.exists():
        TOOLS.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=TOOLS) as folder:
            EnvBuilder(symlinks=not ON_WINDOWS, with_pip=True).create(folder)
            with contextlib.suppress(OSError):  # another worker was quicker
                Venv(Path(folder), None).site.rename(kept)
    # Hard links do not reach from one file system to another.
    scratch = tmp_path_factory.mktemp("pip")
    return kept if kept.stat().st_dev == scratch.stat().st_dev else shutil.copytree(kept, scratch / "site")


@pytest.fixture
def venv(bare_venv, pip_files):
    """With pip."""
    return bare_venv.add_pip(pip_files)


@pytest.fixture(scope="session")
def faults(tmp_path_factory):
    """The variables that load support/stand_ins/faults.c into a command."""
    library = stand_ins.build("faults", tmp_path_factory.mktemp("faults") / "faults.so", "-D_GNU_SOURCE")
    return {"LD_PRELOAD": library, "ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0"}
