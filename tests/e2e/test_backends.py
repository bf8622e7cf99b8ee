"""--backend, on made-up machines and with stand-ins for NVIDIA's library and for PyTorch's other directories."""

import json
from dataclasses import replace

import pytest
from conftest import slow
from support import stand_ins
from support.applications import everything, offer
from support.backends import publish_other_backends
from support.environments import with_usual_set
from support.machines import ARC, GEFORCE, INTEL_UHD, RAPHAEL, RX_9070, STRIX_HALO, Gpu, put, sysroot
from support.wheels import File

GTX_1080 = replace(GEFORCE, bus=2, device=0x1B80)
RTX_5090 = replace(GEFORCE, bus=6, device=0x2B85)
GT_640 = replace(GEFORCE, bus=7, device=0x0FC1)
LUNAR_LAKE = replace(INTEL_UHD, device=0x64A0, driver="xe")
RX_580 = Gpu(8, 0x67DF, 80003)


@pytest.fixture
def select(shell, hosts):
    publish_other_backends(hosts)

    def run(*gpus, backend="auto", words="", driver="580.95.05", **settings):
        root = sysroot(shell.folder / f"root{len(list(shell.folder.glob('root*')))}", *gpus, nvidia_driver=driver)
        common = f"--python 3.12 --backend {backend} {words} --sysroot"
        return shell.ask(common, root, **settings)

    return run


@pytest.fixture(scope="module")
def libraries(tmp_path_factory):
    """Folders with an NVML that has only the calls that were measured on a real card, and with one that has more."""
    folder = tmp_path_factory.mktemp("nvml")
    stand_ins.build("nvml", folder / "few/libnvidia-ml.so.1")
    stand_ins.build("nvml", folder / "all/libnvidia-ml.so.1", "-DALL_CALLS")
    stand_ins.build("dxcore", folder / "libdxcore.so")
    return folder


@pytest.fixture
def wsl(shell, libraries):
    """Detects with the host's adapters from libdxcore, and then asks NVML."""

    def run(adapters, nvml, calls="few", **settings):
        stage = {"LD_LIBRARY_PATH": f"{libraries}:{libraries / calls}", "STAND_IN_DXCORE": adapters}
        return shell.ask("detect --backend auto --probe wsl --probe nvml", STAND_IN_NVML=nvml, **stage, **settings)

    return run


def others(answer, *keys):
    return [tuple(gpu[key] for key in keys) for gpu in answer.json["other_gpus"]]


def said(answer, code, severity="warning"):
    found = [each for each in answer.json["findings"] if (each["code"], each["severity"]) == (code, severity)]
    return "\n".join(f"{each['message']}; {each['hint']}" for each in found)


@pytest.mark.parametrize(
    ("gpus", "backend", "torch"),
    [
        ((RX_9070, GEFORCE), "auto", "2.15.0+rocm10.2.0"),
        ((RX_9070, GEFORCE), "cuda,rocm", "2.15.0+cu132"),
        ((replace(RX_9070, kfd=None, driver=None), GEFORCE), "auto", "2.15.0+cu132"),
        ((STRIX_HALO, GEFORCE), "auto", "2.15.0+cu132"),
        ((STRIX_HALO, GTX_1080), "auto", "2.15.0+rocm10.2.0"),
        ((RAPHAEL, GTX_1080), "auto", "2.14.0+cu126"),
        ((STRIX_HALO, GEFORCE), "CPU,ROCm", "2.15.0+rocm10.2.0"),
        ((STRIX_HALO, replace(GEFORCE, driver="vfio-pci")), "auto", "2.15.0+rocm10.2.0"),
        ((RAPHAEL, ARC), "auto", "2.15.0+xpu"),
        ((LUNAR_LAKE, RX_580), "auto", "2.15.0+xpu"),
        ((), "auto", "2.15.0+cpu"),
    ],
)
def test_a_card_beats_an_integrated_gpu_and_between_cards_the_order_decides(select, gpus, backend, torch):
    answer = select(*gpus, backend=backend)
    assert answer.versions["torch"] == torch and "HIP_VISIBLE_DEVICES" not in answer.plan["env"]


@pytest.mark.parametrize(
    ("gpus", "driver", "torch"),
    [
        ((GTX_1080,), "580.95.05", "2.14.0+cu126"),
        ((GEFORCE,), "550.144.03", "2.14.0+cu126"),
        ((RTX_5090,), "570.133.07", "2.11.0+cu128"),
        ((GEFORCE, GTX_1080), "580.95.05", "2.14.0+cu126"),
        ((GEFORCE, GT_640), "580.95.05", "2.15.0+cu132"),
        ((replace(GEFORCE, device=0x1DB4), RTX_5090), "580.95.05", "2.10.0+cu128"),  # a V100
    ],
)
def test_a_cuda_build_fits_the_driver_and_every_card(select, gpus, driver, torch):
    answer = select(*gpus, driver=driver)
    assert (answer.plan["backend"], answer.versions["torch"]) == ("cuda", torch)


