"""What a machine needs besides wheels, on made-up Linux machines."""

import json
from dataclasses import replace

import pytest
from support.machines import RX_9070, STRIX_HALO, put, sysroot
from support.pastes import codes_of, diagnose_each

NO_DRIVER = replace(RX_9070, kfd=None, driver=None)
APU = "sys/bus/pci/devices/0000:c3:00.0"


def examine(shell, gpu, files, **more):
    """The findings without a Python, which must also be those of the machine's report."""
    root = sysroot(shell.folder / "root", gpu, **more)
    for path, text in files.items():
        (root / path).unlink() if text is None else put(root / path, text)
    here = shell.ask("doctor --offline --sysroot", root, status=1, PATH="").json["findings"]
    report = shell.file("report.json", shell.run("report --sysroot", root, PATH="").out)
    there = shell.ask("doctor --offline", report, status=None).json["findings"]
    assert [each["code"] for each in here].count("no-python") == 1
    here = [each for each in here if each["code"] != "no-python"]
    assert here == [each for each in there if each["code"] != "too-little-shown"]
    return here


def said(findings, code):
    return " ".join(f"{each['message']} {each['hint']}" for each in findings if each["code"] == code)


@pytest.mark.parametrize(
    ("release", "command"),
    [
        ('ID=ubuntu\nVERSION_ID="24.04"', "update-initramfs -u"),
        ('VERSION_ID="26.04"\nID=ubuntu\nID_LIKE=debian', "dracut -f"),
        ('ID=linuxmint\nID_LIKE="ubuntu debian"', "update-initramfs -u"),
        ('ID="rocky"\nID_LIKE="rhel centos fedora"', "dracut -f"),
        ("ID=cachyos\nID_LIKE=arch", "mkinitcpio -P"),
        ("ID=void", "rebuild the initramfs"),
    ],
)
def test_a_blacklist_is_named_with_the_command_of_the_distribution(shell, release, command):
    found = examine(shell, NO_DRIVER, {"etc/os-release": release, "usr/lib/modprobe.d/gpu.conf": " blacklist\tamdgpu"})
    assert len(found) == 2 and "/usr/lib/modprobe.d/gpu.conf" in found[1]["message"] and command in found[1]["hint"]


@pytest.mark.parametrize(
    ("files", "named"),
    [
        ({"proc/cmdline": "quiet nomodeset"}, "nomodeset"),
        ({"proc/cmdline": "modprobe.blacklist=nouveau,amdgpu ro"}, "modprobe.blacklist"),
        ({"etc/modprobe.d/a.conf": "install amdgpu /bin/false"}, "a.conf"),
        ({"proc/cmdline": "nomodeset amdgpu.modeset=1"}, None),
        ({"etc/modprobe.d/a.conf": "# blacklist amdgpu\nblacklist amdgpu_x"}, None),
        ({"etc/modprobe.d/a.conf.bak": "blacklist amdgpu"}, None),
        ({"etc/modprobe.d/a.conf": "", "usr/lib/modprobe.d/a.conf": "blacklist amdgpu"}, None),
    ],
)
def test_what_keeps_the_driver_from_loading(shell, files, named):
    found = examine(shell, NO_DRIVER, files)
    assert len(found) == 1 + bool(named) and (not named or named in found[1]["message"])


def test_a_blacklist_is_no_fault_once_the_driver_is_loaded(shell):
    assert examine(shell, RX_9070, {"etc/modprobe.d/a.conf": "blacklist amdgpu", "proc/cmdline": "nomodeset"}) == []


@pytest.mark.parametrize(
    ("ram", "gtt", "vram", "ttm", "limit"),
    [(124, 62, 1, 62, 62), (124, 110, 1, 110, None), (124, 110, 1, 62, 62), (31, 15, 96, 15, None)],
)
def test_the_memory_that_an_integrated_gpu_may_use(shell, ram, gtt, vram, ttm, limit):
    files = {
        "proc/meminfo": f"MemTotal:  {ram << 20} kB",
        f"{APU}/mem_info_gtt_total": gtt << 30,
        f"{APU}/mem_info_vram_total": vram << 30,
        "sys/module/ttm/parameters/pages_limit": ttm * 262144,
    }
    note = said(examine(shell, STRIX_HALO, files), "apu-memory-limit")
    assert f"only {limit} of the machine's {ram} GiB" in note if limit else not note


@pytest.mark.parametrize(("gpu", "codes"), [(STRIX_HALO, ["dkms-on-apu"]), (RX_9070, [])])
def test_amdgpu_dkms_matters_on_an_integrated_gpu(shell, gpu, codes):
    assert [each["code"] for each in examine(shell, gpu, {"sys/module/amdgpu/version": "6.16.6"})] == codes


@pytest.mark.parametrize(
    ("files", "kernel", "advice"),
    [
        ({"run/.containerenv": ""}, "6.19.2", "--group-add keep-groups"),
        ({".dockerenv": ""}, "6.12.5-linuxkit", "use Docker Engine"),
        ({".dockerenv": ""}, "6.19.2", "--device /dev/kfd"),
    ],
)
def test_a_container_without_the_gpu_gets_its_engines_advice(shell, files, kernel, advice):
    assert advice in said(examine(shell, RX_9070, files | {"dev/kfd": None}, kernel=kernel), "kfd-access")


@pytest.mark.parametrize(("size", "codes"), [("65536k", ["small-shm"]), ("8388608k", [])])
def test_a_containers_shared_memory(shell, size, codes):
    files = {".dockerenv": "", "proc/mounts": f"shm /dev/shm tmpfs rw,nosuid,size={size},inode64 0 0"}
    assert [each["code"] for each in examine(shell, RX_9070, files)] == codes


@pytest.mark.parametrize(
    ("kernel", "files", "named"),
    [
        ("4.4.0-19041-Microsoft", {}, "WSL 1"),
        ("6.6.87.2-microsoft-standard-WSL2", {"dev/dxg": "", "usr/lib/librocdxg.so": ""}, "libdxcore.so is missing"),
    ],
)
def test_what_wsl_needs(shell, kernel, files, named):
    assert named in said(examine(shell, RX_9070, files, kernel=kernel), "wsl-runtime")


def test_ubuntus_kernels_for_gfx1151(shell):
    old = ["6.11.0-1020-oem", "6.14.0-1017-oem", "6.14.0-37-generic", "6.17.0-14-generic", "6.18.3-arch1-1"]
    fixed = ["6.14.0-1018-oem", "6.17.0-1004-oem", "6.17.0-19-generic", "6.18.4-arch1-1", "7.0.0-14-generic"]
    answers = diagnose_each(shell, {each: f"GPU: Radeon 8060S\n$ uname -r\n{each}\n" for each in old + fixed})
    assert [each for each in old + fixed if "kernel-too-old" in codes_of(answers[each], "warning")] == old


def test_a_reports_words_may_be_in_any_letter_case(shell):
    report = json.loads(shell.run("report --sysroot", sysroot(shell.folder / "root", NO_DRIVER), PATH="").out)
    report["platform"], report["gpus"][0]["state"] = "Linux", "No-Driver"
    answer = shell.ask("--python 3.12 --machine", shell.file("report.json", json.dumps(report)))
    assert answer.plan["platform"] == "linux" and "no-driver" in answer.codes()
