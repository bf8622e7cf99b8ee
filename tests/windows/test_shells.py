"""What the .exe prints, as cmd and PowerShell read it."""

import json
import sys

from wine import PYTHON, TOOLS, dos

ASKED = "--gpu gfx1201 --python 3.12"
PWSH = (TOOLS / "powershell/bin/pwsh", "-NoProfile", "-NonInteractive", "-File")
QUIET = {"POWERSHELL_TELEMETRY_OPTOUT": 1, "POWERSHELL_UPDATECHECK": "Off", "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": 1}
ECHO = "import json, sys\nprint(json.dumps(sys.argv[1:]))\n"


def install_line(shell, *more):
    (line,) = (line for line in shell.run(*more).out.splitlines() if "pip install" in line)
    return line


def test_the_install_line_gives_pip_the_same_arguments_in_both(shell):
    line, wanted = install_line(shell, ASKED), ["install", *shell.run(f"{ASKED} --format args").out.split()]
    assert "torch[device-gfx1201]==2.15.0+rocm10.2.0" in wanted
    echo = shell.file("pip.py", ECHO)
    shell.file("pip.bat", f'@"{dos(PYTHON)}" pip.py %*\r\n')
    shell.file("line.bat", f"@{line}\r\n")
    assert shell.command("wine", "cmd", "/c", "line.bat").json == wanted
    shell.file("bin/pip", f"#!{sys.executable}\n{echo.read_text()}").chmod(0o755)
    path = f"{shell.folder / 'bin'}:{shell.env['PATH']}"
    assert shell.command(*PWSH, shell.file("line.ps1", line), PATH=path, **QUIET).json == wanted


def test_the_cmd_and_powershell_formats_set_the_same_variables(shell, hosts):
    hosts.paths |= {f"a b&c/{path}": body for path, body in hosts.paths.items()}
    mirror = f"{hosts.origin}/a%20b&c"
    names = ("ROCM_TORCH_INDEX_URL", "ROCM_TORCH_PACKAGES", "ROCM_TORCH_GFX", "ROCM_TORCH_FAMILY")
    show = shell.file("show.py", f"import json, os\nprint(json.dumps([os.environ[name] for name in {names}]))\n")

    shell.file("set.bat", shell.run(f"{ASKED} --format cmd --mirror", mirror).out)
    shell.file("use.bat", f'@echo off\r\ncall set.bat\r\n"{dos(PYTHON)}" show.py\r\n')
    by_cmd = json.loads(shell.command("wine", "cmd", "/c", "use.bat").out)
    assert by_cmd[0] == shell.ask(ASKED, "--mirror", mirror).plan["index_url"]
    assert "torch[device-gfx1201]==" in by_cmd[1] and by_cmd[2:] == ["gfx1201", "gfx120X-all"]

    script = shell.run(f"{ASKED} --format powershell --mirror", mirror).out + f"& '{sys.executable}' '{show}'\n"
    assert shell.command(*PWSH, shell.file("use.ps1", script), **QUIET).json == by_cmd


def test_the_install_line_calls_a_python_whose_path_has_spaces(shell):
    folder = shell.folder / "Program Files"
    folder.symlink_to(PYTHON.parent)
    line = install_line(shell, "--gpu gfx1201 --python", dos(folder))
    assert f'"{dos(folder)}\\python.exe"' in line and not line.startswith('"'), (
        "PowerShell takes a quoted word for text"
    )
    shell.file("pip.py", ECHO)
    shell.file("line.bat", f"@{line}\r\n")
    wanted = ["install", *shell.run(f"{ASKED} --format args").out.split()]
    assert shell.command("wine", "cmd", "/c", "line.bat").json == wanted
