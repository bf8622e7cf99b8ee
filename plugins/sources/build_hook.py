"""Runs at the start of each Python that an installer starts, and gives the builds among them the environment's torch.

A build stays isolated, with the tools that it declares. One that needs torch is stopped until the set is in place. It
then gets its variables and a log, and `import torch` finds the environment's. This is the package's __init__.py.
"""

from __future__ import annotations

import atexit
import os
import site
import sys
from typing import Any, Callable

from . import pip_builds, source_tree

INSIDE = "ROCM_TORCH_SELECT_BUILDING"  # set for the children of a build that has torch
ONLY_LOOK = "ROCM_TORCH_SELECT_ONLY_LOOK"
SEPARATORS = {"paths": os.pathsep, "flags": " ", "lists": ";"}


def set_variables(variables: list[list[str]], terms: Any) -> None:
    if terms["vcvars"] and variables:
        import subprocess

        printed = subprocess.check_output(f'cmd /u /s /c ""{terms["vcvars"]}" >nul && set"').decode("utf-16le")
        os.environ.update(line.partition("=")[::2] for line in printed.splitlines() if line.find("=") > 0)
    for how, name, value in variables:
        theirs = os.environ.get(name)
        if how == "set" or not theirs:
            os.environ[name] = value
        elif how in SEPARATORS and not (theirs + SEPARATORS[how]).startswith(value + SEPARATORS[how]):
            os.environ[name] = value + SEPARATORS[how] + theirs
    os.environ[INSIDE] = "1"


def keep_log(path: str) -> None:
    """The installer still gets all that is printed. Beside the log lies a file for as long as the build runs."""
    import threading

    (reader, writer), shown = os.pipe(), os.dup(2)

    def copy() -> None:
        with open(path + ".log", "ab", buffering=0) as log, open(shown, "wb", closefd=False) as installer:
            for chunk in iter(lambda: os.read(reader, 65536), b""):
                log.write(chunk)
                installer.write(chunk)
                installer.flush()

    def finish() -> None:
        sys.stdout.flush()
        sys.stderr.flush()
        for stream in (1, 2):
            os.dup2(shown, stream)
        thread.join(2)  # a compiler's server may hold the pipe for ever
        os.remove(path + ".running")

    open(path + ".running", "w").close()
    for stream in (1, 2):
        os.dup2(writer, stream)
    os.close(writer)
    thread = threading.Thread(target=copy, daemon=True)
    thread.start()
    atexit.register(finish)


def begin_build(terms: Any, imports_root: bool) -> None:
    tree = os.getcwd()
    facts = source_tree.look(tree, terms, imports_root)
    variables = source_tree.variables_for(facts, terms) if facts else None
    if facts:
        source_tree.note(facts)
    if ONLY_LOOK in os.environ or (facts and variables is None and not imports_root):
        os.write(2, b"rocm-torch-select: this build waits until the GPU packages are installed\n")
        os._exit(1)
    if facts and variables is not None:
        set_variables(variables, terms)
        keep_log(os.path.join(source_tree.FOLDER, "notes", facts["key"]))
        # Some say their name only once they have run.
        atexit.register(
            lambda: source_tree.note({**facts, "name": (source_tree.look(tree, terms, True) or facts)["name"]})
        )


def lend_root(terms: Any) -> None:
    """The environment's packages come last, after the build's own tools."""
    if INSIDE not in os.environ:
        begin_build(terms, True)
    for folder in terms["site"] if INSIDE in os.environ else []:
        site.addsitedir(folder)


class Watcher:
    """Calls `action` just before a module is first imported."""

    def __init__(self, module: str, action: Callable[[], None]) -> None:
        self.module, self.action = module, action

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        if name == self.module:
            self.module = ""
            self.action()

    def invalidate_caches(self) -> None:
        pass


def start() -> None:
    terms = source_tree.read_terms()
    # pip runs a build through that script, and uv with -c.
    runs_backend = getattr(sys, "argv", ["-c"])[0].endswith(("-c", "_in_process.py"))
    is_build = runs_backend and any(map(os.path.exists, ("setup.py", "pyproject.toml")))
    if is_build and INSIDE not in os.environ:
        begin_build(terms, False)
    if is_build or INSIDE in os.environ:
        sys.meta_path.insert(0, Watcher(terms["root"], lambda: lend_root(terms)))
    sys.meta_path.insert(0, Watcher("pip._internal.commands.install", pip_builds.hide_from_build_tools))
