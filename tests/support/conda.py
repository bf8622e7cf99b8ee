"""A conda channel whose one package makes the tests' own Python the environment's, so pixi needs no other."""

import hashlib
import io
import json
import os
import platform
import sys
import tarfile


def python_channel(folder):
    real, short = os.path.realpath(sys.executable), "{}.{}".format(*sys.version_info)
    record = {"name": "python", "version": platform.python_version(), "build": "0_cpython", "build_number": 0}
    record |= {"depends": [], "subdir": "linux-64"}
    files = {"pyvenv.cfg": f"home = {os.path.dirname(real)}\n", f"lib/python{short}/site-packages/README": ""}
    programs = [f"bin/python{suffix}" for suffix in ("", "3", short)]
    paths = [{"_path": path, "path_type": "hardlink"} for path in [*files, *programs]]
    files["info/index.json"] = json.dumps(record)
    files["info/paths.json"] = json.dumps({"paths_version": 1, "paths": paths})
    # A package may not link to what is outside it, so the interpreter is a copy.
    contents = {path: text.encode() for path, text in files.items()}
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w:bz2", compresslevel=1) as archive:
        for path, data in contents.items():
            entry = tarfile.TarInfo(path)
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))
        for path in programs:
            archive.add(real, path)
    name = f"python-{record['version']}-0_cpython.tar.bz2"
    record |= {"sha256": hashlib.sha256(out.getvalue()).hexdigest(), "size": len(out.getvalue())}
    for subdir, packages in (("linux-64", {name: record}), ("noarch", {})):
        (folder / subdir).mkdir(parents=True)
        (folder / subdir / "repodata.json").write_text(json.dumps({"info": {"subdir": subdir}, "packages": packages}))
    (folder / "linux-64" / name).write_bytes(out.getvalue())
    return folder.as_uri()
