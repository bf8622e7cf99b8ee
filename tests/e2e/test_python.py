"""Finding the target Python, and refusing one that no wheel runs on."""

import sys
from dataclasses import replace

import pytest
from support.hosts import STABLE
from support.wheels import therock

ASKED = "--gpu gfx1201"


def interpreter(shell, name, disguise=""):
    """A real Python, which first runs `disguise` and then the program's own question."""
    lines = [f"#!{sys.executable}", "import os, sys, sysconfig", disguise, "exec(sys.argv[-1])"]
    path = shell.file(name, "\n".join(lines))
    path.chmod(0o755)
    return path


def of_version(shell, name, minor):
    # sysconfig reads its tables once, and their name holds the real version.
    return interpreter(shell, name, f"sysconfig.get_config_vars(); sys.version_info = (3, {minor}, 1)")


def python_of(shell, *more, **env):
    return shell.ask(ASKED, *more, **env).plan["python"]


@pytest.mark.parametrize("given", ["3.12", "3.12.7", "cp312", "python3.12"])
def test_a_version_needs_no_interpreter(shell, given):
    plan = shell.ask(ASKED, "--python", given, PATH="").plan
    assert plan["python"] == "3.12" and "-cp312-cp312-linux_x86_64" in plan["packages"][0]["url"]


def test_a_venv_is_named_by_its_folder_its_interpreter_or_by_being_active(shell, venv):
    line = f"Python   3.{sys.version_info.minor} on Linux (an env)"
    words = f"{ASKED} --offline"
    assert line in shell.run(words, "--python", "an env").out
    assert line in shell.run(words, "--python", venv.python).out
    assert line in shell.run(words, VIRTUAL_ENV=venv.prefix, PATH="").out


def test_the_option_beats_the_venv_which_beats_conda_which_beats_the_path(shell):
    for name, minor in (("venv", 13), ("conda", 12), ("usr", 11)):
        of_version(shell, f"{name}/bin/python", minor)
    env = {"PATH": shell.folder / "usr/bin", "CONDA_PREFIX": shell.folder / "conda"}
    assert python_of(shell, "--python", "3.11", **env, VIRTUAL_ENV=shell.folder / "venv") == "3.11"
    assert python_of(shell, **env, VIRTUAL_ENV=shell.folder / "venv") == "3.13"
    assert python_of(shell, **env) == "3.12"
    assert python_of(shell, **env | {"CONDA_PREFIX": shell.folder}) == "3.11", "a conda environment without a Python"


def test_a_broken_python_on_the_path_is_passed_over(shell):
    interpreter(shell, "shims/python3", "sys.exit('pyenv: no such version')")
    of_version(shell, "usr/python3", 13)
    assert python_of(shell, PATH=f"{shell.folder}/shims:{shell.folder}/usr") == "3.13"


def test_a_chatty_python_and_a_shadowing_module_do_no_harm(shell, venv):
    assert (
        python_of(
            shell, "--python", interpreter(shell, "p", "print('hi', end='', flush=True); sys.version_info = (3, 12, 0)")
        )
        == "3.12"
    )
    shell.file("sysconfig.py", "raise SystemExit(9)")
    assert "(an env)" in shell.run(f"{ASKED} --offline --python", venv.python).out


def test_a_free_threaded_python_takes_only_its_own_wheels(shell, hosts):
    disguise = "sysconfig.get_config_vars(); sys.version_info = (3, 13, 1); sys.abiflags = 't'"
    path = interpreter(shell, "python3.13t", disguise)
    for given in (path, "3.13t"):
        refusal = shell.run(ASKED, "--python", given, status=4).err
        assert "3.13t" in refusal and "[unsupported-python]" in refusal
    files = therock("10.2.0", pythons=(13,))
    threaded = [replace(each, tag=each.tag.replace("cp313-l", "cp313t-l")) for each in files if each.tag]
    hosts.publish(STABLE, files + threaded)
    assert "-cp313-cp313t-" in shell.ask(f"{ASKED} --refresh --python", path).plan["packages"][0]["url"]


def test_an_old_glibc_rules_out_manylinux_wheels(shell):
    def on(glibc):
        return interpreter(shell, f"p{glibc}", f"sys.version_info = (3, 12, 0); os.confstr = lambda _: 'glibc {glibc}'")

    assert shell.ask(f"{ASKED} --channel pytorch --python", on("2.28")).plan["channel"] == "pytorch"
    assert "glibc" in shell.run(f"{ASKED} --channel pytorch --python", on("2.27"), status=4).err


@pytest.mark.parametrize(
    ("disguise", "reason"),
    [
        ("sysconfig.get_platform = lambda: 'linux-aarch64'", "not ARM"),
        ("del os.confstr", "musl"),
        ("sys.maxsize = 2**31 - 1", "32-bit"),
        ("sys.implementation.name = 'pypy'", "it is pypy"),
        ("sysconfig.get_config_vars(); sys.platform = 'darwin'", "runs on darwin"),
    ],
)
def test_a_python_that_no_wheel_runs_on_is_refused_before_any_request(shell, hosts, disguise, reason):
    refusal = shell.run(ASKED, "--python", interpreter(shell, "python", disguise), status=4).err
    assert reason in refusal and "[unsupported-python]" in refusal and not hosts.log


@pytest.mark.parametrize(
    ("given", "reason"),
    [(".", "no interpreter in that folder"), ("snake", "no such program"), ("/bin/true", "did not answer as a Python")],
)
def test_what_is_no_python_is_bad_input(shell, given, reason):
    assert reason in shell.run(ASKED, "--python", given, status=2).err


def test_only_choosing_needs_a_python(shell):
    assert shell.ask(ASKED, status=2, PATH="").codes() == ["no-python"]
    assert shell.ask(f"detect {ASKED}", PATH="").selected == ["gfx1201"]
