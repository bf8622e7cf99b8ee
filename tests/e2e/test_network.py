"""Servers that misbehave, credentials, and the cache."""

import base64
import os
import signal
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.hosts import NIGHTLY, PYTORCH, STABLE, Hosts
from support.wheels import ordinary, therock, upstream

CARD = "--gpu gfx1201 --python 3.12 --platform linux"
TORCH = f"{STABLE}/torch/"
OUTAGES = {
    "500": lambda h: h.answer(500),
    "403": lambda h: h.answer(403),
    "cut": lambda h: h.answer(200, b"<html><body><a href=", length=999),
    "portal": lambda h: h.answer(200, b"<html><body><a href='/login'>Sign in</a></body></html>"),
    "loop": lambda h: h.answer(302, Location=h.path),
    "stall": lambda h: time.sleep(10) or True,
    "come-back-tomorrow": lambda h: h.answer(429, Retry_After=86400),
}
REASONS = {
    "500": "answered 500, 3 times",
    "403": "answered 403",
    "cut": "cut off",
    "portal": "a sign-in page may be in the way",
    "loop": "redirects without end",
    "stall": "nothing arrived for 1 s",
    "come-back-tomorrow": "asked to wait",
}


def cached(shell):
    return list((shell.folder / "cache_home").glob("*/*"))


@pytest.mark.parametrize("outage", OUTAGES)
def test_an_outage_never_leads_to_an_older_index(shell, hosts, outage):
    hosts.tricks[TORCH] = OUTAGES[outage]
    refused = shell.ask(f"{CARD} --timeout 1 --strict", status=5)
    assert f"{hosts.origin}/{TORCH}: " in refused.err and REASONS[outage] in refused.err
    result = shell.ask(f"{CARD} --timeout 1")
    assert (result.plan["index_url"], result.plan["verified"], result.codes()) == (
        hosts.url(STABLE),
        False,
        ["unverified"],
    )
    assert all(path.startswith(STABLE) for path, *_ in hosts.log)


@pytest.mark.parametrize("failing", ["triton/", "torchaudio-2.11.1*", "rocm-10.2.0*"])
def test_a_failing_member_does_not_lead_to_an_older_build(shell, hosts, failing):
    hosts.tricks[f"{STABLE}/{failing}"] = OUTAGES["500"]
    result = shell.ask(f"{CARD} --strict", status=5)
    assert (result.plan, result.codes()) == (None, ["index-unavailable"])
    assert f"{STABLE}/{failing.rstrip('*')}" in result.err and "answered 500" in result.err


def test_an_old_copy_answers_for_a_failing_index(shell, hosts):
    hosts.publish(NIGHTLY, therock("10.3.0a20261220"))
    first = shell.ask(f"{CARD} --channel nightly").plan
    hosts.tricks["*"] = OUTAGES["500"]
    assert shell.ask(f"{CARD} --channel nightly --refresh").plan == first | {"verified": False}
    assert shell.ask(f"{CARD} --channel nightly --refresh --strict", status=5).codes() == ["index-unavailable"]


def test_a_page_that_the_cache_has_seen_is_not_absent(shell, hosts):
    first = shell.ask(CARD).plan
    hosts.tricks[f"{STABLE}/triton/"] = OUTAGES["403"]
    assert "was there at an earlier run" in shell.run(f"{CARD} --refresh --strict", status=5).err
    assert shell.ask(f"{CARD} --refresh").plan == first | {"verified": False}


