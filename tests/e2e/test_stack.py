"""Choosing the GPU packages beyond torch. The expected versions are those of each package's own table."""

import shlex

import pytest
from support.hosts import DEFAULT, STABLE
from support.stack import (
    FRAMEWORKS,
    VLLM,
    VLLM_10_1,
    VLLM_10_2,
    default_index,
    jax,
    publish_stack,
    stable,
    versions,
    vllm_index,
)
from support.wheels import LINUX, File, therock

CARD = "--gpu gfx1201 --python 3.12 --platform linux"
WINDOWS = "--gpu gfx1201 --python 3.12 --platform windows"
SERVER = "--gpu gfx1201 --python 3.14 --platform linux"


@pytest.fixture(autouse=True)
def stack(hosts):
    publish_stack(hosts)


def some(result, *names):
    return [result.versions.get(name) for name in names]


def said(result, code):
    return " ".join(each["message"] for each in result.json["findings"] if each["code"] == code)


@pytest.mark.parametrize(
    ("words", "torch", "name", "version"),
    [
        (f"{CARD} --packages torchcodec", "2.15.0", "torchcodec", "0.13.0"),
        (f"{CARD} --packages torchcodec --torch 2.9", "2.9.1", "torchcodec", "0.9.1"),
        (f"{CARD} --packages torchcodec==0.9.1", "2.9.1", "torchcodec", "0.9.1"),
        (f"{CARD} --packages 'torchcodec>=0.16'", "2.15.0", "torchcodec", "0.16.0+cpu"),
        (f"{WINDOWS} --packages torchcodec", "2.15.0", "torchcodec", "0.16.0"),
        (f"{CARD} --packages torchao", "2.15.0", "torchao", "0.18.0"),
        (f"{CARD} --packages 'torchao==0.15.*'", "2.9.1", "torchao", "0.15.0"),
        (f"{CARD} --packages bitsandbytes", "2.15.0", "bitsandbytes", "0.50.2"),
        (f"{CARD} --packages triton", "2.15.0", "triton", "3.9.0+rocm10.2.0"),
        (f"{WINDOWS} --packages triton", "2.14.0", "triton-windows", "3.8.0.post29"),
        (f"{WINDOWS} --packages sageattention", "2.14.0", "triton-windows", "3.8.0.post29"),
        (f"{WINDOWS} --packages 'triton-windows==3.7.*'", "2.13.0", "triton-windows", "3.7.0.post26"),
        (f"{CARD} --packages torch,onnxruntime-gpu==1.19.2", "2.15.0", "onnxruntime", "1.19.2"),
        (f"{WINDOWS} --packages torch,onnxruntime-gpu", "2.15.0", "onnxruntime-directml", "1.24.4"),
        (f"{WINDOWS} --packages torch,onnxruntime-gpu==1.31.0", "2.15.0", "onnxruntime-directml", "1.24.4"),
        (f"{CARD} --packages torch,cupy-cuda12x", "2.15.0", "cupy-rocm-7-0", None),
    ],
)
def test_a_follower_and_torch_fit_each_other(shell, words, torch, name, version):
    result = shell.ask(words)
    assert result.versions["torch"].partition("+")[0] == torch
    assert some(result, name, "torchvision") == [version, None]
    assert not {"package-mismatch", "bitsandbytes-binary"} & set(result.codes())


def test_the_default_packages_ask_no_other_index(shell, hosts):
    shell.ask(CARD)
    assert {path.startswith(STABLE) for path, *_ in hosts.log} == {True}
    assert len(hosts.log) == 22, "a page and one read for each of the 11 members"


def test_a_hard_mismatch_is_refused_and_a_soft_one_is_named(shell):
    refused = shell.run(f"{CARD} --torch 2.15 --packages torchcodec==0.9.1", status=4).err
    assert "torchcodec 0.9.1 goes with torch 2.9" in refused
    result = shell.ask(f"{CARD} --torch 2.15 --packages torchao==0.15.0")
    assert result.versions["torchao"] == "0.15.0"
    assert "goes with torch 2.9.1" in said(result, "package-mismatch")


@pytest.mark.parametrize(
    ("words", "version", "why"),
    [
        (f"{CARD} --packages bitsandbytes==0.49.1", "0.49.1", "no library for this ROCm"),
        ("--gpu gfx906 --python 3.12 --platform linux --packages bitsandbytes", "0.50.2", "kernels for this GPU"),
    ],
)
def test_bitsandbytes_never_moves_the_set(shell, words, version, why):
    result = shell.ask(words)
    assert some(result, "torch", "bitsandbytes") == ["2.15.0+rocm10.2.0", version]
    assert why in said(result, "bitsandbytes-binary")


def test_a_missing_bitsandbytes_refuses_no_set(shell):
    result = shell.ask(f"{CARD} --packages bitsandbytes==0.1")
    assert some(result, "torch", "bitsandbytes") == ["2.15.0+rocm10.2.0", None]
    assert "bitsandbytes==0.1" in said(result, "requirement-left-out")


