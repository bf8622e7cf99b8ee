"""`uv sync` and `uv run` in a project that was locked for CUDA, and uv's ways to install without a project."""

import json
import os
import shutil
import sys

import pytest
from conftest import Venv, make_bare_venv, slow
from support.applications import everything, offer, without
from support.hosts import DEFAULT, PYTORCH, STABLE
from support.sets import device_set
from support.sources import Source, publish_with_sdk, real_setuptools
from support.wheels import File, ordinary, therock

PROJECT = '[project]\nname = "mine"\nversion = "1"\nrequires-python = ">=3.10"\ndependencies = [{}]\n'
TORCH_15, TORCH_14 = (without(device_set("gfx1201", line=each), "audio", "vision") for each in ("2.15", "2.14"))
SHOW = "import torch; print(torch.__version__)"
BRUSH = File(
    "brush",
    "1.0",
    requires=["torch", "xformers"],
    holds={
        "brush-1.0.dist-info/entry_points.txt": "[console_scripts]\nbrush = brush:main\n",
        "brush.py": f"def main():\n    {SHOW}\n",
    },
)
MORE = [BRUSH, File("xformers", "0.1"), File("torch", "2.14.0", requires=["nvidia-cublas"]), File("stray", "1.0")]


@pytest.fixture(autouse=True)
def applications(shell, hosts):
    offer(hosts, *MORE)
    shell.env |= {"ROCM_TORCH_SELECT_GPU": "gfx1201", "UV_PYTHON": "{}.{}".format(*sys.version_info)}


def clone(shell, needs, more=""):
    """Returns a function that gives the project's files."""
    shell.file("pyproject.toml", PROJECT.format(needs) + more)
    shell.command("uv", "lock")
    shell.hosts.log.clear()
    return lambda: [(shell.folder / name).read_bytes() for name in ("pyproject.toml", "uv.lock")]


def environment(shell):
    return Venv(shell.folder / ".venv", shell)


def test_the_lock_is_installed_with_a_set_of_its_version(shell, hosts):
    files = clone(shell, '"brush", "torch<=2.14.0"')
    before = files()
    assert "lock-not-followed" not in shell.run("uv sync --locked").err
    assert environment(shell).installed() == TORCH_14 and files() == before
    assert not {"xformers", "nvidia-cublas"} & set(everything(environment(shell)))
    assert not [path for path, *_ in hosts.log if path.startswith(f"{DEFAULT}/torch-")]
    hosts.log.clear()
    done = shell.run(
        "uv run python -c 'import sys; print(input(), sys.argv[1:]); exit(7)' --help -p", stdin="in", status=7
    )
    assert (done.out, done.err, hosts.log) == ("in ['--help', '-p']\n", "", [])


@pytest.mark.parametrize(
    ("needs", "expected"), [('"painter"', TORCH_15), ('"capped"', TORCH_14), slow('"torch!=2.15.*"', TORCH_14)]
)
def test_without_a_set_of_that_version_the_requirements_decide(shell, hosts, needs, expected):
    offer(hosts, File("capped", "1.0", requires=["torch!=2.15.*"]))
    clone(shell, needs)
    done = shell.run("uv run python -c", SHOW)
    assert done.out == expected["torch"] + "\n" and "torch is locked at 2.99.0" in done.err


def test_a_lock_that_no_set_fits_gets_nothing(shell):
    clone(shell, '"demanding"')
    assert "demanding==1.0 asks for torch>=2.99" in shell.run("uv sync", status=4).err
    assert not everything(environment(shell))


def test_sync_is_exact_and_run_is_not(shell, hosts):
    offer(hosts, *MORE, File("torchvision", "0.29.0"))
    clone(shell, '"torch==2.14.0"', '[dependency-groups]\nmore = ["torchvision==0.29.0", "sketch"]\n')
    shell.run("uv sync --group more")
    shell.command("uv", "pip", "install", "stray")
    shell.run("uv run python -c pass")
    assert {"stray", "torchvision"} <= set(everything(environment(shell)))
    shell.run("uv sync")
    assert environment(shell).installed() == TORCH_14
    assert {"stray", "sketch", "filelock"} & set(everything(environment(shell))) == {"filelock"}
    shell.run("undo --python .venv")
    assert {"stray", "torchvision"} <= set(everything(environment(shell)))


