"""Native libraries, read by the .exe from wheels, folders and a venv."""

from support.binaries import EMPTY, ONES, bundle, code, install, library, marker, row, torch, wheel
from wine import dos


def test_a_wheel_and_a_folder(shell):
    bundles = row(bundle("gfx1100", method="zlib"), bundle("gfx1151", method="zstd", payload=400_000))
    files = {
        "kit/_C.pyd": library("pe", amd=bundles),
        "kit/lib/Split.DLL": library("pe", split=marker("../.kpack/kit_@GFXARCH@.kpack")),
        "kit/.kpack/kit_gfx1030.kpack": b"",
    }
    install(shell.folder / "données", "kit", files)
    for path in (
        wheel(shell.folder / "données", "kit", files).rename(shell.folder / "轮.whl"),
        shell.folder / "données",
    ):
        result = shell.ask("inspect --gpu gfx1201", dos(path), status=1)
        assert [each["gfx"] for each in result.json["libraries"]] == [["gfx1100", "gfx1151"], ["gfx1030"]]
        assert result.codes() == ["no-gpu-code"]


def test_the_doctor_reads_a_venv(shell, venv):
    site = venv / "Lib/site-packages"
    install(site, "torch", torch("pe"), "2.9.1+rocm7.2")
    install(site, "fits", {"fits/_C.pyd": library("pe", amd=code("gfx1201"), takes={"torch_cpu.dll": [EMPTY]})})
    install(site, "older", {"older/_C.pyd": library("pe", takes={"torch_cpu.dll": [ONES]})})
    findings = shell.ask("doctor --offline --gpu gfx1201 --python", dos(venv), status=None).json["findings"]
    named = [(each["code"], each["message"].split()[0]) for each in findings if " 1.0 " in each["message"]]
    assert named == [("needs-other-torch", "older")]
