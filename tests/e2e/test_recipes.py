"""Runs the blocks of docs/recipes.md as they stand, on made-up applications, and checks the manual's links."""

import os
import re
import shlex
import sys
from pathlib import Path

import pytest
from conftest import PROGRAM, ROOT, Venv, make_bare_venv
from support.applications import everything, offer
from support.backends import publish_other_backends
from support.environments import global_python
from support.hosts import PYTORCH
from support.machines import RX_9070, sysroot
from support.sets import device_set
from support.wheels import File

PAGE = (ROOT / "docs/recipes.md").read_text()
BLOCKS = {
    section.partition("\n")[0]: re.findall(r"```\w+\n(.*?)```", section, re.S) for section in PAGE.split("\n## ")[1:]
}
MANUAL = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]
UNSLOTH = File("unsloth", "1.0", requires=["torch<2.15", "torchvision", "torchaudio", "xformers"])
NEWEST, CAPPED = device_set("gfx1201"), device_set("gfx1201", line="2.14")
LAUNCHER = f"""#!/bin/sh
set -e
[ -d venv ] || python3 -m venv venv
. venv/bin/activate
python -c 'import torch' 2>/dev/null ||
    pip install torch==2.3.1 torchvision torchaudio --extra-index-url "$ROCM_TORCH_SELECT_MIRROR/{PYTORCH}/cu121"
python main.py
"""


@pytest.fixture
def follow(shell, hosts):
    """Runs a script in an application's folder, on a machine with an RX 9070."""
    offer(hosts, UNSLOTH, File("xformers", "0.0.33", requires=["torch==2.99.0"]))
    shell.file("requirements.txt", "torch\ntorchvision\ntorchaudio\npainter\n")
    shell.file("main.py", "import torch; print('running on', torch.__version__)")
    (shell.folder / "bin").mkdir()
    (shell.folder / "bin/rocm-torch-select").symlink_to(PROGRAM)
    folders = [shell.folder / "bin", Path(sys.executable).parent, shell.env["PATH"]]
    shell.env["PATH"] = os.pathsep.join(map(str, folders))
    shell.env["ROCM_TORCH_SELECT_SYSROOT"] = sysroot(shell.folder / "root", RX_9070)
    return lambda script, **settings: shell.command("sh", "-ec", script, **settings)


@pytest.fixture
def dot_venv(shell):
    """Made beforehand and without pip, which spares seconds. The first recipe has the program make one."""
    return make_bare_venv(shell.folder / ".venv", shell)


@pytest.mark.slow
def test_comfyui_from_a_checkout(shell, follow):
    install, add_node = BLOCKS["ComfyUI from a checkout"]
    assert follow(install).out.endswith("running on 2.15.0+rocm10.2.0\n")
    shell.file("custom_nodes/some-node/requirements.txt", "torch\nxformers\nplain\n")
    follow(add_node)
    venv = Venv(shell.folder / ".venv", shell)
    assert venv.installed() == NEWEST and "plain" in everything(venv) and "xformers" not in everything(venv)


@pytest.mark.slow
def test_comfyuis_portable_build(shell, follow, pip_files):
    python, library = global_python(shell.folder / "python_embeded", pip_files)
    Path(f"{python}._pth").write_text(f"{library}\n{library}/lib-dynload\n{library}/site-packages\nimport site\n")
    shell.file("ComfyUI/requirements.txt", "torch\npainter\n")
    shell.command(python, "-s", "-m", "pip", "install", "torch")
    follow(*BLOCKS["ComfyUI's portable build"])
    shell.command(python, "-s", "-m", "pip", "install", "--upgrade", "torch")
    assert Venv(python.parent, shell).installed() == NEWEST


@pytest.mark.slow
def test_a_launcher(shell, follow):
    shell.file("webui.sh", LAUNCHER).chmod(0o755)
    oldest = "running on 2.11.0+rocm7.13.0\n"
    assert follow(*BLOCKS["A launcher, such as Forge"]).out.endswith(oldest)
    assert follow("./webui.sh").out == oldest


