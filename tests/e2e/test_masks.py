"""The mask that a plan sets, and how a user's masks and overrides are read."""

import pytest
from support.machines import RAPHAEL, RX_7900, RX_9070, sysroot

ROCR, HIP = "ROCR_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES"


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
