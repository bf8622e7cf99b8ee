"""Reads and edits pyproject.toml files: python THIS REQUEST_FILE. Request and answer are JSON; see main().

A set stands in a project as one line for each member, with a marker for one platform, and a source with the member's
URL. The lists that have such lines are its holders. Other platforms, and lists that are not locked with a holder, keep
what they had.
"""

from __future__ import annotations

import copy
import json
import re
import sys
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

toml = import_module("tomllib" if sys.version_info >= (3, 11) else "pip._vendor.tomli")
REQUEST: dict[str, Any] = json.loads(Path(sys.argv[1]).read_bytes())
HERE: str = REQUEST.get("here", "")
ELSEWHERE = HERE.replace("==", "!=").replace(" and ", " or ")
# As uv spells HERE in a line.
HERE_IN_LINE = " and ".join(reversed(re.sub(r"_version == '(.*)'", r"_full_version == '\1.*'", HERE).split(" and ")))
ANY_PLATFORM = re.compile(r"sys_platform .= '\w+' \w+ platform_machine .= '\w+' \w+ python_version .= '[\d.]+'")
TOKEN = re.compile(r"""#[^\n]*|"(?:\\.|[^"\\])*"|'[^']*'|\S""")
LINUX = "sys_platform == 'linux' and platform_machine == 'x86_64'"
UV = ("tool", "uv")
OVERRIDES = (*UV, "override-dependencies")


def name_of(requirement: str) -> str:
    return re.sub(r"[-_.]+", "-", re.split(r"[^\w.-]", requirement.strip())[0]).lower()


def get(table: Any, path: tuple[str, ...], default: Any = None) -> Any:
    for key in path:
        table = table.get(key) if isinstance(table, dict) else None
    return default if table is None else table


def put(table: Any, path: tuple[str, ...], value: Any) -> None:
    """None removes the key."""
    for key in path[:-1]:
        table = table.setdefault(key, {})
    table[path[-1]] = value
    if value is None:
        del table[path[-1]]


def dotted(path: tuple[str, ...]) -> str:
    return ".".join(key if re.fullmatch(r"[\w-]+", key, re.ASCII) else render(key) for key in path)


def render(value: Any, spread: bool = False) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{dotted((key,))} = {render(each)}" for key, each in value.items()) + " }"
    if isinstance(value, list) and value and spread:
        return "[\n" + "".join(f"    {render(each)},\n" for each in value) + "]"
    if isinstance(value, list):
        return "[" + ", ".join(map(render, value)) + "]"
    return json.dumps(value, ensure_ascii=False, default=str)


def parse(text: str) -> Any:
    """None if it is not TOML."""
    try:
        return toml.loads(text)
    except toml.TOMLDecodeError:
        return None


def without_empty_tables(table: Any) -> Any:
    if not isinstance(table, dict):
        return table
    return {key: each for key, value in table.items() if (each := without_empty_tables(value)) != {}}


class Statement(NamedTuple):
    text: str
    table: tuple[str, ...]
    key: tuple[str, ...] | None  # empty for a table's header, None for a comment or a blank line


def statements(text: str) -> Iterator[Statement]:
    """A statement ends with the first line at which the parser accepts it."""
    table: tuple[str, ...] = ()
    pending = ""
    for line in re.findall(r".*\n", text):
        pending += line
        if (pending != line and not re.search(r"[]}]|'''|\"\"\"", line)) or (parsed := parse(pending)) is None:
            continue
        head = re.findall(r"""(?:"[^"]*"|'[^']*'|[^=\]])*""", pending.strip(" \t["))[0] if parsed else ""
        path: tuple[str, ...] = ()
        nested = parse(head + "= 0")
        while isinstance(nested, dict):
            key, nested = nested.popitem()
            path += (key,)
        is_header = pending.lstrip().startswith("[")
        table = path if is_header else table
        yield Statement(pending, table, () if is_header else path or None)
        pending = ""


