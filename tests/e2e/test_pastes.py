"""`doctor` on pasted text."""

import pytest
from support.machines import RX_9070, sysroot
from support.pastes import PASTES, codes_of, diagnose_each, targets_of

FAULTS = set().union(*(each.codes for each in PASTES.values()))


def diagnose(shell, text, *more, **settings):
    return shell.ask("doctor - --offline", *more, stdin=text, **({"status": None} | settings))


def verdict(outcome):
    assert outcome.status == bool(outcome.codes("error"))
    return targets_of(outcome.json), codes_of(outcome.json, "error", "warning")


def each_line(before="", after=""):
    return lambda text: "".join(f"{before}{line}{after}\n" for line in text.splitlines())


WRAPPINGS = {
    "crlf": each_line(after="\r"),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "bom": lambda text: text.encode("utf-8-sig"),
    "fence": lambda text: f"<details><summary>log</summary>\n\n```text\n{text}```\n</details>\n",
    "quoted": each_line("> > "),
    "indented": each_line("    ", "  "),
    "coloured": each_line("\x1b[1;32m", "\x1b[0m"),
    "timestamps": each_line("2026-05-01T10:00:00.123Z "),
    "service": each_line("web-1  | "),
    "no-break-spaces": lambda text: text.replace(" ", "\xa0"),
}


def mislabelled(shell, pastes, wrap):
    answers = diagnose_each(shell, {paste.name: wrap(paste.text) for paste in pastes})
    found = {name: (targets_of(each), codes_of(each, "error", "warning")) for name, each in answers.items()}
    return {paste.name: found[paste.name] for paste in pastes if found[paste.name] != (paste.targets, paste.codes)}


def test_each_paste_gives_exactly_its_gpus_errors_and_warnings(shell):
    assert mislabelled(shell, PASTES.values(), str) == {}


@pytest.mark.slow
@pytest.mark.parametrize("name", PASTES)
def test_a_paste_alone_gives_the_same_and_its_exit_status(shell, name):
    paste = PASTES[name]
    assert verdict(diagnose(shell, paste.text)) == (paste.targets, paste.codes)


@pytest.mark.parametrize("wrapping", WRAPPINGS)
def test_wrapping_changes_no_finding(shell, wrapping):
    assert mislabelled(shell, PASTES.values(), WRAPPINGS[wrapping]) == {}


def test_each_fault_has_a_paste_and_a_near_miss():
    assert len(FAULTS) >= 25
    assert FAULTS <= set().union(*(each.near_misses - each.codes for each in PASTES.values()))


@pytest.mark.parametrize("text", ["", "it does not start\n", "Thanks for your attention.\n", b"\x89PNG\r\n\xff\xfe"])
def test_text_without_facts_is_refused(shell, text):
    refusal = shell.run("doctor -", stdin=text, status=2)
    assert "hint:" in refusal.err and not refusal.out


@pytest.mark.parametrize("name", ["triton-has-its-own-tag", "old-kernel-other-gpu", "placeholder-offered"])
def test_this_machine_does_not_leak_into_a_paste(shell, venv, name):
    root = sysroot(shell.folder / "root", RX_9070, kernel="5.15.1-microsoft-standard-WSL2")
    here = {
        "HSA_OVERRIDE_GFX_VERSION": "9.0.0",
        "HIP_VISIBLE_DEVICES": "-1",
        "ROCM_PATH": "/opt/rocm-5.7.0",
        "ROCM_TORCH_SELECT_GPU": "gfx1151",
        "VIRTUAL_ENV": venv.prefix,
    }
    text = PASTES[name].text
    assert diagnose(shell, text, "--sysroot", root, **here).json == diagnose(shell, text).json


def test_answer_has_the_cause_then_evidence_then_repair_then_a_question(shell):
    out = shell.run("doctor -", stdin=PASTES["assertion-wrapped"].text.replace("7800XT", "9070XT"), status=1).out
    parts = [
        "[non-rocm-torch]",
        "line 3: AssertionError: Torch not compiled with CUDA enabled",
        '"torch[device-gfx1201]==2.15.0+rocm10.2.0"',
        r"D:\sd\venv\Scripts\python.exe -m pip list",
    ]
    assert sorted(parts, key=out.index) == parts
    assert "\\\n" not in out, "a Windows shell cannot continue a line so"


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("igpu-in-words", "get_device_name"),
        ("hipinfo-igpu-first", "`export HIP_VISIBLE_DEVICES=1` (in PowerShell, "),
        ("powershell-variables", "`Remove-Item Env:HIP_PATH`"),
        ("no-hip-gpus", "ls -l /dev/kfd /dev/dri; id"),
        ("dgpu-family-on-780m", "pip uninstall -y rocm rocm-sdk-libraries-gfx110x-dgpu torch\n"),
        ("companion-xformers", "`pip uninstall xformers`"),
        ("companion-xformers", "Python   3.12"),
        ("nonrocm-sdnext", "Python   3.12 on Windows"),
        ("incomplete-uv-platform", "packages:\n\npip install "),
        ("kfd-container", "hint: give a container"),
        ("audio-ahead-in-freeze", "The repair keeps the installed build"),
        ("amdsmi-warns-under-wsl", "note: amdsmi does not work under WSL"),
        ("fused-attention-is-off", "hint: set TORCH_ROCM_AOTRITON_ENABLE_EXPERIMENTAL=1"),
        ("radeon-folder-as-index", "`--find-links`"),
    ],
)
def test_advice_suits_the_fault_and_the_system(shell, name, words):
    assert words in shell.run("doctor - --offline", stdin=PASTES[name].text, status=None).out


@pytest.mark.parametrize(
    "name", ["journal-in-german", "stamps-in-milliseconds", "miopen-warns-of-its-database", "bitsandbytes-names-a-path"]
)
def test_a_programs_line_is_not_taken_for_a_sentence(shell, name):
    assert diagnose(shell, PASTES[name].text).codes("error")


@pytest.mark.parametrize("name", ["llama-cpp-lacks-kernels", "llama-cpp-lacks-a-function"])
def test_torch_is_not_replaced_for_another_programs_kernels(shell, name):
    assert "pip install" not in shell.run("doctor - --offline", stdin=PASTES[name].text).out


def test_markdown_keeps_a_strangers_words_inside_a_fence(shell):
    text = "gfx1201\nRuntimeError: Found no NVIDIA driver @everyone <img src=x> [a](b)\n"
    out = shell.run("doctor - --format markdown", stdin=text, status=1).out
    assert out.startswith("**Cause:** ") and "**Please send the output of** `" in out
    outside, inside = out.split("```")[0::2], out.split("```")[1::2]
    assert "@everyone" in inside[0] and "@everyone" not in "".join(outside)
    assert "torch[device-gfx1201]" in inside[-1]


@pytest.mark.parametrize("option", ["--run", "--fix"])
def test_a_paste_cannot_be_run_or_fixed(shell, option):
    assert diagnose(shell, "gfx1201\n", option, status=2).codes() == ["bad-option"]


def test_paste_over_the_limit_is_refused(shell):
    assert diagnose(shell, b"x" * (16 << 20) + b"x", status=2).codes() == ["limit-exceeded"]


def test_a_report_made_from_a_paste_gives_the_same_findings(shell):
    text = PASTES["igpu-in-words"].text + "KeyError: 'a'\nKeyError: 'b'\n"
    report = shell.run("report --machine -", stdin=text).out
    assert verdict(diagnose(shell, report)) == verdict(diagnose(shell, text))
