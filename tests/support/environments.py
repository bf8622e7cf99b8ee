"""Environments in a known state, made without an installer, and ways to look at them."""

import csv
import json
import os
import shutil
import sys
from pathlib import Path

from .sets import device_set

ORDINARY = {"filelock": "3.20.0", "numpy": "2.4.0"}
USUAL = device_set("gfx1201") | ORDINARY


def with_usual_set(venv, line="2.15"):
    venv.preinstall(device_set("gfx1201", line=line) | ORDINARY)
    return venv


def global_python(folder, pip_files=None):
    """A Python that is no venv: a copy of the program, beside links to its standard library.

    Returns the program and the library's folder.
    """
    real = Path(os.__file__).parent
    library = folder / "lib" / real.name
    (library / "site-packages").mkdir(parents=True)
    for entry in real.iterdir():
        if entry.name not in ("site-packages", "EXTERNALLY-MANAGED", "__pycache__"):
            (library / entry.name).symlink_to(entry)
    if pip_files:
        shutil.copytree(pip_files, library / "site-packages", copy_function=os.link, dirs_exist_ok=True)
    (folder / "bin").mkdir()
    return Path(shutil.copy(os.path.realpath(sys.executable), folder / "bin/python3")), library


def files_of(venv):
    """{path: bytes, a link's target, or None for a folder}, less compiled modules and our own folder."""
    found = {}
    for folder, folders, files in os.walk(venv.prefix):
        folders[:] = set(folders) - {"__pycache__", ".rocm-torch-select"}
        for path in (Path(folder, name) for name in [*folders, *files]):
            content = path.readlink() if path.is_symlink() else None if path.is_dir() else path.read_bytes()
            found[path.relative_to(venv.prefix).as_posix()] = content
    found.pop(".lock", None)  # uv's
    return found


def assert_whole(venv):
    """Each package has the files of its RECORD, and pip has left no folder that it set aside."""
    for folder in venv.site.glob("*.dist-info"):
        rows = csv.reader((folder / "RECORD").read_text().splitlines())
        listed = [row[0] for row in rows if row and ".pyc" not in row[0] and "bin/" not in row[0]]
        assert [path for path in listed if not (venv.site / path).exists()] == []
    assert not list(venv.site.glob("~*"))


def guarded(venv):
    """{name: version} of the packages that the guard holds."""
    facts = json.loads((venv.site / "_rocm_torch_select/facts.json").read_text())
    return {name: each["version"] for name, each in facts["installed"].items()}
