"""`undo` and `clean`."""

import pytest
from conftest import slow
from support.applications import everything
from support.environments import assert_whole, files_of, guarded, with_usual_set
from support.sets import device_set
from support.wheels import File


@pytest.fixture(autouse=True)
def older_set(shell, bare_venv):
    with_usual_set(bare_venv, line="2.14")
    shell.env |= {"ROCM_TORCH_SELECT_GPU": "gfx1201", "VIRTUAL_ENV": bare_venv.prefix}


@pytest.mark.parametrize("installer", ["uv", slow("pip")])
@pytest.mark.parametrize("has_links", [True, False], ids=["hard-links", "copies"])
def test_undo_goes_back_and_forth_with_no_network(shell, hosts, bare_venv, faults, request, installer, has_links):
    if installer == "pip":
        request.getfixturevalue("venv")
    shell.env |= {} if has_links else faults | {"NO_HARD_LINKS": "1"}
    shell.run("install")
    before = files_of(bare_venv)
    assert "`rocm-torch-select undo` goes back" in shell.run("install --upgrade").out
    after = files_of(bare_venv)
    assert bare_venv.installed() == device_set("gfx1201") and guarded(bare_venv)["torch"].startswith("2.15")
    assert has_links or (bare_venv.site / "torch/version.py").stat().st_nlink == 1
    hosts.log.clear()
    shell.run("undo", ROCM_TORCH_SELECT_GPU=None, PATH="")
    assert files_of(bare_venv) == before and guarded(bare_venv)["torch"].startswith("2.14")
    shell.run("undo")
    assert files_of(bare_venv) == after and hosts.log == []


def test_undo_keeps_what_was_installed_since_and_takes_the_first_guard_away(shell, bare_venv):
    shell.run("install --upgrade")
    bare_venv.unpack(File("later", "1.0", holds={"later/__init__.py": ""}))
    shell.run("undo")
    assert bare_venv.installed() == device_set("gfx1201", line="2.14") and "later" in everything(bare_venv)
    assert not list(bare_venv.site.glob("_rocm_torch_select*"))
    assert_whole(bare_venv)


def test_clean_frees_the_cache_and_the_way_back(shell, bare_venv):
    assert shell.ask("undo", status=2).codes("error") == ["bad-input"]
    shell.run("install --upgrade")
    installed, cache = files_of(bare_venv), shell.folder / "cache_home/rocm-torch-select"
    assert list(cache.rglob("*.whl")) and shell.ask("clean").json["changed"]
    assert not [each for each in cache.rglob("*") if each.is_file() and each.stat().st_size]
    assert "no change of ours" in shell.run("undo", status=2).err and files_of(bare_venv) == installed
    assert not shell.ask("clean").json["changed"]
