"""A command that needs no GPU package gives the plain installer's output, exit status and files."""

import hashlib
import re
import shlex
import shutil

import pytest
from conftest import PROGRAM, make_bare_venv, slow
from support.applications import offer
from support.environments import files_of
from support.hosts import DEFAULT
from support.wheels import File

TINY = [File("tiny", version, holds={"tiny.py": f"v = {version!r}"}) for version in ("1.0", "2.0", "3.0rc1")]
TOOL = File("tool", "1.0", requires=["tiny>=2", "numpy; extra == 'fast'"])
COMPANY = File("tiny", "1.5", holds={"tiny.py": "v = 'the company has its own'"})

# Each runs where tiny 1.0 is installed, with "tool" as its input.
COMMANDS = [
    "install tool[fast]",
    "install -qU tiny",
    "install -r /dev/stdin",
    "install --require-hashes -r unhashed.txt",
    "install --upgrade --index-url {company} tiny",
    "install absent",
    "install tiny",
    "install --pre --upgrade tiny",
    "install --no-deps tool",
    "install --force-reinstall tiny==1.0",
    "install tool -c limits.txt",
    "install -r 'a folder/outer.txt'",
    "install --require-hashes -r hashed.txt",
    "install -r missing.txt",
    "install --target away tool",
    "install --no-index --find-links wheels tool",
    "install wheels/tiny-2.0-py3-none-any.whl",
    "install 'tiny @ {default}tiny-2.0-py3-none-any.whl'",
    "install --dry-run tool",
    "install --no-such-option tool",
    "install",
    "install --help",
    "freeze",
    "show tiny",
]
QUICK = {"uv": 6, "pip": 1}
CASES = [
    (installer, words) if place < QUICK[installer] else slow(installer, words)
    for installer in QUICK
    for place, words in enumerate(COMMANDS)
]


def outcome(shell, pip_files, prefix, installer, words):
    """Runs in a new folder, always at the same path and with an empty cache."""
    folder = shell.folder / "work"
    shutil.rmtree(folder, ignore_errors=True)
    venv = make_bare_venv(folder / "env", shell)
    venv.unpack(TINY[0])
    if installer == "pip":
        venv.add_pip(pip_files)
    files = {
        "limits.txt": "tiny<2\n",
        "a folder/outer.txt": "# both\r\n-r inner.txt\r\nnumpy ; python_version < '3'\r\n",
        "a folder/inner.txt": "tool\n",
        "hashed.txt": f"tiny==2.0 \\\n  --hash=sha256:{hashlib.sha256(TINY[1].content()).hexdigest()}\n",
        "unhashed.txt": f"tool==1.0 --hash=sha256:{hashlib.sha256(TOOL.content()).hexdigest()}\n",
    } | {f"wheels/{each.filename}": each.content() for each in (TOOL, *TINY)}
    for name, content in files.items():
        shell.file(folder / name, content)
    program = [venv.python, "-m", "pip"] if installer == "pip" else ["uv", "pip"]
    done = shell.command(
        *prefix,
        *program,
        *shlex.split(words),
        status=None,
        stdin="tool\n",
        cwd=folder,
        VIRTUAL_ENV=venv.prefix,
        XDG_CACHE_HOME=folder / "cache",
    )
    # uv notes the times of a local wheel.
    written = {name: text for name, text in files_of(venv).items() if not re.search("uv_cache.json|RECORD", name)}
    others = sorted(each.name for each in [*folder.iterdir(), *venv.prefix.iterdir(), *folder.glob("away/*")])
    return {
        "status": done.status,
        "out": comparable(done.out),
        "err": comparable(done.err),
        "files": written,
        "others": [each for each in others if each not in ("cache", ".lock")],
    }


def comparable(text):
    """Less times and temporary names. After a failed survey the set stays hidden, which shows in uv's usage line."""
    text = re.sub(
        r"-r (/dev/stdin|file://\S*/rocm-torch-select-\S+) \(line \d\)", "-r PIPE", text
    )  # pip names our copy
    return re.sub(r" in [\d.]+m?s\b|/tmp/\S*pip-\S+|--(excludes|overrides|build-constraints) <\w+> ", "", text)


@pytest.mark.parametrize(("installer", "words"), CASES)
def test_it_equals_the_plain_installers(shell, hosts, pip_files, installer, words):
    offer(hosts, TOOL, *TINY)
    words = words.format(company=hosts.publish("company/simple", [COMPANY]), default=hosts.url(DEFAULT))
    ours = outcome(shell, pip_files, [PROGRAM, "--gpu", "gfx1201"], installer, words)
    assert ours == outcome(shell, pip_files, [], installer, words)
