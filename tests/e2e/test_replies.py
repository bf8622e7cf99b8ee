"""A reply does no harm: its commands reach the right environment and last, and it repeats no secret."""

import shlex

import pytest
from conftest import make_bare_venv
from support.pastes import PASTES
from support.sets import device_set

CARD = "GPU: RX 9070 XT\n"
CPU_TORCH = "pytorch version: 2.9.0+cpu\n"


def reply(shell, text):
    return shell.ask("doctor - --offline", stdin=text, status=None).json


def frame(path):
    return f'  File "{path}", line 3, in <module>\n'


@pytest.mark.parametrize(
    ("log", "python"),
    [
        ("** Python executable: E:\\ui\\python_embeded\\python.exe\n", r"E:\ui\python_embeded\python.exe"),
        ("E:\\ui>.\\python_embeded\\python.exe -s main.py\n", r".\python_embeded\python.exe"),
        ('venv "C:\\my ui\\venv\\Scripts\\Python.exe"\n', r'cmd /c call "C:\my ui\venv\Scripts\Python.exe"'),
        (frame(r"C:\mc\envs\myvenv2\Lib\site-packages\torch\a.py"), r"C:\mc\envs\myvenv2\python.exe"),
        (frame(r"C:\ui\.venv\Lib\site-packages\torch\a.py"), r"C:\ui\.venv\Scripts\python.exe"),
        (frame("/srv/my ui/env/lib/python3.12/site-packages/torch/a.py"), '"/srv/my ui/env/bin/python"'),
        (frame("/home/ann/.local/lib/python3.12/site-packages/torch/a.py"), None),
        (frame("/home/<user>/env/lib/python3.12/site-packages/torch/a.py"), None),
        ("Python executable: /srv/$(date)/bin/python\n", None),
        ("Python executable: \\\\files\\share\\python.exe\n", None),
        ("Python executable: /usr/bin/true\n", None),
    ],
)
def test_commands_name_the_python_of_the_log(shell, log, python):
    answer = reply(shell, CARD + log + CPU_TORCH)
    assert answer["repair"][0].startswith(f"{python} -m pip install " if python else "pip install ")
    assert answer["ask"] == f"{python or 'python'} -m pip list"


def test_a_hint_names_it_too(shell):
    log = "Python executable: /srv/ui/bin/python\nWARNING: xFormers can't load C++/CUDA extensions.\n"
    assert "`/srv/ui/bin/python -m pip uninstall xformers`" in reply(shell, CARD + log)["findings"][0]["hint"]


def test_in_a_uv_project_the_set_goes_into_the_project(shell):
    answer = reply(shell, f"{CARD}$ uv run main.py\n{CPU_TORCH}torchvision version: 0.24.0+cpu\n")
    assert answer["repair"] == ["rocm-torch-select uv add torch torchvision"] and answer["ask"] == "uv pip list"


@pytest.mark.parametrize(
    ("log", "advice"),
    [
        (frame("/srv/ui/modules/launch_utils.py") + CPU_TORCH, "run -- ./webui.sh"),
        (f"C:\\ui>webui-user.bat\n{CPU_TORCH}", "run -- webui-user.bat"),
        (f"[ComfyUI-Manager] Starting dependency installation\n{CPU_TORCH}", "guard"),
        ("Successfully uninstalled torch-2.9.1+rocm6.4\nSuccessfully installed torch-2.10.0\n", "guard"),
    ],
)
def test_where_torch_was_replaced_the_repair_lasts(shell, log, advice):
    answer = reply(shell, CARD + log)
    assert answer["repair"][-1] == "rocm-torch-select install"
    assert advice in next(each["hint"] for each in answer["findings"] if each["code"] == "torch-replaced")


def test_a_torch_that_was_built_from_source_is_kept(shell):
    answer = reply(shell, PASTES["built-in-an-image-and-fails"].text)
    assert not answer["repair"] and "keep it" in answer["findings"][0]["hint"]


