"""Lets rocm-torch-select steer one `pip install` that it started. session.c is the other side.

pip writes a message to the file `ask`, and waits for the file `answer`. Its first message holds its settings, and each
later one the outcome of a resolution. An answer is {"do": "resolve"} with the terms, "go-on", "as-typed" or "stop".
"""

from __future__ import annotations

import json
import os
import sys
import time
from importlib import import_module
from typing import Any, Callable

from . import hook

FOLDER = os.path.dirname(__file__)
VARIABLE = "ROCM_TORCH_SELECT_SESSION"
OLD_GUARD = "rocm-torch-select-constraints.txt"  # its pins are no limits of the user's
# pip's names for the options that rocm-torch-select must know of, and where it keeps their values.
SETTINGS = {
    "dry-run": "dry_run",
    "quiet": "quiet",
    "upgrade": "upgrade",
    "upgrade-strategy": "upgrade_strategy",
    "force-reinstall": "force_reinstall",
    "ignore-installed": "ignore_installed",
    "break-system-packages": "override_externally_managed",
    "target": "target_dir",
    "prefix": "prefix_path",
    "root": "root_path",
    "platform": "platforms",
    "python-version": "python_version",
    "implementation": "implementation",
    "abi": "abis",
    "index-url": "index_url",
    "extra-index-url": "extra_index_urls",
    "find-links": "find_links",
    "proxy": "proxy",
    "cert": "cert",
    "client-cert": "client_cert",
    "trusted-host": "trusted_hosts",
}


class Stopped(BaseException):
    """Nothing is to be installed."""


def read(name: str) -> Any:
    with open(os.path.join(FOLDER, name), encoding="utf-8") as file:
        return json.load(file)


def ask(message: dict[str, Any]) -> Any:
    sys.stdout.flush()
    draft = os.path.join(FOLDER, "draft")
    with open(draft, "w", encoding="utf-8") as file:
        json.dump(message, file)
    os.replace(draft, os.path.join(FOLDER, "ask"))
    began = time.monotonic()
    while os.path.isdir(FOLDER):
        try:
            answer = read("answer")
            os.remove(os.path.join(FOLDER, "answer"))
        except OSError:
            time.sleep(min(0.02, 0.001 + (time.monotonic() - began) / 100))
            continue
        if answer["do"] != "stop":
            return answer
        break
    raise Stopped


def as_text(value: Any) -> str:
    if isinstance(value, (list, tuple)):
        return " ".join(map(str, value))
    return str(int(bool(value))) if isinstance(value, int) else str(value)


def settings_of(options: Any) -> dict[str, str]:
    values = {name: getattr(options, place, None) for name, place in SETTINGS.items()}
    values["no-cache-dir"] = not getattr(options, "cache_dir", True)
    return {name: as_text(value) for name, value in values.items() if value}


def text_of(requirement: Any) -> str:
    extras = f"[{','.join(requirement.extras)}]" if requirement.extras else ""
    return f"{requirement.name}{extras}" + (f" @ {requirement.url}" if requirement.url else str(requirement.specifier))


def describe(hider: hook.Hider, resolver: Any, roots: list[Any]) -> dict[str, Any]:
    named = {hook.normalise(each.name) for each in roots if each.name and not each.constraint}
    releases = []
    for release, extras, needs in hider.chosen(resolver, roots):
        link, line = release.source_link, release.get_install_requirement()
        releases.append(
            {
                "name": release.project_name,
                "version": str(release.version),
                "url": link and link.url,
                "is_named": release.project_name in named,
                "is_direct": bool(line and line.original_link),
                "is_installed": release.is_installed,
                "is_source": bool(link and not link.is_wheel),
                "extras": extras,
                "needs": [text_of(each) for each in needs],
            }
        )
    lines = hider.hidden_roots(roots)
    return {
        "releases": releases,
        # In uv's words, so that one reader serves both.
        "message": "\n".join(
            f"The package `{each.project_name}` does not have an extra named `{extra}`"
            for each in resolver._result.mapping.values()
            for extra in getattr(each, "extras", ())
            if extra not in hook.extras_of(each.base.dist)
        ),
        "wanted": [text_of(each.req) for each in lines if not each.constraint],
        "constraints": [text_of(each.req) for each in lines if each.constraint],
    }


def forget_unfinished_builds(preparer: Any) -> None:
    """Otherwise the next resolution takes one that failed to be still running."""
    for name in ("build_tracker", "req_tracker"):
        if hasattr(preparer, name):
            getattr(preparer, name).cleanup()


def resolve_as_told(hider: hook.Hider, terms: Any, resolver: Any, roots: list[Any], more: Any) -> Any:
    while True:
        hider.hide(terms["hidden"])
        hider.versions, hider.keeps_roots = terms["versions"], terms["is_unattended"]
        if terms["is_unattended"]:
            return hider.resolve(resolver, roots, more, terms["constraints"])
        try:
            resolved = hider.resolve(resolver, roots, more, terms["constraints"])
        except Exception as error:
            forget_unfinished_builds(resolver.factory.preparer)
            is_impossible = type(error).__name__ == "DistributionNotFound"
            details = [getattr(error, part, None) for part in ("message", "context")]
            text = "\n".join(str(each) for each in details if each) or str(error)
            terms = ask({"failure": text, "is_impossible": is_impossible})
            if terms["do"] != "resolve":
                raise
        else:
            terms = ask(describe(hider, resolver, roots))
            if terms["do"] != "resolve":
                return resolved


def run_install(_words: list[str], options: Any, run: Callable[[], int]) -> int:
    # The pip of an isolated build must not join in.
    os.environ.pop(VARIABLE, None)
    theirs = [each for each in os.environ.pop("PYTHONPATH", "").split(os.pathsep) if each != os.path.dirname(FOLDER)]
    if any(theirs):
        os.environ["PYTHONPATH"] = os.pathsep.join(theirs)
    try:
        hider: hook.Hider | None = hook.Hider()
    except (ImportError, AttributeError):
        hider = None
    try:
        terms = read("start")
        if not terms.get("is_unattended"):
            terms = ask({"python": sys.executable, "settings": settings_of(options), "can_hide": bool(hider)})
        options.constraints = [each for each in options.constraints if not each.endswith(OLD_GUARD)]
        if not hider or terms["do"] == "as-typed":
            return run()
        options.deprecated_features_enabled = set(options.deprecated_features_enabled) - {"legacy-resolver"}
        options.ignore_installed = options.ignore_installed or terms["ignores_installed"]
        if terms["only_surveys"]:
            options.override_externally_managed = True
        if terms["build_hook"]:
            sys.path.append(terms["build_hook"])
            import_module("_rocm_torch_select_build.pip_builds").watch_builds()
        ready = hider
        with hider.in_force(lambda resolver, roots, more: resolve_as_told(ready, terms, resolver, roots, more)):
            return run()
    except Stopped:
        return 0


def imported(_name: str) -> None:
    """Called by the watcher, when pip is about to load its install command."""
    if os.environ.get(VARIABLE) != FOLDER:
        return
    try:
        hook.wrap_install(run_install)
    except (ImportError, AttributeError):
        try:
            if not read("start").get("is_unattended"):
                ask({"python": sys.executable, "can_hide": False})
        except Stopped:
            os._exit(0)
