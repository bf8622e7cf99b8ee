"""`doctor` on live environments, made and broken with a real installer."""

import os
import pty
import re
import subprocess

import pytest
from conftest import slow
from support.hosts import DEFAULT, FAMILIES, NIGHTLY, PYTORCH, STABLE
from support.machines import RAPHAEL, RX_7900, RX_9070, STRIX_HALO, Gpu, put, sysroot
from support.stack import default_index, jax, publish_stack, versions
from support.wheels import File, ordinary, temptations, therock

SET = ("torch[device-gfx1201]", "torchvision[device-gfx1201]", "torchaudio")
FAMILY = f"{FAMILIES}/gfx120X-all"

# The commands that break an environment, each with its index.
BREAKAGES = {
    "non-rocm-torch": [(DEFAULT, "install", "torch", "torchvision")],
    "missing-device-package": [(STABLE, "install", "torch")],
    "wrong-family": [(f"{FAMILIES}/gfx110X-all", "install", "torch")],
    "mixed-builds": [(STABLE, "install", *SET), (STABLE, "install", "torchaudio==2.11.0.3+rocm10.1.0")],
    "non-rocm-companion": [(STABLE, "install", SET[0]), (DEFAULT, "install", "torchaudio")],
    "missing-family-package": [(STABLE, "install", *SET), (STABLE, "uninstall", "amd-torch-device-gfx12-0")],
    "rocm-sdk-skew": [(STABLE, "install", *SET), (STABLE, "install", "rocm-sdk-core==10.1.0")],
    "placeholder-package": [(STABLE, "install", *SET), (DEFAULT, "install", "rocm==0.1.0")],
    "triton-conflict": [(STABLE, "install", *SET), (f"{PYTORCH}/rocm7.2", "install", "triton-rocm")],
    "missing-dependency": [(STABLE, "install", *SET), (STABLE, "uninstall", "rocm-sdk-core")],
}


@pytest.fixture
def env(request):
    """An environment that is repaired with uv, or with pip if a test's parameter says so."""
    return request.getfixturevalue("venv" if getattr(request, "param", "uv") == "pip" else "bare_venv")


def prepare(env, hosts, *steps):
    for index, *words in steps:
        env.uv(*words, UV_DEFAULT_INDEX=hosts.url(index))


def where(shell, env, *gpus, **settings):
    return "--python", env.python, "--sysroot", sysroot(shell.folder / "root", *gpus, **settings)


def faults(shell, here, **variables):
    return shell.ask("doctor", *here, status=None, **variables).codes("error", "warning")


def printed_repair(out):
    return re.search(r"^To repair the packages.*?:\n\n(.*)", out, re.M | re.S)[1]


@pytest.mark.parametrize(
    ("env", "code"),
    [*(("uv", code) for code in BREAKAGES), *(slow("pip", code) for code in BREAKAGES)],
    indirect=["env"],
)
def test_printed_command_repairs(shell, env, hosts, code):
    prepare(env, hosts, *BREAKAGES[code])
    here = where(shell, env, RX_9070)
    assert faults(shell, here)[0] == code
    shell.command("sh", "-ec", printed_repair(shell.run("doctor", *here, status=None).out))
    assert faults(shell, here) == []
    assert "impostor" not in str(env.installed())


@pytest.mark.parametrize("code", ["non-rocm-torch", "wrong-family", "placeholder-package", "triton-conflict"])
def test_fix_repairs_with_yes(shell, env, hosts, code):
    prepare(env, hosts, *BREAKAGES[code])
    here = where(shell, env, RX_9070)
    shell.run("doctor --fix --yes", *here)
    assert faults(shell, here) == []
    # A repair keeps a ROCm torch.
    kernels = "rocm-sdk-libraries-gfx120x-all" if code == "wrong-family" else "amd-torch-device-gfx1201"
    assert env.installed()[kernels] == ("7.13.0" if code == "wrong-family" else "2.15.0+rocm10.2.0")
    assert (env.site / "triton/__init__.py").exists()


def test_lost_kernel_file_is_found_and_restored(shell, env, hosts):
    prepare(env, hosts, (STABLE, "install", *SET))
    kernels, here = env.site / "torch/.kpack/torch_gfx1201.kpack", where(shell, env, RX_9070)
    kernels.unlink()
    assert faults(shell, here) == ["missing-device-package"]
    shell.run("doctor --fix --yes", *here)
    assert kernels.exists()


