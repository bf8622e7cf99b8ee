"""`inspect`: what is read out of native libraries, and the findings against a GPU or a torch."""

import os
import random
import struct
import zipfile

import pytest
from conftest import TOOLS
from support.binaries import EMPTY, ONES, bundle, code, install, kpack, library, marker, row, torch, wheel

both_formats = pytest.mark.parametrize("kind", ["elf", "pe"])
TORCH_CPU = {"elf": "libtorch_cpu.so", "pe": "torch_cpu.dll"}


def read(shell, data):
    return shell.ask("inspect", shell.file("one.so", data)).json["libraries"][0]


def judged(shell, files, words="--gpu gfx1201", *more):
    """The findings on a wheel with these files, as "SEVERITY CODE"."""
    result = shell.ask(f"inspect {words}", wheel(shell.folder, "fast-kernels", files), *more, status=None)
    assert result.status == bool(result.codes("error"))
    assert all("fast-kernels 1.0" in each["message"] and each["hint"] for each in result.json["findings"])
    return [f"{each['severity']} {each['code']}" for each in result.json["findings"]]


@both_formats
def test_the_targets_of_all_bundles_are_united(shell, kind):
    # The second ends on a step's last byte, so that its NUL costs a whole step.
    exact = bundle("gfx942", payload=4096 - len(bundle("gfx942", payload=0)))
    bundles = [
        bundle("gfx90a:xnack+", "gfx1030", payload=5000),
        exact,
        bundle("gfx1100", method="zlib", version=2),
        bundle("gfx1030", "gfx11-generic", method="zstd", version=2, payload=9000),
        bundle("amdgcnspirv", method="zstd"),
    ]
    found = read(shell, library(kind, amd=row(*bundles), needs=["libamdhip64.so.7" if kind == "elf" else "hip.dll"]))
    assert found["gfx"] == ["gfx90a:xnack+", "gfx1030", "gfx942", "gfx1100", "gfx11-generic", "amdgcnspirv"]
    assert (found["cuda"], found["needs"]) == (False, ["libamdhip64.so.7" if kind == "elf" else "hip.dll"])


@both_formats
def test_the_magic_outside_its_section_is_no_code(shell, kind):
    found = read(shell, library(kind, nvidia=bundle("gfx1201")))
    assert (found["gfx"], found["cuda"]) == ([], True)


@pytest.mark.parametrize(
    ("built", "served", "unserved"),
    [
        ("gfx90a:sramecc+:xnack-", "gfx90a", "gfx908"),
        ("gfx9-generic", "gfx90c", "gfx90a"),
        ("gfx9-generic", "gfx906", "gfx942"),
        ("gfx9-4-generic", "gfx950", "gfx940"),
        ("gfx10-3-generic", "gfx1036", "gfx1010"),
        ("gfx11-generic", "gfx1151", "gfx1170"),
        ("gfx12-generic", "gfx1201", "gfx1250"),
        ("amdgcnspirv", "gfx1250", None),
    ],
)
def test_targets_are_matched_as_hip_does(shell, built, served, unserved):
    files = {"k/_C.so": library(amd=code(built))}
    assert judged(shell, files, f"--gpu {served}") == []
    assert not unserved or judged(shell, files, f"--gpu {unserved}") == ["error no-gpu-code"]


def test_a_family_stands_for_its_members(shell):
    result = shell.run("inspect --gpu gfx120X-all", shell.file("a.so", library(amd=code("gfx1201"))), status=1)
    assert "a.so has no GPU code for gfx1200 [no-gpu-code]" in result.err


def test_nothing_is_judged_unless_a_gpu_or_a_torch_is_named(shell):
    assert judged(shell, {"k/a.so": library(needs=["libcudart.so.12"])}, "") == []


def test_the_table(shell):
    amd = library(amd=code(*(f"gfx110{n}" for n in range(4)), "gfx1201"), needs=["libamdhip64.so.7", "libc10.so"])
    nvidia = library(nvidia=b"x", needs=["libcudart.so.12"])
    files = {"k/a.so": amd, "k/b.so": amd, "k/c\x1b[2J.so": nvidia, "k/d.so.1.2": library(), "k/e.so.txt": b""}
    assert shell.run("inspect", wheel(shell.folder, "kit", files), wheel(shell.folder, "plain", {})).out == (
        "plain 1.0: no native library\n"
        "\n"
        "kit 1.0                           Needs         GPU code\n"
        "  a.so and 1 more                 HIP 7, torch  gfx1100 gfx1101 gfx1102 gfx1103\n"
        "                                                gfx1201\n"
        "  c?[2J.so                        CUDA          NVIDIA\n"
        "  1 other                         -             -\n"
    )


