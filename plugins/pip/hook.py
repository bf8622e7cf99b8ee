"""Hides the GPU packages from pip's resolver. It names no package: rocm-torch-select says which to hide.

pip has no option for this, so a few of its inner functions are wrapped. They have kept their shape from pip 22.0 to
26.3. `Hider()` fails if they are gone, and the caller then holds the set with plain constraints.
"""

from __future__ import annotations

import re
from contextlib import contextmanager
from fnmatch import fnmatchcase
from importlib import import_module
from typing import Any, Callable, Iterator


def normalise(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def allows(specifier: Any, version: str) -> bool:
    """A pin such as ==2.7.0+cu128 means the version, and not the label."""
    clauses = (str(each) if each.operator == "!=" else re.sub(r"\+.*", "", str(each)) for each in specifier)
    return bool(type(specifier)(",".join(clauses)).contains(version, prereleases=True))


def wrap_install(around: Callable[[list[str], Any, Callable[[], int]], int]) -> None:
    """Makes `pip install` call around(its words, its parsed options, the command itself)."""
    command = import_module("pip._internal.cli.base_command").Command
    main = command.main

    def main_with_hook(self: Any, words: list[str]) -> Any:
        if self.name == "install":
            run, typed = self.run, list(words)
            self.run = lambda options, arguments: around(typed, options, lambda: run(options, arguments))
        return main(self, words)

    command.main = main_with_hook


def wrap_builds(on_source: Callable[[Any], None], may_reuse: Callable[[str], bool]) -> None:
    """Makes pip call on_source(a requirement) before it runs any of its source, and ask about each cached build."""
    source = import_module("pip._internal.distributions.sdist").SourceDistribution
    cache = import_module("pip._internal.cache").WheelCache
    prepare, get = source.prepare_distribution_metadata, cache.get_cache_entry

    def prepare_with_hook(self: Any, *rest: Any, **settings: Any) -> Any:
        on_source(self.req)
        return prepare(self, *rest, **settings)

    def get_with_hook(self: Any, *rest: Any, **settings: Any) -> Any:
        entry = get(self, *rest, **settings)
        return entry if entry and may_reuse(entry.link.file_path) else None

    source.prepare_distribution_metadata, cache.get_cache_entry = prepare_with_hook, get_with_hook


class Hider:
    """Resolves with some packages hidden, and tells what was asked of them."""

    def __init__(self) -> None:
        self.patterns: list[str] = []  # globs; the first match counts, and one that starts with "!" is visible
        self.versions: dict[str, str] = {}  # a release that rejects one of these cannot be had
        self.keeps_roots = False  # only dependencies are hidden
        self.resolver = import_module("pip._internal.resolution.resolvelib.resolver").Resolver
        self.line = import_module("pip._internal.req.constructors").install_req_from_line
        metadata = import_module("pip._internal.metadata")
        metadata.get_default_environment()  # imports the kind of distribution that this pip uses
        self.plain_resolve = self.resolver.resolve
        self.plain_dependencies = {kind: kind.iter_dependencies for kind in metadata.BaseDistribution.__subclasses__()}
        self.known: dict[str, bool] = {}
        if not self.plain_dependencies:
            raise AttributeError("pip has no kind of distribution")

    def hide(self, patterns: list[str]) -> None:
        self.patterns, self.known = patterns, {}

    def is_hidden(self, name: str) -> bool:
        if name not in self.known:
            matches = (each for each in self.patterns if matches_name(normalise(name), each.lstrip("!")))
            self.known[name] = not next(matches, "!").startswith("!")
        return self.known[name]

    def visible_dependencies(self, distribution: Any, extras: Any = ()) -> Iterator[Any]:
        for each in self.plain_dependencies[type(distribution)](distribution, extras):
            if not self.is_hidden(each.name):
                yield each
                continue
            version = self.versions.get(normalise(each.name))
            if version and not allows(each.specifier, version):
                yield type(each)(f"{each.name}{each.specifier},<0")

    def resolve_for_build(self, resolver: Any, roots: list[Any], *rest: Any, **settings: Any) -> Any:
        """A build's tools come without the hidden packages, which the environment lends it."""
        visible = [each for each in roots if not each.name or not self.is_hidden(each.name)]
        return self.plain_resolve(resolver, visible, *rest, **settings)

    def stay_in_force(self) -> None:
        self.resolver.resolve = lambda *all_words, **settings: self.resolve_for_build(*all_words, **settings)
        for kind in self.plain_dependencies:
            kind.iter_dependencies = lambda distribution, extras=(): self.visible_dependencies(distribution, extras)

    @contextmanager
    def in_force(self, resolve: Callable[[Any, list[Any], Any], Any]) -> Iterator[None]:
        """Meanwhile, pip calls resolve(its resolver, the user's requirements, its further settings)."""

        def outermost(resolver: Any, roots: list[Any], *rest: Any, **settings: Any) -> Any:
            self.stay_in_force()  # a later resolution in this process is a build's
            return resolve(resolver, roots, (rest, settings))

        self.stay_in_force()
        self.resolver.resolve = outermost
        try:
            yield
        finally:
            self.resolver.resolve = self.plain_resolve
            for kind, function in self.plain_dependencies.items():
                kind.iter_dependencies = function

    def resolve(self, resolver: Any, roots: list[Any], more: Any, constraints: list[str]) -> Any:
        def stays(root: Any) -> bool:
            return not root.name or not self.is_hidden(root.name) or (self.keeps_roots and not root.constraint)

        limits = [self.line(each, constraint=True) for each in constraints]
        return self.plain_resolve(resolver, [*filter(stays, roots), *limits], *more[0], **more[1])

    def hidden_roots(self, roots: list[Any]) -> list[Any]:
        return [each for each in roots if each.name and self.is_hidden(each.name) and each.match_markers()]

    def chosen(self, resolver: Any, roots: list[Any]) -> Iterator[tuple[Any, list[str], list[Any]]]:
        """Each chosen release with its extras and its hidden requirements: the user's own first, and then the nearest."""
        result = resolver._result
        order = {normalise(each.name): place for place, each in reversed(list(enumerate(roots))) if each.name}
        queue = sorted(result.graph.iter_children(None), key=lambda key: (order.get(key.split("[")[0], -1), key))
        seen = set(queue)
        for key in queue:
            children = sorted(set(result.graph.iter_children(key)) - seen)
            queue += children
            seen.update(children)
            candidate = result.mapping[key]
            release = getattr(candidate, "base", candidate)
            if not hasattr(release, "dist"):  # the Python itself
                continue
            extras = [each for each in getattr(candidate, "extras", ()) if each in extras_of(release.dist)]
            all_needs = self.plain_dependencies[type(release.dist)](release.dist, extras)
            needs = [] if resolver.ignore_dependencies else [each for each in all_needs if self.is_hidden(each.name)]
            yield release, extras, needs


def matches_name(name: str, pattern: str) -> bool:
    """Compiling a hundred globs would cost more than the rest of the hook."""
    return fnmatchcase(name, pattern) if "*" in pattern and name.startswith(pattern.split("*")[0]) else name == pattern


def extras_of(distribution: Any) -> set[str]:
    return {spelling for each in distribution.iter_provided_extras() for spelling in (each, normalise(each))}
