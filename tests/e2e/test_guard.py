"""After `install`, plain pip and uv keep the set, and `import torch` gets its variables."""

import os
import shutil

import pytest
from conftest import Venv, slow
from support.applications import everything, offer, without
from support.environments import files_of, guarded, with_usual_set
from support.hosts import DEFAULT, STABLE
from support.machines import RAPHAEL, RX_9070, sysroot
from support.sets import device_set
from support.wheels import File

SET = device_set("gfx1201")


@pytest.fixture
def guard(shell, hosts, bare_venv):
    """`install` where the set is in place already, so that it only sets or lifts the guard."""
    runtimes = [File(name, "1.23.0") for name in ("onnxruntime", "onnxruntime-gpu")]
    node = File("node", "1.0", requires=["torch", "xformers", "onnxruntime-gpu"])
    offer(hosts, node, File("xformers", "0.0.30", requires=["torch==2.7.0"]), *runtimes)
    with_usual_set(bare_venv)
    return lambda words="": shell.run(f"install --gpu gfx1201 {words} --python", bare_venv.prefix)


@pytest.fixture
def plain(shell, bare_venv, request):
    """Runs an installer as a user does who has activated the environment."""

    def run(installer, words, **settings):
        if installer == "pip":
            return request.getfixturevalue("venv").pip(*words.split(), **settings)
        path = f"{bare_venv.python.parent}{os.pathsep}{shell.env['PATH']}"
        return shell.command("sh", "-c", f"uv pip {words}", PATH=path, VIRTUAL_ENV=bare_venv.prefix, **settings)

    return run


both = pytest.mark.parametrize("installer", [slow("pip"), "uv"])


@pytest.mark.parametrize("installer", ["pip", "uv"])
def test_an_upgrade_keeps_the_set(guard, plain, bare_venv, hosts, installer):
    guard()
    hosts.log.clear()
    plain(installer, "install --upgrade painter torch torchvision")
    assert bare_venv.installed() == SET and "painter" in everything(bare_venv)
    assert not [path for path, *_ in hosts.log if path.startswith((STABLE, f"{DEFAULT}/torch-"))]


@both
def test_a_command_that_needs_another_set_is_refused_and_names_ours(guard, plain, bare_venv, installer):
    guard()
    plain(installer, "--version" if installer == "pip" else "list")
    before = files_of(bare_venv)
    said = plain(installer, "install sketch==2.0", status=1).err
    assert "pip install" in said and "[application-conflict]" in said and files_of(bare_venv) == before


@both
def test_what_is_written_for_cuda_is_replaced_or_left_out(guard, plain, bare_venv, installer):
    guard()
    assert "[requirement-left-out]" in plain(installer, "install node").err
    have = everything(bare_venv)
    assert {"node", "onnxruntime"} <= set(have) and not {"xformers", "onnxruntime-gpu"} & set(have)
    assert bare_venv.installed() == SET


@both
@pytest.mark.parametrize("name", ["torchaudio", slow("torch")])
def test_an_uninstalled_member_comes_back_from_the_same_build(guard, plain, bare_venv, installer, name):
    guard()
    bare_venv.uv("uninstall", name)
    plain(installer, f"install {name}")
    assert bare_venv.installed() == SET


@pytest.mark.slow
@pytest.mark.parametrize("flag", ["-s", "-I"])
def test_it_holds_in_a_moved_environment_without_our_program(guard, shell, venv, flag):
    guard()
    moved = Venv(venv.prefix.rename(shell.folder / "moved"), shell)
    (moved.prefix / ".rocm-torch-select/rocm-torch-select").unlink()
    pip = (moved.python, flag, "-m", "pip", "install")
    shell.command(*pip, "--force-reinstall", "painter", PIP_CONSTRAINT=shell.file("mine.txt", "painter<2"))
    assert "rocm-torch-select pip install" in shell.command(*pip, "demanding", status=1).err
    assert moved.installed() == SET and "painter" in everything(moved)


@pytest.mark.slow
def test_another_target_is_left_alone(guard, shell, venv):
    guard()
    venv.pip("install", "--target", "away", "painter")
    assert (shell.folder / "away/torch-2.99.0.dist-info").exists() and venv.installed() == SET


def test_lifting_it_gives_the_environment_back_and_needs_no_gpu(guard, shell, bare_venv):
    before = files_of(bare_venv)
    guard("--no-guard")
    assert files_of(bare_venv) == before
    assert "Guarded" in guard().out and guarded(bare_venv)["torch"] == SET["torch"]
    assert not [*bare_venv.prefix.glob("pip.conf"), *shell.folder.glob("uv.toml")]
    assert "The guard is lifted" in shell.run("install --no-guard --python", bare_venv.prefix).out
    assert files_of(bare_venv) == before


def test_lifting_it_adds_nothing_to_a_smaller_set(guard, bare_venv):
    bare_venv.uv("uninstall", "torchaudio")
    guard("--packages torchvision")
    assert "The guard is lifted" in guard("--no-guard").out and bare_venv.installed() == without(SET, "torchaudio")


def test_an_environments_own_uv_stays(guard, shell, bare_venv):
    own = shell.file(bare_venv.prefix / "bin/uv", "#!/bin/sh\n")
    own.chmod(0o755)
    assert "[unguarded]" in guard().err
    guard("--no-guard")
    assert own.read_text() == "#!/bin/sh\n"


def test_importing_torch_sets_the_mask_for_the_machine_as_it_is_now(guard, shell, bare_venv):
    guard()

    def mask(code, *gpus, **env):
        root = sysroot(shell.folder / "root", *gpus)
        code += "; import os; print(os.environ.get('ROCR_VISIBLE_DEVICES'))"
        done = shell.command(bare_venv.python, "-c", code, ROCM_TORCH_SELECT_SYSROOT=root, **env)
        shutil.rmtree(root)
        assert done.err == ""
        return done.out.strip()

    assert mask("import torch", RAPHAEL, RX_9070) == "1"
    assert mask("import torch", RX_9070) == "None"
    assert mask("import torch", RAPHAEL, RX_9070, HIP_VISIBLE_DEVICES="1") == "None"
    assert mask("import json", RAPHAEL, RX_9070) == "None"


def test_a_torch_that_got_past_it_is_named_at_import(guard, shell, bare_venv):
    guard()
    bare_venv.uv("install", "torch==2.99.0")
    said = shell.command(bare_venv.python, "-B", "-c", "pass; import importlib.util as u; u.find_spec('torch')").err
    assert "was replaced by 2.99.0" in said and "rocm-torch-select install" in said


def test_a_fault_in_it_breaks_nothing(guard, shell, bare_venv):
    guard()
    (bare_venv.site / "_rocm_torch_select/facts.json").write_text("{")
    done = shell.command(bare_venv.python, "-c", "import torch, torchvision; print(torch.__version__)")
    assert done.out.strip() == SET["torch"] and done.err.count("[unguarded]") == 1


def test_the_doctor_knows_that_it_hides_the_integrated_gpu(guard, shell, bare_venv):
    root = sysroot(shell.folder / "root", RAPHAEL, RX_9070)
    for words, is_warned in (((), False), (("--no-guard",), True)):
        guard(*words)
        done = shell.ask("doctor --python", bare_venv.python, ROCM_TORCH_SELECT_SYSROOT=root, status=None)
        assert ("igpu-selected" in done.codes()) == is_warned
