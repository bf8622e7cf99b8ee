"""`rocm-torch-select pip ...` and `rocm-torch-select uv ...`."""

import json
import os
import shutil
import sys

import pytest
from conftest import Venv, slow
from support.applications import everything, offer, without
from support.machines import GEFORCE, RAPHAEL, sysroot
from support.sets import device_set
from support.wheels import File

SKETCH_SET = without(device_set("gfx1201", line="2.14"), "torchaudio")
ECHO = f"#!{sys.executable}\nimport json, sys\nprint(json.dumps([sys.argv[1:], sys.stdin.read()]))\nsys.exit(42)\n"


@pytest.fixture(autouse=True)
def applications(shell, hosts):
    offer(hosts)
    shell.env |= {"ROCM_TORCH_SELECT_GPU": "gfx1201"}


def activate(shell, venv):
    shell.env |= {"VIRTUAL_ENV": venv.prefix, "PATH": f"{venv.python.parent}{os.pathsep}{shell.env['PATH']}"}


@pytest.mark.parametrize(
    "words", ["pip install -qU", "uv pip install --no-cache -U", slow("pip install --force-reinstall")]
)
def test_an_install_gets_the_set(shell, venv, words):
    activate(shell, venv)
    shell.run(f"{words} sketch")
    assert venv.installed() == SKETCH_SET and everything(venv)["sketch"] == "2.0"


def test_uvs_own_arguments_name_the_target_the_files_and_a_dry_run(shell, bare_venv):
    shell.file("r.txt", "sketch\n")
    assert "2.14.0+rocm10.1.0" in shell.run("uv -n pip install -p 'an env' --dry-run -rr.txt").err
    assert everything(bare_venv) == {}
    shell.run("uv pip install --python 'an env' -r r.txt -c", shell.file("c.txt", "sketch<2\n"))
    assert bare_venv.installed() == without(device_set("gfx1201"), "torchaudio", "torchvision")


def test_upgrade_stops_at_the_release_that_was_resolved(shell, hosts, bare_venv):
    activate(shell, bare_venv)
    shell.run("uv pip install sketch")
    offer(hosts, File("sketch", "3.0", requires=["torch>=2.15", "torchvision"]))
    done = shell.run("uv pip install -U --refresh sketch")
    assert everything(bare_venv)["sketch"] == "2.0" and bare_venv.installed() == SKETCH_SET
    assert "sketch-core 2.0 requires torch>=2.4,<2.15" in done.err and "0.99" not in done.err


def test_what_needs_no_set_runs_unchanged(shell, bare_venv):
    activate(shell, bare_venv)
    done = shell.run("uv pip install plain")
    assert done.out == "" and "+ plain==1.0" in done.err and set(everything(bare_venv)) == {"plain", "numpy"}
    assert shell.run("uv pip freeze").out == "numpy==2.4.0\nplain==1.0\n"
    assert "absent was not found" in shell.run("uv pip install absent", status=1).err
    shell.run("uv pip install plain --target away")
    assert list(shell.folder.glob("away/plain-*"))


@pytest.mark.parametrize("name", ["pip", "uv"])
def test_another_command_gets_its_arguments_its_input_and_its_status(shell, hosts, name):
    shell.file(f"echo/{name}", ECHO).chmod(0o755)
    words = ["show", "--gpu", "a b", "", "--", "--help", "-r", "é\"'$x"]
    done = shell.run(name, *words, stdin="typed", status=42, PATH=shell.folder / "echo")
    assert json.loads(done.out) == [words, "typed"] and done.err == "" and hosts.log == []


@pytest.mark.parametrize("gpus", [(), (GEFORCE, RAPHAEL)])
def test_a_machine_that_is_not_ours_runs_it_unchanged(shell, bare_venv, gpus):
    activate(shell, bare_venv)
    root = sysroot(shell.folder / "root", *gpus)
    done = shell.run("--sysroot", root, "uv", "pip", "install", "painter", ROCM_TORCH_SELECT_GPU=None)
    assert bare_venv.installed() == {"torch": "2.99.0 (impostor)"} and done.out == ""
    # Where no GPU shows, as while an image is built, the user may have meant an AMD one.
    assert ("warning" in done.err, "[non-rocm-torch]" in done.err) == (not gpus, not gpus)


@pytest.mark.parametrize("option", ["--target away", "--exact"])
def test_an_argument_that_rules_out_a_right_choice_is_named(shell, bare_venv, option):
    activate(shell, bare_venv)
    assert option.split()[0] in shell.run(f"uv pip install sketch {option}", status=2).err
    assert everything(bare_venv) == {}


@pytest.mark.parametrize("option", ["--torch-backend cu128", "--directory elsewhere"])
def test_an_argument_that_could_bring_another_torch(shell, bare_venv, option):
    activate(shell, bare_venv)
    (shell.folder / "elsewhere").mkdir()
    shell.run(f"uv pip install sketch {option}")
    assert bare_venv.installed() == SKETCH_SET


def test_uv_needs_an_environment_which_venv_makes(shell):
    base = os.path.dirname(os.path.realpath(sys.executable))
    (shell.folder / "only-uv").mkdir()
    (shell.folder / "only-uv/uv").symlink_to(shutil.which("uv"))
    shell.env["PATH"] = os.pathsep.join([str(shell.folder / "only-uv"), base])
    assert "No virtual environment found" in shell.run("uv pip install sketch", status=2).err
    shell.run("--installer uv --venv new --python {}.{} uv pip install sketch".format(*sys.version_info))
    assert Venv(shell.folder / "new", shell).installed() == SKETCH_SET
