"""Choosing a set for an application, and installing both."""

import sys

import pytest
from conftest import slow
from support.applications import everything, offer, without
from support.environments import with_usual_set
from support.hosts import NIGHTLY, PYTORCH, STABLE
from support.sets import device_set
from support.wheels import File, ordinary, therock

both = pytest.mark.parametrize("installer", [slow("pip"), "uv"])
SKETCH_SET = without(device_set("gfx1201", line="2.14"), "torchaudio")
TORCH_2_14, TORCH_2_15 = "2.14.0+rocm10.1.0", "2.15.0+rocm10.2.0"


@pytest.fixture
def ask(shell, hosts, bare_venv, request):
    offer(hosts)

    def run(words, *more, installer="uv", **settings):
        if installer == "pip":
            request.getfixturevalue("venv")
        return shell.ask(f"--gpu gfx1201 --installer {installer} --python 'an env' {words}", *more, **settings)

    return run


def message(done, code):
    return next(f"{each['message']}\n{each['hint']}" for each in done.json["findings"] if each["code"] == code)


@both
def test_the_newest_application_and_then_the_newest_set(ask, bare_venv, hosts, installer):
    done = ask("install sketch", installer=installer)
    assert bare_venv.installed() == SKETCH_SET and everything(bare_venv)["sketch"] == "2.0"
    assert not done.codes("warning") and "filelock" in everything(bare_venv)
    hosts.log.clear()
    assert not ask("install sketch", installer=installer).json["changed"] and hosts.log == []


@both
def test_choosing_fetches_no_torch_and_changes_nothing(ask, bare_venv, hosts, installer):
    done = ask("select sketch", installer=installer)
    assert done.versions == SKETCH_SET and bare_venv.installed() == {}
    whole = [path for path, _, _, headers in hosts.log if path.endswith(".whl") and "Range" not in headers]
    assert not [path for path in whole if path.startswith(STABLE) or (installer == "pip" and "torch" in path)]


@both
def test_an_older_release_is_taken_with_a_warning_that_names_the_limit(ask, hosts, installer):
    offer(
        hosts, File("sketch", "3.0", requires=["sketch-core>=3"]), File("sketch-core", "3.0", requires=["torch>=2.50"])
    )
    done = ask("install --dry-run sketch", installer=installer)
    said = message(done, "older-application")
    assert done.versions["torch"] == TORCH_2_14 and "\n  sketch 2.0\n" in done.json["actions"][0]
    assert "sketch 2.0 is taken, because no set fits 3.0\nsketch-core 3.0 requires torch>=2.50\n" in said


def test_the_newest_dependency_outranks_the_newest_set(ask, hosts):
    offer(hosts, File("loose", "1.0", requires=["sketch-core"]), File("sketch-core", "1.0", requires=["torch"]))
    done = ask("select loose")
    assert done.versions["torch"] == TORCH_2_14 and not done.codes("warning")
    done = ask("select loose --torch 2.15")
    assert "sketch-core 1.0 is taken, because no set fits 2.0" in message(done, "older-application")


@both
@pytest.mark.parametrize("name", ["sketch-core", "suite"])
def test_a_newer_set_is_no_reason_for_a_pre_release(ask, bare_venv, hosts, installer, name):
    offer(
        hosts, File("suite", "1.0", requires=["sketch-core"]), File("sketch-core", "3.0rc1", requires=["torch>=2.15"])
    )
    assert ask(f"select {name}", installer=installer).versions["torch"] == TORCH_2_14
    assert ask(f"select {name} -- --pre", installer=installer).versions["torch"] == TORCH_2_15


def test_an_older_final_release_comes_before_a_pre_release(ask, hosts):
    releases = {"3.0rc1": "torch", "2.0": "torch>=2.50", "1.0": "torch<2.15"}
    offer(hosts, *(File("picky", version, requires=[limit]) for version, limit in releases.items()))
    assert "Chosen for picky 1.0." in ask("select picky").json["actions"]


@both
def test_the_installer_names_a_mistyped_extra(ask, hosts, installer):
    offer(hosts, File("singer", "1.0", requires=["torch[opt-einsum]"]))
    said = ask("install singer[audo]", installer=installer).err
    assert [line for line in said.lower().splitlines() if line.startswith("warning") and "audo" in line]