def with_items(text: str, old: list[Any], new: list[Any]) -> str:
    """Takes strings out of an array's text and appends items, so that its comments stay."""
    for token in reversed(list(TOKEN.finditer(text))):
        item = get(parse(f"item = {token[0]}"), ("item",))
        if item in old and item not in new:
            before, after = text[: token.start()], re.sub(r"^[ \t]*,? *", "", text[token.end() :])
            text = re.sub(r"\n[ \t]*\Z", "", before) + after if after.startswith("\n") else before + after
    *_, last, bracket = (token for token in TOKEN.finditer(text) if token[0][0] != "#")
    added = "".join(f"\n    {render(item)}," for item in new if item not in old)
    if not added:
        return text
    comma, comments = "" if last[0] in "[," else ",", text[last.end() : bracket.start()].rstrip()
    return f"{text[: last.end()]}{comma}{comments}{added}\n{text[bracket.start() :]}"


def spellings(text: str, intended: Any, path: tuple[str, ...]) -> Iterator[str]:
    """Texts that may have the intended value at `path`, the least changed first."""
    parts, value = list(statements(text)), get(intended, path)
    texts = [part.text for part in parts]
    for i, (own, table, key) in enumerate(parts):
        if key and table + key == path[: len(table + key)] and (whole := get(intended, table + key)) is not None:
            old = get(parse(own), key)
            if isinstance(old, list) and isinstance(whole, list):
                yield "".join([*texts[:i], with_items(own, old, whole), *texts[i + 1 :]])
            comments = "".join(f"{each}\n" for each in TOKEN.findall(own) if each[0] == "#")
            yield "".join([*texts[:i], f"{comments}{dotted(key)} = {render(whole, True)}\n", *texts[i + 1 :]])
    parts = [part for part in parts if part.key is None or (part.table + part.key)[: len(path)] != path]
    texts = [part.text for part in parts]
    if value is None:
        yield "".join(texts)
    ends = {part.table: i + 1 for i, part in enumerate(parts) if part.key is not None}
    for depth in reversed(range(len(path))):
        line = f"{dotted(path[depth:])} = {render(value, True)}\n"
        if path[:depth] in ends:
            yield "".join([*texts[: ends[path[:depth]]], line, *texts[ends[path[:depth]] :]])
        elif depth == len(path) - 1:
            yield "".join([*texts, f"\n[{dotted(path[:depth])}]\n{line}"])


def differences(old: Any, new: Any, path: tuple[str, ...] = ()) -> Iterator[tuple[str, ...]]:
    if isinstance(new, dict) and path[:-1] != (*UV, "sources"):
        for key in {**(old or {}), **new}:
            yield from differences(get(old, (key,)), new.get(key), (*path, key))
    elif old != new:
        yield path


class File:
    def __init__(self, path: Path) -> None:
        self.path, self.raw = path, path.read_bytes().decode()
        self.text = self.raw.lstrip("\ufeff").replace("\r\n", "\n")
        self.document: dict[str, Any] = toml.loads(self.text)
        self.name = name_of(get(self.document, ("project", "name"), ""))

    def sources(self, name: str) -> tuple[tuple[str, ...], list[dict[str, Any]]]:
        table = get(self.document, (*UV, "sources"), {})
        key = next((key for key in table if name_of(key) == name), name)
        found = table.get(key, [])
        return (*UV, "sources", key), found if isinstance(found, list) else [found]

    def edited(self) -> str:
        """Its text with the changes to `document`. An edit counts only if it parses to what was meant."""
        text, step = self.text if self.text.endswith("\n") else self.text + "\n", toml.loads(self.text)
        for path in list(differences(step, self.document)):
            put(step, path, get(self.document, path))
            wanted = without_empty_tables(step)
            text = next(
                (each for each in spellings(text, step, path) if without_empty_tables(parse(each)) == wanted), ""
            )
            if not text:
                raise SystemExit(f"{dotted(path)} is written in a way that cannot be edited safely")
        mark = "\ufeff" if self.raw.startswith("\ufeff") else ""
        return mark + (text.replace("\n", "\r\n") if "\r\n" in self.raw else text)


