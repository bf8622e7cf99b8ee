"""What Windows needs besides wheels, from a made-up registry."""

import pytest
from support.sets import device_set
from wine import DISPLAY, RX_7900, SYSTEM, dos, plug, set_registry

RUNTIME = r"HKEY_LOCAL_MACHINE\Software\Microsoft\VisualStudio\14.0\VC\Runtimes\x64"
RUNTIME_32 = RUNTIME.replace("Software", r"Software\Wow6432Node")
POLICY = rf"{SYSTEM}\Control\CI\Policy"
DRIVER = rf"{SYSTEM}\Control\Class\{DISPLAY}\0010"
CLEAN = {f"-{RUNTIME}": {}, f"-{RUNTIME_32}": {}, f"-{POLICY}": {}}
CURRENT = {RUNTIME: {"Installed": 1, "Minor": 44}}


@pytest.fixture
def examine(shell):
    """The doctor's findings as {code: severity}, on a machine with one card and these keys."""

    def findings(keys, *words):
        set_registry(shell, CLEAN | keys)
        found = shell.ask("doctor --offline", *words, status=None).json["findings"]
        return {each["code"]: each["severity"] for each in found}

    plug(shell, RX_7900)
    yield findings
    set_registry(shell, CLEAN)


@pytest.mark.parametrize(
    ("keys", "is_fault"),
    [
        ({}, True),
        ({RUNTIME: {"Installed": 1, "Minor": 16}}, True),
        ({RUNTIME: {"Installed": 0, "Minor": 44}}, True),
        ({RUNTIME: {"Installed": 1, "Minor": 20}}, False),
        ({RUNTIME_32: {"Installed": 1, "Minor": 44}}, False),
    ],
)
def test_the_visual_cpp_runtime(examine, keys, is_fault):
    assert examine(keys).get("msvc-runtime") == ("warning" if is_fault else None)


@pytest.mark.parametrize(("state", "severity"), [(0, None), (1, "warning"), (2, "note")])
def test_smart_app_control(examine, state, severity):
    assert examine(CURRENT | {POLICY: {"VerifiedAndReputablePolicyState": state}}).get("blocked-by-windows") == severity


@pytest.mark.parametrize(("adrenalin", "severity"), [("26.8.1", "warning"), ("26.11.2", None), ("27.1.1", None)])
def test_the_driver_that_amd_names_for_the_installed_rocm(examine, venv, adrenalin, severity):
    version = device_set("gfx1100")["torch"]
    assert version.endswith("+rocm10.2.0")
    metadata = venv / f"Lib/site-packages/torch-{version}.dist-info/METADATA"
    metadata.parent.mkdir()
    metadata.write_text(f"Metadata-Version: 2.1\nName: torch\nVersion: {version}\n")
    found = examine(CURRENT | {DRIVER: {"RadeonSoftwareVersion": adrenalin}}, "--python", dos(venv))
    assert found.get("old-driver") == severity


def test_a_report_takes_the_settings_to_the_help_desk(shell, examine):
    keys = {POLICY: {"VerifiedAndReputablePolicyState": 1}}
    here = examine(keys)
    there = examine(CURRENT, dos(shell.file("report.json", shell.run("report").out)))
    assert {"msvc-runtime", "blocked-by-windows"} <= here.keys() & there.keys()
