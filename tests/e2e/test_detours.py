"""The less direct ways in which launchers and plug-ins install, and what those must leave as it is."""

import pytest
from support.applications import everything, offer
from support.wheels import File

TORCH = "2.15.0+rocm10.2.0"


@pytest.fixture(autouse=True)
def card(shell, hosts):
    script = {
        "viewer.py": "def main():\n    import torch\n    print(torch.__version__)\n",
        "viewer-1.0.dist-info/entry_points.txt": "[console_scripts]\nviewer = viewer:main\n",
    }
    offer(hosts, File("viewer", "1.0", requires=["torch"], holds=script))
    shell.env["ROCM_TORCH_SELECT_GPU"] = "gfx1201"


@pytest.mark.slow
def test_uvx(shell):
    assert shell.run("run -- sh -c 'uvx viewer'").out.strip() == TORCH


@pytest.mark.slow
def test_a_venv_from_before_with_a_python_that_ignores_pythonpath(shell, venv):
    shell.run("run -- sh -c", '"$0" -I -m pip install viewer', venv.python)
    assert everything(venv)["torch"] == TORCH


def test_an_exact_install_does_not_remove_a_guarded_set(shell, bare_venv):
    shell.run("install --python", bare_venv.python)
    shell.command(
        bare_venv.python.with_name("uv"), "pip", "install", "--exact", "plain", status=2, VIRTUAL_ENV=bare_venv.prefix
    )
    assert everything(bare_venv)["torch"] == TORCH


def test_a_plain_install_under_the_guard_leaves_the_upgrade_to_be_undone(shell, hosts, bare_venv):
    offer(hosts, File("plugin", "1.0", requires=["torch>=2.15"]))
    shell.env["VIRTUAL_ENV"] = str(bare_venv.prefix)
    shell.run("install --torch 2.14")
    shell.run("install --upgrade")
    shell.command(bare_venv.python.with_name("uv"), "pip", "install", "plugin")
    assert shell.ask("undo").codes("warning") == ["requirement-broken"]
    assert (everything(bare_venv)["torch"], everything(bare_venv)["plugin"]) == ("2.14.0+rocm10.1.0", "1.0")


@pytest.mark.slow
def test_what_came_with_cudas_torch_goes_with_it(shell, hosts, bare_venv):
    offer(hosts, File("sampler", "1.0", requires=["torch", "xformers"]), File("xformers", "0.0.36", requires=["torch"]))
    bare_venv.uv("install", "sampler")
    assert {"xformers", "nvidia-cublas"} <= set(everything(bare_venv))
    shell.run("uv pip install sampler", VIRTUAL_ENV=bare_venv.prefix)
    assert everything(bare_venv)["torch"] == TORCH and not {"xformers", "nvidia-cublas"} & set(everything(bare_venv))
