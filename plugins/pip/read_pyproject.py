"""Prints a project's dependencies and uv sources as JSON: python -c THIS FILE [HERE ELSEWHERE KIND NAME]

HERE is the marker of the platform that a set is being added for, and ELSEWHERE its opposite. KIND is "main", or "extra"
or "group" with a NAME: the list that is being added to. With these arguments, the lists that uv locks together with
that one are printed too, after the main one.
"""

# ruff: noqa: E402
from __future__ import annotations

import sys

sys.path[:] = [folder for folder in sys.path if folder]  # the working directory must not shadow an import

import json
import re
from importlib import import_module
from typing import Any

MAIN = ("main", "")


def name_of(requirement: str) -> str:
    return re.sub(r"[-_.]+", "-", re.split(r"[^\w.-]", requirement.strip())[0]).lower()


def list_of(entry: dict[str, Any]) -> tuple[str, str] | None:
    """The list that an entry of a source, or of a conflict, names."""
    return next(((kind, name_of(entry[kind])) for kind in ("extra", "group") if kind in entry), None)


def is_ours(entry: dict[str, Any]) -> bool:
    return entry.get("marker") == HERE and "url" in entry


def our_source(line: str, key: tuple[str, str]) -> dict[str, Any]:
    """The entry that an earlier command wrote for this line of that list; empty if there is none."""
    return next((each for each in sources.get(name_of(line), []) if is_ours(each) and list_of(each) in (None, key)), {})


def set_in(key: tuple[str, str]) -> list[str]:
    return [line for line in lists[key] if re.match(r"[\w.-]+\s*;", line) and our_source(line, key)]


def read_lists() -> dict[tuple[str, str], list[str]]:
    found: dict[tuple[str, str], list[str]] = {MAIN: project.get("dependencies", [])}
    if not HERE:
        return found
    tables = [("extra", project.get("optional-dependencies", {})), ("group", document.get("dependency-groups", {}))]
    for kind, table in [*tables, ("group", {"dev": settings.get("dev-dependencies", [])})]:
        for name, lines in table.items():
            # What a list takes from the project's other lists is read there.
            own = [
                line for line in lines if isinstance(line, str) and name_of(line) != name_of(project.get("name", ""))
            ]
            found.setdefault((kind, name_of(name)), []).extend(own)
    found.setdefault(TARGET, [])
    return found


def locked_together() -> dict[tuple[str, str], list[str]]:
    """Of lists that are declared to conflict, only the target counts, or else the first that holds a set."""
    conflicts = [{list_of(each) for each in conflict} for conflict in settings.get("conflicts", [])]
    taken = {key: lists[key] for key in (MAIN, TARGET)}
    for key, lines in lists.items():
        rivals = {rival for conflict in conflicts if key in conflict for rival in conflict} - {key}
        if key in taken or not rivals or (set_in(key) and not rivals & taken.keys()):
            taken[key] = lines
        elif TARGET == MAIN or set_in(MAIN):
            # The main list is locked with each of them, so a set that they share moves as one.
            shared = [line for line in set_in(key) if not list_of(our_source(line, key))]
            if shared:
                taken[key] = shared
    return taken


def describe_source(name: str) -> dict[str, Any]:
    """The entries that stay when a set takes this one's place, as TOML, and whether each list needs its own."""
    apart = [key for key in lists if key not in together and name in map(name_of, lists[key])]
    others = []
    for entry in sources.get(name, []):
        marker = entry.get("marker", "")
        if is_ours(entry):
            holders = [key for key in apart if name in map(name_of, set_in(key)) and list_of(entry) in (None, key)]
            others += [{**entry, kind: holder} for kind, holder in holders]
        elif list_of(entry) or ELSEWHERE in marker:
            others.append(entry)
        else:
            others.append({**entry, "marker": f"({marker}) and ({ELSEWHERE})" if marker else ELSEWHERE})
    pairs = ((f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in each.items()) for each in others)
    return {
        "others": [f"{{ {', '.join(each)} }}" for each in pairs],
        "has_lists": bool(apart) or any(map(list_of, others)),
        "is_given": name in sources,
    }


HERE, ELSEWHERE, KIND, NAME = sys.argv[2:] or ["", "", *MAIN]
TARGET = (KIND, name_of(NAME))
toml = import_module("tomllib" if sys.version_info >= (3, 11) else "pip._vendor.tomli")
with open(sys.argv[1], encoding="utf-8-sig") as file:
    document = toml.loads(file.read())
project = document.get("project", {"dynamic": ["dependencies"]})
settings = document.get("tool", {}).get("uv", {})
sources: dict[str, list[dict[str, Any]]] = {
    name_of(name): each if isinstance(each, list) else [each] for name, each in settings.get("sources", {}).items()
}
lists = read_lists()
together = locked_together()
answer = {
    "lists": [
        {
            "kind": key[0],
            "name": key[1],
            "is_target": key == TARGET,
            "lines": [{"line": " ".join(line.split()), "url": our_source(line, key).get("url")} for line in lines],
        }
        for key, lines in together.items()
    ],
    "sources": {name: describe_source(name) for name in {*sources, *map(name_of, sum(lists.values(), []))}},
    "overrides": settings.get("override-dependencies", []),
    "python": project.get("requires-python"),
    "dynamic": "dependencies" in project.get("dynamic", []),
}
print("\n" + json.dumps(answer))
