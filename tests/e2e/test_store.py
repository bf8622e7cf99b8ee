"""The store of wheels that all environments share."""

import os
import random
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from conftest import make_bare_venv
from support.hosts import STABLE
from support.wheels import File, ordinary, therock

CORE = "rocm_sdk_core-10.2.0-py3-none-linux_x86_64.whl"
BULK = "_rocm_sdk_core/bulk"


class Store:
    """Installs a set whose core wheel is large enough that selection reads only a part of it."""

    def __init__(self, shell, hosts):
        self.shell, self.hosts, self.folder = shell, hosts, shell.folder / "cache_home/rocm-torch-select/wheels"
        self.publish(STABLE, seed=0)

    def publish(self, index, seed, size=300_000):
        files = therock("10.2.0", pythons=(11, 12, 13, 14))
        core: File = next(each for each in files if each.filename == CORE)
        self.bulk = core.holds[BULK] = random.Random(seed).randbytes(size).hex()
        return self.hosts.publish(index, files + ordinary())

    def install(self, name, words="", **settings):
        """Returns the text of the large file as it was installed, or None."""
        venv = make_bare_venv(self.shell.folder / name, self.shell)
        self.shell.run(f"install --gpu gfx1201 --packages torch --python {name} {words}", **settings)
        return (venv.site / BULK).read_text() if (venv.site / BULK).exists() else None

    def downloads(self):
        return len([path for path, _, sent, _ in self.hosts.log if path.endswith(CORE) and sent > 200_000])

    def kept(self):
        return list(self.folder.glob(f"*/{CORE}"))

    def add_entry(self, name, size, days_unused):
        path = self.shell.file(self.folder / name / "old-1-py3-none-any.whl", "")
        os.truncate(path, size)
        os.utime(path, (time.time() - days_unused * 86400,) * 2)
        return path


@pytest.fixture
def store(shell, hosts):
    return Store(shell, hosts)


def test_a_second_environment_fetches_nothing_until_clean(store, shell):
    assert store.install("first") == store.install("second") == store.bulk and store.downloads() == 1
    shell.run("clean --python first")
    assert not store.kept() and store.install("third") == store.bulk and store.downloads() == 2


def test_a_file_of_the_same_name_from_another_index_is_another_file(store):
    first = store.install("first")
    assert store.install("second", f"--index-url {store.publish('own', seed=1)}") == store.bulk != first


def test_refresh_notices_another_upload_of_the_same_size(store, hosts):
    store.install("first")
    path, size = f"{STABLE}/{CORE}", len(hosts.body(f"{STABLE}/{CORE}"))
    hosts.tricks[path] = lambda handler: (
        handler.headers["Range"] == "bytes=0-0"
        and handler.answer(206, b"P", Content_Range=f"bytes 0-0/{size}", ETag='"another"')
    )
    assert store.install("second") and store.downloads() == 1
    assert store.install("third", "--refresh") and store.downloads() == 2


def test_a_kept_file_that_was_changed_is_fetched_again(store):
    store.install("first")
    store.kept()[0].write_bytes(bytes(store.kept()[0].stat().st_size))
    assert store.install("second") == store.bulk


def test_a_file_that_the_installer_found_damaged_is_not_served_again(store, hosts):
    sound = hosts.body(f"{STABLE}/{CORE}")
    hosts.paths[f"{STABLE}/{CORE}"] = sound[:5000] + bytes(100) + sound[5100:]
    assert store.install("first", status=6) is None
    hosts.paths[f"{STABLE}/{CORE}"] = sound
    assert store.install("second") == store.bulk


def test_nothing_is_kept_under_the_installers_no_cache_option(store):
    assert store.install("first", UV_NO_CACHE=1) == store.bulk and not list(store.shell.folder.glob("**/*.whl"))


def test_without_a_cache_to_write_to_the_install_works_and_leaves_nothing(store, shell):
    shell.file("cache_home/rocm-torch-select", "in the way")
    (shell.folder / "temp").mkdir()
    assert store.install("first", TMPDIR=shell.folder / "temp") == store.bulk
    assert not list(shell.folder.glob("temp/rocm*"))


def test_the_longest_unused_go_once_the_store_is_too_large_or_they_are_too_old(store):
    old = store.add_entry("a", 10, days_unused=31)
    large, recent = store.add_entry("b", 9 << 30, days_unused=2), store.add_entry("c", 10, days_unused=1)
    store.install("first")
    assert (old.exists(), large.exists(), recent.exists()) == (False, False, True)


def test_runs_at_once_share_one_download_which_clean_spares(store, shell, hosts):
    asked, cleaned = threading.Event(), threading.Event()

    def hold_back(handler):
        if "Range" not in handler.headers:
            asked.set()
            cleaned.wait(20)

    hosts.tricks[f"*/{CORE}"] = hold_back
    make_bare_venv(shell.folder / "other", shell)
    with ThreadPoolExecutor() as pool:
        installs = pool.map(store.install, ["first", "second"])
        assert asked.wait(20)
        shell.run("clean --python other")
        cleaned.set()
        assert list(installs) == [store.bulk] * 2 and store.downloads() == 1


@pytest.mark.slow
def test_uv_unpacks_a_large_wheel_while_another_is_still_arriving(store, shell, hosts):
    store.publish(STABLE, seed=2, size=9 << 20)
    unpacked = []

    def hold_back(handler):
        deadline = time.monotonic() + 20
        while "Range" not in handler.headers and not unpacked and time.monotonic() < deadline:
            unpacked.extend(shell.folder.glob(f"cache_home/uv/archive-*/*/{BULK}"))
            time.sleep(0.05)

    hosts.tricks["*/triton-*.whl"] = hold_back
    assert store.install("first", "--timeout 60") == store.bulk and unpacked
    assert len(list(shell.folder.glob(f"cache_home/uv/archive-*/*/{BULK}"))) == 1
    assert not list(store.folder.glob("*/*/"))
