"""The fixtures of the end-to-end tests: the program in a scratch home, beside hosts on loopback."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support.hosts import DEFAULT, Hosts

ROOT = Path(__file__).resolve().parent.parent
PROGRAM = Path(os.environ.get("RTS_PROGRAM", ROOT / "build/rocm-torch-select")).resolve()
TOOLS = Path(
    os.environ.get("RTS_TOOL_CACHE")
    or Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "rocm-torch-select-tools"
)
FOREIGN = re.compile(
    r"(PIP|UV|PDM|POETRY|PIXI|HIP|HSA|ROCR|ROCM|CUDA|CONDA|XDG)_|VIRTUAL_ENV|LD_LIBRARY_PATH|NO_COLOR|.*_proxy$", re.I
)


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
        self.folder, self.program = folder, [PROGRAM]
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
        self.prefix, self.python, self.shell = prefix, prefix / "bin/python", shell
        self.site = next(prefix.glob("lib/python3*/site-packages"))

    def pip(self, *words, **settings):
        return self.shell.command(self.python, "-m", "pip", *words, **settings)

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
    return Shell(tmp_path, hosts)


@pytest.fixture(scope="session")
def venv_template(tmp_path_factory):
    folder = tmp_path_factory.mktemp("template")
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    return folder


@pytest.fixture
def venv(venv_template, shell):
    """With pip, at a path that needs quoting."""
    return Venv(shutil.copytree(venv_template, shell.folder / "an env", symlinks=True), shell)