@pytest.mark.parametrize(("name", "version"), [("bitsandbytes", "0.60.0"), ("torchao==0.30.0", "0.30.0")])
def test_a_release_newer_than_the_catalog_gets_a_note(shell, hosts, name, version):
    hosts.publish(DEFAULT, [*default_index(), File(name.partition("=")[0], version)])
    result = shell.ask(f"{CARD} --packages {name}")
    assert version in said(result, "newer-than-catalog")
    assert result.versions["torch"] == "2.15.0+rocm10.2.0" and not result.codes("warning")


def test_an_outage_of_the_default_index_gives_no_older_torch(shell, hosts):
    hosts.tricks[f"{DEFAULT}/*"] = lambda handler: handler.answer(501)
    shell.ask(f"{CARD} --packages torchcodec --strict", status=5)
    result = shell.ask(f"{CARD} --packages torchcodec")
    assert some(result, "torch", "torchcodec") == ["2.15.0+rocm10.2.0", None]
    assert "torchcodec" in said(result, "requirement-left-out")


def test_onnxruntime_for_the_cpu_is_taken_where_directml_has_no_wheel(shell, hosts):
    hosts.publish(DEFAULT, default_index(), without=["onnxruntime_directml*"])
    result = shell.ask(f"{WINDOWS} --packages 'torch,onnxruntime-gpu<1.20'")
    assert some(result, "onnxruntime", "onnxruntime-directml") == ["1.19.2", None]
    assert "requirement-left-out" not in result.codes()


def test_apex_and_the_compiler_come_from_torchs_build(shell, hosts):
    files = stable()
    for each in files:
        if each.name == "rocm":
            each.requires.append(f"rocm-sdk-devel=={each.version}; extra == 'devel'")
    files += versions("apex", "1.14.0+rocm10.2.0", "1.13.0+rocm10.1.0") + versions("rocm-sdk-devel", "10.2.0")
    hosts.publish(STABLE, files)
    result = shell.ask(f"{CARD} --packages 'apex,rocm[devel,libraries]'")
    assert some(result, "torch", "apex", "rocm-sdk-devel") == ["2.14.0+rocm10.2.0", "1.14.0+rocm10.2.0", "10.2.0"]
    printed = shlex.split(shell.run(f"{CARD} --packages 'torch,rocm[devel]' --format args").out)
    assert "rocm[libraries,devel]==10.2.0" in printed


def test_jax_alone_gets_the_sdk_and_no_torch(shell):
    assert shell.ask(f"{CARD} --packages jax").versions == {
        **dict.fromkeys(["jax-rocm10-plugin", "jax-rocm10-pjrt"], "0.11.2+rocm10.2.0"),
        **dict.fromkeys(["jax", "jaxlib"], "0.11.2"),
        **dict.fromkeys(["rocm", "rocm-sdk-core", "rocm-sdk-libraries", "rocm-sdk-device-gfx1201"], "10.2.0"),
    }
    old = shell.ask(f"{CARD} --packages 'jax<0.11'")
    assert some(old, "jax-rocm10-plugin", "rocm") == ["0.10.2+rocm10.1.0", "10.1.0"]
    assert "FFI" in said(old, "package-mismatch")


def test_two_roots_share_one_rocm(shell, hosts):
    assert some(shell.ask(f"{CARD} --packages 'jax==0.11.1,torch'"), "torch", "jax-rocm10-plugin") == [
        "2.15.0+rocm10.2.0",
        "0.11.1+rocm10.2.0",
    ]
    hosts.publish(STABLE, stable() + jax("10.1.0", "0.11.1"))
    result = shell.ask(f"{CARD} --packages torch,jax --refresh")
    assert some(result, "torch", "jax-rocm10-plugin") == ["2.13.0+rocm10.1.0", "0.11.1+rocm10.1.0"]


def test_tensorflow_is_amds_and_needs_the_sdks_libraries(shell, hosts):
    result = shell.ask(f"{CARD} --packages tensorflow")
    assert some(result, "tensorflow-rocm", "rocm-sdk-device-gfx1201", "torch") == ["2.21.0+rocm10.2.0", "10.2.0", None]
    assert result.plan["packages"][0]["url"].startswith(hosts.url(FRAMEWORKS))
    assert "LD_LIBRARY_PATH=SITE/_rocm_sdk_core/lib" in said(result, "env-needed")


@pytest.mark.parametrize("name", ["jax", "vllm", "tensorflow", "apex"])
def test_windows_is_refused_with_the_reason(shell, hosts, name):
    result = shell.ask(f"{WINDOWS} --packages {name}", status=4)
    assert "Linux only" in said(result, "package-unavailable")
    assert not hosts.log


def test_vllm_decides_torch_and_brings_its_own_triton(shell, hosts):
    result = shell.ask(f"{SERVER} --packages vllm")
    assert some(result, "vllm", "torch", "amd-aiter", "flash-attn", "triton") == [
        VLLM_10_2,
        "2.14.0+rocm10.2.0",
        "0.1.24.post1",
        "2.8.3",
        "3.8.0+git669b31ac",
    ]
    triton = next(each for each in result.plan["packages"] if each["name"] == "triton")
    assert triton["url"].startswith(hosts.url(VLLM)) and triton["replaces"].startswith(hosts.url(STABLE))
    assert result.plan["env"] == {"FLASH_ATTENTION_TRITON_AMD_ENABLE": "TRUE"}
    older = shell.ask(f"{SERVER} --packages vllm --torch 2.13")
    assert some(older, "vllm", "amd-aiter", "triton") == [VLLM_10_1, "0.1.22.post2.dev0", "3.8.0+rocm10.1.0"]