def test_fix_asks_and_keeps_the_installed_torch(shell, env, hosts):
    prepare(env, hosts, (STABLE, "install", "torch==2.14.0"))
    here, before = where(shell, env, RX_9070), env.installed()

    def answer(reply):
        ours, theirs = pty.openpty()
        os.write(ours, reply)
        command = [*shell.program, "doctor", "--fix", *here]
        done = subprocess.run(command, stdin=theirs, stdout=subprocess.PIPE, stderr=theirs, env=shell.env, timeout=300)
        assert b"The plan" in os.read(ours, 1 << 16)
        os.close(ours)
        os.close(theirs)
        return done.returncode

    assert "Nothing was changed" in shell.run("doctor --fix", *here, status=1).out
    assert (answer(b"n\n"), env.installed()) == (1, before)
    assert answer(b"y\n") == 0
    assert env.installed()["amd-torch-device-gfx1201"] == before["torch"] == "2.14.0+rocm10.1.0"


@pytest.mark.parametrize(
    ("gpu", "options"),
    [
        (RX_9070, ""),
        (RX_7900, "--torch 2.14"),
        (STRIX_HALO, "--packages torch"),
        (RX_9070, "--layout family"),
        (Gpu(3, 0x15BF, 110003), "--layout family"),
        (RX_9070, "--channel pytorch"),
        (STRIX_HALO, "--channel pytorch"),
        (Gpu(3, 0x73BF, 100300), "--channel pytorch"),
        (Gpu(3, 0x73DF, 100301), "--channel pytorch --allow-override"),
    ],
)
def test_what_select_chooses_is_healthy(shell, env, gpu, options):
    here = where(shell, env, gpu)
    variables = shell.ask(f"install {options}", *here).plan["env"]
    assert faults(shell, here, **variables) == []
    listing = f"{shell.ask('detect', *here).selected[0]}\n" + "".join(f"{k}={v}\n" for k, v in variables.items())
    assert shell.ask("doctor -", stdin=listing + env.uv("list").out).codes("error", "warning") == []


def test_faults_outside_the_packages(shell, env, hosts):
    prepare(env, hosts, (FAMILY, "install", "torch"))
    installed = env.installed()

    def on(name, *gpus, **settings):
        return "--python", env.python, "--sysroot", sysroot(shell.folder / name, *gpus, **settings)

    alone, pair = on("alone", RX_9070), on("pair", RAPHAEL, RX_9070)
    assert faults(shell, alone, HSA_OVERRIDE_GFX_VERSION="12.0.1", HIP_VISIBLE_DEVICES="0") == []
    assert faults(shell, alone, HSA_OVERRIDE_GFX_VERSION="11.0.0") == ["hsa-override-conflict"]
    assert faults(shell, alone, HIP_VISIBLE_DEVICES="1") == ["gpu-masked"]
    assert faults(shell, alone, ROCM_PATH="/opt/rocm-6.2.0") == ["system-rocm-shadowing"]
    assert faults(shell, pair) == ["igpu-selected"]
    assert faults(shell, pair, HIP_VISIBLE_DEVICES="1") == []
    assert "kernel-too-old" in faults(shell, on("old", Gpu(3, 0x1586, 110501, more=""), kernel="6.14.0-37-generic"))
    assert "kernel-too-old" not in faults(shell, on("backport", STRIX_HALO, kernel="6.14.0-37-generic"))
    wsl = on("wsl", kernel="6.6.87.2-microsoft-standard-WSL2")
    assert faults(shell, (*wsl, "--gpu", "gfx1201")) == ["wsl-runtime"]
    (alone[-1] / "dev/kfd").unlink()
    assert faults(shell, alone) == ["kfd-access"]
    assert "load the amdgpu driver" in shell.run("doctor --fix --yes", *alone, status=1).out
    assert env.installed() == installed


def test_torch_is_not_imported_without_run(shell, env, hosts):
    prepare(env, hosts, (STABLE, "install", SET[0]))
    put(env.site / "torch/__init__.py", "open('imported', 'w')")
    assert shell.run("doctor", *where(shell, env, RX_9070)).out.startswith("No fault found.")
    assert not (shell.folder / "imported").exists()


def test_empty_environment(shell, env):
    assert faults(shell, where(shell, env, RX_9070)) == ["no-torch"]


