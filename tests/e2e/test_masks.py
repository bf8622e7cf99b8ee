"""The mask that a plan sets, and how a user's masks and overrides are read."""

import pytest
from support.machines import RAPHAEL, RX_7900, RX_9070, Gpu, put, sysroot

ROCR, HIP = "ROCR_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES"
OVERRIDE = "HSA_OVERRIDE_GFX_VERSION"
NODES = "sys/class/kfd/kfd/topology/nodes"


@pytest.mark.parametrize(
    ("gpus", "words", "env", "expected"),
    [
        ((RAPHAEL, RX_9070), "", {}, {ROCR: "1"}),
        ((RX_7900, RAPHAEL, RX_9070), "", {}, {ROCR: "0,2"}),
        ((RAPHAEL, RX_9070), "--layout family", {}, {ROCR: "1"}),
        ((RX_9070, RAPHAEL), "--layout family", {}, {ROCR: "0"}),
        ((RX_9070, RAPHAEL), "", {}, {}),
        ((RX_9070,), "", {}, {}),
        ((RAPHAEL, RX_9070), "", {HIP: "1"}, {}),
        ((RAPHAEL, RX_9070), "", {"CUDA_VISIBLE_DEVICES": "1,0"}, {}),
    ],
)
def test_the_plan_hides_a_gpu_without_kernels(shell, gpus, words, env, expected):
    answer = shell.ask(f"--python 3.12 {words} --sysroot", sysroot(shell.folder / "root", *gpus), **env)
    assert answer.plan["env"] == expected and "igpu-selected" not in answer.codes()


def test_a_mask_of_the_users_that_starts_on_the_integrated_gpu_gets_a_warning(shell):
    answer = shell.ask("--python 3.12 --sysroot", sysroot(shell.folder / "root", RAPHAEL, RX_9070), **{HIP: "0,1"})
    assert answer.plan["env"] == {} and "igpu-selected" in answer.codes("warning")


THREE = {
    "gfx1101": Gpu(1, 0x747E, 110001, more=f"unique_id {0xAB00000000000001}\n"),
    "gfx1100": Gpu(2, 0x744C, 110000, more=f"unique_id {0xAB10000000000001}\n"),
    "gfx1030": Gpu(3, 0x73BF, 100300, more=f"unique_id {0xAB20000000000001}\n"),
}

# What HIP and ROCr 6.3.3 list under each value, over a made-up driver with those GPUs: as ROCr's mask, and as HIP's.
MASKS = {
    **dict.fromkeys(["", "-1", "all", "1;2", ",1"], ("", "")),
    **dict.fromkeys(["1,", "1,9,2", "1,x,2", "GPU-ab10000000000001", "GPU-ab1"], ("1", "1")),
    **dict.fromkeys([" 1", "1 ", "01", "+1", "0x1", "GPU-AB10000000000001"], ("1", "")),
    "1,1,2": ("1", "12"),
    "0, 1": ("01", "0"),
    '"1"': ("", "1"),
    "0,,1": ("", "0"),
    "GPU-ab": ("", "0"),
}


def listed(shell, *words, **env):
    answer = shell.ask("detect", *words, **env)
    return "" if "gpu-masked" in answer.codes() else "".join(str(list(THREE).index(gfx)) for gfx in answer.selected)


def test_masks_are_read_as_the_runtime_reads_them(shell):
    root = sysroot(shell.folder / "root", *THREE.values())
    found = {mask: tuple(listed(shell, "--sysroot", root, **{name: mask}) for name in (ROCR, HIP)) for mask in MASKS}
    assert found == MASKS
    assert listed(shell, "--sysroot", root, **{ROCR: "1,2", HIP: "GPU-ab1"}) == "1"


@pytest.mark.parametrize(("env", "expected"), [({HIP: "1 "}, ""), ({HIP: '"1"'}, "1"), ({ROCR: "GPU-ab2"}, "2")])
def test_a_report_keeps_what_a_mask_means(shell, env, expected):
    report = shell.run("report --sysroot", sysroot(shell.folder / "root", *THREE.values()), **env).out
    assert "ab2" not in report and listed(shell, "--machine", shell.file("report.json", report)) == expected


def faults(shell, root, **env):
    return shell.ask("doctor --offline --sysroot", root, status=None, PATH="", **env).codes("error", "warning")


def test_torch_refuses_a_longer_mask_inside_rocrs(shell):
    root = sysroot(shell.folder / "root", *THREE.values())
    assert "gpu-masked" in faults(shell, root, **{ROCR: "1", HIP: "0,1"})
    assert "gpu-masked" not in faults(shell, root, **{ROCR: "1,2", HIP: "0,1"})


def test_overrides_are_read_as_the_runtime_reads_them(shell):
    root = sysroot(shell.folder / "root", RX_7900)
    harmless = ["11.0.0", " 11.0.0", "011.0.0", "0.0.0"]
    values = [*harmless, "", "11.0.0 ", "11.0.0\r", '"11.0.0"', "11.0", "9.0.a", "gfx1100", "11.9.9", "11.0.9"]
    assert [
        each for each in values if "hsa-override-conflict" not in faults(shell, root, **{OVERRIDE: each})
    ] == harmless


@pytest.mark.parametrize(
    ("env", "loses_card"),
    [({"_2": "10.3.0"}, True), ({"_1": "10.3.0"}, False), ({"_7": "x"}, False), ({"": "x", "_2": "11.0.0"}, False)],
)
def test_an_override_for_one_node_counts_the_processors(shell, env, loses_card):
    root = sysroot(shell.folder / "root", RX_7900)
    (root / NODES / "1").rename(root / NODES / "2")
    put(root / NODES / "1/properties", "simd_count 0")
    found = faults(shell, root, **{OVERRIDE + suffix: value for suffix, value in env.items()})
    assert ("hsa-override-conflict" in found) == loses_card
