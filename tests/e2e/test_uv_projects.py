"""`rocm-torch-select uv add` and `uv tool install`."""

import os
import shutil
import sys
import tomllib

import pytest
from conftest import Venv, make_bare_venv, slow
from support.applications import everything, offer, without
from support.hosts import DEFAULT, PYTORCH
from support.sets import device_set
from support.stack import default_index, publish_stack
from support.wheels import File

SKETCH_SET = without(device_set("gfx1201", line="2.14"), "torchaudio")
PROJECT = '[project]\nname = "mine"  # stays\nversion = "1"\nrequires-python = ">=3.10"\ndependencies = [{}]\n'
TORCH_15, TORCH_14 = (without(device_set("gfx1201", line=each), "audio", "vision") for each in ("2.15", "2.14"))
UPSTREAM = {"torch": "2.13.0+rocm7.2", "triton-rocm": "3.7.1"}
OLD, NEW = File("old", "1.0", requires=["torch<2.15"]), File("new", "1.0", requires=["torch>=2.15"])
RUNTIMES = [
    File(each, "1.23.0", holds={"onnxruntime/__init__.py": each}) for each in ("onnxruntime", "onnxruntime-gpu")
]


@pytest.fixture(autouse=True)
def applications(shell, hosts):
    offer(hosts)
    shell.env |= {"ROCM_TORCH_SELECT_GPU": "gfx1201", "UV_TOOL_DIR": "tools", "UV_TOOL_BIN_DIR": "bin"}


@pytest.fixture
def project(shell):
    shell.env["UV_PYTHON"] = os.path.realpath(sys.executable)
    return shell.file("pyproject.toml", PROJECT.format(""))


@pytest.mark.parametrize(
    ("words", "sync"), [("", ""), ("--optional rocm", "--extra=rocm"), slow("--group gpu", "--group=gpu")]
)
def test_a_project_keeps_the_set_under_plain_uv(shell, project, words, sync):
    shell.run(f"uv add {words} sketch")
    text = project.read_text()
    assert "# stays" in text and str(shell.folder) not in text + (shell.folder / "uv.lock").read_text()
    assert "python_full_version == '{}.{}.*'".format(*sys.version_info) in text and "sys_platform == 'linux'" in text
    assert bool(words) == (not tomllib.loads(text)["project"]["dependencies"])
    shutil.rmtree(shell.folder / ".venv")
    shell.command("uv", "sync", "--upgrade", *sync.split())
    assert Venv(shell.folder / ".venv", shell).installed() == SKETCH_SET


@pytest.mark.slow
def test_a_projects_set_moves_only_when_it_must(shell, hosts, project):
    kernels = File("kernels", "1.0", requires=["torch<2.14", "xformers", "triton"])
    offer(hosts, kernels, File("torch", "2.13.0"), File("xformers", "0.1"), File("triton", "3.9.0", stamp="impostor"))
    shell.run("--torch 2.14 uv add painter")
    shell.run("uv add plain")
    venv = Venv(shell.folder / ".venv", shell)
    assert venv.installed()["torch"] == "2.14.0+rocm10.1.0"
    shell.run("--channel pytorch uv add kernels")
    shell.command("uv", "sync")
    assert venv.installed() == {"torch": "2.13.0+rocm7.2", "triton-rocm": "3.7.1"} and "xformers" not in everything(
        venv
    )
    before = project.read_bytes()
    assert "kernels 1.0 requires torch<2.14" in shell.run("uv add 'torch>=2.15'", status=4).err
    assert project.read_bytes() == before


@pytest.mark.slow
def test_a_projects_own_torch_line_and_source_stay_for_other_platforms(shell, hosts, project):
    cuda = hosts.publish(f"{PYTORCH}/cu128", [File("torch", "2.14.0+cu128")])
    source = f'[tool.uv.sources]\ntorch = {{ index = "cu" }}\n[[tool.uv.index]]\nname = "cu"\nurl = "{cuda}"\nexplicit = true\n'
    project.write_text(PROJECT.format('"torch>=2.4"') + source)
    for words, torch in (("uv add painter", "2.15.0+rocm10.2.0"), ("uv add 'torch<2.15'", "2.14.0+rocm10.1.0")):
        shell.run(words)
        assert Venv(shell.folder / ".venv", shell).installed()["torch"] == torch
        lock = tomllib.loads((shell.folder / "uv.lock").read_text())["package"]
        assert {each["version"] for each in lock if each["name"] == "torch"} == {torch, "2.14.0+cu128"}


