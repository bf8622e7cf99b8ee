"""`explain`, and the manual of findings."""

import json
import re

import pytest
from conftest import ROOT


def catalog(table):
    return json.loads((ROOT / f"catalog/{table}.json").read_text(encoding="utf-8"))


def test_manual_page_is_the_programs_output(shell):
    assert shell.run("explain --format markdown").out == (ROOT / "docs/findings.md").read_text()


def test_manual_has_the_codes_of_the_sources_and_the_catalog():
    folders = ("api", "cli", "core", "detector", "doctor", "environment", "plugins", "resolver")
    source = "".join(path.read_text() for folder in folders for path in (ROOT / folder).rglob("*.[ch]"))
    documented = {each["code"] for each in catalog("findings")}
    said = set(re.findall(r'(?:RTS_EXIT_[A-Z_]+|RTS_ERROR|RTS_WARNING|RTS_NOTE),\s+"([a-z][a-z-]+)",', source))
    recorded = {each["code"] for each in catalog("checks") + catalog("rules") if "code" in each}
    assert len(said) >= 25 and (said | recorded) - documented == set()
    tables = "".join(path.read_text("utf-8") for path in ROOT.glob("catalog/*.json") if path.stem != "findings")
    assert [code for code in documented if f'"{code}"' not in source + tables] == []


@pytest.mark.parametrize(
    ("message", "first", "also"),
    [
        ("RuntimeError: operator torchvision::nms does not exist", "torchvision-mismatch", "mixed-builds"),
        ("HIP error: invalid device function", "gpu-arch-not-in-wheel", "hsa-override-conflict"),
        ("Found no NVIDIA driver on your system", "non-rocm-torch", "non-rocm-torch"),
    ],
)
def test_an_error_message_gives_its_causes_the_likeliest_first(shell, message, first, also):
    codes = re.findall(r"^([a-z-]+): ", shell.run("explain", message).out, re.M)
    assert codes[0] == first and also in codes


def test_a_package_is_explained_under_any_spelling_of_its_name(shell):
    assert shell.run("explain", "ONNXRuntime_GPU").out.startswith("onnxruntime-gpu\n")
    answer = json.loads(shell.run("explain bitsandbytes --format json").out)
    assert answer["manual"] == [] and "versions" in {each["topic"] for each in answer["package_manual"]}


def test_a_code_comes_before_a_package_pattern_that_matches_it(shell):
    assert shell.run("explain rocm-sdk-skew").out.startswith("rocm-sdk-skew: ")


def test_an_unknown_message_is_refused(shell):
    assert "rocm-torch-select doctor" in shell.run("explain", "WobbleError: the gimbal is loose", status=2).err