class List(NamedTuple):
    file: File
    kind: str  # "extra" or "group"; empty for the main list
    name: str

    @property
    def scope(self) -> dict[str, str]:
        return {self.kind: name_of(self.name)} if self.kind else {}

    @property
    def path(self) -> tuple[str, ...]:
        if self.scope == {"group": "dev"} and get(self.file.document, (*UV, "dev-dependencies")) is not None:
            return (*UV, "dev-dependencies")
        tables = {"extra": ("project", "optional-dependencies"), "group": ("dependency-groups",)}
        return (*tables[self.kind], self.name) if self.kind else ("project", "dependencies")

    def lines(self) -> list[str]:
        return [" ".join(line.split()) for line in get(self.file.document, self.path, []) if isinstance(line, str)]

    def members(self) -> dict[str, str]:
        """The URLs of the set that it holds for this platform, by name."""
        names = [name_of(line) for line in self.lines() if line.endswith(f" ; {HERE_IN_LINE}")]
        entries = [(name, entry) for name in names for entry in self.file.sources(name)[1]]
        return {name: entry["url"] for name, entry in entries if is_ours(entry) and scope_of(entry) in ({}, self.scope)}

    def rivals(self) -> list[List]:
        conflicts = [list(map(scope_of, each)) for each in get(self.file.document, (*UV, "conflicts"), [])]
        scopes = [scope for each in conflicts if self.scope in each for scope in each if scope and scope != self.scope]
        return [each for each in lists_of(self.file) if each.scope in scopes]


def scope_of(entry: dict[str, Any]) -> dict[str, str]:
    return {kind: name_of(entry[kind]) for kind in ("extra", "group") if kind in entry}


def is_ours(entry: dict[str, Any]) -> bool:
    return entry.get("marker") == HERE and "url" in entry


def lists_of(file: File) -> list[List]:
    extras = get(file.document, ("project", "optional-dependencies"), {})
    groups = {"dev": [], **get(file.document, ("dependency-groups",), {})}
    return [List(file, "", ""), *(List(file, "extra", x) for x in extras), *(List(file, "group", x) for x in groups)]


def workspace(start: Path) -> tuple[list[File], File]:
    """Its files, the root's first; and the nearest one."""
    paths = [folder / "pyproject.toml" for folder in (start, *start.parents) if (folder / "pyproject.toml").is_file()]
    for root in map(File, paths[:2]):
        members, excluded = (
            {each.resolve() for glob in get(root.document, (*UV, "workspace", key), []) for each in expand(root, glob)}
            for key in ("members", "exclude")
        )
        files = [root, *map(File, sorted(members - excluded - {root.path}))]
        if len(files) > 1 and (nearest := [file for file in files if file.path == paths[0]]):
            return files, nearest[0]
    alone = File(paths[0])
    return [alone], alone


def expand(root: File, glob: str) -> Iterator[Path]:
    return root.path.parent.glob(f"{glob}/pyproject.toml")


def find_holders(files: list[File], target: List) -> list[List]:
    """The lists that get the set. Of holders that conflict, only the target or else the first does."""
    found: list[List] = []
    in_main = any(List(file, "", "").members() for file in files)
    for each in dict.fromkeys([target, *(each for file in files for each in lists_of(file))]):
        if each.members() and (in_main or not {target, *found} & set(each.rivals())):
            found.append(each)
    # A project whose extras choose among torches, as in uv's guide, would lose that choice to a set in its main list.
    chooses = not target.kind and any(map(scope_of, target.file.sources(REQUEST["root"])[1]))
    # One that pins a ROCm build, as `--format uv` does, has a set already.
    pins = (line for each in lists_of(target.file) for line in each.lines() if name_of(line) == REQUEST["root"])
    chooses |= any("+rocm" in line for line in pins)
    return found if chooses or any(each.file is target.file for each in found) else [*found, target]


def not_here(marker: str) -> str:
    flat = marker
    while "(" in flat and flat != (flat := re.sub(r"\([^()]*\)", "", flat)):
        pass
    return " and ".join(filter(None, (f"({marker})" if " or " in flat else marker, f"({ELSEWHERE})")))


def here_again(marker: str) -> str:
    for clause in (f" and ({ELSEWHERE})", f"({ELSEWHERE}) and ", f"({ELSEWHERE})", ELSEWHERE):
        marker = marker.replace(clause, "")
    return marker


def is_our_override(root: File, line: str) -> bool:
    is_from_version_0_2 = line.endswith(" ; sys_platform == 'never'") and "# rocm-torch-select:" in root.text
    return ELSEWHERE in line or line.endswith(f" ; {HERE}") or is_from_version_0_2


