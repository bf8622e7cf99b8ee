"""The made-up pastes of tests/pastes/."""

import re
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Paste:
    name: str
    text: str
    targets: set
    codes: set
    near_misses: set


def read(path):
    for case in re.split(r"^=== ", path.read_text(encoding="utf-8"), flags=re.M)[1:]:
        heading, text = case.split("\n", 1)
        name, *fields = [*heading.split(" | "), "-"]
        yield Paste(name, text, *(set(field.split()) - {"-"} for field in fields[:3]))


PASTES = {each.name: each for path in sorted(Path(__file__).parent.parent.glob("pastes/*.txt")) for each in read(path)}
