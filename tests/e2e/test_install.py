"""`install`, with real pip and uv, beside a default index that tempts them."""

import json
import shlex

import pytest
from conftest import slow
from support.environments import ORDINARY, USUAL, with_usual_set
from support.hosts import DEFAULT, FAMILIES, PYTORCH, STABLE
from support.machines import GEFORCE, RAPHAEL, RX_7900, RX_9070, sysroot
from support.sets import PYTORCH_SET, device_set, family_set
from support.wheels import File, ordinary, temptations, therock

both = pytest.mark.parametrize("installer", [slow("pip"), "uv"])


@pytest.fixture
def env(bare_venv):
    return bare_venv


@pytest.fixture
def install(shell, env, request):
    """uv, where the installer is beside the point: it is much quicker."""

    def run(words="", *more, installer="uv", gpu="gfx1201", **settings):
        if installer == "pip":
            request.getfixturevalue("venv")
        options = ("--gpu", gpu, "--installer", installer, "--python", env.prefix)
        return shell.ask("install", *options, *shlex.split(words), *more, **settings)

    return run


def has(env, name):
    return any(env.site.glob(f"{name}-*.dist-info"))


@pytest.mark.parametrize("installer", ["pip", "uv"])
def test_cuda_torch_and_an_impostor_are_replaced(install, shell, env, hosts, installer):
    env.uv("install", "torchvision", "torchaudio", "rocm==10.2.0")
    assert env.installed()["rocm"] == "10.2.0 (impostor)"
    done = install(installer=installer)
    assert env.installed() == done.versions == device_set("gfx1201")
    assert done.json["changed"] and has(env, "numpy")
    ordinary_files = [path for path, *_ in hosts.log if "numpy-" in path]
    assert ordinary_files and all(path.startswith(DEFAULT) for path in ordinary_files)
    # Whoever fetched the files, the environment names the index.
    frozen = dict(line.split(" @ ") for line in env.uv("freeze").out.splitlines() if " @ " in line)
    assert set(frozen) == set(done.versions) and all(url.startswith(hosts.url(STABLE)) for url in frozen.values())
    assert not install("--upgrade", installer=installer).json["changed"]


@both
def test_family_changes_at_the_same_version(install, env, installer):
    install("--layout family", gpu="gfx1100")
    install("--layout family", installer=installer)
    assert env.installed() == family_set("gfx120X-all")
    stamps = {file.read_text() for file in env.site.glob("*.dist-info/STAMP")}
    assert stamps - {""} == {"gfx120X-all"}


@both
def test_the_other_triton_goes_without_taking_our_files(install, env, installer):
    install("--channel pytorch")
    assert env.installed() == PYTORCH_SET
    install("--channel stable --upgrade", installer=installer)
    assert env.installed() == device_set("gfx1201")
    assert (env.site / "triton/__init__.py").exists()


def test_a_second_triton_is_removed(install, shell, env, hosts):
    install("--channel pytorch")
    hosts.publish(DEFAULT, [*temptations(), File("triton", "3.7.1", holds={"triton/__init__.py": "cuda"})])
    env.uv("install", "triton")
    install("--channel pytorch")
    assert env.installed() == PYTORCH_SET
    assert (env.site / "triton/__init__.py").read_text() == ""


def test_another_gpus_kernels_stay_while_they_go_with_torch(install, env):
    with_usual_set(env, line="2.14")
    install(gpu="gfx1151")
    assert env.installed() == device_set("gfx1201", "gfx1151", line="2.14")
    install("--upgrade", gpu="gfx1151")
    assert env.installed() == device_set("gfx1151")


@both
def test_a_failed_download_leaves_the_old_set(install, env, hosts, installer):
    with_usual_set(env, line="2.14")
    install("--upgrade --dry-run")
    hosts.tricks["*/torchaudio-2.11.1*"] = lambda request: request.answer(404)
    failed = install("--upgrade", installer=installer, status=6)
    assert "installer-failed" in failed.codes("error") and "nothing was changed" in failed.err
    assert env.installed() == device_set("gfx1201", line="2.14")


