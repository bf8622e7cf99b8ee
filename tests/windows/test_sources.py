"""Where the .exe reads from: a manifest, a folder, and through the system's proxy."""

import json
import struct

import pytest
from support.hosts import STABLE
from support.wheels import WINDOWS, ordinary, therock
from wine import STRIX_HALO, dos, plug, set_registry

CONNECTIONS = r"HKEY_CURRENT_USER\Software\Microsoft\Windows\CurrentVersion\Internet Settings\Connections"
ASKED = "--gpu gfx1201 --python 3.12 --strict"


def test_an_artifact_manifest_selects_gfx1151_wheels(shell, hosts):
    rocm = "7.12.0a20260203"
    files = therock(rocm, ["2.10"], ("gfx1151",), "gfx1151", (12,), (WINDOWS,))
    trio = [each for each in files if each.name.startswith("torch")]
    manifest = {
        "artifacts": [{"relative_path": each.filename, "size_bytes": 1000} for each in trio],
        "pytorch_rocm_arch": "gfx1151",
        "rocm_sdk_version": rocm,
    }
    # As PowerShell 5.1 writes a redirected file.
    path = dos(shell.file("mes données/构建.json", json.dumps(manifest).encode("utf-16")))
    plug(shell, STRIX_HALO)
    offline = shell.ask("--python 3.12 --offline --manifest", path)
    assert offline.selected == ["gfx1151"] and not offline.plan["verified"] and not hosts.log
    assert offline.versions.items() >= {each.name: each.version for each in trio}.items()

    hosts.publish(offline.plan["index_url"].removeprefix(hosts.origin).strip("/"), files + ordinary())
    confirmed = shell.ask("--python 3.12 --manifest", path)
    assert confirmed.plan["verified"] and confirmed.versions["rocm-sdk-libraries-gfx1151"] == rocm


def test_a_local_folder_is_an_index(shell, hosts):
    hosts.save(shell.folder / "clé USB")
    for folder in (dos(shell.folder / "clé USB" / STABLE), "clé USB\\" + STABLE.replace("/", "\\")):
        answer = shell.ask(ASKED, "--index-url", folder)
        assert answer.versions["torch"] == "2.15.0+rocm10.2.0"
        assert answer.plan["index_url"].startswith("file:///Z:/") and "cl%C3%A9%20USB" in answer.plan["index_url"]
    assert not hosts.log


def test_the_cache_answers_offline(shell, hosts):
    online = shell.ask(ASKED)
    hosts.log.clear()
    assert shell.ask(ASKED, "--offline").plan == online.plan and not hosts.log


@pytest.fixture
def proxied(shell, hosts):
    """The addresses that were asked of the system's proxy, which is `hosts` too."""
    asked = []

    def relay(request):
        asked.append(request.where)
        request.where = request.where.split("/", 3)[3]

    hosts.tricks["http://*"] = relay
    # Version, count of changes, "direct or by proxy", the proxies, and no exemptions or script.
    proxy = f"http=127.0.0.1:{hosts.server_port}".encode()
    settings = struct.pack("<4I", 0x46, 1, 3, len(proxy)) + proxy + bytes(40)
    set_registry(shell, {CONNECTIONS: {"DefaultConnectionSettings": settings}})
    yield asked
    set_registry(shell, {f"-{CONNECTIONS}": {}})


def test_the_systems_proxy_is_used(shell, hosts, proxied):
    shell.ask(ASKED)
    assert not proxied, "loopback is exempt"
    # libcurl takes any name below localhost for loopback, without asking DNS.
    shell.ask(ASKED, "--mirror", f"http://mirror.localhost:{hosts.server_port}")
    assert f"http://mirror.localhost:{hosts.server_port}/{STABLE}/torch/" in proxied
