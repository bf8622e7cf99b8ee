"""The guard of release 0.1 lived in pip.conf and uv.toml. The next install takes it out, and writes today's."""

import pytest
from conftest import make_bare_venv, slow
from support.environments import guarded, with_usual_set
from support.sets import device_set

OLD_SET = device_set("gfx1201", line="2.14")
NOTE = "# The guard of rocm-torch-select; its `install --no-guard` takes this out."
UV_TOML = """# The guard of rocm-torch-select: it keeps `uv pip` from swapping the GPU packages in .venv.
# It is for this machine alone, so keep it out of version control.
constraint-dependencies = [
{}] # end of the guard
""".format("".join(f'    "{name}=={version}",\n' for name, version in OLD_SET.items()))


@pytest.fixture
def env(shell):
    venv = with_usual_set(make_bare_venv(shell.folder / ".venv", shell), line="2.14")
    links = shell.file(venv.prefix / "rocm-torch-select-links.html", "<!DOCTYPE html>\n")
    lines = ["# Written by `rocm-torch-select install`, to keep this set in place.", f"--find-links {links.as_uri()}"]
    lines += [f"{name}=={version}" for name, version in OLD_SET.items()]
    venv.pins = shell.file(venv.prefix / "rocm-torch-select-constraints.txt", "\n".join(lines) + "\n").as_uri()
    shell.env |= {"ROCM_TORCH_SELECT_GPU": "gfx1201", "VIRTUAL_ENV": venv.prefix}
    return venv


@pytest.mark.parametrize(
    ("text", "users"),
    [
        ("{note}\n[install]\nconstraint = {pins}\n", None),
        ("[install]\nconstraint = {pins}\n", None),
        ("[global]\ntimeout = 7\n{note}\n[install]\nconstraint = {pins}\n", "[global]\ntimeout = 7\n"),
        ("[install]\r\n{note}\r\nconstraint = {pins}\r\ncompile = no\r\n", "[install]\r\ncompile = no\r\n"),
        ("[install]\nconstraint = /mine.txt {pins}\n", "[install]\nconstraint = /mine.txt\n"),
        ("[install]\nconstraint = /mine.txt\n    {pins}\n", "[install]\nconstraint = /mine.txt\n"),
        ("[install]\nconstraint = {pins}\ncompile = no\n\n", "[install]\ncompile = no\n\n"),
    ],
)
def test_pip_conf_is_the_users_again(shell, env, text, users):
    path = shell.file(env.prefix / "pip.conf", text.format(note=NOTE, pins=env.pins))
    shell.run("install")
    assert (path.read_bytes().decode() if path.exists() else None) == users
    assert guarded(env)["torch"] == OLD_SET["torch"] and not list(env.prefix.glob("rocm-torch-select*"))


def test_a_linked_pip_conf_is_linked_again(shell, env):
    shell.file(env.prefix / "rocm-torch-select-pip.conf", f"[install]\nconstraint = {env.pins}\n")
    (env.prefix / "pip.conf").symlink_to("rocm-torch-select-pip.conf")
    (env.prefix / "pip.conf.unguarded").symlink_to(shared := shell.file("shared.conf", "[global]\ntimeout = 7\n"))
    shell.run("install --no-guard")
    assert (env.prefix / "pip.conf").readlink() == shared and shared.read_text() == "[global]\ntimeout = 7\n"
    assert [each.name for each in env.prefix.glob("*pip*")] == ["pip.conf"]
    assert not list(env.site.glob("_rocm_torch_select*"))


@pytest.mark.parametrize(("installer", "users"), [("uv", ""), ("uv", "[pip]\nstrict = true\n"), slow("pip", "")])
def test_its_pins_do_not_hold_the_set_back(shell, env, pip_files, installer, users):
    if installer == "pip":
        env.add_pip(pip_files)
    shell.file(env.prefix / "pip.conf", f"[install]\nconstraint = {env.pins}\n")
    settings = shell.file("uv.toml", UV_TOML + users)
    said = shell.run(f"install --installer {installer} --upgrade").err
    assert env.installed() == device_set("gfx1201") and guarded(env)["torch"].startswith("2.15") and "alias uv=" in said
    assert (settings.read_text() if settings.exists() else "") == users