def test_a_set_that_fits_is_kept_without_a_request_until_upgrade(install, shell, env, hosts):
    with_usual_set(env, line="2.14")
    kept = install()
    assert not kept.json["changed"] and hosts.log == []
    assert kept.versions == env.installed() == device_set("gfx1201", line="2.14")
    assert install("--upgrade").json["changed"]
    assert env.installed() == device_set("gfx1201")
    assert not install("--upgrade").json["changed"]


def test_missing_kernels_are_put_back(install, shell, env):
    env.preinstall({name: version for name, version in USUAL.items() if name != "amd-torch-device-gfx1201"})
    install()
    assert env.installed() == device_set("gfx1201")


def test_dry_run_changes_nothing(install, env):
    before = sorted(env.prefix.rglob("*.*"))
    done = install("--dry-run")
    assert done.versions == device_set("gfx1201") and not done.json["changed"]
    assert [path for path in sorted(set(env.prefix.rglob("*.*")) - set(before)) if path.suffix != ".pyc"] == []


@both
def test_requirements_with_includes(install, shell, env, hosts, installer):
    shell.file("an app/requirements.txt", "-r more/base.txt\ntorchvision  # any\n")
    shell.file("an app/more/base.txt", "-c limits.txt\npainter\n")
    shell.file("an app/more/limits.txt", "torch<2.15\n")
    install("-r 'an app/requirements.txt'", installer=installer)
    assert env.installed() == device_set("gfx1201", line="2.14") and has(env, "painter")
    hosts.log.clear()
    assert not install("-r 'an app/requirements.txt'", installer=installer).json["changed"]
    assert hosts.log == []


def test_requirements_added_later_cannot_swap_the_set(install, shell, env):
    with_usual_set(env)
    assert install("-r", shell.file("a.txt", "painter\n")).json["changed"] and has(env, "painter")
    failed = install("-r", shell.file("b.txt", "demanding\n"), status=4)
    assert env.installed() == device_set("gfx1201") and not has(env, "demanding")
    assert not [line for line in failed.json["actions"] if line.startswith("Installed")]


@pytest.mark.slow
def test_arguments_after_two_dashes_reach_the_installer(install, shell, env):
    done = install("", "--", "--log", shell.folder / "pip's log", installer="pip")
    assert "Successfully installed" in (shell.folder / "pip's log").read_text()
    assert done.json["changed"] and env.installed() == device_set("gfx1201")


def test_arguments_reach_the_run_that_installs_the_set(install, env):
    assert "--no-such-option" in install("-- --no-such-option", status=6).err and env.installed() == {}


def test_an_installer_that_installs_elsewhere_is_found_out(install, shell, env):
    shell.file("uv.toml", '[pip]\ntarget = "away"\n')
    assert "installer-failed" in install(status=6).codes("error")
    assert env.installed() == {}


@pytest.mark.parametrize(("words", "status"), [("--upgrade", 0), ("--torch 2.15", 5)])
def test_an_unverified_answer_never_replaces_a_working_set(install, shell, env, hosts, words, status):
    with_usual_set(env, line="2.14")
    assert install("--upgrade --dry-run").versions == device_set("gfx1201")
    hosts.tricks[f"{STABLE}/*/"] = lambda request: request.answer(503)
    assert not install(f"--refresh {words}", status=status).json["changed"]
    assert env.installed() == device_set("gfx1201", line="2.14")


def test_pip_cannot_be_chosen_where_there_is_none(shell, env):
    assert shell.ask("install --gpu gfx1201 --installer pip --python", env.prefix, status=2).codes("error") == [
        "no-installer"
    ]


