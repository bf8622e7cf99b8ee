"""The command line itself: help, mistakes, streams, colour, variables and completions."""

import os
import pty
import re
import shlex
import signal
import subprocess
import threading

import pytest
from conftest import conda_tool
from support.hosts import FAMILIES, STABLE
from support.machines import GEFORCE, sysroot
from support.wheels import ordinary, therock

ASKED = "--gpu gfx1201 --python 3.12"
COMMANDS = "install pip uv run undo clean select download list detect doctor inspect report explain".split()


def options_of(shell, commands=COMMANDS):
    pages = "".join(shell.run(f"help {command}").out for command in commands)
    return set(re.findall(r"^  (?:-\w, )?(--[a-z-]+)", pages, re.M))


def run_into(shell, words, stdout, stderr=subprocess.PIPE, **env):
    argv = [*shell.program, *shlex.split(words)]
    return subprocess.run(argv, stdout=stdout, stderr=stderr, env=shell.env | env, cwd=shell.folder, timeout=60)


def on_terminal(shell, words, **env):
    ours, theirs = pty.openpty()
    with open(ours, "rb", buffering=0) as screen, open(theirs, "wb", buffering=0) as terminal:
        run_into(shell, words, terminal, terminal, **{"TERM": "xterm"} | env)
        terminal.write(b"\0")
        shown = b""
        while not shown.endswith(b"\0"):
            shown += screen.read(4096)
    return shown.decode()


def test_help_fits_a_screen_and_names_every_command(shell):
    done = shell.run("--help")
    assert len(done.out.splitlines()) <= 40 and max(map(len, done.out.splitlines())) < 80 and not done.err
    assert all(f"\n  {command} " in done.out for command in COMMANDS)
    assert set(re.findall(r"--[a-z-]+", done.out)) - {"--version"} <= options_of(shell)
    assert shell.run("-h").out == shell.run("help").out == done.out
    assert re.fullmatch(r"rocm-torch-select \d+\.\d+\.\d+\n", shell.run("--version").out)


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_has_a_page_whose_examples_use_real_options(shell, command):
    page = shell.run(f"help {command}").out
    examples = re.findall(r"^  rocm-torch-select (.*)", page, re.M)
    assert page.startswith("Usage: ") and max(map(len, page.splitlines())) < 80 and "Other options" not in page
    assert examples and set(re.findall(r"--[a-z][a-z-]+", " ".join(examples))) <= options_of(
        shell, [command, "install"]
    )


def test_a_commands_help_has_its_own_options(shell):
    assert "--no-guard" in options_of(shell, ["install"]) - options_of(shell, ["detect"])
    assert shell.run("help detect").out == shell.run("detect --help").out
    assert shell.run("run --help").out == shell.run("help run").out
    assert shell.run("help uvx").out == shell.run("help uv").out


def test_findings_fit_the_terminal_and_a_command_stays_whole(shell):
    words = "--gpu gfx1201 --python 3.8"
    shown = on_terminal(shell, words, NO_COLOR="1").rstrip("\0")
    piped = shell.run(words, status=4).err
    assert max(map(len, piped.splitlines())) > 80 > max(map(len, shown.splitlines()))
    assert shown.split() == piped.split() and re.search(r"`uv venv --python [\d.]+`", shown)