@both
def test_an_installed_package_that_the_application_breaks_is_named(ask, bare_venv, hosts, installer):
    bare_venv.unpack(File("tiny", "1.0"))
    bare_venv.unpack(File("needy", "1.0", requires=["tiny<2"]))
    bare_venv.unpack(File("easy", "1.0", requires=["tiny", "tiny<2; sys_platform == 'never'"]))
    offer(hosts, File("tiny", "2.0"), File("bold", "1.0", requires=["torch", "tiny>=2"]))
    done = ask("install --dry-run bold", installer=installer)
    assert done.codes("warning") == ["requirement-broken"]
    assert "needy 1.0 is installed and requires tiny<2, which gets 2.0" in message(done, "requirement-broken")


def test_a_freeze_of_an_installed_set_brings_the_same_set(ask, shell, bare_venv):
    ask("install --torch 2.14")
    frozen = shell.command("uv", "pip", "freeze", "--python", bare_venv.python).out
    assert "torch @ http" in frozen
    done = shell.ask("--gpu gfx1201 --python 3.12 -r", shell.file("frozen.txt", frozen))
    assert done.versions == device_set("gfx1201", line="2.14") and not done.codes("warning")


def test_an_index_of_amds_that_is_typed_for_the_installer_names_the_channel(ask, shell, hosts):
    nightly = hosts.publish(NIGHTLY, therock("10.3.0a20261224", ["2.15"]) + ordinary())
    assert ask(f"select torch -- --index-url {nightly}").versions["torch"] == "2.15.0+rocm10.3.0a20261224"
    assert ask(f"select torch --channel stable -- --index-url {nightly}").versions["torch"] == TORCH_2_15
    done = ask("select -r", shell.file("r.txt", f"--extra-index-url {nightly}\ntorch\n"))
    assert done.versions["torch"] == TORCH_2_15 and "--channel nightly" in message(done, "label-ignored")


def test_our_option_among_the_installers_is_explained(ask):
    assert "go before the word pip or uv" in ask("install sketch -- --relax", status=6).err


def test_uv_reinstalls_one_member_on_request(ask, bare_venv):
    ask("install --packages torch")
    module = bare_venv.site / "torch/__init__.py"
    whole = module.read_text()
    module.unlink()
    module.write_text("spoilt")
    ask("install torch -- --reinstall-package Torch")
    assert module.read_text() == whole


@both
def test_a_conflict_names_the_package_the_sets_and_a_way_out(ask, bare_venv, installer):
    said = message(ask("install demanding", installer=installer, status=4), "application-conflict")
    assert "demanding 1.0 requires torch>=2.99\nthe sets have torch 2.15.0, 2.14.0, 2.13.0, 2.11.0" in said
    assert "--relax takes the nearest set, with torch 2.15.0" in said and bare_venv.installed() == {}


@both
def test_relax_takes_the_nearest_set_and_then_has_nothing_to_change(ask, bare_venv, hosts, installer):
    offer(hosts, File("aged", "1.0", requires=["torch==2.10.0"]))
    done = ask("install aged --relax", installer=installer)
    assert "aged 1.0 requires torch==2.10.0, and gets 2.11.0+rocm7.13.0" in message(done, "limit-relaxed")
    assert everything(bare_venv)["aged"] == "1.0" and bare_venv.installed()["torch"] == "2.11.0+rocm7.13.0"
    assert not ask("install aged --relax", installer=installer).json["changed"]


def test_relax_leaves_the_users_own_option_and_a_limit_that_can_be_met(shell):
    words = "--gpu gfx1201 --python 3.12 -r r.txt"
    shell.file("r.txt", "torch==2.12.0+cu128\n")
    assert "r.txt, line 1 asks for torch==2.12.0+cu128" in shell.run(words, status=4).err
    assert shell.ask(f"{words} --relax --torch '>=2.14'").versions["torch"] == TORCH_2_14
    shell.file("r.txt", "torch<2.15\n")
    done = shell.ask(f"{words} --relax")
    assert done.versions["torch"] == TORCH_2_14 and not done.codes("warning")


@pytest.mark.slow
def test_relax_reaches_a_follower_of_torch(ask, hosts):
    listener = File("listener", "1.0", requires=["torch~=2.8.0", "torchcodec>=0.6,<0.8"])
    offer(hosts, listener, File("torchcodec", "0.7.0"), File("torchcodec", "0.13.0"))
    ask("select listener", status=4)
    done = ask("select listener --relax")
    assert (done.versions["torch"], done.versions["torchcodec"]) == ("2.11.0+rocm7.13.0", "0.13.0")
    assert done.codes("warning") == ["limit-relaxed", "limit-relaxed"]


