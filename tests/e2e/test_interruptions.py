"""A change that fails or is stopped at any point leaves the environment as before, or whole. Two at once take turns."""

import random
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from conftest import slow
from support.applications import everything
from support.environments import assert_whole, files_of, with_usual_set
from support.hosts import DEFAULT
from support.sets import device_set
from support.wheels import File, temptations

OLD, NEW = device_set("gfx1201", line="2.14"), device_set("gfx1201")
FAULTS = ("fail", "kill", "kill-all")


@pytest.fixture
def run(shell, bare_venv, hosts):
    """In an environment where `install editor>=2` replaces the set, the application and a dependency."""
    old = [File("editor", "1.0", requires=["torch<2.15", "brush"], holds={"editor/old.py": ""}), File("brush", "1.0")]
    new = [
        File("editor", "2.0", requires=["torch>=2.15", "brush>=2", "canvas"], holds={"editor/new.py": ""}),
        File("brush", "2.0", holds={"brush/__init__.py": ""}),
        File("canvas", "1.0", holds={"canvas/__init__.py": ""}),
    ]
    hosts.publish(DEFAULT, [*temptations(), *old, *new])
    with_usual_set(bare_venv, line="2.14").unpack(*old)
    shell.env |= {"ROCM_TORCH_SELECT_GPU": "gfx1201", "VIRTUAL_ENV": bare_venv.prefix}
    return shell.run


@pytest.mark.parametrize(
    ("installer", "seed", "points"),
    [("uv", 0, 6), *(slow("uv", seed, 30) for seed in (1, 2, 3)), slow("pip", 4, 12)],
)
def test_a_fault_at_a_random_point(run, shell, bare_venv, faults, request, installer, seed, points):
    if installer == "pip":
        request.getfixturevalue("venv")
    run("install")
    before, counter = files_of(bare_venv), shell.file("count", "")
    counting = faults | {"FAULT_FOLDER": bare_venv.prefix, "FAULT_COUNT": counter}
    words = f"install --installer {installer} editor>=2"
    run(words, **counting)
    steps, wanted = counter.stat().st_size, everything(bare_venv)
    assert bare_venv.installed() == NEW and steps > 100
    run("undo")

    rng, taken_back = random.Random(seed), 0
    for number in range(points):
        fault, step = FAULTS[number % len(FAULTS)], rng.randint(1, steps)
        counter.write_text("")
        # In a session of its own, so that killing its group spares the tests.
        done = shell.command(
            "setsid", "--wait", *shell.program, *words.split(), status=None, FAULT=fault, FAULT_STEP=step, **counting
        )
        place = f"{fault} at step {step} of {steps}: exit {done.status}\n{done.err}"
        if done.status == -9:
            run("install", PATH="")  # with no installer at hand
        if done.status == 0 or (done.status == -9 and bare_venv.installed() == NEW):
            assert everything(bare_venv) == wanted, place
            assert_whole(bare_venv)
            run("undo")
        else:
            taken_back += 1
        assert files_of(bare_venv) == before, place
    assert taken_back


def with_uv_that(shell, bare_venv, then):
    """The environment's uv runs the shell line `then` once it has installed the new torch."""
    script = f'#!/bin/sh\n{shutil.which("uv")} "$@" || exit\n[ ! -d "{bare_venv.site}"/torch-2.15* ] || {then}\n'
    shell.file(bare_venv.prefix / "bin/uv", script).chmod(0o755)


@pytest.mark.parametrize("signal", ["INT", slow("TERM"), slow("HUP")])
def test_a_signal_takes_the_change_back(run, shell, bare_venv, signal):
    with_uv_that(shell, bare_venv, f"kill -{signal} $PPID")
    before = files_of(bare_venv)
    done = run("install editor>=2", status=None)
    assert done.status != 0 and "is as it was before" in done.err and files_of(bare_venv) == before


def test_after_a_kill_the_doctor_says_so_and_undo_restores(run, shell, bare_venv, hosts):
    with_uv_that(shell, bare_venv, "kill -KILL $PPID")
    before = files_of(bare_venv)
    run("install editor>=2", status=-9)
    assert "stopped" in shell.run("doctor", status=1).out
    hosts.log.clear()
    run("undo")
    assert files_of(bare_venv) == before and hosts.log == []


def test_two_installs_at_once_take_turns(shell, bare_venv, hosts):
    hosts.latency = 0.02

    def install(line):
        return shell.run(f"install --gpu gfx1201 --torch {line} --python", bare_venv.prefix)

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(install, ["2.14", "2.15"]))
    assert len(list(bare_venv.site.glob("torch-*.dist-info"))) == 1 and bare_venv.installed() in (OLD, NEW)
    assert_whole(bare_venv)
