"""Made-up distributions, shaped like the published ones, that real installers accept."""

import base64
import hashlib
import io
import random
import re
import tarfile
import zipfile
from dataclasses import dataclass, field

LINUX, WINDOWS = "linux_x86_64", "win_amd64"

# torch, torchvision, torchaudio and triton, as published together.
LINES = {
    "2.9": ("2.9.1", "0.24.0", "2.9.0", "3.5.1"),
    "2.10": ("2.10.0", "0.25.0", "2.10.0", "3.6.0"),
    "2.11": ("2.11.0", "0.26.0", "2.11.0", "3.6.0"),
    "2.12": ("2.12.0", "0.27.0", "2.11.0", "3.7.0"),
    "2.13": ("2.13.0", "0.28.0", "2.11.0.2", "3.8.0"),
    "2.14": ("2.14.0", "0.29.0", "2.11.0.3", "3.8.0"),
    "2.15": ("2.15.0", "0.29.2", "2.11.1", "3.9.0"),
}
PACKS = {"gfx110": "gfx110x", "gfx115": "gfx115x", "gfx120": "gfx12-0"}


@dataclass
class File:
    """A wheel, or with no tag an sdist that builds into one."""

    name: str
    version: str
    tag: str | None = "py3-none-any"
    requires: list = field(default_factory=list)
    holds: dict = field(default_factory=dict)  # path -> text
    attributes: str = ""  # of its link
    filler: int = 0  # more entries, to make the zip directory long
    stamp: str = ""  # lands in .dist-info/STAMP, to tell look-alikes apart

    @property
    def stem(self):
        return f"{self.name.replace('-', '_')}-{self.version}"

    @property
    def filename(self):
        return f"{self.stem}-{self.tag}.whl" if self.tag else f"{self.stem}.tar.gz"

    def metadata(self):
        lines = ["Metadata-Version: 2.4", f"Name: {self.name}", f"Version: {self.version}"]
        extras = {extra for each in self.requires for extra in re.findall(r"extra == '(.*?)'", each)}
        lines += [f"Provides-Extra: {extra}" for extra in sorted(extras)]
        return "\n".join(lines + [f"Requires-Dist: {each}" for each in self.requires]) + "\n"

    def wheel(self):
        info = f"{self.stem}.dist-info"
        entries = {
            f"{self.name.replace('-', '_')}/include/generated/header_{n:06}_for_dispatch.h": ""
            for n in range(self.filler)
        }
        entries |= self.holds | {f"{info}/METADATA": self.metadata(), f"{info}/STAMP": self.stamp}
        entries[f"{info}/WHEEL"] = f"Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: {self.tag or 'py3-none-any'}\n"
        rows = []
        for path, text in entries.items():
            # Filler would compress to nothing with true digests, unlike a real RECORD.
            digest = hashlib.sha256((path if "/generated/" in path else text).encode()).digest()
            rows.append(f"{path},sha256={base64.urlsafe_b64encode(digest).decode().rstrip('=')},{len(text.encode())}\n")
        entries[f"{info}/RECORD"] = "".join(rows) + f"{info}/RECORD,,\n"
        out = io.BytesIO()
        with zipfile.ZipFile(out, "w") as archive:
            if self.filler:
                archive.writestr(zipfile.ZipInfo(f"{info}/bulk"), random.Random(0).randbytes(self.filler * 1000))
            for path, text in entries.items():
                archive.writestr(zipfile.ZipInfo(path), text, zipfile.ZIP_DEFLATED)
        return out.getvalue()

    def content(self):
        if self.tag:
            return self.wheel()
        built = f"{self.stem}-py3-none-any.whl"
        backend = (
            f"import shutil\ndef build_wheel(to, *_, **__):\n    shutil.copy({built!r}, to)\n    return {built!r}\n"
        )
        project = '[build-system]\nrequires = ["setuptools>=70.2.0"]\nbuild-backend = "copier"\nbackend-path = ["."]\n'
        parts = {"pyproject.toml": project.encode(), "copier.py": backend.encode(), built: self.wheel()}
        out = io.BytesIO()
        with tarfile.open(fileobj=out, mode="w:gz") as archive:
            for path, data in (parts | {"PKG-INFO": self.metadata().encode()}).items():
                entry = tarfile.TarInfo(f"{self.stem}/{path}")
                entry.size, entry.mtime = len(data), 1_700_000_000
                archive.addfile(entry, io.BytesIO(data))
        return out.getvalue()[:4] + bytes(4) + out.getvalue()[8:]  # gzip's own timestamp


def torch_files(version, hip="7.15.1"):
    cuda = "13.0" if hip is None and "+cpu" not in version else None
    return {
        "torch/__init__.py": f"__version__ = {version!r}\n",
        "torch/version.py": f"__version__ = {version!r}\ncuda = {cuda!r}\nhip = {hip!r}\n",
    }


