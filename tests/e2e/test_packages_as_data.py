"""A companion and a second root that exist only in --catalog are selected, installed, guarded and diagnosed."""

import json
import sys

import pytest
from support.environments import guarded
from support.hosts import DEFAULT, STABLE
from support.machines import RX_9070, sysroot
from support.wheels import LINUX, File, ordinary, temptations, therock

PYTHON = sys.version_info.minor
RECORDS = {
    "packages": [
        {
            "name": "torchsmell",
            "role": "companion",
            "stack": "torch",
            "match": "build",
            "device_extra": "device-{gfx}",
            "device_wheel": "amd-smell-kernels-{gfx}",
        },
        {"name": "lantern", "role": "main"},
        {"name": "lantern-wick", "role": "companion", "stack": "lantern"},
    ],
    "pairings": [
        {"torch": "2.15.0", "rocm": "10.2", "torchvision": ["0.29.2"], "torchaudio": ["2.11.1"], "torchsmell": ["0.7"]},
        {"lantern": "3.0", "lantern-wick": ["1.0"]},
    ],
    "releases": [
        {
            "index": "stable-next",
            "rocm": "10.9.0",
            "sets": [{"torch": "2.15.0", "torchsmell": "0.7"}],
            "python": ">=3",
            "gfx": ["gfx1201"],
        }
    ],
}
SMELL, LANTERN, WICK = "0.7+rocm10.2.0", "3.0+rocm10.2.0", "1.0+rocm10.2.0"


@pytest.fixture
def words(shell, hosts):
    tag = f"py3-none-{LINUX}"
    kernels = {"torchsmell/.kpack/smell_gfx1201.kpack": ""}
    files = [
        File("torchsmell", SMELL, tag, ["torch", f"amd-smell-kernels-gfx1201=={SMELL}; extra == 'device-gfx1201'"]),
        File("torchsmell", "0.9+rocm10.2.0", tag, ["torch"]),
        File("amd-smell-kernels-gfx1201", SMELL, tag, holds=kernels),
        File("lantern", LANTERN, tag, ["rocm[libraries]==10.2.0"], {"lantern/__init__.py": ""}),
        File("lantern-wick", WICK, tag),
        File("lantern-wick", "2.0+rocm10.2.0", tag),
    ]
    hosts.publish(STABLE, therock("10.2.0", pythons=(PYTHON,)) + files + ordinary())
    hosts.publish(DEFAULT, [*temptations(), File("torchsmell", "9.0"), File("lantern", "9.0")])
    for table, records in RECORDS.items():
        shell.file(f"site/{table}.json", json.dumps(records))
    return f"--catalog site --sysroot {sysroot(shell.folder / 'root', RX_9070)}"


def installed(venv):
    pairs = (folder.stem.split("-") for folder in venv.site.glob("*.dist-info"))
    return {name.replace("_", "-"): version for name, version in pairs}


def test_a_companion_in_a_requirements_file(shell, words, bare_venv):
    shell.file("r.txt", "torchsmell\n")
    shell.run(f"install {words} -r r.txt --python", bare_venv.python)
    have = installed(bare_venv)
    assert (have["torchsmell"], have["amd-smell-kernels-gfx1201"]) == (SMELL, SMELL)
    assert guarded(bare_venv)["torchsmell"] == SMELL
    assert not shell.ask(f"doctor {words} --python", bare_venv.python).codes("error", "warning")

    bare_venv.uv("uninstall", "amd-smell-kernels-gfx1201")
    assert shell.ask(f"doctor {words} --python", bare_venv.python, status=1).codes("error") == [
        "missing-device-package"
    ]
    shell.run(f"doctor {words} --fix --yes --python", bare_venv.python)
    assert installed(bare_venv) == have


@pytest.mark.parametrize("packages", ["lantern-wick", "torch,lantern-wick"])
def test_a_second_root_alone_and_beside_torch(shell, words, bare_venv, packages):
    shell.run(f"install {words} --packages {packages} --python", bare_venv.python)
    have = installed(bare_venv)
    assert (have["lantern"], have["lantern-wick"], have["rocm-sdk-device-gfx1201"]) == (LANTERN, WICK, "10.2.0")
    assert ("torch" in have) == ("torch" in packages)
    assert guarded(bare_venv)["lantern"] == LANTERN
    assert not shell.ask(f"install {words} --packages {packages} --python", bare_venv.python).json["changed"]
    assert not shell.ask(f"doctor {words} --python", bare_venv.python).codes("error", "warning")

    bare_venv.unpack(File("lantern-wick", "2.0+rocm10.1.0"))
    for old in bare_venv.site.glob("lantern_wick-1.0*/*"):
        old.unlink()
    next(bare_venv.site.glob("lantern_wick-1.0*")).rmdir()
    assert "mixed-builds" in shell.ask(f"doctor {words} --python", bare_venv.python, status=1).codes("error")
    shell.run(f"doctor {words} --fix --yes --python", bare_venv.python)
    assert installed(bare_venv) == have


def test_the_catalog_answers_offline_with_a_set_of_names(shell, words):
    result = shell.ask(f"{words} --offline --python 3.12 --packages torchsmell")
    assert result.versions == {"torch": "2.15.0+rocm10.9.0", "torchsmell": "0.7+rocm10.9.0"}


def test_an_override_keeps_the_fields_that_it_does_not_name(shell, hosts):
    shell.file("old/packages.json", '[{"name": "torch", "role": "main"}, {"name": "rocm", "role": "sdk"}]')
    card = "--gpu gfx1201 --python 3.12 --platform linux"
    assert shell.ask(f"{card} --catalog old").plan == shell.ask(card).plan


def test_an_override_may_name_one_field_remove_one_and_use_capitals(shell):
    def gpu(record):
        shell.file("site/devices.json", json.dumps([{"id": "1586"} | record]))
        found = shell.ask("detect --gpu 1002:1586 --catalog site").json["gpus"][0]
        return found["gfx"], found["kind"], found["name"]

    assert gpu({"name": "AMD Ours"}) == ("gfx1151", "integrated", "AMD Ours")
    assert gpu({"name": "AMD Ours", "gfx": "GFX1201", "kind": " Discrete"}) == ("gfx1201", "discrete", "AMD Ours")
    assert gpu({"name": "AMD Ours", "gfx": "gfx1201", "kind": None})[1] == "discrete"
