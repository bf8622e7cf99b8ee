"""``poetry rocm-torch``."""

from __future__ import annotations

import sys

from cleo.helpers import option
from poetry.console.commands.command import Command
from poetry.console.commands.env_command import EnvCommand
from poetry.plugins.application_plugin import ApplicationPlugin

from . import _project
from ._results import Error


class RocmTorchCommand(EnvCommand):
    name = _project.COMMAND
    description = _project.DESCRIPTION
    options = [
        *(option(name, None, text, flag=False, multiple=True) for name, text in _project.LISTS.items()),
        *(option(name, None, text, flag=False) for name, text in _project.VALUES.items()),
        *(option(name, None, text) for name, text in _project.FLAGS.items()),
    ]

    def handle(self) -> int:
        given = {each.name: self.option(each.name) for each in self.options}
        try:
            file = _project.Project(self.poetry.pyproject_path, "poetry")
            # Poetry's own table has its own syntax, such as ^2.4.
            translated = [each.to_pep_508() for each in self.poetry.package.requires]
            python = None if given["machine"] else self.env.python
            print(file.write_set({**given, "python": python}, translated if file.in_poetry_table else file.declared))
        except Error as error:
            print(error, file=sys.stderr)
            return error.status
        return 0


class Plugin(ApplicationPlugin):
    @property
    def commands(self) -> list[type[Command]]:
        return [RocmTorchCommand]