def blas(root, targets):
    return {f"{root}/rocblas/library/TensileLibrary_lazy_{gfx}.dat": "" for gfx in targets}


def therock(
    rocm, lines=("2.15",), targets=("gfx1201",), family=None, pythons=(11, 12), platforms=(LINUX,), packs=PACKS
):
    """One of AMD's builds: per-family if `family` is given, else with device wheels.

    A line is a key of LINES, or such a tuple itself.
    """
    devices = () if family else targets
    libraries = "rocm-sdk-libraries" + (f"-{family.lower()}" if family else "")
    sdk = [f"rocm-sdk-core=={rocm}", f"{libraries}=={rocm}; extra == 'libraries'"]
    sdk += [f"rocm-sdk-device-{gfx}=={rocm}; extra == 'device-{e}'" for gfx in devices for e in (gfx, "all")]
    files = [File("rocm", rocm, None, sdk)]
    label = f"+devrocm{rocm.replace('+', '.')}" if ".dev" in rocm else f"+rocm{rocm}"
    for platform in platforms:
        tag = f"py3-none-{platform}"
        files.append(File("rocm-sdk-core", rocm, tag, holds={"_rocm_sdk_core/__init__.py": ""}))
        kernels = blas(f"_{libraries.replace('-', '_')}/lib", targets) if family else {"_rocm_sdk_libraries/lib/x": ""}
        files.append(File(libraries, rocm, tag, holds=kernels))
        for gfx in devices:
            files.append(
                File(f"rocm-sdk-device-{gfx}", rocm, tag, [], {f"_rocm_sdk_libraries/.kpack/blas_lib_{gfx}.kpack": ""})
            )
        for line in lines:
            torch, vision, audio, triton = (each + label for each in LINES.get(line, line))
            needs = ["filelock", f"rocm[libraries]=={rocm}"] + [f"triton=={triton}"] * (platform == LINUX)
            vision_needs, parts = ["torch", "numpy"], {}
            for gfx in devices:
                for parent, version, wants in (("torch", torch, needs), ("torchvision", vision, vision_needs)):
                    wants.append(f"amd-{parent}-device-{gfx}=={version}; extra == 'device-{gfx}'")
                    own = {f"{parent}/.kpack/{parent}_{gfx}.kpack": ""}
                    parts[f"amd-{parent}-device-{gfx}"] = (version, [f"rocm-sdk-device-{gfx}=={rocm}"], own)
                if pack := packs.get(gfx[:-1]):
                    needs.append(f"amd-torch-device-{pack}=={torch}; extra == 'device-{gfx}'")
                    parts[f"amd-torch-device-{pack}"] = (torch, [], {f"torch/lib/aotriton.images/{pack}": ""})
            parts["torch"] = (torch, needs, torch_files(torch))
            parts["torchvision"] = (vision, vision_needs, {"torchvision/__init__.py": ""})
            parts["torchaudio"] = (audio, [], {"torchaudio/__init__.py": ""})
            if platform == LINUX:
                parts["triton"] = (triton, [], {"triton/__init__.py": ""})
            for name, (version, requires, holds) in parts.items():
                for py in pythons:
                    files.append(File(name, version, f"cp3{py}-cp3{py}-{platform}", list(requires), dict(holds)))
    for each in files:
        each.stamp = family or "device"
    return files


def upstream(rocm, line, targets, pythons=(11, 12)):
    """One of PyTorch's builds, with ROCm inside torch."""
    torch, vision, audio, triton = LINES.get(line, line)
    files = []
    for py in pythons:
        tag, label = f"cp3{py}-cp3{py}-manylinux_2_28_x86_64", f"+rocm{rocm}"
        inside = torch_files(torch + label) | blas("torch/lib", targets)
        files += [
            File("torch", torch + label, tag, ["filelock", f"triton-rocm=={triton}"], inside),
            File("torchvision", vision + label, tag, [f"torch=={torch}", "numpy"]),
            File("torchaudio", audio + label, tag),
            File("triton-rocm", triton, tag, holds={"triton/__init__.py": ""}),
        ]
    return files


def ordinary():
    """What every index mirrors."""
    return [File("filelock", "3.20.0"), File("numpy", "2.4.0"), File("setuptools", "81.0.0")]


def temptations():
    """The default index: a newer torch without ROCm, an impostor `rocm`, and two applications."""
    files = [
        File("torch", "2.99.0", requires=["nvidia-cublas"], holds=torch_files("2.99.0", hip=None)),
        File("torchvision", "0.99.0", requires=["torch==2.99.0"]),
        File("torchaudio", "2.99.0"),
        File("nvidia-cublas", "13.0"),
        *(File(name, version) for name in ("rocm", "rocm-sdk-core") for version in ("0.1.0", "10.2.0")),
        File("painter", "1.0", requires=["torch>=2.4"]),
        File("demanding", "1.0", requires=["torch>=2.99"]),
    ]
    for each in files:
        each.stamp = "impostor"
    return files + ordinary()