@pytest.mark.slow
def test_run_notices_a_changed_project_and_a_plain_sync(shell):
    clone(shell, '"plain"')
    shell.run("uv run python -c pass")
    assert set(everything(environment(shell))) == {"plain", "numpy"}
    assert not (shell.folder / ".venv/.rocm-torch-select").exists()
    shell.file("pyproject.toml", PROJECT.format('"brush"'))
    assert shell.run("uv run brush").out == TORCH_15["torch"] + "\n"
    shell.command("uv", "sync")
    assert shell.run("uv run brush").out == TORCH_15["torch"] + "\n"
    assert not {"xformers", "nvidia-cublas"} & set(everything(environment(shell)))


@pytest.mark.slow
def test_an_extra_with_a_cuda_index_in_a_workspace(shell, hosts):
    cuda = hosts.publish(f"{PYTORCH}/cu128", [File("torch", "2.14.0+cu128", requires=["nvidia-cublas"])])
    member = PROJECT.replace("mine", "member").format("") + '[project.optional-dependencies]\ngpu = ["torch"]\n'
    shell.file("member/pyproject.toml", member)
    settings = '[tool.uv]\nworkspace.members = ["member"]\nconstraint-dependencies = ["torch==2.14.0+cu128"]\nsources.torch.index = "cu"\n'
    clone(shell, "", settings + f'index = [{{ name = "cu", url = "{cuda}", explicit = true }}]\n')
    shell.run("uv sync --frozen --all-packages")
    assert not everything(environment(shell))
    shell.run("uv sync --frozen --package member --extra gpu")
    assert environment(shell).installed() == TORCH_14


@pytest.mark.slow
def test_a_wheel_that_uv_refuses(shell, hosts):
    stable = therock("10.2.0", ["2.15"])
    for each in stable:
        if each.name == "rocm-sdk-core":
            each.holds |= {f"{each.stem}.dist-info/entry_points.txt": "[console_scripts]\namdclang++ = sdk:main\n"}
    hosts.publish(STABLE, stable + ordinary())
    clone(shell, '"painter"')
    shell.run("uv sync")
    assert environment(shell).installed() == TORCH_15
    shell.run("uv tool install brush", UV_TOOL_DIR="tools", UV_TOOL_BIN_DIR="bin")
    assert Venv(shell.folder / "tools/brush", shell).installed() == TORCH_15


@pytest.mark.slow
def test_a_locked_sdist_is_built_against_the_set(shell, hosts):
    record = shell.folder / "builds"
    publish_with_sdk(hosts)
    fused = Source("fused", "1.0", record=str(record), requires=["torch"], tools=("torch",), is_static=True)
    offer(hosts, real_setuptools(), fused)
    clone(shell, '"fused"')
    record.unlink(missing_ok=True)
    for _ in range(2):
        shell.run("uv sync")
    assert [json.loads(line)["torch"] for line in record.read_text().splitlines()] == [TORCH_15["torch"]]
    assert not [path for path, *_ in hosts.log if path.startswith(f"{DEFAULT}/torch-")]


def test_a_dry_run_changes_nothing(shell):
    clone(shell, '"painter"')
    assert "2.15.0+rocm10.2.0" in shell.run("uv sync --dry-run").err
    assert not (shell.folder / ".venv").exists()


def test_the_guards_uv_keeps_the_set(shell):
    files = clone(shell, '"painter"')
    shell.run("uv sync")
    shim, before = shell.folder / ".venv/bin/uv", files()
    shell.env["ROCM_TORCH_SELECT_GPU"] = None
    assert "rocm-torch-select uv sync" in shell.command(shim, "add", "demanding", status=1).err
    assert files() == before
    shell.command(shim, "add", "brush")
    assert shell.command(shim, "run", "brush").out == TORCH_15["torch"] + "\n" and b"rocm" not in files()[0]