@pytest.mark.parametrize("listed", [True, False])
def test_a_missing_page_is_an_outage_if_the_index_lists_it(shell, hosts, listed):
    """The catalog knows neither build, and the older one needs no triton."""
    older = therock("10.3.0a20261219", platforms=("linux_x86_64",))
    for each in older:
        each.requires = [line for line in each.requires if not line.startswith("triton")]
    hosts.publish(NIGHTLY, therock("10.3.0a20261220") + older, without=[] if listed else ["triton-*"])
    hosts.publish_listing(NIGHTLY)
    hosts.tricks[f"{NIGHTLY}/triton/"] = OUTAGES["403"]
    result = shell.ask(f"{CARD} --channel nightly --strict", status=5 if listed else 0)
    if listed:
        assert "triton/: the server answered 403, though its own listing names the page" in result.err
        hosts.tricks.clear()
        result = shell.ask(f"{CARD} --channel nightly --strict")
    assert result.versions["rocm"] == ("10.3.0a20261220" if listed else "10.3.0a20261219")


@pytest.mark.parametrize(("missing", "listing"), [("torch/", f"{PYTORCH}/rocm7.2"), ("*", PYTORCH)])
def test_a_listed_directory_that_is_missing_does_not_lead_to_an_older_one(shell, hosts, missing, listing):
    hosts.publish(f"{PYTORCH}/rocm7.1", upstream("7.1", "2.11", ["gfx1201"]))
    hosts.publish_listing(listing)
    hosts.tricks[f"{PYTORCH}/rocm7.2/{missing}"] = OUTAGES["403"]
    assert "its own listing names" in shell.run(f"{CARD} --channel pytorch --strict", status=5).err
    hosts.tricks.clear()
    assert shell.ask(f"{CARD} --channel pytorch --strict").versions["torch"] == "2.13.0+rocm7.2"


def test_an_ordinary_run_reads_no_listing(shell, hosts):
    shell.run(CARD)
    assert f"{STABLE}/" not in [path for path, *_ in hosts.log]


def test_retry_after_is_honoured(shell, hosts):
    asked = []

    def busy(handler):
        asked.append(time.monotonic())
        return asked[-1] - asked[0] < 0.95 and handler.answer(503, Retry_After=1)

    hosts.tricks[TORCH] = busy
    assert shell.ask(f"{CARD} --strict").plan["verified"] and len(asked) == 2


def publish_long_torch(hosts):
    """torch is too large to be taken whole, and its zip directory is longer than the tail that is read first."""
    files = therock("10.2.0", pythons=(12,))
    next(each for each in files if each.name == "torch").filler = 1500
    hosts.publish(STABLE, files + ordinary())
    return files


def test_a_server_without_ranges_falls_back_on_the_catalog(shell, hosts):
    files = publish_long_torch(hosts)
    hosts.ranges = False
    result = shell.ask(CARD)
    assert (set(result.versions), result.codes()) == ({each.name for each in files}, ["no-ranges"])
    hosts.ranges = True
    assert shell.ask(CARD).codes() == [], "the guess was cached"


def part(handler, first, n, claimed=None):
    body = handler.server.body(handler.where)
    first, claimed = (max(0, len(body) + at) if at < 0 else at for at in (first, first if claimed is None else claimed))
    data = body[first : first + n]
    return handler.answer(206, data, Content_Range=f"bytes {claimed}-{claimed + len(data) - 1}/{len(body)}")


SUFFIX_FAULTS = {
    **{str(status): lambda h, n, status=status: h.answer(status) for status in (403, 404, 405, 416, 500, 501)},
    "ignored": lambda h, n: h.answer(200, h.server.body(h.where)),
    "from-the-start": lambda h, n: part(h, 0, n),
    "from-the-start-and-lying": lambda h, n: part(h, 0, n, claimed=-n),
    "one-more": lambda h, n: part(h, -n - 1, n + 1),
    "unlabelled": lambda h, n: h.answer(206, h.server.body(h.where)[-n:]),
}


@pytest.mark.parametrize("fault", SUFFIX_FAULTS)
def test_a_server_that_cannot_count_from_the_end(shell, hosts, fault):
    publish_long_torch(hosts)
    expected = shell.ask(f"{CARD} --strict", XDG_CACHE_HOME=shell.folder / "another").plan
    hosts.tricks["*.whl"] = lambda h: (
        h.headers["Range"].startswith("bytes=-") and SUFFIX_FAULTS[fault](h, int(h.headers["Range"][7:]))
    )
    result = shell.ask(f"{CARD} --strict")
    assert (result.plan, result.codes()) == (expected, []) and expected["kernels_confirmed"]


