"""python picture.py PROGRAM-FOLDER OUT.svg: types the README's commands into tmux, and draws its screen."""

import html
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from subprocess import PIPE
from venv import EnvBuilder

from support.applications import offer
from support.hosts import DEFAULT, Hosts
from support.machines import RX_9070, sysroot
from support.wheels import File

COMMANDS = ["rocm-torch-select install sketch", "uv pip install -q sketch-plugin"]
COLUMNS, CELL, LINE, MARGIN = 80, 8.4, 19, 16
COLOURS = {"31": "#ff7b72", "32": "#7ee787", "33": "#e3b341", "36": "#79c0ff"}
PLAIN = "#e6edf3"


def screen(program_folder, folder):
    hosts = Hosts()
    hosts.publish_usual()
    offer(hosts, File("sketch-plugin", "1.0", requires=["torch", "xformers"]))
    EnvBuilder(symlinks=True).create(folder / ".venv")
    variables = {
        "PATH": os.pathsep.join([str(folder / ".venv/bin"), program_folder, os.environ["PATH"]]),
        "VIRTUAL_ENV": str(folder / ".venv"),
        "HOME": str(folder),
        "LANG": "C.UTF-8",
        "ROCM_TORCH_SELECT_SYSROOT": str(sysroot(folder / "root", RX_9070)),
        "ROCM_TORCH_SELECT_MIRROR": hosts.origin,
        "UV_DEFAULT_INDEX": hosts.url(DEFAULT),
        "https_proxy": hosts.origin,
    }
    tmux = ["tmux", "-f", os.devnull, "-S", str(folder / "socket")]
    typed = " && echo && ".join(rf"printf '\033[1;36m$\033[0m \033[1m%s\033[0m\n' '{c}' && {c}" for c in COMMANDS)
    script = f"{typed} && touch succeeded; tmux wait-for -S finished; read -r _"

    def run(*words):
        return subprocess.run([*tmux, *words], cwd=folder, env=variables, check=True, timeout=120, stdout=PIPE).stdout

    run("new-session", "-d", "-x", str(COLUMNS), "-y", "100", "sh", "-c", script)
    try:
        run("wait-for", "finished")
        text = run("capture-pane", "-p", "-e").decode().rstrip()
    finally:
        run("kill-server")
    if not (folder / "succeeded").exists():
        sys.exit(text)
    return text


def draw(text):
    rows, colour, weight = [], PLAIN, "normal"
    for number, line in enumerate(text.splitlines()):
        spans = ""
        for codes, words in re.findall(r"(?:\x1b\[([\d;]*)m)?([^\x1b]*)", line):
            for code in codes.split(";"):
                colour = PLAIN if code in ("0", "39") else COLOURS.get(code, colour)
                weight = {"0": "normal", "1": "bold"}.get(code, weight)
            if words:
                spans += f'<tspan fill="{colour}" font-weight="{weight}">{html.escape(words)}</tspan>'
        rows.append(f'<text x="{MARGIN}" y="{MARGIN + LINE * number + 14}" xml:space="preserve">{spans}</text>\n')
    size = f'width="{COLUMNS * CELL + 2 * MARGIN:.0f}" height="{len(rows) * LINE + 2 * MARGIN}"'
    font = 'font-family="Menlo, Consolas, DejaVu Sans Mono, monospace" font-size="14"'
    background = f'<rect {size} rx="8" fill="#161b22"/>'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {size} {font}>\n{background}\n{"".join(rows)}</svg>\n'


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="", dir="/tmp") as scratch:
        Path(sys.argv[2]).write_text(draw(screen(sys.argv[1], Path(scratch))))
