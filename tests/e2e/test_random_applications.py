"""For random applications and indexes, the choice is that of a brute-force search: the newest application for which
a set exists, then its newest dependencies, and then the newest whole set."""

import itertools
import random
import re
import sys

import pytest
from conftest import slow
from packaging.requirements import Requirement
from support.hosts import DEFAULT, FAMILIES, PYTORCH, STABLE
from support.wheels import LINES, File, ordinary, temptations, therock

RELEASES = ("3.0", "2.0", "1.0")
NAMES = ("app", "middle", "base")


def random_limit(rng):
    place, name = rng.choice([(0, "torch"), (0, "torch"), (1, "torchvision")])
    version = rng.choice(list(LINES.values()))[place]
    return f"{name}{rng.choice(['>=', '<', '<=', '==', '!=', '~='])}{version}"


def random_packages(rng):
    """{name: {release: requirements}}; each package may require those after it."""
    packages = {name: {} for name in NAMES}
    for (place, name), release in itertools.product(enumerate(NAMES), RELEASES):
        requires = [random_limit(rng) for _ in range(rng.randint(0, 2))] + ["torch"] * (name == "app")
        for later in NAMES[place + 1 :]:
            requires += [later + rng.choice(["", ">=2", ">=3", "<3"])] * (rng.random() < 0.7)
        packages[name][release] = requires
    return packages


def holds(packages, chosen, name):
    """Whether `chosen`, a version for each name or None, satisfies `name` at any depth."""
    for each in map(Requirement, packages[name][chosen[name]]):
        if not chosen[each.name] or not each.specifier.contains(chosen[each.name]):
            return False
        if each.name in packages and not holds(packages, chosen, each.name):
            return False
    return True


def solutions(packages, sets):
    """Every {name: version} that satisfies the application: its newest release first, and then the newest set."""
    for release, (torch, vision), *others in itertools.product(RELEASES, sets, *[RELEASES] * (len(NAMES) - 1)):
        chosen = dict(zip(NAMES, (release, *others), strict=True)) | {"torch": torch, "torchvision": vision}
        if holds(packages, chosen, "app"):
            yield chosen


def publish_random_sets(rng, hosts):
    """Returns the (torch, torchvision or None) of the whole ones, the newest first."""
    files, missing, whole = ordinary(), [], []
    for number, line in enumerate(sorted(rng.sample(list(LINES), 5), key=list(LINES).index)):
        rocm, fault = f"10.{number + 5}.0", rng.choice([None, None, None, "rocm_sdk_core", "torchvision"])
        files += therock(rocm, [line], pythons=(sys.version_info.minor,))
        missing += [f"{fault}-*{rocm}*"] * bool(fault)
        torch, vision = (f"{each}+rocm{rocm}" for each in LINES[line][:2])
        whole += [(torch, None if fault else vision)] * (fault != "rocm_sdk_core")
    for index in (FAMILIES, PYTORCH):
        hosts.publish(index, [])
    hosts.publish(STABLE, files, without=missing)
    return whole[::-1]


CASES = [("uv", seed) for seed in range(5)] + [slow("uv", seed) for seed in range(5, 100)]


@pytest.mark.parametrize(("installer", "seed"), CASES + [slow("pip", seed) for seed in range(12)])
def test_the_choice_is_that_of_a_brute_force_search(shell, hosts, bare_venv, request, installer, seed):
    rng = random.Random(seed)
    packages, sets = random_packages(rng), publish_random_sets(rng, hosts)
    files = [File(name, release, requires=requires) for name in NAMES for release, requires in packages[name].items()]
    hosts.publish(DEFAULT, temptations() + files)
    if installer == "pip":
        request.getfixturevalue("venv")
    possible = list(solutions(packages, sets))
    done = shell.ask("install --dry-run app --gpu gfx1201 --python 'an env'", status=0 if possible else 4)
    if not possible:
        return
    taken = dict(re.findall(rf"^  ({'|'.join(NAMES)}) (.*)$", done.json["actions"][0], re.M))
    with_these = [each for each in possible if taken.items() <= each.items()]
    assert with_these and taken["app"] == possible[0]["app"] and done.versions["torch"] == with_these[0]["torch"]
    # Which dependency comes first is the installer's choice, but none may be older for nothing.
    for each in possible:
        assert each in with_these or any(each[name] < version for name, version in taken.items()), (each, taken)
    # A release that its own dependencies rule out, whatever the set, needs no warning of ours.
    unlimited = {
        name: {release: [each for each in needs if "torch" not in each] for release, needs in releases.items()}
        for name, releases in packages.items()
    }
    warned = any(each["message"].startswith("app ") for each in done.json["findings"])
    assert warned or next(solutions(unlimited, sets))["app"] == taken["app"]
