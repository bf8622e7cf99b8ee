"""What `doctor`, `report` and an install make of the native libraries of an environment's packages."""

import json

import pytest
from conftest import PROGRAM
from support.binaries import EMPTY, ONES, code, install, library, torch

TORCH = "2.13.0+rocm7.2"
CODES = ("no-gpu-code", "needs-other-runtime", "needs-other-torch", "unreadable-library")


@pytest.fixture
def env(bare_venv):
    install(bare_venv.site, "torch", torch(), TORCH)
    return bare_venv


def ours(result):
    findings = (each for each in result.json["findings"] if each["code"] in CODES)
    return sorted((each["message"].split(" 1.0")[0].split()[-1], each["severity"], each["code"]) for each in findings)


def doctor(shell, env, gpu="gfx1201", **settings):
    return shell.ask(f"doctor --offline --gpu {gpu} --python", env.python, **settings)


def test_each_fault_is_a_warning_here_and_at_the_help_desk(shell, env):
    for name, data in {
        "secret-and-sound": library(amd=code("gfx1201"), takes={"libtorch_cpu.so": [EMPTY]}),
        "other-gpu": library(amd=code("gfx1030")),
        "older-rocm": library(amd=code("gfx1201"), needs=["libamdhip64.so.6"]),
        "for-cuda": library(needs=["libcudart.so.12"]),
        "older-torch": library(takes={"libtorch_cpu.so": [ONES]}),
        "cut": library(amd=code("gfx1030"))[:-100],
        "linker-script": b"INPUT(libc++.so.1)\n",
    }.items():
        install(env.site, name, {f"{name}/_C.so": data})
    here = doctor(shell, env)
    assert ours(here) == [
        ("cut", "warning", "unreadable-library"),
        ("for-cuda", "warning", "needs-other-runtime"),
        ("older-rocm", "warning", "needs-other-runtime"),
        ("older-torch", "warning", "needs-other-torch"),
        ("other-gpu", "warning", "no-gpu-code"),
    ]
    report = shell.run("report --gpu gfx1201 --python", env.python).out
    assert "secret" not in report
    assert shell.ask("doctor --offline", shell.file("report.json", report)).json["findings"] == here.json["findings"]


def test_an_error_message_that_names_the_library_makes_it_an_error(shell, env):
    install(env.site, "older-torch", {"k/_ops.so": library(takes={"libtorch_cpu.so": [ONES]})})
    report = json.loads(shell.run("report --gpu gfx1201 --python", env.python).out)
    report["symptoms"] = {"extension-abi": "_ops.so"}
    result = shell.ask("doctor --offline", shell.file("report.json", json.dumps(report)), status=1)
    assert result.codes("error") == ["needs-other-torch"]


def test_the_catalog_outranks_the_bytes_for_the_versions_that_it_knows(shell, env):
    install(env.site, "torchao", {"torchao/_C.so": library(needs=["libc10_cuda.so"])}, "0.18.0")
    install(env.site, "onnxruntime-gpu", {"onnxruntime/cuda.so": library(needs=["libcudart.so.12"])})
    assert not set(CODES) & set(doctor(shell, env).codes())


def test_beside_a_cuda_torch_only_that_is_the_fault(shell, bare_venv):
    install(bare_venv.site, "torch", torch(hip=None, cuda="13.0"), "2.13.0")
    install(bare_venv.site, "for-rocm", {"k/_C.so": library(amd=code("gfx1201"), needs=["libc10_hip.so"])})
    result = doctor(shell, bare_venv, status=1)
    assert "non-rocm-torch" in result.codes("error") and not ours(result)


@pytest.mark.parametrize(("gpu", "is_compiled"), [("gfx1201", False), ("gfx1010", True)])
def test_torchs_own_targets_outrank_the_catalog(shell, bare_venv, gpu, is_compiled):
    """By the catalog, this build has gfx1201 and lacks gfx1010. The long list must survive a report."""
    targets = [f"gfx{n}" for n in range(1300, 1340)] + ["gfx10-1-generic"]
    kernels = {f"torch/lib/rocblas/library/TensileLibrary_lazy_{gpu}.dat": b""}
    install(bare_venv.site, "torch", torch(targets=targets) | kernels, TORCH)
    report = shell.file("report.json", shell.run(f"report --gpu {gpu} --python", bare_venv.python).out)
    for result in (doctor(shell, bare_venv, gpu, status=None), shell.ask("doctor --offline", report, status=None)):
        assert ("gpu-arch-not-in-wheel" not in result.codes()) == is_compiled


def test_an_install_looks_only_at_the_packages_that_it_added(shell, env):
    packages = {
        "older": {"older/_C.so": library(needs=["libcudart.so.12"])},
        "kernels": {"kernels/a.so": library(), "kernels/b.so": library(amd=code("gfx1030"))},
        "host": {"host/_C.so": library(takes={"libtorch_cpu.so": [ONES]})},
        "cut": {"cut/_C.so": library()[:-1]},
        "pure": {"pure/__init__.py": b""},
        "editable": {"__editable__.editable-1.0.pth": b""},
    }
    for name, files in packages.items():
        install(env.site, name, files)
    lines = shell.command(
        PROGRAM.parent / "tests/added_code", env.python, "gfx1201", *list(packages)[1:]
    ).out.splitlines()
    assert lines[:5] == ["kernels amd", "host not-amd", "cut unknown", "pure no-library", "editable unknown"]
    assert sorted(lines[5:]) == ["warning needs-other-torch", "warning no-gpu-code", "warning unreadable-library"]