@both_formats
def test_a_cut_library_is_unknown_wherever_it_is_cut(shell, kind):
    whole = library(kind, amd=code("gfx1030"))
    sizes = [0, 3, 40, 200, *range(500, len(whole), 701), len(whole) - 1]
    result = shell.ask("inspect --gpu gfx1201", *(shell.file(f"{n}.so", whole[:n]) for n in sizes))
    assert [each["gfx"] for each in result.json["libraries"]] == [None] * len(sizes)
    assert result.codes("warning") == result.codes() == ["unreadable-library"] * len(sizes)


@pytest.mark.parametrize(
    "second",
    [
        bundle("gfx1201", method="zstd", version=4),
        bundle("gfx1201", method="zstd")[:32] + bytes(300),
        bundle("gfx1201", method="zlib")[:32] + bytes(300),
        bundle("gfx1201").replace(b"amd-amdhsa", b"new-system"),
        bundle("gfx1201")[:32] + struct.pack("<Q", 2**64 - 1) + bundle("gfx1201")[40:],
        b"a newer format",
    ],
    ids=["version", "zstd", "zlib", "triple", "offset", "magic"],
)
def test_one_bundle_that_cannot_be_read_makes_the_code_unknown(shell, second):
    files = {"k/a.so": library(amd=row(bundle("gfx1030"), second)), "k/b.so": library(amd=code("gfx1030"))}
    assert judged(shell, files) == ["warning unreadable-library"]


def test_damage_anywhere_is_survived(shell):
    for kind in TORCH_CPU:
        whole, chance = library(kind, amd=code("gfx1030"), takes={TORCH_CPU[kind]: [EMPTY]}), random.Random(kind)
        places = [n for n in range(len(whole)) if any(whole[max(n - 8, 0) : n + 1])]
        for n in range(150):
            data = bytearray(whole)
            for at in chance.sample(places, 4):
                data[at] = chance.choice([0, 0x7F, 0xFF])
            shell.file(f"many/{kind}{n}.so", bytes(data))
    assert len(shell.ask("inspect many").json["libraries"]) == 300


@pytest.mark.parametrize("method", [zipfile.ZIP_DEFLATED, zipfile.ZIP_STORED])
def test_a_large_member_is_read_back_and_forth(shell, method):
    targets = [f"gfx{n}" for n in range(1100, 1108)]
    large = library(amd=row(*(bundle(each, payload=300_000) for each in targets)), needs=["libamdhip64.so.7"])
    (found,) = shell.ask("inspect", wheel(shell.folder, "big", {"big/_C.so": large}, method=method)).json["libraries"]
    assert (found["path"], found["package"], found["gfx"]) == ("big/_C.so", "big", targets)
    assert found["needs"] == ["libamdhip64.so.7"]


def test_a_member_with_a_wrong_checksum_is_unknown(shell):
    data = library(amd=code("gfx1030"))
    path = wheel(shell.folder, "kit", {"k/_C.so": data})
    path.write_bytes(path.read_bytes().replace(struct.pack("<I", zipfile.crc32(data)), bytes(4)))
    assert shell.ask("inspect --gpu gfx1201", path).codes() == ["unreadable-library"]


def test_what_is_no_wheel_folder_or_library_is_refused(shell):
    cut = shell.file("cut.whl", wheel(shell.folder, "kit", {}).read_bytes()[:-30])
    os.mkfifo(shell.folder / "pipe")
    for path in (cut, shell.file("notes.txt", "text"), "absent.so", "pipe"):
        assert shell.ask("inspect", path, status=2).codes() == ["bad-input"]
    assert shell.ask("inspect", status=2).codes() == ["bad-option"]


def test_a_folder_holds_packages_wheels_and_loose_libraries(shell):
    folder = shell.folder / "all"
    install(folder / "site", "good", {"good/_C.so": library(amd=code("gfx1201"))})
    install(folder / "site", "bad", {"bad/_C.so": library(amd=code("gfx1030"))})
    wheel(folder, "packed", {"packed/_C.pyd": library("pe", amd=code("gfx1201"))})
    shell.file("all/build/loose.so", library())
    (folder / "build/loop").symlink_to(folder)
    os.mkfifo(folder / "build/pipe.so")
    result = shell.ask("inspect --gpu gfx1201 all", status=1)
    assert sorted((each["path"], each["package"]) for each in result.json["libraries"]) == [
        ("all/build/loose.so", None),
        ("all/build/pipe.so", None),
        ("bad/_C.so", "bad"),
        ("good/_C.so", "good"),
        ("packed/_C.pyd", "packed"),
    ]
    (error,) = (each for each in result.json["findings"] if each["severity"] == "error")
    assert error["message"].startswith("bad 1.0 has no GPU code for gfx1201")


