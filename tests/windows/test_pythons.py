"""Finding a Windows Python, and installing into it."""

import shutil

import pytest
from support import stand_ins
from wine import PYTHON, RAPHAEL, RX_7900, dos, plug

ASKED = "--gpu gfx1201"


@pytest.fixture(scope="session")
def launcher(tmp_path_factory):
    return stand_ins.build("launcher", tmp_path_factory.mktemp("launcher") / "py.exe")


@pytest.fixture
def store_stub(shell, launcher):
    return shell.file("Microsoft/WindowsApps/python.exe", launcher.read_bytes())


def test_install_puts_a_set_into_a_venv(shell, hosts, venv):
    plug(shell, RAPHAEL, RX_7900)
    answer = shell.ask("install --installer pip --python", dos(venv))
    assert answer.json["changed"] and "amd-torch-device-gfx1100" in answer.versions
    for name, version in answer.versions.items():
        assert (venv / f"Lib/site-packages/{name.replace('-', '_')}-{version}.dist-info/STAMP").read_text() == "device"

    hosts.log.clear()
    assert not shell.ask("install", VIRTUAL_ENV=dos(venv)).json["changed"] and not hosts.log
    assert shell.ask("doctor --python", dos(venv)).codes("error") == []


def test_download_fills_a_folder(shell, venv):
    folder = shell.folder / "clé USB"
    answer = shell.ask(f"download {ASKED}", dos(folder), "--python", dos(venv))
    assert (folder / f"torch-{answer.versions['torch']}-cp312-cp312-win_amd64.whl").exists()
    assert list(folder.glob("filelock-*.whl")) and "torch" in (folder / "requirements.txt").read_text()


def test_the_stores_stub_is_not_a_python(shell, store_stub):
    assert "Microsoft Store's placeholder" in shell.run(ASKED, "--python", dos(store_stub), status=2).err
    assert shell.ask(ASKED, status=2, WINEPATH=dos(store_stub.parent)).codes("error") == ["no-python"]
    assert dos(PYTHON) in shell.run(ASKED, WINEPATH=f"{dos(store_stub.parent)};{dos(PYTHON.parent)}").out


def test_the_py_launcher_is_the_last_resort(shell, launcher, store_stub):
    path = f"{dos(store_stub.parent)};{dos(launcher.parent)}"
    text = shell.run(ASKED, WINEPATH=path, STAND_IN_PYTHON=dos(PYTHON)).out
    assert "3.12 on Windows" in text and f"\n{dos(PYTHON)} -m pip install" in text


def test_conda_keeps_its_python_at_the_top(shell):
    assert dos(PYTHON) in shell.run(ASKED, CONDA_PREFIX=dos(PYTHON.parent)).out


def test_an_embedded_python(shell):
    folder = shell.folder / "An App/python_embeded"
    shell.file(folder / "python312._pth", f"{dos(PYTHON.parent / 'Lib')}\n{dos(PYTHON.parent / 'DLLs')}\n.\n")
    for name in ("python.exe", "python312.dll", "vcruntime140.dll", "zlib.dll"):
        shutil.copy(PYTHON.with_name(name), folder)
    for given in ("An App\\python_embeded", dos(folder / "python.exe")):
        assert f"3.12 on Windows ({dos(folder)}\\python.exe)" in shell.run(ASKED, "--python", given).out
