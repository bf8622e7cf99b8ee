"""`run -- COMMAND`: an application's own launcher, unchanged."""

import shutil
import sys

import pytest
from conftest import PROGRAM, Venv, slow
from support.applications import everything, offer, without
from support.environments import guarded, with_usual_set
from support.hosts import DEFAULT, PYTORCH
from support.machines import RAPHAEL, RX_9070, sysroot
from support.sets import device_set

SET = without(device_set("gfx1201", line="2.14"), "torchaudio")
STEPS = {
    "uv": ("uv venv -q --python {python} venv", "uv pip install --python venv"),
    "pip": ("{python} -m venv venv", "venv/bin/python -m pip install"),
}


@pytest.fixture(autouse=True)
def card(shell, hosts):
    offer(hosts)
    shell.env |= {"ROCM_TORCH_SELECT_SYSROOT": sysroot(shell.folder / "root", RAPHAEL, RX_9070)}


def launcher(shell, installer, torch="2.14.0", first=":"):
    make, install = STEPS[installer]
    cuda = f"torch=={torch}+cu128 torchvision --index-url {shell.hosts.url(PYTORCH + '/cu128')}"
    lines = ["#!/bin/sh -e", first, f"[ -d venv ] || {make.format(python=sys.executable)}", f"{install} {cuda}"]
    lines += [f"{install} painter", "venv/bin/python -c 'import torch; print(torch.__version__)'"]
    shell.file("webui.sh", "\n".join(lines) + "\n").chmod(0o755)


@pytest.mark.parametrize("installer", ["uv", slow("pip")])
def test_a_launcher_that_asks_for_cuda_gets_the_set(shell, hosts, installer):
    launcher(shell, installer)
    assert shell.run("run -- ./webui.sh").out.splitlines()[-1] == SET["torch"]
    venv = Venv(shell.folder / "venv", shell)
    assert venv.installed() == SET and guarded(venv)["torch"] == SET["torch"] and "painter" in everything(venv)
    assert not [path for path, *_ in hosts.log if "cu128" in path or path.startswith(f"{DEFAULT}/torch-")]
    hosts.log.clear()
    shell.run("run -- ./webui.sh")
    assert not [path for path, *_ in hosts.log if path.endswith(".whl")]


def test_a_pin_that_no_set_meets_names_relax(shell):
    launcher(shell, "uv", torch="2.1.0")
    assert "--relax" in shell.run("run -- ./webui.sh", status=1).err
    assert everything(Venv(shell.folder / "venv", shell)) == {}


def test_clean_leaves_the_hooks_of_a_running_command(shell, bare_venv):
    launcher(shell, "uv", first=f"{PROGRAM} clean --python 'an env'")
    assert shell.run("run -- ./webui.sh").out.splitlines()[-1] == SET["torch"]
    assert list(shell.folder.glob("cache_home/rocm-torch-select/**/sitecustomize.py"))
    shell.run("clean --python 'an env'")
    assert not list(shell.folder.glob("cache_home/rocm-torch-select/**/sitecustomize.py"))


def test_the_command_has_its_input_its_status_and_the_sets_variables(shell, bare_venv):
    with_usual_set(bare_venv)
    script = 'cat; echo "$1 $ROCR_VISIBLE_DEVICES"; echo no >&2; exit 42'
    done = shell.run("--python 'an env' run -- sh -c", script, "sh", "--gpu", stdin="typed\n", status=42)
    assert (done.out, done.err) == ("typed\n--gpu 1\n", "no\n")


def test_a_sitecustomize_of_the_users_still_runs(shell):
    shell.file("mine/sitecustomize.py", "print('mine')")
    assert shell.run("run --", sys.executable, "-c", "pass", PYTHONPATH=shell.folder / "mine").out == "mine\n"


@pytest.mark.slow
def test_a_launcher_with_a_pythonpath_of_its_own_gets_the_set(shell):
    script = f"{sys.executable} -m venv venv && PYTHONPATH=. venv/bin/python -m pip install painter"
    shell.run("run -- sh -c", script)
    assert Venv(shell.folder / "venv", shell).installed()["torch"] == "2.15.0+rocm10.2.0"


def test_a_torch_that_got_past_the_hooks_is_named_at_import(shell, bare_venv):
    script = '"$0" pip install -q --python "$1" torch && "$1" -c "import torch"'
    assert "[non-rocm-torch]" in shell.run("run -- sh -c", script, shutil.which("uv"), bare_venv.python).err
