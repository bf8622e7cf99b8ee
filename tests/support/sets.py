"""The sets that the usual hosts hold, written out, for comparing with what an installer left."""

from .wheels import LINES

PACKS = {"gfx1100": "gfx110x", "gfx1151": "gfx115x", "gfx1201": "gfx12-0"}


def _common(line, rocm):
    names = ("torch", "torchvision", "torchaudio", "triton")
    versions = {name: f"{version}+rocm{rocm}" for name, version in zip(names, LINES[line], strict=True)}
    return versions | {"rocm": rocm, "rocm-sdk-core": rocm}


def device_set(*targets, line="2.15"):
    rocm = {"2.15": "10.2.0", "2.14": "10.1.0"}[line]
    versions = _common(line, rocm) | {"rocm-sdk-libraries": rocm}
    for gfx in targets:
        versions[f"rocm-sdk-device-{gfx}"] = rocm
        versions[f"amd-torch-device-{gfx}"] = versions[f"amd-torch-device-{PACKS[gfx]}"] = versions["torch"]
        versions[f"amd-torchvision-device-{gfx}"] = versions["torchvision"]
    return versions


def family_set(family):
    return _common("2.11", "7.13.0") | {f"rocm-sdk-libraries-{family.lower()}": "7.13.0"}


PYTORCH_SET = {
    "torch": "2.13.0+rocm7.2",
    "torchvision": "0.28.0+rocm7.2",
    "torchaudio": "2.11.0+rocm7.2",
    "triton-rocm": "3.7.1",
}
