"""What the PDM and Poetry plugins share: merging the program's output into pyproject.toml.

Both tools depend on tomlkit, which keeps the user's comments and layout.
"""

from __future__ import annotations

import os
import re
import shutil
import sys
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from ._program import Option, arguments, run
from ._results import Error

COMMAND = "rocm-torch"
DESCRIPTION = "Write the ROCm PyTorch set for this machine's GPU into pyproject.toml"
# The program's options that the commands offer. The others that matter have ROCM_TORCH_SELECT_ variables.
LISTS = {
    "gpu": "A target, family, PCI ID or product name, instead of detection",
    "machine": "A report of another machine, instead of this one",
}
VALUES = {
    "channel": "The channels to try, such as stable,pytorch",
    "layout": "family or device",
    "index-url": "This index, instead of a channel",
    "torch": "A series such as 2.9, or a specifier",
    "rocm": "The same for ROCm",
    "packages": "Default: torch,torchvision,torchaudio",
}
FLAGS = {
    "pre": "Allow an alpha torch",
    "all-gpus": "Also serve the GPUs that would be passed over",
    "allow-override": "Accept a build for a sibling target",
    "refresh": "Revalidate the cache",
}
LIMITED = ("torch", "torchvision", "torchaudio")
_RECORD = "rocm-torch-select"
_OUR_SOURCE = re.compile(r"rocm-[0-9a-f]{8}")


def name_of(requirement: str) -> str:
    return re.sub(r"[-_.]+", "-", re.split(r"[^\w.-]", requirement.strip())[0]).lower()


def _table(parent: Any, *keys: str) -> Any:
    for key in keys:
        if key not in parent:
            parent[key] = tomlkit.table(is_super_table=key != keys[-1])
        parent = parent[key]
    return parent


def _lines(items: Iterable[str]) -> Any:
    array = tomlkit.array()
    array.extend(items)
    return array.multiline(True)


def _inline(values: Mapping[str, str]) -> Any:
    table = tomlkit.inline_table()
    table.update(values)
    return table