@pytest.mark.parametrize("way", ["printed", "fix", "install"])
@pytest.mark.parametrize(
    ("code", "file", "text"),
    [
        ("damaged-package", "torch/__init__.py", None),
        (
            "unsupported-python",
            "torch-2.15.0+rocm10.2.0.dist-info/WHEEL",
            "Wheel-Version: 1.0\nTag: cp39-cp39-linux_x86_64",
        ),
        ("non-rocm-torch", "torch/version.py", "hip = None"),
    ],
)
@pytest.mark.slow
def test_a_spoilt_torch_is_installed_again(shell, env, hosts, code, file, text, way):
    prepare(env, hosts, (STABLE, "install", *SET))
    here = where(shell, env, RX_9070)
    (env.site / file).unlink()
    if text:
        put(env.site / file, text)
    assert faults(shell, here) == [code]
    if way == "printed":
        shell.command("sh", "-ec", printed_repair(shell.run("doctor", *here, status=1).out))
    else:
        shell.run("install" if way == "install" else "doctor --fix --yes", *here)
    assert faults(shell, here) == []


def test_the_repair_of_a_guarded_environment_is_not_left_to_pip(shell, env):
    shell.run("install --gpu gfx1100 --layout family --python", env.python)
    here = where(shell, env, RX_9070)
    assert [line.split(" --python")[0] for line in shell.ask("doctor", *here, status=1).json["repair"]] == [
        "rocm-torch-select doctor --fix"
    ]
    report = shell.file("report.json", shell.run("report", *here).out)
    assert shell.ask("doctor", report, status=1).json["repair"] == ["rocm-torch-select doctor --fix"]


def test_fix_does_not_take_an_outage_for_a_set_that_is_gone(shell, env, hosts):
    hosts.publish(NIGHTLY, therock("10.3.0a20261220") + ordinary())
    prepare(env, hosts, (NIGHTLY, "install", "torch"))
    before = env.installed()
    hosts.tricks[f"{NIGHTLY}/*"] = lambda request: request.answer(503)
    assert "503" in shell.run("doctor --fix --yes", *where(shell, env, RX_9070), status=5).err
    assert env.installed() == before


def test_the_repair_keeps_a_set_that_runs_under_an_override(shell, env, hosts):
    prepare(env, hosts, (f"{PYTORCH}/rocm7.2", "install", "torch"), (DEFAULT, "install", "torchaudio"))
    here = where(shell, env, Gpu(3, 0x73DF, 100301))
    repair = shell.ask("doctor", *here, status=1, HSA_OVERRIDE_GFX_VERSION="10.3.0").json["repair"]
    assert len(repair) == 1 and "torchaudio==2.11.0+rocm7.2" in repair[0]


def test_a_torch_from_outside_the_environment_is_located(shell, env):
    shell.command("uv", "pip", "install", "--python", env.python, "--target", "extra", "torch")
    said = shell.run("doctor", *where(shell, env, RX_9070), status=1, PYTHONPATH=shell.folder / "extra").out
    assert f"{shell.folder}/extra/torch-2.99.0.dist-info, outside this environment" in said


@pytest.mark.parametrize("how", ["printed", "fixed"])
@pytest.mark.parametrize(
    ("name", "old", "new", "code"),
    [
        ("torchcodec", "0.9.1", "0.13.0", "package-mismatch"),
        ("bitsandbytes", "0.49.1", "0.50.2", "bitsandbytes-binary"),
    ],
)
@pytest.mark.slow
def test_a_package_that_follows_torch_is_repaired_and_torch_stays(shell, env, hosts, how, name, old, new, code):
    hosts.publish(DEFAULT, [*temptations(), File(name, old), File(name, new)])
    prepare(env, hosts, (STABLE, "install", *SET), (DEFAULT, "install", f"{name}=={old}"))
    here, before = where(shell, env, RX_9070), env.installed()
    assert faults(shell, here) == [code]
    if how == "printed":
        shell.command("sh", "-ec", printed_repair(shell.run("doctor", *here, status=None).out))
    else:
        shell.run("doctor --fix --yes --no-guard", *here)
    assert faults(shell, here) == [] and env.installed()["torch"] == before["torch"]
    assert [each.name for each in env.site.glob(f"{name}-*")] == [f"{name}-{new}.dist-info"]