@pytest.mark.parametrize(
    ("words", "reason"),
    [(CARD, "Python 3.14"), (SERVER.replace("gfx1201", "gfx1030"), "no kernels for gfx1030")],
)
def test_a_refused_vllm_says_why(shell, words, reason):
    assert reason in shell.run(f"{words} --packages vllm", status=4).err


def test_a_limit_on_vllm_is_answered_with_vllms_versions(shell):
    assert "from 0.29.1.dev0 to 0.32.1.dev0\n" in shell.run(f"{SERVER} --packages 'vllm>=0.34'", status=4).err


@pytest.mark.parametrize(
    ("requires", "chosen", "torch"),
    [(["torch==2.15.0"], "0.40.0+rocm10.2.0", "2.15.0+rocm10.2.0"), ([], VLLM_10_2, "2.14.0+rocm10.2.0")],
)
def test_a_new_vllm_is_taken_if_its_metadata_names_torch(shell, hosts, requires, chosen, torch):
    hosts.publish(VLLM, [*vllm_index(), File("vllm", "0.40.0+rocm10.2.0", f"cp314-cp314-{LINUX}", requires)])
    result = shell.ask(f"{SERVER} --packages vllm")
    assert some(result, "vllm", "torch") == [chosen, torch]
    assert ("newer-than-catalog" in result.codes()) == (not requires)


def test_an_image_gets_every_target_of_the_best_set(shell, hosts):
    hosts.publish(STABLE, therock("10.2.0", ["2.15"], ["gfx942", "gfx1201", "gfx1370"], pythons=(12,)))
    result = shell.ask("--gpu all --python 3.12 --platform linux")
    assert sorted(result.plan["targets"]) == ["gfx1201", "gfx1370", "gfx942"]
    assert "amd-torchvision-device-gfx1370" in result.versions and not result.codes()


@pytest.mark.parametrize(
    ("words", "without", "sdk"),
    [
        ("", [], "10.2.1"),
        ("--rocm 10.2.1", [], "10.2.1"),
        ("--rocm 10.2.0", [], "10.2.0"),
        ("", ["*core-10.2.1*"], "10.2.0"),
    ],
)
@pytest.mark.slow
def test_the_line_installs_the_sdk_patch_release_of_the_plan(shell, hosts, words, without, sdk):
    files = therock("10.2.0", pythons=(12,))
    for each in files:
        if "torch" in each.name:
            each.requires = [line.replace("==10.2.0", "~=10.2.0") for line in each.requires]
    files += therock("10.2.1", []) + versions("filelock", "3.0") + versions("numpy", "2.0")
    hosts.publish(STABLE, files, without=without)
    result = shell.ask(f"{CARD} {words}")
    assert some(result, "torch", "rocm-sdk-device-gfx1201") == ["2.15.0+rocm10.2.0", sdk] and result.plan["rocm"] == sdk
    _, url, *pins = shlex.split(shell.run(f"{CARD} {words} --format args").out)
    options = f"-q --no-annotate --no-header --python-version 3.12 --default-index {url}".split()
    resolved = shell.command("uv", "pip", "compile", "-", *options, stdin="\n".join(pins)).out
    assert dict(line.split("==") for line in resolved.split()) == result.versions | {"filelock": "3.0", "numpy": "2.0"}


@pytest.mark.parametrize("name", ["filelock", "setuptools"])
def test_an_index_without_an_ordinary_package_is_named(shell, hosts, name):
    assert not shell.ask(f"{CARD} --strict").codes()
    hosts.publish(STABLE, stable(), without=[f"{name}-*"])
    other_cache = shell.folder / "other"
    assert name in said(shell.ask(f"{CARD} --strict", XDG_CACHE_HOME=other_cache), "line-not-enough")


@pytest.mark.parametrize(
    ("line", "code"),
    [
        ("kernels @ http://127.0.0.1:1/kernels-1.0%2Bcu128.torch2.9-py3-none-any.whl", "needs-cuda"),
        ("kernels==1.0+cu128", "needs-cuda"),
        ("tensorrt-cu12", "needs-cuda"),
        ("nvidia-cudnn-frontend", "needs-cuda"),
        ("nvidia-cudnn-cu12==9.1", "requirement-left-out"),
        ("jax[cuda12]", "package-substituted"),
        ("nvidia-ml-py", None),
        ("amd-torch-device-gfx942==2.13.0", None),
    ],
)
def test_a_line_written_for_another_gpu_is_named(shell, line, code):
    result = shell.ask(f"{CARD} -r", shell.file("r.txt", line), PATH="")
    assert [each for each in result.codes() if each != "limits-unchecked"] == [code] * bool(code)
    assert result.versions["torch"] == "2.15.0+rocm10.2.0"
