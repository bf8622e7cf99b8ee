"""Random indexes with random holes: our choice equals a brute-force search, and uv resolves our pins alike."""

import random
import shlex
import sys

import pytest
from packaging.requirements import Requirement
from packaging.version import Version
from support.wheels import LINES, LINUX, ordinary, therock

ROCMS = ["7.15.0a20260720", "10.0.0", "10.1.0a20260801", "10.1.0a20260802", "10.1.0rc1", "10.1.0", "10.2.0"]


def complete_set(files, rocm, line, targets):
    """Follows the metadata from the three roots. None if anything is missing or hollow."""
    usable = {
        (each.name, each.version): each
        for each in files
        if each.tag in (None, f"py3-none-{LINUX}", f"cp312-cp312-{LINUX}")
    }
    extras = {f"device-{gfx}" for gfx in targets}
    wanted = [
        (name, f"{version}+rocm{rocm}", extras)
        for name, version in zip(("torch", "torchvision", "torchaudio"), LINES[line], strict=False)
    ]
    chosen = {}
    while wanted:
        name, version, asked = wanted.pop()
        file = usable.get((name, version))
        if not file or (name.endswith(tuple(targets)) and not file.holds):
            return None
        chosen[name] = version
        for each in map(Requirement, file.requires):
            if each.specifier and (not each.marker or any(each.marker.evaluate({"extra": extra}) for extra in asked)):
                wanted.append((each.name, next(iter(each.specifier)).version, each.extras))
    return chosen


@pytest.mark.parametrize("seed", range(60))
def test_the_choice_is_the_best_complete_set(shell, hosts, seed):
    rng = random.Random(seed)
    family = rng.choice([None, None, "gfx120X-all"])
    published = ["gfx1200", "gfx1201"] if family else ["gfx1100", "gfx1151", "gfx1201"]
    targets = rng.sample(published, rng.randint(1, 2))
    builds = {
        rocm: rng.sample(["2.9", "2.10", "2.15"], rng.randint(1, 3)) for rocm in rng.sample(ROCMS, rng.randint(2, 7))
    }
    holes = rng.choice([0.02, 0.08, 0.2])
    files = [each for rocm, lines in builds.items() for each in therock(rocm, lines, published, family)]
    files = [each for each in {each.filename: each for each in files}.values() if rng.random() > holes]
    for each in files:
        each.holds = {} if "device" in each.name and rng.random() < holes / 4 else each.holds
    index = hosts.publish("random", files + ordinary())

    ranked = sorted(
        ((Version(LINES[line][0]), Version(rocm), line) for rocm, lines in builds.items() for line in lines),
        reverse=True,
    )
    expected = next(filter(None, (complete_set(files, str(rocm), line, targets) for _, rocm, line in ranked)), None)
    words = f"--python 3.12 --platform linux --strict --index-url {index} --gpu {','.join(targets)}"
    result = shell.ask(words, status=0 if expected else 4)
    if not expected:
        return
    assert result.versions == expected

    _, url, *pins = shlex.split(shell.run(f"{words} --format args").out)
    options = f"-q --no-annotate --no-header --python-version 3.12 --prerelease allow --default-index {url}".split()
    resolved = shell.command(
        "uv", "pip", "compile", "-", "--python", sys.executable, *options, stdin="\n".join(pins)
    ).out
    assert dict(line.split("==") for line in resolved.split()) == expected | {"filelock": "3.20.0", "numpy": "2.4.0"}
