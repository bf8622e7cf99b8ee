"""Keeps this environment's GPU packages in place. Written by rocm-torch-select, whose `install --no-guard` removes it.

A `pip install` whose requirements the installed packages meet goes on with those packages hidden. Any other is handed
to rocm-torch-select, which completes the set or refuses. It names no package: facts.json does.
"""

from __future__ import annotations

import json
import os
import subprocess
import sys
from contextlib import suppress
from typing import Any, Callable, NoReturn

from . import hook

FOLDER = os.path.dirname(__file__)
RUN = "ROCM_TORCH_SELECT_RUN"  # under `run`: the program's path, and then its options
PACKAGE = "_rocm_torch_select"
WARNED = "ROCM_TORCH_SELECT_WARNED"
BUILD_TRACKERS = ("PIP_BUILD_TRACKER", "PIP_REQ_TRACKER")  # pip sets one while it works
ELSEWHERE = ("target_dir", "prefix_path", "root_path", "python_version", "platforms")


class NeedsProgram(BaseException):
    """The installed packages do not meet the command."""


def needs_program(_: object) -> NoReturn:
    raise NeedsProgram


def read_facts() -> dict[str, Any]:
    """Empty if nothing is guarded, as in a venv that only borrows these packages."""
    path = os.path.join(FOLDER, "facts.json")
    if not os.path.exists(path):
        return {}
    with open(path, encoding="utf-8") as file:
        facts: dict[str, Any] = json.load(file)
    is_users = os.path.isabs(facts["state"]) and sys.prefix == sys.base_prefix
    facts["state"] = os.path.join(sys.prefix, facts["state"])
    return facts if is_users or os.path.normcase(FOLDER).startswith(os.path.normcase(sys.prefix) + os.sep) else {}


def program_of(facts: dict[str, Any]) -> str:
    if RUN in os.environ:
        return os.environ[RUN].split("\t")[0]
    return os.path.join(facts["state"], "rocm-torch-select" + (".exe" if os.name == "nt" else ""))


def stop_with_parent() -> Callable[[], object] | None:
    """A launcher that stops this pip must stop the install too. On Linux, the child then gets SIGTERM, and restores."""
    with suppress(ImportError, OSError, AttributeError, TypeError):
        import ctypes

        prctl, set_parent_death_signal, sigterm = ctypes.CDLL(None).prctl, 1, 15
        return lambda: prctl(set_parent_death_signal, sigterm)
    return None


def hand_over(facts: dict[str, Any], words: list[str], **variables: str) -> int:
    variables = {**os.environ, **variables, "ROCM_TORCH_SELECT_HOOK": "1"}
    for name in BUILD_TRACKERS:
        variables.pop(name, None)
    if sys.flags.no_user_site:
        variables["PYTHONNOUSERSITE"] = "1"
    if sys.flags.ignore_environment:
        variables.pop("PYTHONPATH", None)
    sys.stdout.flush()
    try:
        child = subprocess.Popen([program_of(facts), *words], env=variables, preexec_fn=stop_with_parent())
    except OSError:
        print(
            "error: this command needs other GPU packages than the guarded ones [application-conflict]", file=sys.stderr
        )
        print("hint: `rocm-torch-select pip install` moves the set", file=sys.stderr)
        return 1
    while True:
        try:
            return child.wait()
        except KeyboardInterrupt:  # it has had the signal too, and is putting things back
            continue


def is_installed(package: dict[str, str]) -> bool:
    return os.path.isdir(os.path.join(os.path.dirname(FOLDER), package["folder"]))


def check(facts: dict[str, Any], requirement: Any) -> None:
    package = facts["installed"].get(hook.normalise(requirement.name))
    is_met = package and is_installed(package) and hook.allows(requirement.specifier, package["version"])
    if not is_met or requirement.url or requirement.extras:
        raise NeedsProgram


def resolve(facts: dict[str, Any], hider: hook.Hider, resolver: Any, roots: list[Any], more: Any) -> Any:
    hidden = hider.hidden_roots(roots)
    for each in hidden:
        if not each.constraint or hook.normalise(each.name) in facts["installed"]:
            check(facts, each.req)
    resolved = hider.resolve(resolver, roots, more, [])
    try:
        for _, _, needs in hider.chosen(resolver, roots):
            for each in needs:
                check(facts, each)
    except (AttributeError, KeyError, TypeError):
        raise NeedsProgram from None
    for name in sorted({hook.normalise(each.name) for each in hidden if not each.constraint}):
        if not facts["is_quiet"]:
            print(f"Kept by rocm-torch-select: {name} {facts['installed'][name]['version']}", file=sys.stderr)
    return resolved


def run_install(facts: dict[str, Any], words: list[str], options: Any, run: Callable[[], int]) -> int:
    if any(getattr(options, each, None) for each in ELSEWHERE) or any(map(os.environ.get, BUILD_TRACKERS)):
        return run()
    # A pipe can be read only once, and a stopped install must be taken back first.
    has_pipe = any(os.path.exists(each) and not os.path.isfile(each) for each in options.requirements)
    if RUN not in os.environ and not has_pipe and not os.path.isdir(os.path.join(facts["state"], "pending")):
        try:
            hider = hook.Hider()
            hider.hide(facts["hidden"])
            if os.path.exists(program_of(facts)):  # it knows whether a build needs the set
                hook.wrap_builds(needs_program, needs_program)
        except (ImportError, AttributeError):
            pass
        else:
            facts = {**facts, "is_quiet": options.quiet}
            options.deprecated_features_enabled = set(options.deprecated_features_enabled) - {"legacy-resolver"}
            try:
                with hider.in_force(lambda resolver, roots, more: resolve(facts, hider, resolver, roots, more)):
                    return run()
            except NeedsProgram:
                pass
    return hand_over(facts, ["--python", sys.executable, "pip", "install", *words])