SECRETS = [
    "HF_TOKEN={} python a.py",
    "WHATEVER={} python a.py",
    "db_password='two {}' python a.py",
    "python a.py --api-key {}",
    "python a.py --gradio-auth=ann:{}",
    "python a.py hf_{}AbCdEfGhIj",
    'curl -H "Authorization: Bearer {}" localhost',
    "curl -u ann:{} localhost",
    "docker login -u ann -p {}",
    "pip install x -i https://ann:{}@wheels.invalid/simple",
    """python a.py '{{"accessToken": "{}"}}'""",
]


@pytest.mark.parametrize("output", ["text", "markdown", "json"])
def test_a_reply_repeats_no_secret(shell, output):
    for each in SECRETS:
        secret = each.format("sw0rdfish")
        for line in (f"$ HSA_OVERRIDE_GFX_VERSION=10.3.0 {secret}", f"OSError: {secret} is refused"):
            out = shell.run(f"doctor - --offline --format {output}", stdin=f"{CARD}{line}\n", status=None).out
            assert "line 2: " in out and "sw0rdfish" not in out, out


def test_what_is_no_secret_stays(shell):
    line = (
        "OSError: HIP_VISIBLE_DEVICES=0 max_tokens=5 tokenizers==0.21 tiktoken==0.9 KeyError: 'key' hf_hub_download_all"
    )
    assert reply(shell, f"{CARD}{line}\n")["findings"][0]["evidence"] == [f"line 2: {line}"]


BROKEN, SOUND = "torch==2.9.1+cu128\n", "torch==2.11.0+rocm7.2\n"


@pytest.mark.parametrize(
    ("one", "other", "name"),
    [
        ("(art) a@b:~$ pip freeze", "(voice) a@b:~$ pip freeze", "art"),
        ("$ /srv/art/bin/pip freeze", "$ /srv/voice/bin/python -m pip freeze", "/srv/art"),
        ("a@b:~$ pip freeze", "(voice) a@b:~$ pip freeze", "the Python on PATH"),
        ("# packages in environment at /c/art:", "# packages in environment at /c/voice:", "/c/art"),
    ],
)
def test_two_environments_are_judged_apart(shell, one, other, name):
    for text in (f"{one}\n{BROKEN}{other}\n{SOUND}", f"{other}\n{SOUND}{one}\n{BROKEN}"):
        answer = reply(shell, CARD + text)
        errors = [each["message"] for each in answer["findings"] if each["severity"] == "error"]
        assert len(errors) == 1 and errors[0].startswith(f"in {name}: torch 2.9.1+cu128 is not") and answer["repair"]
        assert f"The repair is for {name};" in shell.run("doctor - --offline", stdin=CARD + text, status=1).out


def test_one_environment_before_and_after_its_repair(shell):
    text = f"(art) a@b:~$ pip freeze\n{BROKEN}(art) a@b:~$ art/bin/pip freeze\n{SOUND}"
    assert not reply(shell, CARD + text)["repair"]


@pytest.mark.parametrize(
    ("text", "question"),
    [
        ("GPU: Radeon 8060S\n$ uname -r\n6.14.0-37-generic\n", "uname"),
        (f"{CARD}$ pip list | grep torch\ntorch  2.9.1+cpu\n", "list"),
        ("$ sudo dmesg | grep kfd\n$ rocminfo\nUnable to open /dev/kfd read-write: Cannot allocate memory\n", "dmesg"),
        ("Python executable: /srv/ui/bin/python\nModuleNotFoundError: No module named 'torch'\n", "-c"),
    ],
)
def test_nothing_is_asked_for_that_the_text_shows(shell, text, question):
    assert question not in shlex.split(reply(shell, text)["ask"])


def test_a_uv_projects_own_environment_is_repaired_through_the_project(shell):
    env = make_bare_venv(shell.folder / "project/.venv", shell)
    env.preinstall({"torch": device_set("gfx1201")["torch"]})
    words = ("doctor --gpu gfx1201 --python", env.python)
    assert "uv add" not in shell.ask(*words, status=1).json["repair"][0]
    shell.file("project/uv.lock", "")
    assert shell.ask(*words, status=1).json["repair"] == ["rocm-torch-select uv add torch"]
