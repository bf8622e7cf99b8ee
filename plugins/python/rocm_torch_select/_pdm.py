"""``pdm rocm-torch``."""

from __future__ import annotations

import argparse
import sys
from typing import TYPE_CHECKING

from pdm.cli.commands.base import BaseCommand

from . import _project
from ._results import Error

if TYPE_CHECKING:
    from pdm.core import Core
    from pdm.project import Project


class Command(BaseCommand):
    description = _project.DESCRIPTION

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        for action, options in (("append", _project.LISTS), ("store", _project.VALUES), ("store_true", _project.FLAGS)):
            for name, text in options.items():
                parser.add_argument(f"--{name}", dest=name, action=action, help=text)

    def handle(self, project: Project, options: argparse.Namespace) -> None:
        given = {name: getattr(options, name) for name in (*_project.LISTS, *_project.VALUES, *_project.FLAGS)}
        try:
            file = _project.Project(project.root / "pyproject.toml", "pdm")
            python = None if given["machine"] else project.python.executable
            print(file.write_set({**given, "python": python}, file.declared))
        except Error as error:
            print(error, file=sys.stderr)
            sys.exit(error.status)


def register(core: Core) -> None:
    core.register_command(Command, _project.COMMAND)
