"""The rules of docs/architecture.md: what each folder may include, and what C may not name."""

import json
import re
from fnmatch import fnmatchcase

import pytest
from conftest import ROOT

LIBRARY = ("core", "detector", "resolver", "doctor", "plugins", "environment")
SHARED = ("core/base/", "core/packaging/", "core/model/")
INSTALLER = (*SHARED, "core/os/", "detector/python/", "resolver/decide/needs.h", "resolver/decide/builds.h", "plugins/")

# Beside the headers of the folder itself. The longest folder that holds a file counts.
MAY_INCLUDE = {
    "core/base/": (),
    "core/packaging/": ("core/base/",),
    "core/model/": SHARED,
    "core/os/": ("core/base/",),
    "detector/gpu/": SHARED,
    "detector/hardware/": (*SHARED, "core/os/", "detector/gpu/"),
    "detector/python/": (*SHARED, "core/os/"),
    "detector/binary/": SHARED,
    "detector/libraries/": (
        *SHARED,
        "core/os/",
        "detector/binary/",
        "detector/python/record.h",
        "resolver/index/zip.h",
        "resolver/index/inflate.h",
    ),
    "detector/paste/": (*SHARED, "detector/gpu/"),
    "resolver/rules/": SHARED,
    "resolver/net/": ("core/base/", "core/os/"),
    "resolver/index/": (*SHARED, "resolver/net/"),
    "resolver/select/": (*SHARED, "resolver/rules/", "resolver/net/", "resolver/index/"),
    "resolver/download/": (*SHARED, "core/os/", "resolver/net/", "resolver/index/"),
    "doctor/": (*SHARED, "resolver/rules/"),
    "plugins/formats/": SHARED,
    "resolver/decide/": (
        *SHARED,
        "core/os/os.h",
        "detector/python/python.h",
        "doctor/doctor.h",
        "resolver/rules/",
        "resolver/select/",
    ),
    "plugins/": INSTALLER,
    "environment/": (*INSTALLER, "resolver/decide/", "resolver/download/", "resolver/net/"),
    "api/commands/": (*(f"{top}/" for top in LIBRARY), "api/rocm_torch_select.h"),
    "api/": (*SHARED, "environment/guard.h", "plugins/formats/"),
    "cli/": ("cli.h", "rocm_torch_select.h"),
}


def without_comments(text):
    return re.sub(
        r"""("(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')|/\*.*?\*/""", lambda found: found[1] or "", text, flags=re.S
    )


SOURCES = {
    path.relative_to(ROOT).as_posix(): without_comments(path.read_text())
    for top in (*LIBRARY, "api", "cli")
    for path in (ROOT / top).rglob("*.[ch]")
}


def folder_of(name):
    return max((folder for folder in MAY_INCLUDE if name.startswith(folder)), key=len)


def files_matching(pattern, *, outside):
    return sorted(name for name, text in SOURCES.items() if re.search(pattern, text) and not name.startswith(outside))


@pytest.mark.parametrize("folder", MAY_INCLUDE)
def test_the_include_rule(folder):
    includes = [
        (name, header)
        for name, text in SOURCES.items()
        if folder_of(name) == folder
        for header in re.findall(r'#\s*include "(.*)"', text)
    ]
    allowed = (folder, *MAY_INCLUDE[folder])
    assert includes and [each for each in includes if not each[1].startswith(allowed) or ".." in each[1]] == []


def test_the_public_header_stands_alone():
    assert '#include "' not in SOURCES["api/rocm_torch_select.h"]


def test_the_library_never_prints_or_exits():
    assert files_matching(r'(?m)^[^"\n]*\b(printf|puts|putchar|perror|exit|abort)\(', outside="cli/") == []
    assert files_matching(r'(?m)^[^"\n]*\bstd(out|err)\b', outside="cli/") == []
    # Between fork and exec, the process is no longer the caller's.
    assert files_matching(r'(?m)^[^"\n]*\b(_exit|signal)\(', outside=("cli/", "core/os/process_posix.c")) == []


def test_only_the_api_reads_the_options():
    assert files_matching(r"\bctx->(options|given)\b", outside="api/") == []


def test_only_curl_files_include_libcurl():
    assert files_matching(r"<curl/", outside="resolver/net/curl") == []


def test_only_label_c_interprets_a_label():
    """Elsewhere a label may be tested for, compared whole with another, or printed."""
    searches = r"\b(rts_(starts|ends|glob|s)|str[a-z]+|memcmp)\([\w>.-]+->local\b|->local\[|->local, \""
    assert files_matching(searches, outside=("core/model/label.c", "core/packaging/")) == []


def column(table, field):
    return [each[field] for each in json.loads((ROOT / f"catalog/{table}.json").read_text())]


def test_no_package_is_named_in_c():
    """The paste readers are the exception: they must name what each tool prints."""
    readers, patterns = "detector/paste/readers/", column("packages", "name")
    # These two are also the names of options and of JSON keys, so only a look-up by them counts.
    look_up = r'(_package|_package_named|_member|wheels_get)\([\w>.&-]+, "(torch|rocm)"|name, "(torch|rocm)"\)'
    assert files_matching(look_up, outside=(readers, "cli/")) == []
    others = {"torch", "rocm", *column("findings", "code")}
    named = {
        (name, word)
        for name, text in SOURCES.items()
        if not name.startswith(readers)
        for word in re.findall(r'"([\w-]+)(?:%s)?"', text)
        if word not in others and any(fnmatchcase(word, pattern) for pattern in patterns)
    }
    assert sorted(named) == []
