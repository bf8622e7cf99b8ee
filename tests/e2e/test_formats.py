"""Each format, read by the program that it is for."""

import hashlib
import json
import re
import shlex
import sys
import tomllib
from dataclasses import replace
from urllib.parse import unquote

import pytest
from conftest import PROGRAM, Venv, conda_tool, make_bare_venv, slow
from support.conda import python_channel
from support.hosts import DEFAULT, PYTORCH, STABLE
from support.libtorch import publish_libtorch
from support.machines import RAPHAEL, RX_9070, sysroot
from support.sets import PYTORCH_SET, device_set
from support.stack import VLLM, VLLM_10_2, publish_stack, vllm_index
from support.wheels import LINUX, File, ordinary, therock

both = pytest.mark.parametrize("installer", [slow("pip"), "uv"])
PYTHON = "{}.{}".format(*sys.version_info)
AWKWARD = "it's-$HOME-$(id)-a&b;c"


@pytest.fixture
def select(shell, venv):
    return lambda words, *more, **env: shell.run(f"--gpu gfx1201 {words}", *more, "--python", venv.prefix, **env).out


@pytest.fixture
def install(venv):
    def run(installer, *words, **settings):
        if installer == "pip":
            return venv.pip("install", *words, **settings)
        return venv.uv("install", *words, **settings)

    return run


def publish_with_digests(hosts):
    files = therock("10.2.0", pythons=(11, 12, 13)) + ordinary()
    hosts.publish(STABLE, files, digests=True)
    return files


@pytest.mark.slow
def test_the_default_index_does_win_against_a_naive_install(install, venv, hosts):
    """Without this, the other tests here would prove little."""
    install("pip", "--extra-index-url", hosts.url(STABLE), "torch")
    assert venv.installed() == {"torch": "2.99.0 (impostor)"}


@both
def test_requirements_and_constraints(select, install, shell, venv, installer):
    shell.file("rocm.txt", select("--format requirements"))
    shell.file("pins.txt", select("--format constraints"))
    install(installer, "-r", "rocm.txt", "-c", "pins.txt", "painter")
    assert install(installer, "-c", "pins.txt", "demanding", status=None).status
    assert venv.installed() == device_set("gfx1201")


@both
def test_args(select, install, venv, installer):
    # UV_DEFAULT_INDEX would outrank --index-url.
    install(installer, *select("--format args").split(), UV_DEFAULT_INDEX=None)
    assert venv.installed() == device_set("gfx1201")


def test_the_printed_command_for_uv_outranks_its_variable(shell):
    shell.command("uv", "venv", "--python", sys.executable, "bare")
    shell.command("sh", "-c", shell.run("--gpu gfx1201 --python bare").out.split("\n\n")[1])
    assert Venv(shell.folder / "bare", shell).installed() == device_set("gfx1201")


@both
def test_pylock(select, install, shell, venv, hosts, installer):
    files = {each.filename: each for each in publish_with_digests(hosts)}
    lock = tomllib.loads(shell.file("pylock.toml", select("--format pylock")).read_text())
    for package in lock["packages"]:
        file = package.get("sdist") or package["wheels"][0]
        assert file["hashes"] == {"sha256": hashlib.sha256(files[file["name"]].content()).hexdigest()}
    if installer == "pip":  # the venv's own may predate PEP 751
        shell.command(sys.executable, "-m", "pip", "--python", venv.python, "install", "--no-deps", "-r", "pylock.toml")
    else:
        install("uv", "-r", "pylock.toml")
    assert venv.installed() == device_set("gfx1201")


def test_pylock_without_digests_points_to_download(shell):
    done = shell.run("--gpu gfx1201 --python 3.12 --format pylock", status=4)
    assert done.out == "" and "download" in done.err


@both
def test_a_wrong_digest_stops_the_installer(select, install, shell, venv, hosts, installer):
    shell.file("rocm.txt", select("--channel pytorch --format requirements"))
    for path in [path for path in hosts.paths if "/torchaudio-" in path]:
        hosts.paths[path] = hosts.body(path)[:-2] + b"\x01\x00!"  # a zip comment
    assert "hash" in install(installer, "-r", "rocm.txt", status=1).err.lower()
    assert venv.installed() == {}


