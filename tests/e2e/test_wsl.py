"""WSL2, with stand-ins for libdxcore and for the host's PowerShell."""

import pytest
from support import stand_ins
from support.machines import Gpu, put, sysroot

HOST = (
    "PCI\\VEN_1002&DEV_164E&SUBSYS_88771043&REV_C5\\4&1|0|AMD Radeon(TM) Graphics\r\n"
    "ROOT\\DISPLAY\\0000|0|Carte vidéo virtuelle\r\n"
    "PCI\\VEN_1002&DEV_744C&SUBSYS_0E3B1002&REV_C8\\6&2|{problem}|AMD Radeon RX 7900 XTX\r\n"
)


@pytest.fixture(scope="module")
def dxcore(tmp_path_factory):
    return stand_ins.build("dxcore", tmp_path_factory.mktemp("wsl") / "libdxcore.so")


@pytest.fixture
def wsl(shell, dxcore):
    """Runs the WSL probe. `powershell` is what the host prints; by default it fails."""

    def run(words, adapters=None, powershell=None, **settings):
        answer = shell.file("answer", powershell or "")
        shell.file("bin/powershell.exe", f"#!/bin/sh\n/bin/cat '{answer}'\nexit {int(not powershell)}\n").chmod(0o755)
        stage = {"LD_LIBRARY_PATH": dxcore.parent, "STAND_IN_DXCORE": adapters, "PATH": shell.folder / "bin"}
        return shell.ask(f"{words} --probe wsl", **stage, **settings)

    return run


def test_libdxcore_gives_the_gpus_and_the_wheels_are_for_linux(wsl):
    answer = wsl("--python 3.12", "1002:164e;1414:008c;1002:744c;")
    assert [(gpu["gfx"], gpu["source"]) for gpu in answer.json["gpus"]] == [
        ("gfx1036", "dxcore"),
        ("gfx1100", "dxcore"),
    ]
    assert answer.selected == ["gfx1100"] and answer.plan["platform"] == "linux"


def test_a_host_without_an_amd_gpu(wsl):
    answer = wsl("detect", "10de:2684;", status=3)
    assert answer.codes("error") == ["no-amd-gpu"] and "CUDA" in answer.out


def test_powershell_is_asked_when_libdxcore_fails(wsl):
    answer = wsl("detect", powershell=HOST.format(problem=0).encode("cp850"))
    assert answer.selected == ["gfx1100"] and {gpu["source"] for gpu in answer.json["gpus"]} == {"windows-host"}


def test_a_card_that_the_host_has_disabled_is_passed_over(wsl):
    assert wsl("detect", powershell=HOST.format(problem=22)).selected == ["gfx1036"]


def test_when_neither_answers_that_is_not_taken_for_no_gpu(wsl):
    answer = wsl("detect", status=3)
    assert answer.codes("error") == ["probe-failed"] and "neither libdxcore nor powershell.exe" in answer.out


def test_wsl_is_recognised_and_the_doctor_names_what_is_missing(shell, venv):
    virtual = Gpu(0, 0x008E, vendor=0x1414, driver="dxgkrnl", pci_class=0x030200)
    root = sysroot(shell.folder / "root", virtual, kernel="6.6.87.2-microsoft-standard-WSL2")
    assert shell.ask("detect --sysroot root", status=3).codes("error") == ["probe-failed"]

    def trouble():
        findings = shell.ask("doctor --offline --gpu gfx1100 --sysroot root --python", venv.prefix, status=None).json
        return " ".join(each["message"] for each in findings["findings"] if each["code"] == "wsl-runtime")

    assert "/dev/dxg is missing" in trouble()
    put(root / "dev/dxg")
    assert "librocdxg" in trouble()
    put(root / "opt/rocm/lib/librocdxg.so")
    assert trouble() == ""
