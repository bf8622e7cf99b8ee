"""--venv makes the environment if it is missing."""

import shutil
import sys

import pytest
from conftest import Venv, slow
from support.environments import global_python
from support.hosts import DEFAULT, STABLE
from support.sets import device_set
from support.wheels import ordinary, therock

INSTALL = "install --gpu gfx1201"
VERSION = f"3.{sys.version_info.minor}"


@pytest.fixture
def uv_alone(shell):
    """A folder for PATH that holds uv and no Python."""
    (shell.folder / "tools").mkdir()
    (shell.folder / "tools/uv").symlink_to(shutil.which("uv"))
    return shell.folder / "tools"


@pytest.fixture
def base(shell):
    """A Python to make environments with, which a faulty program may write into."""
    return global_python(shell.folder / "base")[0]


@pytest.mark.parametrize("installer", ["uv", slow("pip")])
def test_a_missing_venv_is_made_and_then_used(shell, base, installer):
    words = f"{INSTALL} --installer {installer} --venv 'new env' --python"
    assert f"with Python {VERSION}" in shell.run(words, base).out
    assert Venv(shell.folder / "new env", shell).installed() == device_set("gfx1201")
    assert not shell.ask(words, VERSION).json["changed"]
    assert shell.ask(words, "3.9", status=2).codes("error") == ["bad-option"]


@pytest.fixture
def two_pythons(shell, base, hosts, uv_alone):
    """The other Python only claims to be newer, and could make no environment."""
    hosts.publish(STABLE, therock("10.2.0", pythons=(sys.version_info.minor,)) + ordinary())
    disguise = "import sys, sysconfig; sysconfig.get_config_vars(); sys.version_info = (3, 30, 0)\n"
    disguise += "sys.executable = sys.argv[0]; exec(sys.argv[-1])"
    shell.file("tools/python3.30", f"#!{sys.executable}\n{disguise}").chmod(0o755)
    (uv_alone / "python3").symlink_to(base)
    return uv_alone


def test_the_venv_gets_the_newest_python_that_has_a_set(shell, two_pythons):
    said = shell.run(f"{INSTALL} --installer uv --venv new --dry-run", PATH=two_pythons).out
    assert f"Would make the environment {shell.folder / 'new'}, with Python {VERSION}" in said
    assert f"Would install into {shell.folder / 'new'}," in said and not (shell.folder / "new").exists()


@pytest.mark.parametrize("has_own_index", [False, True])
@pytest.mark.slow
def test_uv_tries_the_pythons_unless_pip_has_an_index_of_its_own(shell, hosts, two_pythons, has_own_index):
    # With no index of its own, pip gets the application from the file's option.
    shell.file("r.txt", f"--index-url {hosts.url(DEFAULT)}\npainter\n")
    index = {} if has_own_index else {"PIP_INDEX_URL": None, "PIP_CONFIG_FILE": "/dev/null"}
    done = shell.run(f"{INSTALL} -r r.txt --venv new --dry-run", PATH=two_pythons, **index)
    assert f"with Python {VERSION}" in done.out and ("asking uv" in done.err) != has_own_index


def test_a_failure_leaves_no_venv_and_another_folder_is_not_taken(shell, base):
    words = (f"{INSTALL} --installer uv --python", base)
    shell.run(*words, "--venv=new", "--torch=1.0", status=4)
    assert not (shell.folder / "new").exists()
    mine = shell.file("photos/cat.jpg", "")
    assert shell.ask(*words, "--venv=photos", status=2).codes("error") == ["no-python"]
    assert list(mine.parent.iterdir()) == [mine]