def test_a_new_cuda_directory_is_taken_only_if_its_major_version_is_known(select, hosts):
    publish_other_backends(hosts, cu136=("2.15.0",), cu140=("2.15.0",))
    assert select(GEFORCE).versions["torch"] == "2.15.0+cu136"


def test_cards_that_share_no_build_are_refused_and_never_get_the_cpu(select):
    answer = select(GTX_1080, RTX_5090, status=4)
    assert "--gpu" in said(answer, "gpu-unused", "note")
    assert select(words="--gpu sm_120").versions["torch"] == "2.15.0+cu132"


@pytest.mark.parametrize(
    ("gpu", "driver", "words"),
    [
        (RX_580, None, "gfx803"),
        (Gpu(3, 0x7FFF), None, "its target is unknown"),
        (INTEL_UHD, None, "8086:a780"),
        (GT_640, "470.256.02", "too old"),
        (replace(GEFORCE, driver="nouveau"), None, "install NVIDIA's driver"),
        (GEFORCE, "470.256.02", "this is 470.256.02"),
    ],
)
def test_the_cpu_build_comes_with_a_warning_that_names_the_gpu(select, gpu, driver, words):
    answer = select(gpu, driver=driver)
    assert answer.plan["backend"] == "cpu" and words in said(answer, "gpu-unused")


def test_a_card_without_a_set_yields_to_the_next_and_the_first_refusal_is_shown(select):
    answer = select(RX_9070, GEFORCE, words="--torch 2.10")
    assert answer.versions["torch"] == "2.10.0+cu128" and "gfx1201" in said(answer, "gpu-unused")
    assert answer.codes("error") == []
    refusal = select(RX_9070, GEFORCE, words="--torch 2.99", status=4)
    assert refusal.json["findings"] == select(RX_9070, backend="rocm", words="--torch 2.99", status=4).json["findings"]


@pytest.mark.parametrize(("gpu", "paths"), [(RX_9070, "*rocm*"), (GEFORCE, "*/cu1*")])
def test_an_outage_never_leads_to_another_backend(select, hosts, gpu, paths):
    hosts.tricks[paths] = lambda handler: handler.send_error(500) or True
    select(gpu, words="--strict", status=5)
    assert not [path for path, *_ in hosts.log if "/cpu/" in path]


def test_a_machine_that_could_not_be_probed_gets_the_cpu_only_if_it_has_no_gpu_device(shell):
    put(shell.folder / "blind/dev/nvidiactl")
    assert shell.ask("detect --backend auto --sysroot blind", status=3).codes("error") == ["probe-failed"]
    shell.ask("detect --backend cpu --sysroot blind")
    (shell.folder / "blind/dev/nvidiactl").unlink()
    shell.ask("detect --backend auto --sysroot blind")


def test_other_vendors_are_listed_but_served_only_on_request(shell, select):
    npu = replace(INTEL_UHD, bus=9, device=0x7D1D, pci_class=0x120000)
    root = sysroot(shell.folder / "bus", INTEL_UHD, GEFORCE, ARC, npu, nvidia_driver=None)
    banner = "NVRM version: NVIDIA UNIX x86_64 Kernel Module  550.144.03  Mon Dec 30\nGCC version:  gcc version 12.2.0"
    put(root / "proc/driver/nvidia/version", banner)
    answer = shell.ask("detect --sysroot bus", status=3)
    assert others(answer, "vendor", "pci_id", "kind", "compute_capability", "driver_version", "selected") == [
        ("intel", "8086:a780", None, None, None, False),
        ("nvidia", "10de:2684", "discrete", "8.9", "550.144.03", False),
        ("intel", "8086:e20b", "discrete", None, None, False),
    ]
    chosen = shell.ask("detect --sysroot bus", ROCM_TORCH_SELECT_BACKEND="xpu")
    assert others(chosen, "selected") == [(False,), (False,), (True,)]
    assert select(RX_9070, backend="cuda,xpu", status=3).codes("error") == ["no-usable-gpu"]
    assert "did you mean cuda?" in shell.run("detect --backend cuad", status=2).err


def test_a_report_carries_the_other_gpus(shell, select):
    root = sysroot(shell.folder / "there", RAPHAEL, GTX_1080)
    report = json.loads(shell.run("report --python 3.12 --sysroot", root).out)
    shell.file("new.json", json.dumps(report))
    words = "--backend auto --machine"
    assert shell.ask(words, "new.json").versions["torch"] == "2.14.0+cu126"
    shell.file("amd.json", shell.run("report --python 3.12 --sysroot", sysroot(shell.folder / "amd", RX_9070)).out)
    assert shell.ask(words, "new.json", "--machine", "amd.json", status=2).codes("error") == ["fleet-differs"]
    # The first release recorded only that there is an NVIDIA card.
    shell.file("old.json", json.dumps({key: report[key] for key in report if key != "other_gpus"} | {"gpus": []}))
    assert shell.ask(words, "old.json", status=3).codes("error") == ["probe-failed"]