@pytest.mark.slow
def test_another_index_of_one_family_at_the_same_version(install, env, hosts):
    install("--layout family")
    files = therock("7.13.0", ["2.11"], ("gfx1200", "gfx1201"), "gfx120X-all", pythons=(11, 12, 13))
    for each in files:
        each.stamp = "rebuilt"
    hosts.publish(f"{FAMILIES}-own/gfx120X-all", files + ordinary())
    install("--upgrade --index-url", hosts.url(f"{FAMILIES}-own/gfx120X-all"), installer="pip")
    assert {file.read_text() for file in env.site.glob("*.dist-info/STAMP")} - {""} == {"rebuilt"}


def test_a_version_is_not_an_environment(shell):
    assert shell.run("install --gpu gfx1201 --python 3.10", status=2).out == ""


def test_a_set_that_the_index_has_not_confirmed_is_not_installed(install, env, hosts):
    hosts.tricks[f"{STABLE}/rocm-sdk-core/"] = lambda request: request.answer(503)
    assert install(status=5).codes("error") == ["index-unavailable"] and env.installed() == {}


@pytest.mark.parametrize("set_first", [False, True])
def test_an_application_that_wants_another_triton_settles(install, shell, env, hosts, set_first):
    cuda = File("triton", "3.7.1", holds={"triton/__init__.py": "cuda"})
    hosts.publish(DEFAULT, [*temptations(), cuda, File("kernels", "1.0", requires=["triton"])])
    if set_first:
        env.preinstall(PYTORCH_SET | ORDINARY, f"{PYTORCH}/rocm7.2")
    install("-r", shell.file("app.txt", "kernels\n"), *([] if set_first else ["--channel=pytorch"]))
    assert env.installed() == PYTORCH_SET and has(env, "kernels")
    assert (env.site / "triton/__init__.py").read_text() == ""
    assert not install("-r app.txt --offline").json["changed"]


@pytest.mark.parametrize("name", ["torchvision", "xformers"])
def test_a_cuda_package_outside_the_set_is_named_and_left(install, shell, env, hosts, name):
    hosts.publish(DEFAULT, [*temptations(), File("xformers", "0.0.33+cu128")])
    env.uv("install", name)
    assert install("--packages torch").codes("warning") == ["non-rocm-companion"]
    again = install("--packages torch --offline")
    assert not again.json["changed"] and again.codes("warning") == ["non-rocm-companion"] and has(env, name)


def test_a_part_of_the_sdk_that_no_set_holds_is_named(install, shell, env):
    done = install("-r", shell.file("app.txt", "rocm-sdk-devel\nrocm-sdk-libraries-gfx110x-all\n"), status=4)
    assert "rocm-sdk-devel" in done.err and env.installed() == {}


def test_mending_does_not_bring_another_torch(install, shell, env):
    install("--channel pytorch")
    (env.site / "torch/__init__.py").unlink()
    env.uv("uninstall", "filelock")
    install()
    assert env.installed() == PYTORCH_SET and has(env, "filelock") and (env.site / "torch/__init__.py").exists()


@both
def test_an_impostor_at_the_same_version_is_replaced(install, shell, env, installer):
    with_usual_set(env)
    env.uv("install", "--reinstall", "rocm==10.2.0")
    assert env.installed()["rocm"] == "10.2.0 (impostor)"
    install(installer=installer)
    assert env.installed() == device_set("gfx1201")


@pytest.mark.slow
def test_a_family_gets_all_of_its_available_members(install, env, hosts):
    hosts.publish(STABLE, therock("10.2.0", targets=("gfx1200", "gfx1201")) + ordinary())
    install()
    install(gpu="gfx120X-all")
    assert has(env, "amd_torch_device_gfx1200") and has(env, "amd_torch_device_gfx1201")
    assert not install("--offline", gpu="gfx120X-all").json["changed"]


@pytest.mark.parametrize(
    ("before", "gpu", "then"),
    [("--layout family --no-guard", "gfx1100", "--layout family"), ("--torch 2.14", "gfx1201", "")],
)
def test_select_says_when_its_line_would_not_do(install, shell, env, before, gpu, then):
    install(before, gpu=gpu)
    assert "[line-not-enough]" in shell.run(f"--gpu gfx1201 {then} --python", env.prefix).err
    assert (
        "[line-not-enough]"
        not in shell.run(f"--gpu {gpu} {before.removesuffix('--no-guard')} --python", env.prefix).err
    )


