"""The Wine prefix that scripts/test-windows starts: its paths and its registry."""

import os
from dataclasses import dataclass
from pathlib import Path

assert "WINEPREFIX" in os.environ, "run these tests with scripts/test-windows"
DIST = Path(__file__).resolve().parents[2] / "dist"
DRIVE = Path(os.environ["WINEPREFIX"]) / "drive_c"
TOOLS = Path(os.environ["RTS_TOOL_CACHE"])
PYTHON = TOOLS / "windows-python/python.exe"

SYSTEM = r"HKEY_LOCAL_MACHINE\System\CurrentControlSet"
DISPLAY = "{4D36E968-E325-11CE-BFC1-08002BE10318}"
NO_CLASS = "{4D36E97E-E325-11CE-BFC1-08002BE10318}"


def dos(path):
    return "Z:" + str(path).replace("/", "\\")


@dataclass(frozen=True)
class Adapter:
    device: int
    name: str
    vendor: int = 0x1002
    pci_class: str = "0300"
    setup_class: str = DISPLAY
    service: str = "amdwddmg"
    disabled: bool = False
    enumerator: str = "PCI"

    def keys(self, number):
        short = rf"{self.enumerator}\VEN_{self.vendor:04X}&DEV_{self.device:04X}"
        full = f"{short}&SUBSYS_0E3B1002&REV_C1"
        return {
            rf"{SYSTEM}\Enum\{full}\{number}": {
                "ClassGUID": self.setup_class,
                "DeviceDesc": self.name,
                "HardwareID": [full, f"{short}&CC_{self.pci_class}00", f"{short}&CC_{self.pci_class}"],
                "Service": self.service,
                "ConfigFlags": int(self.disabled),
                "Driver": rf"{self.setup_class}\{number + 10:04}",
            },
            rf"{SYSTEM}\Control\Class\{self.setup_class}\{number + 10:04}": {
                "DriverVersion": "32.0.21030.2001",
                "RadeonSoftwareVersion": "26.6.4",
                "HardwareInformation.qwMemorySize": (24 << 30).to_bytes(8, "little"),
            },
        }


RAPHAEL = Adapter(0x164E, "AMD Radeon(TM) Graphics")
RX_7900 = Adapter(0x744C, "AMD Radeon RX 7900 XTX")
STRIX_HALO = Adapter(0x1586, "AMD Radeon(TM) 8060S Graphics")
# What the stand-in for HIP lists, with the first two plugged in.
BOTH = "10,gfx1036,AMD Radeon(TM) Graphics;3,gfx1100,AMD Radeon RX 7900 XTX;"


def spelled(value):
    if isinstance(value, int):
        return f"dword:{value:08x}"
    if isinstance(value, bytes):
        return "hex:" + value.hex(",")
    if isinstance(value, list):
        return "hex(7):" + "\0".join([*value, "", ""]).encode("utf-16-le").hex(",")
    return '"' + value.replace("\\", "\\\\") + '"'


def set_registry(shell, keys):
    """A key whose name starts with "-" is deleted."""
    lines = ["Windows Registry Editor Version 5.00"]
    for key, values in keys.items():
        lines += ["", f"[{key}]", *(f'"{name}"={spelled(value)}' for name, value in values.items())]
    shell.command("wine", "reg", "import", dos(shell.file("keys.reg", "\r\n".join([*lines, ""]).encode("utf-16"))))


def plug(shell, *adapters):
    """Makes these the machine's only PCI devices."""
    keys = {rf"-{SYSTEM}\Enum\PCI": {}}
    for number, adapter in enumerate(adapters):
        keys |= adapter.keys(number)
    set_registry(shell, keys)