def test_a_project_gets_a_substitute_without_a_set(shell, hosts, project):
    runtimes = [File(each, "1.23.0") for each in ("onnxruntime", "onnxruntime-gpu")]
    offer(hosts, File("cutout", "1.0", requires=["onnxruntime-gpu"]), *runtimes)
    shell.run("uv add cutout")
    assert set(everything(Venv(shell.folder / ".venv", shell))) == {"cutout", "onnxruntime"}


def test_a_project_is_put_back_when_uv_fails(shell, project):
    shell.run("uv add sketch --locked", status=1)
    assert project.read_text() == PROJECT.format("")


@pytest.mark.slow
def test_a_tool_keeps_the_set_through_an_upgrade(shell, hosts):
    entry = {"brush-1.0.dist-info/entry_points.txt": "[console_scripts]\nbrush = brush:main\n"}
    code = {"brush.py": "def main():\n    import torch\n    print(torch.__version__)\n"}
    offer(hosts, File("brush", "1.0", requires=["torch", "xformers"], holds=entry | code), File("xformers", "0.1"))
    shell.file(
        "pyproject.toml", PROJECT.format("") + "[tool.uv]\noverride-dependencies = [\"xformers; os_name == 'no'\"]\n"
    )
    shell.run("uv tool install brush@latest --with 'plain,sketch>=1,<3' --python", os.path.realpath(sys.executable))
    shell.command("uv", "tool", "upgrade", "brush")
    assert shell.command("bin/brush").out == "2.14.0+rocm10.1.0\n"
    assert "xformers" not in everything(Venv(shell.folder / "tools/brush", shell))


def environment(shell):
    return Venv(shell.folder / ".venv", shell)


def names(project, *path):
    """The packages in one list of the project."""
    found = tomllib.loads(project.read_text())
    for key in path or ("project", "dependencies"):
        found = found[key]
    return {line.split()[0].split(">")[0] for line in found}


def overrides(project):
    return tomllib.loads(project.read_text())["tool"]["uv"].get("override-dependencies", [])


@pytest.mark.slow
def test_a_displaced_triton_goes_and_leaves_its_successor_whole(shell, project):
    shell.run("uv add painter")
    before = everything(environment(shell))
    shell.run("--channel pytorch uv add painter --locked", status=1)
    assert everything(environment(shell)) == before
    shell.run("--channel pytorch uv add painter")
    assert environment(shell).installed() == UPSTREAM
    shell.command("uv", "sync")
    assert (environment(shell).site / "triton/__init__.py").exists()


@pytest.mark.parametrize(("more", "first"), [([], ""), (["torch"], ""), ([], "onnxruntime")])
@pytest.mark.slow
def test_a_substituted_package_goes_and_leaves_its_substitute_whole(shell, hosts, project, more, first):
    offer(hosts, File("cutout", "1.0", requires=["onnxruntime-gpu", *more]), *RUNTIMES)
    if first:
        shell.command("uv", "add", first)
    shell.command("uv", "add", "cutout")
    shell.run("uv add cutout")
    assert "onnxruntime-gpu" not in everything(environment(shell))
    shell.command("uv", "sync")
    assert (environment(shell).site / "onnxruntime/__init__.py").read_text() == "onnxruntime"


@pytest.mark.parametrize("flag", ["--no-sync", slow("--frozen")])
def test_without_a_sync_no_package_is_touched_and_the_guard_is_lifted(shell, project, flag):
    venv = make_bare_venv(shell.folder / ".venv", shell)
    shell.run("--python .venv install painter")
    assert "Run `uv sync`" in shell.run(f"--channel pytorch uv add painter {flag}").err
    assert venv.installed() == TORCH_15 and not list(venv.site.glob("*.pth"))
    shell.command("uv", "sync")
    assert venv.installed() == UPSTREAM and (venv.site / "triton/__init__.py").exists()


