"""Chooses, installs and checks the PyTorch wheels that run on this machine's AMD GPU.

Each function runs the bundled program. Keywords are its long options, with underscores for dashes:
``select(gpu=["9070xt", "gfx1151"], torch="2.14", strict=True)``. None and False leave an option out.
``python`` defaults to the running interpreter, unless another machine is described.
"""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence

from ._program import Option, ask, find_program
from ._results import Diagnosis, Error, Finding, Gpu, Installation, Package, Plan, Selection, load

__all__ = [
    "Diagnosis",
    "Error",
    "Finding",
    "Gpu",
    "Installation",
    "Package",
    "Plan",
    "Selection",
    "detect",
    "diagnose",
    "find_program",
    "install",
    "select",
]


def _for_this_python(options: dict[str, Option]) -> dict[str, Option]:
    # A frozen application's executable is not a Python.
    if options.get("python") or options.get("machine") or getattr(sys, "frozen", False):
        return options
    version = f"{sys.version_info.major}.{sys.version_info.minor}"
    return {**options, "python": version if options.get("platform") else sys.executable}


def detect(**options: Option) -> tuple[Gpu, ...]:
    """The AMD GPUs. With none, raises Error with status 3."""
    return tuple(load(Gpu, each) for each in ask(["detect"], options)["gpus"])


def select(**options: Option) -> Selection:
    """Chooses the set, and changes nothing."""
    return load(Selection, ask(["select"], _for_this_python(options)))


def install(*, installer_arguments: Sequence[str] = (), quiet: bool = False, **options: Option) -> Installation:
    """Installs, checks and guards the set. One that already fits is kept, with no network use.

    The installer's progress goes to standard error, unless ``quiet``.
    """
    if isinstance(installer_arguments, str):
        raise TypeError("installer_arguments is a sequence of words, not one string")
    options = {**options, "python": options.get("python") or _for_this_python({}).get("python")}
    return load(Installation, ask(["install"], options, after=installer_arguments, quiet=quiet))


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