@pytest.mark.slow
def test_a_launcher_under_run_gets_the_set(shell):
    clone(shell, '"brush"')
    assert shell.run("run -- sh -c 'uv sync && uv run brush'").out == TORCH_15["torch"] + "\n"


@pytest.mark.slow
def test_install_and_doctor_know_the_project(shell):
    clone(shell, '"torch==2.14.0"')
    shell.command("uv", "sync")
    shell.run("doctor --fix --yes --python .venv", status=None)
    assert environment(shell).installed() == TORCH_14
    assert "rocm-torch-select uv run" in shell.run("install --torch 2.15 --python .venv").err


@pytest.mark.parametrize(
    "words",
    ["uv run job.py", "uv run --script job", f"uv run --with brush,plain python -c '{SHOW}'", "uvx brush@1.0"],
)
def test_without_a_project(shell, hosts, words):
    for name in ("job.py", "job"):
        shell.file(name, f'# /// script\n# requires-python = ">=3.10"\n# dependencies = ["brush"]\n# ///\n{SHOW}\n')
    assert shell.run(words).out == TORCH_15["torch"] + "\n"
    assert not [path for path, *_ in hosts.log if path.startswith(f"{DEFAULT}/torch-")]
    hosts.log.clear()
    assert (shell.run(words).out, hosts.log) == (TORCH_15["torch"] + "\n", [])


@pytest.mark.slow
def test_a_script_on_standard_input(shell):
    head = '# /// script\n# dependencies = ["{}"]\n# ///\n'
    assert shell.run("uv run -", stdin=head.format("brush") + SHOW).out == TORCH_15["torch"] + "\n"
    code = "from importlib.metadata import version; print(version('stray'))"
    assert shell.run("uv run -", stdin=head.format("stray") + code).out == "1.0\n"
    assert shell.run("uv run - -x", stdin="import sys; print(sys.argv[1:])").out == "['-x']\n"


@pytest.mark.slow
def test_a_file_that_is_included_may_come_to_need_torch(shell):
    shell.file("all.txt", "-r more.txt\n")
    for line, code in (("stray", "print('none')"), ("torch", SHOW)):
        shell.file("more.txt", line)
        printed = shell.run("uv run --with-requirements all.txt python -c", code).out
    assert printed == TORCH_15["torch"] + "\n"


@pytest.mark.slow
def test_a_script_keeps_to_its_lock(shell):
    shell.file("job.py", f'# /// script\n# dependencies = ["torch<=2.14.0"]\n# ///\n{SHOW}\n')
    shell.command("uv", "lock", "--script", "job.py")
    assert shell.run("uv run job.py").out == TORCH_14["torch"] + "\n"


@pytest.mark.slow
def test_with_lies_over_the_project(shell):
    clone(shell, '"stray", "torch==2.14.0"')
    code = f"from importlib.metadata import version; print(version('stray'), version('painter')); {SHOW}"
    assert shell.run("uv run --with painter python -c", code).out == f"1.0 1.0\n{TORCH_14['torch']}\n"
    assert "painter" not in everything(environment(shell))


def test_pip_compile_and_pip_sync(shell):
    venv = make_bare_venv(shell.folder / ".venv", shell)
    shell.run("uv pip compile - -o all.txt", stdin="brush\n")
    text = (shell.folder / "all.txt").read_text()
    assert "xformers" not in text and "torch-2.15.0%2Brocm10.2.0" in text and os.sep + "tmp" not in text
    shell.command("uv", "pip", "install", "stray")
    shell.run("uv pip sync all.txt")
    assert venv.installed() == TORCH_15 and "stray" not in everything(venv)
    shutil.rmtree(venv.prefix)
    venv = make_bare_venv(venv.prefix, shell)
    shell.run("uv pip sync -", stdin="sketch==2.0\ntorch==2.14.0\nnvidia-cublas\n")
    assert venv.installed() == TORCH_14 and {"sketch-core", "filelock"} & set(everything(venv)) == {"filelock"}
