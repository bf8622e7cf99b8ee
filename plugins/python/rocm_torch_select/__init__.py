"""Installs applications with the PyTorch that runs on this machine's AMD GPU: ``install("unsloth")``.

Each function runs the bundled program. Keywords are its long options, with underscores for dashes:
``select(gpu=["9070xt", "gfx1151"], torch="2.14", strict=True)``. None and False leave an option out.
``python`` defaults to the running interpreter, unless another machine is described.
"""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence

from ._program import Option, Word, ask, find_program
from ._results import Diagnosis, Error, Finding, Gpu, Inspection, Installation, Library, Package, Plan, Selection, load

__all__ = [
    "Diagnosis",
    "Error",
    "Finding",
    "Gpu",
    "Inspection",
    "Installation",
    "Library",
    "Package",
    "Plan",
    "Selection",
    "clean",
    "detect",
    "diagnose",
    "download",
    "find_program",
    "inspect",
    "install",
    "select",
    "undo",
]


def _for_this_python(options: dict[str, Option]) -> dict[str, Option]:
    # A frozen application's executable is not a Python.
    if any(options.get(name) for name in ("python", "venv", "machine")) or getattr(sys, "frozen", False):
        return options
    version = f"{sys.version_info.major}.{sys.version_info.minor}"
    return {**options, "python": version if options.get("platform") else sys.executable}


def _in_this_environment(options: dict[str, Option]) -> dict[str, Option]:
    return options if options.get("python") or options.get("venv") else {**options, **_for_this_python({})}


def detect(**options: Option) -> tuple[Gpu, ...]:
    """The AMD GPUs. With none, raises Error with status 3."""
    return tuple(load(Gpu, each) for each in ask(["detect"], options)["gpus"])


def _words(arguments: Sequence[Word]) -> list[str]:
    words = [os.fspath(each) if isinstance(each, os.PathLike) else str(each) for each in arguments]
    if any(word.startswith("-") for word in words):
        raise ValueError("options are keywords here, such as requirement='requirements.txt' or editable='.'")
    return words


def _for_the_installer(words: Sequence[str]) -> Sequence[str]:
    if isinstance(words, str):
        raise TypeError("installer_arguments is a sequence of words, not one string")
    return words


def select(*requirements: Word, installer_arguments: Sequence[str] = (), **options: Option) -> Selection:
    """Chooses the set, for these applications if any are named, and changes nothing."""
    after = _for_the_installer(installer_arguments)
    return load(Selection, ask(["select", *_words(requirements)], _for_this_python(options), after=after))


def install(
    *requirements: Word, installer_arguments: Sequence[str] = (), quiet: bool = False, **options: Option
) -> Installation:
    """Installs these applications with the GPU packages that they need; with none named, the default set.

    If all is in place already, it uses no network. The installer's progress goes to standard error, unless ``quiet``.
    """
    after = _for_the_installer(installer_arguments)
    words = ["install", *_words(requirements)]
    return load(Installation, ask(words, _in_this_environment(options), after=after, quiet=quiet))


def undo(**options: Option) -> Installation:
    """Puts back what the last change to the environment replaced, with no network. Called again, it redoes."""
    return load(Installation, ask(["undo"], _in_this_environment(options)))


def clean(**options: Option) -> Installation:
    """Empties the program's cache, and the files that the environment keeps for ``undo``."""
    return load(Installation, ask(["clean"], _in_this_environment(options)))


def download(
    folder: Word, *requirements: Word, installer_arguments: Sequence[str] = (), **options: Option
) -> Installation:
    """Fills ``folder`` with the set, these applications and all their dependencies, for an offline machine."""
    words = ["download", os.path.abspath(*_words([folder])), *_words(requirements)]
    return load(Installation, ask(words, _for_this_python(options), after=_for_the_installer(installer_arguments)))


def diagnose(
    path: str | os.PathLike[str] | None = None, *, text: str | bytes | None = None, **options: Option
) -> Diagnosis:
    """Examines this environment, or the report or paste in ``path`` or ``text``.

    A fault is an answer, not an Error: see ``Diagnosis.healthy``.
    """
    if path is not None and text is not None:
        raise TypeError("give a path or text, not both")
    if path is not None:
        words = ["doctor", os.path.abspath(path)]
    elif text is not None:
        words = ["doctor", "-"]
    else:
        words, options = ["doctor"], _for_this_python(options)
    pasted = text.encode(errors="replace") if isinstance(text, str) else text
    return load(Diagnosis, ask(words, options, stdin=pasted or b"", answers=(0, 1)))


def inspect(*paths: str | os.PathLike[str], **options: Option) -> Inspection:
    """Reads the native libraries of wheels, folders or library files.

    They are judged only against ``gpu``, and against a torch among them or that of ``python``, which has no default
    here. A fault is an answer, not an Error: see ``Inspection.healthy``.
    """
    return load(Inspection, ask(["inspect", *(os.path.abspath(each) for each in paths)], options, answers=(0, 1)))
