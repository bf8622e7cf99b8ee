"""Ten times the input must cost at most ten times the time and memory."""

import os
from concurrent.futures import ThreadPoolExecutor


def measure_growth(bench):
    def links(count):
        bench.publish(count)
        return bench.ours

    def paste(count):
        rows = "".join(
            f"Collecting package{n}>=1.0 (from other)\n  Downloading package{n}-1.0-py3-none-any.whl (9 kB)\nstep {n} on the 7900 XTX is fine\n"
            for n in range(count * 40)
        )
        (bench.folder / "paste.txt").write_text(rows + "torch==2.13.0+rocm7.2\n")
        return [bench.program, "doctor", "--offline", "paste.txt"]

    def gpu_lines(count):
        bench.publish(1)
        lines = "".join(f"nvidia-cuda-part{n}-cu12==1.0\n" for n in range(count * 9))
        (bench.folder / "lines.txt").write_text("torch\n" + lines)
        return [*bench.ours, "-r", "lines.txt"]

    for what, prepare in (("links", links), ("paste", paste), ("GPU lines", gpu_lines)):
        small, large = (
            (bench.medians([command], 7, cold=True)[0], bench.peak(command)) for command in map(prepare, (100, 1000))
        )
        bench.compare(f"ten times the {what}: time", large[0], small[0], 10)
        bench.row(f"ten times the {what}: memory", large[1] / small[1], 10, f"{large[1]:.1f} MiB, {small[1]:.1f} MiB")


def measure_awkward_pastes(bench):
    """Text that makes a reader look along the line, or back at what it has kept.

    Instructions are counted, since the worst of 20 timings measures the machine's noise more than the reader.
    """
    units = ["Linux", "HIP_PATH=/opt/rocm", "torch 2.9.1+rocm6.4", "gfx1100 RX 7800 XT", "1.0+", "(a)", "[1;"]
    units += ["> 10:00:00", "a friend", "kernel 6.8 to"]
    texts = [unit + gap for unit in units for gap in " \n"]

    def count(number, size):
        name, text = f"{number}-{size}.txt", texts[number]
        (bench.folder / name).write_text("gfx1100\n" + text * (size // len(text)))
        return bench.instructions([bench.program, "doctor", "--offline", name])

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        pairs = list(pool.map(lambda number: (count(number, 30_000), count(number, 300_000)), range(len(texts))))
    small, large = max(pairs, key=lambda pair: pair[1] / pair[0])
    detail = f"{large / 1e6:.0f} million, {small / 1e6:.0f} million"
    bench.row("ten times an awkward paste: instructions, at worst", large / small, 10, detail)
