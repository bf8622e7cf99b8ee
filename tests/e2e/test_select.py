"""The choice among AMD's builds, through to a real pip install."""

import json
import re
import shlex
import threading

import pytest
from support.hosts import FAMILIES, MULTI_ARCH, NIGHTLY, STABLE
from support.machines import RAPHAEL, RX_9070, Gpu, sysroot
from support.wheels import LINES, File, ordinary, therock, upstream

CARD = "--gpu gfx1201 --python 3.12 --platform linux"
NIGHTS = [f"10.3.0a202612{day}" for day in (20, 21, 22)]
NEWEST = {
    **dict.fromkeys(["torch", "amd-torch-device-gfx1201", "amd-torch-device-gfx12-0"], "2.15.0+rocm10.2.0"),
    **dict.fromkeys(["torchvision", "amd-torchvision-device-gfx1201"], "0.29.2+rocm10.2.0"),
    **dict.fromkeys(["rocm", "rocm-sdk-core", "rocm-sdk-libraries", "rocm-sdk-device-gfx1201"], "10.2.0"),
    "torchaudio": "2.11.1+rocm10.2.0",
    "triton": "3.9.0+rocm10.2.0",
}


def nights(lines=("2.14", "2.15")):
    return [each for night in NIGHTS for each in therock(night, lines, pythons=(12,))]


def test_the_printed_line_installs_the_whole_set(shell, venv):
    printed = shell.run("--python", venv.python, "--sysroot", sysroot(shell.folder / "root", RAPHAEL, RX_9070)).out
    shell.command("sh", "-c", printed.split("\n\n")[1])
    assert venv.installed() == NEWEST


def test_sizes_are_exact_and_no_wheel_is_downloaded(shell, hosts):
    files = therock("10.2.0", pythons=(12,))
    next(each for each in files if each.name == "torch").filler = 3000
    hosts.publish(STABLE, files)
    plan = shell.ask(CARD).plan
    assert plan["size"] == sum(len(each.content()) for each in files) > 3e6
    assert plan["verified"] and plan["kernels_confirmed"]
    assert sum(sent for _, _, sent, _ in hosts.log) < 2e5


@pytest.mark.parametrize(
    "missing",
    [
        "torchvision-0.29.2",
        "torchaudio-2.11.1",
        "triton-3.9",
        "rocm-",
        "rocm_sdk_core",
        "rocm_sdk_device",
        "amd_torch_device_gfx12_0-2.15",
        "amd_torchvision_device_gfx1201-0.29.2",
    ],
)
def test_an_incomplete_night_is_passed_over(shell, hosts, missing):
    hosts.publish(NIGHTLY, nights(), without=[f"{missing}*20261222*"])
    result = shell.ask(f"{CARD} --channel nightly --explain")
    assert result.versions["torch"] == "2.15.0+rocm10.3.0a20261221"
    assert result.codes() == ["newer-build-skipped"]
    assert [each["torch"] for each in result.json["rejected"]] == [["2.15.0+rocm10.3.0a20261222"]]


@pytest.mark.parametrize("damage", ["hollow", "other-target", "no-extra", "listed-only", "yanked"])
def test_a_flawed_device_wheel_is_no_proof(shell, hosts, damage):
    files = nights()
    torch, device = (
        next(f for f in files if f.name == name and f.version == "2.15.0+rocm10.3.0a20261222")
        for name in ("torch", "amd-torch-device-gfx1201")
    )
    device.holds = {"hollow": {}, "other-target": {"torch/.kpack/torch_gfx1100.kpack": ""}}.get(damage, device.holds)
    device.attributes = "data-yanked" * (damage == "yanked")
    torch.requires = [each for each in torch.requires if damage != "no-extra" or "extra" not in each]
    hosts.publish(NIGHTLY, files)
    if damage == "listed-only":
        del hosts.paths[f"{NIGHTLY}/{device.filename}"]
    assert shell.ask(f"{CARD} --channel nightly").plan["rocm"] == "10.3.0a20261221"


def test_kernel_files_under_new_names_are_not_refused(shell, hosts):
    files = therock("10.2.0")
    for each in files:
        each.holds = {"kernels.bin": ""} if "device" in each.name else each.holds
    hosts.publish(STABLE, files)
    plan = shell.ask(CARD).plan
    assert (plan["rocm"], plan["kernels_confirmed"]) == ("10.2.0", False)


def test_rocm_10_ranks_above_rocm_7(shell, hosts):
    index = hosts.publish("own", therock("7.15.0a20260728", ["2.12"]) + therock("10.1.0a20260801", ["2.12"]))
    assert shell.ask(f"{CARD} --index-url {index}").plan["rocm"] == "10.1.0a20260801"


