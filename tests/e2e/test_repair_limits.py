"""A repair keeps what the rest of the environment depends on."""

import pytest
from support.applications import everything
from support.environments import with_usual_set
from support.hosts import DEFAULT
from support.machines import RX_9070, sysroot
from support.wheels import File, temptations


@pytest.fixture
def ask(shell, bare_venv):
    here = ("--python", bare_venv.python, "--sysroot", sysroot(shell.folder / "root", RX_9070))
    return lambda words, **settings: shell.ask(words, *here, **settings)


def with_cuda_torch(venv, version, *others):
    for each in (File("torch", f"{version}+cu128"), *others):
        venv.unpack(each)


def test_the_repair_is_a_set_that_the_installed_application_accepts(ask, bare_venv):
    with_cuda_torch(bare_venv, "2.14.0", File("capped", "1.0", requires=["torch<2.15"]))
    assert "==2.14.0+rocm10.1.0" in ask("doctor", status=1).json["repair"][-1]
    assert ask("doctor --fix --yes").codes("warning") == []
    assert bare_venv.installed()["torch"] == "2.14.0+rocm10.1.0"


def test_a_limit_that_no_set_meets_is_named(ask, bare_venv):
    with_cuda_torch(bare_venv, "2.1.0", File("aged", "1.0", requires=["torch==2.1.0"]))
    done = ask("doctor", status=1)
    said = [each["message"] for each in done.json["findings"] if each["code"] == "requirement-broken"]
    assert said == ["aged 1.0 requires torch==2.1.0, and gets 2.15.0+rocm10.2.0"]


def test_a_pin_of_the_faulty_release_does_not_stop_its_repair(ask, bare_venv, hosts):
    hosts.publish(DEFAULT, [*temptations(), File("bitsandbytes", "0.49.1"), File("bitsandbytes", "0.50.2")])
    with_usual_set(bare_venv)
    bare_venv.unpack(File("bitsandbytes", "0.49.1"))
    bare_venv.unpack(File("tuner", "1.0", requires=["bitsandbytes==0.49.1"]))
    assert ask("doctor --fix --yes").codes("warning") == ["requirement-broken"]
    assert everything(bare_venv)["bitsandbytes"] == "0.50.2"


def test_a_follower_moves_with_the_torch_that_replaces_cudas(ask, bare_venv, hosts):
    hosts.publish(DEFAULT, [*temptations(), File("torchcodec", "0.9.1"), File("torchcodec", "0.13.0")])
    with_cuda_torch(bare_venv, "2.9.1", File("torchcodec", "0.9.1"))
    assert ask("doctor --fix --yes").codes("error", "warning") == []
    assert everything(bare_venv)["torchcodec"] == "0.13.0"


def test_an_uninstalled_torch_comes_back_at_the_guarded_version(ask, bare_venv):
    ask("install --torch 2.14")
    before = bare_venv.installed()
    bare_venv.uv("uninstall", "torch")
    ask("doctor --fix --yes")
    assert bare_venv.installed() == before


def test_the_printed_repair_spares_another_gpus_kernels(ask, bare_venv):
    ask("install --gpu gfx1100 --gpu gfx1201 --no-guard")
    (bare_venv.site / "torch/__init__.py").unlink()
    removal = ask("doctor", status=1).json["repair"][0]
    assert "uninstall" in removal and "amd-torch-device-gfx1201" in removal and "gfx1100" not in removal


def test_install_warns_of_a_follower_for_another_torch(ask, bare_venv):
    with_usual_set(bare_venv)
    bare_venv.unpack(File("torchcodec", "0.9.1"))
    assert ask("install").codes("warning") == ["package-mismatch"]


def test_a_refusal_names_the_application_whose_follower_holds_the_set(ask, bare_venv, hosts):
    hosts.publish(DEFAULT, [*temptations(), File("torchcodec", "0.13.0")])
    with_usual_set(bare_venv)
    bare_venv.unpack(File("torchcodec", "0.13.0"))
    bare_venv.unpack(File("player", "1.0", requires=["torchcodec==0.13.0"]))
    assert "player 1.0 requires torchcodec==0.13.0" in ask("install --torch 2.1", status=4).err