def test_a_bare_plus_in_a_link_is_encoded(shell, hosts):
    hosts.paths |= {path: body.replace(b"%2B", b"+") for path, body in hosts.paths.items() if path.endswith("/")}
    hosts.tricks["*"] = lambda h: "+" in h.path and h.answer(403)  # as S3 does, which reads it as a space
    assert "/torch-2.15.0%2Brocm10.2.0-" in shell.ask(f"{CARD} --strict").plan["packages"][0]["url"]


def test_the_cache_is_fresh_then_revalidated_and_heals(shell, hosts):
    first = shell.ask(CARD).plan
    hosts.log.clear()
    assert shell.ask(f"{CARD} --offline --strict").plan == shell.ask(CARD).plan == first and not hosts.log
    shell.run(f"{CARD} --refresh")
    assert {status for path, status, *_ in hosts.log if path.endswith("/")} == {304}
    for path in cached(shell):
        path.write_bytes(path.read_bytes().replace(b"10.2.0", b"10.9.0"))
    assert shell.ask(f"{CARD} --strict").plan == first


def test_parallel_runs_share_the_cache(shell):
    with ThreadPoolExecutor(8) as pool:
        assert len(set(pool.map(lambda _: shell.ask(f"{CARD} --strict --refresh").out, range(16)))) == 1


def test_the_cache_is_bounded(shell):
    for number in range(20):
        os.truncate(old := shell.file(f"cache_home/rocm-torch-select/{number}", ""), 10 << 20)
        os.utime(old, (number, number))
    shell.run(CARD)
    assert sum(path.stat().st_size for path in cached(shell)) <= 128 << 20
    assert shell.ask(f"{CARD} --offline").plan["verified"]


def test_a_home_that_cannot_be_written_is_no_error(shell):
    assert shell.ask(CARD, XDG_CACHE_HOME=shell.file("a-file", "")).codes() == []


def guarded(hosts):
    wanted = "Basic " + base64.b64encode(b"ann:s3/cr@t").decode()
    hosts.tricks["*"] = lambda h: h.headers["Authorization"] != wanted and h.answer(401)


@pytest.mark.slow
def test_a_mirror_that_answers_one_request_at_a_time_is_waited_for(shell, hosts):
    turn, prepared = threading.Lock(), set()

    def prepare(handler):
        with turn:
            time.sleep(0 if handler.where in prepared else 0.3)
            prepared.add(handler.where)

    hosts.tricks["*/"] = prepare
    assert shell.ask(f"{CARD} --strict --timeout 1").plan["verified"]


def test_a_password_shows_only_where_an_installer_reads(shell, hosts):
    guarded(hosts)
    index = hosts.url(STABLE).replace("//", "//ann:s3/cr@t@")
    text, arguments = (shell.run(f"{CARD} --explain --format {form} --index-url {index}") for form in ("text", "args"))
    refused = shell.run(f"{CARD} --strict --refresh --index-url {index.replace('@t', '@x')}", status=5)
    assert "//ann:s3%2Fcr%40t@127" in arguments.out
    assert "s3" not in text.out + text.err + refused.err
    assert not any(b"ann:" in path.read_bytes() for path in cached(shell))


@pytest.mark.parametrize("form", ["json", "uv", "pdm", "poetry", "pixi", "pylock"])
def test_text_that_gets_shared_holds_no_password(shell, hosts, form):
    mirror = hosts.origin.replace("//", "//ann:s3cret@")
    done = shell.run(f"{CARD} --channel pytorch --format {form} --mirror {mirror}")
    assert hosts.origin in done.out and "s3cret" not in done.out + done.err and "netrc" in done.err