def test_nvml_outranks_the_pci_id_and_says_which_cards_can_be_used(wsl):
    answer = wsl("10de:1b80;10de:2684;10de:3fff;", "610.10 8.9 13.0")
    assert others(answer, "pci_id", "compute_capability", "driver_version", "selected") == [
        ("10de:1b80", "6.1", None, False),
        ("10de:2684", "8.9", "610.10", True),
        ("10de:3fff", "13.0", "610.10", True),
    ]
    answer = wsl("10de:2684;", "580.95.05 8.9 8.9", calls="all")
    assert others(answer, "name", "address", "source") == [
        ("NVIDIA GeForce RTX 4090", None, "nvml"),
        ("NVIDIA GeForce RTX 4090", "0000:02:00.0", "nvml"),
    ]


@pytest.mark.parametrize(
    ("nvml", "calls", "words"),
    [
        ("error 18", "few", "restart the machine"),
        ("error 999", "few", "error 999"),
        ("crash", "few", "crashed"),
        ("", "missing", "is not installed"),
        slow("hang", "few", "did not answer in time"),
    ],
)
def test_trouble_with_nvml_is_a_warning_and_the_pci_id_decides(wsl, nvml, calls, words):
    answer = wsl("10de:2684;", nvml, calls)
    assert others(answer, "compute_capability", "selected") == [("8.9", True)]
    assert words in said(answer, "probe-failed")


def test_nvml_is_loaded_only_when_cuda_is_allowed_and_never_for_a_sysroot(shell, libraries):
    mark = shell.folder / "loaded"
    stage = {"LD_LIBRARY_PATH": libraries / "few", "STAND_IN_NVML": "580.95.05 8.9", "STAND_IN_MARK": mark}
    shell.ask("detect", status=None, **stage)
    shell.ask("detect --backend rocm,cpu", **stage)
    shell.ask("detect --backend auto --sysroot", sysroot(shell.folder / "root", GEFORCE), **stage)
    assert not mark.exists()
    assert ("nvidia", True) in others(shell.ask("detect --backend cuda", **stage), "vendor", "selected")
    assert mark.exists()


def test_install_leaves_an_nvidia_machine_alone_unless_told(shell, hosts, bare_venv):
    publish_other_backends(hosts)
    there = ("--python", bare_venv.prefix, "--sysroot", sysroot(shell.folder / "root", RAPHAEL, GEFORCE))
    assert shell.ask("install", *there, status=3).codes("error") == ["nvidia-machine"]
    assert shell.ask("install --backend auto", *there).json["changed"]
    assert bare_venv.installed()["torch"] == "2.15.0+cu132"
    hosts.log.clear()
    assert not shell.ask("install --backend auto", *there).json["changed"] and hosts.log == []
    broken = sysroot(shell.folder / "broken", RAPHAEL, replace(GEFORCE, driver=None))
    answer = shell.ask("install --backend auto", *there[:3], broken)
    assert not answer.json["changed"] and answer.codes("warning") == ["no-driver"]
    # The card is swapped for one that this build has no kernels for.
    shell.ask("install --backend auto", *there[:3], sysroot(shell.folder / "later", GTX_1080))
    assert bare_venv.installed()["torch"] == "2.14.0+cu126"


def test_jaxs_cuda_plugin_comes_from_the_default_index(shell, hosts, bare_venv):
    publish_other_backends(hosts)
    jax = File("jax", "0.11.2", requires=["jax-cuda12-plugin; extra == 'cuda12'"])
    offer(hosts, File("learner", "1.0", requires=["torch", "jax[cuda12]"]), jax, File("jax-cuda12-plugin", "0.11.2"))
    there = ("--python", bare_venv.python, "--sysroot", sysroot(shell.folder / "root", RTX_5090))
    shell.ask("install learner --backend auto --installer uv", *there)
    assert "jax-cuda12-plugin" in everything(bare_venv) and bare_venv.installed()["torch"] == "2.15.0+cu132"
    assert shell.ask("doctor", *there).codes("error", "warning") == []


def test_an_installed_build_is_not_lost_on_a_machine_without_its_gpu(shell, hosts, bare_venv):
    publish_other_backends(hosts)
    with_usual_set(bare_venv)
    before = bare_venv.installed()
    install = ("install --installer uv --python", bare_venv.python, "--sysroot", sysroot(shell.folder / "r", INTEL_UHD))
    assert shell.ask(*install, "--backend", "auto", status=3).codes("error") == ["no-usable-gpu"]
    assert bare_venv.installed() == before
    shell.ask(*install, "--backend", "cpu")
    assert bare_venv.installed()["torch"] == "2.15.0+cpu"