def test_pytorchs_own_index(select, install, shell, venv):
    install("uv", "-r", shell.file("rocm.txt", select("--channel pytorch --format requirements")))
    assert venv.installed() == PYTORCH_SET


def powershell(shell, script):
    quiet = {"POWERSHELL_TELEMETRY_OPTOUT": 1, "POWERSHELL_UPDATECHECK": "Off"}
    return shell.command(conda_tool("powershell/bin/pwsh"), "-NoProfile", "-File", shell.file("v.ps1", script), **quiet)


def variables_after(shell, reader, script):
    show = shell.file("show.py", "import json, os; print(json.dumps(dict(os.environ)))")
    if reader == "sh":
        done = shell.command("sh", shell.file("v.sh", f"{script}'{sys.executable}' '{show}'\n"))
    else:
        done = powershell(shell, f"{script}& '{sys.executable}' '{show}'\n")
    return json.loads(done.out)


@pytest.mark.parametrize("reader", ["sh", slow("powershell")])
def test_shell_variables_survive_an_awkward_url(shell, hosts, reader):
    url = hosts.publish(f"{AWKWARD}/gfx120X-all", therock("7.13.0", ["2.11"], ("gfx1201",), "gfx120X-all"))
    root = sysroot(shell.folder / "root", RAPHAEL, RX_9070)
    script = shell.run(f"--python 3.12 --format {reader} --index-url", url, "--sysroot", root).out
    found = variables_after(shell, reader, script)
    assert unquote(found["ROCM_TORCH_INDEX_URL"]) == url
    assert "torch==2.11.0+rocm7.13.0" in found["ROCM_TORCH_PACKAGES"].split()
    assert (found["ROCM_TORCH_GFX"], found["ROCM_TORCH_FAMILY"]) == ("gfx1201", "gfx120X-all")
    assert found["ROCR_VISIBLE_DEVICES"] == "1"


def test_cmd_doubles_percent_signs(shell, hosts):
    hosts.publish("a b", therock("10.2.0", platforms=("win_amd64",)))
    out = shell.run("--gpu gfx1201 --python 3.12 --platform windows --format cmd --index-url", hosts.url("a%20b")).out
    assert f'set "ROCM_TORCH_INDEX_URL={hosts.origin}/a%%20b/"\r\n' in out


def test_cmake_expands_nothing(shell, hosts):
    path = publish_libtorch(hosts)
    mirror = f"{AWKWARD}-${{X}}-]==]"
    hosts.paths |= {f"{mirror}/{each}": body for each, body in hosts.paths.items()}
    variables = shell.run("--gpu gfx1100 --gpu gfx1201 --format cmake --mirror", hosts.url(mirror)).out
    show = 'list(LENGTH ROCM_TORCH_GFX n)\nmessage("${ROCM_TORCH_LIBTORCH_URL} ${ROCM_TORCH_VERSION} ${n}")\n'
    url, *rest = shell.command("cmake", "-P", shell.file("v.cmake", variables + show)).err.split()
    assert (unquote(url), rest) == (hosts.url(mirror) + path, ["2.13.0", "2"])


WINDOWS_WORDS = [
    r"C:\Users\a$b\python.exe",
    r"C:\Program Files\$HOME $(id)\100%OS%\python.exe",
    r"\\host\c$\an env\$$\python.exe",
    r"$wheels\%TEMP%",
    r"D:\a & b\${x}",
    "torch[device-gfx1201]==2.15.0+rocm10.2.0",
]


def windows_line(shell):
    questions = "".join(f"windows-word\t{word}\n" for word in WINDOWS_WORDS)
    return " ".join(shell.command(PROGRAM.parent / "tests/oracle", stdin=questions).out.splitlines())


def test_a_windows_line_names_no_variable_of_cmd(shell):
    """cmd takes all between two percent signs for a name, and leaves it alone if no such variable is set."""
    line = windows_line(shell)
    assert all('"' in name for name in line.split("%")[1:-1]) and '\\"' not in line
    assert [word.replace("\0", "\\") for word in shlex.split(line.replace("\\", "\0"))] == WINDOWS_WORDS