def test_what_the_catalog_has_never_seen(shell, hosts):
    line = ("2.21.0", "0.35.0", "2.12.0", "4.0.0")
    files = therock("11.0.0", ["2.15", line], ["gfx1370"], packs={"gfx137": "gfx13x"})
    for each in files:
        each.requires += ["amd-new-runtime==11.0.0"] * (each.name == "torch")
    hosts.publish(STABLE, [*files, File("amd-new-runtime", "11.0.0")])
    result = shell.ask("--gpu gfx1370 --python 3.12 --platform linux")
    assert [result.versions[name] for name in ("torch", "torchvision", "torchaudio")] == [
        f"{each}+rocm11.0.0" for each in line[:3]
    ]
    assert {"amd-torch-device-gfx13x", "amd-new-runtime"} <= set(result.versions)
    assert set(result.codes()) == {"pairing-inferred"}


def test_a_pin_in_the_metadata_decides(shell, hosts):
    files = therock("10.4.0", [("2.18.0", "0.31.0", "2.11.1", "4.0"), ("2.17.0", "0.32.0", "2.11.1", "4.0")])
    for each in files:
        if each.name == "torchvision":
            each.requires.append("torch==2.18.0" if each.version.startswith("0.31") else "torch==2.17.0")
    hosts.publish(STABLE, files)
    assert shell.ask(CARD).versions["torchvision"] == "0.31.0+rocm10.4.0"


def test_the_forgotten_pack_is_added(shell, hosts):
    files = therock("7.14.0", ["2.12"], ["gfx1100"], packs={})
    hosts.publish(MULTI_ARCH, [*files, File("amd-torch-device-gfx11", "2.12.0+rocm7.14.0")])
    words = "--gpu gfx1100 --python 3.12 --platform linux --rocm 7.14 --format args"
    assert "amd-torch-device-gfx11==2.12.0+rocm7.14.0" in shlex.split(shell.run(words).out)


def test_the_sdist_names_only_its_default_family(shell, hosts):
    files = therock("7.13.0", ["2.11"], ["gfx1200", "gfx1201"], "gfx120X-all")
    files[0].requires = [each.replace("gfx120x-all", "gfx1151") for each in files[0].requires]
    hosts.publish(f"{FAMILIES}/gfx120X-all", files)
    result = shell.ask(f"{CARD} --layout family")
    assert [name for name in result.versions if "libraries" in name] == ["rocm-sdk-libraries-gfx120x-all"]
    assert result.plan["install_env"] == {"ROCM_SDK_TARGET_FAMILY": "gfx120X-all"}


def test_a_family_takes_its_available_members(shell):
    result = shell.ask("--gpu gfx120X-all --python 3.12 --platform linux")
    assert result.versions == NEWEST
    assert result.codes("warning") == ["family-member-left-out"]


def test_a_bare_url_is_never_that_of_device_wheels(shell, hosts):
    assert shell.run(f"{CARD} --format url").out == hosts.url(f"{FAMILIES}/gfx120X-all") + "\n"
    assert shell.run(f"{CARD} --format url --layout device").out == hosts.url(STABLE) + "\n"


def test_only_an_exact_pin_takes_a_known_bad_build(shell, hosts):
    hosts.publish(MULTI_ARCH, therock("7.14.0", ["2.11", "2.12"], ["gfx90a"]))
    words = "--gpu gfx90a --python 3.12 --platform linux --rocm ==7.14.0"
    assert shell.ask(words).versions["torch"] == "2.11.0+rocm7.14.0"
    pinned = shell.ask(f"{words} --torch ==2.12.0")
    assert (pinned.versions["torch"], pinned.codes("warning")) == ("2.12.0+rocm7.14.0", ["known-bad-build"])


def test_dev_builds_have_no_order(shell, hosts):
    builds = [f"10.3.0.dev0+{commit}" for commit in ("0a1b", "ffee")]
    hosts.publish("dev.repo.amd.com/rocm/whl-next", [each for build in builds for each in therock(build)])
    assert re.findall(r"^  (10.*)", shell.run(f"{CARD} --channel dev", status=4).err, re.M) == builds[::-1]
    assert shell.ask(f"{CARD} --channel dev --rocm {builds[0]}").plan["rocm"] == builds[0]


@pytest.mark.parametrize(
    "words, code, advice",
    [
        ("--python 3.10", "unsupported-python", "Python 3.11 to 3.13"),
        ("--torch 2.7", "no-matching-build", "from 2.11.0 to 2.15.0"),
        ("--rocm 9", "no-matching-build", "drop --rocm"),
        ("--gpu gfx906", "gpu-arch-not-in-wheel", "--channel nightly"),
        ("--channel nightly --torch 2.16", "no-matching-build", "add --pre"),
    ],
)
def test_a_refusal_names_a_change_that_works(shell, hosts, words, code, advice):
    hosts.publish(
        NIGHTLY, therock(NIGHTS[0], ["2.15", ("2.16.0a0", "0.30.0a0", "2.11.1", "3.10")], ["gfx906", "gfx1201"])
    )
    result = shell.ask(f"{CARD} {words}", status=4)
    assert (result.plan, result.codes()) == (None, [code])
    assert advice in json.dumps(result.json["findings"])


