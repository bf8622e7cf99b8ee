"""What pip needs, beside the hook in each build, so that it fetches no torch for one and reuses none for another set."""

from __future__ import annotations

import os
import re
from contextlib import suppress
from importlib import import_module
from typing import Any

from . import hook, source_tree


class Stopped(Exception):
    """A build waits for the set."""


def pass_hook_on() -> None:
    """pip gives each build a PYTHONPATH of its own."""
    import subprocess

    plain = subprocess.Popen.__init__

    def with_hook(self: Any, *words: Any, **settings: Any) -> None:
        if settings.get("env"):
            folders = filter(None, (os.path.dirname(source_tree.FOLDER), settings["env"].get("PYTHONPATH")))
            settings["env"] = {**settings["env"], "PYTHONPATH": os.pathsep.join(folders)}
        plain(self, *words, **settings)

    subprocess.Popen.__init__ = with_hook  # type: ignore[method-assign]


def hide_from_build_tools() -> None:
    """In the pip that installs a build's tools."""
    pass_hook_on()
    with suppress(ImportError, AttributeError):
        hider = hook.Hider()
        hider.hide(source_tree.read_terms()["hidden"])
        hider.stay_in_force()


def depends_on_set(path: str, terms: Any) -> bool:
    """Whether a wheel in pip's cache may have been built against some set."""
    import zipfile

    root = terms["root"].encode()
    with zipfile.ZipFile(path) as wheel:
        names = (each for each in wheel.namelist() if each.endswith((".dist-info/METADATA", ".so", ".pyd")))
        signs = re.compile(rb"\nRequires-Dist: *%b(?![\w.-])|%b_cpu\.(so|dll)\0" % (root, root))
        name = source_tree.normalise(os.path.basename(path).split("-")[0])
        return name in terms["names"] or any(signs.search(wheel.read(each)) for each in names)


def watch_builds() -> None:
    """In the pip that runs the user's command. A build is stopped here, before pip fetches its tools or shows an error."""
    ours: list[Any] = []

    def on_source(requirement: Any) -> None:
        terms = source_tree.read_terms()
        facts = source_tree.look(requirement.unpacked_source_directory, terms)
        if facts:
            facts["name"] = facts["name"] or (requirement.name and source_tree.normalise(requirement.name))
            source_tree.note(facts)
            ours.append(requirement)
        if facts and source_tree.variables_for(facts, terms) is None:
            raise Stopped(f"{facts['name'] or requirement} can be built only after the GPU packages are installed")

    pass_hook_on()
    with suppress(ImportError, AttributeError):
        hook.wrap_builds(on_source, lambda path: not depends_on_set(path, source_tree.read_terms()))
        builder: Any = import_module("pip._internal.wheel_builder")
        should_cache = builder._should_cache
        builder._should_cache = lambda requirement: requirement not in ours and should_cache(requirement)