JAX = [*versions("jax", "0.11.2"), *versions("jaxlib", "0.11.2")]
CUDA_PLUGIN = File("jax-cuda12-plugin", "0.11.2")


@pytest.mark.parametrize(
    ("packages", "gone"),
    [("jax", "jaxlib"), ("jax", "jax"), ("torch,jax", "torch"), ("torch,torchvision", "torchvision")],
)
def test_a_removed_package_is_missed_and_restored(shell, env, hosts, packages, gone):
    publish_stack(hosts)
    here = where(shell, env, RX_9070)
    shell.run(f"install --packages {packages}", *here)
    env.unpack(File("painter", "1.0", requires=["torchvision"]))
    env.uv("uninstall", gone)
    assert shell.ask("doctor", *here, status=1).codes("error", "warning") == ["missing-dependency"]
    shell.run("doctor --fix --yes", *here)
    assert faults(shell, here) == [] and list(env.site.glob(f"{gone}-*.dist-info"))


def test_a_companion_that_nothing_needs_may_have_been_removed_on_purpose(shell, env, hosts):
    prepare(env, hosts, (STABLE, "install", *SET), (STABLE, "uninstall", "torchvision"))
    here = where(shell, env, RX_9070)
    answer = shell.ask("doctor", *here)
    assert answer.codes("warning") == ["missing-dependency"] and not answer.json["repair"]
    assert not shell.ask("install --packages torch --offline", *here).json["changed"]


def test_install_keeps_torch_beside_a_jax_that_is_not_whole(shell, env, hosts):
    publish_stack(hosts)
    here = where(shell, env, RX_9070)
    shell.run("install --packages torch,jax", *here)
    env.uv("uninstall", "jaxlib")
    record = next(env.site.glob("torch-*/RECORD"))
    written = record.stat().st_mtime_ns
    shell.run("install --packages torch --offline", *here)
    assert record.stat().st_mtime_ns == written


@pytest.mark.parametrize("beside", [[], [CUDA_PLUGIN], jax("10.2.0", "0.11.2")[:1]], ids=["cpu", "cuda", "pjrt"])
def test_jax_without_amds_plugin_gets_it(shell, env, hosts, beside):
    publish_stack(hosts)
    env.unpack(*JAX, *beside)
    here = where(shell, env, RX_9070)
    assert faults(shell, here) == ["jax-no-rocm"]
    report = shell.file("report.json", shell.run("report", *here).out)
    assert shell.ask("doctor", report, status=1).codes("error") == ["jax-no-rocm"]
    shell.run("doctor --fix --yes", *here)
    assert "jax-rocm10-plugin" in env.installed()
    assert faults(shell, here) == ["non-rocm-companion"] * (CUDA_PLUGIN in beside)


def test_jax_on_the_cpu_beside_torch_is_no_fault(shell, env, hosts):
    prepare(env, hosts, (STABLE, "install", *SET))
    env.unpack(*JAX)
    answer = shell.ask("doctor", *where(shell, env, RX_9070))
    assert answer.codes("error", "warning", "note") == ["jax-no-rocm"] and not answer.json["repair"]


@pytest.mark.parametrize("command", ["doctor --fix --yes", "install swap"])
def test_files_that_went_with_another_package_are_restored(shell, env, hosts, command):
    files = {"onnxruntime/__init__.py": ""}
    ours, theirs = (File(name, "1.32.0", holds=files) for name in ("onnxruntime", "onnxruntime-gpu"))
    hosts.publish(DEFAULT, [*default_index(), ours, theirs, File("swap", "1.0", requires=["torch", theirs.name])])
    here = where(shell, env, RX_9070)
    shell.run("install swap", *here)
    before = env.installed()
    env.unpack(theirs)
    env.uv("uninstall", theirs.name)
    assert faults(shell, here) == ["damaged-package"]
    shell.run(command, *here)
    assert (env.site / "onnxruntime/__init__.py").exists() and env.installed() == before


def test_the_cpu_build_is_right_for_a_gpu_without_wheels(shell, env):
    env.unpack(File("torch", "2.15.0+cpu", holds={"torch/version.py": "hip = None"}))
    here = where(shell, env, Gpu(8, 0x67DF, 80003))
    for source in (here, [shell.file("report.json", shell.run("report", *here).out)]):
        said = shell.run("doctor", *source).out
        assert "note: nobody publishes a ROCm build for gfx803" in said and "install a ROCm build" not in said
