"""Tells from a package's source folder whether it is built against torch, without running any of it."""

from __future__ import annotations

import glob
import hashlib
import itertools
import json
import os
import re
from typing import Any, Iterator

FOLDER = os.path.dirname(__file__)
MOST_FILES = 100_000  # that are looked at for GPU code


def read_terms() -> Any:
    """See build_hook.c. They change while the installer runs."""
    with open(os.path.join(FOLDER, "terms.json"), encoding="utf-8") as file:
        return json.load(file)


def normalise(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def read(*parts: str) -> str:
    try:
        with open(os.path.join(*parts), encoding="utf-8-sig", errors="replace") as file:
            return file.read()
    except OSError:
        return ""


def first_match(*searches: tuple[str, str]) -> str | None:
    matches = (re.search(pattern, text, re.MULTILINE) for pattern, text in searches)
    return next((each.group(1) for each in matches if each), None)


def table(pyproject: str, name: str) -> str:
    """Python has no reader for TOML before 3.11, and only three plain values are needed."""
    return first_match((rf"^\[{name}\]((?:.*\n?)*?)(?:^\[|\Z)", re.sub(r"(?m)^\s*#.*", "", pyproject))) or ""


def strings(text: str, key: str) -> list[str]:
    quoted = r""""[^"\n]*"|'[^'\n]*'"""
    value = first_match((rf"""^\s*{key}\s*=\s*(\[(?:{quoted}|#.*|[^]"'#])*|{quoted})""", text)) or ""
    return [each[1:-1] for each in re.findall(rf"{quoted}|#.*", value) if each[0] != "#"]


def file_names(tree: str) -> Iterator[str]:
    for _, folders, files in os.walk(tree):
        is_environment = "pyvenv.cfg" in files or "conda-meta" in folders
        folders[:] = [] if is_environment else [each for each in folders if not each.startswith(".")]
        yield from files


def look(tree: str, terms: Any, imports_root: bool = False) -> dict[str, Any] | None:
    """The facts that builds.h describes, or None for an ordinary package."""
    setup, pyproject, published = read(tree, "setup.py"), read(tree, "pyproject.toml"), read(tree, "PKG-INFO")
    system, project = table(pyproject, "build-system"), table(pyproject, "project")
    made = "".join(map(read, glob.glob(os.path.join(glob.escape(tree), "*.egg-info", "PKG-INFO"))))
    header = (published or made).split("\n\n")[0]
    name = first_match(
        (r"^Name: *(\S+)", header),
        (r"""^name\s*=\s*["']([\w.-]+)""", project),
        (r"""(?:\bsetup\(\s*name|^PACKAGE_NAME)\s*=\s*["']([\w.-]+)""", setup),
        (r"^name\s*=\s*([\w.-]+)", read(tree, "setup.cfg")),
    )
    name = name and normalise(name)
    module = "".join(strings(system, "build-backend")).split(":")[0].replace(".", os.sep)
    scripts = setup + "".join(read(tree, each, module + ".py") for each in strings(system, "backend-path"))
    root, tools = terms["root"], strings(system, "requires")
    uses_root = (
        imports_root
        or bool(re.search(rf"(?m)^\s*(import|from) {root}(?!\w)", scripts))
        or any(re.match(rf"(?i)\s*{root}(?![\w.-])", each) for each in tools)
    )
    if name == root or not (uses_root or name in terms["names"]):
        return None
    return {
        "key": hashlib.sha256((setup + pyproject + published).encode()).hexdigest()[:16],
        "name": name,
        "version": first_match((r"^Version: *(\S+)", header)),
        "requires": tools + re.findall(r"(?m)^Requires-Dist: *(.+)", published.split("\n\n")[0]),
        "is_published": bool(published),
        "uses_root": uses_root,
        "has_cpp_code": "CppExtension" in scripts,
        "has_gpu_code": any(each.endswith((".cu", ".hip")) for each in itertools.islice(file_names(tree), MOST_FILES)),
    }


def note(facts: dict[str, Any]) -> None:
    """Leaves the facts for rocm-torch-select."""
    path = os.path.join(FOLDER, "notes", facts["key"])
    with open(f"{path}.{os.getpid()}", "w", encoding="utf-8") as file:
        json.dump(facts, file)
    os.replace(file.name, path + ".json")


def variables_for(facts: dict[str, Any], terms: Any) -> list[list[str]] | None:
    """None while the set is not ready for this build."""
    keys = (facts["key"], facts["name"], "*")
    return next((terms["ready"][key] for key in keys if key in terms["ready"]), None)