def test_a_uv_project(shell, follow):
    project = '[project]\nname = "app"\nversion = "1"\nrequires-python = ">=3.11"\ndependencies = ["sketch-core"]\n'
    shell.file("pyproject.toml", project)
    shell.command("uv", "lock", "--python", sys.executable)
    files = [shell.folder / "pyproject.toml", shell.folder / "uv.lock"]
    before = [each.read_bytes() for each in files]
    assert follow(*BLOCKS["A uv project"]).out.endswith("running on 2.14.0+rocm10.1.0\n")
    assert [each.read_bytes() for each in files] == before


def test_a_notebook(follow, bare_venv):
    """IPython gives a line that starts with ! to the shell, with Python's values in the place of braces."""
    (cell,) = BLOCKS["A notebook"]
    code = re.sub(
        r"^!(.*)", lambda line: f"__import__('subprocess').check_call(f{line[1]!r}, shell=True)", cell, flags=re.M
    )
    follow(shlex.join([str(bare_venv.python), "-c", code]))
    assert bare_venv.installed() == CAPPED


@pytest.mark.slow
def test_conda(shell, follow, pip_files):
    prefix = shell.folder / "envs/work"
    python, _ = global_python(prefix, pip_files)
    (prefix / "conda-meta").mkdir()
    shell.file("envs/work/bin/pip", f'#!/bin/sh\nexec "{python}" -m pip "$@"\n').chmod(0o755)
    conda = 'conda() { export CONDA_PREFIX="$PWD/envs/$2" PATH="$PWD/envs/$2/bin:$PATH"; }\n'
    follow(conda + BLOCKS["conda"][0])
    assert Venv(prefix, shell).installed() == CAPPED


def test_a_docker_image(follow, dot_venv, shell):
    (step,) = BLOCKS["A Docker image"]
    follow(step.removeprefix("RUN "), ROCM_TORCH_SELECT_SYSROOT=sysroot(shell.folder / "no gpu"))
    assert dot_venv.installed() == device_set("gfx1100", "gfx1201")


def test_ci(follow, dot_venv, shell, hosts):
    publish_other_backends(hosts)
    shell.env["ROCM_TORCH_SELECT_SYSROOT"] = sysroot(shell.folder / "no gpu")
    (script,) = BLOCKS["CI"]
    assert "torch[device-gfx1151]==2.15.0+rocm10.2.0" in follow(script).out
    assert dot_venv.installed()["torch"].endswith("+cpu")
    shell.file("requirements.txt", "torch>=2.99\n")
    follow(script.splitlines()[-1], status=4)


def test_an_offline_site(follow, dot_venv, hosts):
    for line in BLOCKS["An offline site"][0].splitlines():
        hosts.log.clear()
        follow(line)
        assert bool(hosts.log) == line.endswith("# online")
    assert dot_venv.installed() == CAPPED and "unsloth" in everything(dot_venv)


def test_going_back(follow, dot_venv, hosts):
    dot_venv.preinstall(CAPPED)
    upgrade, undo = BLOCKS["Going back"][0].splitlines()
    follow(upgrade, VIRTUAL_ENV=dot_venv.prefix)
    assert dot_venv.installed() == NEWEST
    hosts.log.clear()
    follow(undo, VIRTUAL_ENV=dot_venv.prefix)
    assert dot_venv.installed() == CAPPED and hosts.log == []


def test_every_recipe_is_run_and_the_readme_quotes_them():
    assert [title for title in BLOCKS if f'BLOCKS["{title}"]' not in Path(__file__).read_text()] == []
    table = (ROOT / "README.md").read_text().partition("## Start from what you have")[2].partition("\n\nFrom")[0]
    commands = re.findall(r"`(.*?)`", table)
    assert commands and [each for each in commands if each not in PAGE.splitlines()] == []


def test_the_manuals_links_lead_somewhere():
    def anchors(path):
        titles = re.findall(r"^#+ (.*)", path.read_text(), re.M)
        return [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles]

    broken = []
    for page in MANUAL:
        for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / file if file else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {file}#{anchor}")
    assert broken == []