def test_a_dependency_that_is_held_back_from_deeper_down_is_named(ask, hosts):
    offer(hosts, File("suite", "1.0", requires=["sketch"]))
    said = message(ask("select suite --torch 2.15"), "older-application")
    assert "sketch 1.0 is taken, because no set fits 2.0\nsketch-core 2.0 requires" in said


def test_triton_holds_torch_back_on_windows(shell, hosts):
    offer(hosts, File("kernels", "1.0", requires=["torch", "triton"]), File("triton-windows", "3.8.0.post29"))
    assert shell.ask("select kernels --gpu gfx1201 --python 3.12 --platform windows").versions["torch"] == TORCH_2_14


def test_a_set_that_is_not_whole_is_passed_over(ask, hosts):
    builds = therock("10.2.0", ["2.15"]) + therock("10.1.0", ["2.14"])
    hosts.publish(STABLE, builds + ordinary(), without=["rocm_sdk_core-10.2.0*"])
    offer(hosts, File("eager", "2.0", requires=["torch>=2.15"]), File("eager", "1.0", requires=["torch"]))
    done = ask("install --dry-run eager")
    assert done.versions["torch"] == TORCH_2_14 and "eager 1.0 is taken" in message(done, "older-application")


def test_an_outage_is_no_reason_for_an_older_release(ask, hosts):
    offer(hosts, File("picky", "2.0", requires=["torch==2.13.5"]), File("picky", "1.0", requires=["torch"]))
    hosts.tricks[f"{PYTORCH}/*"] = lambda request: request.answer(403 if request.where.endswith(".whl") else 500)
    assert "index-unavailable" in ask("select picky --timeout 0.2", status=5).codes("error")


@pytest.mark.slow
def test_the_sets_own_dependencies_are_resolved_with_the_applications(ask, bare_venv, hosts):
    newer = therock("10.2.0", ["2.15"], pythons=(sys.version_info.minor,))
    for each in newer:
        each.requires += ["filelock>=3.20"] * (each.name == "torch")
    hosts.publish(STABLE, newer + therock("10.1.0", ["2.14"], pythons=(sys.version_info.minor,)) + ordinary())
    offer(hosts, File("frozen", "1.0", requires=["torch", "filelock==3.0"]), File("filelock", "3.0"))
    assert ask("select frozen").versions["torch"] == TORCH_2_14
    ask("install frozen")
    assert (everything(bare_venv)["filelock"], bare_venv.installed()["torch"]) == ("3.0", TORCH_2_14)


def test_an_installed_set_stays_while_it_fits_and_keeps_its_companions(ask, bare_venv):
    with_usual_set(bare_venv)
    ask("install painter")
    assert bare_venv.installed() == device_set("gfx1201")
    ask("install sketch")
    assert bare_venv.installed() == device_set("gfx1201", line="2.14")
    ask("install plain painter")
    assert bare_venv.installed() == device_set("gfx1201", line="2.14")


def test_installed_packages_bind_until_the_application_replaces_them(ask, bare_venv, hosts):
    with_usual_set(bare_venv, line="2.14")
    bare_venv.unpack(File("sketch-core", "2.0", requires=["torch>=2.4,<2.15"]))
    offer(
        hosts,
        File("eager", "1.0", requires=["torch>=2.15"]),
        File("sketch", "3.0", requires=["sketch-core>=3", "torch>=2.15"]),
        File("sketch-core", "3.0", requires=["torch"]),
    )
    assert ask("install --upgrade --dry-run").versions["torch"] == TORCH_2_14
    assert "sketch-core is installed" in message(ask("install eager", status=4), "application-conflict")
    assert "--relax" in ask("install --torch 2.15", status=4).err
    ask("install sketch")
    assert (everything(bare_venv)["sketch-core"], bare_venv.installed()["torch"]) == ("3.0", TORCH_2_15)


def test_upgrade_moves_a_named_application(ask, bare_venv):
    with_usual_set(bare_venv)
    bare_venv.unpack(File("sketch", "1.0", requires=["torch"]))
    assert not ask("install sketch").json["changed"]
    ask("install --upgrade sketch")
    assert (everything(bare_venv)["sketch"], bare_venv.installed()["torch"]) == ("2.0", TORCH_2_14)