def run_uv(facts: dict[str, Any]) -> None:
    """As `python -m uv` does, takes the uv and the environment of this Python."""
    import sysconfig

    path = sysconfig.get_path("scripts") + os.pathsep + os.environ.get("PATH", "")
    active = {"VIRTUAL_ENV": sys.prefix} if sys.prefix != sys.base_prefix and "VIRTUAL_ENV" not in os.environ else {}
    raise SystemExit(
        hand_over(facts, ["uv", *sys.argv[1:]], PATH=path, UV_INTERNAL__PARENT_INTERPRETER=sys.executable, **active)
    )


def set_variables(facts: dict[str, Any]) -> None:
    """The GPUs, and so the mask, may have changed since the install. A child process has the variables already."""
    if os.environ.get("ROCM_TORCH_SELECT_VARIABLES") == sys.prefix or not os.path.exists(program_of(facts)):
        return
    words = [program_of(facts), "--python", sys.executable, "--dry-run", "--format", "json", "run", "--", "python"]
    no_window = getattr(subprocess, "CREATE_NO_WINDOW", 0)
    answer = subprocess.run(words, stdin=subprocess.DEVNULL, capture_output=True, timeout=60, creationflags=no_window)
    for name, value in (json.loads(answer.stdout)["plan"] or {"env": {}})["env"].items():
        if name.endswith("PATH") and os.environ.get(name):
            os.environ[name] = value + os.pathsep + os.environ[name]
        os.environ.setdefault(name, value)
        if name == "PYTHONPATH":
            sys.path.extend(value.split(os.pathsep))
    os.environ["ROCM_TORCH_SELECT_VARIABLES"] = sys.prefix


def prepare_import(facts: dict[str, Any]) -> None:
    root = facts["installed"].get(facts["root"])
    if not root or is_installed(root):
        set_variables(facts)
        return
    stem = root["folder"].split("-")[0] + "-"
    for folder in os.listdir(os.path.dirname(FOLDER)):
        if folder.startswith(stem) and folder.endswith(".dist-info"):
            found = folder[len(stem) : -len(".dist-info")]
            print(
                f"warning: {facts['root']} {root['version']} was replaced by {found}, past the guard", file=sys.stderr
            )
            print(f'hint: rocm-torch-select install --python "{sys.executable}" puts it back', file=sys.stderr)


def hook_new_environment(event: str, details: tuple[Any, ...]) -> None:
    """Under `run`. A launcher may set a PYTHONPATH of its own, so a venv that it makes gets a copy of this package."""
    if event != "open" or details[1] != "w" or os.path.basename(str(details[0])) != "pyvenv.cfg":
        return
    import glob
    import shutil

    prefix = glob.escape(os.path.dirname(str(details[0])))
    for site in glob.glob(os.path.join(prefix, "Lib" if os.name == "nt" else "lib/*", "site-packages")):
        with suppress(OSError):
            package = shutil.copytree(FOLDER, os.path.join(site, PACKAGE))
            with open(package + ".pth", "w", encoding="utf-8") as file:
                file.write(f"import {PACKAGE}; {PACKAGE}.start()\n")


def warn_of_other_vendor(root: str) -> None:
    """Under `run`, a launcher may still get past us, as with a uv that it calls by its path."""
    paths = (os.path.join(folder, root, "version.py") for folder in sys.path)
    path = next(filter(os.path.exists, paths), None)
    if not path or "\tbackend=" in os.environ[RUN] or os.environ.get(WARNED) == path:
        return
    os.environ[WARNED] = path
    with open(path, "rb") as file:
        if any(line.startswith(b"hip") and line.rstrip().endswith(b"= None") for line in file):
            print(f"warning: this {root} is no ROCm build, and will not use the GPU [non-rocm-torch]", file=sys.stderr)
            print(f'hint: rocm-torch-select install --python "{sys.executable}" replaces it', file=sys.stderr)


def imported(name: str) -> None:
    """Called by the watcher, just before `name` is imported."""
    facts = read_facts()
    if name.startswith("pip."):
        if (facts or RUN in os.environ) and "ROCM_TORCH_SELECT_SESSION" not in os.environ:
            hook.wrap_install(lambda words, options, run: run_install(facts, words, options, run))
    elif name.startswith("uv."):
        if (facts or RUN in os.environ) and sys.argv[0] == "-m" and os.path.exists(program_of(facts)):
            run_uv(facts)
    elif name in ("venv", "virtualenv"):
        if RUN in os.environ and hasattr(sys, "addaudithook"):
            sys.addaudithook(hook_new_environment)
    elif facts:
        prepare_import(facts)
    elif RUN in os.environ:
        warn_of_other_vendor(name)
