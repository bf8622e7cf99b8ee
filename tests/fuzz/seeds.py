"""Writes a few well-formed inputs for each fuzz target: python -m fuzz.seeds FOLDER, from tests/."""

import gzip
import json
import shutil
import sys
import tempfile
import zipfile
from pathlib import Path

from support import binaries
from support.hosts import links
from support.pastes import PASTES
from support.wheels import therock

TESTS = Path(__file__).parent.parent


def libraries():
    bundles = [binaries.bundle("gfx90a:xnack+", "gfx1201", method=each, payload=9) for each in (None, "zlib", "zstd")]
    split = binaries.marker("../k_@GFXARCH@.kpack", "all.kpack")
    return [
        binaries.library(kind, takes={torch: [binaries.EMPTY]}, gives=[binaries.ONES], nvidia=b"x", **sections)
        for kind, torch in (("elf", "libc10.so"), ("pe", "c10.dll"))
        for sections in (*({"amd": each} for each in bundles), {"split": split})
    ]


def wheels_with_libraries():
    files = {"k/a.so": libraries()[3], "k/all.kpack": binaries.kpack("gfx1100"), "torch/version.py": b"hip = '7.2'"}
    with tempfile.TemporaryDirectory() as folder:
        return [
            binaries.wheel(Path(folder), name, files, method=method).read_bytes()
            for name, method in (("torch", zipfile.ZIP_DEFLATED), ("k", zipfile.ZIP_STORED))
        ]


def seeds():
    files = therock("10.2.0", pythons=(12,))
    named = {each.name: each for each in files}
    torch, device = named["torch"], named["amd-torch-device-gfx1201"]
    node = "simd_count 4\ngfx_target_version 110501\nvendor_id 4098\ndevice_id 5510\nlocation_id 768\nunique_id 9\ndomain 0"
    uevent = "DRIVER=amdgpu\nPCI_CLASS=30000\nPCI_ID=1002:7550"
    artifacts = [{"relative_path": torch.filename, "size_bytes": 9, "labels": {"version": torch.version}}]
    listed = {
        "url": torch.filename,
        "hashes": {"sha256": "0" * 64},
        "yanked": "why",
        "requires-python": ">=3",
        "core-metadata": True,
    }
    return {
        "versions": ["1!2.0rc1.post2.dev3+devrocm7.1.0.dev0.ab\n~=1.0,!=1.*,<2a1,>0,===x", "2+rocm10.1a2.bkc.3\n2.9"],
        "requirements": [
            "a[b,c] (>=1,<2); python_version<'3' or (os_name not in \"nt\" and extra=='b')",
            "a @ file:x ; extra>'1'",
        ],
        "wheel-names": [
            torch.filename,
            "a/rocm-7%2B1.tar.gz?x#y",
            "a-1-2b-py2.py3-abi3.none-manylinux_2_17_x86_64.manylinux1_x86_64.whl",
        ],
        "pages": [
            links([torch, named["rocm"]], "../", digests=True),
            f"<base href=/x/><!-- --><script></script><A HREF='https://u@h/{torch.filename}?a&amp;b&#43;' data-yanked data-requires-python=&gt;3><a href=d/>",
            json.dumps({"files": [listed]}),
        ],
        "libraries": [*libraries(), binaries.kpack("gfx1100")],
        "wheel-libraries": wheels_with_libraries(),
        "zips": [device.content()],
        "sdists": [
            gzip.decompress(named["rocm"].content())[:6144],
            named["rocm"].content(),
            b"a/PKG-INFO".ljust(124, b"\0") + b"1".ljust(900, b"\0"),
        ],
        "metadata": [torch.metadata() + "Requires-Python: >=3,\n <4\n\ntext"],
        "manifests": [
            json.dumps({"artifacts": artifacts, "pytorch_rocm_arch": "gfx1201", "rocm_sdk_version": "10.2.0"}),
            json.dumps(
                {"pytorch": {"branch": "release/2.9", "version": "2.9+rocm7"}, "therock": {"version": "7"}}
            ).encode("utf-16"),
        ],
        "reports": [path.read_bytes() for path in TESTS.glob("reports/*.json")],
        "pastes": [paste.text for paste in PASTES.values()],
        "sysfs": [
            "\f".join(
                [
                    node,
                    "size_in_bytes 9",
                    node,
                    "0x1002",
                    "0x7ffe",
                    "0x030000",
                    "0xc0",
                    uevent,
                    "11",
                    "0",
                    "3",
                    "6.1-microsoft",
                    "0,1",
                ]
            )
        ],
        "gpu-names": [
            "Sapphire RX 7800 XT 16GB,gfx942:xnack-",
            "1002:7550;gfx110X",
            "Ryzen AI 5 340 w/ Radeon 840M",
            "PCI\\VEN_1002&DEV_744C&REV_C8",
        ],
        "requirement-files": [
            "```\ntorch>=2 \\\n --hash=a # b\n-f x\n-e .\n-r b.txt\n```",
            f"./{torch.filename}; os_name=='nt'\n-c c",
        ],
    }


def main(folder):
    for target, inputs in seeds().items():
        kept = TESTS / "fuzz/corpus" / target
        (folder / target).mkdir(parents=True, exist_ok=True)
        if kept.exists():
            shutil.copytree(kept, folder / target, dirs_exist_ok=True)
        for number, data in enumerate(inputs):
            (folder / target / f"seed-{number}").write_bytes(data.encode() if isinstance(data, str) else data)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
