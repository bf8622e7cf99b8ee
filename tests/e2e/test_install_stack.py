"""Installing and guarding sets that hold more than torch, or no torch, or another backend's."""

import sys
from dataclasses import replace

import pytest
from conftest import slow
from support.environments import guarded
from support.hosts import DEFAULT, PYTORCH, STABLE
from support.stack import VLLM, VLLM_10_2, default_index, publish_stack, stable, versions, vllm_index
from support.wheels import LINUX, File, ordinary, torch_files

TAG = f"cp3{sys.version_info.minor}-cp3{sys.version_info.minor}-{LINUX}"


@pytest.fixture
def install(shell, hosts, bare_venv, request):
    publish_stack(hosts)
    hosts.publish(VLLM, [replace(each, tag=TAG) for each in vllm_index()])

    def run(words="", installer="uv", **settings):
        if installer == "pip":
            request.getfixturevalue("venv")
        return shell.ask(
            f"install --gpu gfx1201 --installer {installer} {words} --python", bare_venv.prefix, **settings
        )

    return run


def everything(venv):
    found = (each.name.removesuffix(".dist-info").split("-") for each in venv.site.glob("*.dist-info"))
    return {name.replace("_", "-"): version for name, version in found}


@pytest.mark.parametrize("installer", ["uv", slow("pip")])
def test_vllms_triton_stays_as_long_as_vllm_does(install, shell, bare_venv, installer):
    install("--packages vllm", installer)
    assert [everything(bare_venv)[name] for name in ("vllm", "triton")] == [VLLM_10_2, "3.8.0+git669b31ac"]
    assert "filelock" in everything(bare_venv) and guarded(bare_venv)["triton"] == "3.8.0+git669b31ac"
    install("painter", installer)
    assert everything(bare_venv)["triton"] == "3.8.0+git669b31ac" and not install("--offline").json["changed"]
    bare_venv.uv("uninstall", "vllm")
    install("", installer)
    assert everything(bare_venv)["triton"] == "3.8.0+rocm10.2.0"


@pytest.mark.slow
def test_jax_alone_is_kept_and_then_shares_its_rocm_with_torch(install, bare_venv):
    install("--packages jax --rocm 10.1")
    assert "torch" not in everything(bare_venv) and guarded(bare_venv)["jaxlib"] == "0.11.1"
    assert not install("--packages jax --offline").json["changed"]
    install()
    have = everything(bare_venv)
    assert have["jax-rocm10-plugin"] == f"{have['jax']}+rocm{have['rocm']}" and have["torch"].endswith(have["rocm"])


def test_a_follower_moves_with_torch(install, bare_venv):
    install("--packages torchcodec,bitsandbytes --torch 2.9")
    assert guarded(bare_venv)["torchcodec"] == "0.9.1" and "bitsandbytes" in everything(bare_venv)
    install("--packages torch --torch 2.15")
    assert everything(bare_venv)["torchcodec"] == guarded(bare_venv)["torchcodec"] == "0.13.0"


def test_the_compiler_moves_with_the_set_and_rules_out_none(install, hosts, bare_venv):
    hosts.publish(STABLE, stable() + versions("rocm-sdk-devel", "10.2.0", "10.1.0"))
    install("--packages torch,rocm-sdk-devel")
    install("--packages torch --torch 2.13")
    assert everything(bare_venv)["rocm-sdk-devel"] == "10.1.0"
    assert "rocm-sdk-devel" in " ".join(install("--packages torch --torch 2.9").json["actions"])
    assert everything(bare_venv)["rocm"] == "10.0.0" and "rocm-sdk-devel" not in everything(bare_venv)


def test_what_was_left_out_or_substituted_is_not_put_back(install, shell, hosts, bare_venv):
    needs = ["torch", "xformers", "onnxruntime-gpu"]
    hosts.publish(
        DEFAULT,
        [
            *default_index(),
            File("xformers", "0.0.36"),
            File("onnxruntime-gpu", "1.31.0"),
            File("studio", "1", requires=needs),
        ],
    )
    install("studio")
    assert set(everything(bare_venv)) & {"studio", "xformers", "onnxruntime", "onnxruntime-gpu"} == {
        "studio",
        "onnxruntime",
    }
    hosts.log.clear()
    assert not install("studio", PATH="").json["changed"] and hosts.log == []
    install("--torch 2.14")
    assert not set(everything(bare_venv)) & {"xformers", "onnxruntime-gpu"}


def test_a_cpu_build_is_kept_and_takes_the_place_of_the_whole_rocm_set(install, shell, hosts, bare_venv):
    cpu = {"torch": "2.15.0+cpu", "torchvision": "0.29.2+cpu", "torchaudio": "2.11.1+cpu"}
    files = [
        File(name, version, TAG, holds=torch_files(version, None) if name == "torch" else {})
        for name, version in cpu.items()
    ]
    hosts.publish(f"{PYTORCH}/cpu", files + ordinary())
    install()
    words = ("install --backend cpu --python", bare_venv.prefix)
    shell.run(*words)
    assert bare_venv.installed() == guarded(bare_venv) == cpu
    assert not shell.ask(*words, "--offline").json["changed"]


def test_a_package_that_is_written_over_goes_without_taking_the_shared_files(shell, hosts, bare_venv):
    bare_venv.unpack(File("onnxruntime", "1.31.0", holds={"onnxruntime/__init__.py": "cpu", "onnxruntime/cpu.so": ""}))
    gpu = File("onnxruntime-gpu", "1.31.0", holds={"onnxruntime/__init__.py": "gpu"})
    hosts.publish(DEFAULT, [gpu, File("studio", "1", requires=["onnxruntime-gpu"])])
    shell.run("install studio --backend cuda --gpu sm_86 --python", bare_venv.prefix)
    assert everything(bare_venv) == {"studio": "1", "onnxruntime-gpu": "1.31.0"}
    assert {each.name: each.read_text() for each in (bare_venv.site / "onnxruntime").iterdir()} == {
        "__init__.py": "gpu"
    }


@pytest.mark.parametrize("commands", [("studio", "helper"), ("studio helper",), ("helper", "studio")])
def test_a_gpu_runtime_serves_a_dependency_on_the_plain_one(shell, hosts, bare_venv, commands):
    runtimes = [
        File(each, "1.31.0", holds={"onnxruntime/__init__.py": each}) for each in ("onnxruntime", "onnxruntime-gpu")
    ]
    applications = [File("studio", "1", requires=["onnxruntime-gpu"]), File("helper", "1", requires=["onnxruntime"])]
    hosts.publish(DEFAULT, runtimes + applications)
    here = ("--backend", "cuda", "--gpu", "sm_86", "--python", bare_venv.python)
    for names in commands:
        shell.ask(f"install {names}", *here)
    assert set(everything(bare_venv)) == {"studio", "helper", "onnxruntime-gpu"}
    assert (bare_venv.site / "onnxruntime/__init__.py").read_text() == "onnxruntime-gpu"
    assert not shell.ask("install studio helper", *here).json["changed"]
