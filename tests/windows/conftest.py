"""Here `shell` runs the released .exe under Wine. The tests share one registry, so they cannot run in parallel."""

import shutil
import subprocess

import pytest
from support import stand_ins
from wine import DIST, DRIVE, PYTHON, dos


@pytest.fixture
def shell(shell):
    del shell.env["XDG_CACHE_HOME"]
    for cache in DRIVE.glob("users/*/AppData/Local/rocm-torch-select"):
        shutil.rmtree(cache)
    shell.program = ["wine", DIST / "rocm-torch-select.exe"]
    return shell


@pytest.fixture(scope="session")
def venv_template(tmp_path_factory):
    folder = tmp_path_factory.mktemp("template")
    subprocess.run(["wine", PYTHON, "-m", "venv", dos(folder)], check=True, input=b"", capture_output=True)
    return folder


@pytest.fixture
def venv(venv_template, shell):
    """The folder of a Windows venv, with a space and letters from two code pages in its name."""
    return shutil.copytree(venv_template, shell.folder / "Zoë's 环境 env")


@pytest.fixture(scope="session")
def hip_dll(tmp_path_factory):
    return stand_ins.build("hip", tmp_path_factory.mktemp("hip") / "bin/amdhip64_6.dll")


@pytest.fixture
def driver(hip_dll):
    """The DLL where AMD's driver puts it."""
    path = DRIVE / "windows/system32" / hip_dll.name
    shutil.copy(hip_dll, path)
    yield
    path.unlink()