@pytest.mark.slow
def test_progress_gives_the_speed_and_the_time_left(shell, hosts):
    files = therock("10.2.0", pythons=(12,))
    next(each for each in files if each.name == "torch").filler = 3000
    hosts.publish(STABLE, files + ordinary())
    hosts.rate = 1_500_000
    found = re.findall(
        r"\r(\[[# ]+\] \d/\d MB, ([\d.]+) MB/s, \d s left: torch)", on_terminal(shell, f"download d {ASKED}")
    )
    assert found and all(0.3 < float(speed) < 2.5 for _, speed in found)


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("--chanel nightly", "--channel"),
        ("instal", "did you mean install?"),
        ("docter", "did you mean doctor?"),
        ("frobnicate", "--help lists them"),
        (f"{ASKED} --channel nightli", "nightly"),
        (f"{ASKED} --format jsn", "json"),
        (f"{ASKED} --torch '>>2'", "--torch"),
        (f"{ASKED} --timeout soon", "--timeout"),
        ("--gpu", "--gpu needs a value"),
        ("--gpu --offline", "--gpu needs a value"),
        ("--gpu RX 9070 XT", "needs quotes"),
        ("install --gpu RX 9070 XT", "needs quotes"),
        ("--fix pip install x", "it is for: doctor"),
        (f"select {ASKED} 'two words'", "not a requirement"),
        (f"{ASKED} --dry-run", "it is for: install"),
        (f"{ASKED} -- --no-deps", "takes nothing after --"),
        ("--helper /bin/true", "no option --helper"),
        ("install -c limits.txt", "no option -c"),
        ("run", "needs a command"),
        ("run --gpu gfx1201 -- true", "our options go before"),
        ("python3 main.py", "-m pip"),
        ("generate fish", "man, bash, zsh or powershell"),
        ("generate", "man, bash, zsh or powershell"),
    ],
)
def test_a_mistake_is_named_and_stdout_stays_empty(shell, hosts, words, said):
    done = shell.run(words, status=2)
    assert done.err.startswith("error: ") and said in done.err and not done.out and not hosts.log


def test_a_password_in_a_stray_argument_is_not_echoed(shell, hosts):
    assert "hunter2" not in shell.run(ASKED, hosts.origin.replace("//", "//me:hunter2@"), status=2).err


@pytest.mark.parametrize(
    ("words", "status"),
    [
        ("--chanel x", 2),
        ("'--a\"b\\c'", 2),
        ("--python 3.12 --sysroot root", 3),
        ("--gpu gfx1201 --python 3.8", 4),
        (f"{ASKED} --offline --strict", 5),
    ],
)
def test_on_failure_only_json_is_printed(shell, words, status):
    sysroot(shell.folder / "root", GEFORCE)
    answer = shell.run(f"{words} --format=json", status=status)
    assert answer.json["schema"] == 1 and answer.plan is None and answer.codes("error")
    for other in ("text", "args", "sh"):
        assert shell.run(f"{words} --format {other}", status=status).out == ""


def test_colour_is_for_terminals_that_want_it(shell):
    words, colour = f"{ASKED} --offline", re.compile(r"\x1b\[[\d;]*m")
    piped = shell.run(words, TERM="xterm")
    assert "warning:" in piped.err and "\x1b" not in piped.out + piped.err
    shown = on_terminal(shell, words)
    assert "\x1b[1;33mwarning:" in shown and "\x1b[1mGPU" in shown
    assert not colour.search(on_terminal(shell, words, NO_COLOR="1"))
    assert "\x1b" not in on_terminal(shell, words, TERM="dumb")


def test_variables_stand_for_options_and_flags_win(shell, hosts):
    env = {"ROCM_TORCH_SELECT_GPU": "gfx1100", "ROCM_TORCH_SELECT_CHANNEL": "pytorch"}
    answer = shell.ask("--python 3.12", **env)
    assert (answer.selected, answer.plan["channel"]) == (["gfx1100"], "pytorch")
    answer = shell.ask(f"{ASKED} --channel stable", **env)
    assert (answer.selected, answer.plan["channel"]) == (["gfx1201"], "stable")
    index = hosts.url(f"{FAMILIES}/gfx120X-all")
    assert shell.ask(ASKED, ROCM_TORCH_SELECT_INDEX_URL=index).plan["index_url"] == index
    assert "ROCM_TORCH_SELECT_TIMEOUT" in shell.run(ASKED, status=2, ROCM_TORCH_SELECT_TIMEOUT="soon").err


def test_the_offline_variable_can_be_on_or_off(shell, hosts):
    assert not shell.ask(ASKED, ROCM_TORCH_SELECT_OFFLINE=1).plan["verified"] and not hosts.log
    assert shell.ask(ASKED, ROCM_TORCH_SELECT_OFFLINE=0).plan["index_url"] == hosts.url(STABLE)


