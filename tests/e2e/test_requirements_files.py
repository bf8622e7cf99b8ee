"""Requirements files, read as pip reads them, and those that were written for CUDA."""

import hashlib

import pytest
from support.applications import everything, offer
from support.hosts import PYTORCH
from support.wheels import File

ASKED = "--gpu gfx1201 --python 3.12 -r r.txt"


@pytest.mark.parametrize(
    "text",
    [
        "torch==${SERIES}\n",
        "-r ${INCLUDE}\n",
        "--pre -r sub.txt\n",
        "--prefer-binary --requirem=sub.txt\n",
        "-rsub.txt\n",
        '-c "a folder/limits.txt"\n',
        "-c a folder/limits.txt\n",
        f"torch==2.14.0\\\n    --hash=sha256:{'0' * 64}\n",
        "tor\\\nch==2.14.0\n",
        "# torch<2 \\\ntorch<2.15\n",
        "torch<2.15 ; python_version >= '3.12'\ntorch<2.12 ; python_version < '3.12'\n",
    ],
)
def test_a_limit_is_found(shell, text):
    shell.file("sub.txt", "torch==2.14.0\n")
    shell.file("a folder/limits.txt", "torch==2.14.0+cu128\n")
    shell.file("r.txt", text)
    assert shell.ask(ASKED, SERIES="2.14.0", INCLUDE="sub.txt").versions["torch"] == "2.14.0+rocm10.1.0"


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("torch==${UNSET}\n", "r.txt, line 1: a variable in this line is not set"),
        ("\n--pre torch<2\n", "r.txt, line 2: this line mixes options"),
        ("-r\n", "needs a value"),
        ("-r r.txt\n", "past the limit"),
    ],
)
def test_a_limit_is_never_lost_in_silence(shell, text, said):
    shell.file("r.txt", text)
    assert said in shell.run(ASKED, status=2).err


@pytest.mark.parametrize("option", ["-r", "-c"])
def test_a_limit_in_a_file_at_a_url_is_never_lost(shell, hosts, option):
    hosts.paths["files/more.txt"] = b"torch<2.15\n"
    shell.file("r.txt", f"torch\n{option} {hosts.origin}/files/more.txt\n")
    assert shell.ask(ASKED).versions["torch"] == "2.14.0+rocm10.1.0"
    assert "could limit torch unseen" in shell.run(ASKED, status=2, PATH="").err


def test_each_repeated_option_holds(shell):
    done = shell.ask("--gpu gfx1201 --python 3.12 --torch '<2.15' --torch '>=2.9' -refresh")
    assert done.versions["torch"] == "2.14.0+rocm10.1.0"


def test_a_file_at_a_url_is_left_to_the_installer(shell, hosts, bare_venv):
    offer(hosts)
    hosts.paths["files/more.txt"] = b"sketch\n"
    shell.ask("install --gpu gfx1201 --python 'an env' -r", f"{hosts.origin}/files/more.txt")
    assert (everything(bare_venv)["sketch"], bare_venv.installed()["torch"]) == ("2.0", "2.14.0+rocm10.1.0")


def test_pytorchs_indexes_are_dropped_and_others_stay(shell, hosts, bare_venv):
    cuda = hosts.publish(f"{PYTORCH}/cu128", [File("torch", "2.14.0+cu128"), File("numpy", "1.0")])
    other = hosts.publish("makers/whl/cu128", [File("special", "1.0")])
    shell.file("r.txt", f"--extra-index-url {other}\n--index-url {cuda}\ntorch==2.14.0+cu128\nspecial\n")
    shell.ask("install --gpu gfx1201 --python 'an env' -r r.txt")
    have = everything(bare_venv)
    assert [have[name] for name in ("torch", "numpy", "special")] == ["2.14.0+rocm10.1.0", "2.4.0", "1.0"]


@pytest.mark.parametrize(("digest_of", "status"), [("locked", 0), ("another", 6)])
def test_hashes_are_checked(shell, hosts, bare_venv, digest_of, status):
    offer(hosts, File("locked", "1.0", requires=["torch<2.15"]))
    digest = hashlib.sha256(File(digest_of, "1.0", requires=["torch<2.15"]).content()).hexdigest()
    shell.file("r.txt", f"locked==1.0 --hash=sha256:{digest}\nnvidia-cublas==13.0 --hash=sha256:{'0' * 64}\n")
    shell.ask("install --gpu gfx1201 --python 'an env' -r r.txt", status=status)
    assert ("locked" in everything(bare_venv)) == (not status) and "nvidia-cublas" not in everything(bare_venv)
    assert status or bare_venv.installed()["torch"] == "2.14.0+rocm10.1.0"


def test_a_requirements_file_as_an_argument_is_pointed_out(shell):
    shell.file("r.txt", "torch\n")
    assert "put -r before it" in shell.run("select r.txt --gpu gfx1201 --python 3.12", status=2).err
