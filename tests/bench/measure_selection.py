"""Selecting from a large nightly index, against uv and pip."""

import sys

from .harness import ROOTS, nights


def measure_selection(bench):
    bench.publish(200, heavy=True)
    bench.hosts.latency = 0.03
    ours, uv = bench.medians([bench.ours, bench.uv], 7, cold=True)
    bench.compare("cold selection / `uv pip compile`", ours, uv, 0.33)
    pip = bench.seconds([sys.executable, "-m", "pip", "install", "--dry-run", "--ignore-installed", *ROOTS], cold=True)
    bench.compare("cold selection / `pip install --dry-run`", ours, pip, 0.33)
    bench.row("peak memory, cold, in MiB", bench.peak(bench.ours), 24, "")
    bench.seconds(bench.uv)
    bench.compare(
        "from the cache / `uv pip compile --offline`",
        *bench.medians([[*bench.ours, "--offline"], [*bench.uv, "--offline"]], 40),
        0.2,
    )
    bench.hosts.latency = 0


def measure_broken_nights(bench):
    bench.publish(200, without=[f"rocm_sdk_libraries-{night}-*" for night in nights(30)])
    bench.hosts.log.clear()
    bench.seconds(bench.ours, cold=True)
    bench.row("requests to get past 30 broken nights", len(bench.hosts.log), 80, "")


def measure_list_and_refusal(bench):
    bench.hosts.publish_usual()
    bench.hosts.latency = 0.03
    ours = [bench.program, "--gpu", "gfx1201", "--mirror", bench.hosts.origin]
    select = [*ours, "--python", "3.12"]
    commands = [select, [*ours, "list"], [*select, "--torch", "2.19"]]
    selection, listing, refusal = bench.medians(commands, 5, cold=True, statuses=[0, 0, 4])
    bench.compare("`list` / a selection, both cold", listing, selection, 5)
    bench.compare("a refusal / a selection, both cold", refusal, selection, 5)