def test_list_shows_complete_sets_by_python(shell, hosts):
    files = therock("10.2.0", ["2.14", "2.15"], pythons=(11, 12, 13)) + ordinary()
    hosts.publish(STABLE, files, without=["triton-3.9*cp312*", "torchvision-0.29.0*cp313*"])
    sets = shell.ask("list --gpu gfx1201 --platform linux --layout device").json["sets"]
    assert [(each["torch"].split("+")[0], each["torchvision"].split("+")[0], each["pythons"]) for each in sets] == [
        (*LINES["2.15"][:2], ["3.11", "3.13"]),
        (*LINES["2.14"][:2], ["3.11", "3.12"]),
    ]


def test_family_wheels_hide_the_integrated_gpu(shell):
    root = sysroot(shell.folder / "root", RAPHAEL, RX_9070)
    assert shell.ask("--python 3.12 --layout family --sysroot", root).plan["env"] == {"ROCR_VISIBLE_DEVICES": "1"}
    assert "ROCR_VISIBLE_DEVICES=1" in shell.run("--python 3.12 --layout family --format args --sysroot", root).err
    assert shell.ask("--python 3.12 --layout family --sysroot", root, HIP_VISIBLE_DEVICES="1").plan["env"] == {}


def test_a_bare_url_that_leads_to_another_torch_says_so(shell, hosts):
    assert "warning" not in shell.run(f"{CARD} --format url").err
    files = therock("7.13.0", ["2.10", "2.11"], ("gfx1201",), "gfx120X-all")
    hosts.publish(f"{FAMILIES}/gfx120X-all", files, without=["torchvision-0.26*"])
    said = shell.run(f"{CARD} --format url --refresh").err
    assert "takes torch 2.11.0+rocm7.13.0, not the chosen 2.10.0+rocm7.13.0 [url-format]" in said


def test_a_family_that_the_catalog_has_never_seen(shell, hosts):
    hosts.publish(f"{FAMILIES}/gfx130X-all", therock("7.13.0", ["2.11"], ("gfx1300", "gfx1301"), "gfx130X-all"))
    assert "rocm-sdk-libraries-gfx130x-all" in shell.ask("--gpu gfx1301 --python 3.12").versions
    assert shell.ask("--gpu gfx1302 --python 3.12", status=4).plan is None


def test_a_card_without_a_build_is_refused_and_the_integrated_gpu_is_named(shell):
    root = sysroot(shell.folder / "root", Gpu(8, 0x7FFF, 130000), RAPHAEL)
    assert "pass --gpu gfx1036" in shell.run("--python 3.12 --sysroot", root, status=4).err


def test_a_floor_that_rules_out_the_nightlies_is_explained(shell, hosts):
    hosts.publish(NIGHTLY, nights())
    assert "pass --rocm 10.3, which" in shell.run(f"{CARD} --channel nightly --rocm >=10.3", status=4).err


def test_another_python_is_suggested_on_an_index_that_names_no_target(shell, hosts):
    index = hosts.publish("own", upstream("9.9", "2.15", ()))
    assert shell.ask("--gpu gfx1201 --python 3.14 --index-url", index, status=4).codes() == ["unsupported-python"]


def with_shared_vision(requires):
    """torch 2.15 to 2.17 of one build, and the one torchvision that the catalog pairs with 2.15."""
    files = [
        each
        for minor in (15, 16, 17)
        for each in upstream("7.2", (f"2.{minor}.0", "0.29.2", "2.11.1", "3.9.0"), ["gfx1201"])
    ]
    for each in files:
        if each.name == "torchvision":
            each.requires = [requires]
    return files + ordinary()


@pytest.mark.parametrize(
    ("requires", "torch"), [("torch>=2.14.0", "2.17.0"), ("torch>=2.14,<2.17", "2.16.0"), ("torch", "2.15.0")]
)
def test_a_companion_that_states_a_lower_bound_serves_later_torches(shell, hosts, requires, torch):
    index = hosts.publish("own", with_shared_vision(requires))
    versions = shell.ask(f"{CARD} --index-url", index).versions
    assert (versions["torch"], versions["torchvision"]) == (f"{torch}+rocm7.2", "0.29.2+rocm7.2")


def test_a_mirror_that_lacks_amds_index_gets_a_hint_of_the_other_channel(shell, hosts):
    hosts.publish(STABLE, [])
    assert "pass --channel pytorch" in shell.run(CARD).err
    assert "pass --channel pytorch" in shell.run(f"{CARD} --strict", status=5).err


@pytest.mark.parametrize(("words", "status"), [("list --gpu gfx1201", 0), (f"{CARD} --torch 2.19", 4)])
def test_the_builds_of_a_list_or_a_refusal_are_opened_side_by_side(shell, hosts, words, status):
    """The newest build's wheel is held back until that of the oldest index has been asked for."""
    oldest_asked, overlapped = threading.Event(), []
    hosts.tricks[f"{FAMILIES}/*/torch-2.11*"] = lambda _: oldest_asked.set()
    hosts.tricks[f"{STABLE}/torch-2.15*"] = lambda _: overlapped.append(oldest_asked.wait(5))
    shell.run(words, status=status)
    assert overlapped and all(overlapped)
