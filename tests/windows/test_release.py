"""What scripts/release leaves in dist/, for both systems."""

import sys
import zipfile

import pytest
from wine import DIST, TOOLS, dos

ASKED = ("--gpu", "gfx1201", "--format", "json")


def wheel(platform):
    (path,) = DIST.glob(f"rocm_torch_select-*-py3-none-{platform}.whl")
    return path


def test_every_file_has_its_checksum(shell):
    checked = shell.command("sha256sum", "--check", "SHA256SUMS", cwd=DIST).out
    names = {line.removesuffix(": OK") for line in checked.splitlines()}
    assert names == {path.name for path in DIST.iterdir()} - {"SHA256SUMS"}
    assert names > {"rocm-torch-select.1", "rocm-torch-select.bash", "_rocm-torch-select", "rocm-torch-select.ps1"}


@pytest.mark.parametrize(
    ("platform", "own"), [("manylinux_2_17_x86_64", "Apache License"), ("win_amd64", "mingw-w64 runtime")]
)
def test_each_wheel_carries_the_notices(platform, own):
    with zipfile.ZipFile(wheel(platform)) as archive:
        (name,) = (name for name in archive.namelist() if "THIRD-PARTY-NOTICES" in name)
        text = archive.read(name).decode()
    for holder in ("Daniel Stenberg", "Tatsuhiro Tsujikawa", "Dave Gamble", "Mark Adler", own):
        assert holder in text


def test_the_linux_wheel_installs_and_runs(shell):
    scripts = shell.folder / "env/bin"
    shell.command(sys.executable, "-m", "venv", "--without-pip", "env")
    pip = (sys.executable, "-m", "pip", "--python", scripts / "python")
    shell.command(*pip, "install", "--no-index", wheel("manylinux_2_17_x86_64"))
    for program in ([scripts / "rocm-torch-select"], [scripts / "python", "-m", "rocm_torch_select"]):
        assert shell.command(*program, *ASKED, "--python", "3.12").plan["platform"] == "linux"


def test_the_windows_wheel_installs_and_runs(shell, venv):
    python = venv / "Scripts/python.exe"
    shell.command("wine", python, "-m", "pip", "install", "--no-index", dos(wheel("win_amd64")))
    for program in ([python.with_name("rocm-torch-select.exe")], [python, "-m", "rocm_torch_select"]):
        assert shell.command("wine", *program, *ASKED, "--python", "3.12").plan["platform"] == "windows"


def test_the_linux_program_runs_on_glibc_2_17(shell):
    lib = TOOLS / "portable/x86_64-conda-linux-gnu/sysroot/lib64"
    loader = (lib / "ld-2.17.so", "--library-path", lib)
    assert shell.command(*loader, DIST / "rocm-torch-select", *ASKED, "--python", "3.12").plan["verified"]