@both_formats
@pytest.mark.parametrize("form", ["wheels", "installed"])
def test_split_code_is_in_the_files_of_other_packages(shell, kind, form):
    host = {"k/lib/_C.so": library(kind, amd=b"junk" * 20, split=marker("../.kpack/k_@GFXARCH@.kpack", "../all.kpack"))}
    packs = {
        "k/.kpack/k_gfx1100.kpack": kpack("gfx1100"),
        "k/.kpack/k_other_gfx1201.kpack": kpack("gfx1201"),
        "k/all.kpack": kpack("gfx1030", "gfx1031"),
    }

    def ask(packages, status):
        paths = [wheel(shell.folder, name, files) for name, files in packages.items()]
        for name, files in packages.items():
            install(shell.folder / "site", name, files)
        result = shell.ask("inspect --gpu gfx1201", *(paths if form == "wheels" else ["site"]), status=status)
        return result.json["libraries"][0]["gfx"], result.codes()

    assert ask({"host": host}, 0) == (None, ["unreadable-library"])
    assert ask({"host": host, "device": packs}, 1) == (["gfx1100", "gfx1030", "gfx1031"], ["no-gpu-code"])
    assert ask({"host": host, "device": packs | {"k/all.kpack": b"KPAK"}}, 0) == (None, ["unreadable-library"])


def for_hip(major, *targets):
    return library(amd=code(*targets), needs=[f"libhipblas.so.{major - 4}"])


def for_cuda():
    return library(nvidia=b"x", needs=["libcudart.so.12"])


def taking(*symbols, **more):
    return library(takes={"libtorch_cpu.so": symbols}, **more)


RULE = {
    "one of many": (lambda: [for_cuda(), for_hip(6, "gfx1030"), for_hip(7, "gfx1201")], []),
    "only the other ROCm's has the GPU": (
        lambda: [for_hip(6, "gfx1201"), for_hip(7, "gfx1030")],
        ["error no-gpu-code"],
    ),
    "only some have the GPU": (lambda: [for_hip(7, "gfx1201"), for_hip(7, "gfx942")], ["note no-gpu-code"]),
    "all for another ROCm": (lambda: [library(), for_hip(6, "gfx1201")], ["error needs-other-runtime"]),
    "for CUDA": (lambda: [library(), for_cuda()], ["error needs-other-runtime"]),
    "for CUDA's torch": (lambda: [library(needs=["libc10_cuda.so"])], ["error needs-other-runtime"]),
    "a renamed CUDA": (lambda: [library(needs=["libcudart-1a2b3c4d.so.12"])], ["error needs-other-runtime"]),
    "NVIDIA's code without CUDA": (lambda: [library(nvidia=b"x")], []),
    "a side for ROCm without code": (lambda: [for_cuda(), library(needs=["libamdhip64.so.7"])], []),
    "a need that is not found": (lambda: [library(needs=["libavcodec.so.61"])], []),
    "through a sibling": (
        lambda: [library(needs=["libamdhip64.so.6"]), library(amd=code("gfx1201"), needs=["a.so"])],
        ["error needs-other-runtime"],
    ),
    "its torch": (lambda: [taking(EMPTY)], []),
    "another torch": (lambda: [taking(EMPTY, ONES)], ["error needs-other-torch"]),
    "torch's C interface": (lambda: [taking("aoti_torch_newer")], ["error needs-other-torch"]),
    "torch's virtual table": (lambda: [taking("_ZTVN3c105NewerE")], ["error needs-other-torch"]),
    "a weak symbol": (lambda: [taking(EMPTY, weak=[ONES])], []),
    "a namespace like torch's": (lambda: [taking("_ZN10torchaudio4loadEv", "_ZN3att1fEv")], []),
    "its own symbol": (lambda: [taking(EMPTY, gives=[ONES]), taking(ONES)], []),
}


@pytest.mark.parametrize("case", RULE)
def test_the_rule(shell, case):
    make, expected = RULE[case]
    files = {f"k/{name}.so": data for name, data in zip("abc", make(), strict=False)}
    assert judged(shell, files, "--gpu gfx1201", wheel(shell.folder, "torch", torch(), "2.9.1+rocm7.2")) == expected


@pytest.mark.parametrize(
    ("sound", "unsound", "is_fault"),
    [
        ("ops_v1.so", "ops_v2.so", False),
        ("ops_cpu.so", "ops_cuda.so", True),
        ("other.so", "ops_torch28.so", False),
        ("other.so", "torch-2.10/ops.so", False),
        ("other.so", "ops_torch29.so", True),
        ("other.so", "libtorchaudio_ffmpeg6.so", True),
    ],
)
def test_a_library_that_would_not_be_chosen_is_no_fault(shell, sound, unsound, is_fault):
    files = {f"k/{sound}": taking(EMPTY), f"k/{unsound}": taking(ONES)}
    found = judged(shell, files, "", wheel(shell.folder, "torch", torch(), "2.9.1+rocm7.2"))
    assert found == ["error needs-other-torch"] * is_fault