def test_a_password_goes_to_its_own_host_only(shell, hosts):
    other = Hosts()
    other.paths = hosts.paths
    guarded(hosts)
    hosts.tricks["*.whl"] = lambda h: h.answer(302, Location=other.origin + h.path)
    shell.run(f"download wheels {CARD} --strict --index-url {hosts.url(STABLE).replace('//', '//ann:s3%2Fcr%40t@')}")
    other.shutdown()
    assert other.log and not any(headers["Authorization"] for *_, headers in other.log)


@pytest.mark.parametrize("mirror", ["ann:hunter2@wheels.invalid/x", "htps://ann:my hunter2@wheels.invalid/x"])
def test_a_mistyped_mirror_does_not_show_its_password(shell, mirror):
    result = shell.ask(CARD, "--mirror", mirror, status=2)
    assert "wheels.invalid/x" in result.err and "hunter2" not in result.out + result.err


def test_netrc(shell, hosts):
    guarded(hosts)
    assert shell.ask(
        f"{CARD} --strict", NETRC=shell.file("netrc", "machine 127.0.0.1 login ann password s3/cr@t\n")
    ).plan["verified"]


def test_a_proxy_is_used(shell, hosts):
    hosts.paths |= {f"http://wheels.invalid/{path}": body for path, body in hosts.paths.items()}
    plan = shell.ask(f"{CARD} --strict --mirror http://wheels.invalid", http_proxy=hosts.origin).plan
    assert plan["index_url"] == f"http://wheels.invalid/{STABLE}/"


def test_ctrl_c_ends_a_wait_cleanly(shell, hosts):
    reached = threading.Event()
    hosts.tricks[TORCH] = lambda h: reached.set() or time.sleep(20) or True
    child = subprocess.Popen(
        [*shell.program, *CARD.split()], env=shell.env, stdout=subprocess.PIPE, stderr=subprocess.PIPE
    )
    assert reached.wait(30)
    child.send_signal(signal.SIGINT)
    assert (child.communicate()[0], child.returncode) == (b"", 130)
    assert not [path for path in cached(shell) if path.suffix == ".tmp"]


def test_a_slow_step_shows_progress_on_a_terminal_only(shell, hosts):
    hosts.tricks[TORCH] = lambda h: time.sleep(1.3)
    assert shell.run(CARD).err == ""
    ours, theirs = os.openpty()
    subprocess.run(
        [*shell.program, *CARD.split(), "--refresh"],
        env=shell.env | {"TERM": "xterm"},
        stdout=subprocess.DEVNULL,
        stderr=theirs,
        check=True,
    )
    os.write(theirs, b".")
    assert b"reading the indexes" in os.read(ours, 4096)


@pytest.mark.parametrize("status", [403, 404])
def test_a_live_index_that_gives_no_file_is_failing(shell, hosts, status):
    hosts.tricks[f"{STABLE}/*.whl"] = lambda request: request.answer(status)
    assert shell.ask(CARD, status=5).codes("error") == ["index-unavailable"]


@pytest.mark.parametrize("gone", ["amd_torch_device_gfx1201-2.15*", "*10.2.0*"])
def test_the_catalog_does_not_offer_what_the_index_has_refuted(shell, hosts, gone):
    hosts.publish(STABLE, therock("10.2.0") + therock("10.1.0", ["2.14"]), without=[gone])
    hosts.tricks[f"{STABLE}/rocm-10.1.0.tar.gz"] = lambda request: request.answer(503)
    result = shell.ask(CARD)
    assert not result.plan["verified"] and result.versions["torch"] == "2.14.0+rocm10.1.0"


def test_the_cache_forgets_a_wheel_that_was_found_gone(shell, hosts):
    shell.ask(CARD)
    hosts.tricks[f"{STABLE}/torch-2.15*"] = lambda request: request.answer(404)
    for words in ("--refresh", "--strict"):
        assert shell.ask(f"{CARD} {words}").versions["torch"] == "2.14.0+rocm10.1.0"