@pytest.mark.slow
def test_powershell_expands_nothing_in_a_windows_line(shell):
    script = f"function show {{ ConvertTo-Json $args }}\nshow {windows_line(shell)}\n"
    assert powershell(shell, script).json == WINDOWS_WORDS


@pytest.mark.parametrize("reader", ["sh", slow("powershell")])
@pytest.mark.parametrize("old", [None, "/old"])
def test_a_search_path_goes_in_front_of_the_old_one(shell, reader, old):
    venv = make_bare_venv(shell.folder / "Zoë’s $env", shell)
    record = {"name": "torch", "role": "main", "env": ["LD_LIBRARY_PATH={site}/lib"]}
    shell.file("site/packages.json", json.dumps([record]))
    shell.env["LD_LIBRARY_PATH"] = old
    script = shell.run(f"--gpu gfx1201 --catalog site --format {reader} --python", venv.prefix).out
    assert variables_after(shell, reader, script)["LD_LIBRARY_PATH"] == f"{venv.site}/lib" + (f":{old}" if old else "")


def project(shell, hosts, tool, words):
    """Writes the format into a new project, and gives the outcome of printing it."""
    done = shell.run(f"--gpu gfx1201 --python {PYTHON} --format {tool} {words}")
    head = f'[project]\nname = "app"\nversion = "1"\nrequires-python = "=={PYTHON}.*"\n'
    own = {
        "uv": "",
        "pdm": "\n[tool.pdm]\ndistribution = false\n",
        "poetry": f'\n[tool.poetry]\npackage-mode = false\n[[tool.poetry.source]]\nname = "d"\nurl = "{hosts.url(DEFAULT)}"\n',
    }
    shell.file("pyproject.toml", done.out.replace("[project]\n", head) + own[tool])
    shell.env |= {"PDM_PYPI_URL": hosts.url(DEFAULT), "PDM_CHECK_UPDATE": "false", "POETRY_KEYRING_ENABLED": "false"}
    return done


def locked(shell, venv, tool):
    shell.command(tool, "lock", VIRTUAL_ENV=venv.prefix, UV_PYTHON=venv.python, PDM_LOG_DIR=shell.folder / "logs")
    packages = tomllib.loads((shell.folder / f"{tool}.lock").read_text())["package"]
    return {each["name"]: each["version"] for each in packages}


@pytest.mark.parametrize("tool", ["uv", slow("poetry")])
def test_a_windows_project_locks_on_linux(shell, hosts, bare_venv, tool):
    project(shell, hosts, tool, "--platform windows")
    found, wanted = locked(shell, bare_venv, tool), device_set("gfx1201")
    del wanted["triton"]
    assert found.items() >= wanted.items() and "triton" not in found


def test_poetry_is_not_given_an_sdist_that_requires_itself(shell, hosts):
    files = therock("10.2.0")
    next(each for each in files if each.name == "rocm").requires.append("rocm==10.2.0")
    hosts.publish(STABLE, files)
    done = shell.run("--gpu gfx1201 --python 3.12 --format poetry", status=4)
    assert done.out == "" and "rocm requires itself" in done.err and "--rocm" in done.err
    shell.run("--gpu gfx1201 --python 3.12 --format pdm")


# AMD's vLLM for this ROCm wants a triton other than the one that its torch pins.
VLLM_SET = {
    "torch": "2.14.0+rocm10.2.0",
    "vllm": VLLM_10_2,
    "amd-aiter": "0.1.24.post1",
    "flash-attn": "2.8.3",
    "bitsandbytes": "0.50.2",
}
PINNED_TRITON, VLLM_TRITON = "3.8.0+rocm10.2.0", "3.8.0+git669b31ac"
WITH_VLLM = "--packages vllm,bitsandbytes"


@pytest.fixture
def vllm(hosts):
    publish_stack(hosts)
    hosts.publish(VLLM, [replace(each, tag=f"py3-none-{LINUX}") for each in vllm_index()])