def write_copy(files: list[File], target: List, holders: list[List]) -> None:
    """One project with the workspace's settings and lines, less ours. Its extra "set" has the holders' lines."""
    root, own = files[0], {file.name for file in files}
    settings = {"sources": {}, **copy.deepcopy(get(root.document, UV, {}))}
    for key in ("workspace", "conflicts", "dev-dependencies", "default-groups", "dependency-groups"):
        settings.pop(key, None)
    settings[OVERRIDES[-1]] = [line for line in settings.get(OVERRIDES[-1], []) if not is_our_override(root, line)]
    settings["sources"], settings["index"] = {}, []
    lines: dict[bool, list[str]] = {True: [], False: []}
    for file in files:
        for index in get(file.document, (*UV, "index"), []):
            url = index["url"] if "://" in index["url"] else str(file.path.parent / index["url"])
            if not any("name" in index and each.get("name") == index["name"] for each in settings["index"]):
                settings["index"].append({**index, "url": url})
        for name in {*map(name_of, get(file.document, (*UV, "sources"), {}))} - own - {*REQUEST["hidden"]}:
            entries = [dict(each) for each in file.sources(name)[1] if not scope_of(each) and not is_ours(each)]
            for entry in entries:
                entry.update({"path": str(file.path.parent / entry["path"])} if "path" in entry else {})
            settings["sources"].update({name: entries} if entries else {})
        for each in dict.fromkeys([*lists_of(file), *([target] if file is target.file else [])]):
            if each in (target, *holders) or not any(rival == target or rival.lines() for rival in each.rivals()):
                theirs = [x for x in each.lines() if not x.endswith(HERE_IN_LINE) and ELSEWHERE not in x]
                lines[each in holders] += [line for line in theirs if name_of(line) not in own]
    project = {"name": "project", "version": "0", "dependencies": lines[False]}
    text = f"project = {render({**project, 'optional-dependencies': {'set': lines[True]}})}\ntool.uv = {render(settings)}\n"
    Path(REQUEST["copy"]).write_bytes(text.encode())


def describe(files: list[File], target: List, holders: list[List]) -> dict[str, Any]:
    lock = files[0].path.with_name("uv.lock")
    packages = File(lock).document.get("package", []) if lock.exists() else []
    write_copy(files, target, holders)
    return {
        "files": [*(str(file.path) for file in files), str(lock)],
        "is_empty": not any(each.lines() for file in files for each in lists_of(file)),
        "has_holder": bool(holders),
        "in_main": any(not each.kind for each in holders),
        "members": {name: url for each in holders for name, url in each.members().items()},
        "relaxed": any(line.endswith(f" ; {HERE}") for line in get(files[0].document, OVERRIDES, [])),
        "locked": [
            f"{each['name']}=={each['version']}" for each in packages if {"registry", "url"} & {*each["source"]}
        ],
    }


def keep_apart(holder: List) -> None:
    """uv locks one torch for all lists, unless they conflict. An empty list will do as the other side."""
    document = holder.file.document
    scopes = [
        scope_of(entry) for name in REQUEST["members"] for entry in holder.file.sources(name)[1] if not is_ours(entry)
    ]
    rivals = [each for each in lists_of(holder.file) if each.kind and each != holder and each.scope in scopes]
    if not rivals and not holder.rivals():
        # Of the other kind, so that --all-extras and --all-groups each still work.
        rivals = [List(holder.file, "group" if holder.kind == "extra" else "extra", f"no-{holder.name}")]
        put(document, rivals[0].path, get(document, rivals[0].path, []))
    for rival in (each for each in rivals if each not in holder.rivals()):
        put(document, (*UV, "conflicts"), [*get(document, (*UV, "conflicts"), []), [holder.scope, rival.scope]])


def write_sources(root: File, file: File, holders: list[List], earlier: set[str]) -> None:
    scopes = [each.scope for each in holders] if all(each.kind for each in holders) else [{}]
    indexes = {each.get("name"): each["url"] for x in (root, file) for each in get(x.document, (*UV, "index"), [])}
    for name in dict.fromkeys([*REQUEST["members"], *sorted(earlier)]):
        url, (path, old), entries = REQUEST["members"].get(name), file.sources(name), []
        for entry in map(dict, old or (root.sources(name)[1] if url else [])):
            if is_ours(entry) and (scopes == [{}] or scope_of(entry) in ({}, *scopes)):
                continue
            if scope_of(entry) in scopes and not ANY_PLATFORM.fullmatch(here_again(entry.get("marker", ""))):
                marker = here_again(entry.pop("marker", ""))
                # uv fails on a source that is left with only platforms for which it has no wheel.
                if (
                    url
                    and LINUX not in marker
                    and re.search(r"/rocm\d|/manylinux/", indexes.get(entry.get("index"), ""))
                ):
                    marker = f"({marker}) and {LINUX}" if marker else LINUX
                entry.update({"marker": not_here(marker) if url else marker} if url or marker else {})
            entries.append(entry)
        entries += [{"url": url, "marker": HERE, **scope} for scope in scopes if url]
        put(file.document, path, entries[0] if len(entries) == 1 else entries or None)