def test_an_application_without_gpu_packages_gets_none(ask, bare_venv, hosts):
    done = ask("install plain")
    assert done.plan is None and done.codes() == ["no-set-needed"] and set(everything(bare_venv)) == {"plain", "numpy"}
    hosts.log.clear()
    assert not ask("install plain").json["changed"] and hosts.log == []
    assert ask("select plain --packages torch").versions["torch"] == TORCH_2_15


@both
def test_what_is_written_for_cuda_is_handled_at_any_depth(ask, bare_venv, hosts, installer):
    inner = ["torch==2.13.0+cu128", "triton>=3", "xformers==0.0.30", "onnxruntime-gpu>=1.20", "nvidia-cublas"]
    offer(
        hosts,
        File("outer", "1.0", requires=["inner"]),
        File("inner", "1.0", requires=inner),
        File("triton", "3.9.0", holds={"triton/from_the_default_index.py": ""}),
        File("xformers", "0.0.30", requires=["torch==2.7.0"]),
        *(File(name, "1.23.0", requires=["flatbuffers"]) for name in ("onnxruntime", "onnxruntime-gpu")),
        File("flatbuffers", "25.0"),
    )
    done = ask("install outer", installer=installer)
    have = set(everything(bare_venv)) - {"pip", "setuptools"}
    assert have == {"outer", "inner", "torch", "triton-rocm", "filelock", "onnxruntime", "flatbuffers"}
    assert sorted(done.codes("warning")) == ["package-substituted", "requirement-left-out"]
    hosts.log.clear()
    assert not ask("install outer", installer=installer).json["changed"] and hosts.log == []


@pytest.mark.parametrize("name", ["cutout", "onnxruntime-gpu"])
def test_a_substitute_alone_brings_no_torch(ask, bare_venv, hosts, name):
    runtimes = [File(each, "1.23.0", requires=["numpy"]) for each in ("onnxruntime", "onnxruntime-gpu")]
    offer(hosts, File("cutout", "1.0", requires=["onnxruntime-gpu"]), *runtimes)
    assert ask(f"install {name}").codes("warning") == ["package-substituted"]
    assert set(everything(bare_venv)) - {"cutout"} == {"onnxruntime", "numpy"}
    hosts.log.clear()
    assert not ask(f"install {name} --refresh").json["changed"] and hosts.log == []


@pytest.mark.parametrize(
    ("needs", "machine", "warned"),
    [
        ("jax", "--backend cuda --gpu sm_86 --platform linux", "jax[cuda12]"),
        ("jax[cuda12]", "--backend cuda --gpu sm_86 --platform linux", None),
        ("jax[cuda12]", "--backend cuda --gpu sm_86 --platform windows", "runs on the CPU"),
        ("jax", "--backend xpu --gpu 8086:e20b", "runs on the CPU"),
        ("tensorflow", "--backend cuda --gpu sm_86 --platform linux", "tensorflow[and-cuda]"),
        ("vllm", "--backend cpu", "needs CUDA"),
    ],
)
def test_a_framework_that_will_not_use_another_vendors_gpu_is_named(shell, hosts, needs, machine, warned):
    jax = File("jax", "0.11.0", requires=["numpy; extra == 'cuda12'"])
    offer(hosts, File("learner", "1.0", requires=[needs]), jax, File("tensorflow", "2.21.0"), File("vllm", "0.32.0"))
    done = shell.ask(f"select learner --python 3.12 {machine}")
    assert warned in message(done, "needs-cuda") if warned else "needs-cuda" not in done.codes()


@pytest.mark.slow
def test_a_second_framework_deep_down_does_not_stop_a_torch_application(ask, hosts):
    jax = [File("jax", "0.11.0", requires=["jaxlib"]), File("jaxlib", "0.11.0")]
    offer(hosts, File("mixed", "1.0", requires=["torch", "jax"]), File("pure", "1.0", requires=["jax"]), *jax)
    done = ask("select mixed")
    assert "jax" not in done.versions and "jax comes from the default index" in message(done, "needs-cuda")
    ask("select pure", status=4)


def test_an_unrelated_failure_shows_the_installers_words(ask, shell):
    done = ask("install absent", status=6)
    assert done.codes("error") == ["installer-failed"] and "absent was not found" in done.err
    done = ask("select -r", shell.file("r.txt", "torch<2.15\nabsent\n"))
    assert done.versions["torch"] == TORCH_2_14 and done.codes() == ["limits-unchecked"]


