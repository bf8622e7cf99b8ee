"""Made-up source packages that real setuptools builds, and an SDK that unpacks itself as AMD's does."""

import io
import json
import tarfile
import zipfile
from dataclasses import dataclass
from importlib.metadata import distribution

from .hosts import STABLE
from .wheels import LINUX, File, ordinary, therock

# Like AMD's, it deletes its archive, and writes into its RECORD.
ROCM_SDK = """\
import pathlib
site = pathlib.Path(__file__).parent.parent
archive, root = site / "rocm_sdk_devel/_devel.tar", site / "_rocm_sdk_devel"
if archive.exists():
    root.mkdir()
    (root / "version").write_text(archive.read_text())
    archive.unlink()
    with open(next(site.glob("rocm_sdk_devel-*.dist-info")) / "RECORD", "r+") as record:
        kept = [line for line in record if "_devel.tar" not in line]
        record.seek(0), record.truncate(), record.writelines([*kept, "_rocm_sdk_devel/version,,\\n"])
print(root)
"""

SETUP = """\
import json, os, setuptools, sys
{head}
if "bdist_wheel" in sys.argv or "editable_wheel" in sys.argv:
    seen = dict(os.environ, package={name!r}, torch=getattr(sys.modules.get("torch"), "__version__", None))
    open({record!r}, "a").write(json.dumps(seen) + "\\n")
    {on_build}
setuptools.setup(name={name!r}, version={version!r}, install_requires={requires!r}, py_modules=["built_for"])
"""


def publish_with_sdk(hosts):
    files = ordinary()
    for rocm, line in (("10.0.0", "2.13"), ("10.1.0", "2.14"), ("10.2.0", "2.15")):
        build = therock(rocm, [line])
        build[0].requires.append(f"rocm-sdk-devel=={rocm}; extra == 'devel'")
        build[0].holds = {"rocm_sdk/__init__.py": "", "rocm_sdk/__main__.py": ROCM_SDK}
        files += [*build, File("rocm-sdk-devel", rocm, f"py3-none-{LINUX}", holds={"rocm_sdk_devel/_devel.tar": rocm})]
    hosts.publish(STABLE, files)


@dataclass
class Installed(File):
    """A wheel of a package that the tests' own environment has."""

    def content(self):
        out = io.BytesIO()
        with zipfile.ZipFile(out, "w") as archive:
            for each in distribution(self.name).files:
                if each.suffix != ".pyc" and each.name not in ("INSTALLER", "REQUESTED") and ".." not in each.parts:
                    archive.write(each.locate(), str(each))
        return out.getvalue()


def real_setuptools():
    return Installed("setuptools", distribution("setuptools").version)


@dataclass
class Source(File):
    """Each time that it is compiled, it adds what it sees to the file `record`."""

    tag: None = None
    record: str = ""
    head: str = "import torch"
    on_build: str = "pass"
    tools: tuple = ()
    is_static: bool = False  # its PKG-INFO may be trusted, so uv need not run it to resolve

    def files(self):
        tools = json.dumps(["setuptools<81", *self.tools])
        project = f'[build-system]\nrequires = {tools}\nbuild-backend = "setuptools.build_meta:__legacy__"\n'
        return self.holds | {"setup.py": SETUP.format(**vars(self)), "pyproject.toml": project}

    def content(self):
        published = (
            self.metadata()
            if self.is_static
            else f"Metadata-Version: 2.1\nName: {self.name}\nVersion: {self.version}\n"
        )
        out = io.BytesIO()
        with tarfile.open(fileobj=out, mode="w:gz") as archive:
            for path, text in (self.files() | {"PKG-INFO": published}).items():
                entry = tarfile.TarInfo(f"{self.stem}/{path}")
                entry.size, entry.mtime = len(text.encode()), 1_700_000_000
                archive.addfile(entry, io.BytesIO(text.encode()))
        return out.getvalue()

    def save(self, folder):
        for path, text in self.files().items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_text(text)
        return folder
