"""Which folder may include which."""

import re

import pytest
from conftest import ROOT

MAY_INCLUDE = {
    "core": ("core/",),
    "detector": ("detector/", "core/"),
    "resolver": ("resolver/", "core/"),
    "plugins": ("plugins/", "core/"),
    "doctor": ("doctor/", "core/", "resolver/rules.h"),
    "api": ("api/", "core/", "detector/", "resolver/", "plugins/", "doctor/"),
    "cli": ("cli.h", "rocm_torch_select.h"),
}


def sources(folder):
    return [path.read_text() for path in (ROOT / folder).rglob("*.[ch]")]


@pytest.mark.parametrize("folder", MAY_INCLUDE)
def test_the_include_rule(folder):
    included = {name for text in sources(folder) for name in re.findall(r'#\s*include "(.*)"', text)}
    assert included and not [name for name in included if not name.startswith(MAY_INCLUDE[folder]) or ".." in name]


def test_the_public_header_stands_alone():
    assert '#include "' not in (ROOT / "api/rocm_torch_select.h").read_text()


@pytest.mark.parametrize("folder", [name for name in MAY_INCLUDE if name != "cli"])
def test_the_library_never_prints_or_exits(folder):
    calls = re.compile(r"^(?! \*)[^\"\n]*\b(f?printf|f?puts|putchar|perror|_?exit|abort|signal)\(", re.M)
    assert not [call for text in sources(folder) for call in calls.findall(text)]
