"""The guard, `undo` and `run`, with Windows's pip."""

import shutil
import subprocess
from types import SimpleNamespace

import pytest
from support.applications import everything
from support.environments import files_of
from support.hosts import DEFAULT, PYTORCH
from wine import BOTH, PYTHON, RAPHAEL, RX_7900, dos, plug

OLD, NEW = "2.14.0+rocm10.1.0", "2.15.0+rocm10.2.0"
SHOW_TORCH = "-c \"import os, torch; print(torch.__version__, os.environ.get('HIP_VISIBLE_DEVICES'))\""


@pytest.fixture(autouse=True)
def card(shell, driver):
    shell.env["STAND_IN_HIP"] = BOTH
    plug(shell, RAPHAEL, RX_7900)


def environment(prefix):
    return SimpleNamespace(prefix=prefix, site=prefix / "Lib/site-packages")


def batch(shell, name, *lines):
    return shell.file(name, "".join(f"{line}\r\n" for line in ("@echo off", 'cd /d "%~dp0"', *lines)))


def test_the_guard_holds_plain_pip_and_sets_the_mask(shell, venv):
    env, python = environment(venv), ("wine", venv / "Scripts/python.exe")
    shell.run("install --python", dos(venv))
    shell.command(*python, "-m", "pip", "install", "--upgrade", "painter", "torch")
    assert "[application-conflict]" in shell.command(*python, "-m", "pip", "install", "demanding", status=1).err
    assert everything(env)["torch"] == NEW and "painter" in everything(env) and "demanding" not in everything(env)

    code = "import os, torch; print(os.environ['HIP_VISIBLE_DEVICES'])"
    assert shell.command(*python, "-c", code).out.strip() == "1"
    shell.run("install --no-guard --python", dos(venv))
    assert not list(env.site.glob("_rocm_torch_select*"))


def test_undo_goes_back_and_forth_unless_a_file_is_held(shell, hosts, venv):
    env, here = environment(venv), ("--python", dos(venv))
    shell.run("install --torch 2.14", *here)
    before = files_of(env)
    shell.run("install --upgrade", *here)
    after = files_of(env)
    assert everything(env)["torch"] == NEW
    hosts.log.clear()
    shell.run("undo", *here)
    assert files_of(env) == before

    hold = "import sys; file = open(sys.argv[1]); print(flush=True); sys.stdin.read()"
    words = ["wine", PYTHON, "-c", hold, dos(env.site / "torch/.kpack/torch_gfx1100.kpack")]
    with subprocess.Popen(
        words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    ) as application:
        application.stdout.readline()
        assert shell.ask("undo", *here, status=6).codes("error") == ["file-in-use"] and files_of(env) == before
    shell.run("undo", *here)
    assert files_of(env) == after and hosts.log == []


def test_a_batch_file_that_makes_its_venv_and_asks_for_cuda(shell, hosts):
    cuda = f"torch==2.14.0+cu128 --index-url {hosts.url(PYTORCH + '/cu128')}"
    batch(
        shell,
        "An App/webui-user.bat",
        f'if not exist venv "{dos(PYTHON)}" -m venv venv',
        f"venv\\Scripts\\python.exe -m pip install {cuda}",
        "venv\\Scripts\\pip.exe install painter",
        f"venv\\Scripts\\python.exe {SHOW_TORCH}",
        "echo [%~1] [%~2]",
        "exit /b 7",
    )
    done = shell.run("run -- webui-user.bat", "a b", "--listen", cwd=shell.folder / "An App", status=7)
    assert done.out.splitlines()[-2:] == [f"{OLD} 1", "[a b] [--listen]"], done.err
    assert "painter" in everything(environment(shell.folder / "An App/venv"))
    assert not [path for path, *_ in hosts.log if "cu128" in path or path.startswith(f"{DEFAULT}/torch-")]


def test_a_portable_application_with_an_embedded_python(shell, venv_template):
    folder = shell.folder / "Portable/python_embeded"
    paths = (dos(PYTHON.parent / "Lib"), dos(PYTHON.parent / "DLLs"), ".", "import site")
    shell.file(folder / "python312._pth", "\n".join(paths) + "\n")
    for name in ("python.exe", "python312.dll", "vcruntime140.dll", "zlib.dll"):
        shutil.copy(PYTHON.with_name(name), folder)
    for library in (PYTHON.parent / "Library/bin").glob("*.dll"):
        (folder / library.name).exists() or (folder / library.name).symlink_to(library)
    shutil.copytree(venv_template / "Lib", folder / "Lib")
    python = "..\\python_embeded\\python.exe -s"
    update = batch(shell, "Portable/update/update.bat", f"{python} -m pip install painter", f"{python} {SHOW_TORCH}")
    done = shell.run("run --", dos(update))
    assert done.out.splitlines()[-1] == f"{NEW} 1", done.err
    shell.command("wine", folder / "python.exe", "-s", "-m", "pip", "install", "demanding", status=1)
    assert everything(environment(folder))["torch"] == NEW