def versions_in(venv):
    names = (each.name.removesuffix(".dist-info").split("-") for each in venv.site.glob("*.dist-info"))
    return {name.replace("_", "-"): version for name, version in names}


def test_the_printed_lines_install_a_member_against_a_pin(shell, bare_venv, vllm):
    shell.command("sh", "-ec", shell.run(f"--gpu gfx1201 {WITH_VLLM} --python", bare_venv.prefix).out.split("\n\n")[1])
    assert versions_in(bare_venv).items() >= (VLLM_SET | {"triton": VLLM_TRITON}).items()


def test_requirements_give_the_pinned_member_and_say_how_to_replace_it(shell, bare_venv, vllm):
    done = shell.run(f"--gpu gfx1201 {WITH_VLLM} --format requirements --python", bare_venv.prefix)
    bare_venv.uv("install", "-r", shell.file("rocm.txt", done.out))
    assert versions_in(bare_venv).items() >= (VLLM_SET | {"triton": PINNED_TRITON}).items()
    shell.command("sh", "-ec", re.search("afterwards, run: (.*)", done.err)[1])
    assert versions_in(bare_venv)["triton"] == VLLM_TRITON


@pytest.mark.parametrize(
    ("tool", "triton"), [("uv", VLLM_TRITON), slow("pdm", PINNED_TRITON), slow("poetry", PINNED_TRITON)]
)
def test_a_project_locks_members_of_several_indexes(shell, hosts, bare_venv, vllm, tool, triton):
    done = project(shell, hosts, tool, WITH_VLLM)
    wanted = VLLM_SET | {"triton": triton}
    if tool == "pdm":  # it locks the right URL, under a version without the label
        wanted["vllm"] = VLLM_10_2.split("+")[0]
    assert locked(shell, bare_venv, tool).items() >= wanted.items()
    assert ("--no-deps" in done.err) == (triton == PINNED_TRITON)


@pytest.mark.slow
def test_pixi_installs_members_of_several_indexes(shell, hosts, vllm):
    ours = shell.run(f"--gpu gfx1201 --python {PYTHON} {WITH_VLLM} --format pixi").out
    channel, names = python_channel(shell.folder / "channel"), shell.file("names.json", "{}")
    shell.file(
        "pixi.toml",
        f'[workspace]\nchannels = ["{channel}"]\nplatforms = ["linux-64"]\nconda-pypi-map = {{ "{channel}" = "{names}" }}\n'
        f'[pypi-options]\nindex-url = "{hosts.url(DEFAULT)}"\n[dependencies]\npython = "*"\n{ours}',
    )
    folders = {"PIXI_HOME": shell.folder / "pixi", "PIXI_CACHE_DIR": shell.folder / "c"}
    shell.command(conda_tool("pixi/bin/pixi"), "install", **folders)
    assert versions_in(Venv(shell.folder / ".pixi/envs/default", shell)).items() >= VLLM_SET.items()


def test_a_set_without_torch_does_not_speak_of_it(shell, hosts, bare_venv):
    publish_stack(hosts)
    said = shell.run("--gpu gfx1201 --packages jax --python", bare_venv.prefix).out
    shell.command("sh", "-ec", said.split("\n\n")[1])
    found = versions_in(bare_venv)
    assert (found["jax"], found["jax-rocm10-plugin"]) == ("0.11.2", "0.11.2+rocm10.2.0")
    assert "rocm-sdk-device-gfx1201" in found and "torch" not in found
    heading = shell.run("list --gpu gfx1201 --packages jax --python 3.12").out.split("\n\n")[1].splitlines()[0]
    assert {"jax-rocm10-plugin", "jax", "jaxlib"} < set(heading.split()) and "torch" not in heading


def test_a_set_for_another_backend_has_no_family(shell, hosts):
    hosts.publish(f"{PYTORCH}/cpu", [File("torch", "2.15.0+cpu")])
    words = "--backend cpu --packages torch --python 3.12 --sysroot", sysroot(shell.folder / "root")
    assert shell.ask(*words).plan["backend"] == "cpu"
    done = shell.run(*words, "--format=family", status=4)
    assert done.out == "" and "[format-unavailable]" in done.err