def test_upgrade_never_goes_back(install, env, hosts):
    with_usual_set(env)
    hosts.publish(STABLE, therock("10.1.0", ["2.14"], pythons=(11, 12, 13)) + ordinary())
    assert not install("--upgrade --refresh").json["changed"] and env.installed() == device_set("gfx1201")


@pytest.mark.slow
def test_a_masked_card_keeps_its_kernels(shell, env):
    words = ("install --installer uv --python", env.prefix, "--sysroot", sysroot(shell.folder / "r", RX_7900, RX_9070))
    changed = [shell.ask(*words, HIP_VISIBLE_DEVICES=mask).json["changed"] for mask in "010"]
    assert changed == [True, True, False] and env.installed() == device_set("gfx1100", "gfx1201")


def test_an_nvidia_machine_keeps_its_torch_unless_the_radeon_is_asked_for(shell, env):
    env.preinstall({"torch": "2.99.0"}, DEFAULT)
    words = ("install --python", env.prefix, "--sysroot", sysroot(shell.folder / "r", GEFORCE, RAPHAEL))
    shell.run(*words, status=3)
    assert env.installed() == {"torch": "2.99.0 (impostor)"} and not list(env.prefix.glob("rocm-torch-select*"))


@pytest.mark.parametrize(
    ("before", "after", "words"),
    [
        ("node @ {index}node-1.0-py3-none-any.whl", "node @ {index}node-2.0-py3-none-any.whl", ""),
        ("graph", "graph\n-c limits.txt", ""),
        ("node==1.0", "node", "-- --upgrade"),
    ],
)
def test_nothing_to_do_notices_what_has_changed(install, shell, env, hosts, before, after, words):
    index = hosts.publish(
        DEFAULT, [*temptations(), File("node", "1.0"), File("node", "2.0"), File("graph", "1", requires=["node"])]
    )
    with_usual_set(env)
    shell.file("limits.txt", "node<2\n")
    shell.file("r.txt", before.format(index=index))
    install("-r r.txt")
    first = list(env.site.glob("node-*"))
    assert not install("-r r.txt --offline", PATH="").json["changed"], "and no installer is needed to tell"
    shell.file("r.txt", after.format(index=index))
    assert install(f"-r r.txt {words}").json["changed"] and list(env.site.glob("node-*")) != first


@both
def test_no_password_reaches_the_installer(install, shell, env, hosts, installer):
    hosts.publish(STABLE, therock("10.2.0", pythons=(11, 12, 13)) + ordinary(), digests=True)
    hosts.tricks[f"{STABLE}/*"] = lambda h: h.headers["Authorization"] != "Basic YW5uOnMzY3JldA==" and h.answer(401)
    done = install(installer=installer, ROCM_TORCH_SELECT_MIRROR=hosts.origin.replace("//", "//ann:s3cret@"))
    assert env.installed() == device_set("gfx1201") and "s3cret" not in done.err
    assert not [
        each
        for each in shell.folder.rglob("*")
        if each.is_file() and not each.is_symlink() and b"s3cret" in each.read_bytes()
    ]
    origin = json.loads(next(env.site.glob("torch-*/direct_url.json")).read_text())
    assert origin["url"].startswith(hosts.url(STABLE)) and len(origin["archive_info"]["hashes"]["sha256"]) == 64


@both
def test_of_two_installed_torches_one_is_left(install, env, installer):
    with_usual_set(env, line="2.14")
    env.preinstall({"torch": USUAL["torch"]})
    install("--torch 2.15", installer=installer)
    assert env.installed() == device_set("gfx1201") and len(list(env.site.glob("torch-*.dist-info"))) == 1
    assert (env.site / "torch/__init__.py").exists()
