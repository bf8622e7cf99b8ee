"""An application in front of pip and uv, against the installer alone; and the commands after it is installed."""

from support.hosts import DEFAULT, FAMILIES, PYTORCH, STABLE
from support.wheels import LINES, File, ordinary, therock, upstream

from .harness import ENTRIES, MINOR

CUDA_LIBRARIES = [f"nvidia-library-{number}" for number in range(15)]


def default_index():
    """60 packages in four levels, like a fine-tuning application's, with a cap on torch one step down."""
    files = ordinary() + [File(name, "13.0") for name in CUDA_LIBRARIES]
    for torch, vision, _, _ in LINES.values():
        files += [File("torch", torch, requires=["filelock", *CUDA_LIBRARIES])]
        files += [File("torchvision", vision, requires=[f"torch=={torch}", "numpy"])]
    for level in range(4):
        for number in range(15):
            below = [f"part-{level + 1}-{(number + step) % 15}" for step in range(3)] * (level < 3)
            files.append(File(f"part-{level}-{number}", "1.0", requires=below))
    top = [f"part-0-{number}" for number in range(15)]
    return [
        *files,
        File("tuner", "2.0", requires=["core", "torchvision", *top]),
        File("core", "2.0", requires=["torch<2.15"]),
    ]


def publish_application(bench, heavy=False):
    """Returns the program with its options. The installer alone takes the default index's torch, which is tiny."""
    hosts, pythons = bench.hosts, (MINOR,)
    stable = therock("10.2.0", ["2.14", "2.15"], pythons=pythons) + therock("10.1.0", ["2.13"], pythons=pythons)
    for each in stable:
        each.filler = ENTRIES.get(each.name, 0) * heavy
    hosts.publish(STABLE, stable + ordinary())
    hosts.publish(f"{FAMILIES}/gfx120X-all", therock("7.13.0", ["2.10", "2.11"], family="gfx120X-all", pythons=pythons))
    for rocm, line in (("6.4", "2.9"), ("7.2", "2.12")):
        hosts.publish(f"{PYTORCH}/rocm{rocm}", upstream(rocm, line, ("gfx1201",), pythons))
    hosts.publish_listing(PYTORCH)
    bench.env["UV_DEFAULT_INDEX"] = bench.env["PIP_INDEX_URL"] = hosts.publish(DEFAULT, default_index())
    hosts.latency = 0.03
    return [bench.program, "--gpu", "gfx1201", "--mirror", hosts.origin, "--strict"]


def measure_choosing(bench):
    ours = [*publish_application(bench, heavy=True), "select", "tuner", "--installer", "uv"]
    hosts, uv = bench.hosts, ["uv", "pip", "compile", "-q", "app.in"]
    bench.environment("env")
    (bench.folder / "app.in").write_text("tuner\n")
    bench.compare("choosing for an application / `uv pip compile`", *bench.medians([ours, uv], 5, cold=True), 2)
    hosts.log.clear()
    bench.seconds(ours, cold=True)
    large = [sent for path, _, sent, _ in hosts.log if "/torch-" in path and path.startswith(STABLE)]
    torch = max(len(body) for path, body in hosts.paths.items() if "/torch-" in path and isinstance(body, bytes))
    bench.row("share of the torch wheel that choosing reads", sum(large) / torch, 0.2, "")


def measure_in_front(bench):
    ours = publish_application(bench)

    def in_new_environment(*words):
        return lambda: bench.environment("env", with_pip=True) and [*words, "install", "tuner"]

    for installer, target in ((["pip"], 1.5), (["uv", "pip"], 2.5)):
        times = bench.medians([in_new_environment(*ours, *installer), in_new_environment(*installer)], 2, cold=True)
        bench.compare(f"an application in front of {installer[0]} / {installer[0]} alone", *times, target)
    bench.environment("env", with_pip=True)
    plain = ["pip", "install", "--force-reinstall", "part-3-0"]
    bench.compare("a command without torch in front of pip / pip alone", *bench.medians([ours + plain, plain], 5), 1.25)
    bench.seconds([*ours, "install", "tuner", "--installer", "uv"])
    bench.hosts.log.clear()
    bench.seconds([*ours, "install", "tuner", "--installer", "uv"])
    bench.row("requests of `install APP` with nothing to do", len(bench.hosts.log), 0, "")


def measure_guard(bench):
    ours, pythons = publish_application(bench), []
    for name, options in (("guarded", []), ("bare", ["--no-guard"])):
        pythons.append(bench.environment(name, with_pip=True))
        bench.seconds([*ours, "install", "--installer", "uv", *options])
    bench.compare(
        "starting Python, guarded / bare", *bench.medians([[each, "-c", "pass"] for each in pythons], 100), 1.1
    )
    installs = [[each, "-m", "pip", "install", "--force-reinstall", "part-3-0"] for each in pythons]
    bench.compare("an ordinary `pip install`, guarded / bare", *bench.medians(installs, 5), 1.15)


def measure_uv_run(bench):
    """The project is not ours: its lock holds the default index's torch. Plain uv runs a copy with that torch."""
    ours, commands = publish_application(bench), []
    for name, before in (("ours", ours), ("plain", [])):
        (bench.folder / name).mkdir()
        (bench.folder / name / "pyproject.toml").write_text(
            f'[project]\nname = "app"\nversion = "1"\nrequires-python = "==3.{MINOR}.*"\ndependencies = ["tuner"]\n'
        )
        bench.seconds(["uv", "lock", "--project", name])
        commands.append([*before, "uv", "run", "--project", name, "python", "-c", "pass"])
        bench.seconds(commands[-1])
    bench.hosts.log.clear()
    with_us, plain = bench.medians(commands, 20)
    detail = f"{with_us * 1000:.1f} ms, {plain * 1000:.1f} ms"
    bench.row("ms added to `uv run` with nothing to do", (with_us - plain) * 1000, 50, detail)
    bench.row("its requests", len(bench.hosts.log), 0, "")