@pytest.mark.slow
def test_the_guard_moves_with_the_set(shell, hosts, project):
    venv = make_bare_venv(shell.folder / ".venv", shell)
    shell.run("--python .venv install painter")
    shell.run("uv add sketch")
    offer(hosts, NEW)
    assert (
        "application-conflict"
        in shell.command(venv.prefix / "bin/uv", "pip", "install", "new", status=1, UV_PYTHON=str(venv.prefix)).err
    )
    assert venv.installed() == SKETCH_SET


@pytest.mark.parametrize(
    "table",
    [
        '[dependency-groups]\ndev = ["old"]\nall = [{ include-group = "dev" }]',
        '[project.optional-dependencies]\nx = ["torch<2.15"]\nall = ["mine[x]"]',
        '[tool.uv]\ndev-dependencies = ["old"]',
    ],
    ids=["group", "extra", "legacy"],
)
@pytest.mark.slow
def test_another_list_limits_the_set(shell, hosts, project, table):
    offer(hosts, OLD)
    project.write_text(PROJECT.format("") + table + "\n")
    shell.run("uv add painter")
    assert environment(shell).installed() == TORCH_14


def test_another_list_brings_no_set_by_itself(shell, project):
    project.write_text(PROJECT.format("") + '[project.optional-dependencies]\nx = ["demanding"]\n')
    shell.run("uv add plain")
    assert "rocm" not in project.read_text()


@pytest.mark.slow
def test_the_set_has_the_companion_that_another_list_needs(shell, project):
    project.write_text(PROJECT.format("") + '[dependency-groups]\ndev = ["sketch"]\n')
    shell.run("uv add painter")
    shell.command("uv", "sync")
    assert environment(shell).installed() == SKETCH_SET and names(project) == {"painter", *SKETCH_SET}


@pytest.mark.slow
def test_a_set_in_an_extra_stays_there_while_it_fits(shell, project):
    shell.run("--torch 2.14 --packages torchaudio uv add --optional rocm painter --frozen")
    shell.run("uv add plain --frozen")
    assert names(project) == {"plain"}
    shell.run("uv add painter")
    assert environment(shell).installed() == TORCH_14
    assert "torchaudio" in names(project, "project", "optional-dependencies", "rocm") - names(project)


@pytest.mark.slow
def test_a_set_moves_in_every_list_and_in_the_environment(shell, hosts, project):
    offer(hosts, OLD, File("viewer", "1.0", requires=["torchvision"]), File("torchvision", "0.29.0"))
    shell.run("uv add --optional rocm viewer")
    shell.run("uv add old")
    assert "rocm10.2" not in project.read_text() and environment(shell).installed() == SKETCH_SET
    shell.run("--channel pytorch uv add old")
    assert names(project, "project", "optional-dependencies", "rocm") == {"viewer", "torchvision", *UPSTREAM}
    assert environment(shell).installed() == UPSTREAM | {"torchvision": "0.28.0+rocm7.2"}


@pytest.mark.slow
def test_lists_that_conflict_have_sets_of_their_own(shell, hosts, project):
    offer(hosts, OLD, NEW)
    extras = "[project.optional-dependencies]\na = []\nb = []\n"
    project.write_text(PROJECT.format("") + extras + '[tool.uv]\nconflicts = [[{ extra = "a" }, { extra = "b" }]]\n')
    for words in ("--optional a old", "--optional b new", "plain"):
        shell.run(f"uv add --no-sync {words}")
    for extra, expected in (("a", TORCH_14), ("b", TORCH_15)):
        shell.command("uv", "sync", "--extra", extra)
        assert environment(shell).installed() == expected
    shell.run("--channel pytorch uv add --optional a old")
    assert environment(shell).installed() == UPSTREAM
    shell.command("uv", "sync", "--extra", "b")
    assert environment(shell).installed() == TORCH_15