class Project:
    """A pyproject.toml. ``tool`` is "pdm" or "poetry": its table there, and our format."""

    def __init__(self, path: Path, tool: str) -> None:
        self.path, self.tool = path, tool
        try:
            self.document: Any = tomlkit.parse(path.read_text(encoding="utf-8"))
        except (OSError, UnicodeError, TOMLKitError) as error:
            raise Error(2, (), f"error: cannot read {path}: {error}") from error
        plain = self.document.unwrap()
        project, self.settings = plain.get("project", {}), plain.get("tool", {}).get(tool, {})
        self.record = plain.get("tool", {}).get(_RECORD, {})
        self.declared: list[str] = project.get("dependencies", [])
        dynamic = "dependencies" in project.get("dynamic", ())
        # Where Poetry's own table lists the dependencies, a list under [project] would hide them all.
        own = set(self.settings.get("dependencies", ())) - {"python"}
        self.in_poetry_table = tool == "poetry" and not self.declared and bool(own or dynamic or not project)
        if not self.in_poetry_table and (dynamic or not project):
            raise Error(2, (), f"error: {path} needs a [project] table whose dependencies are not dynamic")

    def _earlier(self) -> set[str]:
        """The names of the earlier set, also if it was merged by hand from --format."""
        names = set(self.record.get("packages", ()))
        for source in self.settings.get("source", ()):
            if _OUR_SOURCE.fullmatch(source.get("name", "")):
                names.update(source.get("include_packages", ()))
        for name, entry in self.settings.get("dependencies", {}).items():
            if isinstance(entry, dict) and _OUR_SOURCE.fullmatch(entry.get("source", "")):
                names.add(name)
        return names

    def _limits(self, declared: Iterable[str]) -> list[str]:
        """The user's own lines for torch. The pins take their place, so the record keeps them."""
        earlier = self._earlier()
        new = [
            line
            for line in declared
            if name_of(line) in LIMITED and not (name_of(line) in earlier and re.search("==[^*]*$|@", line))
        ]
        return [line for line in self.record.get("limits", ()) if name_of(line) not in map(name_of, new)] + new

    def _choose(self, options: Mapping[str, Option], limits: list[str]) -> Any:
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "limits-from-pyproject.txt")
            file.write_text("".join(f"{line}\n" for line in limits), encoding="utf-8")
            status, output, messages = run(arguments({**options, "requirement": file, "format": self.tool}))
        if status:
            raise Error(status, (), messages)
        sys.stderr.write(messages)
        if re.search(r"://[^/\s\"]*@", output):
            sys.stderr.write(f"warning: {self.path.name} now holds the index's credentials; do not publish it\n")
        return tomlkit.parse(output)

    def _put_pins(self, pins: list[str], gone: set[str]) -> None:
        project = self.document["project"]
        if not self.declared:
            project["dependencies"] = _lines(pins)
            return
        lines = project["dependencies"]
        for index in reversed(range(len(lines))):
            if name_of(lines[index]) in gone:
                del lines[index]
        lines.extend(pins)
        lines.multiline(True)

    def _put_source(self, chosen: Any) -> None:
        sources = _table(self.document, "tool", self.tool).get("source", [])
        if not self.settings.get("source") and chosen:
            self.document["tool"][self.tool]["source"] = chosen
            return
        earlier = [index for index, each in enumerate(sources) if _OUR_SOURCE.fullmatch(each.get("name", ""))]
        if chosen and earlier:
            sources[earlier.pop()].update(chosen[0])
        elif chosen:
            sources.append(chosen[0].unwrap())
        for index in reversed(earlier):
            del sources[index]

    def _put_poetry_entries(self, pins: list[str], sourced: Mapping[str, Any], gone: set[str]) -> None:
        entries = {name: dict(entry) for name, entry in sourced.items()}
        for pin in pins if self.in_poetry_table else ():
            name, separator, value = re.split("(==| @ )", pin, maxsplit=1)
            entries[name] = {"version" if separator == "==" else "url": value, **entries.get(name, {})}
        table = _table(self.document, "tool", "poetry", "dependencies")
        for name in [name for name in table if name_of(name) in gone and name not in entries]:
            del table[name]
        for name, entry in entries.items():
            table[name] = _inline(entry)

    def _put_record(self, names: list[str], limits: list[str]) -> None:
        record = _table(self.document, "tool", _RECORD)
        if not self.record:
            record.add(tomlkit.comment(f"`{self.tool} {COMMAND}` replaces these packages, within these limits."))
        record["packages"], record["limits"] = _lines(names), limits

    def _save(self) -> None:
        """Whole or not at all."""
        target = self.path.resolve()
        draft = target.with_name(f".{target.name}.{os.getpid()}")
        try:
            newline = "\r\n" if b"\r\n" in target.read_bytes() else "\n"
            draft.write_bytes(re.sub(r"\r?\n", newline, self.document.as_string()).encode())
            shutil.copymode(target, draft)
            os.replace(draft, target)
        except OSError as error:
            draft.unlink(missing_ok=True)
            raise Error(6, (), f"error: cannot write {self.path}: {error}") from error

    def write_set(self, options: Mapping[str, Option], declared: Iterable[str]) -> str:
        """Chooses within the limits of ``declared``, saves the file, and says what it now holds."""
        limits = self._limits(declared)
        chosen = self._choose(options, limits)
        pins = chosen["project"]["dependencies"].unwrap()
        settings = chosen.get("tool", {}).get(self.tool, {})
        names = [name_of(pin) for pin in pins]
        gone = self._earlier() | set(names)
        if not self.in_poetry_table:
            self._put_pins(pins, gone)
        if self.tool == "poetry":
            self._put_poetry_entries(pins, settings.get("dependencies", {}), gone)
        self._put_source(settings.get("source"))
        self._put_record(names, limits)
        self._save()
        listing = "".join(f"  {re.sub(r'://[^/]*@', '://', pin)}\n" for pin in pins)
        variables = "".join(re.findall(r"^# (Before .*\n)", chosen.as_string(), re.M))
        return f"Wrote to {self.path.name}:\n{listing}{variables}Next, run `{self.tool} lock` and `{self.tool} sync`."
