"""Small native libraries, made by the real assemblers and linkers for Linux and Windows, with made-up GPU code."""

import ctypes
import functools
import io
import random
import struct
import subprocess
import tempfile
import zipfile
import zlib
from pathlib import Path

SECTIONS = {
    "elf": {"amd": ".hip_fatbin", "split": ".rocm_kpack_ref", "nvidia": ".nv_fatbin"},
    "pe": {"amd": ".hip_fat", "split": ".kpackrf", "nvidia": ".nv_fatb"},
}
TOOL_PREFIX = {"elf": "", "pe": "x86_64-w64-mingw32-"}


def zstd(data):
    library = ctypes.CDLL("libzstd.so.1")
    library.ZSTD_compress.restype = ctypes.c_size_t
    out = ctypes.create_string_buffer(2 * len(data) + 100)
    size = library.ZSTD_compress(out, ctypes.c_size_t(len(out)), data, ctypes.c_size_t(len(data)), 1)
    return out.raw[:size]


def bundle(*targets, method=None, version=3, payload=100):
    """One of clang's offload bundles. `method` is "zlib" or "zstd", or None for a plain one."""
    ids = ["host-x86_64-unknown-linux-gnu-"]
    for target in targets:
        ids.append(f"hip-spirv64-amd-amdhsa--{target}" if "spirv" in target else f"hipv4-amdgcn-amd-amdhsa--{target}")
    table = b"__CLANG_OFFLOAD_BUNDLE__" + struct.pack("<Q", len(ids))
    start, code = len(table) + sum(24 + len(each) for each in ids), b""
    for each in ids:
        size = 0 if each.startswith("host") else payload
        table += struct.pack("<3Q", start + len(code), size, len(each)) + each.encode()
        code += random.Random(each).randbytes(size)
    plain = table + code
    if not method:
        return plain
    packed = zstd(plain) if method == "zstd" else zlib.compress(plain)
    sizes = "<2IQ" if version == 2 else "<3Q"
    head = b"CCOB" + struct.pack("<2H", version, method == "zstd")
    return head + struct.pack(sizes, len(head) + struct.calcsize(sizes) + len(packed), len(plain), 0) + packed


def row(*bundles):
    """Bundles as the linker lays them out: each is a string with its NUL, at a multiple of 4096."""
    return b"".join(each + bytes(1 + -(len(each) + 1) % 4096) for each in bundles)


def code(*targets):
    return row(bundle(*targets, method="zstd"))


def packed(value):
    """MessagePack."""
    if isinstance(value, int):
        return b"\xce" + struct.pack(">I", value)
    if isinstance(value, str):
        return (bytes([0xA0 + len(value)]) if len(value) < 32 else bytes([0xD9, len(value)])) + value.encode()
    if isinstance(value, list):
        return b"\xdc" + struct.pack(">H", len(value)) + b"".join(map(packed, value))
    return bytes([0x80 + len(value)]) + b"".join(packed(key) + packed(each) for key, each in value.items())


def marker(*paths):
    return packed({"kernel_name": "lib/_C.so", "kpack_search_paths": list(paths)})


def kpack(*targets):
    contents = {"format_version": 1, "toc": {"_C.so#0": {"size": [1, 2]}}, "gfx_arches": list(targets)}
    return b"KPAK" + struct.pack("<IQ", 1, 64) + bytes(48) + packed(contents)


def _link(folder, kind, name, lines, *inputs):
    (folder / "source.s").write_text("\n".join([*lines, ""]))
    own = ["-soname", name, "--no-as-needed", "-z", "noseparate-code"] if kind == "elf" else ["--export-all-symbols"]
    for tool, *words in (
        ["as", "source.s", "-o", "source.o"],
        ["ld", "-shared", "-s", *own, "-o", name, "source.o", *inputs],
    ):
        subprocess.run([TOOL_PREFIX[kind] + tool, *words], cwd=folder, check=True, capture_output=True)
    return (folder / name).read_bytes()


def _definitions(symbols):
    return [".text", *(f".globl {each}\n{each}: ret" for each in symbols)]


@functools.cache
def _library(kind, sections, needs, gives, weak):
    with tempfile.TemporaryDirectory() as scratch:
        folder, lines = Path(scratch), [*_definitions(gives), ".data"]
        for name, symbols in needs:
            # Windows's linker drops a DLL from which nothing is taken.
            symbols = symbols or ["from_" + "".join(filter(str.isalnum, name))]
            _link(folder, kind, name, _definitions(symbols))
            lines += [f".quad {'__imp_' * (kind == 'pe')}{each}" for each in symbols]
        lines += [f".weak {each}\n.quad {each}" for each in weak]
        for section, data in sections:
            (folder / section).write_bytes(data)
            flags = '"a"' if kind == "elf" else '"dr"'
            lines.append(f'.section {SECTIONS[kind][section]},{flags}\n.incbin "{section}"')
        return _link(folder, kind, "made.so" if kind == "elf" else "made.dll", lines, *(name for name, _ in needs))


def library(kind="elf", *, needs=(), takes=None, gives=(), weak=(), **sections):
    """The bytes of a library. `takes` maps more needed files to their symbols; `sections` are amd, split and nvidia."""
    needed = {name: () for name in needs} | {name: tuple(symbols) for name, symbols in (takes or {}).items()}
    return _library(kind, tuple(sections.items()), tuple(needed.items()), tuple(gives), tuple(weak))


def with_metadata(name, version, files):
    info = f"{name.replace('-', '_')}-{version}.dist-info"
    files = files | {f"{info}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n".encode()}
    return files | {f"{info}/RECORD": "".join(f"{path},,\n" for path in [*files, f"{info}/RECORD"]).encode()}


def wheel(folder, name, files, version="1.0", method=zipfile.ZIP_DEFLATED):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", method) as archive:
        for path, data in with_metadata(name, version, files).items():
            archive.writestr(path, data)
    path = folder / f"{name.replace('-', '_')}-{version}-py3-none-any.whl"
    path.write_bytes(out.getvalue())
    return path


def install(site, name, files, version="1.0"):
    """Writes the package into site-packages, with no installer."""
    for path, data in with_metadata(name, version, files).items():
        (site / path).parent.mkdir(parents=True, exist_ok=True)
        (site / path).write_bytes(data)


EMPTY, ONES = "_ZN2at5emptyEv", "_ZN2at4onesEv"


def torch(kind="elf", hip="7.2.1", cuda=None, targets=("gfx1201",), gives=(EMPTY,)):
    """The files of a torch."""
    named = "torch/lib/lib{}.so" if kind == "elf" else "torch/lib/{}.dll"
    files = {
        "torch/__init__.py": b"",
        "torch/version.py": f"cuda: Optional[str] = {cuda!r}\nhip: Optional[str] = {hip!r}\n".encode(),
        named.format("c10"): library(kind, gives=["_ZN3c104warnEv"]),
        named.format("torch_cpu"): library(kind, gives=gives),
    }
    return files | ({named.format("torch_hip"): library(kind, amd=code(*targets))} if hip else {})