@pytest.mark.parametrize(("words", "folder"), [("add", ".venv"), ("tool install", "tools/flow")])
@pytest.mark.slow
def test_jaxs_cuda_extra_brings_nothing(shell, hosts, project, words, folder):
    publish_stack(hosts)
    entry = {"flow-1.0.dist-info/entry_points.txt": "[console_scripts]\nflow = flow:main\n"}
    files = [
        File("flow", "1.0", requires=["jax[cuda12]"], holds=entry),
        File("jax", "0.11.2", requires=["jax-cuda12-plugin[with-cuda]==0.11.2; extra == 'cuda12'"]),
        File("jax-cuda12-plugin", "0.11.2", requires=["jax-cuda12-pjrt", "nvidia-cublas; extra == 'with-cuda'"]),
        File("jax-cuda12-pjrt", "0.11.2"),
    ]
    hosts.publish(DEFAULT, [each for each in default_index() if each.name != "jax"] + files)
    shell.run(f"uv {words} flow")
    have = everything(Venv(shell.folder / folder, shell))
    assert "jax-rocm10-plugin" in have and not [name for name in have if "cuda" in name or "nvidia" in name]


@pytest.mark.slow
def test_our_override_moves_with_the_set_and_goes_with_its_cause(shell, hosts, project):
    strict = [File("strict", "1.0", requires=["torch==2.7.0"]), File("stricter", "1.0", requires=["torch<2.8"])]
    offer(hosts, *strict, File("torch", "2.7.0"))
    theirs = "numpy==2.4.0"
    project.write_text(PROJECT.format("") + f'[tool.uv]\noverride-dependencies = ["{theirs}"]\n')
    shell.run("--relax --torch 2.15 uv add strict --no-sync")
    assert "strict 1.0 requires" in shell.run("--torch 2.14 uv add plain").err
    assert environment(shell).installed() == TORCH_14 and "rocm10.2" not in project.read_text()
    assert len(overrides(project)) == 3
    assert "stricter 1.0 requires" in shell.run("uv add stricter", status=4).err
    shell.command("uv", "remove", "strict", "--frozen")
    shell.run("--upgrade uv add painter")
    assert environment(shell).installed() == TORCH_15 and overrides(project) == [theirs]


@pytest.mark.slow
def test_a_triton_that_was_left_out_comes_back_as_a_member(shell, hosts, project):
    offer(hosts, File("kernels", "1.0", requires=["torch", "triton"]), File("triton", "3.9.0", stamp="impostor"))
    shell.run("--channel pytorch uv add kernels --no-sync")
    shell.run("--torch 2.15 uv add plain")
    assert environment(shell).installed() == TORCH_15 and "override" not in project.read_text()


def planned(shell, *words):
    """What plain uv would install for a colleague."""
    plan = shell.command("uv", "sync", "--locked", "--dry-run", *words, UV_PROJECT_ENVIRONMENT="theirs").err
    return dict(line[3:].replace(" @ ", "==").split("==", 1) for line in plan.splitlines() if line.startswith(" + "))


def test_other_platforms_and_lists_keep_their_packages(shell, hosts, project):
    needs = ["torch", "xformers<0.2", "nvidia-cublas ; sys_platform == 'linux'"]
    offer(hosts, File("fancy", "1.0", requires=needs), File("xformers", "0.1"), File("xformers", "0.2"))
    theirs = {"fancy": "1.0", "torch": "2.99.0", "xformers": "0.1", "nvidia-cublas": "13.0"}
    shell.run("uv add fancy --no-sync")
    assert planned(shell, "--python-platform=windows") == without(theirs, "nvidia") and "xformers" not in planned(shell)
    project.write_text(PROJECT.format('"fancy"'))
    assert "plain uv installs it here too" in shell.run("uv add --optional rocm torch --no-sync").err
    assert planned(shell) == theirs and "rocm10.2.0" in planned(shell, "--extra=rocm")["torch"]


