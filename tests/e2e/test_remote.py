"""The remote reader, held to Python's zipfile and email parser."""

import email
import io
import zipfile

import pytest
from conftest import PROGRAM, TOOLS
from support.wheels import File


def read_remotely(shell, hosts, name, data):
    hosts.paths[name] = data
    size, kernels, *headers = shell.command(
        PROGRAM.parent / "tests/oracle", stdin=f"remote\t{hosts.origin}/{name}\n"
    ).out.split("\t")
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        theirs = email.message_from_bytes(
            archive.read(next(n for n in archive.namelist() if n.endswith("/METADATA") and n.count("/") == 1))
        )
    ours = email.message_from_string("\n".join(headers))
    assert theirs.get_all("Requires-Dist") and int(size) == len(data)
    for key in ("Name", "Version", "Requires-Python", "Requires-Dist", "Provides-Extra"):
        assert ours.get_all(key) == theirs.get_all(key)
    return kernels


def test_a_real_wheel(shell, hosts):
    wheel = next((TOOLS / "wheels").glob("sympy-*.whl"))
    read_remotely(shell, hosts, wheel.name, wheel.read_bytes())
    assert sum(sent for _, _, sent, _ in hosts.log) < wheel.stat().st_size / 10


@pytest.mark.parametrize("shape", ["zip64", "long-comment", "metadata-first", "stored"])
def test_other_shapes_of_zip(shell, hosts, monkeypatch, shape):
    wheel = File("torch", "2.0", requires=["rocm[libraries]==7.0"])
    entries = [
        ("torch/_vendor/other-1.0.dist-info/METADATA", "Name: other\nVersion: 1.0\n"),
        ("torch/.kpack/torch_gfx1151.kpack", ""),
    ]
    entries += [(f"torch/include/a_header_with_a_long_name_{n}.h", "x") for n in range(2000)]
    entries.insert(
        1 if shape == "metadata-first" else len(entries), (f"{wheel.stem}.dist-info/METADATA", wheel.metadata())
    )
    with (
        monkeypatch.context() as patch,
        zipfile.ZipFile(
            data := io.BytesIO(), "w", zipfile.ZIP_STORED if shape == "stored" else zipfile.ZIP_DEFLATED
        ) as archive,
    ):
        if shape == "zip64":
            patch.setattr(zipfile, "ZIP64_LIMIT", 30)  # offsets and sizes above it take the wide form
        archive.comment = b"x" * 65535 * (shape == "long-comment")
        for entry in entries:
            archive.writestr(*entry)
    assert (b"PK\x06\x06" in data.getvalue()) == (shape == "zip64")
    assert read_remotely(shell, hosts, wheel.filename, data.getvalue()) == "gfx1151"