@pytest.mark.parametrize("words", [ASKED, "--help", "explain"])
def test_output_that_is_lost_is_a_failure(shell, words):
    with open("/dev/full", "wb") as full:
        done = run_into(shell, words, full)
    assert done.returncode == 6 and b"No space left" in done.stderr
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as closed:
        done = run_into(shell, words, closed)
    assert done.returncode == 6 and done.stderr == b""


def test_the_man_page_has_every_command_and_option(shell):
    page = shell.run("generate man").out.replace("\\-", "-")
    assert page.startswith(".TH ") and all(f"\\fB{command}\\fR" in page for command in COMMANDS)
    assert all(f"{option}\\fR" in page for option in options_of(shell))


def test_bash_completes(shell):
    shell.file("completion", shell.run("generate bash").out)

    def complete(previous, word):
        script = 'source ./completion; _rocm_torch_select x "$1" "$2"; echo "${COMPREPLY[@]}"'
        return shell.command("bash", "-c", script, "bash", word, previous).out.split()

    assert complete("x", "do") == ["download", "doctor"] and complete("--platform", "") == ["linux", "windows"]
    assert set(complete("x", "--")) >= options_of(shell)


def test_zsh_completes(shell):
    shell.file("functions/_rocm-torch-select", shell.run("generate zsh").out)
    # Completion needs the line editor, so a second zsh is typed into.
    script = r"""
        zmodload zsh/zpty
        zpty inner zsh -f -i
        zpty -w inner 'fpath=($PWD/functions $fpath); autoload compinit; compinit -u -D'
        zpty -w inner 'rocm-torch-select() { print -r -- "$@" >typed; exit }'
        zpty -w inner $'rocm-torch-select doc\t--platf\twi\t'
        zpty -r inner >/dev/null
    """
    shell.command("timeout", 60, "zsh", "-f", "-c", script, status=None, TERM="xterm")
    assert (shell.folder / "typed").read_text() == "doctor --platform=windows\n"


@pytest.mark.slow
def test_powershell_completes(shell):
    lines = ("rocm-torch-select do", "rocm-torch-select --platform ", "rocm-torch-select detect --sysr")
    script = shell.run("generate powershell").out
    for line in lines:
        script += f"(TabExpansion2 '{line}' {len(line)}).CompletionMatches.CompletionText -join ' '\n"
    quiet = {
        "POWERSHELL_TELEMETRY_OPTOUT": 1,
        "POWERSHELL_UPDATECHECK": "Off",
        "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": 1,
    }
    done = shell.command(
        conda_tool("powershell/bin/pwsh"), "-NoProfile", "-File", shell.file("try.ps1", script), **quiet
    )
    assert done.out.splitlines() == ["download doctor", "linux windows", "--sysroot"]


def test_quiet_leaves_warnings_and_the_answer(shell, hosts, bare_venv):
    hosts.publish(STABLE, therock("10.2.0", ["2.14", "2.15"], pythons=(12,)), without=["torchvision-0.29.2*"])
    usual, quiet = shell.run(ASKED), shell.run(f"-q {ASKED}")
    assert "note:" in usual.err and (quiet.out, quiet.err) == (usual.out, "")
    assert "warning:" in shell.run(f"-q {ASKED} --channel pytorch --offline").err
    hosts.publish_usual()
    installed = shell.run("install -q --gpu gfx1201 --python", bare_venv.python)
    assert "torch" in bare_venv.installed() and installed.out + installed.err == ""


@pytest.mark.parametrize("number", [signal.SIGHUP, signal.SIGTERM])
def test_a_closed_terminal_or_a_request_to_end_cancels(shell, hosts, number):
    asked, ended = threading.Event(), threading.Event()
    hosts.tricks["*"] = lambda _: asked.set() or ended.wait(20)
    with subprocess.Popen([*shell.program, *ASKED.split()], env=shell.env, stderr=subprocess.PIPE) as child:
        assert asked.wait(20)
        child.send_signal(number)
        child.send_signal(number)
        assert child.wait(20) == 130 and b"[cancelled]" in child.stderr.read()
    ended.set()
