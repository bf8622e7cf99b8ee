"""Source packages are built against the set. What a build saw is what its own setup.py wrote down."""

import json
import shutil
import subprocess
import time
from pathlib import Path

import pytest
from conftest import make_bare_venv, slow
from support.applications import everything, offer
from support.hosts import DEFAULT
from support.sources import Source, publish_with_sdk, real_setuptools
from support.wheels import File

both = pytest.mark.parametrize("installer", [slow("pip"), "uv"])
both_slow = pytest.mark.parametrize("installer", [slow("pip"), slow("uv")])
KERNEL = {"csrc/kernel.cu": ""}
TORCH_2_14, TORCH_2_15 = "2.14.0+rocm10.1.0", "2.15.0+rocm10.2.0"


class Workshop:
    def __init__(self, shell, venv, installer):
        self.shell, self.venv, self.installer = shell, venv, installer
        self.record, self.offered = shell.folder / "builds", [real_setuptools()]
        publish_with_sdk(shell.hosts)
        self.offer()

    def offer(self, *files):
        self.offered += files
        offer(self.shell.hosts, *self.offered)

    def source(self, name="fused", version="1.0", **more):
        return Source(name, version, record=str(self.record), **{"requires": ["torch"]} | more)

    def install(self, words, *more, python=None, **settings):
        options = f"--gpu gfx1201 --installer {self.installer}"
        return self.shell.ask(f"{options} install {words}", *more, "--python", python or self.venv.python, **settings)

    @property
    def builds(self):
        return [json.loads(line) for line in self.record.read_text().splitlines()] if self.record.exists() else []

    def files(self):
        paths = (each for each in self.venv.site.rglob("*") if each.is_file() and each.suffix != ".pyc")
        return {each: each.read_bytes() for each in paths}


@pytest.fixture
def shop(shell, bare_venv, installer, request):
    if installer == "pip":
        request.getfixturevalue("venv")
    yield Workshop(shell, bare_venv, installer)
    fetched = [path for path, _, _, headers in shell.hosts.log if "Range" not in headers]
    assert not [path for path in fetched if path.startswith(f"{DEFAULT}/torch-2")], "CUDA's torch was fetched"


@both
def test_a_dependency_is_built_once_with_the_sets_torch_and_sdk(shop):
    shop.offer(File("fast", "1.0", requires=["fused"]), shop.source(holds=KERNEL, tools=("torch>=2.5", "tool")))
    shop.offer(File("tool", "1.0"))
    done = shop.install("fast", ROCM_HOME="/opt/rocm", PYTORCH_ROCM_ARCH="gfx90a", MAX_JOBS="3")
    (seen,) = shop.builds
    sdk = shop.venv.site / "_rocm_sdk_devel"
    assert (seen["torch"], seen["PYTORCH_ROCM_ARCH"], seen["MAX_JOBS"]) == (TORCH_2_15, "gfx1201;gfx90a", "3")
    assert Path(seen["ROCM_HOME"]).resolve() == sdk and " " not in seen["ROCM_HOME"]  # hipcc breaks on a space
    assert seen["ROCM_PATH"] == seen["ROCM_HOME"] and seen["PATH"].startswith(f"{seen['ROCM_HOME']}/bin:")
    assert {"fast", "fused"} <= set(everything(shop.venv)) and "tool" not in everything(shop.venv)
    assert done.codes("warning") == ["no-gpu-code"]  # this one compiled nothing after all


@both_slow
@pytest.mark.parametrize("is_static", [False, True])
def test_what_a_build_turns_out_to_require_completes_or_moves_the_set(shop, is_static):
    shop.offer(shop.source(requires=["torchvision", "torch<2.15", "plain"], is_static=is_static))
    shop.install("fused")
    assert [each["torch"] for each in shop.builds] == [TORCH_2_14]
    assert {"torchvision", "plain"} <= set(everything(shop.venv)) and "rocm-sdk-devel" not in everything(shop.venv)


@both_slow
@pytest.mark.parametrize("is_static", [False, True])
def test_torch_may_be_imported_in_a_roundabout_way(shop, is_static):
    shop.offer(shop.source(head="import helper", holds={"helper.py": "import torch"}, is_static=is_static))
    shop.install("fused")
    assert [(each["torch"], each["PYTORCH_ROCM_ARCH"]) for each in shop.builds] == [(TORCH_2_15, "gfx1201")]