def test_a_bundled_runtime_meets_the_need(shell):
    files = {"k/a.so": library(needs=["libcudart.1a2b.so.12"]), "k.libs/libcudart.1a2b.so.12": library()}
    assert judged(shell, files) == []


def test_a_failure_that_the_catalog_knows_to_be_caught_is_a_warning(shell):
    result = shell.ask("inspect --gpu gfx1201", wheel(shell.folder, "torchao", {"torchao/_C.so": for_cuda()}))
    assert result.codes("warning") == ["needs-other-runtime"]


@both_formats
def test_symbols_are_compared_with_the_torch_of_an_environment(shell, bare_venv, kind):
    path = shell.file("ext.so", library(kind, takes={TORCH_CPU[kind]: [EMPTY, ONES]}))
    assert shell.ask("inspect --python", bare_venv.python, path).codes() == ["no-torch"]
    install(bare_venv.site, "torch", torch(kind), "2.9.1+rocm7.2")
    answer = shell.ask("inspect --python", bare_venv.python, path, status=1).json
    assert (answer["torch"], answer["libraries"][0]["torch_symbols"]) == ("2.9.1+rocm7.2", 2)
    assert answer["libraries"][0]["missing_symbols"] == [ONES]
    # One among the files comes first.
    shell.ask(
        "inspect --python", bare_venv.python, path, wheel(shell.folder, "torch", torch(kind, gives=(EMPTY, ONES)))
    )


def test_on_windows_a_symbol_must_be_in_the_dll_that_is_named(shell):
    files = {"k/_C.pyd": library("pe", takes={"c10.dll": [EMPTY]})}
    assert judged(shell, files, "", wheel(shell.folder, "torch", torch("pe"))) == ["error needs-other-torch"]


def test_a_torch_that_cannot_be_read_lacks_no_symbol(shell):
    damaged = torch() | {"torch/lib/libtorch_cpu.so": torch()["torch/lib/libtorch_cpu.so"][:-9]}
    paths = wheel(shell.folder, "torch", damaged), shell.file("ext.so", taking(ONES))
    assert shell.ask("inspect", *paths).codes() == ["unreadable-library"]


def test_torchs_own_targets_count_and_not_those_of_the_libraries_that_it_carries(shell):
    files = torch(targets=["gfx1100"]) | {"torch/lib/librocblas.so": library(amd=code("gfx1100", "gfx1201"))}
    assert shell.ask("inspect --gpu gfx1201", wheel(shell.folder, "torch", files), status=1).codes() == ["no-gpu-code"]


def real(pattern):
    """scripts/test fetches these for the slow tests."""
    (path,) = (TOOLS / "wheels").glob(pattern)
    return path


@pytest.mark.slow
def test_real_wheels(shell):
    """The targets are those that LLVM's tools list, and the needs those of readelf."""

    def targets(result):
        return {each["path"].split("/")[-1]: set(each["gfx"]) for each in result.json["libraries"] if each["gfx"]}

    rdna = {"gfx1100", "gfx1101", "gfx1102", "gfx1200", "gfx1201"}
    scatter = shell.ask("inspect --gpu gfx1151", real("torch_scatter_rocm-2.1.2-*"), status=1)
    assert scatter.codes() == ["no-gpu-code"] and len(targets(scatter)) == 3
    assert targets(scatter)["_scatter_cuda.so"] == rdna | {"gfx900", "gfx906", "gfx908", "gfx90a", "gfx942", "gfx1030"}

    linux = shell.ask("inspect --gpu gfx1100", real("bitsandbytes-0.49.2-*linux*"))
    assert not linux.codes() and len(targets(linux)) == 6
    assert targets(linux)["libbitsandbytes_rocm62.so"] == {"gfx90a", "gfx942", "gfx1100", "gfx1101"}

    windows = shell.ask("inspect --gpu gfx1201", real("bitsandbytes-0.50.2-*win*"))
    assert not windows.codes() and targets(windows)["libbitsandbytes_rocm72.dll"] == rdna | {"gfx1150", "gfx1151"}

    assert shell.ask("inspect --gpu gfx1201", real("torchaudio-2.9.1-*"), status=1).codes() == ["needs-other-runtime"]
    for version, missing in (("0.24.1", 2), ("0.25.0", 0)):
        result = shell.ask("inspect", real("torch-2.10.0-*"), real(f"torchvision-{version}-*"), status=bool(missing))
        assert len({name for each in result.json["libraries"] for name in each["missing_symbols"]}) == missing