def write_lines(holder: List, earlier: set[str]) -> None:
    old = get(holder.file.document, holder.path, [])
    new = [f"{name} ; {HERE_IN_LINE}" for name in REQUEST["members"]]
    gone = {f"{name} ; {HERE_IN_LINE}" for name in earlier} - {*new}
    # With no second line for the same package, uv would take the URL for all platforms.
    for line in REQUEST["shared"][:1]:
        if not any(name_of(each) == name_of(line) and each not in new for each in holder.lines()):
            new.append(f"{name_of(line)} ; {not_here(line.partition(' ; ')[2])}")
    lines = [line for line in old if not isinstance(line, str) or line not in gone]
    put(holder.file.document, holder.path, lines + [line for line in new if line not in old])


def write_overrides(root: File) -> None:
    """An override takes the place of every requirement on its package, so those of other platforms are restated."""
    old, new = get(root.document, OVERRIDES, []), []
    names = set(map(name_of, REQUEST["overridden"]))
    for line in old:
        head, _, marker = line.partition(" ; ")
        if ANY_PLATFORM.search(here_again(marker)) and "!=" in here_again(marker):
            new.append(f"{head} ; {not_here(here_again(marker)) if name_of(line) in names else here_again(marker)}")
        elif not is_our_override(root, line) or (
            "never" in marker and name_of(line) not in {*names, *REQUEST["members"]}
        ):
            new.append(line)
    settled = set(map(name_of, new))
    for head, _, marker in (line.partition(" ; ") for line in REQUEST["overridden"]):
        name = name_of(head)
        new += [f"{name} @ {REQUEST['members'][name]} ; {HERE}"] if REQUEST["members"].get(name) else []
        new += [] if name in settled else [f"{head} ; {not_here(marker)}"]
    new = list(dict.fromkeys([*(line for line in old if line in new), *new]))
    if new != old:
        put(root.document, OVERRIDES, new or None)


def edit(files: list[File], holders: list[List]) -> dict[str, Any]:
    """The new texts, by path."""
    earlier = {name for each in holders for name in each.members()}
    for file in {each.file for each in holders}:
        own = [each for each in holders if each.file is file]
        for each in own:
            write_lines(each, earlier)
            if all(each.kind for each in own) and any(REQUEST["members"].values()):
                keep_apart(each)
        write_sources(files[0], file, own, earlier)
    write_overrides(files[0])
    return {str(file.path): file.edited() for file in files if file.document != toml.loads(file.text)}


def main() -> dict[str, Any]:
    path = Path(REQUEST["path"]).resolve()
    if REQUEST["do"] == "main-list":
        file = File(path)
        project, lines = file.document.get("project", {"dynamic": ["dependencies"]}), List(file, "", "").lines()
        return {
            "lines": lines,
            "python": project.get("requires-python"),
            "dynamic": "dependencies" in project.get("dynamic", []),
            "has_sources": any(file.sources(name_of(line))[1] for line in lines),
        }
    files, nearest = workspace(path)
    if REQUEST["do"] == "all-lists":
        static = [file for file in files if "dependencies" not in get(file.document, ("project", "dynamic"), [])]
        limits = [
            line
            for key in ("constraint", "override")
            for line in get(files[0].document, (*UV, f"{key}-dependencies"), [])
        ]
        return {
            "tool.uv": limits,
            **{file.name: [x for each in lists_of(file) for x in each.lines()] for file in static},
        }
    file = next((each for each in files if each.name == name_of(REQUEST["package"] or "?")), nearest)
    target = List(file, REQUEST["kind"], REQUEST["list"])
    target = next((each for each in lists_of(file) if each.scope == target.scope), target)
    holders = find_holders(files, target)
    return describe(files, target, holders) if REQUEST["do"] == "describe" else edit(files, holders)


print("\n" + json.dumps(main()))