@pytest.mark.parametrize(
    "sources",
    [
        'torch = { index = "cu" }',
        'torch = [{ index = "cu", extra = "gpu" }]\n[project.optional-dependencies]\ngpu = ["torch"]',
    ],
    ids=["all-lists", "an-extra"],
)
@pytest.mark.slow
def test_a_set_in_an_extra_leaves_a_cuda_source_in_force(shell, hosts, project, sources):
    cuda = hosts.publish(f"{PYTORCH}/cu128", [File("torch", "2.14.0+cu128")])
    index = f'[[tool.uv.index]]\nname = "cu"\nurl = "{cuda}"\nexplicit = true\n'
    project.write_text(PROJECT.format('"torch"') + f"{index}[tool.uv.sources]\n{sources}\n")
    shell.run("uv add --optional rocm painter --no-sync")
    assert planned(shell, *["--extra=gpu"] * ("gpu" in sources))["torch"] == "2.14.0+cu128"
    assert "rocm10.2.0" in planned(shell, "--extra=rocm")["torch"]


def test_an_ordinary_package_leaves_a_cuda_project_as_it_is(shell, project):
    project.write_text(PROJECT.format('"painter"'))
    shell.run("uv add plain")
    assert "rocm" not in project.read_text() and environment(shell).installed() == TORCH_15
    shell.run("uv version --bump major")
    assert 'version = "2"' in project.read_text() and environment(shell).installed() == TORCH_15
    shell.run("uv remove plain")
    assert environment(shell).installed() == TORCH_15 and "plain" not in everything(environment(shell))


def test_a_second_gpu_joins_the_first_and_undo_puts_the_project_back(shell, project):
    shell.run("uv add painter")
    before = project.read_text()
    shell.run("uv add sketch", ROCM_TORCH_SELECT_GPU="gfx1100")
    assert {"amd-torchvision-device-gfx1100", "amd-torchvision-device-gfx1201"} <= set(planned(shell))
    shell.run("undo --python .venv")
    assert project.read_text() == before and environment(shell).installed() == TORCH_15


@pytest.mark.parametrize(
    "text",
    [
        "[tool]\nuv.package = false  # dotted\n",
        "[tool.uv]\n# override-dependencies = [\"xformers ; sys_platform == 'never'\"]\n",
        "[tool.uv]\n\"override-dependencies\" = [ # why\n  'numpy>=1' # [because]\n]\n",
        '[tool.other]\ntext = """\n[tool.uv]\n"""\n[tool.uv.sources.torch]\nindex = "own"\n[[tool.uv.index]]\nname = "own"\nurl = "URL"\n',
    ],
    ids=["dotted", "commented-out", "quoted", "tables"],
)
def test_toml_as_people_write_it(shell, hosts, project, text):
    offer(hosts, File("fancy", "1.0", requires=["torch", "xformers"]), File("xformers", "0.1"))
    text = PROJECT.format("") + text.replace("URL", hosts.url(DEFAULT))
    project.write_text(text, newline="\r\n")
    shell.run("uv add fancy --no-sync")
    assert "xformers" not in planned(shell) and "rocm10.2.0" in planned(shell)["torch"]
    assert all(line.partition("#")[2] in project.read_text() for line in text.splitlines())


@pytest.mark.parametrize("start", ["format", "source"])
@pytest.mark.slow
def test_an_earlier_rocm_source_does_not_stop_it(shell, hosts, project, start):
    head = PROJECT.replace(">=3.10", "=={}.{}.*".format(*sys.version_info))
    source = f'[tool.uv.sources]\ntorch = {{ index = "r" }}\n[[tool.uv.index]]\nname = "r"\nurl = "{hosts.url(PYTORCH)}/rocm7.2"\nexplicit = true\n'
    if start == "format":
        settings = shell.run("--format uv --packages torch").out.replace("[project]\n", "")
        project.write_text(head.replace("dependencies = [{}]\n", settings))
    else:
        project.write_text(head.format('"torch"') + source)
    shell.run("uv add painter")
    shutil.rmtree(shell.folder / ".venv")
    shell.command("uv", "sync", "--locked")
    assert environment(shell).installed() == TORCH_15
