"""Made-up manifests of the three kinds."""

import json

import pytest
from support.wheels import WINDOWS, therock

MACHINE = "--gpu gfx1151 --python 3.12 --platform windows"
INDEX = "rocm.nightlies.amd.com/v2/gfx1151"


def build(night):
    return therock(f"7.12.0a202602{night}", ["2.10"], ["gfx1151"], "gfx1151", (12,), (WINDOWS,))


def artifact(night, **changes):
    wheels = [
        {"relative_path": each.filename, "size_bytes": 7} for each in build(night) if each.name.startswith("torch")
    ]
    return json.dumps(
        {"artifacts": wheels, "pytorch_rocm_arch": "gfx1151", "rocm_sdk_version": f"7.12.0a202602{night}"} | changes,
        indent=1,
    )


def test_it_selects_by_itself_offline(shell, hosts):
    printed = shell.run(f"{MACHINE} --offline --format requirements --manifest", shell.file("m.json", artifact(10))).out
    pins = [f"{each}+rocm7.12.0a20260210" for each in ("torch==2.10.0", "torchvision==0.25.0", "torchaudio==2.10.0")]
    assert (printed.splitlines(), hosts.log) == ([f"--index-url {hosts.url(INDEX)}", *pins], [])


def test_a_folder_gives_the_newest_that_the_index_still_has(shell, hosts):
    hosts.publish(INDEX, build(10) + build(11) + build(14))
    for night in (10, 11, 12):
        shell.file(f"all/gfx1151/{night}.json", artifact(night))
    shell.file("all/other.json", artifact(14, pytorch_rocm_arch="gfx120X-all"))
    result = shell.ask(f"{MACHINE} --manifest all")
    assert (result.plan["rocm"], result.plan["verified"]) == ("7.12.0a20260211", True)
    assert "rocm-sdk-libraries-gfx1151" in result.versions


def test_from_a_url(shell, hosts):
    hosts.publish(INDEX, build(10))
    hosts.paths["ci.invalid/m.json"] = artifact(10).encode()
    assert shell.ask(f"{MACHINE} --manifest https://ci.invalid/m.json").plan["verified"]
    shell.run(f"{MACHINE} --manifest https://ci.invalid/gone.json", status=5)


@pytest.mark.parametrize(
    "encoding, wrap", [("utf-8-sig", "{}"), ("utf-16", "{}"), ("utf-16-be", "{}"), ("utf-8", "```json\n{}\n```\n")]
)
def test_as_people_save_it(shell, encoding, wrap):
    saved = shell.file("M.JSON", wrap.format(artifact(10)).replace("\n", "\r\n").encode(encoding))
    assert shell.ask(f"{MACHINE} --offline --manifest", saved).plan["rocm"] == "7.12.0a20260210"


@pytest.mark.parametrize(
    "source",
    [
        {"pytorch": {"branch": "release/2.14"}},
        {"schema_version": 1, "pytorch": {"version": "2.14.0+rocm10.1.0"}, "therock": {"version": "10.1.0"}},
    ],
)
def test_a_source_manifest_narrows(shell, source):
    assert (
        shell.ask(f"{MACHINE} --manifest", shell.file("m.json", json.dumps(source))).versions["torch"]
        == "2.14.0+rocm10.1.0"
    )


@pytest.mark.parametrize(
    "text, place",
    [
        (artifact(10)[:60], "line 4"),
        ("[]", "neither"),
        (artifact(10, pytorch_rocm_arch=None), "pytorch_rocm_arch"),
        (artifact(10, rocm_sdk_version="7.0"), "rocm_sdk_version"),
        (
            artifact(10, artifacts=[{"relative_path": "torch-2.0\n--pre-py3-none-any.whl"}]),
            "artifacts[0].relative_path",
        ),
    ],
    ids=["cut", "other", "no-gpu", "other-rocm", "odd-name"],
)
def test_a_broken_one_is_named_with_the_place(shell, text, place):
    result = shell.run(f"{MACHINE} --offline --manifest", shell.file("broken.json", text), status=2)
    assert "broken.json" in result.err and place in result.err and not result.out
