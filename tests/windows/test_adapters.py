"""Detection through Wine's SetupAPI, from made-up adapters in the registry."""

import shutil
from dataclasses import replace

import pytest
from support import stand_ins
from wine import BOTH, DRIVE, NO_CLASS, RAPHAEL, RX_7900, Adapter, dos, plug

FAMILY = "--python 3.12 --layout family"


def test_the_card_is_chosen_over_the_integrated_gpu_listed_first(shell):
    audio = Adapter(0xAB30, "AMD High Definition Audio", pci_class="0403", setup_class=NO_CLASS)
    plug(shell, RAPHAEL, RX_7900, audio)
    answer = shell.ask("--python 3.12")
    integrated, card = answer.json["gpus"]
    assert (integrated["gfx"], integrated["kind"], answer.selected) == ("gfx1036", "integrated", ["gfx1100"])
    assert (card["name"], card["pci_id"], card["source"]) == (RX_7900.name, "1002:744c", "setupapi")
    assert (card["memory"], card["driver_version"]) == (24 << 30, "32.0.21030.2001 (Adrenalin 26.6.4)")
    assert answer.plan["platform"] == "windows" and "triton" not in answer.versions


@pytest.mark.parametrize(
    "card",
    [
        replace(RX_7900, name="Microsoft Basic Display Adapter", service="BasicDisplay"),
        replace(RX_7900, name="Carte vidéo de base", service="BasicDisplay"),
        replace(RX_7900, name="Video Controller (VGA Compatible)", setup_class=NO_CLASS, service=""),
    ],
)
def test_a_card_without_its_driver_is_selected_with_a_warning(shell, card):
    plug(shell, card)
    answer = shell.ask("detect")
    assert answer.selected == ["gfx1100"] and "7900" in answer.json["gpus"][0]["name"]
    assert answer.codes("warning") == ["no-driver"] and "Adrenalin" in answer.out


def test_a_disabled_card_is_passed_over(shell):
    plug(shell, RAPHAEL, replace(RX_7900, disabled=True))
    answer = shell.ask("detect")
    assert answer.selected == ["gfx1036"]
    assert answer.json["gpus"][1]["passed_over"] == "disabled in Device Manager"


def test_virtual_adapters_and_other_vendors_are_no_amd_gpu(shell):
    virtual = Adapter(0, "Parsec Virtual Display Adapter", vendor=0, enumerator="ROOT")
    plug(shell, virtual, Adapter(0x5353, "Microsoft Hyper-V Video", 0x1414), Adapter(0x2684, "GeForce", 0x10DE))
    answer = shell.ask("detect", status=3)
    assert answer.json["gpus"] == [] and answer.codes("error") == ["no-amd-gpu"] and "CUDA" in answer.out


def test_an_unknown_id_is_told_by_its_name(shell):
    plug(shell, replace(RX_7900, device=0x7FFF))
    assert [(gpu["gfx"], gpu["source"]) for gpu in shell.ask("detect").json["gpus"]] == [("gfx1100", "name")]


def test_the_hip_index_is_never_guessed(shell):
    plug(shell, RAPHAEL, RX_7900)
    answer = shell.ask(FAMILY)
    assert answer.plan["env"] == {} and "hip-index-unknown" in answer.codes("warning")
    masked = shell.ask("detect", HIP_VISIBLE_DEVICES=0)
    assert masked.selected == ["gfx1100"] and "hip-index-unknown" in masked.codes()


def test_the_drivers_dll_gives_the_index(shell, driver):
    plug(shell, RAPHAEL, RX_7900)
    assert shell.ask(FAMILY, STAND_IN_HIP=BOTH).plan["env"] == {"HIP_VISIBLE_DEVICES": "1"}
    card_first = "3,gfx1100,Card;10,gfx1036,Graphics;"
    assert shell.ask(FAMILY, STAND_IN_HIP=card_first).plan["env"] == {"HIP_VISIBLE_DEVICES": "0"}
    assert shell.ask("detect", STAND_IN_HIP=BOTH, HIP_VISIBLE_DEVICES=0).selected == ["gfx1036"]


def test_a_dll_that_crashes_costs_only_a_note(shell, driver):
    plug(shell, RAPHAEL, RX_7900)
    answer = shell.ask("detect", STAND_IN_HIP="crash")
    assert answer.selected == ["gfx1100"] and answer.codes("note") == ["probe-failed"] and "crashed" in answer.out


def test_a_dll_is_loaded_from_the_sdk_and_never_from_the_working_directory(shell, hip_dll):
    plug(shell, RAPHAEL, RX_7900)
    mark = shell.folder / "loaded"
    settings = {"STAND_IN_HIP": BOTH, "STAND_IN_MARK": dos(mark)}
    shell.ask("detect", cwd=hip_dll.parent, WINEPATH=dos(hip_dll.parent), **settings)
    shell.ask("detect", cwd=hip_dll.parent.parent, HIP_PATH=".", **settings)
    assert not mark.exists()
    answer = shell.ask("detect", HIP_PATH=dos(hip_dll.parent.parent), **settings)
    assert mark.exists() and [gpu["index"] for gpu in answer.json["gpus"]] == [0, 1]


def test_nvml_is_loaded_from_the_system_folder_and_never_from_the_working_directory(shell):
    plug(shell, RAPHAEL, Adapter(0x2684, "NVIDIA GeForce RTX 4090", 0x10DE, service="nvlddmkm"))
    library, installed = stand_ins.build("nvml", shell.folder / "nvml.dll"), DRIVE / "windows/system32/nvml.dll"

    def card():
        (gpu,) = shell.ask("detect --backend auto", STAND_IN_NVML="581.15 8.9").json["other_gpus"]
        return gpu["selected"], gpu["source"], gpu["driver_version"]

    assert card()[:2] == (True, "setupapi")
    shutil.copy(library, installed)
    try:
        assert card() == (True, "nvml", "581.15")
    finally:
        installed.unlink()
