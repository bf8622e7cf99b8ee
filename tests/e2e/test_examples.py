"""The examples, run as they stand. examples/c is in test_library.py."""

import json
import os
import re
import shutil
import sys
from pathlib import Path

import pytest
from conftest import PROGRAM, ROOT, Venv, conda_tool
from support import builds
from support.backends import publish_other_backends
from support.libtorch import publish_libtorch
from support.machines import ARC, GEFORCE, RAPHAEL, RX_7900, RX_9070, sysroot
from support.sets import device_set, family_set

EXAMPLES = ROOT / "examples"
MAIN = "import os, sys, torch; print(torch.__version__, os.environ.get('ROCR_VISIBLE_DEVICES'), *sys.argv[1:])"
# The search for a Python, and pip, have tests of their own.
QUICK = ("--installer=uv", f"--python={sys.executable}")


@pytest.fixture(autouse=True)
def application(shell):
    shell.file("requirements.txt", "torch<2.15\npainter\n")
    shell.file("main.py", MAIN)
    (shell.folder / "bin").mkdir()
    (shell.folder / "bin/rocm-torch-select").symlink_to(PROGRAM)
    shell.env["PATH"] = os.pathsep.join(
        [str(shell.folder / "bin"), str(Path(sys.executable).parent), shell.env["PATH"]]
    )


EVERY_VENDOR = pytest.mark.parametrize(
    ("gpus", "torch"),
    [
        ((RX_9070,), "2.14.0+rocm10.1.0"),
        ((RAPHAEL, GEFORCE), "2.14.0+cu130"),
        ((ARC,), "2.14.0+xpu"),
        ((), "2.14.0+cpu"),
    ],
    ids=["amd", "nvidia", "intel", "none"],
)


@pytest.fixture
def pwsh(shell):
    shell.env |= {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}
    return conda_tool("powershell/bin/pwsh"), "-NoProfile"


@EVERY_VENDOR
def test_the_posix_installer(shell, hosts, gpus, torch):
    publish_other_backends(hosts)
    done = shell.command("sh", EXAMPLES / "install.sh", *QUICK, "--sysroot", sysroot(shell.folder / "a root", *gpus))
    assert "Ready" in done.out
    assert shell.command(".venv/bin/python", "main.py").out == f"{torch} None\n"


@pytest.mark.slow
@EVERY_VENDOR
def test_the_powershell_installer(shell, hosts, pwsh, gpus, torch):
    publish_other_backends(hosts)
    done = shell.command(
        *pwsh, "-File", EXAMPLES / "install.ps1", *QUICK, "--sysroot", sysroot(shell.folder / "a root", *gpus)
    )
    assert f"Ready, with torch {torch}." in done.out and ("on the CPU" in done.out) == (not gpus)
    assert Venv(shell.folder / ".venv", shell).installed()["torch"] == torch


@pytest.mark.slow
def test_the_powershell_installer_sets_variables_and_passes_on_a_failure(shell, pwsh):
    script = EXAMPLES / "install.ps1"
    shell.command(*pwsh, "-File", script, "--gpu", "nonsense", status=2)
    sysroot(shell.folder / "a root", RAPHAEL, RX_9070)
    done = shell.command(
        *pwsh,
        "-Command",
        f"& '{script}' --sysroot 'a root' --layout family {' '.join(QUICK)}; .venv/bin/python main.py",
    )
    assert done.out.splitlines() == ["Ready, with torch 2.11.0+rocm7.13.0.", "2.11.0+rocm7.13.0 1"]
    assert Venv(shell.folder / ".venv", shell).installed() == family_set("gfx120X-all")


def test_the_launcher(shell, bare_venv, hosts, tmp_path_factory):
    shell.env["PYTHONPATH"] = builds.package(tmp_path_factory)
    launch = (bare_venv.python, EXAMPLES / "launcher.py", "main.py", "word")
    assert "could not be set up" in shell.command(*launch, status=2, ROCM_TORCH_SELECT_GPU="nonsense").err
    for _ in range(2):
        hosts.log.clear()
        assert shell.command(*launch, ROCM_TORCH_SELECT_GPU="9070xt").out == "2.14.0+rocm10.1.0 None word\n"
    assert hosts.log == [] and bare_venv.installed() == device_set("gfx1201", line="2.14")


@pytest.mark.slow
def test_the_libtorch_project(shell, hosts):
    publish_libtorch(hosts)
    done = shell.command("cmake", "-S", EXAMPLES / "libtorch", "-B", "build", "-DGPU=gfx1100;gfx1201")
    assert "libtorch 2.13.0 with ROCm 7.2" in done.out
    hosts.log.clear()
    shell.command("cmake", "build")
    shell.command("cmake", "--build", "build")
    assert shell.command("build/count-gpus").out == "GPUs: 7\n" and hosts.log == []


@pytest.mark.slow
def test_the_dockerfiles_commands(shell, tmp_path_factory):
    """A folder stands in for the image's working directory, and the tests' Python for the image's."""
    shutil.copy(builds.wheel(tmp_path_factory), shell.folder)
    image, arguments, printed = shell.folder / "image", {"GPUS": "gfx1100 gfx1201"}, None
    text = (EXAMPLES / "docker/Dockerfile").read_text().replace("\\\n", "")
    for verb, rest in re.findall(r"^([^#\s]+) (.*)", text, re.M):
        if verb == "COPY":
            pattern, target = rest.split()
            (image / target).mkdir(parents=True, exist_ok=True)
            shutil.copy(next(shell.folder.glob(pattern)), image / target)
        elif verb == "ARG":
            name, default = rest.split("=")
            shell.env[name] = arguments.get(name, default)
        elif verb == "RUN":
            shell.command("sh", "-c", rest, cwd=image)
        elif verb == "CMD":
            printed = shell.command(*json.loads(rest), cwd=image).out
        else:
            assert verb in ("FROM", "WORKDIR")
    assert printed == "2.14.0+rocm10.1.0 None\n"
    assert Venv(image / ".venv", shell).installed() == device_set("gfx1100", "gfx1201", line="2.14")


@pytest.mark.slow
def test_the_playbook_gives_unlike_hosts_one_set(shell):
    fleet = {
        name: {
            "ansible_connection": "local",
            "ansible_python_interpreter": sys.executable,
            "ansible_remote_tmp": str(shell.folder / "remote"),
            "rts_folder": str(shell.folder / name),
            "rts_options": ["--sysroot", str(sysroot(shell.folder / f"{name}-root", gpu))],
        }
        for name, gpu in (("a", RX_9070), ("b", RX_7900))
    }
    inventory = shell.file("inventory.json", json.dumps({"all": {"hosts": fleet}}))
    shell.env |= {"ANSIBLE_HOME": shell.folder / "ansible", "ANSIBLE_PIPELINING": "1", "LC_ALL": "C.UTF-8"}
    play = ("ansible-playbook", "-i", inventory, EXAMPLES / "ansible/fleet.yml", "-e", f"rts_program={PROGRAM}")
    assert re.findall(r"changed=(\d+)", shell.command(*play).out) == ["4", "4"]
    for name in fleet:
        assert Venv(shell.folder / name / "venv", shell).installed() == device_set("gfx1100", "gfx1201")
    assert re.findall(r"changed=(\d+)", shell.command(*play).out) == ["0", "0"]
