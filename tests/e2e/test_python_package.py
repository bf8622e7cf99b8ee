"""The Python package: each way of installing it, and its API."""

import importlib
import json
import os
import pickle
import re
import shutil
import sys

import pytest
from conftest import ROOT
from support import binaries, builds
from support.applications import everything, offer
from support.environments import with_usual_set
from support.machines import RAPHAEL, RX_9070, sysroot
from support.sets import device_set

VERSION = re.search(r"^project\(\S+ VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text(), re.M)[1]
CUDA_PASTE = "my 9070xt\nPackage Version\n------- -------\ntorch   2.9.1+cu128\n"


@pytest.fixture
def api(shell, monkeypatch, tmp_path_factory):
    """The installed package, in this process, with the shell's variables."""
    monkeypatch.syspath_prepend(builds.package(tmp_path_factory))
    for name in set(os.environ) - set(shell.env):
        monkeypatch.delenv(name)
    for name, value in shell.env.items():
        monkeypatch.setenv(name, value)
    return importlib.import_module("rocm_torch_select")


def check(shell, python, prefix, **env):
    """It runs the program of this installation, with nothing on PATH."""
    code = "import rocm_torch_select as r; print(r.find_program(), r.detect(gpu='9070xt')[0].gfx, sep='\\n')"
    program = prefix / "bin/rocm-torch-select"
    assert shell.command(python, "-c", code, PATH="", **env).out.splitlines() == [str(program.resolve()), "gfx1201"]
    for command in ([program], [python, "-m", "rocm_torch_select"]):
        assert shell.command(*command, "--version", PATH="", **env).out == f"rocm-torch-select {VERSION}\n"


@pytest.mark.slow
def test_from_git_compiles_the_program(shell, venv):
    """The one test here that compiles. The repository holds what a commit of this checkout would."""
    git = ("git", "-c", "user.name=Test", "-c", "user.email=test@example.com", "--git-dir", shell.folder / "repo")
    shell.command("git", "init", "--bare", "repo")
    shell.command(*git, "--work-tree", ROOT, "add", ".", cwd=ROOT)
    shell.command(*git, "--work-tree", ROOT, "commit", "--no-gpg-sign", "-m", "All")
    quick, url = "--config-settings=cmake.build-type=None", f"git+{(shell.folder / 'repo').as_uri()}"
    shell.command(*builds.PIP, "install", *builds.OFFLINE, quick, "--prefix", venv.prefix, url)
    check(shell, venv.python, venv.prefix)


@pytest.mark.slow
def test_from_the_checkout(shell, venv):
    shell.command(*builds.PIP, "install", *builds.OFFLINE, builds.PREBUILT, "--prefix", venv.prefix, ".", cwd=ROOT)
    check(shell, venv.python, venv.prefix)


@pytest.mark.slow
@pytest.mark.parametrize("installer", ["pip", "uv"])
def test_the_wheel_in_a_venv(shell, venv, tmp_path_factory, installer):
    wheel = builds.wheel(tmp_path_factory)
    assert wheel.name == f"rocm_torch_select-{VERSION}-py3-none-linux_x86_64.whl"
    if installer == "pip":
        venv.pip("install", wheel)
    else:
        shell.command("uv", "pip", "install", "--python", venv.python, wheel)
    check(shell, venv.python, venv.prefix)
    assert (venv.site / "rocm_torch_select/py.typed").exists()
    shell.command(venv.python, "-m", "rocm_torch_select", "install", "--gpu=gfx1201", "--installer=uv")
    assert venv.installed() == device_set("gfx1201")
    shell.command(venv.python, "-m", "rocm_torch_select", "--nonsense", status=2)


@pytest.mark.slow
def test_the_wheel_with_user(shell, venv, tmp_path_factory):
    config, base = venv.prefix / "pyvenv.cfg", shell.folder / "user"
    config.write_text(config.read_text().replace("site-packages = false", "site-packages = true"))
    venv.pip("install", "--user", builds.wheel(tmp_path_factory), PYTHONUSERBASE=base)
    check(shell, venv.python, base, PYTHONUSERBASE=base)


def test_the_wheel_with_target(shell, venv, tmp_path_factory):
    site = shutil.copytree(builds.package(tmp_path_factory), shell.folder / "moved")
    check(shell, venv.python, site, PYTHONPATH=site)
    (site / "bin/rocm-torch-select").unlink()
    assert "is missing" in shell.command(venv.python, "-m", "rocm_torch_select", status=1, PYTHONPATH=site).err


def test_detect(api, shell):
    gpus = api.detect(sysroot=sysroot(shell.folder / "root", RX_9070, RAPHAEL))
    assert [(gpu.gfx, gpu.pci_id, gpu.selected) for gpu in gpus] == [
        ("gfx1201", "1002:7550", True),
        ("gfx1036", "1002:164e", False),
    ]


def test_select(api):
    plan = api.select(
        gpu=["9070xt", "gfx1100"], torch="2.14", channel=["stable", "pytorch"], strict=True, pre=False
    ).plan
    assert {each.name: each.version for each in plan.packages} == device_set("gfx1201", "gfx1100", line="2.14")
    assert plan.verified and plan.python == "{}.{}".format(*sys.version_info)
    assert "win_amd64" in api.select(gpu="gfx1201", platform="windows").plan.packages[0].url


def test_install(api, venv, capfd):
    options = {"gpu": "gfx1201", "python": venv.prefix, "installer": "uv"}
    with pytest.raises(api.Error) as failure:
        api.install(installer_arguments=["--nonsense"], quiet=True, **options)
    assert failure.value.status == 6 and "--nonsense" in failure.value.output and capfd.readouterr() == ("", "")
    assert api.install(**options).changed and venv.installed() == device_set("gfx1201")
    assert "torchvision" in capfd.readouterr().err
    assert not api.install(**options).changed
    assert api.diagnose(gpu="gfx1201", python=venv.prefix).healthy


def test_undo_and_clean(api, bare_venv):
    with_usual_set(bare_venv, line="2.14")
    api.install(gpu="gfx1201", python=bare_venv.prefix, upgrade=True)
    assert api.undo(python=bare_venv.prefix).changed and bare_venv.installed() == device_set("gfx1201", line="2.14")
    assert api.clean(python=bare_venv.prefix).changed
    with pytest.raises(api.Error) as failure:
        api.undo(python=bare_venv.prefix)
    assert failure.value.status == 2 and bare_venv.installed() == device_set("gfx1201", line="2.14")


def test_an_application(api, hosts, bare_venv, shell):
    offer(hosts)
    options = {"gpu": "gfx1201", "venv": bare_venv.prefix}
    assert api.select("plain", **options).plan is None
    done = api.install("sketch", quiet=True, backend=["rocm", "cpu"], **options)
    assert (done.plan.backend, done.plan.rocm, everything(bare_venv)["sketch"]) == ("rocm", "10.1.0", "2.0")
    api.download(shell.folder / "wheels", "sketch", **options)
    assert list(shell.folder.glob("wheels/sketch-2.0-*.whl"))
    with pytest.raises(ValueError, match="keywords"):
        api.install("-r", "requirements.txt")


def test_diagnose(api, shell):
    file = shell.file("paste.txt", CUDA_PASTE.encode("utf-16"))
    for diagnosis in (api.diagnose(text=CUDA_PASTE), api.diagnose(text=file.read_bytes()), api.diagnose(file)):
        assert not diagnosis.healthy and diagnosis.findings[0].code == "non-rocm-torch"
        assert "gfx1201" in "\n".join(diagnosis.repair)
    with pytest.raises(api.Error) as failure:
        api.diagnose(text="hello")
    assert failure.value.status == 2


def test_an_error_carries_the_status_and_the_findings(api, shell):
    with pytest.raises(api.Error) as failure:
        api.select(gpu="gfx1201", python="3.9")
    error = pickle.loads(pickle.dumps(failure.value))
    assert error.status == 4 and "unsupported-python" in [each.code for each in error.findings]
    assert "[unsupported-python]" in str(error)
    with pytest.raises(api.Error, match="no option --gpus"):
        api.select(gpus="gfx1201")
    with pytest.raises(api.Error) as failure:
        api.detect(sysroot=sysroot(shell.folder / "root"))
    assert failure.value.status == 3
    with pytest.raises(TypeError, match="string"):
        api.select(gpu="gfx1201", python=3.10)


def test_keys_added_later_are_passed_over(api, shell, monkeypatch):
    def grown(value):
        if isinstance(value, dict) and value:
            return {key: grown(each) for key, each in value.items()} | {"new": [1]}
        return [grown(each) for each in value] if isinstance(value, list) else value

    before = api.select(gpu="gfx1201")
    answer = shell.file("answer.json", json.dumps(grown(shell.ask("--gpu gfx1201 --python", sys.executable).json)))
    later = shell.file("later", f"#!/bin/sh\ncat '{answer}'\n")
    later.chmod(0o755)
    monkeypatch.setattr(api._program, "find_program", lambda: later)
    assert api.select() == before


def test_inspect(api, shell):
    path = binaries.wheel(shell.folder, "kit", {"kit/_C.so": binaries.library(amd=binaries.code("gfx1030"))})
    (library,) = api.inspect(path).libraries
    assert (library.path, library.package, library.gfx, library.cuda) == ("kit/_C.so", "kit", ("gfx1030",), False)
    assert api.inspect(path, gpu="gfx1030").healthy
    unfit = api.inspect(path, gpu="9070xt")
    assert not unfit.healthy and [each.code for each in unfit.findings] == ["no-gpu-code"]
    with pytest.raises(api.Error, match="cannot inspect"):
        api.inspect(shell.folder / "absent.whl")