def test_the_installers_arguments_apply_to_the_choice(ask, shell, hosts):
    extra = hosts.publish("extra/simple", [File("private", "1.0", requires=["torch<2.14"])])
    assert ask(f"select private -- --extra-index-url {extra}").versions["torch"] == "2.11.0+rocm7.13.0"
    assert ask("select sketch -- -c", shell.file("c.txt", "sketch<2\n")).versions["torch"] == TORCH_2_15
    assert ask("select sketch -- --no-deps").plan is None
    assert "--target" in ask("install sketch -- --target away", status=2).err


def test_uv_resolves_for_another_machine(shell, hosts):
    offer(hosts, File("split", "1.0", requires=["torch<2.15; sys_platform == 'win32'", "torch"]))
    for system, torch in (("windows", TORCH_2_14), ("linux", TORCH_2_15)):
        assert shell.ask(f"select split --gpu gfx1201 --python 3.12 --platform {system}").versions["torch"] == torch


def test_download_holds_the_application_and_installs_offline(ask, shell, bare_venv, hosts):
    bare_venv.unpack(File("sketch-core", "2.0", requires=["torch>=2.4,<2.15"]))
    ask("download wheels sketch")
    assert list(shell.folder.glob("wheels/sketch_core-2.0-*"))
    hosts.log.clear()
    ask("install sketch --offline --index-url wheels")
    assert bare_venv.installed() == SKETCH_SET and hosts.log == []


PROJECT = '[project]\nname = "mine"\nversion = "1"\ndependencies = ["sketch", "torch==2.14.0+cu128"]\n'


@both
def test_a_pyproject_gives_its_dependencies(ask, shell, bare_venv, installer):
    ask("install -r", shell.file("pyproject.toml", "\ufeff" + PROJECT), installer=installer)
    assert bare_venv.installed() == device_set("gfx1201", line="2.14")
    assert everything(bare_venv)["sketch"] == "2.0" and "mine" not in everything(bare_venv)


def test_a_project_that_sends_torch_to_a_cuda_index(ask, shell, hosts):
    index = f'[[tool.uv.index]]\nname = "cu"\nurl = "{hosts.url(PYTORCH + "/cu128")}"\nexplicit = true\n'
    shell.file("app/pyproject.toml", f'{PROJECT}[tool.uv.sources]\ntorch = {{ index = "cu" }}\n{index}')
    assert ask("install --dry-run -r app/pyproject.toml").versions["torch"] == TORCH_2_14
    shell.file("app/pyproject.toml", "[project\n")
    assert "cannot read" in ask("install -r app/pyproject.toml", status=2).err


@both
def test_an_editable_project(ask, shell, bare_venv, installer):
    built = File("mine", "1", requires=["sketch"])
    shell.file(f"my project/{built.filename}", built.wheel())
    backend = f"import shutil\ndef build_editable(to, *_, **__):\n    shutil.copy({built.filename!r}, to)\n"
    shell.file("my project/own.py", f"{backend}    return {built.filename!r}\nbuild_wheel = build_editable\n")
    shell.file(
        "my project/pyproject.toml", '[build-system]\nrequires = []\nbuild-backend = "own"\nbackend-path = ["."]\n'
    )
    ask("install -e 'my project'", installer=installer)
    assert bare_venv.installed() == SKETCH_SET and everything(bare_venv)["sketch"] == "2.0"
    assert '"editable"' in (bare_venv.site / "mine-1.dist-info/direct_url.json").read_text()


@both
def test_a_clash_with_the_sets_own_requirements_does_not_send_the_application_back(ask, hosts, installer):
    newest, older = therock("10.2.0", ["2.15"]), therock("10.1.0", ["2.14"])
    for each in newest:
        each.requires += ["filelock>=3.20"] * (each.name == "torch")
    hosts.publish(STABLE, [*newest, *older, *ordinary()])
    releases = [File("strict", "2.0", requires=["torch", "filelock<3.20"]), File("strict", "1.0", requires=["torch"])]
    offer(hosts, *releases, File("filelock", "3.19.0"))
    done = ask("install --dry-run strict", installer=installer)
    assert done.versions["torch"] == TORCH_2_14 and "strict 2.0" in done.json["actions"][0]


@both
def test_an_extra_that_the_application_lacks_gets_a_warning(ask, installer):
    assert "`colour`" in message(ask("select sketch[colour]", installer=installer), "unknown-extra")