@both_slow
@pytest.mark.parametrize("form", ["folder", "editable", "git"])
def test_a_checkout_is_built_and_built_again_when_the_set_moves(shop, form):
    folder = shop.source(requires=[], tools=("torch",)).save(shop.shell.folder / "checkout")
    for words in ("init -q", "add .", "-c user.name=a -c user.email=a@b commit -qm a") if form == "git" else ():
        shop.shell.command("git", *words.split(), cwd=folder)
    shop.install(
        "--torch 2.14", *{"folder": [folder], "editable": ["-e", folder], "git": [f"git+{folder.as_uri()}"]}[form]
    )
    shop.install("--upgrade")
    assert [each["torch"] for each in shop.builds] == [TORCH_2_14, TORCH_2_15]
    assert list(shop.venv.site.glob("__editable__*fused*")) or form != "editable"


@both_slow
def test_a_build_whose_source_is_gone_is_named(shop):
    folder = shop.source().save(shop.shell.folder / "checkout")
    shop.offer(shop.source("withdrawn"))
    shop.install("--torch 2.14 withdrawn", folder)
    shutil.rmtree(folder)
    shop.shell.hosts.paths = {k: v for k, v in shop.shell.hosts.paths.items() if "withdrawn" not in k}
    done = shop.install("--upgrade", UV_NO_CACHE="1")
    stale = [each["message"].split()[0] for each in done.json["findings"] if each["code"] == "needs-other-torch"]
    assert sorted(stale) == ["fused", "withdrawn"] and everything(shop.venv)["torch"] == TORCH_2_15


@both_slow
def test_no_cache_returns_a_build_for_another_set(shop, pip_files):
    shop.offer(shop.source(is_static=True, on_build="open('built_for.py', 'w').write(torch.__version__)"))
    shop.install("--torch 2.14 --no-guard")
    plain = shop.venv.pip if shop.installer == "pip" else shop.venv.uv
    plain("install", "--no-deps", "--upgrade", "setuptools<81")
    plain("install", "--no-build-isolation", "--no-compile", "fused")
    other = make_bare_venv(shop.shell.folder / "other", shop.shell)
    shutil.copytree(pip_files, other.site, dirs_exist_ok=True)
    shop.install("fused", python=other.python)
    assert [each["torch"] for each in shop.builds] == [TORCH_2_14, TORCH_2_15]
    plain("uninstall", "fused", *["-y"] * (shop.installer == "pip"))
    plain("install", "--no-build-isolation", "--no-compile", "fused")
    assert (shop.venv.site / "built_for.py").read_text() == TORCH_2_14


@both
@pytest.mark.slow
def test_a_failure_shows_the_first_error_keeps_the_log_and_changes_nothing(shop):
    errors = "print('a.cu:7: error: first', *['noise'] * 99, 'b.cu:9: error: second', sep='\\n'); sys.exit(1)"
    shop.offer(shop.source(holds=KERNEL, on_build=errors))
    shop.install("--packages torch,rocm[devel]")
    before = shop.files()
    (failure,) = [
        each for each in shop.install("fused", status=6).json["findings"] if each["code"] == "source-build-failed"
    ]
    assert failure["evidence"] == ["a.cu:7: error: first"]
    assert "second" in Path(failure["hint"].split("\n")[0].removeprefix("the whole log is ")).read_text()
    assert shop.files() == before


@both_slow
def test_undo_takes_back_a_move_with_its_builds_and_its_compiler(shop):
    shop.offer(shop.source(holds=KERNEL))
    shop.install("fused --torch 2.14")
    before = shop.files()
    shop.install("--upgrade")
    assert (shop.venv.site / "_rocm_sdk_devel/version").read_text() == "10.2.0"
    assert not shop.shell.ask("doctor --gpu gfx1201 --python", shop.venv.python, status=None).codes("warning")
    shop.shell.run("undo --python", shop.venv.python)
    assert shop.files() == before


@both_slow
@pytest.mark.parametrize("under", ["front", "guard", "run"])
def test_a_typed_command_builds_against_the_set(shop, under):
    shop.offer(shop.source(holds=KERNEL))
    typed = [shop.venv.python, "-m", "pip"] if shop.installer == "pip" else ["uv", "pip"]
    ours = [] if under == "guard" else [*shop.shell.program, "--gpu", "gfx1201", *["run", "--"] * (under == "run")]
    if under == "guard":
        shop.install("")
    path = f"{shop.venv.python.parent}:{shop.shell.env['PATH']}"
    done = shop.shell.command("env", *ours, *typed, "install", "fused", PATH=path, VIRTUAL_ENV=shop.venv.prefix)
    assert [(each["torch"], "ROCM_HOME" in each) for each in shop.builds] == [(TORCH_2_15, True)]
    assert "error" not in done.err.lower()


@pytest.mark.parametrize("installer", [slow("pip")])  # uv inside uv waits for uv's own lock
def test_a_build_that_installs_by_itself_does_not_wait_for_its_own_parent(shop):
    inner = f"os.system('env -u PYTHONPATH uv pip install --python \"{shop.venv.python}\" torchvision') and sys.exit(1)"
    shop.offer(shop.source(on_build=inner))
    shop.install("--packages torch")
    shop.install("fused", PATH=f"{shop.venv.python.parent}:{shop.shell.env['PATH']}")
    assert everything(shop.venv)["torchvision"] == "0.29.2+rocm10.2.0" and len(shop.builds) == 1
    assert "amd-torchvision-device-gfx1201" in everything(shop.venv)


@pytest.mark.parametrize("installer", [slow("pip")])
def test_stopping_a_guarded_pip_stops_the_install(shop):
    shop.offer(shop.source(on_build="import time; time.sleep(60)"))
    shop.install("--packages torch")
    before = shop.files()
    pip = subprocess.Popen(
        [shop.venv.python, "-m", "pip", "install", "fused"], env=shop.shell.env, stderr=subprocess.PIPE
    )
    while not shop.builds and pip.poll() is None:
        time.sleep(0.1)
    pip.kill()
    pip.communicate(timeout=30)  # until our program has closed the pipe too
    assert shop.builds and shop.files() == before


@pytest.mark.parametrize("installer", ["uv"])
class TestWithOneInstaller:
    def test_a_dry_run_names_the_build_and_runs_none_of_it(self, shop):
        shop.offer(shop.source(head="import torch\nraise SystemExit('it ran')"))
        said = shop.shell.run("install fused --dry-run --gpu gfx1201 --python", shop.venv.python).out
        assert "Would build fused 1.0" in said and everything(shop.venv) == {}

    @pytest.mark.slow
    def test_a_record_gives_variables_for_the_build_and_for_later(self, shop):
        shop.offer(shop.source("flash-attn", "2.8.3", holds=KERNEL, is_static=True), shop.source())
        shop.install("flash-attn fused")
        assert {each["package"]: each.get("BUILD_TARGET") for each in shop.builds} == {
            "flash-attn": "rocm",
            "fused": None,
        }
        assert "rocm-sdk-devel" not in everything(shop.venv)
        script = "import torch, os; print(os.environ['FLASH_ATTENTION_TRITON_AMD_ENABLE'])"
        assert shop.shell.command(shop.venv.python, "-c", script).out == "TRUE\n"

    @pytest.mark.slow
    def test_a_package_that_compiles_with_no_newer_torch_holds_the_set(self, shop):
        shop.offer(shop.source("causal-conv1d", "1.7.0"))
        shop.install("causal-conv1d")
        shop.install("--upgrade")
        assert [each["torch"] for each in shop.builds] == [everything(shop.venv)["torch"]] == ["2.13.0+rocm10.0.0"]

    @pytest.mark.slow
    @pytest.mark.parametrize("theirs", ["-DMINE=1", "-DGGML_VULKAN=ON"])
    def test_a_package_without_torch_gets_the_sdk_alone(self, shop, theirs):
        shop.offer(shop.source("llama-cpp-python", "0.3.38", requires=[], head=""))
        shop.install("llama-cpp-python", CMAKE_ARGS=theirs)
        ours = "-DGGML_HIP=on -DGPU_TARGETS=gfx1201 " * ("MINE" in theirs)
        assert [each["CMAKE_ARGS"] for each in shop.builds] == [ours + theirs]
        assert ("rocm-sdk-device-gfx1201" in everything(shop.venv), "torch" in everything(shop.venv)) == (
            bool(ours),
            False,
        )

    def test_what_cannot_compile_is_refused_before_any_download(self, shop):
        shop.offer(shop.source("torch-scatter", "2.1.2"))
        done = shop.install("torch-scatter", status=4)
        assert done.codes("error") == ["needs-cuda"] and "pytorch_scatter" in done.err and everything(shop.venv) == {}

    def test_a_missing_compiler_is_found_first(self, shop):
        shop.offer(shop.source(holds=KERNEL))
        (shop.shell.folder / "only-uv").mkdir()
        (shop.shell.folder / "only-uv/uv").symlink_to(shutil.which("uv"))
        done = shop.install("fused", PATH=shop.shell.folder / "only-uv", CXX=None, status=6)
        assert done.codes("error") == ["missing-build-tools"] and "install build-essential" in done.err
        assert everything(shop.venv) == {}

    @pytest.mark.slow
    def test_a_long_build_shows_that_it_is_alive(self, shop):
        shop.offer(shop.source(on_build="import time; time.sleep(12)"))
        said = shop.shell.run("install fused --gpu gfx1201 --python", shop.venv.python).err
        assert "still building fused 1.0" in said
